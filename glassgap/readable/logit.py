"""Logistic probabilities, for two classes (one score) or more (one each)."""

import numpy as np

from .cells import Floats

#: Beyond about this, exp overflows.
MOST_LOG_ODDS = 700


def softmax(scores: Floats) -> Floats:
    """Turn scores of shape (rows, 1) or (rows, classes) into (rows, classes) probabilities."""
    if scores.shape[1] == 1:
        positive = 1 / (1 + np.exp(-np.clip(scores, -MOST_LOG_ODDS, MOST_LOG_ODDS)))
        return np.hstack([1 - positive, positive])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
