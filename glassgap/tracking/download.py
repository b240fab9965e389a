"""Find a model by its URI, and fetch its files."""

import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import mlflow
from mlflow.entities.model_registry import ModelVersion
from mlflow.store.artifact.utils.models import get_model_name_and_version

from glassgap.readable import Model, ModelError
from glassgap.readable.serving import read_model
from glassgap.tracking.store import Store, connect


def download_model(uri: str) -> Model:
    """Read the JSON of a ``models:/`` or ``runs:/`` model. None of its code is run."""
    with tempfile.TemporaryDirectory() as folder:
        return read_model(download(uri, Path(folder))[0])


def download(uri: str, folder: Path) -> tuple[Path, str]:
    """Copy a model's files; return where, and its URI with any alias replaced by the version."""
    if not is_model_uri(uri):
        raise ModelError(f"{uri!r} is neither a file nor a URI such as models:/NAME@champion.")
    with connect() as store, store.calling():
        if version := registered_version(store, uri):
            uri = f"models:/{version.name}/{version.version}"
        return Path(mlflow.artifacts.download_artifacts(uri, dst_path=str(folder))), uri


def is_model_uri(text: str) -> bool:
    return urlsplit(text).scheme in ("models", "runs")


def registered_version(store: Store, uri: str) -> ModelVersion | None:
    """Return the version that a URI names; None for a run's artifact or a logged model."""
    if urlsplit(uri).scheme != "models":
        return None
    found = get_model_name_and_version(store.client, uri)
    return store.client.get_model_version(*found) if len(found) == 2 else None
