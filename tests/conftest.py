import os
import shutil
import sqlite3
from contextlib import closing, contextmanager

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"
for variable in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "MLFLOW_RUN_ID"):
    os.environ.pop(variable, None)

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile(
    "glassgap", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("glassgap")


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    """Work in a folder with an empty store of its own, copied from one that is made only once."""
    import mlflow

    template = tmp_path_factory.mktemp("template") / "mlflow.db"
    mlflow.MlflowClient(f"sqlite:///{template}").search_experiments()

    @contextmanager
    def enter(folder):
        shutil.copy(template, folder)
        with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
            database.execute(
                "UPDATE experiments SET artifact_location = ?", [str(folder / "mlruns/0")]
            )
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder / 'mlflow.db'}")
            patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
            yield folder

    return enter


@pytest.fixture
def workdir(new_store, tmp_path):
    with new_store(tmp_path):
        yield tmp_path
