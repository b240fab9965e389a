"""Greedy trees for many sets of rows at once, a level at a time.

A league refits every expert in every iteration, and sorting each feature in each node would take
nearly all of its time. Here one histogram per level picks every node's feature, and one sort then
finds the exact best threshold on that feature.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from glassgap.learners.tree_batch import TreeBatch
from glassgap.readable.cells import Floats, Integers

BINS = 16


@dataclass(frozen=True, eq=False)
class Problem:
    """Weighted rows whose targets are class positions or, with no classes, numbers."""

    X: Floats
    y: NDArray[Any]
    weights: Floats
    n_classes: int = 0

    def take(self, rows: Integers) -> Problem:
        return Problem(self.X[rows], self.y[rows], self.weights[rows], self.n_classes)

    @cached_property
    def bins(self) -> NDArray[np.uint8]:
        """Of shape (features, rows). Spacing by rows and by values keeps rare values apart."""
        bins = np.empty(self.X.T.shape, dtype=np.uint8)
        for j, column in enumerate(self.X.T):
            _, position, counts = np.unique(column, return_inverse=True, return_counts=True)
            share = (counts.cumsum() - counts) / len(column) + np.arange(len(counts)) / len(counts)
            bins[j] = (share * BINS / 2)[position]
        return bins


def grow(
    problem: Problem,
    row_sets: Sequence[Integers],
    depth: int,
    *,
    labels: Integers | None = None,
    features: Integers | None = None,
    min_leaf: float = 0,
) -> TreeBatch:
    """Fit a tree to each set of rows, by Gini impurity or squared error.

    Parameters
    ----------
    labels : ndarray, optional
        Classes to learn in place of the problem's targets, for the concatenated sets.
    features : ndarray, optional
        The only features to test.
    min_leaf : float
        The least weight of a leaf.
    """
    n_trees, n_features = len(row_sets), problem.X.shape[1]
    features = np.arange(n_features) if features is None else features
    bins = problem.bins[features]
    rows = np.concatenate(row_sets)
    y = problem.y[rows] if labels is None else labels
    n_classes = problem.n_classes if labels is None else max(int(labels.max()) + 1, 2)
    outputs = max(n_classes, 1)
    node = np.repeat(np.arange(n_trees), [len(members) for members in row_sets])
    owner, first = np.arange(n_trees), 0
    importances = np.zeros((n_trees, n_features))
    levels = []
    for level in range(depth + 1):
        width, weights = len(owner), problem.weights[rows]
        channel, amount = (y, weights) if n_classes else (np.zeros_like(node), weights * y)
        sums = np.bincount(node * outputs + channel, amount, width * outputs).reshape(width, -1)
        value = sums / np.bincount(node, weights, width)[:, None]
        children = np.repeat(first + np.arange(width), 2).reshape(width, 2)
        feature, threshold = np.zeros(width, dtype=np.intp), np.zeros(width)
        gain = np.zeros(width)
        levels.append((children, feature, threshold, value, gain))
        example = np.empty(width, dtype=y.dtype)
        example[node] = y
        mixed = np.bincount(node, y != example[node], width) > 0
        if level == depth or not mixed.any():
            break
        if not n_classes:
            amount = weights * (y - value[node, 0])
        busy, at = np.flatnonzero(mixed), np.flatnonzero(mixed[node])
        renumbered = (mixed.cumsum() - 1)[node[at]]
        nodes = _Nodes(renumbered, channel[at], amount[at], weights[at], outputs)
        feature[busy] = features[nodes.best_features(bins.take(rows[at], axis=1), min_leaf)]
        values = problem.X[rows, feature[node]]
        threshold[busy], gains = nodes.best_thresholds(values[at], min_leaf)
        split, gains = busy[gains > -np.inf], gains[gains > -np.inf]
        if not len(split):
            break
        gain[split] = gains.clip(0)
        np.add.at(importances, (owner[split], feature[split]), gain[split])
        place = np.full(width, -1)
        place[split] = 2 * np.arange(len(split))
        first += width
        children[split] = first + place[split, None] + [0, 1]
        going = place[node] >= 0
        node = (place[node] + (values > threshold[node]))[going]
        rows, y, owner = rows[going], y[going], owner[split].repeat(2)
    children, feature, threshold, value, gain = map(np.concatenate, zip(*levels, strict=True))
    decision = value.argmax(axis=1) if n_classes else value[:, 0]
    roots = np.arange(n_trees)
    return TreeBatch(
        roots, len(levels) - 1, children, feature, threshold, value, decision, gain, importances
    )


@dataclass(frozen=True, eq=False)
class _Nodes:
    """The rows of the nodes that one level splits. Each adds its ``amount`` to one ``channel``.

    Both criteria then maximise, summed over the two sides, squared channel sums over weight.
    """

    node: Integers
    channel: Integers
    amount: Floats
    weights: Floats
    outputs: int

    def best_features(self, bins: NDArray[np.uint8], min_leaf: float) -> Integers:
        n_features, n_slots = len(bins), len(bins) * BINS

        def running(group: Integers, amount: Floats) -> NDArray[np.float32]:
            sums = np.empty(((group.max() + 1) * BINS, n_features), dtype=np.float32)
            offsets = group * BINS
            for j, column in enumerate(bins):
                sums[:, j] = np.bincount(offsets + column, amount, len(sums))
            sums = sums.reshape(-1, BINS, n_features)
            for position in range(1, BINS):  # Several times faster than cumsum on this axis.
                sums[:, position] += sums[:, position - 1]
            return sums

        # Deep nodes hold few of the classes, so only the pairs that occur get a histogram.
        key = self.node * self.outputs + self.channel
        occurs = np.bincount(key) > 0
        starts = np.r_[0, np.bincount(np.flatnonzero(occurs) // self.outputs).cumsum()]
        by_node = csr_array((np.ones(starts[-1], np.float32), np.arange(starts[-1]), starts))
        scale = np.abs(self.amount).max() or 1.0
        below = running((occurs.cumsum() - 1)[key], self.amount / scale)
        merit = np.zeros((len(starts) - 1, n_slots), dtype=np.float32)
        if self.outputs > 1:
            mass = (by_node @ below.reshape(-1, n_slots)).reshape(-1, BINS, n_features)
        else:
            scale = self.weights.max()
            mass = running(self.node, self.weights / scale)
        least = max(min_leaf, self.weights.min()) / scale * (1 - 1e-4)
        for sums, weight in ((below, mass), (below[:, -1:] - below, mass[:, -1:] - mass)):
            weight = weight.reshape(-1, n_slots)
            merit += (by_node @ np.square(sums).reshape(-1, n_slots)) / np.maximum(weight, least)
            merit[weight < least] = -np.inf
        return merit.argmax(axis=1) % n_features

    def best_thresholds(self, values: Floats, min_leaf: float) -> tuple[Floats, Floats]:
        """Return each node's threshold and gain, which is -inf where it cannot be split."""
        order = np.argsort(values)
        order = order[np.argsort(self.node[order].astype(np.int32), kind="stable")]
        node, values = self.node[order], values[order]
        ends = np.bincount(node).cumsum()
        starts = np.r_[0, ends[:-1]]
        running = np.zeros((self.outputs + 1, len(node) + 1))
        running[self.channel[order], np.arange(1, len(node) + 1)] = self.amount[order]
        running[-1, 1:] = self.weights[order]
        running = running.cumsum(axis=1)
        cuts = np.flatnonzero((values[1:] > values[:-1]) & (node[1:] == node[:-1])) + 1
        below = running[:, cuts] - running[:, starts[node[cuts]]]
        above = running[:, ends[node[cuts]]] - running[:, cuts]
        gains = np.full(len(node), -np.inf)
        allowed = np.minimum(below[-1], above[-1]) > min_leaf * (1 - 1e-9)
        gains[cuts[allowed]] = (_merit(below) + _merit(above) - _merit(below + above))[allowed]
        best = np.maximum.reduceat(gains, starts)
        hits = np.flatnonzero(gains == best[node])
        cut = hits[np.searchsorted(hits, starts)]
        return _between(values[cut - 1], values[cut]), best


def _merit(sums: Floats) -> Floats:
    return np.square(sums[:-1]).sum(axis=0) / np.maximum(sums[-1], 1e-300)


def _between(below: Floats, above: Floats) -> Floats:
    """Return thresholds near the middle, with only the decimals that the gap calls for."""
    unit = 10 ** np.floor(1 - np.log10(np.clip(above / 2 - below / 2, 1e-21, 10)))
    middle = np.round((below / 2 + above / 2) * unit) / unit
    return np.where((below <= middle) & (middle < above), middle, below)
