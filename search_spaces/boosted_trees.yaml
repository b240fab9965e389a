# LightGBM, with the number of rounds chosen on each validation fold.
format_version: 1
estimator: glassgap.learners.boosting.BoostingClassifier
fixed: {inputs: raw, learning_rate: 0.08, max_rounds: 600}
search:
  num_leaves: {low: 4, high: 96, log: true, integer: true}
  min_child_samples: {low: 2, high: 60, log: true, integer: true}
  reg_lambda: {low: 0.1, high: 50, log: true}
  colsample: {low: 0.2, high: 1}
  subsample: {low: 0.6, high: 1}
  columns: {choices: [all, screened]}
first:
  - {num_leaves: 24, min_child_samples: 10, reg_lambda: 10, colsample: 0.4, subsample: 1, columns: all}

variants:
  smooth:  # small trees with random thresholds
    fixed: {inputs: raw, extra_trees: true, learning_rate: 0.12, max_rounds: 800}
    search:
      num_leaves: {low: 3, high: 32, log: true, integer: true}
      min_child_samples: {low: 2, high: 40, log: true, integer: true}
      reg_lambda: {low: 0.5, high: 50, log: true}
      colsample: {low: 0.4, high: 1}
    first:
      - {num_leaves: 6, min_child_samples: 10, reg_lambda: 5, colsample: 0.8}
