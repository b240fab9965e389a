"""The experts of a league, fitted and asked as one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.tree import DecisionTreeClassifier

from glassgap.learners.league.growing import Problem
from glassgap.readable.cells import Floats, Integers


class Team(Protocol):
    """Fitted experts: a ``TreeBatch``, or :class:`Estimators`."""

    @property
    def members(self) -> list[Any]:
        """The experts, one by one."""

    @property
    def importances(self) -> Floats:
        """Of shape (experts, features), on any scale; zero for an expert that reports none."""

    def decisions(self, X: Floats) -> NDArray[Any]:
        """Return every expert's class position or number, of shape (experts, rows)."""

    def outputs(self, X: Floats, regions: Integers) -> Floats:
        """Return the probabilities or number of each row's own expert, as (rows, outputs)."""

    def take(self, kept: Integers) -> Self:
        """Keep some of the experts."""


@dataclass(frozen=True, eq=False)
class Estimators:
    """Any scikit-learn estimators as experts. ``classes`` is None in regression."""

    members: list[Any]
    classes: NDArray[Any] | None
    n_features: int

    @classmethod
    def fit(
        cls,
        experts: Sequence[Any],
        classes: NDArray[Any] | None,
        problem: Problem,
        row_sets: Sequence[Integers],
    ) -> Estimators:
        """Fit a copy of each expert to its rows; one that meets a single class becomes a leaf."""
        members = []
        for expert, rows in zip(experts, row_sets, strict=True):
            y = problem.y[rows]
            if classes is not None and not np.ptp(y) and not isinstance(expert, FrozenEstimator):
                expert = DecisionTreeClassifier()
            members.append(clone(expert).fit(problem.X[rows], y if classes is None else classes[y]))
        return cls(members, classes, problem.X.shape[1])

    @property
    def importances(self) -> Floats:
        none = np.zeros(self.n_features)
        return np.array([getattr(expert, "feature_importances_", none) for expert in self.members])

    def decisions(self, X: Floats) -> NDArray[Any]:
        answers = np.array([self._answer(expert, X) for expert in self.members])
        return answers[..., 0] if self.classes is None else answers.argmax(axis=2)

    def outputs(self, X: Floats, regions: Integers) -> Floats:
        outputs = np.empty((len(X), 1 if self.classes is None else len(self.classes)))
        for k in np.unique(regions):
            outputs[regions == k] = self._answer(self.members[k], X[regions == k])
        return outputs

    def take(self, kept: Integers) -> Self:
        return replace(self, members=[self.members[k] for k in kept])

    def _answer(self, expert: Any, X: Floats) -> Floats:
        if self.classes is None:
            return expert.predict(X).reshape(-1, 1)
        if hasattr(expert, "predict_proba"):
            return expert.predict_proba(X) @ (expert.classes_[:, None] == self.classes)
        return (expert.predict(X)[:, None] == self.classes).astype(float)
