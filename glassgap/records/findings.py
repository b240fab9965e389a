"""Everything known about one dataset and seed."""

from dataclasses import dataclass, field
from typing import Literal

from glassgap.readable import Label
from glassgap.records.entry import Record
from glassgap.records.estimate import Estimate
from glassgap.records.evaluation import Evaluation
from glassgap.records.profile import DataProfile
from glassgap.records.roles import GAPS, Role, relative_gap
from glassgap.records.verdict import Verdict
from glassgap.settings import Metric


@dataclass(frozen=True)
class Design:
    """What was measured on what.

    Attributes
    ----------
    kind : {"holdout", "refit", "cross_fit", "test_file"}
        ``holdout`` and ``test_file`` judge the very models that ship, on held-out rows or on
        another table. ``refit`` and ``cross_fit`` ship models selected on all rows, and judge the
        same selection repeated without one holdout, or without each of the outer folds.
    split : str
        How rows were parted, and the validation folds, in words.
    train_rows : int
        What the models that ship were fitted to.
    test_rows : int
        The rows that judged.
    """

    kind: Literal["holdout", "refit", "cross_fit", "test_file"]
    split: str
    train_rows: int
    test_rows: int
    outer_folds: int = 1

    @property
    def rows(self) -> int:
        """The rows of the table on whose size the interval depends."""
        if self.kind == "test_file":
            return self.test_rows
        return self.train_rows + self.test_rows * (self.kind == "holdout")


@dataclass(frozen=True)
class Choice:
    """Why the recommended model was chosen.

    Attributes
    ----------
    reason : {"merit", "points_table", "clearly_better", "constraints"}
        ``merit``: no small model has a higher ``cv_merit``. ``points_table``: it is one, and the
        rival of another shape is not clearly better. ``clearly_better``: it clearly beats the
        rival, which is the best points table. ``constraints``: the columns file asks for
        variables or bins, which only a points table honours.
    rival : str or None
        The entry that it was held against.
    lead : Estimate or None
        The other shape's validation score less the points table's.
    """

    reason: Literal["merit", "points_table", "clearly_better", "constraints"] = "merit"
    rival: str | None = None
    lead: Estimate | None = None


@dataclass(frozen=True)
class Champion:
    """The user's own model.

    Attributes
    ----------
    name : str
        The column, the URI as typed, or the Python object's name.
    uri : str
        For a model in MLflow, the exact version that was used.
    """

    name: str
    kind: Literal["column", "model", "python"]
    uri: str = ""


@dataclass(frozen=True, kw_only=True)
class Findings:
    """A parent run and its children. Verdicts are derived from it, for any tolerance.

    Attributes
    ----------
    origin : str
        The file that was read; empty for any other source.
    classes : tuple
        Of two, the second is the positive class.
    winners : dict
        The entry that validation chose for each role that has a finished one.
    preferred : role or None
        The role whose winner is the recommended model.
    evaluation : Evaluation
        This seed's own. Where outer folds judge, it is about each fold's own winners.
    entry_gaps : dict
        The gap to the black box of every small entry.
    pooled : dict
        Under ``--repeats``, ``evaluation.gaps`` pooled with the other seeds'.
    curve : dict
        The recommended entry's validation score by size limit. Empty in a run of several datasets.
    stand_ins : dict
        For each variable of the recommended model, the share of its effect that unused columns
        reproduce.
    without_constraints : str or None
        The entry that shows what a points table scores without the columns file's constraints.
    cutoff_rule : str
        ``--cutoff``; empty if the metric chose.
    """

    study: str
    recipe: str
    dataset: str
    origin: str = ""
    family: str
    digest: str
    seed: int
    target: str
    classes: tuple[Label, ...]
    metric: Metric
    max_size: int
    tolerance: float
    design: Design
    profile: DataProfile
    records: tuple[Record, ...]
    winners: dict[Role, str]
    preferred: Role | None
    choice: Choice = field(default_factory=Choice)
    evaluation: Evaluation
    entry_gaps: dict[str, Estimate] = field(default_factory=dict)
    pooled: dict[str, Estimate] = field(default_factory=dict)
    champion: Champion | None = None
    curve: dict[int, float] = field(default_factory=dict)
    stand_ins: dict[str, dict[str, float]] = field(default_factory=dict)
    without_constraints: str | None = None
    cutoff_rule: str = ""
    properties: dict[str, float] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def record(self, entry: str | None) -> Record | None:
        return next((record for record in self.records if record.entry == entry), None)

    def winner(self, role: Role | None) -> Record | None:
        return self.record(self.winners.get(role)) if role else None

    @property
    def recommended(self) -> Record | None:
        return self.winner(self.preferred)

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.records if record.status == "FAILED"]

    @property
    def leaks(self) -> list[str]:
        """The columns that may leak the target, and that the user has not yet ruled on."""
        return [column.name for column in self.profile.columns if column.suspect]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The verdicts on ``recommended``, which leads, and on ``white_box`` and ``surrogate``."""
        gaps = self.evaluation.gaps | self.pooled
        subjects = ("recommended", "white_box", "surrogate")
        return {subject: self._verdict(gaps[subject]) for subject in subjects if subject in gaps}

    def verdict_on(self, entry: str) -> Verdict | None:
        """Return the verdict that goes with shipping this entry's model."""
        if self.recommended and entry == self.recommended.entry:
            return self.verdicts.get("recommended")
        for role, winner in self.winners.items():
            if entry == winner:
                return self.verdicts.get(role)
        return self._verdict(self.entry_gaps[entry]) if entry in self.entry_gaps else None

    @property
    def champion_looks_overfitted(self) -> bool:
        """Whether the champion so clearly beats our black boxes that it may know these rows."""
        lead = self.evaluation.gaps.get("challenger")
        return lead is not None and lead.low > 0 and lead.value > 0.02

    @property
    def test_scores(self) -> dict[str, float]:
        """The score of each predictor of the evaluation, under the study's metric."""
        return {name: scores[self.metric] for name, scores in self.evaluation.scores.items()}

    @property
    def gaps(self) -> dict[str, tuple[float, float]]:
        """Each gap whose winners exist, as a difference and relative to the better score."""
        scores = self.test_scores
        return {
            name: (scores[a] - scores[b], float(relative_gap(scores[a], scores[b])))
            for name, (a, b) in GAPS.items()
            if a in scores and b in scores
        }

    def _verdict(self, gap: Estimate) -> Verdict:
        failed = tuple(record.entry for record in self.failures if record.role == "black_box")
        return Verdict.of(
            gap, self.tolerance, rows=self.design.rows, leak=bool(self.leaks), failed=failed
        )
