# LightGBM, with the number of rounds chosen on each validation fold.
format_version: 1
estimator: glassgap.learners.boosting.BoostingClassifier
fixed: {inputs: raw, learning_rate: 0.1, max_rounds: 400, max_bin: 127}
search:
  num_leaves: {low: 4, high: 96, log: true, integer: true}
  min_child_samples: {low: 2, high: 60, log: true, integer: true}
  reg_lambda: {low: 0.1, high: 50, log: true}
  colsample: {low: 0.2, high: 1}
  subsample: {low: 0.6, high: 1}
  columns: {choices: [all, screened]}
first:
  - {num_leaves: 16, min_child_samples: 10, reg_lambda: 10, colsample: 0.4, subsample: 1, columns: all}

# Random thresholds make the fitted function smoother, which ranks real risks better.
variants:
  shallow:
    fixed: {inputs: raw, extra_trees: true, learning_rate: 0.12, max_rounds: 400}
    search:
      num_leaves: {low: 2, high: 12, log: true, integer: true}
      min_child_samples: {low: 2, high: 40, log: true, integer: true}
      reg_lambda: {low: 0.5, high: 50, log: true}
      colsample: {low: 0.4, high: 1}
    first:
      - {num_leaves: 6, min_child_samples: 10, reg_lambda: 5, colsample: 0.8}
  deep:
    fixed: {inputs: raw, extra_trees: true, learning_rate: 0.07, max_rounds: 400}
    search:
      num_leaves: {low: 12, high: 128, log: true, integer: true}
      min_child_samples: {low: 2, high: 40, log: true, integer: true}
      reg_lambda: {low: 0.1, high: 50, log: true}
      colsample: {low: 0.2, high: 1}
    first:
      - {num_leaves: 56, min_child_samples: 3, reg_lambda: 0.7, colsample: 0.4}
