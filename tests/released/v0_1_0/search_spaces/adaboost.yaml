format_version: 1
estimator: sklearn.ensemble.AdaBoostClassifier
fixed: {inputs: raw, n_estimators: 50}  # of depth 1, as in the League of Experts paper
search:
  learning_rate: {low: 0.1, high: 2, log: true}
first: [{learning_rate: 1}, {learning_rate: 0.5}]
