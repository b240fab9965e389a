"""Platt scaling of a black box whose out-of-fold probabilities are clearly miscalibrated."""

from dataclasses import dataclass

import numpy as np

from glassgap.learners.calibration import fit_slope
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax

#: Added to probabilities before their logarithm is taken, since forests and neighbours give zeros.
FLOOR = 1e-4
#: The log-likelihood that scaling must gain for each class. Chance gives that about once in fifty.
MIN_GAIN = 2.0


@dataclass(frozen=True, eq=False)
class PlattScaling:
    """A slope and intercepts on the log-odds. Of two classes, it keeps the order of the rows."""

    slope: float
    intercepts: Floats

    @classmethod
    def fit(cls, probabilities: Floats, labels: Integers, weights: Floats) -> PlattScaling | None:
        """Return the scaling that fits these out-of-fold probabilities; None if none is needed."""
        scaling = cls(*fit_slope(_log_odds(probabilities), labels, weights))
        own = np.arange(len(labels)), labels
        gains = np.log((scaling(probabilities)[own] + FLOOR) / (probabilities[own] + FLOOR))
        effective_rows = weights.sum() ** 2 / (weights**2).sum()
        gain = np.average(gains, weights=weights) * effective_rows
        return scaling if gain > MIN_GAIN * probabilities.shape[1] else None

    def __call__(self, probabilities: Floats) -> Floats:
        return softmax(self.intercepts + self.slope * _log_odds(probabilities))


def _log_odds(probabilities: Floats) -> Floats:
    logs = np.log(probabilities + FLOOR)
    return np.diff(logs) if logs.shape[1] == 2 else logs
