"""The scikit-learn plumbing that our black boxes share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glassgap.readable.cells import Floats, Integers


class MatrixClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of finite matrices that predicts its likeliest class."""

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of ``classes_``."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def _training(self, X: ArrayLike, y: ArrayLike, dtype: type) -> tuple[NDArray[Any], Integers]:
        matrix, y = validate_data(self, X, y, dtype=dtype, order="C")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return matrix, labels

    def _rows(self, X: ArrayLike, dtype: type) -> NDArray[Any]:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=dtype, order="C")
