"""Search for the best tree of each size on binned columns, looking past the greedy split."""

from math import ceil, inf, log2

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.bins import Bins
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import Goal, weights_for
from glassgap.learners.cart import Cut
from glassgap.learners.jit import jit
from glassgap.learners.screen import Screen
from glassgap.readable.cells import Floats, Integers

MAX_FEATURES = 64
#: Splits per node that are judged by the best splits below them, per unit of width.
CANDIDATES = 2
#: What a misclassified row adds to the Gini impurity. Errors say nothing about a ranking.
ERROR_COSTS: dict[Goal, float] = {"decisions": 1.0, "ranking": 0.0}

#: Entry ``i`` is the best loss and tree found with exactly ``i + 1`` leaves.
Frontier = list[tuple[float, Cut | None]]


class TreeSearch:
    """Dynamic programming over each node's most promising splits.

    A node ranks its candidate splits by the best depth-two tree that starts with each. It then
    solves both sides of the leading ones for every number of leaves, and shares the leaves out
    between the sides. The root follows ``width`` splits, and each level half as many. With
    ``width=None`` every split is followed, which is exact and feasible only on tiny tables.
    No split goes against a stated direction; the tree as a whole is checked when it is counted.
    """

    def __init__(self, train: TrainingSet, width: int | None, goal: Goal) -> None:
        screen = Screen.of(train)
        self.bins = Bins.of(train).only(screen.best(MAX_FEATURES))
        self.labels, self.n_classes = train.labels, len(train.classes)
        self.weights, self.error_cost = weights_for(goal, train), ERROR_COSTS[goal]
        self.directions = train.directions[self.bins.features]
        self.width = width
        # The features of an interaction look useless one at a time, so they are always tried.
        members = {j for group in screen.groups for j in group}
        self.seeds = [
            (j, last)
            for j, feature in enumerate(self.bins.features.tolist())
            if feature in members
            for _, last in screen.thirds[feature][:-1]
        ]
        self.known: dict[tuple[bytes, int], Frontier] = {}

    def run(self, leaves: int) -> Frontier:
        self.max_depth = leaves if self.width is None else ceil(log2(leaves)) + 2
        return self._solve(np.arange(len(self.labels)), leaves, 0)

    def _solve(self, rows: Integers, leaves: int, depth: int) -> Frontier:
        key = (rows.tobytes(), leaves)
        if key not in self.known:
            self.known[key] = self._frontier(rows, leaves, depth)
        return self.known[key]

    def _frontier(self, rows: Integers, leaves: int, depth: int) -> Frontier:
        bins = self.bins
        data = (bins.codes, self.labels, self.weights, rows)
        counts = _histogram(*data, bins.counts.max(), self.n_classes)
        frontier: Frontier = [
            (leaf_loss(counts[0].sum(axis=0), self.error_cost), None),
            *[(inf, None)] * (leaves - 1),
        ]
        if leaves == 1 or frontier[0][0] < 1e-9:
            return frontier
        rules = (bins.counts, self.directions, self.error_cost)
        candidates = self._candidates(_split_losses(counts, *rules), depth)
        losses, seconds = _look_ahead(*data, counts, *rules, candidates)
        follow = len(candidates) if self.width is None else max(1, self.width >> depth)
        # With few leaves to give, only one side can be split again.
        outlook = (losses + losses[:, ::-1, ::-1])[:, :, 1].min(axis=1)
        outlook = losses.min(axis=2).sum(axis=1) if leaves > 3 else outlook
        greedy = losses[:, :, 0].sum(axis=1)
        for rank, c in enumerate(np.lexsort((greedy, outlook)).tolist()):
            j, last = candidates[c].tolist()
            if rank < follow and leaves > 3 and depth + 2 < self.max_depth:
                above = bins.codes[rows, j] > last
                sides = [
                    self._solve(side, leaves - 1, depth + 1) for side in (rows[~above], rows[above])
                ]
            elif rank < follow or greedy[c] == greedy.min():
                sides = [
                    [(leaf, None), (split, self._cut(*second))]
                    for (leaf, split), second in zip(
                        losses[c].tolist(), seconds[c].tolist(), strict=True
                    )
                ]
            else:
                continue
            for i, (loss_below, below) in enumerate(sides[0][: leaves - 1]):
                for size, (loss_above, tree) in enumerate(sides[1][: leaves - 1 - i], start=i + 1):
                    if loss_below + loss_above < frontier[size][0] - 1e-9:
                        frontier[size] = (loss_below + loss_above, self._cut(j, last, below, tree))
        return frontier

    def _candidates(self, losses: Floats, depth: int) -> Integers:
        """Return the ``(feature, last bin)`` splits to look beyond."""
        if self.width is None:
            return np.argwhere(losses < inf)
        own = losses.argmin(axis=1)
        count = CANDIDATES * self.width * (3 if depth == 0 else 1)
        best = np.argsort(losses.min(axis=1), kind="stable")[:count].tolist()
        splits = [(j, int(own[j])) for j in best]
        splits += [(j, (self.bins.counts[j] - 1) // 2) for j in best[: count // 3]]
        splits += self.seeds if depth < 2 else self.seeds[:count]
        valid = [split for split in dict.fromkeys(splits) if losses[split] < inf]
        return np.array(valid, dtype=np.intp).reshape(-1, 2)

    def _cut(self, j: int, last: int, below: Cut | None = None, above: Cut | None = None) -> Cut:
        return Cut(int(self.bins.features[j]), float(self.bins.edges[j][last + 1]), below, above)


@jit
def _loss(total: float, largest: float, squares: float, error_cost: float) -> float:
    return error_cost * (total - largest) + total - squares / total


def leaf_loss(counts: Floats, error_cost: float) -> float:
    """Return a leaf's priced errors plus its Gini impurity, in rows."""
    return _loss.py_func(counts.sum(), counts.max(), float(counts @ counts), error_cost)


@jit
def _histogram(
    codes: NDArray[np.uint8],
    labels: Integers,
    weights: Floats,
    rows: Integers,
    bins: int,
    classes: int,
) -> Floats:
    counts = np.zeros((codes.shape[1], bins, classes))
    for i in rows:
        label, weight = np.uintp(labels[i]), weights[i]
        for j in range(codes.shape[1]):
            counts[j, codes[i, j], label] += weight
    return counts


@jit
def _split_losses(
    counts: Floats, bins: Integers, directions: Integers, error_cost: float
) -> Floats:
    """Return the loss of splitting after each bin; infinite where that is no new, allowed split."""
    n_features, n_bins, n_classes = counts.shape
    losses = np.full((n_features, n_bins), np.inf)
    totals, below = np.zeros(n_classes), np.zeros(n_classes)
    for b in range(n_bins):
        for k in range(n_classes):
            totals[k] += counts[0, b, k]
    for j in range(n_features):
        below[:] = 0.0
        for b in range(bins[j] - 1):
            step = low = low_top = low_squares = high = high_top = high_squares = 0.0
            for k in range(n_classes):
                step += counts[j, b, k]
                below[k] += counts[j, b, k]
                here, there = below[k], totals[k] - below[k]
                low += here
                high += there
                low_squares += here * here
                high_squares += there * there
                low_top, high_top = max(low_top, here), max(high_top, there)
            if step > 1e-9 and high > 1e-9 and directions[j] * (there * low - here * high) >= 0:
                losses[j, b] = _loss(low, low_top, low_squares, error_cost)
                losses[j, b] += _loss(high, high_top, high_squares, error_cost)
    return losses


@jit
def _look_ahead(
    codes: NDArray[np.uint8],
    labels: Integers,
    weights: Floats,
    rows: Integers,
    counts: Floats,
    bins: Integers,
    directions: Integers,
    error_cost: float,
    candidates: Integers,
) -> tuple[Floats, Integers]:
    """For each candidate and side: the loss as a leaf and at its best split, and that split."""
    _, n_bins, n_classes = counts.shape
    losses = np.empty((len(candidates), 2, 2))
    seconds = np.zeros((len(candidates), 2, 2), dtype=np.intp)
    members = np.empty((2, len(rows)), dtype=np.intp)
    for c in range(len(candidates)):
        sizes = np.zeros(2, dtype=np.intp)
        for i in rows:
            side = np.intp(codes[i, candidates[c, 0]] > candidates[c, 1])
            members[side, sizes[side]] = i
            sizes[side] += 1
        # Count the smaller side; the other is what remains.
        side = np.intp(sizes[1] < sizes[0])
        part = _histogram(codes, labels, weights, members[side, : sizes[side]], n_bins, n_classes)
        for _ in range(2):
            total = largest = squares = 0.0
            for k in range(n_classes):
                count = 0.0
                for b in range(n_bins):
                    count += part[0, b, k]
                total += count
                squares += count * count
                largest = max(largest, count)
            losses[c, side, 0] = _loss(total, largest, squares, error_cost)
            losses[c, side, 1] = np.inf
            splits = _split_losses(part, bins, directions, error_cost)
            for j in range(len(bins)):
                for b in range(bins[j] - 1):
                    if splits[j, b] < losses[c, side, 1]:
                        losses[c, side, 1] = splits[j, b]
                        seconds[c, side, 0], seconds[c, side, 1] = j, b
            side = 1 - side
            flat, whole = part.reshape(-1), counts.reshape(-1)
            for cell in range(len(flat)):
                flat[cell] = whole[cell] - flat[cell]
    return losses, seconds
