format_version: 1
estimator: glassgap.learners.points_table.PointsTableClassifier
search:
  penalty: {low: 0.5, high: 8, log: true}
  smoothing: {low: 0.2, high: 5, log: true}
first:
  - {penalty: 1, smoothing: 1}
