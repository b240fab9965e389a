"""Training rows, with everything that trials and models can share computed once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.encoder import Encoder, encode
from glassgap.readable import Cells, Label
from glassgap.readable.cells import Floats, Integers

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Weighted, labelled rows.

    Attributes
    ----------
    labels : ndarray
        Positions in ``classes``. Some classes may not occur.
    encoder : Encoder
        Fitted to real training rows, also where this set holds synthetic ones.
    oracle : callable or None
        For a surrogate, its teacher: it labels any rows with these columns.
    targets : ndarray of shape (rows, classes), or None
        Soft labels: the teacher's probabilities. ``labels`` then holds its decisions.
    real : TrainingSet or None
        For a distillation set, the real rows with their true labels. They are its first rows.
    """

    cells: Cells
    labels: Integers
    weights: Floats
    classes: tuple[Label, ...]
    encoder: Encoder
    oracle: Callable[[Cells], Integers] | None = None
    targets: Floats | None = None
    real: TrainingSet | None = None
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls,
        cells: Cells,
        labels: Integers,
        classes: tuple[Label, ...],
        weights: Floats | None = None,
    ) -> TrainingSet:
        """Make a training set of real rows, with an encoder of its own."""
        weights = np.ones(len(cells)) if weights is None else weights
        return cls(cells, labels, weights, classes, Encoder(cells, labels, weights))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Integers) -> TrainingSet:
        return replace(
            self,
            cells=self.cells.take(rows),
            labels=self.labels[rows],
            weights=self.weights[rows],
            targets=None if self.targets is None else self.targets[rows],
        )

    def shared(self, key: object, compute: Callable[[], T]) -> T:
        """Compute something once for all the trials and models that use this training set."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @cached_property
    def distinct(self) -> TrainingSet:
        """The same set with equal rows merged by weight, in a canonical order.

        A row with soft labels becomes one weighted row for each class, so a learner that takes
        weights minimises its expected loss under them.
        """
        if self.targets is not None:
            rows, labels = np.nonzero(self.targets)
            weights = self.weights[rows] * self.targets[rows, labels]
            return replace(self.take(rows), labels=labels, weights=weights, targets=None).distinct
        rows = np.flatnonzero(self.weights > 0)
        table = np.ascontiguousarray(np.column_stack([self.cells.values[rows], self.labels[rows]]))
        keys = table.view(np.dtype((np.void, table.shape[1] * table.itemsize))).ravel()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return replace(self.take(rows[first]), weights=totals(group, self.weights[rows]))

    @cached_property
    def dense(self) -> Floats:
        """The matrix of ``encoder.dense``."""
        return encode(self.encoder.dense, self.cells)

    @cached_property
    def ordered(self) -> Floats:
        """The matrix of ``encoder.ordered``."""
        return encode(self.encoder.ordered, self.cells)

    @cached_property
    def ranks(self) -> Ranks:
        """``ordered`` as ranks, for scikit-learn's trees."""
        return Ranks(self.ordered)


class Ranks:
    """A matrix as dense ranks. scikit-learn's trees work in float32, which blurs close numbers."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix: NDArray[np.float32] = np.empty(matrix.shape, dtype=np.float32, order="F")
        self.values: list[Floats] = []
        for j in range(matrix.shape[1]):
            values, self.matrix[:, j] = np.unique(matrix[:, j], return_inverse=True)
            self.values.append(values)

    def threshold(self, feature: int, rank: float) -> float:
        """Return the threshold on the values that splits them as ``ranks <= rank`` does."""
        below, above = self.values[feature][int(rank) : int(rank) + 2]
        return float(midpoint(below, above))


def totals(groups: NDArray[np.integer], weights: Floats, length: int = 0) -> Floats:
    """Sum the weights within each group."""
    return np.asarray(np.bincount(groups, weights, length), dtype=float)


def midpoint(below: Any, above: Any) -> Floats:
    """Return a threshold between two numbers, even when they are neighbouring floats."""
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below)
