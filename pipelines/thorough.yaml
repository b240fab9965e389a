# The default recipe with ten times its budget: every model is tuned, and more kinds compete.
format_version: 2
folds: 4
synthetic_rows: 2500
time_limit: 36000
entries:
  - {name: deep_boosting, model: boosted_trees, role: black_box, variant: deep, trials: 10, search_rows: 20000}
  - {name: gradient_boosting, model: boosted_trees, role: black_box, trials: 10, search_rows: 20000}
  - {name: shallow_boosting, model: boosted_trees, role: black_box, variant: shallow, trials: 10, search_rows: 20000}
  - {model: spline_logistic, role: black_box, trials: 10, search_rows: 10000, max_rows: 100000}
  - {model: mlp, role: black_box, trials: 20, search_rows: 10000, max_rows: 100000}
  - {model: svm, role: black_box, trials: 20, search_rows: 1000, max_rows: 4500}
  - {model: random_forest, role: black_box, trials: 4, search_rows: 4000, max_rows: 50000}
  - {model: ensemble, role: black_box}

  - {model: points_table, role: white_box, trials: 12, search_rows: 50000, max_rows: 200000}
  - {model: scorecard, role: white_box, trials: 10, max_rows: 20000}
  - {model: lookahead_tree, role: white_box, trials: 10, max_rows: 20000}
  - {model: logistic, role: white_box, trials: 10, max_rows: 20000}
  - {model: tree, role: white_box, trials: 10, max_rows: 20000}

  - {model: points_table, role: surrogate, trials: 12, search_rows: 50000, max_rows: 200000}
  - {model: scorecard, role: surrogate, trials: 10, max_rows: 8000}
  - {model: lookahead_tree, role: surrogate, trials: 30, max_rows: 8000}
  - {model: tree, role: surrogate, trials: 10, max_rows: 8000}
