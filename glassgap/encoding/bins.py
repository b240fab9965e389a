"""Binned columns, shared by the learners that search on histograms."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.features import midpoint
from glassgap.encoding.training_set import TrainingSet, totals
from glassgap.readable import Condition
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.conditions import merge

MAX_BINS = 25


class Side(NamedTuple):
    """The test ``low < feature <= high``, where the two are among the ``edges`` of its bins."""

    feature: int
    low: float
    high: float
    edges: Floats


@dataclass(frozen=True, eq=False)
class Bins:
    """Features of ``TrainingSet.ordered`` cut at weighted quantiles.

    Attributes
    ----------
    features : ndarray
        Which features of ``TrainingSet.ordered`` the columns of ``codes`` are.
    codes : ndarray of shape (rows, features)
        Bin ``b`` of feature ``j`` holds the values in ``(edges[j][b], edges[j][b + 1]]``.
    counts : ndarray
        The number of bins of each feature.
    """

    features: Integers
    codes: NDArray[np.uint8]
    edges: list[Floats]
    counts: Integers

    @classmethod
    def of(cls, train: TrainingSet, max_bins: int = MAX_BINS) -> Bins:
        return train.shared((cls, max_bins), lambda: cls._build(train, max_bins))

    @classmethod
    def _build(cls, train: TrainingSet, max_bins: int) -> Bins:
        codes = np.empty(train.ranks.matrix.shape, dtype=np.uint8, order="F")
        edges = []
        for j in range(len(train.encoder.ordered)):
            ranks, values = train.ranks.matrix[:, j].astype(np.intp), train.ranks.values(j)
            last = _last_ranks(totals(ranks, train.weights), max_bins)
            codes[:, j] = np.bincount(last + 1, minlength=len(values)).cumsum()[ranks]
            edges.append(np.concatenate([[-inf], midpoint(values[last], values[last + 1]), [inf]]))
        return cls(np.arange(len(edges)), codes, edges, np.array([len(e) - 1 for e in edges]))

    def side(self, j: int, first: int, last: int) -> Side:
        """Return the test that a row lies in bins ``first`` to ``last`` of column ``j``."""
        edges = self.edges[j]
        return Side(int(self.features[j]), edges[first], edges[last + 1], edges)

    def only(self, keep: Integers) -> Bins:
        edges = [self.edges[j] for j in keep]
        codes = np.ascontiguousarray(self.codes[:, keep])
        return Bins(self.features[keep], codes, edges, self.counts[keep])


def _last_ranks(mass: Floats, max_bins: int) -> Integers:
    """Return the last rank of every bin but the final one."""
    if len(mass) <= max_bins:
        return np.arange(len(mass) - 1)
    # One very common value, such as zero, would otherwise swallow most of the quantiles.
    below = np.minimum(mass, mass.sum() / max_bins).cumsum()
    ranks = np.searchsorted(below, below[-1] * np.arange(1, max_bins) / max_bins)
    return np.unique(np.minimum(ranks, len(mass) - 2))


def refined_rule(
    train: TrainingSet, sides: Sequence[Side], saving: Floats
) -> tuple[Condition, ...]:
    """Restate a rule on the raw columns, with each threshold moved to where it saves most.

    ``saving`` is what each row gains by meeting the rule. A test that then changes no row's
    answer is left out.
    """
    values = np.array([train.feature(side.feature) for side in sides])
    bounds = np.array([(side.low, side.high) for side in sides])

    def inside(limits: Floats) -> Mask:
        return np.logical_and.reduce((values > limits[:, :1]) & (values <= limits[:, 1:]))

    for i, end in np.argwhere(np.isfinite(bounds)):
        opened = bounds.copy()
        opened[i, end] = inf if end else -inf
        rows = inside(opened)
        gain = saving[rows] if end else -saving[rows]
        bounds[i, end] = refine_threshold(values[i, rows], gain, sides[i].edges, bounds[i, end])
        if np.isfinite(opened).any() and rows.sum() == inside(bounds).sum():
            bounds = opened
    return merge(
        train.encoder.ordered[side.feature].condition(*ends)
        for side, ends in zip(sides, bounds, strict=True)
        if np.isfinite(ends).any()
    )


def refine_threshold(values: Floats, saving: Floats, edges: Floats, threshold: float) -> float:
    """Move a threshold, within the bins on its two sides, to where it saves the most loss.

    ``saving`` is what each row gains by being at or below the threshold rather than above it. Of
    equally good places, the threshold takes the middle of the widest gap between values.
    """
    position = int(np.searchsorted(edges, threshold))
    low, high = edges[position - 1], edges[position + 1]
    # Beyond the two bins, only the nearest value on each side matters.
    floor = values[values <= low].max(initial=-inf)
    ceiling = values[values > high].min(initial=inf)
    near = (values >= floor) & (values <= ceiling)
    distinct, group = np.unique(values[near], return_inverse=True)
    saved = np.bincount(group, saving[near]).cumsum()[:-1]
    allowed = np.flatnonzero((distinct[1:] > low) & (distinct[:-1] <= high))
    if not len(allowed):
        return threshold
    tied = allowed[saved[allowed] >= saved[allowed].max() - 1e-9]
    best = tied[np.argmax(distinct[tied + 1] - distinct[tied])]
    return float(midpoint(distinct[best], distinct[best + 1]))
