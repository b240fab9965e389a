"""Trepan (Craven and Shavlik 1995): a tree that questions its teacher as it grows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator, clone

from glassgap.encoding.features import encode
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import ReadableClassifier
from glassgap.learners.cart import CartClassifier, Cut, as_tree
from glassgap.learners.forest import ForestClassifier
from glassgap.readable import Cells, Model
from glassgap.readable.cells import Integers

#: The turns from the root to a node: True for the side above the threshold.
Path = tuple[bool, ...]
#: Rows that a node's split is chosen on, apart from the fresh ones.
MAX_OWN_ROWS = 1000


class TrepanClassifier(ReadableClassifier):
    """A tree of at most ``max_size`` leaves that mimics a teacher.

    It grows best first, always splitting the leaf where it disagrees with the teacher on the most
    rows. Before each split it draws fresh rows from that leaf's own column distributions and has
    the teacher label them, so deep splits rest on as much evidence as the root. Unlike the
    original it makes single-column splits, not m-of-n ones, and draws from the observed values.

    Parameters
    ----------
    max_size : int, default=7
        The most leaves.
    teacher : classifier, default=None
        Cloned and fitted by ``fit``; None is a random forest. A study brings its own teacher.
    n_queries : int, default=400
        Fresh rows per split. Together they weigh half as much as the leaf's own rows.
    criterion : {"gini", "entropy"}, default="entropy"
    max_depth : int or None, default=None
    min_samples_leaf : float, default=1
    random_state : int, default=0

    Examples
    --------
    >>> X = [[x] for x in range(40)]
    >>> TrepanClassifier().fit(X, [x >= 20 for x, in X]).predict([[3], [33]]).tolist()
    [False, True]
    """

    max_size: int
    honours = frozenset({"direction"})

    def __init__(
        self,
        *,
        max_size: int = 7,
        teacher: BaseEstimator | None = None,
        n_queries: int = 400,
        criterion: str = "entropy",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.teacher = teacher
        self.n_queries = n_queries
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _learn(self, train: TrainingSet) -> Model:
        given, oracle = train, train.oracle
        if oracle is None:
            oracle = self._fit_teacher(train)
            train = replace(train, labels=oracle(train.cells))
        settings = (self.n_queries, self.criterion, self.min_samples_leaf, self.random_state)
        # A node's split does not depend on the limits, so trials of other sizes share it.
        known: dict[Path, Cut | None] = train.shared((type(self), settings), dict)
        leaves: dict[Path, Integers] = {(): np.arange(len(train))}
        cuts: dict[Path, Cut] = {}

        def disagreement(path: Path) -> float:
            counts = np.bincount(train.labels[leaves[path]], train.weights[leaves[path]])
            return counts.sum() - counts.max()

        while leaves and len(cuts) + 1 < self.max_size:
            path = max(leaves, key=disagreement)
            if not disagreement(path):
                break
            rows = leaves.pop(path)
            if path not in known:
                known[path] = self._split(train.take(rows), oracle, path)
            if cut := known[path]:
                cuts[path] = cut
                above = train.feature(cut.feature)[rows] > cut.threshold
                if len(path) + 1 < (self.max_depth or self.max_size):
                    sides = {(*path, False): rows[~above], (*path, True): rows[above]}
                    leaves |= {side: inside for side, inside in sides.items() if len(inside)}

        def assemble(path: Path) -> Cut | None:
            if path not in cuts:
                return None
            return cuts[path]._replace(
                below=assemble((*path, False)), above=assemble((*path, True))
            )

        return as_tree(assemble(()), given)

    def _split(
        self, node: TrainingSet, oracle: Callable[[Cells], Integers], path: Path
    ) -> Cut | None:
        seed = None if self.random_state is None else [self.random_state, len(path), *path]
        random = np.random.default_rng(seed)
        if len(node) > MAX_OWN_ROWS:
            node = node.take(random.choice(len(node), MAX_OWN_ROWS, replace=False))
        # Each test on the path involves one column, so columns drawn apart stay inside the node.
        values, total = node.cells.values, node.weights.sum()
        donors = random.choice(len(node), (self.n_queries, values.shape[1]), p=node.weights / total)
        fresh = replace(node.cells, values=np.take_along_axis(values, donors, axis=0))
        both = replace(
            node,
            cells=replace(fresh, values=np.vstack([values, fresh.values])),
            labels=np.r_[node.labels, oracle(fresh)],
            weights=np.r_[node.weights, np.full(len(fresh), total / 2 / len(fresh))],
        )
        stump = CartClassifier(
            max_size=2, criterion=self.criterion, min_samples_leaf=self.min_samples_leaf
        )
        return stump.grow(both)

    def _fit_teacher(self, train: TrainingSet) -> Callable[[Cells], Integers]:
        default = ForestClassifier(max_trees=100, random_state=self.random_state)
        rows = np.repeat(
            np.arange(len(train)), np.ceil(train.weights / train.weights.mean()).astype(int)
        )
        teacher = clone(default if self.teacher is None else self.teacher)
        teacher.fit(train.dense[rows], train.labels[rows])
        return lambda cells: teacher.predict(encode(train.encoder.dense, cells))
