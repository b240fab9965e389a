"""A basis of smooth functions of each column, for additive models."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from glassgap.readable.cells import Floats, Integers

QUANTILES = np.linspace(0, 1, 33)


class Kind(IntEnum):
    """Terms of one kind tend to have coefficients of a similar size."""

    FLAG = 0
    TREND = 1
    CURVE = 2
    PAIR = 3


@dataclass(frozen=True, eq=False)
class Smooth:
    """One column's terms: a flag, or two trends and some curves.

    The trends are the column's rank and its value with the tails tamed. The curves are cosines of
    the rank. Each is damped by its frequency, so a ridge penalty on them penalises the slope, as
    a linear smoothing spline does.
    """

    values: Floats
    ranks: Floats
    centre: float
    spread: float

    @classmethod
    def fit(cls, matrix: Floats) -> Iterator[Smooth]:
        """Yield the basis of each column."""
        for quantiles in np.quantile(matrix, QUANTILES, axis=0, method="nearest").T:
            values, group = np.unique(quantiles, return_inverse=True)
            ranks = np.bincount(group, QUANTILES) / np.bincount(group)
            spread = quantiles[1:-1].std() if quantiles[1] < quantiles[-2] else np.ptp(values)
            yield cls(values, ranks, quantiles[1:-1].mean(), spread or 1.0)

    def kinds(self, n_curves: int) -> Integers:
        if len(self.values) <= 2:
            return np.array([Kind.FLAG])
        return np.array([Kind.TREND] * 2 + [Kind.CURVE] * min(n_curves, len(self.values) - 2))

    def terms(self, x: Floats, n_curves: int) -> Floats:
        """Return an array of shape (terms, rows). The first term rises with ``x``."""
        if len(self.values) <= 2:
            return np.interp(x, self.values[[0, -1]], [0, len(self.values) - 1])[None]
        rank = np.interp(x, self.values, self.ranks)
        frequencies = np.arange(2, len(self.kinds(n_curves)))[:, None]
        # Single precision is several times faster here, and as good.
        curves = np.cos((np.pi * frequencies * rank).astype(np.float32)) * (2.8 / frequencies)
        value = 2 * np.arcsinh((x - self.centre) / self.spread / 2)
        return np.vstack([np.sqrt(12) * rank, value, curves])
