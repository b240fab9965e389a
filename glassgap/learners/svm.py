"""An RBF support vector machine whose kernel comes from one matrix product."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from glassgap.learners.matrix import MatrixClassifier
from glassgap.readable.cells import Floats
from glassgap.readable.logit import softmax

#: Kernel cells held at once while predicting.
BLOCK_CELLS = 1_000_000
#: libsvm's steps per training row. Only a badly over-fitted setting needs more.
STEPS_PER_ROW = 30


class KernelSVC(MatrixClassifier):
    """scikit-learn's SVC on a precomputed RBF kernel, which BLAS builds far faster than libsvm.

    ``predict_proba`` squashes the margins. It ranks rows and agrees with ``predict``, but it is
    not calibrated; a study calibrates it out of fold.

    Parameters
    ----------
    C : float, default=1.0
    gamma : float, default=1.0
    relative : bool, default=True
        Divide ``gamma`` by the total variance of the columns.
    balanced : bool, default=False
        Weigh the classes equally. Otherwise a rare class that overlaps the other is given up on,
        and its rows are ranked poorly.

    Examples
    --------
    >>> X = [[x / 10] for x in range(-20, 20)]
    >>> KernelSVC().fit(X, [x > 0 for (x,) in X]).predict([[-1], [1]]).tolist()
    [False, True]
    """

    def __init__(
        self, *, C: float = 1.0, gamma: float = 1.0, relative: bool = True, balanced: bool = False
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.relative = relative
        self.balanced = balanced

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        matrix, labels, weights = self._training(X, y, sample_weight, np.float64)
        self.gamma_ = self.gamma / ((matrix.var(axis=0).sum() or 1) if self.relative else 1)
        steps = max(STEPS_PER_ROW * len(labels), 20_000)
        balance = "balanced" if self.balanced else None
        self.svc_ = SVC(C=self.C, kernel="precomputed", class_weight=balance, max_iter=steps)
        self.svc_.fit(self._kernel(matrix, matrix), labels, weights)
        self.support_vectors_ = matrix[self.svc_.support_]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._rows(X, np.float64)
        step = max(1, BLOCK_CELLS // len(self.support_vectors_))
        margins = [self._margins(matrix[i : i + step]) for i in range(0, len(matrix), step)]
        return softmax(2 * np.vstack(margins))

    def _margins(self, matrix: Floats) -> Floats:
        svc, kernel = self.svc_, self._kernel(matrix, self.support_vectors_)
        if len(self.classes_) == 2:
            return kernel @ svc.dual_coef_.T + svc.intercept_
        full = np.zeros((len(matrix), svc.shape_fit_[0]))
        full[:, svc.support_] = kernel
        return svc.decision_function(full)

    def _kernel(self, rows: Floats, others: Floats) -> Floats:
        kernel = (rows * (2 * self.gamma_)) @ others.T
        kernel -= self.gamma_ * (rows**2).sum(axis=1)[:, None]
        kernel -= self.gamma_ * (others**2).sum(axis=1)
        # The floor avoids denormal numbers, which are many times slower.
        return np.exp(np.clip(kernel, -60, 0, out=kernel), out=kernel)
