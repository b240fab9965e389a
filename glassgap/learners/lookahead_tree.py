"""A tree with a hard leaf limit that searches beyond the greedy split."""

from collections.abc import Iterator, Sequence

import numpy as np

from glassgap.encoding.bins import Bins, refine_threshold
from glassgap.encoding.training_set import TrainingSet, totals
from glassgap.learners.base import Goal, ReadableClassifier, weights_for
from glassgap.learners.cart import CartClassifier, Cut, as_tree
from glassgap.learners.tree_search import ERROR_COSTS, Frontier, TreeSearch, leaf_loss
from glassgap.readable import Model
from glassgap.readable.cells import Floats, Integers


class LookaheadTreeClassifier(ReadableClassifier):
    """A tree of at most ``max_size`` leaves, found by dynamic programming with lookahead.

    For decisions CART's tree is the one to beat, so without a penalty the result never
    misclassifies more training rows than CART does.

    Parameters
    ----------
    max_size : int, default=7
        The most leaves.
    penalty : float, default=0.0
        The share of the one-leaf loss that each further leaf has to remove.
    width : int or None, default=4
        Splits followed at the root. None follows every split at every node, which is exact on the
        binned columns and feasible only on tiny tables.
    goal : {"decisions", "ranking"}, default="decisions"
        For decisions it minimises errors plus Gini impurity. For ranking it minimises the impurity
        alone, with the classes weighing the same, which follows ROC AUC closely.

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
    honours = frozenset({"direction"})
    label_share = 0.0

    def __init__(
        self,
        *,
        max_size: int = 7,
        penalty: float = 0.0,
        width: int | None = 4,
        goal: Goal = "decisions",
    ) -> None:
        self.max_size = max_size
        self.penalty = penalty
        self.width = width
        self.goal = goal

    def _learn(self, train: TrainingSet) -> Model:
        return self._best(train, self._search(train, self.max_size))

    def _learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Search once up to ``max_size`` and once beyond it; a search solves every smaller size."""
        limits = [self.max_size if size <= self.max_size else max(sizes) for size in sizes]
        return [
            self._best(train, self._search(train, limit)[:size])
            for size, limit in zip(sizes, limits, strict=True)
        ]

    def _search(self, train: TrainingSet, leaves: int) -> Frontier:
        if self.penalty < 0 or (self.width is not None and self.width < 1):
            raise ValueError(
                f"Expected penalty >= 0 and width >= 1; got {self.penalty}, {self.width}."
            )
        key = (TreeSearch, self.width, self.goal, leaves)
        return train.shared(key, lambda: TreeSearch(train, self.width, self.goal).run(leaves))

    def _best(self, train: TrainingSet, frontier: Frontier) -> Model:
        """Choose among the tree found, the same with exact thresholds, and CART's."""
        price = self.penalty * frontier[0][0] + 1e-9
        loss, size = _Loss(train, self.goal), len(frontier)
        found = min(enumerate(frontier), key=lambda item: item[1][0] + price * item[0])[1][1]
        everything = np.arange(len(train))
        refined = train.shared((_Loss, self.goal, found), lambda: loss.refined(found, everything))
        if self.goal == "ranking" and not train.directions.any():
            # Fitting CART too would double the cost, and rank new rows no better.
            return as_tree(refined, train)
        cart = CartClassifier(max_size=size, goal=self.goal)
        roots = [refined, found, train.shared((_Loss, self.goal, size), lambda: cart.grow(train))]
        costs = np.array([loss.costs(root, price) for root in roots])
        allowed = costs[:, 1] <= costs[-1, 1] + 1e-9 * size
        return as_tree(roots[np.argmin(np.where(allowed, costs[:, 0], np.inf))], train)


class _Loss:
    """The loss that the search minimises, on the raw values."""

    def __init__(self, train: TrainingSet, goal: Goal) -> None:
        self.train, self.goal = train, goal
        self.weights, self.error_cost = weights_for(goal, train), ERROR_COSTS[goal]

    def costs(self, root: Cut | None, price: float) -> tuple[float, float]:
        """Return a tree's loss, and what it must not do worse on than CART, with leaves priced."""
        tree = as_tree(root, self.train)
        counts = np.array([case.counts for case in tree.cases])
        if self.goal == "ranking":
            sizes = counts.sum(axis=0)
            counts *= sizes.sum() / np.count_nonzero(sizes) / np.where(sizes > 0, sizes, 1)
        loss = sum(leaf_loss(leaf, self.error_cost) for leaf in counts)
        bar = counts.sum() - counts.max(axis=1).sum() if self.error_cost else loss
        return loss + price * tree.size, bar + price * tree.size

    def refined(self, cut: Cut | None, rows: Integers) -> Cut | None:
        """Move each threshold, from the root down, with the leaves' rates held."""
        if cut is None or not len(rows):
            return cut
        values = self.train.feature(cut.feature)[rows]
        above = values > cut.threshold
        saving = self._sent(cut.above, rows[above], rows) - self._sent(
            cut.below, rows[~above], rows
        )
        edges = Bins.of(self.train).edges[cut.feature]
        threshold = refine_threshold(values, saving, edges, cut.threshold)
        above = values > threshold
        sides = self.refined(cut.below, rows[~above]), self.refined(cut.above, rows[above])
        return Cut(cut.feature, threshold, *sides)

    def _sent(self, side: Cut | None, own: Integers, rows: Integers) -> Floats:
        """Return each row's loss if it were sent to a side whose rates come from its own rows."""
        train, loss = self.train, np.zeros(len(self.train))
        for present, sent in zip(self._leaves(side, own), self._leaves(side, rows), strict=True):
            counts = (
                totals(train.labels[present], self.weights[present], len(train.classes)) + 1e-12
            )
            rates, labels = counts / counts.sum(), train.labels[sent]
            wrong = labels != rates.argmax()
            loss[sent] = self.error_cost * wrong + 1 - 2 * rates[labels] + rates @ rates
        return (loss * self.weights)[rows]

    def _leaves(self, cut: Cut | None, rows: Integers) -> Iterator[Integers]:
        """Yield the given rows leaf by leaf."""
        if cut is None:
            yield rows
        else:
            above = self.train.feature(cut.feature)[rows] > cut.threshold
            yield from self._leaves(cut.below, rows[~above])
            yield from self._leaves(cut.above, rows[above])
