"""95% intervals for weighted means and shares, with rows clustered as they are for the scores."""

import numpy as np
from scipy.special import stdtrit
lazy from statsmodels.stats.proportion import proportion_confint

from glassgap.evaluation.intervals import CROSS_FIT_VARIANCE, clusters
from glassgap.readable.cells import Floats, Mask
from glassgap.records import Estimate
from glassgap.tables.rows import Rows


def effective_rows(weights: Floats) -> float:
    """Return Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights))


class Sampling:
    """How much a statistic of these rows would vary on others like them.

    Parameters
    ----------
    rows : Rows
        Their weights, groups and times count.
    cross_fitted : bool
        Whether each row was answered by a model fitted to the other folds.
    """

    def __init__(self, rows: Rows, cross_fitted: bool = False) -> None:
        self.shares = rows.weights / rows.weights.sum()
        self._units = [unit for unit, _ in clusters(rows)]
        self._inflation = CROSS_FIT_VARIANCE if cross_fitted else 1.0

    def around(self, value: float, influence: Floats) -> Estimate:
        """Give the sandwich interval, from each row's first-order contribution to the error."""
        margin = max(
            stdtrit(max(unit.max(), 1), 0.975) * np.sqrt(self._variance(unit, influence))
            for unit in self._units
        )
        return Estimate(float(value), float(value - margin), float(value + margin))

    def mean(self, values: Floats) -> Estimate:
        """Estimate the mean of values that lie from 0 to 1."""
        mean = float(self.shares @ values)
        return clipped(self.around(mean, self.shares * (values - mean)), 0, 1)

    def share(self, hits: Mask, *, fitted: bool = True) -> tuple[float, float]:
        """Return a share, and the number of independent rows that would pin it down as well.

        ``fitted`` is False where the hits owe nothing to a model, and so nothing to refitting.
        """
        share = float(np.clip(self.shares @ hits, 0, 1))
        count = effective_rows(self.shares)
        for unit in self._units:
            spread = (np.bincount(unit, self.shares * (hits - share)) ** 2).sum()
            if hits.any() and not hits.all() and spread > 0:
                count = min(count, share * (1 - share) / spread)
        return share, count / (self._inflation if fitted else 1)

    def _variance(self, unit: np.ndarray, influence: Floats) -> float:
        count = unit.max() + 1
        spread = (np.bincount(unit, influence) ** 2).sum()
        return float(self._inflation * spread * count / max(count - 1, 1))


def wilson(share: float, count: float) -> Estimate:
    """Give a share of ``count`` independent rows Wilson's interval."""
    low, high = proportion_confint(share * count, count, method="wilson")
    return Estimate(share, float(min(low, share)), float(max(high, share)))


def clipped(estimate: Estimate, low: float, high: float) -> Estimate:
    """Cut an interval to the values that are possible."""
    return Estimate(estimate.value, max(estimate.low, low), min(estimate.high, high))
