# For a decision on your own table: an ensemble of black boxes against the points table and its rivals.
format_version: 2
folds: 4
synthetic_rows: 1000
entries:
  - {name: deep_boosting, model: boosted_trees, role: black_box, variant: deep, trials: 1, max_rows: 150000}
  - {name: gradient_boosting, model: boosted_trees, role: black_box, trials: 1, max_rows: 50000}
  - {name: shallow_boosting, model: boosted_trees, role: black_box, variant: shallow, trials: 1, max_rows: 100000}
  - {model: spline_logistic, role: black_box, trials: 1, max_rows: 40000}
  - {model: mlp, role: black_box, trials: 2, max_rows: 10000}
  - {model: ensemble, role: black_box}

  - {model: points_table, role: white_box, trials: 1, max_rows: 200000}
  - {model: scorecard, role: white_box, trials: 1, max_rows: 20000, fixed: {penalty: 1.5, ridge: 5, max_conditions: 2}}
  - {model: tree, role: white_box, trials: 1, max_rows: 20000}

  - {model: points_table, role: surrogate, trials: 1, max_rows: 200000}
  - {model: scorecard, role: surrogate, trials: 1, max_rows: 8000, fixed: {penalty: 0.5, ridge: 2, max_conditions: 2}}
  - {model: lookahead_tree, role: surrogate, trials: 3, max_rows: 8000}
  - {model: tree, role: surrogate, trials: 1, max_rows: 8000}
