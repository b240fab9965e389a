# A test holds this list to the dependencies in pyproject.toml.
name: glassgap
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - chardet>=7.0
      - click>=8.2
      - filelock>=4.0
      - jinja2>=3.1
      - liac-arff>=2.5
      - lightgbm>=4.6
      - loky>=3.5
      - matplotlib>=3.10
      - mlflow~=3.19.0
      - narwhals>=2.0
      - numba>=0.62
      - numpy>=2.2
      - optuna>=5.0
      - pandas>=3.0
      - platformdirs>=4.3
      - pmlb>=1.0.1.post3
      - pyarrow>=20
      - pydantic>=2.11
      - pymfe>=0.4.4
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - pyyaml>=6.0
      - requests>=2.32
      - rulefit>=0.3.1
      - scikit-learn>=1.9
      - scikit-posthocs>=0.20
      - scipy>=1.15
      - sqlglot>=30
      - statsmodels>=0.14
      - tenacity>=9.0
      - threadpoolctl>=3.5
      - tqdm>=4.67
      - wittgenstein>=0.3.5
variables:
  MLFLOW_DISABLE_TELEMETRY: "true"
