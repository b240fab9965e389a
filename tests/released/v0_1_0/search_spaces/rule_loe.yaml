format_version: 1
estimator: glassgap.learners.league.RuleLoEClassifier
fixed: {inputs: raw}
search:
  condition_cost: {low: 0.1, high: 5, log: true}
  n_experts: {low: 2, high: 6, integer: true}
first:
  - {condition_cost: 2, n_experts: 3}
  - {condition_cost: 0.5, n_experts: 3}

variants:
  plain:  # the authors' procedure
    fixed: {inputs: raw, procedure: plain}
