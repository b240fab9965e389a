# A first look: one setting of a few models.
format_version: 2
folds: 4
synthetic_rows: 1000
entries:
  - {name: gradient_boosting, model: boosted_trees, role: black_box, variant: shallow, trials: 1, max_rows: 50000}
  - {model: spline_logistic, role: black_box, trials: 1, max_rows: 10000}
  - {model: ensemble, role: black_box}

  - {model: points_table, role: white_box, trials: 1, max_rows: 50000}
  - {model: scorecard, role: white_box, trials: 1, max_rows: 5000, fixed: {penalty: 1.5, ridge: 5, max_conditions: 2}}
  - {model: tree, role: white_box, trials: 1, max_rows: 5000}

  - {model: points_table, role: surrogate, trials: 1, max_rows: 50000}
