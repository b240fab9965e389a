"""``glassgap.evaluate``: read a table for a model, measure the model on it, and log the result."""

import json
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from glassgap.errors import InputError, StoreError
from glassgap.evaluation.monitor import monitor
from glassgap.readable import Model
from glassgap.records import Estimate
from glassgap.records.monitoring import Monitoring
from glassgap.report.drawing import in_frame
from glassgap.report.monitoring import monitoring_json, monitoring_page, monitoring_summary
from glassgap.run.loading import load_model
from glassgap.settings import Settings
from glassgap.tables.scoring import read_for
lazy from glassgap.tracking import log_evaluation


@dataclass(frozen=True, repr=False)
class ModelEvaluation:
    """The result of :func:`evaluate`. It displays as a page and prints a summary.

    Attributes
    ----------
    details : Monitoring
        Everything that was measured.
    run_id : str or None
        The MLflow run, if one was logged.
    """

    details: Monitoring
    run_id: str | None = None

    @property
    def rows(self) -> int:
        """The rows that were measured: those with a label, if any has one."""
        return self.details.rows

    @property
    def scores(self) -> dict[str, Estimate]:
        """Each score's ``value``, ``low`` and ``high``; empty without labels."""
        return self.details.diagnostics.estimates if self.details.diagnostics else {}

    @property
    def psi(self) -> dict[str, float]:
        """The population stability index of each variable."""
        return {name: drift.psi for name, drift in self.details.drift.items()}

    @property
    def score_psi(self) -> float | None:
        """The population stability index of the model's probability."""
        return self.details.score.psi if self.details.score else None

    def to_dict(self) -> dict[str, Any]:
        """Return what ``glassgap evaluate --json`` prints."""
        return monitoring_json(self.details)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)

    def to_html(self) -> str:
        """Return the page."""
        return monitoring_page(self.details)

    def _repr_html_(self) -> str:
        return in_frame(self.to_html())

    def __repr__(self) -> str:
        return monitoring_summary(self.details)


def evaluate(
    model: Model | str | PathLike[str],
    data: Any,
    *,
    target: str | None = None,
    segment: str | Iterable[str] = (),
    weight: str | None = None,
    missing: str | Iterable[str] = (),
    encoding: str | None = None,
    name: str | None = None,
    out: str | PathLike[str] | None = None,
    experiment: str | None = None,
) -> ModelEvaluation:
    """Measure a model on a table: its drift and, if the table has labels, its scores.

    A model that is given by its address also gets an MLflow run, linked to its version. If the
    store refuses that, there is a warning, and the result is still returned.

    Parameters
    ----------
    model : Model, str or path
        A model, or whatever :func:`glassgap.load_model` takes.
    data : DataFrame, str or path
        It needs the model's columns, and at least ten rows.
    target : str, optional
        The column of labels, if it is not called what it was in training.
    segment, weight, missing, encoding
        As in :func:`glassgap.compare`.
    name : str, optional
        What to call the table, such as its month; by default the file's name.
    out : str or path, optional
        A folder to write ``report.html`` and ``evaluation.json`` to.
    experiment : str, optional
        The MLflow experiment of the run.

    Examples
    --------
    >>> import pandas as pd
    >>> from glassgap.readable import Column, Interval, Leaf, Split, Tree
    >>> young = Split(Interval(Column("age"), high=30), Leaf((1, 3)), Leaf((9, 1)))
    >>> tree = Tree(root=young, classes=("good", "bad"), target="outcome")
    >>> loans = pd.DataFrame({"age": [25, 25, 60, 60] * 5, "outcome": ["bad", *["good"] * 3] * 5})
    >>> round(evaluate(tree, loans).scores["roc_auc"].value, 3)
    0.833
    """
    if not isinstance(model, Model | str | PathLike):
        raise InputError(
            "evaluate takes a readable model, such as result.model, or its address; "
            f"got {type(model).__name__}."
        )
    options: dict[str, Any] = {"segment": segment, "missing": missing}
    settings = Settings(target=target, weight=weight, encoding=encoding, **options)
    uri = None if isinstance(model, Model) else fspath(model)
    loaded = model if isinstance(model, Model) else load_model(model)
    read = read_for(loaded, data, settings)
    table = name or (Path(data).name if isinstance(data, str | PathLike) else "table")
    result = ModelEvaluation(monitor(loaded, read, uri or "The model", table))
    if uri is None and out is None:
        return result
    files = {"report.html": result.to_html(), "evaluation.json": result.to_json()}
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            Path(out, file).write_text(text, encoding="utf-8")
    if uri is None:
        return result
    try:
        run_id = log_evaluation(
            uri,
            name=table,
            metrics=_metrics(result),
            files=files,
            experiment=experiment,
        )
    except StoreError as error:
        warnings.warn(f"The evaluation was not logged. {error}", stacklevel=2)
        return result
    return replace(result, run_id=run_id)


def _metrics(result: ModelEvaluation) -> dict[str, float]:
    details, metrics = result.details, {"rows": float(result.rows)}
    for name, estimate in result.scores.items():
        metrics |= {
            name: estimate.value,
            f"{name}_low": estimate.low,
            f"{name}_high": estimate.high,
        }
    if result.score_psi is not None:
        metrics["score_psi"] = result.score_psi
    if len(details.predicted) == 2:
        metrics["share_flagged"] = details.predicted[1]
    return metrics | {f"psi_{name}": psi for name, psi in result.psi.items()}
