format_version: 1
estimator: glassgap.learners.lookahead_tree.LookaheadTreeClassifier
search:
  penalty: {choices: [0.002, 0.015, 0.04, 0.1]}
first: [{penalty: 0.002}, {penalty: 0.015}, {penalty: 0.04}, {penalty: 0.1}]
