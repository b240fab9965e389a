"""Ways to put the dense matrix on one scale, for models that measure distances or take steps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from glassgap.readable.cells import Floats

Inputs = Literal["raw", "minmax", "standard", "rank", "levels", "whiten"]
INPUTS: tuple[Inputs, ...] = get_args(Inputs)

#: Under "levels", a column with at most this many values becomes one flag for each.
FEW_VALUES = 10
QUANTILES = np.linspace(0, 1, 33)
#: Keeps a far-out value finite in single precision, and its square too.
LIMIT = 1e15


@dataclass(frozen=True, eq=False)
class Scaler:
    """A scaling fitted to training rows.

    ``raw`` only centres. ``minmax`` maps to [0, 1], as the paper does. ``standard`` gives unit
    variance, and ``whiten`` also removes correlations. ``rank`` replaces values by their quantiles,
    which tames skewed columns. ``levels`` is ``rank`` with flags for columns of few values, which
    are often categories written as numbers.
    """

    centre: Floats
    scale: Floats
    knots: tuple[tuple[int, Floats, Floats], ...] = ()
    flags: tuple[tuple[int, Floats], ...] = ()
    rotation: Floats | None = None

    @classmethod
    def fit(cls, inputs: Inputs, matrix: Floats) -> Scaler:
        low, span = matrix.min(axis=0), np.ptp(matrix, axis=0)
        span[span == 0] = np.inf
        if inputs == "minmax":
            return cls(low, span)
        if inputs == "raw":
            # Trees need no scale, but their libraries treat values closer than 1e-7 as equal.
            return cls(np.median(matrix, axis=0), np.minimum(span, 1e3) / 1e3)
        mean, deviation = matrix.mean(axis=0), np.where(np.isinf(span), np.inf, matrix.std(axis=0))
        if inputs == "standard":
            return cls(mean, deviation)
        if inputs == "whiten":
            standard = (matrix - mean) / deviation
            variances, axes = np.linalg.eigh(standard.T @ standard / len(matrix))
            keep = variances >= 1e-10 * variances[-1]
            return cls(mean, deviation, rotation=axes[:, keep] / np.sqrt(variances[keep] + 1e-300))
        knots, flags = [], []
        for j, quantiles in enumerate(np.quantile(matrix, QUANTILES, axis=0, method="nearest").T):
            values, group = np.unique(quantiles, return_inverse=True)
            if len(values) > 2:
                knots.append(
                    (j, values, np.bincount(group, QUANTILES) / np.bincount(group) * 3 - 1.5)
                )
                if inputs == "levels" and len(every := np.unique(matrix[:, j])) <= FEW_VALUES:
                    flags.append((j, every))
        return cls(mean, np.maximum(deviation, span / 2), tuple(knots), tuple(flags))

    def transform(self, matrix: Floats) -> Floats:
        scaled = np.clip((matrix - self.centre) / self.scale, -LIMIT, LIMIT)
        for j, values, ranks in self.knots:
            scaled[:, j] = np.interp(matrix[:, j], values, ranks)
        if self.flags:
            flags = [1.5 * (matrix[:, [j]] == values) for j, values in self.flags]
            return np.hstack([np.delete(scaled, [j for j, _ in self.flags], axis=1), *flags])
        return scaled if self.rotation is None else scaled @ self.rotation
