"""Beam search for the rules that best fit a model's residuals, on histograms of binned columns."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.bins import Bins
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.jit import jit
from glassgap.learners.screen import Screen
from glassgap.readable.cells import Floats, Integers

#: A conjunction of ``(feature, first bin, last bin)``, sorted by feature.
Box = tuple[tuple[int, int, int], ...]
Bytes = NDArray[np.uint8]

MAX_FEATURES = 64
#: Rules kept at each level after the first.
WIDTH = 10
#: Cells that the first level may visit. It opens as many features as this allows.
FIRST_LEVEL_CELLS = 400_000
#: A feature with at most this many bins has every run of them tried as one condition.
FEW_BINS = 10


class RuleSearch:
    """Proposes rules of at most ``depth`` conditions, charged ``penalty`` per unit of choice."""

    def __init__(self, train: TrainingSet, depth: int, ridge: float, penalty: float) -> None:
        bins, screen = Bins.of(train), Screen.of(train)
        self.bins = bins.only(screen.best(MAX_FEATURES))
        self.directions = train.directions[self.bins.features].tolist()
        self.last_bins = (self.bins.counts - 1).tolist()
        self.depth, self.ridge = depth, ridge
        self.by_feature = np.ascontiguousarray(self.bins.codes.T)
        # A threshold picked from many overfits more than a flag, so it costs more.
        choices = len(bins.counts) * np.maximum(self.bins.counts - 1, 1)
        self.prices = penalty * (1 + np.log(choices)) / 4
        self._price_list = self.prices.tolist()
        self.first_width = max(5, FIRST_LEVEL_CELLS // self.bins.codes.size)
        self.seeds = self._seeds(screen)

    def propose(self, residuals: Floats, curvatures: Floats) -> list[Box]:
        """Return the best rules of each length. None goes both ways on a directed feature."""
        found: list[Box] = []
        parents: list[Box] = [()]
        codes, counts = self.bins.codes, self.bins.counts
        whole = _histogram(codes, counts.max(), np.arange(len(codes)), residuals, curvatures)
        for level in range(1, self.depth + 1):
            gains, ranges = _extensions(
                codes, self.by_feature, counts, _pack(parents),
                whole, residuals, curvatures, self.ridge,
            )  # fmt: skip
            gains -= self.prices[:, None]
            gains -= np.array([self.price(parent) for parent in parents])[:, None, None]
            width = 2 * self.first_width if level == 1 else WIDTH
            best: dict[Box, None] = {}
            for flat in _largest(gains.ravel(), 3 * width):
                rest, side = divmod(flat, 3)
                parent, feature = divmod(rest, gains.shape[1])
                box = _narrowed(parents[parent], feature, *ranges[parent, feature, side].tolist())
                if not isnan(self.sign(box)):
                    best[box] = None
                if len(best) == width:
                    break
            found += list(best)[:WIDTH]
            parents = list(dict.fromkeys([*best, *self.seeds.get(level, ())]))
            if not parents:
                break
        return found

    def price(self, box: Box) -> float:
        return sum(
            self._price_list[j] * (1.5 if first > 0 and last < self.last_bins[j] else 1)
            for j, first, last in box
        )

    def sign(self, box: Box) -> float:
        """Return the sign that the rule's weight needs: 0 for either, NaN if neither will do."""
        needs = set()
        for j, first, last in box:
            if direction := self.directions[j]:
                needs |= {direction * (first > 0), -direction * (last < self.last_bins[j])} - {0}
        return nan if len(needs) > 1 else sum(needs)

    def values(self, boxes: Sequence[Box]) -> Floats:
        """Return a row of zeros and ones for each box."""
        return _indicators(self.by_feature, _pack(boxes)).astype(float)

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


def _largest(gains: Floats, count: int) -> list[int]:
    """Return the positions of the largest finite gains, in order."""
    bar = np.partition(gains, -count)[-count] if count < len(gains) else -np.inf
    kept = np.flatnonzero((gains >= bar) & (gains > -np.inf))
    return kept[np.argsort(-gains[kept], kind="stable")[:count]].tolist()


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
def _indicators(by_feature: Bytes, sides: Integers) -> Bytes:
    values = np.ones((sides[-1, 0] + 1, by_feature.shape[1]), dtype=np.uint8)
    for s in range(len(sides)):
        row, codes = values[sides[s, 0]], by_feature[sides[s, 1]]
        first, last = np.uint8(sides[s, 2]), np.uint8(sides[s, 3])
        for i in range(len(codes)):
            row[i] &= (codes[i] >= first) & (codes[i] <= last)
    return values


@jit
def _histogram(
    codes: Bytes, n_bins: int, rows: Integers, residuals: Floats, curvatures: Floats
) -> NDArray[np.complex128]:
    """Sum residuals and curvatures up to each bin, as complex numbers so that one add does both."""
    sums = np.zeros((codes.shape[1], n_bins + 1), dtype=np.complex128)
    for i in rows:
        pair, row = complex(residuals[i], curvatures[i]), codes[i]
        for j in range(len(row)):
            sums[j, np.uintp(row[j]) + np.uintp(1)] += pair
    for j in range(len(sums)):
        for b in range(n_bins):
            sums[j, b + 1] += sums[j, b]
    return sums


@jit
def _extensions(
    codes: Bytes,
    by_feature: Bytes,
    counts: Integers,
    sides: Integers,
    whole: NDArray[np.complex128],
    residuals: Floats,
    curvatures: Floats,
    ridge: float,
) -> tuple[Floats, Integers]:
    """For each parent and feature, find the best lower, upper and inner run of bins to add."""
    inside = _indicators(by_feature, sides)
    n_rows, n_features = codes.shape
    gains = np.full((len(inside), n_features, 3), -np.inf)
    ranges = np.zeros((len(inside), n_features, 3, 2), dtype=np.intp)
    total = whole[0, -1].imag
    rounding = 1e-13 * total
    rows, counted = np.empty(n_rows + 1, dtype=np.intp), np.zeros(n_rows, dtype=np.uint8)
    part = np.zeros_like(whole)
    for parent in range(len(inside)):
        # Count the smaller side, unless it was the last parent's too; the other is what remains.
        member = inside[parent]
        outside = np.uint8(2 * member.sum() > n_rows)
        size = changed = 0
        for i in range(n_rows):
            wanted = member[i] ^ outside
            changed += wanted != counted[i]
            counted[i], rows[size] = wanted, i
            size += wanted
        if changed:
            part = _histogram(codes, whole.shape[1] - 1, rows[:size], residuals, curvatures)
        sums = whole - part if outside else part
        for j in range(n_features):
            count = counts[j]
            for start in range(count):
                for stop in range(
                    start + 1 if start == 0 or count <= FEW_BINS else count, count + 1
                ):
                    run = sums[j, stop] - sums[j, start]
                    residual, curvature = run.real, run.imag
                    if not rounding < curvature < sums[j, count].imag - rounding:
                        continue
                    gain = residual * residual / (curvature * (1 - curvature / total) + ridge) / 2
                    side = 0 if start == 0 else 1 if stop == count else 2
                    if gain > gains[parent, j, side]:
                        gains[parent, j, side] = gain
                        ranges[parent, j, side, 0] = start
                        ranges[parent, j, side, 1] = stop - 1
    return gains, ranges
