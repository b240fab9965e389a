"""A readable model as an MLflow model: JSON and the code that reads it, with no pickle."""

import hashlib
import tempfile
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import mlflow
from mlflow.models import Model as Metadata
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from glassgap import readable
from glassgap.readable import Model, PointsTable, to_json
from glassgap.readable.serving import MODEL_FILE

PACKAGE_PREFIX = "glassgap_readable_"
_LABEL_TYPES = {str: "string", bool: "boolean", int: "long", float: "double"}


def save_model(model: Model, columns: Sequence[str], folder: Path, metadata: Metadata) -> None:
    """Write a model that serves without glassgap. ``columns`` are those of the training table."""
    used = [column.name for column in model.columns]
    # MLflow would refuse whole numbers for a "double" and nulls for a "long", although one raw
    # column holds either from day to day. So the signature names columns and the model checks them.
    inputs = [
        ColSpec(AnyType(), name, required=name in used) for name in dict.fromkeys([*columns, *used])
    ]
    outputs = [
        ColSpec(_LABEL_TYPES[type(model.classes[0])], "prediction"),
        ColSpec("double", "probability"),
        ColSpec("string", "reason"),
        ColSpec("long" if isinstance(model, PointsTable) else "double", "points", required=False),
    ]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        # MLflow asks for an input example, but that would be a row of the user's table.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        name, sources = _package()
        package = Path(scratch, name)
        package.mkdir()
        for file, source in sources.items():
            (package / file).write_bytes(source)
        data = Path(scratch, MODEL_FILE)
        data.write_text(to_json(model), encoding="utf-8")
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=f"{package.name}.serving",
            data_path=str(data),
            code_paths=[str(package)],
            signature=ModelSignature(Schema([*inputs]), Schema([*outputs])),
            pip_requirements=_requirements(),
            mlflow_model=metadata,
        )


@cache
def _package() -> tuple[str, dict[str, bytes]]:
    """Return a name for the code that reads a model, and its files. Exports are left out."""
    files = sorted(Path(readable.__file__).parent.glob("*.py"))
    sources = {file.name: file.read_bytes() for file in files}
    # Named after its content, so that it shadows neither glassgap nor another model's copy.
    return PACKAGE_PREFIX + hashlib.sha256(b"".join(sources.values())).hexdigest()[:8], sources


@cache
def _requirements() -> list[str]:
    return [f"{name}=={version(name)}" for name in ("mlflow", "numpy", "pandas")]
