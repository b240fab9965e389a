"""LightGBM, grown lazily so that one fit can be stopped early on several validation sets."""

import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
lazy import lightgbm
lazy from lightgbm import Booster

from glassgap.learners.boosted_trees import BoostedTrees
from glassgap.learners.matrix import MatrixClassifier
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax

#: Rounds between two looks at the validation loss.
STEP = 10
#: Rounds in a row without a split, after which there is nothing left to learn.
MAX_IDLE = 20
BINNING_ROWS = 100_000
#: Prediction numbers the leaves and the bins in 16 bits.
MAX_PARTS = 2**15 - 1


class BoostingClassifier(MatrixClassifier):
    """Gradient-boosted trees. In a study, the number of rounds is chosen on validation rows.

    Parameters
    ----------
    n_rounds : int, default=100
        The rounds of a plain ``fit``.
    max_rounds : int, default=1000
        The most that early stopping may choose.
    learning_rate : float, default=0.1
    num_leaves : int, default=16
    min_child_samples : int, default=10
    reg_lambda : float, default=1.0
        The L2 penalty on the values of leaves.
    subsample, colsample : float, default=1.0, 0.7
        The shares of the rows and of the columns that each tree sees.
    extra_trees : bool, default=False
        Try one random threshold for each column, which makes the fitted function smoother.
    max_bin : int, default=63
    random_state : int, default=0

    Examples
    --------
    >>> X = [[x] for x in range(100)]
    >>> BoostingClassifier().fit(X, [x > 59 for (x,) in X]).predict([[10], [90]]).tolist()
    [False, True]
    """

    trees_: BoostedTrees

    def __init__(
        self,
        *,
        n_rounds: int = 100,
        max_rounds: int = 1000,
        learning_rate: float = 0.1,
        num_leaves: int = 16,
        min_child_samples: int = 10,
        reg_lambda: float = 1.0,
        subsample: float = 1.0,
        colsample: float = 0.7,
        extra_trees: bool = False,
        max_bin: int = 63,
        random_state: int | None = 0,
    ) -> None:
        self.n_rounds = n_rounds
        self.max_rounds = max_rounds
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.reg_lambda = reg_lambda
        self.subsample = subsample
        self.colsample = colsample
        self.extra_trees = extra_trees
        self.max_bin = max_bin
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.trees_ = self.start(X, y, sample_weight).at(self.n_rounds).trees_
        return self

    def start(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> BoostingPath:
        """Bin the rows, and return the sequence of models that boosting will pass through."""
        if max(self.num_leaves, self.max_bin) > MAX_PARTS:
            raise ValueError(f"num_leaves and max_bin are at most {MAX_PARTS:,}.")
        matrix, labels, weights = self._training(X, y, sample_weight, np.float64)
        many = len(self.classes_) > 2
        settings = {
            "objective": "multiclass" if many else "binary",
            "num_class": len(self.classes_) if many else 1,
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            # A tiny table must still be split.
            "min_data_in_leaf": min(self.min_child_samples, max(len(labels) // 12, 1)),
            "lambda_l2": self.reg_lambda,
            "bagging_fraction": self.subsample if len(labels) * self.subsample >= 10 else 1,
            "bagging_freq": 1,
            "feature_fraction": self.colsample,
            "extra_trees": self.extra_trees,
            "max_bin": self.max_bin,
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
            "seed": self.random_state or 0,
            "force_col_wise": True,
            # In MB. Several fits wait to be resumed, each with its own histograms.
            "histogram_pool_size": 32,
            "deterministic": True,
            "num_threads": 1,
            "metric": "none",
            "verbose": -1,
        }
        rows = lightgbm.Dataset(matrix, labels, weight=weights, params=settings)
        if self.extra_trees:
            rows.set_reference(lightgbm.Dataset(_with_spare_bin(matrix), params=settings))
        return BoostingPath(self, lightgbm.Booster(settings, rows))

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._rows(X, np.float64)
        return softmax(self.trees_.margins(matrix))[:, : len(self.classes_)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BoostingPath:
    """The models after each round, computed as they are asked for.

    The trees depend on the training rows alone, so no answer depends on what was asked before.
    """

    def __init__(self, estimator: BoostingClassifier, booster: Booster) -> None:
        self.estimator, self._booster = estimator, booster
        self._grown = self._idle = 0

    def best_rounds(self, matrix: Floats, y: Integers, weights: Floats) -> int:
        """Return the rounds with the least log loss on these rows, looking ahead patiently."""
        known = np.isin(y, self.estimator.classes_)
        matrix, weights = np.ascontiguousarray(matrix[known]), weights[known]
        truth = np.arange(len(matrix)), np.searchsorted(self.estimator.classes_, y[known])
        margins: Floats | float = 0.0
        best, least, done = STEP, np.inf, 0
        patience = 2 / self.estimator.learning_rate
        while known.any() and done < min(self.estimator.max_rounds, 1.1 * best + patience):
            if self._grow(done + STEP) <= done:
                break
            step = self._booster.predict(matrix, done, STEP, raw_score=True, num_threads=1)
            margins = margins + np.reshape(step, (len(matrix), -1))
            done += STEP
            losses = -np.log(np.maximum(softmax(margins)[truth], 1e-15))
            # The margin ends the search on separable rows, whose loss falls for ever.
            if (loss := np.average(losses, weights=weights)) < least - 1e-4:
                best, least = done, loss
        return best

    def at(self, rounds: int) -> BoostingClassifier:
        """Return the fitted classifier after this many rounds, without the training rows."""
        self._grow(rounds)
        fitted = copy.copy(self.estimator)
        fitted.trees_ = BoostedTrees.parse(self._booster.model_to_string(num_iteration=rounds))
        return fitted

    def _grow(self, rounds: int) -> int:
        while self._grown < rounds and self._idle < MAX_IDLE:
            # A round's sample of rows and columns may allow no split where the next one does.
            self._idle = self._idle + 1 if self._booster.update() else 0
            self._grown = self._booster.current_iteration()
        return self._grown


def _with_spare_bin(matrix: Floats) -> Floats:
    """Return the rows to bin by, and one above them all.

    LightGBM's random thresholds never set a column's last bin apart, which would merge the top
    two values of every column that has few.
    """
    sample = matrix[:: -(-len(matrix) // BINNING_ROWS)]
    top = np.fmax.reduce(matrix, axis=0)
    return np.vstack([sample, top + np.abs(top) + 1])
