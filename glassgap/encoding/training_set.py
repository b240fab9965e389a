"""Training rows, with everything that trials and models can share computed once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.encoder import Encoder
from glassgap.encoding.features import encode
from glassgap.encoding.memory import reachable_arrays
from glassgap.encoding.ranks import Ranks
from glassgap.readable import Cells, Label
from glassgap.readable.cells import Floats, Integers

BLOCK_ROWS = 1024
#: The most rows that one row with soft labels becomes.
MAX_SOFT_CLASSES = 4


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
    blends : bool
        Whether a learner may mix those true labels into ``targets``. A surrogate that is there to
        explain its teacher may not.
    for_decisions : bool
        Whether the surrogate is judged on its decisions, so that a learner of a boundary does
        better on ``labels`` than on ``targets``.
    """

    cells: Cells
    labels: Integers
    weights: Floats
    classes: tuple[Label, ...]
    encoder: Encoder
    oracle: Callable[[Cells], Integers] | None = None
    targets: Floats | None = None
    real: TrainingSet | None = None
    blends: bool = False
    for_decisions: bool = False
    #: For a ``distinct`` set, the cells, labels and weights of the rows before they were merged.
    _unmerged: tuple[Cells, Integers, Floats] | None = field(default=None, init=False, repr=False)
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
            blends=False,  # The real rows no longer come first.
        )

    def shared[T](self, key: object, compute: Callable[[], T]) -> T:
        """Compute something once for all the trials and models that use this training set."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @property
    def nbytes(self) -> int:
        """The bytes of every array that this set holds, whatever has been computed from it too."""
        return sum(array.nbytes for array in reachable_arrays(self))

    @property
    def unmerged(self) -> tuple[Cells, Integers, Floats]:
        """The cells, labels and weights to count a model on, with every row by itself."""
        return self._unmerged or (self.cells, self.labels, self.weights)

    @property
    def hard(self) -> TrainingSet:
        """The same set without its soft labels."""
        if self.targets is None:
            return self
        return self.shared("hard", lambda: replace(self, targets=None))

    def blended(self, label_share: float) -> TrainingSet:
        """Return the set with this share of the true label in the soft labels of its real rows."""
        targets, real = self.targets, self.real
        if targets is None or real is None or not (self.blends and label_share):
            return self

        def blend() -> TrainingSet:
            mixed = targets.copy()
            mixed[: len(real)] *= 1 - label_share
            mixed[np.arange(len(real)), real.labels] += label_share
            return replace(self, targets=mixed, blends=False)

        return self.shared(("blended", label_share), blend)

    @cached_property
    def distinct(self) -> TrainingSet:
        """The same set with equal rows merged by weight, in a canonical order.

        A row with soft labels becomes one weighted row for each class, so a learner that takes
        weights minimises its expected loss under them.
        """
        values = np.ascontiguousarray(self.cells.values)
        pattern = np.zeros(len(self), dtype=np.intp)
        if values.size:
            keys = values.view(np.dtype((np.void, values[0].nbytes))).ravel()
            order = np.argsort(keys)
            # Neighbours are compared in blocks, since a sorted copy of a wide table is large.
            for start in range(1, len(order), BLOCK_ROWS):
                block = keys[order[start - 1 : start + BLOCK_ROWS]]
                pattern[order[start : start + BLOCK_ROWS]] = block[1:] != block[:-1]
            pattern[order] = pattern[order].cumsum()
        mass = self.weights[:, None] * (1 if self.targets is None else _sparse(self.targets))
        rows, labels = np.nonzero(mass)
        weights, labels = mass[rows, labels], self.labels[rows] if self.targets is None else labels
        cases = pattern[rows] * len(self.classes) + labels
        _, first, group = np.unique(cases, return_index=True, return_inverse=True)
        merged = replace(
            self,
            cells=replace(self.cells, values=self.cells.values.T.take(rows[first], axis=1).T),
            labels=labels[first],
            weights=totals(group, weights),
            targets=None,
        )
        if self.targets is None:
            object.__setattr__(merged, "_unmerged", self.unmerged)
        return merged

    @cached_property
    def balanced_weights(self) -> Floats:
        """The weights, scaled within each class so that the classes weigh the same."""
        sizes = totals(self.labels, self.weights)
        return self.weights / sizes[self.labels] * sizes.sum() / np.count_nonzero(sizes)

    @cached_property
    def directions(self) -> Integers:
        """For each feature of ``ordered``: 1 if risk must not fall with it, -1 not rise, or 0."""
        two_classes = len(self.classes) == 2
        return np.array([f.direction * two_classes for f in self.encoder.ordered], dtype=np.intp)

    @cached_property
    def dense(self) -> Floats:
        """The matrix of ``encoder.dense``."""
        return encode(self.encoder.dense, self.cells)

    @cached_property
    def ordered(self) -> Floats:
        """The matrix of ``encoder.ordered``. To test a few features, :meth:`feature` holds less."""
        return encode(self.encoder.ordered, self.cells)

    def feature(self, j: int) -> Floats:
        """Return one column of ``ordered``."""
        return self.shared(("feature", j), lambda: self.encoder.ordered[j].values(self.cells))

    @cached_property
    def ranks(self) -> Ranks:
        """``ordered`` as ranks, for scikit-learn's trees."""
        return Ranks(self.encoder.ordered, self.cells)


def _sparse(targets: Floats) -> Floats:
    """Keep each row's likeliest classes, and give the rest's share to one of them, drawn fairly."""
    if targets.shape[1] <= MAX_SOFT_CLASSES:
        return targets
    rest = targets.copy()
    likeliest = np.argsort(-targets, axis=1, kind="stable")[:, : MAX_SOFT_CLASSES - 1]
    np.put_along_axis(rest, likeliest, 0, axis=1)
    sparse, below = targets - rest, rest.cumsum(axis=1)
    drawn = np.random.default_rng(0).random((len(rest), 1)) * below[:, -1:]
    sparse[np.arange(len(rest)), (below >= drawn).argmax(axis=1)] += below[:, -1]
    return sparse


def totals(groups: NDArray[np.integer], weights: Floats, length: int = 0) -> Floats:
    """Sum the weights within each group."""
    return np.asarray(np.bincount(groups, weights, length), dtype=float)
