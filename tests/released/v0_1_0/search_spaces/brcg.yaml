format_version: 1
estimator: glassgap.learners.brcg.BRCGClassifier
search:
  rules_for: {choices: [rarer, commoner]}
  penalty: {low: 0.0002, high: 0.02, log: true}
first:
  - {rules_for: rarer, penalty: 0.001}
  - {rules_for: commoner, penalty: 0.001}
