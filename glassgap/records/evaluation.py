"""What labelled rows say about some predictors."""

from __future__ import annotations

from dataclasses import dataclass

from glassgap.records.diagnostics import Diagnostics


@dataclass(frozen=True)
class Estimate:
    """A score or a difference of scores, its 95% interval, and how that was found."""

    value: float
    low: float
    high: float
    method: str = ""

    @property
    def margin(self) -> float:
        """Half the interval's width, before it was cut to the values that are possible."""
        return max(self.high - self.value, self.value - self.low)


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
    """

    scores: dict[str, dict[str, float]]
    gaps: dict[str, Estimate]
    diagnostics: dict[str, Diagnostics]
    constant_score: float
    beats_constant: bool
