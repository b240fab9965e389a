"""Beam search for the rules that best fit a model's residuals, on histograms of binned columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.bins import Bins
from glassgap.learners.jit import jit
from glassgap.learners.screen import Screen
from glassgap.readable.cells import Floats, Integers

#: A conjunction of ``(feature, first bin, last bin)``, sorted by feature.
Box = tuple[tuple[int, int, int], ...]

MAX_FEATURES = 64
#: Rules kept at each level after the first.
WIDTH = 10
#: Cells that the first level may visit. It opens as many features as this allows.
FIRST_LEVEL_CELLS = 400_000
#: A feature with at most this many bins has every run of them tried as one condition.
FEW_BINS = 10


class RuleSearch:
    """Proposes rules of at most ``depth`` conditions, charged ``penalty`` per unit of choice."""

    def __init__(
        self, bins: Bins, screen: Screen, depth: int, ridge: float, penalty: float
    ) -> None:
        self.bins = bins.only(screen.best(MAX_FEATURES))
        self.depth, self.ridge = depth, ridge
        self.by_feature = np.ascontiguousarray(self.bins.codes.T)
        # A threshold picked from many overfits more than a flag, so it costs more.
        choices = len(bins.counts) * np.maximum(self.bins.counts - 1, 1)
        self.prices = penalty * (1 + np.log(choices)) / 4
        self.first_width = max(5, FIRST_LEVEL_CELLS // self.bins.codes.size)
        self.seeds = self._seeds(screen)

    def propose(self, residuals: Floats, curvatures: Floats) -> list[Box]:
        found: list[Box] = []
        parents: list[Box] = [()]
        for level in range(1, self.depth + 1):
            gains, ranges = _extensions(
                self.bins.codes, self.by_feature, self.bins.counts, _pack(parents),
                residuals, curvatures, self.ridge,
            )  # fmt: skip
            gains -= self.prices[:, None]
            gains -= np.array([self.price(parent) for parent in parents])[:, None, None]
            width = 2 * self.first_width if level == 1 else WIDTH
            best: dict[Box, None] = {}
            for flat in np.argsort(-gains, axis=None, kind="stable")[: 3 * width].tolist():
                rest, side = divmod(flat, 3)
                parent, feature = divmod(rest, gains.shape[1])
                if len(best) == width or gains[parent, feature, side] == -np.inf:
                    break
                best[
                    _narrowed(parents[parent], feature, *ranges[parent, feature, side].tolist())
                ] = None
            found += list(best)[:WIDTH]
            parents = list(dict.fromkeys([*best, *self.seeds.get(level, ())]))
            if not parents:
                break
        return found

    def price(self, box: Box) -> float:
        return sum(
            self.prices[j] * (1.5 if first > 0 and last < self.bins.counts[j] - 1 else 1)
            for j, first, last in box
        )

    def values(self, boxes: Sequence[Box]) -> Floats:
        """Return a row of zeros and ones for each box."""
        return _indicators(self.by_feature, _pack(boxes))

    def _seeds(self, screen: Screen) -> dict[int, list[Box]]:
        """Return all but one side of each cell of the interactions, by number of conditions."""
        position = {int(feature): j for j, feature in enumerate(self.bins.features)}
        seeds: dict[int, list[Box]] = {}
        for size in (2, 3):
            groups = [group for group in screen.groups if len(group) == size]
            for group in groups if size == 2 else groups[:1]:
                for features in list(combinations(sorted(group), size - 1))[:1]:
                    sides = [[(position[j], *bins) for bins in screen.thirds[j]] for j in features]
                    seeds.setdefault(size - 1, []).extend(product(*sides))
        return seeds


def _narrowed(box: Box, feature: int, first: int, last: int) -> Box:
    for j, low, high in box:
        if j == feature:
            first, last = max(first, low), min(last, high)
    return tuple(sorted([*(side for side in box if side[0] != feature), (feature, first, last)]))


def _pack(boxes: Iterable[Box]) -> Integers:
    """Flatten boxes for the compiled loops: a row of ``(box, feature, first, last)`` per side."""
    sides = [(i, *side) for i, box in enumerate(boxes) for side in box or [(0, 0, 255)]]
    return np.array(sides, dtype=np.intp)


@jit
def _indicators(by_feature: NDArray[np.uint8], sides: Integers) -> Floats:
    values = np.ones((sides[-1, 0] + 1, by_feature.shape[1]))
    for s in range(len(sides)):
        row, codes, first, last = (
            values[sides[s, 0]],
            by_feature[sides[s, 1]],
            sides[s, 2],
            sides[s, 3],
        )
        for i in range(len(codes)):
            row[i] *= (codes[i] >= first) & (codes[i] <= last)
    return values


@jit
def _extensions(
    codes: NDArray[np.uint8],
    by_feature: NDArray[np.uint8],
    counts: Integers,
    sides: Integers,
    residuals: Floats,
    curvatures: Floats,
    ridge: float,
) -> tuple[Floats, Integers]:
    """For each parent and feature, find the best lower, upper and inner run of bins to add."""
    inside = _indicators(by_feature, sides)
    n_rows, n_features = codes.shape
    gains = np.full((len(inside), n_features, 3), -np.inf)
    ranges = np.zeros((len(inside), n_features, 3, 2), dtype=np.intp)
    total = curvatures.sum()
    sums = np.empty((n_features, counts.max() + 1, 2))
    for parent in range(len(inside)):
        sums[:] = 0.0
        for i in range(n_rows):
            if inside[parent, i]:
                residual, curvature = residuals[i], curvatures[i]
                for j in range(n_features):
                    slot = np.uintp(codes[i, j]) + np.uintp(1)
                    sums[j, slot, 0] += residual
                    sums[j, slot, 1] += curvature
        for j in range(n_features):
            count = counts[j]
            for b in range(count):
                sums[j, b + 1, 0] += sums[j, b, 0]
                sums[j, b + 1, 1] += sums[j, b, 1]
            for start in range(count):
                for stop in range(
                    start + 1 if start == 0 or count <= FEW_BINS else count, count + 1
                ):
                    curvature = sums[j, stop, 1] - sums[j, start, 1]
                    if not 0 < curvature < sums[j, count, 1]:
                        continue
                    residual = sums[j, stop, 0] - sums[j, start, 0]
                    gain = residual * residual / (curvature * (1 - curvature / total) + ridge) / 2
                    side = 0 if start == 0 else 1 if stop == count else 2
                    if gain > gains[parent, j, side]:
                        gains[parent, j, side] = gain
                        ranges[parent, j, side, 0] = start
                        ranges[parent, j, side, 1] = stop - 1
    return gains, ranges
