format_version: 1
estimator: glassgap.learners.league.LeagueOfExpertsClassifier
fixed: {inputs: raw}
search:
  n_experts: {low: 2, high: 20, log: true, integer: true}
  max_depth: {low: 1, high: 6, integer: true}
first: [{n_experts: 10, max_depth: 4}]

variants:
  plain:  # the authors' procedure, with ten depth-4 trees
    fixed: {inputs: raw, init: normal, pull: global, step: 2.0, min_samples_leaf: 1}
