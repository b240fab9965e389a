# A first look: one setting of a few models.
format_version: 1
synthetic_rows: 1000
entries:
  - {model: gradient_boosting, role: black_box, trials: 1, max_rows: 50000}
  - {model: svm, role: black_box, trials: 2, max_rows: 2000}
  - {model: scorecard, role: white_box, trials: 1, max_rows: 5000}
  - {model: tree, role: white_box, trials: 2, max_rows: 5000}
  - {model: scorecard, role: surrogate, trials: 1, max_rows: 5000}
  - {model: tree, role: surrogate, trials: 1, max_rows: 5000}
