# For a decision on your own table: an ensemble of black boxes against the points table and its rivals.
format_version: 2
folds: 4
synthetic_rows: 3000
entries:
  - {name: gradient_boosting, model: boosted_trees, role: black_box, trials: 1}
  - {name: smooth_boosting, model: boosted_trees, role: black_box, variant: smooth, trials: 1, max_rows: 100000}
  - {model: spline_logistic, role: black_box, trials: 1, max_rows: 40000}
  - {model: mlp, role: black_box, trials: 2, max_rows: 10000}
  - {model: ensemble, role: black_box}

  - {model: points_table, role: white_box, trials: 1, max_rows: 200000}
  - {model: scorecard, role: white_box, trials: 1, max_rows: 20000}
  - {model: lookahead_tree, role: white_box, trials: 1, max_rows: 20000}

  - {model: points_table, role: surrogate, trials: 1, max_rows: 200000}
  - {model: scorecard, role: surrogate, trials: 1, max_rows: 8000}
  - {model: lookahead_tree, role: surrogate, trials: 1, max_rows: 8000}
