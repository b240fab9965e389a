format_version: 1
estimator: glassgap.learners.ripper.RipperClassifier
fixed: {conditions: thresholds}
search:
  rules_for: {choices: [rarer, commoner]}
first: [{rules_for: rarer}, {rules_for: commoner}]

variants:
  paper:
    fixed: {conditions: bins, k: 2}
    search:
      rules_for: {choices: [rarer, commoner]}
    first: [{rules_for: rarer}, {rules_for: commoner}]
