"""A random forest that grows only as many trees as it needs."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from glassgap.learners.matrix import MatrixClassifier
from glassgap.readable.cells import Floats, Integers

#: Trees grown before the rest are budgeted.
PILOT_TREES = 16
MAX_SHARE = 16


class ForestClassifier(MatrixClassifier):
    """Breiman's forest of scikit-learn trees, with its tree count set by convergence.

    Averaging T trees leaves a Brier score of (variance between trees) / T above that of an endless
    forest. A pilot batch measures that variance on its out-of-bag rows, and the forest then grows
    until the excess is within ``tolerance``. No count is ever refitted.

    Parameters
    ----------
    max_trees : int, default=2000
    tolerance : float, default=0.001
    max_features : "sqrt", float or None, default="sqrt"
        Columns tried at each split. A share stops at 16 columns, or at the square root if larger.
    min_samples_leaf : int, default=1
    max_draws : int, default=20000
        The most rows in a tree's bootstrap sample.
    random_state : int, default=0

    Examples
    --------
    >>> X = [[x / 10] for x in range(-20, 20)]
    >>> ForestClassifier().fit(X, [x > 0 for (x,) in X]).predict([[-1], [1]]).tolist()
    [False, True]
    """

    def __init__(
        self,
        *,
        max_trees: int = 2000,
        tolerance: float = 0.001,
        max_features: str | float | None = "sqrt",
        min_samples_leaf: int = 1,
        max_draws: int = 20_000,
        random_state: int | None = 0,
    ) -> None:
        self.max_trees = max_trees
        self.tolerance = tolerance
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.max_draws = max_draws
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        matrix, labels, weights = self._training(X, y, sample_weight, np.float32)
        features = self.max_features
        if isinstance(features, float):
            features = int(
                np.clip(features * matrix.shape[1], 1, max(MAX_SHARE, matrix.shape[1] ** 0.5))
            )
        settings = {"max_features": features, "min_samples_leaf": self.min_samples_leaf}
        draws = min(len(labels), self.max_draws)
        random = np.random.RandomState(self.random_state)
        bag = bagged_trees(np.asfortranarray(matrix), labels, draws, random, settings, weights)
        pilot = [next(bag) for _ in range(min(PILOT_TREES, self.max_trees))]
        wanted = min(self.max_trees, int(np.ceil(_variance(pilot, matrix) / self.tolerance)))
        self.trees_ = [tree.tree_ for tree, _ in pilot]
        self.trees_ += [next(bag)[0].tree_ for _ in range(wanted - len(pilot))]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._rows(X, np.float32)
        return np.divide(sum(tree.predict(matrix) for tree in self.trees_), len(self.trees_))


def bagged_trees(
    matrix: NDArray[np.float32],
    labels: Integers,
    draws: int,
    random: np.random.RandomState,
    settings: dict[str, Any],
    weights: Floats | None = None,
) -> Iterator[tuple[DecisionTreeClassifier, Integers]]:
    """Yield trees on bootstrap samples without end, each with how often it drew each row.

    On small tables this is up to twice as fast as scikit-learn's forest, which clones and checks
    for each tree.
    """
    chances = None if weights is None else weights / weights.sum()
    while True:
        drawn = np.bincount(random.choice(len(labels), draws, p=chances), minlength=len(labels))
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree = DecisionTreeClassifier(random_state=random, **settings)
            tree.fit(matrix, labels, drawn.astype(float), check_input=False)
        yield tree, drawn


def _variance(pilot: list[tuple[DecisionTreeClassifier, Integers]], matrix: NDArray[Any]) -> float:
    """Estimate the variance between trees' answers for a row that they have not seen."""
    rows = slice(None, None, -(-len(matrix) // 2000))
    answers = np.array([tree.tree_.predict(matrix[rows]) for tree, _ in pilot])
    unseen = np.array([drawn[rows] == 0 for _, drawn in pilot])[:, :, None]
    votes = np.maximum(unseen.sum(axis=0), 1)
    squares = unseen * (answers - (unseen * answers).sum(axis=0) / votes) ** 2
    return float(squares.sum() / 2 / max((votes - 1).sum(), 1))
