"""CART, from scikit-learn."""

from dataclasses import replace
from typing import NamedTuple

from sklearn.tree import DecisionTreeClassifier

from glassgap.encoding.ranks import Ranks
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import Goal, ReadableClassifier, counted, weights_for
from glassgap.learners.tree_batch import TreeBatch
from glassgap.readable import Categories, Condition, Leaf, Model, Node, Split, Tree
from glassgap.readable.conditions import merge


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
        The most leaves. None grows the tree until its leaves are pure.
    criterion : {"gini", "entropy"}, default="gini"
    max_depth : int or None, default=None
    min_samples_leaf : float, default=1
        The least weight of a leaf.
    goal : {"decisions", "ranking"}, default="decisions"
        For ranking, the classes weigh the same while splits are chosen, so that the tree also
        tells low risks from lower ones. The leaves hold the true rates either way.
    random_state : int, default=0
        Breaks ties between splits.

    Examples
    --------
    >>> CartClassifier().fit([[1], [2], [3], [4]], [0, 0, 1, 1]).model_.size
    2
    """

    honours = frozenset({"direction"})
    label_share = 0.0

    def __init__(
        self,
        *,
        max_size: int | None = 7,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        goal: Goal = "decisions",
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.goal = goal
        self.random_state = random_state

    def _learn(self, train: TrainingSet) -> Model:
        return as_tree(self.grow(train), train)

    def grow(self, train: TrainingSet) -> Cut | None:
        """Return the bare structure."""
        if self.max_size == 1:
            return None
        # Grown best first, a smaller tree is the first nodes of a larger one.
        key = (self.criterion, self.max_depth, self.min_samples_leaf, self.goal, self.random_state)
        grown: dict[int | None, TreeBatch] = train.shared((CartClassifier, key), dict)
        larger = (size for size in grown if size and self.max_size and size >= self.max_size)
        if (size := min(larger, default=self.max_size)) not in grown:
            grown[size] = self._fitted(train)
        return _cuts(grown[size], train.ranks, 2 * (self.max_size or len(train)) - 1)

    def _fitted(self, train: TrainingSet) -> TreeBatch:
        least = (self.min_samples_leaf - 1e-9) if self.min_samples_leaf > 1 else 0
        tree = DecisionTreeClassifier(
            criterion=self.criterion,
            max_leaf_nodes=self.max_size,
            # Printing and JSON recurse, so even an unlimited tree stays within Python's stack.
            max_depth=self.max_depth or 100,
            min_weight_fraction_leaf=min(least / train.weights.sum(), 0.5),
            monotonic_cst=train.directions if train.directions.any() else None,
            random_state=self.random_state,
        )
        weights = weights_for(self.goal, train)
        return TreeBatch.of(tree.fit(train.ranks.matrix, train.labels, weights, check_input=False))


def _cuts(tree: TreeBatch, ranks: Ranks, n_nodes: int, node: int = 0) -> Cut | None:
    """Restate the first nodes of a tree that was fitted to ``ranks.matrix``."""
    below, above = tree.children[node].tolist()
    if below == node or above >= n_nodes:
        return None
    feature = int(tree.feature[node])
    sides = (_cuts(tree, ranks, n_nodes, child) for child in (below, above))
    return Cut(feature, ranks.threshold(feature, tree.threshold[node]), *sides)


def as_tree(root: Cut | None, train: TrainingSet) -> Tree:
    """Restate cuts on the raw columns, with the training rates in the leaves."""

    def restate() -> Tree:
        return counted(Tree(root=_trimmed(_node(root, train), ()), classes=train.classes), train)

    return train.shared((as_tree, root), restate)  # Many trials end at the same tree.


def _node(cut: Cut | None, train: TrainingSet) -> Node:
    if cut is None:
        return Leaf()
    feature = train.encoder.ordered[cut.feature]
    return feature.split(cut.threshold, _node(cut.below, train), _node(cut.above, train))


def _trimmed(node: Node, path: tuple[Condition, ...]) -> Node:
    """Leave out of each test the levels and the blanks that cannot get that far."""
    if isinstance(node, Leaf):
        return node
    test = node.condition
    for before in (earlier for earlier in path if earlier.column == test.column):
        test = replace(test, missing=test.missing and before.missing)
        if isinstance(test, Categories) and isinstance(before, Categories):
            test = replace(test, levels=(replace(test, negated=False) & before).levels)
    yes, no = _trimmed(node.yes, merge([*path, test])), _trimmed(node.no, merge([*path, ~test]))
    return Split(test, yes, no)
