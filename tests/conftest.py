import os

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

from hypothesis import settings  # noqa: E402

settings.register_profile(
    "glassgap", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("glassgap")
