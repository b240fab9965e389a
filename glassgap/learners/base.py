"""The scikit-learn face of every learner that ends as a readable model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from glassgap.encoding.training_set import TrainingSet
from glassgap.errors import InputError
from glassgap.learners.calibration import calibrate
from glassgap.learners.inputs import class_labels, is_frame, row_weights
from glassgap.learners.monotone import broken_directions
from glassgap.readable import Cells, Column, Leaf, Model, Tree
from glassgap.readable.cells import Floats
from glassgap.readable.model import decide
from glassgap.readable.parsing import as_pandas
from glassgap.tables.inference import infer_cells

#: The ``columns`` mapping of a columns file, or the file's path.
Stated = Mapping[Any, Any] | str | PathLike[str]
#: What a model is judged on: the class that it gives each row, or how it orders rows by risk.
Goal = Literal["decisions", "ranking"]


class ReadableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose whole fitted state is ``model_``, a model that a person can read.

    ``X`` may be a DataFrame of pandas or polars, with text categories and blanks; it is read as
    :func:`glassgap.compare` reads it. A subclass takes its size limit as ``max_size`` and writes
    :meth:`_learn`.

    Attributes
    ----------
    model_ : glassgap.readable.Model
    classes_ : ndarray
        The labels, sorted. Of two, the second is the positive class.
    """

    max_size: int | None
    #: What a user may state about a column and this learner guarantees: "direction" and
    #: "neutral_blank". It is not run on a table that states anything else.
    honours: ClassVar[frozenset[str]] = frozenset()
    #: As a surrogate, the share of the true label that it mixes into the teacher's probabilities.
    #: None is for a learner that needs the teacher's decisions instead.
    label_share: ClassVar[float | None] = None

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

    def _learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Do as :meth:`_learn` for each size limit. Learners that can share work override this."""
        return [clone(self).set_params(max_size=size)._learn(train) for size in sizes]

    def learn(self, train: TrainingSet) -> Model:
        """Return the model for rows that are already encoded; the estimator is not changed."""
        rows = self._rows(train)
        return self._checked(self._learn(rows)) if has_signal(rows) else constant(rows)

    def learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Return a model for each size limit."""
        rows = self._rows(train)
        return self._learn_sizes(rows, sizes) if has_signal(rows) else [constant(rows)] * len(sizes)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        columns: Stated | None = None,
    ) -> Self:
        """Learn the model.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            An array's columns are named x0, x1 and so on.
        y : array of shape (rows,)
            The classes. A target that looks continuous is refused.
        sample_weight : array of shape (rows,), optional
            Only their ratios matter. Where all are whole multiples of the smallest, they act as
            repeated rows; any others are scaled to a mean of one.
        columns : mapping or path, optional
            What you know about the columns: a columns file, or its ``columns`` mapping.

        Raises
        ------
        InputError
            If this learner cannot guarantee what ``columns`` states.
        """
        target = getattr(y, "name", None)
        self.classes_, labels = class_labels(y)
        frame = self._frame(X, reset=True)
        cells = infer_cells(frame, columns)
        check_consistent_length(cells.values, labels)
        if len(self.classes_) > 2 and not get_tags(self).classifier_tags.multi_class:
            raise InputError(  # The first sentence is the one that scikit-learn expects.
                f"Only binary classification is supported. The target has {len(self.classes_)} "
                "classes; use RipperClassifier or RuleLoEClassifier."
            )
        if reason := self.exclusion_reason(cells.columns, len(self.classes_)):
            raise InputError(f"{type(self).__name__} cannot be used here: {reason}.")
        weights = row_weights(sample_weight, len(labels))
        if not weights.all():
            rows = np.flatnonzero(weights)
            cells, labels, weights = cells.take(rows), labels[rows], weights[rows]
        train = TrainingSet.of(cells, labels, tuple(self.classes_.tolist()), weights)
        self.columns_: tuple[Column, ...] = train.encoder.columns
        self._names = [str(name) for name in frame.columns]
        model = self.learn(train)
        self.model_ = replace(model, target=target) if target and isinstance(target, str) else model
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each of ``classes_``."""
        cells = self._cells(X)
        return self.model_.probabilities(cells)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's class: by ``model_.cutoff`` for two classes, else the likeliest."""
        chosen = decide(self.predict_proba(X), self.model_.cutoff)
        return self.classes_[chosen]

    def _rows(self, train: TrainingSet) -> TrainingSet:
        if self.max_size is not None and self.max_size < 1:
            raise ValueError(f"max_size must be at least 1, not {self.max_size}.")
        if self.label_share is None or train.for_decisions:
            return train.hard.distinct
        return train.blended(self.label_share).distinct

    def _checked(self, model: Model) -> Model:
        if "direction" in self.honours and (broken := broken_directions(model)):
            names = ", ".join(repr(column.name) for column in broken)
            raise RuntimeError(f"{type(self).__name__} broke the stated direction of {names}.")
        return model

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if is_frame(X):
            frame = as_pandas(X)
            if any(isinstance(name, str) for name in frame.columns):
                frame = frame.rename(columns=str)  # scikit-learn refuses a mix of types.
            validate_data(self, frame, reset=reset, skip_check_array=True)
            return frame
        matrix = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        return pd.DataFrame(matrix).add_prefix("x")

    def _cells(self, X: ArrayLike) -> Cells:
        """Read the columns that the model uses, which are found by their position in training."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False).set_axis(self._names, axis=1)
        return Cells.from_frame(frame, self._needed_columns())

    def _needed_columns(self) -> tuple[Column, ...]:
        return self.model_.columns

    def __str__(self) -> str:
        return str(self.model_) if hasattr(self, "model_") else repr(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def has_signal(train: TrainingSet) -> bool:
    """Tell whether there are two classes to tell apart, and a column to do it with."""
    return bool(np.ptp(train.labels)) and bool(train.encoder.ordered)


def constant(train: TrainingSet) -> Tree:
    """Return the model that gives every row the class shares."""
    return counted(Tree(root=Leaf(), classes=train.classes), train)


def counted[Shape: Model](model: Shape, train: TrainingSet) -> Shape:
    """Give a bare model the rates of the rows that it was learnt from."""
    return cast(Shape, calibrate(model, *train.unmerged))


def weights_for(goal: Goal, train: TrainingSet) -> Floats:
    """Return the weights to choose splits by. ROC AUC values a small class like a large one."""
    if goal not in get_args(Goal):
        raise ValueError(f'goal is "decisions" or "ranking", not {goal!r}.')
    return train.balanced_weights if goal == "ranking" else train.weights
