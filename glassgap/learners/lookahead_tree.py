"""A tree with a hard leaf limit that searches beyond the greedy split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from glassgap.encoding.bins import Bins, refine_threshold
from glassgap.encoding.training_set import TrainingSet, totals
from glassgap.learners.base import Goal, ReadableClassifier, has_signal
from glassgap.learners.cart import CartClassifier, Cut, as_tree
from glassgap.learners.tree_search import Frontier, TreeSearch, leaf_loss
from glassgap.readable import Model
from glassgap.readable.cells import Floats, Integers


class LookaheadTreeClassifier(ReadableClassifier):
    """A tree of at most ``max_size`` leaves, found by dynamic programming with lookahead.

    It minimises errors plus Gini impurity. CART's tree is the one to beat, so without a penalty
    the result never misclassifies more training rows than CART does.

    Parameters
    ----------
    max_size : int, default=7
    penalty : float, default=0.0
        The share of the one-leaf loss that each further leaf has to remove.
    width : int or None, default=4
        Splits followed at the root. None follows every split at every node, which is exact on the
        binned columns and feasible only on tiny tables.

    Attributes
    ----------
    model_ : glassgap.readable.Tree

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> LookaheadTreeClassifier(max_size=4).fit(X, y).score(X, y)
    1.0
    """

    max_size: int

    def __init__(
        self,
        *,
        max_size: int = 7,
        penalty: float = 0.0,
        width: int | None = 4,
        goal: Goal = "decisions",
    ) -> None:
        self.goal = goal
        self.max_size = max_size
        self.penalty = penalty
        self.width = width

    def _learn(self, train: TrainingSet) -> Model:
        return self._best(train, self._search(train, self.max_size))

    def learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Search once up to ``max_size`` and once beyond it; a search solves every smaller size."""
        if not has_signal(train):
            return super().learn_sizes(train, sizes)
        rows = train.distinct
        limits = [self.max_size if size <= self.max_size else max(sizes) for size in sizes]
        return [
            self._best(rows, self._search(rows, limit)[:size])
            for size, limit in zip(sizes, limits, strict=True)
        ]

    def _search(self, train: TrainingSet, leaves: int) -> Frontier:
        if self.penalty < 0 or (self.width is not None and self.width < 1):
            raise ValueError(
                f"Expected penalty >= 0 and width >= 1; got {self.penalty}, {self.width}."
            )
        key = (TreeSearch, self.width, leaves)
        return train.shared(key, lambda: TreeSearch(train, self.width).run(leaves))

    def _best(self, train: TrainingSet, frontier: Frontier) -> Model:
        price = self.penalty * frontier[0][0] + 1e-9
        everything = np.arange(len(train))

        def costs(root: Cut | None) -> tuple[float, float]:
            leaves = [
                _counts(train, rows) for rows in _leaves(train, root, everything) if len(rows)
            ]
            errors = sum(counts.sum() - counts.max() for counts in leaves)
            return sum(map(leaf_loss, leaves)) + price * len(leaves), errors + price * len(leaves)

        size = len(frontier)
        cart = train.shared(
            (CartClassifier, size), lambda: CartClassifier(max_size=size).grow(train)
        )
        found = min(enumerate(frontier), key=lambda item: item[1][0] + price * item[0])[1][1]
        options = [
            (costs(root), root) for root in (_refined(train, found, everything), found, cart)
        ]
        bar = options[-1][0][1] + 1e-9 * size
        _, best = min((option for option in options if option[0][1] <= bar), key=lambda o: o[0][0])
        return as_tree(best, train)


def _leaves(train: TrainingSet, cut: Cut | None, rows: Integers) -> Iterator[Integers]:
    """Yield the given rows leaf by leaf."""
    if cut is None:
        yield rows
    else:
        above = train.ordered[rows, cut.feature] > cut.threshold
        yield from _leaves(train, cut.below, rows[~above])
        yield from _leaves(train, cut.above, rows[above])


def _counts(train: TrainingSet, rows: Integers) -> Floats:
    return totals(train.labels[rows], train.weights[rows], len(train.classes))


def _refined(train: TrainingSet, cut: Cut | None, rows: Integers) -> Cut | None:
    """Move each threshold on the raw values, from the root down, with the leaves' rates held."""
    if cut is None or not len(rows):
        return cut
    values = train.ordered[rows, cut.feature]

    def losses(side: Cut | None, own: Integers) -> Floats:
        """Each row's loss if it were sent to this side."""
        loss = np.zeros(len(train))
        for present, sent in zip(
            _leaves(train, side, own), _leaves(train, side, rows), strict=True
        ):
            counts = _counts(train, present) + 1e-12
            rates, labels = counts / counts.sum(), train.labels[sent]
            loss[sent] = (labels != rates.argmax()) + 1 - 2 * rates[labels] + rates @ rates
        return (loss * train.weights)[rows]

    above = values > cut.threshold
    saving = losses(cut.above, rows[above]) - losses(cut.below, rows[~above])
    threshold = refine_threshold(values, saving, Bins.of(train).edges[cut.feature], cut.threshold)
    above = values > threshold
    below_side = _refined(train, cut.below, rows[~above])
    return Cut(cut.feature, threshold, below_side, _refined(train, cut.above, rows[above]))
