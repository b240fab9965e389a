format_version: 1
estimator: glassgap.learners.additive.logistic.LogisticClassifier
search:
  C: {low: 0.01, high: 100000000, log: true}
  penalty: {choices: [0, 2]}
first:
  - {C: 0.3, penalty: 0}
  - {C: 10, penalty: 2}
  - {C: 100000000, penalty: 0}

variants:
  unconstrained:
    search:
      C: {low: 0.0001, high: 100000000, log: true}
    first: [{C: 1}, {C: 0.03}, {C: 100000000}]
  paper:
    search:
      C: {low: 0.0001, high: 1000, log: true}
    first: [{C: 1}, {C: 0.03}, {C: 1000}]
