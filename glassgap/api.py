"""The Python face of a study on one table."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike, fspath

import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Label, Model
from glassgap.records import Findings, Role, Verdict
from glassgap.report.console import dataset_summary, ranked
from glassgap.report.validator import validator_page
from glassgap.run.pipeline import run_study
from glassgap.settings import Metric, Settings
from glassgap.study.definition import Study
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
        winners = self.findings.winners.values()
        rows = [
            {"entry": r.entry, "role": r.role, "best": r.entry in winners, "status": r.status}
            | r.metrics
            | {"note": r.note}
            for r in ranked(self.findings.records)
        ]
        return pd.DataFrame(rows).set_index("entry")

    @property
    def model(self) -> Model:
        """The small model that validation prefers."""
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
        role = self.findings.preferred
        return self.findings.assessment.verdicts.get(role) if role else None

    def register(self, name: str, role: Role | None = None) -> str:
        """Register :attr:`model`, or a role's winner, as the champion; return its URI."""
        found = self.findings
        where = {"study": found.study, "experiment": self.experiment}
        role = role or found.preferred or "surrogate"
        return register(found.dataset, name, role, seed=found.seed, digest=found.digest, **where)[
            "uri"
        ]

    def to_html(self) -> str:
        """Return the validator's page."""
        return validator_page(self.findings)

    def _model(self, role: Role | None) -> Model:
        if not (record := self.findings.winner(role)):
            raise InputError(f"No {role or 'small model'} finished; see the leaderboard's notes.")
        return record.load()

    def _repr_html_(self) -> str:
        style = "width:100%;height:800px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'

    def __repr__(self) -> str:
        return dataset_summary(self.findings)


def compare(
    frame: pd.DataFrame,
    target: str,
    *,
    name: str = "table",
    recipe: str | PathLike[str] = "default",
    metric: Metric = "f1",
    seed: int = 0,
    max_size: int = 7,
    tolerance: float = 0.02,
    repeats: int = 1,
    positive: Label | None = None,
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    group: str | None = None,
    time: str | None = None,
    special: str | float | Iterable[str | float] | Mapping[float, str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    experiment: str | None = None,
) -> Comparison:
    """Find what a readable model of ``target`` costs against the best black box.

    The options are those of ``glassgap run``, and the runs go to the same tracking store.

    Parameters
    ----------
    frame : DataFrame
        Raw columns, with text categories and blanks as they are. It is not changed.
    name : str, default="table"
        The dataset's name in the store.
    special : codes, or a mapping from code to name
        Numbers that are codes and not amounts, such as ``-9`` or ``{-9: "no record"}``.

    Examples
    --------
    >>> result = glassgap.compare(loans, target="default")  # doctest: +SKIP
    >>> result.verdict.ruling  # doctest: +SKIP
    >>> result.model.predict(applicants)  # doctest: +SKIP
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"compare takes a pandas DataFrame, not {type(frame).__name__}.")
    if isinstance(special, Mapping):
        special = [f"{code}={meaning}" for code, meaning in special.items()]
    label = None if positive is None else str(positive)
    options = Settings(
        target=target, positive=label, drop=drop, keep=keep, group=group, time=time, special=special
    )
    study = Study.load(
        fspath(recipe),
        metric=metric,
        max_size=max_size,
        tolerance=tolerance,
        repeats=repeats,
        table=options,
    )
    table = prepare(frame, name, options, label_one=study.follows_paper)
    source = Source(name, table.features.size, lambda: table)
    done = run_study(
        study, [source], seed=seed, jobs=jobs, scheduler=scheduler, experiment=experiment
    )
    return Comparison(done.findings[0], done.experiment)


def _texts(values: str | float | Iterable[str | float]) -> tuple[str, ...]:
    return (str(values),) if isinstance(values, str | int | float) else tuple(map(str, values))
