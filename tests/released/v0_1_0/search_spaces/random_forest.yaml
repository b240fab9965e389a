format_version: 1
estimator: glassgap.learners.forest.ForestClassifier
fixed: {inputs: raw, max_trees: 150, tolerance: 0.0015}
search:
  max_features: {choices: [sqrt, 0.4]}
  min_samples_leaf: {choices: [1, 4]}
first:
  - {max_features: sqrt, min_samples_leaf: 1}
  - {max_features: 0.4, min_samples_leaf: 1}
  - {max_features: sqrt, min_samples_leaf: 4}
while_searching: {max_trees: 20}

variants:
  paper:
    fixed: {inputs: minmax, max_trees: 2000, tolerance: 0.001}
    search:
      max_features: {choices: [sqrt, null]}
    first:
      - {max_features: sqrt}
      - {max_features: null}
    while_searching: {max_trees: 24}
