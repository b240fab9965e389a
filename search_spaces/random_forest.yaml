format_version: 1
estimator: glassgap.learners.forest.ForestClassifier
fixed: {inputs: raw, max_trees: 100, tolerance: 0.002}
search:
  max_features: {choices: [sqrt, 0.4]}
  min_samples_leaf: {choices: [1, 3]}
first:
  - {max_features: sqrt, min_samples_leaf: 1}
while_searching: {max_trees: 12}

variants:
  paper:
    fixed: {inputs: minmax, max_trees: 2000, tolerance: 0.001}
    search:
      max_features: {choices: [sqrt, null]}
    first:
      - {max_features: sqrt}
      - {max_features: null}
    while_searching: {max_trees: 24}
