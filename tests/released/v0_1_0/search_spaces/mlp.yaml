format_version: 1
estimator: glassgap.learners.network.NetworkClassifier
fixed: {max_epochs: 100, max_steps: 500}
search:
  hidden: {low: 10, high: 256, log: true, integer: true}
  alpha: {low: 0.00001, high: 10, log: true}
  learning_rate: {low: 0.002, high: 0.05, log: true}
  inputs: {choices: [standard, rank, levels, whiten]}
first:
  - {hidden: 24, alpha: 3, learning_rate: 0.01, inputs: standard}
  - {hidden: 48, alpha: 0.2, learning_rate: 0.01, inputs: standard}
  - {hidden: 64, alpha: 0.01, learning_rate: 0.02, inputs: rank}
  - {hidden: 32, alpha: 0.0001, learning_rate: 0.02, inputs: whiten}

variants:
  paper:
    fixed: {inputs: minmax, max_epochs: 200, max_steps: 800}
    search:
      hidden: {low: 10, high: 1000, log: true, integer: true}
    first:
      - {hidden: 100}
      - {hidden: 10}
      - {hidden: 400}
