format_version: 1
synthetic_rows: 500
folds: 3
entries:
  - {model: svm, role: black_box, trials: 2}
  - {model: scorecard, role: white_box, trials: 1}
  - {model: tree, role: white_box, trials: 2}
  - {model: ripper, role: white_box, trials: 1}
  - {model: logistic, role: surrogate, trials: 1}
