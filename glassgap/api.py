"""The Python face of a study on one table."""

import re
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from inspect import Parameter, signature
from typing import Any

import pandas as pd
from narwhals.dependencies import is_into_dataframe

from glassgap.errors import InputError
from glassgap.readable import Model
from glassgap.records import Findings, Role, Verdict
from glassgap.report.console import dataset_summary, ranked
from glassgap.report.drawing import in_frame
from glassgap.report.validator import validator_page
from glassgap.run.inputs import plan_study, takes_label_one
from glassgap.run.pipeline import run_study
from glassgap.run.workers import start_workers
from glassgap.settings import Settings, flag
from glassgap.tables.prepare import prepare
from glassgap.tables.sources import Source
from glassgap.tracking import register


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of :func:`compare`. It displays as the validator's page and prints a summary."""

    findings: Findings
    experiment: str

    @property
    def leaderboard(self) -> pd.DataFrame:
        """Every entry with its role, status and scores."""
        winners, recommended = self.findings.winners.values(), self.findings.recommended
        rows = [
            {"entry": r.entry, "role": r.role, "best": r.entry in winners}
            | {"recommended": r is recommended, "status": r.status}
            | r.metrics
            | {"note": r.note}
            for r in ranked(self.findings.records)
        ]
        return pd.DataFrame(rows).set_index("entry")

    @property
    def model(self) -> Model:
        """The recommended model."""
        return self._model(self.findings.preferred)

    @property
    def white_box(self) -> Model:
        return self._model("white_box")

    @property
    def surrogate(self) -> Model:
        return self._model("surrogate")

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on :attr:`model`; None if it has no black box to be held against."""
        return self.findings.verdicts.get("recommended")

    def register(self, name: str, role: str | None = None, *, entry: str | None = None) -> str:
        """Register :attr:`model` in MLflow under the alias "champion", and return its URI.

        Parameters
        ----------
        name : str
            The registered model's name.
        role : {"recommended", "white_box", "surrogate"}, optional
            Ship this role's winner instead.
        entry : str, optional
            Ship this small entry of the leaderboard instead.

        Raises
        ------
        glassgap.errors.InputError
            While a column is suspected of leaking the target.
        """
        with _as_keywords():
            done = register(
                self.findings, name, role or "recommended", entry=entry, experiment=self.experiment
            )
        if warning := done.tags.get("warning"):
            warnings.warn(f"{done.record.entry} was registered, but {warning}.", stacklevel=2)
        return done.uri

    def to_html(self) -> str:
        """Return the validator's page."""
        return validator_page(self.findings)

    def _model(self, role: Role | None) -> Model:
        if not (record := self.findings.winner(role)):
            raise InputError(f"No {role or 'small model'} finished; see the leaderboard's notes.")
        return record.load()

    def _repr_html_(self) -> str:
        return in_frame(self.to_html())

    def __repr__(self) -> str:
        return dataset_summary(self.findings)


def compare(frame: Any, target: Hashable, *, name: str = "table", **options: Any) -> Comparison:
    """Find what a readable model of ``target`` costs against the best black box.

    The runs go to the same tracking store as those of ``glassgap run``.

    Parameters
    ----------
    frame : pandas or polars DataFrame
        Raw columns, with text categories and blanks as they are. It is not changed.
    target : column name
    name : str, default="table"
        The dataset's name in the store.
    **options
        Those of ``glassgap run``, with ``_`` for ``-``; see :class:`glassgap.settings.Settings`.
        Several columns may be a list. ``test`` may be a DataFrame, ``columns`` the mapping of the
        columns file, ``special`` a mapping such as ``{-9: "no record"}``, and ``champion`` a fitted
        classifier or a function from a DataFrame to scores.

    Raises
    ------
    glassgap.errors.InputError
        If the table or an option cannot be used. A model that fails raises nothing.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> tumours = load_breast_cancer(as_frame=True).frame
    >>> result = compare(tumours, target="target", recipe="quick")
    >>> result.model.size <= 7 and result.verdict.low < result.verdict.high
    True
    """
    with _as_keywords():
        if not is_into_dataframe(frame):
            raise InputError(f"compare takes a DataFrame, not {type(frame).__name__}.")
        settings = Settings(target=str(target), **options)
        table = prepare(frame, name, settings, label_one=takes_label_one(settings))
        sources = [Source(name, table.features.size, lambda: table)]
        study, load = plan_study(settings, sources)
        done = run_study(study, sources, load, start_workers(study))
    return Comparison(done.findings[0], done.experiment)


@contextmanager
def _as_keywords() -> Iterator[None]:
    """Name options in errors as Python spells them, and not as the command line does."""
    names = {flag(option.name): f"`{option.name}`" for option in fields(Settings)}
    try:
        yield
    except InputError as error:
        error.args = (re.sub(r"(?<!\S)--[a-z-]+", lambda m: names.get(m[0], m[0]), str(error)),)
        raise


# So that help() and a notebook's completion list every option.
*_named, _ = signature(compare).parameters.values()
compare.__signature__ = signature(compare).replace(  # type: ignore[attr-defined]
    parameters=_named
    + [
        Parameter(option.name, Parameter.KEYWORD_ONLY, default=option.default)
        for option in fields(Settings)
        if option.name != "target"
    ]
)
