format_version: 1
estimator: glassgap.learners.cart.CartClassifier
fixed: {random_state: 0}  # It only breaks ties. This one shares its fits with lookahead_tree.
search:
  criterion: {choices: [gini, entropy]}
  max_size: {choices: [null, 2, 3, 4, 5, 6]}  # null: the study's limit
first: [{criterion: gini, max_size: null}]

variants:
  unconstrained:
    search:
      criterion: {choices: [gini, entropy]}
      max_size: {low: 2, high: 1000, log: true, integer: true}
      max_depth: {low: 2, high: 30, integer: true}
      min_samples_leaf: {choices: [2, 4]}
    first: [{criterion: gini, max_size: 20, max_depth: 30, min_samples_leaf: 4}]
  paper:
    fixed: {goal: decisions}
    search:
      criterion: {choices: [gini, entropy]}
      max_size: {choices: [null, 2, 3, 4, 5, 6]}
      max_depth: {low: 2, high: 30, integer: true}
      min_samples_leaf: {choices: [2, 4]}
    first:
      - {criterion: gini, max_size: null, max_depth: 30, min_samples_leaf: 2}
      - {criterion: entropy, max_size: null, max_depth: 30, min_samples_leaf: 4}
      - {criterion: gini, max_size: 4, max_depth: 30, min_samples_leaf: 4}
      - {criterion: gini, max_size: 2, max_depth: 30, min_samples_leaf: 4}
