format_version: 1
estimator: glassgap.learners.trepan.TrepanClassifier
search:
  max_size: {choices: [null, 2, 3, 4, 5, 6]}  # null: the study's limit; trials share their splits
first: [{max_size: null}]

variants:
  paper:
    search:
      criterion: {choices: [gini, entropy]}
      max_size: {choices: [null, 2, 3, 4, 5, 6]}
      max_depth: {low: 2, high: 30, integer: true}
      min_samples_leaf: {choices: [2, 4]}
    first:
      - {criterion: entropy, max_size: null, max_depth: 30, min_samples_leaf: 2}
      - {criterion: entropy, max_size: 4, max_depth: 30, min_samples_leaf: 2}
      - {criterion: entropy, max_size: 2, max_depth: 30, min_samples_leaf: 2}
      - {criterion: gini, max_size: null, max_depth: 30, min_samples_leaf: 4}
