format_version: 1
estimator: glassgap.learners.additive.scorecard.ScorecardClassifier
search:
  penalty: {low: 0.3, high: 8, log: true}
  ridge: {low: 0.03, high: 10, log: true}
  max_conditions: {choices: [1, 2, 3]}
first:
  - {penalty: 2.5, ridge: 1, max_conditions: 3}
  - {penalty: 1, ridge: 2, max_conditions: 1}
  - {penalty: 0.7, ridge: 0.1, max_conditions: 3}
