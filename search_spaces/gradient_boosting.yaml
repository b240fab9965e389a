format_version: 1
estimator: glassgap.learners.boosting.BoostingClassifier
fixed: {inputs: raw}
search:
  num_leaves: {low: 3, high: 64, log: true, integer: true}
  min_child_samples: {low: 2, high: 50, log: true, integer: true}
  extra_trees: {choices: [true, false]}
  columns: {choices: [all, screened]}
first:
  - {num_leaves: 6, min_child_samples: 10, extra_trees: true, columns: all}
  - {num_leaves: 28, min_child_samples: 5, extra_trees: false, columns: all}
