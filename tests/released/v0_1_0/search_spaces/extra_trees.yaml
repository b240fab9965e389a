format_version: 1
estimator: sklearn.ensemble.ExtraTreesClassifier
fixed: {inputs: raw, n_estimators: 100}
search:
  max_features: {choices: [sqrt, 0.4]}
  min_samples_leaf: {choices: [1, 4]}
first:
  - {max_features: sqrt, min_samples_leaf: 1}
  - {max_features: 0.4, min_samples_leaf: 4}
while_searching: {n_estimators: 25}
