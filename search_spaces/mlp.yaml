format_version: 1
estimator: glassgap.learners.network.NetworkClassifier
fixed: {max_epochs: 100, max_steps: 400}
search:
  hidden: {low: 10, high: 96, log: true, integer: true}
  alpha: {low: 0.0001, high: 10, log: true}
  learning_rate: {low: 0.005, high: 0.04, log: true}
  inputs: {choices: [standard, rank, levels, whiten]}
  columns: {choices: [all, screened]}
first:
  - {hidden: 32, alpha: 1, learning_rate: 0.01, inputs: standard, columns: all}
  - {hidden: 48, alpha: 0.1, learning_rate: 0.02, inputs: rank, columns: screened}

variants:
  paper:
    fixed: {inputs: minmax, max_epochs: 200, max_steps: 800}
    search:
      hidden: {low: 10, high: 1000, log: true, integer: true}
    first:
      - {hidden: 100}
      - {hidden: 10}
      - {hidden: 400}
