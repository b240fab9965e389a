"""Load a readable model from a file or from MLflow."""

from os import PathLike, fspath
from pathlib import Path

from glassgap.readable import Model
from glassgap.readable.serving import read_model
lazy from glassgap.tracking.download import download_model


def load_model(uri: str | PathLike[str]) -> Model:
    """Load a model from ``models:/NAME@ALIAS``, ``runs:/ID/model``, a model's folder or its JSON.

    Only the JSON is read, and it is checked; nothing in the model is run.
    """
    if Path(uri).exists():
        return read_model(Path(uri))
    return download_model(fspath(uri))
