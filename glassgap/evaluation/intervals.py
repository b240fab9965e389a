"""95% intervals for a score, and for the difference between two scores on the same rows."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import Scorer
from glassgap.evaluation.scores import mean_influence, mean_score
from glassgap.readable.cells import Floats, Integers
from glassgap.records import Estimate
from glassgap.tables.rows import Rows

_QUANTILE = 0.975
#: How often an event can be expected and still not show in a sample: Wilson's bound for none seen.
_UNSEEN = float(ndtri(_QUANTILE)) ** 2
#: In cross-fitting, fold i trains the model that fold j judges and the other way round. The noise
#: that such a pair of folds contributes thus enters twice, and at worst the two terms are equal,
#: which doubles the variance that independent rows would give.
CROSS_FIT_VARIANCE = 2.0


def score_interval(
    scorer: Scorer, rows: Rows, found: Predictions, folds: Integers | None = None
) -> Estimate:
    """Estimate one model's score; see :func:`paired` for the method."""
    margin, method = _margin(scorer, rows, [found], folds)
    value, (worst, best) = mean_score(scorer, rows, found, folds), scorer.bounds
    return Estimate(value, max(value - margin, worst), min(value + margin, best), method)


def paired(
    scorer: Scorer,
    rows: Rows,
    first: Predictions,
    second: Predictions,
    folds: Integers | None = None,
) -> Estimate:
    """Estimate ``first``'s score minus ``second``'s.

    The variance is the delta method's (DeLong's for ROC AUC), clustered by group or by block of
    time. It is zero when the models agree on every row, so an allowance is added for the
    disagreements that a sample of this size can miss.

    Parameters
    ----------
    folds : ndarray, optional
        Each row's fold, where models fitted to the other folds answered it.
    """
    margin, method = _margin(scorer, rows, [first, second], folds)
    gap = mean_score(scorer, rows, first, folds) - mean_score(scorer, rows, second, folds)
    return _gap(gap, margin, f"paired {method}")


def resampled(holdouts: Sequence[Estimate], test_share: float) -> Estimate:
    """Pool repeated holdouts by the corrected resampled t (Nadeau and Bengio, 2003).

    We depart from it in one way. Splits of one table cannot know more than cross-fitting on all of
    its rows would, so the margin is never below that, however alike the gaps are.
    """
    if len(holdouts) == 1:
        return holdouts[0]
    gaps = np.array([holdout.value for holdout in holdouts])
    variance = (1 / len(gaps) + test_share / (1 - test_share)) * gaps.var(ddof=1)
    margin = stdtrit(len(gaps) - 1, _QUANTILE) * np.sqrt(variance)
    floor = np.mean([each.margin for each in holdouts]) * np.sqrt(CROSS_FIT_VARIANCE * test_share)
    return _gap(gaps.mean(), max(margin, floor), f"corrected resampled t over {len(gaps)} splits")


def reshuffled(cross_fits: Sequence[Estimate]) -> Estimate:
    """Pool cross-fits of the same rows. They steady the gap, but are no new evidence."""
    gap = np.mean([each.value for each in cross_fits])
    margin = np.sqrt(np.mean([each.margin**2 for each in cross_fits]))
    return _gap(gap, margin, f"{cross_fits[0].method}, averaged over {len(cross_fits)} shuffles")


def _gap(gap: float | np.floating, margin: float, method: str) -> Estimate:
    return Estimate(float(gap), float(max(gap - margin, -1)), float(min(gap + margin, 1)), method)


def _margin(
    scorer: Scorer, rows: Rows, models: list[Predictions], folds: Integers | None
) -> tuple[float, str]:
    labels, weights = rows.labels, rows.weights
    influences = [mean_influence(scorer, rows, found, folds) for found in models]
    error = influences[0] - sum(influences[1:])
    exposed, stake = max((scorer.exposure(labels, m, weights) for m in models), key=lambda e: e[1])
    # Kish's effective sample size.
    exposed_rows = weights[exposed].sum() ** 2 / ((weights[exposed] ** 2).sum() or 1)
    counts = np.bincount(labels)
    rarest = labels == labels[counts[labels].argmin()]
    importance = weights / np.bincount(labels, weights)[labels] if scorer.by_class else weights
    n_folds = 1 if folds is None else len(np.unique(folds))
    inflation = CROSS_FIT_VARIANCE if n_folds > 1 else 1

    def clustered(unit: Integers) -> float:
        if unit.max() == 0 or (scorer.by_class and np.count_nonzero(counts) < 2):
            return 2.0  # Every value is possible.
        leverage = np.bincount(unit, importance) / importance.sum()
        variance = inflation * (np.bincount(unit, error) ** 2 / (1 - leverage + 1e-15)).sum()
        # Unequal clusters, and those of a rare class, give fewer degrees of freedom.
        freedom = max(1 / (leverage @ leverage) - 1, 1)
        effect = _design_effect(unit, [error, *influences, rarest - rarest.mean()])
        allowance = stake * _UNSEEN * effect / (exposed_rows + _UNSEEN * effect)
        return float(np.hypot(stdtrit(freedom, _QUANTILE) * np.sqrt(variance), allowance))

    margin, units = max((clustered(unit), name) for unit, name in clusters(rows))
    cross_fitted = f" in {n_folds} folds, widened for refitting" * (n_folds > 1)
    return margin, f"delta method over {units}{cross_fitted}"


def clusters(rows: Rows) -> Iterator[tuple[Integers, str]]:
    """Yield each way of numbering the rows by independent unit that the table calls for."""
    count = len(rows)
    if rows.groups is not None:
        groups, unit = np.unique(rows.groups, return_inverse=True)
        yield unit, f"{len(groups):,} groups"
    if rows.times is not None:
        blocks = min(count, int(np.clip(round(count ** (1 / 3)), 5, 20)))
        ranks = rows.times.argsort(kind="stable").argsort()
        yield ranks * blocks // count, f"{blocks} blocks of time"
    elif rows.groups is None:
        yield np.arange(count), f"{count:,} rows"


def _design_effect(unit: Integers, deviations: list[Floats]) -> float:
    """Estimate how many rows act as one: the largest design effect, else a whole cluster."""
    effects = [(np.bincount(unit, d) ** 2).sum() / float(d @ d) for d in deviations if d.any()]
    return max(1.0, max(effects, default=len(unit) / (unit.max() + 1)))
