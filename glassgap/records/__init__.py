"""The plain records that travel from a study to the tracking store and on to the reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from glassgap.evaluation.metrics import GAPS, relative_gap
from glassgap.readable import Label, Model, from_json
from glassgap.readable.cells import Floats, Integers
from glassgap.settings import Metric

Role = Literal["black_box", "white_box", "surrogate", "other"]
Ruling = Literal[
    "good enough", "not good enough", "too little data to tell", "check this column first"
]
SMALL_ROLES: tuple[Role, ...] = ("white_box", "surrogate")
CONTEST_ROLES: tuple[Role, ...] = ("black_box", *SMALL_ROLES)


@dataclass(frozen=True)
class ColumnProfile:
    """How one column of a file was read. ``suspect`` is a possible leak not yet ruled on."""

    name: str
    kind: Literal["number", "category", "date", "text"]
    missing: int
    used: bool
    note: str = ""
    suspect: bool = False


@dataclass(frozen=True)
class DataProfile:
    """How a table was read: its usable rows, its columns, and notices such as dropped rows."""

    rows: int
    positive: Label | None
    columns: tuple[ColumnProfile, ...] = ()
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Record:
    """One recipe entry on one dataset and seed: a child run.

    Attributes
    ----------
    metrics : dict
        ``cv_score``, ``cv_merit`` (what winners are chosen by), ``cv_<metric>`` and
        ``test_<metric>`` for every metric, ``test_brier`` and ``cpu_seconds``; where they apply,
        ``size``, ``conditions``, ``cutoff``, ``fidelity``, and what the learner reports of itself.
    readable : str or None
        A small model's JSON.
    teacher : str or None
        A surrogate's black box, by entry.
    note : str
        Why the entry failed or was skipped, or that it saw only a sample of the rows.
    """

    entry: str
    model: str
    role: Role
    status: Literal["FINISHED", "FAILED", "SKIPPED"] = "FINISHED"
    params: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    trials: list[dict[str, Any]] = field(default_factory=list)
    readable: str | None = None
    teacher: str | None = None
    note: str = ""

    def load(self) -> Model:
        """Rebuild the small model."""
        if self.readable is None:
            raise ValueError(f"{self.entry} is not a readable model.")
        return from_json(self.readable)


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's class probabilities, of shape (rows, classes), and its decisions."""

    probabilities: Floats
    decisions: Integers


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the winners answered on the test rows. It is about single rows, so it is never stored.

    Classes are numbered from 0; of two, 1 is the positive one. Under a split by time the rows are
    in time order.
    """

    labels: Integers
    answers: dict[Role, Predictions]
    split: Literal["rows", "groups", "time"] = "rows"
    groups: Integers | None = None


@dataclass(frozen=True)
class Verdict:
    """A small model's gap to the black box, with a 95% interval, held against the tolerance."""

    ruling: Ruling
    gap: float
    low: float
    high: float
    method: str


@dataclass(frozen=True)
class Diagnostics:
    """A winner on the test rows.

    Attributes
    ----------
    confusion : list of list of int
        True classes down, predicted across.
    calibration : list of (mean probability, observed rate, rows)
        Of the positive class or, beyond two classes, of the predicted one.
    """

    confusion: list[list[int]]
    calibration: list[tuple[float, float, int]]


@dataclass(frozen=True)
class Assessment:
    """All that the test rows say about the winners.

    Attributes
    ----------
    constant_score : float
        The best test score that one answer for every row reaches.
    beats_constant : bool
        Whether any winner scores clearly better than that.
    """

    verdicts: dict[Role, Verdict]
    diagnostics: dict[Role, Diagnostics]
    constant_score: float
    beats_constant: bool


@dataclass(frozen=True)
class Findings:
    """Everything known about one dataset and seed: a parent run and its children.

    Attributes
    ----------
    classes : tuple
        Of two, the second is the positive class.
    split : str
        The holdout and the folds, in words.
    winners : dict
        The entry that validation chose for each role that has a finished one.
    preferred : role or None
        Which of the two small winners validation prefers.
    curve : dict
        The preferred entry's validation score by size limit. Empty in a run of several datasets.
    """

    study: str
    recipe: str
    dataset: str
    family: str
    digest: str
    seed: int
    target: str
    classes: tuple[Label, ...]
    metric: Metric
    max_size: int
    tolerance: float
    split: str
    train_rows: int
    test_rows: int
    profile: DataProfile
    records: tuple[Record, ...]
    winners: dict[Role, str]
    preferred: Role | None
    assessment: Assessment
    curve: dict[int, float]
    properties: dict[str, float]
    versions: dict[str, str]

    def winner(self, role: Role | None) -> Record | None:
        entry = self.winners.get(role) if role else None
        return next((record for record in self.records if record.entry == entry), None)

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.records if record.status == "FAILED"]

    @property
    def test_scores(self) -> dict[Role, float]:
        """Each winner's score on the test rows, under the study's metric."""
        winners = (record for role in self.winners if (record := self.winner(role)))
        return {record.role: record.metrics[f"test_{self.metric}"] for record in winners}

    @property
    def gaps(self) -> dict[str, tuple[float, float]]:
        """Each gap whose winners exist, as a difference and relative to the better score."""
        scores: dict[Any, float] = self.test_scores
        return {
            name: (scores[a] - scores[b], float(relative_gap(scores[a], scores[b])))
            for name, (a, b) in GAPS.items()
            if a in scores and b in scores
        }


@dataclass(frozen=True, eq=False)
class StudyResults:
    """One study, as read back from the tracking store.

    Attributes
    ----------
    runs : DataFrame
        A row per child run: ``dataset``, ``seed``, ``entry``, ``model``, ``role``, ``best``,
        ``status`` (MLflow's), a column for each of :attr:`Record.metrics` (NaN where it does not
        apply), ``teacher``, ``note`` and ``run_id``.
    datasets : DataFrame
        A row per parent run: ``dataset``, ``seed``, ``family``, ``status``, ``rows``, ``columns``,
        ``classes``, ``skipped`` (entries that cannot learn this table, with the reason, else empty)
        and ``run_id``.
    properties : DataFrame
        pymfe's measures under pymfe's names, indexed by ``dataset`` and ``seed``.
    planned : tuple of str
        Every dataset that the study was asked to run, started or not.
    """

    study: str
    recipe: str
    metric: Metric
    max_size: int
    runs: pd.DataFrame
    datasets: pd.DataFrame
    properties: pd.DataFrame
    planned: tuple[str, ...] = ()
