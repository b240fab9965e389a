"""What credit validation and TRIPOD ask of a model: discrimination, calibration and cut-offs."""

import numpy as np

from glassgap.evaluation.calibration import (
    calibration_bins,
    calibration_line,
    forecasts_and_events,
)
from glassgap.evaluation.curves import Roc, operating_points
from glassgap.evaluation.intervals import score_interval
from glassgap.evaluation.means import Sampling, clipped, wilson
from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import SCORERS, brier_losses, confusion
from glassgap.evaluation.scores import fold_parts
from glassgap.readable.cells import Floats, Integers
from glassgap.records import Diagnostics, Estimate
from glassgap.records.diagnostics import ClassScores
from glassgap.tables.rows import Rows


def diagnose(rows: Rows, found: Predictions, folds: Integers | None = None) -> Diagnostics:
    """Describe one predictor's answers for labelled rows.

    Parameters
    ----------
    folds : ndarray, optional
        Each row's outer fold. What depends on the order of the rows is then averaged over the
        folds, whose models rank on scales of their own. What depends on the probabilities
        themselves is pooled, since each fold's are risks.
    """
    labels, weights = rows.labels, rows.weights / rows.weights.mean()
    n_classes, parts = found.probabilities.shape[1], fold_parts(rows, folds)
    sampling = Sampling(rows, cross_fitted=folds is not None)
    forecasts, events = forecasts_and_events(labels, found)
    counts = confusion(labels, found, weights)
    # Of two classes, the first one's curve only mirrors the second's.
    rocs = [
        Roc.of(labels == k, found.probabilities[:, k], weights, parts if k or n_classes > 2 else [])
        for k in range(n_classes)
    ]

    estimates = {
        name: score_interval(scorer, rows, found, folds)
        for name, scorer in SCORERS.items()
        if np.ptp(labels) or not scorer.by_class
    }
    if area := estimates.get("roc_auc"):
        estimates["gini"] = Estimate(2 * area.value - 1, 2 * area.low - 1, 2 * area.high - 1)
    if n_classes == 2 and rocs[1].curves:
        estimates["ks"] = _ks(rocs[1], labels, sampling)
    estimates["brier"] = sampling.mean(brier_losses(labels, found.probabilities))
    return Diagnostics(
        confusion=np.rint(counts).astype(int).tolist(),
        calibration=calibration_bins(forecasts, events, weights),
        estimates=estimates | calibration_line(forecasts, events, sampling),
        classes=[_class_scores(counts, k, roc) for k, roc in enumerate(rocs)],
        cutoffs=operating_points(events, forecasts, weights) if n_classes == 2 else [],
    )


def _class_scores(counts: Floats, k: int, roc: Roc) -> ClassScores:
    hits, actual, predicted, total = (
        float(count) for count in (counts[k, k], counts[k].sum(), counts[:, k].sum(), counts.sum())
    )
    return ClassScores(
        share=actual / total,
        predicted=predicted / total,
        recall=hits / actual if actual else None,
        precision=hits / predicted if predicted else None,
        roc_auc=roc.area,
        roc=roc.grid,
    )


def _ks(roc: Roc, labels: Integers, sampling: Sampling) -> Estimate:
    """Give KS Newcombe's interval for a difference of two shares, its cut-off taken as given."""
    false, true = roc.widest()
    rate = float(sampling.shares @ labels)
    _, count = sampling.share(labels == 1)
    alarms, hits = wilson(false, count * (1 - rate)), wilson(true, count * rate)
    below = np.hypot(true - hits.low, alarms.high - false)
    above = np.hypot(hits.high - true, false - alarms.low)
    ks = true - false
    return clipped(Estimate(ks, float(ks - below), float(ks + above)), 0, 1)
