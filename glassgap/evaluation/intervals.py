"""Paired 95% intervals for the difference between two models' scores on the same test rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from glassgap.evaluation.metrics import score
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.records import Evidence, Predictions
from glassgap.settings import Metric

_QUANTILE = 0.975
#: How often an event can be expected and still not show in a sample: Wilson's bound for none seen.
_UNSEEN = float(ndtri(_QUANTILE)) ** 2


class Estimate(NamedTuple):
    """``gap`` give or take ``margin``, and how the margin was found."""

    gap: float
    margin: float
    method: str


def paired(evidence: Evidence, metric: Metric, first: Predictions, second: Predictions) -> Estimate:
    """Estimate ``first``'s score minus ``second``'s.

    The variance is the delta method's (DeLong's for ROC AUC), summed within groups or blocks of
    time. It is zero when the models agree on every row, so an allowance is added for the
    disagreements that a sample of this size can miss.
    """
    labels = evidence.labels
    a, b = (score(metric, labels, x.probabilities, x.decisions) for x in (first, second))
    influences = [_influence(metric, labels, x) for x in (first, second)]
    exposure = _exposure(metric, labels, first, second)
    margin, units = max(
        (_margin(metric, labels, influences, exposure, unit), name)
        for unit, name in _units(evidence)
    )
    return Estimate(a - b, margin, f"paired delta method over {units}")


def resampled(splits: Sequence[Estimate], test_share: float) -> Estimate:
    """Pool repeated holdouts by the corrected resampled t (Nadeau and Bengio, 2003).

    We depart from it in one way. Splits of one table cannot know more than a test on all of its
    rows would, so the margin is never below that test's, however alike the gaps are.
    """
    if len(splits) == 1:
        return splits[0]
    gaps = np.array([split.gap for split in splits])
    variance = (1 / len(gaps) + test_share / (1 - test_share)) * gaps.var(ddof=1)
    margin = stdtrit(len(gaps) - 1, _QUANTILE) * np.sqrt(variance)
    floor = np.mean([split.margin for split in splits]) * np.sqrt(test_share)
    method = f"corrected resampled t over {len(gaps)} splits"
    return Estimate(float(gaps.mean()), float(max(margin, floor)), method)


def _units(evidence: Evidence) -> Iterator[tuple[Integers, str]]:
    """Yield each way of numbering the rows by independent unit that the split calls for."""
    rows = len(evidence.labels)
    if evidence.groups is not None:
        groups, unit = np.unique(evidence.groups, return_inverse=True)
        yield unit, f"{len(groups):,} test groups"
    if evidence.split == "time":
        blocks = min(rows, int(np.clip(round(rows ** (1 / 3)), 5, 20)))
        yield np.arange(rows) * blocks // rows, f"{blocks} blocks of time"
    elif evidence.groups is None:
        yield np.arange(rows), f"{rows:,} test rows"


def _margin(
    metric: Metric,
    labels: Integers,
    influences: list[Floats],
    exposure: tuple[int, float],
    unit: Integers,
) -> float:
    counts = np.bincount(labels)
    if unit.max() == 0 or (metric != "accuracy" and np.count_nonzero(counts) < 2):
        return 2.0  # Every gap from -1 to 1 is possible.
    weights = np.ones(len(labels)) if metric == "accuracy" else 1 / counts[labels]
    shares = np.bincount(unit, weights) / weights.sum()
    difference = influences[0] - influences[1]
    # A unit pulls the estimate towards itself, which hides that share of its deviation.
    variance = (np.bincount(unit, difference) ** 2 / (1 - shares)).sum()
    # Unequal units, and those of a rare class, are worth fewer than their number.
    freedom = max(1 / (shares @ shares) - 1, 1)

    rarest = labels == labels[counts[labels].argmin()]
    clump = _clump(unit, [difference, *influences, rarest - rarest.mean()])
    rows, stake = exposure
    unseen = stake * _UNSEEN * clump / (rows + _UNSEEN * clump)
    return float(np.hypot(stdtrit(freedom, _QUANTILE) * np.sqrt(variance), unseen))


def _clump(unit: Integers, deviations: list[Floats]) -> float:
    """Estimate how many rows act as one: the largest design effect, else a whole unit."""
    effects = [(np.bincount(unit, d) ** 2).sum() / (d @ d) for d in deviations if d.any()]
    return max(1.0, max(effects, default=len(unit) / (unit.max() + 1)))


def _exposure(metric: Metric, labels: Integers, *models: Predictions) -> tuple[int, float]:
    """Find the rows on which a disagreement counts most, and the score that they carry."""
    counts = np.bincount(labels, minlength=models[0].probabilities.shape[1])
    present = counts[counts > 0]
    if metric == "accuracy":
        return len(labels), 1.0
    if metric == "f1" and len(counts) == 2:
        # Missing a positive row costs (2 - F1) / (actual + predicted positives).
        costs = (
            (2 - score(metric, labels, model.probabilities, model.decisions))
            / max(counts[1] + model.decisions.sum(), 1)
            for model in models
        )
        return int(counts[1]), min(counts[1] * max(costs), 1.0)
    return int(present.min()), 1 / len(present)


def _influence(metric: Metric, labels: Integers, answers: Predictions) -> Floats:
    """Give each row's first-order contribution to the error of the score; they sum to zero."""
    n_classes = answers.probabilities.shape[1]
    actual = np.bincount(labels, minlength=n_classes)
    if metric == "roc_auc":
        scored = [1] if n_classes == 2 else range(n_classes)
        ranked = [k for k in scored if 0 < actual[k] < len(labels)]
        parts = (_placements(labels == k, answers.probabilities[:, k]) for k in ranked)
        return sum(parts, np.zeros(len(labels))) / max(len(ranked), 1)
    right = labels == answers.decisions
    if metric == "accuracy":
        return (right - right.mean()) / len(labels)
    # Recall and F1 are both a class's hits over a base. F1's base counts a row half for its true
    # class and half for its predicted one.
    other = labels if metric == "balanced_accuracy" else answers.decisions
    base = (actual + np.bincount(other, minlength=n_classes)) / 2
    share = np.array([0, 1]) if metric == "f1" and n_classes == 2 else (base > 0) / (base > 0).sum()
    base[base == 0] = 1
    gain = share / base
    loss = gain * np.bincount(labels, right, n_classes) / base
    return right * gain[labels] - (loss[labels] + loss[other]) / 2


def _placements(positive: Mask, scores: Floats) -> Floats:
    """DeLong's influences: the share of the other class that a row is ranked rightly against."""
    _, rank = np.unique(scores, return_inverse=True)
    influence = np.empty(len(scores))
    for own, sign in ((positive, 1), (~positive, -1)):
        others = np.bincount(rank, ~own) / (~own).sum()
        below = (others.cumsum() - others / 2)[rank[own]]
        influence[own] = sign * (below - below.mean()) / len(below)
    return influence
