"""Models on disk, and the entry point through which MLflow loads one."""

import inspect
import traceback
from pathlib import Path

import pandas as pd

from .cells import ModelError
from .model import Model
from .storage import from_json

MODEL_FILE = "model.json"
_MLFLOW_EVALUATOR = "mlflow.models.evaluation.evaluators.classifier"


def read_model(path: Path) -> Model:
    """Read a model from its JSON file, or from the folder of a logged MLflow model."""
    file = path / "data" / MODEL_FILE if path.is_dir() else path
    if not file.is_file():
        raise ModelError(f"That is not a glassgap model: it has no data/{MODEL_FILE}.")
    return from_json(file.read_bytes())


class _Served:
    """What MLflow's pyfunc wraps."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame | pd.Series:
        answers = self.model.predict(frame)
        # `mlflow.models.evaluate` takes nothing but labels from a classifier, and passes no sign
        # that it is the caller.
        callers = (
            caller.f_globals.get("__name__")
            for caller, _ in traceback.walk_stack(inspect.currentframe())
        )
        return answers["prediction"] if _MLFLOW_EVALUATOR in callers else answers

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str) -> _Served:
    return _Served(read_model(Path(path)))
