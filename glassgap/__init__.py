"""What a readable model costs against the best black box, and the best readable model."""

import os

# MLflow reads this when it is imported, so it has to be set before any module of ours runs.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

__version__ = "0.1.0"
