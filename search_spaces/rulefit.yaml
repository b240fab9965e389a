format_version: 1
estimator: glassgap.learners.additive.rulefit.RuleFitClassifier
search:  # Trials of one tree_size share their rules.
  C: {low: 0.1, high: 100, log: true}
  tree_size: {choices: [3, 4]}
first: [{C: 3, tree_size: 4}]
