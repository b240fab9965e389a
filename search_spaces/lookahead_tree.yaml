format_version: 1
estimator: glassgap.learners.lookahead_tree.LookaheadTreeClassifier
search:  # Trials share one search, so more of them cost next to nothing.
  penalty: {low: 0.0005, high: 0.15, log: true}
first: [{penalty: 0.001}]
