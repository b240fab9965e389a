# A test holds this list to the dependencies in pyproject.toml.
name: glassgap
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pip
  - pip:
      - chardet>=7.9
      - click>=8.5
      - filelock>=4.7
      - jinja2>=3.1
      - liac-arff>=2.5
      - lightgbm>=4.7
      - loky>=3.7
      - matplotlib>=3.11
      - mlflow~=3.19.0
      - narwhals>=2.31
      - numba>=0.68
      - numpy>=2.5
      - optuna>=5.1
      - pandas>=3.1
      - platformdirs>=4.16
      - pmlb>=1.0.1.post3
      - pyarrow>=26.0
      - pydantic>=2.14
      - pymfe>=0.4.4
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - pyyaml>=6.0
      - requests>=2.34
      - rulefit>=0.3.1
      - scikit-learn>=1.10
      - scikit-posthocs>=0.20
      - scipy>=1.18
      - sqlglot>=30.42
      - statsmodels>=0.15
      - tenacity>=9.2
      - threadpoolctl>=3.8
      - tqdm>=4.70
      - wittgenstein>=0.3.5
variables:
  MLFLOW_DISABLE_TELEMETRY: "true"
