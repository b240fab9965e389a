"""Several shallow trees in one set of arrays, so that numpy walks them all at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glassgap.readable.cells import Floats, Integers, Mask


class Bound(NamedTuple):
    """The test ``low < X[:, feature] <= high``."""

    feature: int
    low: float = -inf
    high: float = inf


Path = tuple[Bound, ...]


def covered(path: Path, X: Floats) -> Mask:
    """Mark the rows that pass every test."""
    mask = np.ones(len(X), dtype=bool)
    for feature, low, high in path:
        mask &= (X[:, feature] > low) & (X[:, feature] <= high)
    return mask


@dataclass(frozen=True, eq=False)
class TreeBatch:
    """Binary trees. A node comes before its children, and a leaf is both of its own children.

    Attributes
    ----------
    children : ndarray of shape (nodes, 2)
        Where a row goes when its ``feature`` is at most ``threshold``, and when it is above.
    value : ndarray of shape (nodes, outputs)
        Class shares, or the mean.
    decision : ndarray of shape (nodes,)
        The likeliest class, or the mean.
    gain : ndarray of shape (nodes,)
        The fall in impurity that each node's split brings, in rows.
    importances : ndarray of shape (trees, features)
        Each tree's fall in impurity, by feature.
    """

    roots: Integers
    depth: int
    children: Integers
    feature: Integers
    threshold: Floats
    value: Floats
    decision: NDArray[Any]
    gain: Floats
    importances: Floats

    @classmethod
    def of(cls, estimator: Any) -> TreeBatch:
        """Read a fitted scikit-learn tree. Its nodes keep their numbers."""
        tree = estimator.tree_
        children = np.column_stack([tree.children_left, tree.children_right])
        # scikit-learn rounds a row to float32 first, so its real boundary lies between two of them.
        below = tree.threshold.astype(np.float32)
        below = np.where(below > tree.threshold, np.nextafter(below, -inf), below)
        threshold = (below.astype(float) + np.nextafter(below, inf)) / 2
        value, feature = tree.value[:, 0], tree.feature.clip(0)
        impurity = tree.impurity * tree.weighted_n_node_samples
        gain = np.where(children[:, 0] < 0, 0, impurity - impurity[children].sum(axis=1))
        by_feature = np.bincount(feature, gain, tree.n_features)
        return cls(
            roots=np.zeros(1, dtype=np.intp),
            depth=tree.max_depth,
            children=np.where(children < 0, np.arange(tree.node_count)[:, None], children),
            feature=feature,
            threshold=threshold,
            value=value,
            decision=value.argmax(axis=1) if hasattr(estimator, "classes_") else value[:, 0],
            gain=gain,
            importances=by_feature[None] / (by_feature.sum() or 1),
        )

    def apply(self, X: Floats, trees: Integers | int = 0) -> Integers:
        """Return the leaf that each row reaches; ``trees`` is broadcast against the rows."""
        cells, starts = X.ravel(), np.arange(len(X)) * X.shape[1]
        node = self.roots[trees] + np.zeros(len(X), dtype=np.intp)
        for _ in range(self.depth):
            above = cells.take(starts + self.feature.take(node)) > self.threshold.take(node)
            node = self.children.take(2 * node + above)
        return node

    def outputs(self, X: Floats, regions: Integers) -> Floats:
        return self.value[self.apply(X, regions)]

    def decisions(self, X: Floats) -> NDArray[Any]:
        return self.decision.take(self.apply(X, np.arange(len(self.roots))[:, None]))

    def take(self, kept: Integers) -> Self:
        return replace(self, roots=self.roots[kept], importances=self.importances[kept])

    @property
    def members(self) -> list[Any]:
        return [self.take(np.array([k])) for k in range(len(self.roots))]

    def nodes(self, tree: int = 0) -> Iterator[tuple[int, Path]]:
        """Yield every node of a tree, with the tests that lead to it."""
        waiting: list[tuple[int, Path]] = [(int(self.roots[tree]), ())]
        while waiting:
            node, path = waiting.pop()
            yield node, path
            if not self._is_leaf[node]:
                below, above = self.children[node].tolist()
                feature, threshold = int(self.feature[node]), float(self.threshold[node])
                waiting.append((above, (*path, Bound(feature, low=threshold))))
                waiting.append((below, (*path, Bound(feature, high=threshold))))

    def leaves(self, tree: int = 0) -> dict[int, Path]:
        return {node: path for node, path in self.nodes(tree) if self._is_leaf[node]}

    def path_lengths(self, X: Floats) -> Integers:
        """Count the tests that each row meets in the first tree."""
        leaves = self.leaves()
        return np.array([len(leaves[leaf]) for leaf in self.apply(X).tolist()], dtype=np.intp)

    def pruned(self) -> Self:
        """Collapse every subtree whose leaves all decide alike."""
        children = self.children.copy()
        for node in np.flatnonzero(~self._is_leaf)[::-1]:
            pair = children[node]
            if (children[pair, 0] == pair).all() and not np.ptp(self.decision[pair]):
                children[node] = node
        return replace(self, children=children)

    @cached_property
    def _is_leaf(self) -> Mask:
        return self.children[:, 0] == self.children[:, 1]
