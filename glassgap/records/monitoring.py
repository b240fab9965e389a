"""What one table says about a model that exists already."""

from dataclasses import dataclass

from glassgap.readable import Model
from glassgap.readable.evidence import Evidence
from glassgap.records.diagnostics import Diagnostics, Drift, Novelty, Segment


@dataclass(frozen=True, kw_only=True)
class Monitoring:
    """A model measured on a table. Nothing here is about a single row.

    Attributes
    ----------
    source, table : str
        What to call the model and the table.
    predicted : list of float
        The share of the rows that is predicted to be in each class.
    diagnostics : Diagnostics or None
        None if the table has no labels.
    evidence : tuple of Evidence
        These rows, in the order of the model's own ``evidence``.
    drift : dict
        By column; one whose training counts the model does not hold is left out.
    score_drift : dict
        By the position of the class whose probability it is: of two, only the positive one.
    notices : tuple of str
        How the table was read.
    """

    model: Model
    source: str
    table: str
    rows: int
    weighted: bool
    predicted: list[float]
    diagnostics: Diagnostics | None
    evidence: tuple[Evidence, ...]
    drift: dict[str, Drift]
    score_drift: dict[int, Drift]
    novelty: dict[str, Novelty]
    segments: dict[str, list[Segment]]
    notices: tuple[str, ...] = ()

    @property
    def score(self) -> Drift | None:
        """The drift of the score; beyond two classes, of the probability that moved most."""
        return max(self.score_drift.values(), key=lambda drift: drift.psi, default=None)
