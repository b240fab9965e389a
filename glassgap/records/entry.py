"""What became of one recipe entry."""

from dataclasses import dataclass, field
from typing import Any, Literal

from glassgap.readable import Model, from_json
from glassgap.records.roles import Role


@dataclass(frozen=True)
class Record:
    """One recipe entry on one dataset and seed: a child run.

    Attributes
    ----------
    metrics : dict
        From selection: ``cv_score``, ``cv_merit`` (what winners are chosen by), ``cv_<metric>``
        for every metric and ``cpu_seconds``; where they apply ``size``, ``conditions``, ``cutoff``
        and ``cv_fidelity`` (for the surrogate of a champion, whose merit rests on it).
        From evaluation: ``test_<metric>``, ``test_brier``, what the learner reports of itself, and
        for a surrogate ``fidelity``, ``agreement`` and ``rank_fidelity``.
    readable : str or None
        A small model's JSON.
    teacher : str or None
        A surrogate's black box, by entry.
    note : str
        Why the entry failed or was skipped, or that it saw only a sample of the rows.
    variables : dict
        For a small model, the share of the validation folds whose model used each column.
    outer : tuple of Record
        The entry as selected without each outer fold, where those models are judged in place of
        this one. The test scores are then their mean.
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
    variables: dict[str, float] = field(default_factory=dict)
    outer: tuple[Record, ...] = ()

    def load(self) -> Model:
        """Rebuild the small model."""
        if self.readable is None:
            raise ValueError(f"{self.entry} is not a readable model.")
        return from_json(self.readable)
