"""Models on disk, and the entry point through which MLflow loads one."""

from __future__ import annotations

from pathlib import Path

from .cells import ModelError
from .model import Model
from .storage import from_json

MODEL_FILE = "model.json"


def read_model(path: Path) -> Model:
    """Read a model from its JSON file, or from the folder of a logged MLflow model."""
    file = path / "data" / MODEL_FILE if path.is_dir() else path
    if not file.is_file():
        raise ModelError(f"That is not a glassgap model: it has no data/{MODEL_FILE}.")
    return from_json(file.read_bytes())


def _load_pyfunc(path: str) -> Model:
    return read_model(Path(path))
