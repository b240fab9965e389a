format_version: 1
estimator: glassgap.learners.additive.logistic.LogisticClassifier
search:
  C: {low: 0.01, high: 100000000, log: true}
  penalty: {low: 0, high: 3}
first:
  - {C: 0.3, penalty: 0}
  - {C: 100000000, penalty: 0}  # Nearly equal columns may matter only by their differences.

variants:
  unconstrained:
    search:
      C: {low: 0.0001, high: 100000000, log: true}
    first: [{C: 1}, {C: 100000000}]
  paper:
    search:
      C: {low: 0.0001, high: 1000, log: true}
    first: [{C: 1}, {C: 0.03}, {C: 1000}]
