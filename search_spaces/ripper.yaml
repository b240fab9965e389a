format_version: 1
estimator: glassgap.learners.ripper.RipperClassifier
fixed: {conditions: thresholds, n_thresholds: 16, max_rows: 1000}
search:
  rules_for: {choices: [rarer, commoner]}
first: [{rules_for: rarer}]

variants:
  sampled:
    fixed: {conditions: thresholds, n_thresholds: 16, max_rows: 1000}
    search:
      rules_for: {choices: [rarer, commoner]}
  paper:
    fixed: {conditions: bins, k: 2}
    search:
      rules_for: {choices: [rarer, commoner]}
    first: [{rules_for: rarer}, {rules_for: commoner}]
