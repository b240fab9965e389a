format_version: 1
estimator: glassgap.learners.spline.SplineClassifier
search:
  pooling: {low: 0.5, high: 50, log: true}
  n_curves: {low: 1, high: 10, integer: true}
  n_interacting: {low: 0, high: 14, integer: true}
first: [{pooling: 8, n_curves: 5, n_interacting: 8}]
