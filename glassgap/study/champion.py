"""The user's own model, as the scores that it gave each row."""

from dataclasses import dataclass, replace

import numpy as np

from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import ROC_AUC
from glassgap.learners.calibration import fit_slope
from glassgap.readable.cells import Floats
from glassgap.readable.logit import softmax
from glassgap.tables.rows import Rows


@dataclass(frozen=True)
class ChampionScores:
    """Reads ``Rows.scores`` as probabilities: a column for each class, or one for two classes.

    Attributes
    ----------
    reversed : bool
        Whether the one column is the probability of the class that is not positive.
    platt : (slope, intercept) or None
        Turns scores that are no probabilities, such as credit scores, into log-odds.
    """

    cutoff: float | None = None
    reversed: bool = False
    platt: tuple[float, float] | None = None

    @classmethod
    def fit(cls, rows: Rows) -> ChampionScores:
        """Find from training rows which way one column of scores runs, and on what scale."""
        scores = _scores(rows)
        if scores.shape[1] > 1:
            return cls()
        if scores.min() < 0 or scores.max() > 1:
            slope, intercept = fit_slope(scores, rows.labels, rows.weights)
            return cls(platt=(slope, float(intercept[0])))
        return cls(reversed=ROC_AUC.score(rows.labels, cls().predictions(rows), rows.weights) < 0.5)

    @property
    def note(self) -> str:
        if self.platt:
            way = "lower" if self.platt[0] < 0 else "higher"
            return f"its scores were calibrated to probabilities; {way} means more likely"
        return "its scores were read as the probability of the other class" * self.reversed

    def at(self, cutoff: float | None) -> ChampionScores:
        return replace(self, cutoff=cutoff)

    def predictions(self, rows: Rows) -> Predictions:
        scores = _scores(rows)
        if self.platt:
            scores = softmax(self.platt[1] + self.platt[0] * scores)
        elif scores.shape[1] == 1:
            scores = np.hstack([scores, 1 - scores] if self.reversed else [1 - scores, scores])
        return Predictions.at(scores, self.cutoff)


def _scores(rows: Rows) -> Floats:
    assert rows.scores is not None
    return rows.scores
