"""Load the user's own model from MLflow, to be the benchmark and the teacher."""

import atexit
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import Model as Metadata
from mlflow.types import Schema

from glassgap.errors import InputError
from glassgap.readable.serving import read_model
from glassgap.tracking.download import download
from glassgap.tracking.packaging import PACKAGE_PREFIX

#: Of several output columns, the first with one of these names is the score.
SCORE_NAMES = ("probability", "proba", "prob", "score", "risk")


def load_champion(uri: str) -> tuple[Any, str]:
    """Load a model from ``models:/`` or ``runs:/``. Unless it is one of ours, its code is run.

    Returns
    -------
    model : Model, classifier or function
        It takes a table's raw columns. A classifier has ``predict_proba`` and ``classes_``, and a
        function returns scores or probabilities.
    exact_uri : str
        ``uri`` with any alias replaced by the version that it points to now.
    """
    scratch = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # A model may read its files late.
    folder, exact = download(uri, Path(scratch))
    if not (folder / "MLmodel").is_file():
        raise InputError(f"{uri} is not an MLflow model: it has no MLmodel file.")
    loader = Metadata.load(folder).flavors.get("python_function", {}).get("loader_module", "")
    if loader.startswith(PACKAGE_PREFIX):
        return read_model(folder), exact
    try:
        pyfunc = mlflow.pyfunc.load_model(str(folder), suppress_warnings=True)
    except Exception as error:
        raise InputError(f"MLflow cannot load {uri}. {type(error).__name__}: {error}") from error
    try:
        estimator = pyfunc.get_raw_model()
    except NotImplementedError:
        estimator = None
    schema = pyfunc.metadata.get_input_schema()
    # The pyfunc of a classifier answers with labels, so the classifier is asked itself.
    if hasattr(estimator, "predict_proba"):
        return _Classifier(estimator, schema), exact
    if hasattr(estimator, "decision_function"):
        return lambda frame: estimator.decision_function(_inputs(frame, schema, estimator)), exact
    return lambda frame: _scores(pyfunc.predict(_inputs(frame, schema, estimator))), exact


@dataclass(frozen=True)
class _Classifier:
    estimator: Any
    schema: Schema | None

    @property
    def classes_(self) -> Any:
        return self.estimator.classes_

    def predict_proba(self, frame: pd.DataFrame) -> Any:
        return self.estimator.predict_proba(_inputs(frame, self.schema, self.estimator))


def _scores(output: Any) -> Any:
    table = pd.DataFrame(output).infer_objects()
    names = {str(name).lower(): name for name in table}
    if score := next((name for name in SCORE_NAMES if name in names), None):
        table = table[[names[score]]]
    table = table.select_dtypes("number")
    if table.empty or all(c.dtype.kind in "iu" and c.nunique() <= 2 for _, c in table.items()):
        # Labels cannot rank rows, so the champion would look weaker than it is.
        raise InputError(
            "--champion answers with labels only. Give a model that returns probabilities or "
            "scores, or a column of its scores."
        )
    # Numbered columns are positions, which need not be the labels.
    return np.asarray(table) if isinstance(table.columns, pd.RangeIndex) else table


def _inputs(frame: pd.DataFrame, schema: Schema | None, estimator: Any) -> Any:
    """Give a model the columns that it was fitted to, in their order and types."""
    if schema is not None and schema.has_input_names():
        specs = [spec for spec in schema.inputs if spec.required or spec.name in frame]
        frame = _select(frame, [str(spec.name) for spec in specs])
        kinds = [getattr(spec.type, "name", "") for spec in specs]
        return pd.concat(
            map(_cast, (column for _, column in frame.items()), kinds, strict=True), axis=1
        )
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        return _select(frame, list(names))
    if schema is not None and schema.is_tensor_spec():
        return frame.to_numpy(schema.numpy_types()[0])
    return frame


def _select(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    # LightGBM reports the names that it was fitted to with underscores for spaces.
    own = {str(name).replace(" ", "_"): name for name in frame} | {name: name for name in frame}
    if absent := [name for name in names if name not in own]:
        raise InputError(f"--champion needs {', '.join(map(repr, absent))}, not in the table.")
    return frame[[own[name] for name in names]]


def _cast(column: pd.Series, kind: str) -> pd.Series:
    """Give a column the signature's type, since MLflow refuses even integers for a double."""
    if kind in ("double", "float"):
        return column.astype("float64" if kind == "double" else "float32")
    if kind in ("long", "integer") and (column.astype(float) % 1 == 0).all():
        return column.astype(float).astype("int64" if kind == "long" else "int32")
    if kind == "boolean" and column.notna().all():
        return column.astype(str).str.lower().isin(["true", "1", "1.0"])
    if kind == "string":
        return column.convert_dtypes().astype("str")
    return pd.to_datetime(column) if kind == "datetime" else column
