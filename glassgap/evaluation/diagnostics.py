"""A model's confusion matrix and calibration on the test rows."""

from __future__ import annotations

import numpy as np

from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import confusion
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.records import Diagnostics

_MOST_BINS = 10
_ROWS_PER_BIN = 20


def diagnose(labels: Integers, answers: Predictions) -> Diagnostics:
    n_classes = answers.probabilities.shape[1]
    shown = 1 if n_classes == 2 else answers.decisions
    forecasts = answers.probabilities[np.arange(len(labels)), shown]
    counts = confusion(labels, answers)
    return Diagnostics(counts.tolist(), _calibration(forecasts, labels == shown))


def _calibration(forecasts: Floats, events: Mask) -> list[tuple[float, float, int]]:
    """Give each of a few distinct forecasts, such as a tree's, a bin; else bin by quantile."""
    distinct, bins, rows = np.unique(forecasts, return_inverse=True, return_counts=True)
    if len(distinct) > _MOST_BINS:
        wanted = np.clip(len(forecasts) // _ROWS_PER_BIN, 2, _MOST_BINS)
        middle = (rows.cumsum() - rows / 2) / len(forecasts)
        bins = (middle * wanted).astype(np.intp)[bins]
    sums = (np.bincount(bins, weights).tolist() for weights in (forecasts, events, None))
    return [(forecast / n, seen / n, n) for forecast, seen, n in zip(*sums, strict=True) if n]
