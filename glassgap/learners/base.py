"""The scikit-learn face of every learner that ends as a readable model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.calibration import calibrate
from glassgap.readable import Cells, Column, Leaf, Model, Tree
from glassgap.readable.cells import Floats
from glassgap.readable.model import decide

#: What a model is judged on: the class that it gives each row, or how it orders rows by risk.
Goal = Literal["decisions", "ranking"]


class ReadableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose whole fitted state is ``model_``, a tree, rule list or scorecard.

    ``X`` may be a DataFrame with text categories and blanks. A subclass takes its size limit as
    ``max_size`` and writes :meth:`_learn`.
    """

    max_size: int | None
    #: What a user may state about a column and this learner guarantees: "direction" and
    #: "neutral_blank". It is not run on a table that states anything else.
    honours: ClassVar[frozenset[str]] = frozenset()

    @property
    def ends_readable(self) -> bool:
        """Whether, with these parameters, ``predict`` is exactly what :meth:`learn` returns."""
        return True

    def exclusion_reason(self, columns: Sequence[Column], n_classes: int) -> str:
        """Say why this learner cannot serve a table; the text is empty if it can.

        Parameters
        ----------
        columns : sequence of Column
            With what the user has stated about them.
        n_classes : int
        """
        if n_classes > 2 and not get_tags(self).classifier_tags.multi_class:
            return "it learns two classes only"
        directed = ", ".join(repr(c.name) for c in columns if c.direction in ("up", "down"))
        if directed and n_classes > 2:
            return f"the direction of {directed} has no meaning beyond two classes"
        if directed and "direction" not in self.honours:
            return f"it cannot guarantee the stated direction of {directed}"
        neutral = ", ".join(repr(c.name) for c in columns if c.neutral_blank)
        if neutral and "neutral_blank" not in self.honours:
            return f"it cannot give a blank in {neutral} the average points"
        return ""

    @abstractmethod
    def _learn(self, train: TrainingSet) -> Model:
        """Learn from distinct weighted rows, with at least two classes and one feature."""

    def learn(self, train: TrainingSet) -> Model:
        """Return the model for rows that are already encoded; the estimator is not changed."""
        if self.max_size is not None and self.max_size < 1:
            raise ValueError(f"max_size must be at least 1, not {self.max_size}.")
        return self._learn(train.distinct) if has_signal(train) else constant(train)

    def learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Return a model for each size limit. Learners that can share the work override this."""
        return [clone(self).set_params(max_size=size).learn(train) for size in sizes]

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the model. A weight counts as that many copies of its row."""
        target = getattr(y, "name", None)
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        cells = self._cells(X, reset=True)
        check_consistent_length(cells.values, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        classes = tuple(self.classes_.tolist())
        weights = _weights(sample_weight, len(labels))
        rows = np.flatnonzero(weights)
        model = self.learn(TrainingSet.of(cells.take(rows), labels[rows], classes, weights[rows]))
        self.model_ = replace(model, target=target) if isinstance(target, str) else model
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of ``classes_``."""
        check_is_fitted(self)
        return self.model_.probabilities(self._cells(X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's likeliest class."""
        chosen = decide(self.predict_proba(X))
        return self.classes_[chosen]

    def _cells(self, X: ArrayLike, *, reset: bool) -> Cells:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = X if hasattr(self, "feature_names_in_") else _named(X)
        else:
            matrix = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
            frame = _named(pd.DataFrame(matrix))
        if reset:
            cells = Cells.from_frame(frame)
            self.columns_: tuple[Column, ...] = cells.columns
            return cells
        return Cells.from_frame(
            frame.set_axis([c.name for c in self.columns_], axis=1), self.columns_
        )

    def __str__(self) -> str:
        return str(self.model_) if hasattr(self, "model_") else repr(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def has_signal(train: TrainingSet) -> bool:
    """Tell whether there are two classes to tell apart, and a column to do it with."""
    return bool(np.ptp(train.distinct.labels)) and bool(train.encoder.ordered)


def constant(train: TrainingSet) -> Model:
    """Return the model that gives every row the class shares."""
    return counted(Tree(root=Leaf(), classes=train.classes), train)


def counted(model: Model, train: TrainingSet) -> Model:
    """Give a bare tree or rule list the rates of the rows that it was learnt from."""
    return calibrate(model, train.cells, train.labels, train.weights)


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis([f"x{j}" for j in range(frame.shape[1])], axis=1)


def _weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; it needs {rows} numbers.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must not be negative, and not every weight may be zero.")
    return weights
