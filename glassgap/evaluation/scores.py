"""Scores of predictions on rows that may come in folds, each answered by a model of its own."""

import numpy as np

from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import SCORERS, Scorer, brier_losses
from glassgap.readable.cells import Floats, Integers
from glassgap.tables.rows import Rows


def mean_score(
    scorer: Scorer, rows: Rows, found: Predictions, folds: Integers | None = None
) -> float:
    """Average the folds' scores. Their models are on different scales, so they are not pooled."""
    parts = fold_parts(rows, folds)
    return float(
        np.mean([scorer.score(rows.labels[p], found.take(p), rows.weights[p]) for p in parts])
    )


def mean_influence(
    scorer: Scorer, rows: Rows, found: Predictions, folds: Integers | None = None
) -> Floats:
    """Give each row's first-order contribution to the error of :func:`mean_score`."""
    parts, influence = fold_parts(rows, folds), np.zeros(len(rows))
    for p in parts:
        influence[p] = scorer.influence(rows.labels[p], found.take(p), rows.weights[p])
    return influence / len(parts)


def all_scores(rows: Rows, found: Predictions, folds: Integers | None = None) -> dict[str, float]:
    """Return every metric, and the Brier score."""
    scores = {name: mean_score(scorer, rows, found, folds) for name, scorer in SCORERS.items()}
    losses = brier_losses(rows.labels, found.probabilities)
    return scores | {"brier": float(np.average(losses, weights=rows.weights))}


def fold_parts(rows: Rows, folds: Integers | None) -> list[Integers]:
    """Return each fold's rows. If one lacks a class, it has no score, so all rows are pooled."""
    if folds is not None:
        parts = [np.flatnonzero(folds == k) for k in np.unique(folds)]
        if all(np.ptp(rows.labels[part]) for part in parts):
            return parts
    return [np.arange(len(rows))]
