format_version: 1
estimator: glassgap.learners.svm.KernelSVC
search:
  C: {low: 0.1, high: 10000, log: true}
  gamma: {low: 0.01, high: 10, log: true}  # divided by the total variance of the inputs
  inputs: {choices: [standard, rank, levels, whiten]}
  columns: {choices: [all, screened]}
  balanced: {choices: [false, true]}
first:
  - {C: 1, gamma: 0.5, inputs: standard, columns: all, balanced: false}
  - {C: 3, gamma: 1, inputs: rank, columns: all, balanced: false}
  - {C: 100, gamma: 0.5, inputs: levels, columns: all, balanced: false}
  - {C: 1, gamma: 1, inputs: levels, columns: screened, balanced: false}
  - {C: 30, gamma: 0.05, inputs: standard, columns: all, balanced: false}
  - {C: 3000, gamma: 0.02, inputs: whiten, columns: all, balanced: false}
  - {C: 0.7, gamma: 0.15, inputs: rank, columns: all, balanced: true}

variants:
  paper:
    fixed: {inputs: minmax, relative: false}
    search:
      C: {low: 0.1, high: 1000, log: true}
      gamma: {low: 0.0001, high: 1, log: true}
    first:
      - {C: 10, gamma: 0.1}
      - {C: 1, gamma: 1}
      - {C: 100, gamma: 1}
      - {C: 100, gamma: 0.01}
      - {C: 1000, gamma: 0.1}
      - {C: 1, gamma: 0.1}
