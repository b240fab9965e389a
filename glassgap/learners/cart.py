"""CART, from scikit-learn."""

from __future__ import annotations

from typing import Any, NamedTuple

from sklearn.tree import DecisionTreeClassifier

from glassgap.encoding.training_set import Ranks, TrainingSet
from glassgap.learners.base import ReadableClassifier, counted
from glassgap.readable import Leaf, Model, Node, Tree


class Cut(NamedTuple):
    """A node that tests a feature of ``TrainingSet.ordered``; None stands for a leaf."""

    feature: int
    threshold: float
    below: Cut | None
    above: Cut | None


class CartClassifier(ReadableClassifier):
    """A greedy tree of at most ``max_size`` leaves, grown best first.

    Parameters
    ----------
    max_size : int or None, default=7
    criterion : {"gini", "entropy"}, default="gini"
    max_depth : int or None, default=None
    min_samples_leaf : float, default=1
        The least weight of a leaf.
    random_state : int, default=0
        Breaks ties between splits.
    """

    def __init__(
        self,
        *,
        max_size: int | None = 7,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _learn(self, train: TrainingSet) -> Model:
        return as_tree(self.grow(train), train)

    def grow(self, train: TrainingSet) -> Cut | None:
        """Return the bare structure."""
        if self.max_size == 1:
            return None
        least = (self.min_samples_leaf - 1e-9) if self.min_samples_leaf > 1 else 0
        tree = DecisionTreeClassifier(
            criterion=self.criterion,
            max_leaf_nodes=self.max_size,
            # Printing and JSON recurse, so even an unlimited tree stays within Python's stack.
            max_depth=self.max_depth or 100,
            min_weight_fraction_leaf=min(least / train.weights.sum(), 0.5),
            random_state=self.random_state,
        )
        tree.fit(train.ranks.matrix, train.labels, train.weights, check_input=False)
        return cuts_of(tree.tree_, train.ranks)


def cuts_of(tree: Any, ranks: Ranks, node: int = 0) -> Cut | None:
    """Read the ``tree_`` of a scikit-learn tree that was fitted to ``ranks.matrix``."""
    left, right = tree.children_left[node], tree.children_right[node]
    if left < 0:
        return None
    feature = int(tree.feature[node])
    threshold = ranks.threshold(feature, tree.threshold[node])
    return Cut(feature, threshold, cuts_of(tree, ranks, left), cuts_of(tree, ranks, right))


def as_tree(root: Cut | None, train: TrainingSet) -> Model:
    """Restate cuts on the raw columns, with the training rates in the leaves."""
    return counted(Tree(root=_node(root, train), classes=train.classes), train)


def _node(cut: Cut | None, train: TrainingSet) -> Node:
    if cut is None:
        return Leaf()
    feature = train.encoder.ordered[cut.feature]
    return feature.split(cut.threshold, _node(cut.below, train), _node(cut.above, train))
