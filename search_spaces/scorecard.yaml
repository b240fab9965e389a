format_version: 1
estimator: glassgap.learners.additive.scorecard.ScorecardClassifier
search:
  penalty: {low: 0.5, high: 4, log: true}
  ridge: {low: 0.05, high: 5, log: true}
  max_conditions: {choices: [1, 2, 3]}
first:
  - {penalty: 2.5, ridge: 1, max_conditions: 3}
  - {penalty: 0.7, ridge: 0.1, max_conditions: 3}
