"""How closely a surrogate follows its teacher."""

import numpy as np

from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import ACCURACY, BALANCED_ACCURACY
from glassgap.readable.cells import Floats


def fidelities(teacher: Predictions, student: Predictions, weights: Floats) -> dict[str, float]:
    """Compare two models' predictions for the same rows.

    Returns
    -------
    dict
        ``fidelity``: the agreement on each class that the teacher predicts, averaged over those
        classes, so that never flagging a rare event scores 0.5. ``agreement``: the share of all
        rows that get the same class. ``rank_fidelity``: Spearman's correlation of the
        probabilities, averaged over the classes.
    """
    correlations = [
        _correlation(_ranks(taught, weights), _ranks(learnt, weights), weights)
        for taught, learnt in zip(teacher.probabilities.T, student.probabilities.T, strict=True)
    ]
    return {
        "fidelity": BALANCED_ACCURACY.score(teacher.decisions, student, weights),
        "agreement": ACCURACY.score(teacher.decisions, student, weights),
        "rank_fidelity": float(np.mean(correlations)),
    }


def _ranks(values: Floats, weights: Floats) -> Floats:
    """Return weighted mid-ranks, centred on zero."""
    _, group = np.unique(values, return_inverse=True)
    mass = np.bincount(group, weights)
    return (mass.cumsum() - mass / 2 - mass.sum() / 2)[group]


def _correlation(first: Floats, second: Floats, weights: Floats) -> float:
    spread = np.sqrt((weights @ first**2) * (weights @ second**2))
    return float(weights @ (first * second) / spread) if spread else 0.0
