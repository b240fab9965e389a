"""The scikit-learn plumbing that our black boxes share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glassgap.learners.inputs import row_weights
from glassgap.readable.cells import Floats, Integers


class MatrixClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of numeric matrices that predicts its likeliest class."""

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of ``classes_``."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def _training(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, dtype: type
    ) -> tuple[NDArray[Any], Integers, Floats | None]:
        """Return the rows that have weight, their classes' positions, and weights of mean 1."""
        matrix, target = validate_data(self, X, y, **self._format(dtype))
        check_classification_targets(target)
        weights = None
        if sample_weight is not None:
            given = row_weights(sample_weight, len(target))
            kept = given > 0
            matrix, target, weights = matrix[kept], target[kept], given[kept] / given[kept].mean()
        self.classes_, labels = np.unique(target, return_inverse=True)
        return matrix, labels, weights

    def _rows(self, X: ArrayLike, dtype: type) -> NDArray[Any]:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **self._format(dtype))

    def _format(self, dtype: type) -> dict[str, Any]:
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        return {"dtype": dtype, "order": "C", "ensure_all_finite": finite}
