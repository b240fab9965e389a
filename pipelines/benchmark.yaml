# For many datasets: the strongest models of each kind, at the paper's notion of size.
# Optuna's sampler proposes most trials of every entry.
format_version: 2
judged_on: holdout
folds: 4
patience: 0.4
repeat_rows: 600
synthetic_rows: 2500
entries:
  - {model: gradient_boosting, role: black_box, trials: 5, search_rows: 4000}
  - {model: random_forest, role: black_box, trials: 3, search_rows: 1000, max_rows: 50000}
  - {model: svm, role: black_box, trials: 15, search_rows: 1000, max_rows: 4500}
  - {model: mlp, role: black_box, trials: 5, search_rows: 2000, max_rows: 50000}
  - {model: tree, role: unconstrained, variant: unconstrained, trials: 3, search_rows: 8000, max_rows: 20000}
  - {model: logistic, role: unconstrained, variant: unconstrained, trials: 5, search_rows: 4000, max_rows: 20000}

  - {model: scorecard, role: white_box, trials: 5, search_rows: 4000, max_rows: 20000}
  - {model: lookahead_tree, role: white_box, trials: 6, max_rows: 20000}
  - {model: logistic, role: white_box, trials: 5, search_rows: 4000, max_rows: 20000}
  - {model: tree, role: white_box, trials: 4, max_rows: 20000}
  - {model: ripper, role: white_box, variant: sampled, trials: 2, max_rows: 20000}

  - {model: scorecard, role: surrogate, trials: 5, max_rows: 8000}
  - {model: lookahead_tree, role: surrogate, trials: 6, max_rows: 8000}
  - {model: logistic, role: surrogate, trials: 5, max_rows: 8000}
  - {model: tree, role: surrogate, trials: 4, max_rows: 8000}
  - {model: ripper, role: surrogate, variant: sampled, trials: 2, max_rows: 8000, fixed: {max_rows: 600}}
  - {model: rulefit, role: surrogate, trials: 3, max_rows: 8000, fixed: {tree_size: 4}}
  - {model: trepan, role: surrogate, trials: 3, max_rows: 8000}
