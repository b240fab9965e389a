"""L2 logistic regression, held to a few coefficients by stepwise selection."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.rounding import as_scorecard, standardised
from glassgap.learners.additive.stepwise import Stepwise
from glassgap.learners.base import ReadableClassifier
from glassgap.readable import Model
from glassgap.readable.cells import Floats

#: Beyond this many weights, Newton's method costs more than it saves.
NEWTON_WEIGHTS = 200


class LogisticClassifier(ReadableClassifier):
    """Logistic regression on standardised columns, with at most ``max_size`` coefficients.

    The columns are chosen by forward selection on the penalised likelihood, followed by sweeps
    that swap each for a better one. A category level or a blank is a coefficient of its own.

    Parameters
    ----------
    max_size : int or None, default=7
        None keeps every column.
    C : float, default=1.0
        The inverse of the L2 penalty, as in scikit-learn.
    penalty : float, default=0.0
        The log-likelihood that a coefficient has to earn to be kept.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> LogisticClassifier(max_size=3).fit(*load_breast_cancer(return_X_y=True)).model_.size
    3
    """

    honours = frozenset({"direction"})
    label_share = 0.5

    def __init__(self, *, max_size: int | None = 7, C: float = 1.0, penalty: float = 0.0) -> None:
        self.max_size = max_size
        self.C = C
        self.penalty = penalty

    def _learn(self, train: TrainingSet) -> Model:
        features = range(len(train.encoder.dense))
        if self.max_size is None and not train.directions.any():
            matrix = standardised(train, features)[0].T
            return as_scorecard(train, features, _library_fit(matrix, train, self.C))
        search, size = (
            Stepwise(train, 1 / self.C, self.penalty, None),
            self.max_size or len(features),
        )
        return search.scorecard(search.select(size), size)

    def _learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Search once at ``max_size``, then drop or add columns for the other sizes."""
        search = Stepwise(train, 1 / self.C, self.penalty, None)
        path = search.path(self.max_size or max(sizes), sizes)
        return [search.scorecard(path[size], size) for size in sizes]


def _library_fit(matrix: Floats, train: TrainingSet, C: float) -> Floats:
    """Fit scikit-learn's L2 model; return intercepts and weights as (1 + features, outputs)."""
    n_classes = len(train.classes)
    outputs = 1 if n_classes == 2 else n_classes
    solver = "newton-cholesky" if matrix.shape[1] * outputs <= NEWTON_WEIGHTS else "lbfgs"
    tolerance = 1e-4 / max(C, 1.0)  # The weaker the penalty, the flatter the optimum.
    model = LogisticRegression(alpha=1 / C, solver=solver, tol=tolerance, max_iter=60)
    model.fit(matrix, train.labels, train.weights)
    fitted = np.vstack([model.intercept_, model.coef_.T])
    if n_classes == 2:
        return fitted
    coefficients = np.zeros((len(fitted), n_classes))
    coefficients[0] = -30.0  # A class that training lacks gets no probability to speak of.
    coefficients[:, model.classes_] = (
        np.hstack([-fitted, fitted]) / 2 if len(fitted.T) == 1 else fitted
    )
    return coefficients
