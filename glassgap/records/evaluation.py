"""What labelled rows say about some predictors."""

from dataclasses import dataclass, field

from glassgap.records.diagnostics import Diagnostics, Segment
from glassgap.records.estimate import Estimate


@dataclass(frozen=True)
class Evaluation:
    """The result of :func:`glassgap.evaluation.evaluate.evaluate`, by predictor.

    In a study the predictors are ``black_box``, ``white_box``, ``surrogate`` and ``recommended``,
    and beside a champion also ``challenger``, our own best black box.

    Attributes
    ----------
    scores : dict
        Each predictor's value of every metric, and of ``brier``.
    gaps : dict
        The score of ``black_box`` less each other predictor's, in the study's metric.
    constant_score : float
        The best score that one answer for every row reaches.
    beats_constant : bool
        Whether any predictor scores clearly better than that.
    metric_gaps : dict
        ``gaps`` in every metric, by the metric's name.
    segments : dict
        The segments of each ``--segment`` column.
    class_rows : list of int
        The rows of each class, whatever their weights.
    """

    scores: dict[str, dict[str, float]]
    gaps: dict[str, Estimate]
    diagnostics: dict[str, Diagnostics]
    constant_score: float
    beats_constant: bool
    metric_gaps: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    segments: dict[str, list[Segment]] = field(default_factory=dict)
    class_rows: list[int] = field(default_factory=list)
    weighted: bool = False
