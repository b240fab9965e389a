# Goethals, Martens and Evgeniou (2022). docs/replication.md lists every departure.
format_version: 2
metric: f1
judged_on: holdout
positive: label_one
tune_cutoffs: false
break_near_ties: false
bag_folds: false
soft_labels: false
calibrate_surrogates: false
calibrate_black_boxes: false
entries:
  - {model: random_forest, role: black_box, variant: paper, trials: 2, search_rows: 2000}
  - {model: svm, role: black_box, variant: paper, trials: 14, search_rows: 1000, max_rows: 4500}
  - {model: mlp, role: black_box, variant: paper, trials: 4, search_rows: 2000}
  - {model: tree, role: unconstrained, variant: unconstrained, trials: 8, search_rows: 8000}
  - {model: logistic, role: unconstrained, variant: paper, trials: 5}
  - {model: ripper, role: unconstrained, variant: paper, trials: 1}

  - {model: tree, role: white_box, variant: paper, trials: 8}
  - {model: logistic, role: white_box, variant: paper, trials: 5, search_rows: 8000}
  - {model: ripper, role: white_box, variant: paper, trials: 2}

  - {model: tree, role: surrogate, variant: paper, trials: 8}
  - {model: logistic, role: surrogate, variant: paper, trials: 5, search_rows: 8000}
  - {model: ripper, role: surrogate, variant: paper, trials: 2}
  - {model: rulefit, role: surrogate, trials: 3}
  - {model: trepan, role: surrogate, variant: paper, trials: 4}
