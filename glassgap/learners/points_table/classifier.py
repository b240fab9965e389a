"""The scikit-learn estimator."""

from collections.abc import Sequence

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.errors import InputError
from glassgap.learners.base import ReadableClassifier, constant
from glassgap.learners.points_table.binning import Binner
from glassgap.learners.points_table.projection import project
from glassgap.learners.points_table.reference import Reference, fit_reference
from glassgap.learners.points_table.selection import Selector
from glassgap.learners.points_table.table import as_table
from glassgap.learners.points_table.variables import Prebinned
from glassgap.readable import Model

#: The reference model holds this many variables, or more for a very large size limit.
CANDIDATES = 21
#: A bin must save this log loss, kept within these shares of what the reference model saves.
PRICE, PRICE_SHARES = 0.4, np.array([2e-4, 6e-4])
#: A teacher's probabilities are less noisy than labels, and need this much of their smoothing.
SOFT_SMOOTHING = 0.3
#: The share of the true label that a surrogate mixes into them, unless it explains a champion.
LABEL_SHARE = 0.7


class PointsTableClassifier(ReadableClassifier):
    """A points table: a few variables, each cut into a few bins that carry whole points.

    A smooth additive model of all the variables is fitted first. The table's variables, round
    thresholds and groups of levels are then chosen to come as close to it as they can. A variable
    runs in one direction unless its event rates clearly show one turn, and from one bin to the
    next its points move as the event rate does.

    Parameters
    ----------
    max_size : int, default=7
        The most variables.
    max_bins : int, default=6
        The most bins of a variable, its blank and special codes apart. A bin beyond the fifth has
        to earn four times as much as the others.
    penalty : float, default=1.0
        A multiple of the log loss that a bin has to earn. Larger means a shorter table.
    smoothing : float, default=1.0
        How strongly the smooth model is shrunk towards no effect.

    Attributes
    ----------
    model_ : glassgap.readable.PointsTable

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> table = PointsTableClassifier(max_size=3).fit(X, y)
    >>> table.model_.size, bool(table.score(X, y) > 0.95)
    (3, True)
    """

    max_size: int
    honours = frozenset({"direction", "neutral_blank"})

    def __init__(
        self, *, max_size: int = 7, max_bins: int = 6, penalty: float = 1.0, smoothing: float = 1.0
    ) -> None:
        self.max_size = max_size
        self.max_bins = max_bins
        self.penalty = penalty
        self.smoothing = smoothing

    def learn(self, train: TrainingSet) -> Model:
        """Return the model for rows that are already encoded; the estimator is not changed."""
        return self._learn(train)

    def _learn(self, train: TrainingSet) -> Model:
        return self.learn_sizes(train, [self.max_size])[0]

    def learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Return a table for each size limit. Each holds the required columns, however small."""
        self._check(train)
        # Synthetic rows teach an additive model nothing that the real ones do not.
        real = train.real or train
        if not np.ptp(real.labels):
            return [constant(real) for _ in sizes]
        reference = self._reference(train, max(CANDIDATES, *sizes))
        price = self.penalty * float(np.clip(PRICE, *PRICE_SHARES * reference.explained))
        binners = [Binner(variable, self.max_bins, price) for variable in reference.variables]
        selector = Selector(reference, binners, len(train.cells.columns))
        models: list[Model] = []
        for size in sizes:
            chosen, start = selector.select(size)
            intercept, steps = project([binners[j] for j in chosen], start, reference)
            variables = [reference.variables[j] for j in chosen]
            table = as_table(variables, steps, intercept, train.classes)
            models.append(table.counted(real.cells, real.labels, real.weights))
        return models

    def _check(self, train: TrainingSet) -> None:
        if self.max_size < 1 or self.max_bins < 2 or self.penalty < 0 or self.smoothing <= 0:
            raise ValueError(
                "Expected max_size >= 1, max_bins >= 2, penalty >= 0 and smoothing > 0; got "
                f"{self.max_size}, {self.max_bins}, {self.penalty} and {self.smoothing}."
            )
        required = [column.name for column in train.cells.columns if column.required]
        if len(required) > self.max_size:
            raise InputError(
                f"{len(required)} columns are required ({', '.join(map(repr, required))}), but the "
                f"size limit is {self.max_size}. Raise the limit, or require fewer."
            )

    def _reference(self, train: TrainingSet, candidates: int) -> Reference:
        def fit() -> Reference:
            real, n_classes = train.real or train, len(train.classes)
            soft = train.blended(LABEL_SHARE).targets
            targets = np.eye(n_classes)[train.labels] if soft is None else soft
            targets = np.ascontiguousarray(targets[: len(real), int(n_classes == 2) :].T)
            smoothing = self.smoothing * (1 if soft is None else SOFT_SMOOTHING)
            return fit_reference(Prebinned.of(real), targets, candidates, smoothing)

        return train.shared((Reference, candidates, self.smoothing), fit)
