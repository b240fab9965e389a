"""A one-layer perceptron with a budget of steps rather than of epochs."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neural_network import MLPClassifier

from glassgap.learners.matrix import MatrixClassifier
from glassgap.readable.cells import Floats

BATCH_ROWS = 200


class NetworkClassifier(MatrixClassifier):
    """scikit-learn's MLP in single precision, trained by Adam.

    Parameters
    ----------
    hidden : int, default=64
        Units of the one hidden layer.
    alpha : float, default=1e-4
        The L2 penalty.
    learning_rate : float, default=0.01
    max_epochs : int, default=200
    max_steps : int, default=1000
        Mini-batches in all, so that cost does not grow with the table. Ten epochs are always
        allowed.
    random_state : int, default=0

    Examples
    --------
    >>> X = [[x / 10] for x in range(-20, 20)]
    >>> NetworkClassifier().fit(X, [x > 0 for (x,) in X]).predict([[-1], [1]]).tolist()
    [False, True]
    """

    def __init__(
        self,
        *,
        hidden: int = 64,
        alpha: float = 1e-4,
        learning_rate: float = 0.01,
        max_epochs: int = 200,
        max_steps: int = 1000,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.max_steps = max_steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        matrix, labels, weights = self._training(X, y, sample_weight, np.float32)
        # Equal batches: a last batch of a few rows would jolt the weights at the end of each epoch.
        batches = -(-len(labels) // BATCH_ROWS)
        # Shuffled once: scikit-learn's shuffling of every epoch costs as much as a small step.
        order = np.random.RandomState(self.random_state).permutation(len(labels))
        self.network_ = MLPClassifier(
            (self.hidden,),
            alpha=self.alpha,
            learning_rate_init=self.learning_rate,
            batch_size=-(-len(labels) // batches),
            max_iter=min(self.max_epochs, max(10, self.max_steps // batches)),
            shuffle=False,
            random_state=self.random_state,
        ).fit(matrix[order], labels[order], None if weights is None else weights[order])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        # In double precision, a row's answer does not depend on the rows beside it.
        matrix = self._rows(X, np.float64)
        return self.network_.predict_proba(matrix)[:, : len(self.classes_)]
