# LightGBM with a fixed number of rounds. boosted_trees.yaml stops early.
format_version: 1
estimator: lightgbm.LGBMClassifier
fixed:
  inputs: raw
  n_estimators: 120
  subsample: 0.8
  subsample_freq: 1
  colsample_bytree: 0.7
  max_bin: 127
  min_data_in_bin: 1
  force_col_wise: true
  deterministic: true
  n_jobs: 1
  verbose: -1
search:
  learning_rate: {low: 0.03, high: 0.3, log: true}
  num_leaves: {low: 3, high: 32, log: true, integer: true}
  min_child_samples: {low: 2, high: 50, log: true, integer: true}
  columns: {choices: [all, screened]}
first:
  - {learning_rate: 0.05, num_leaves: 6, min_child_samples: 10, columns: all}
  - {learning_rate: 0.12, num_leaves: 28, min_child_samples: 5, columns: all}
