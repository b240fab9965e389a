# The strongest models of each kind, with real distillation.
format_version: 1
repeat_rows: 600
synthetic_rows: 5000
entries:
  - {model: gradient_boosting, role: black_box, trials: 4, search_rows: 8000}
  - {model: random_forest, role: black_box, trials: 3, search_rows: 2000, max_rows: 50000}
  - {model: svm, role: black_box, trials: 12, search_rows: 1000, max_rows: 4500}
  - {model: mlp, role: black_box, trials: 4, search_rows: 2000, max_rows: 50000}
  - {model: tree, role: unconstrained, variant: unconstrained, trials: 2, max_rows: 20000}
  - {model: logistic, role: unconstrained, variant: unconstrained, trials: 3, max_rows: 20000}

  - {model: scorecard, role: white_box, trials: 3, search_rows: 4000, max_rows: 20000}
  - {model: lookahead_tree, role: white_box, trials: 4, max_rows: 20000}
  - {model: logistic, role: white_box, trials: 3, search_rows: 4000, max_rows: 20000}
  - {model: tree, role: white_box, trials: 3, max_rows: 20000}
  - {model: ripper, role: white_box, trials: 2, max_rows: 20000}

  - {model: scorecard, role: surrogate, trials: 3, max_rows: 8000}
  - {model: lookahead_tree, role: surrogate, trials: 3, max_rows: 8000}
  - {model: logistic, role: surrogate, trials: 3, max_rows: 8000}
  - {model: tree, role: surrogate, trials: 1, max_rows: 8000}
  - {model: ripper, role: surrogate, trials: 1, max_rows: 8000}
  - {model: rulefit, role: surrogate, trials: 1, max_rows: 8000}
  - {model: trepan, role: surrogate, trials: 2, max_rows: 8000}
