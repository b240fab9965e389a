"""Training rows and their folds: all that a selection is allowed to see."""

import hashlib
import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.readable import Label
from glassgap.readable.cells import Integers
from glassgap.study.constraints import is_constrained, unconstrained
from glassgap.study.definition import Study
from glassgap.study.folds import Fold, Split, stratified_sample
from glassgap.study.worker_state import TRAINING_SETS
from glassgap.tables.rows import Rows

#: Stands for all the training rows wherever a fold is expected.
FINAL = -1


@dataclass(frozen=True, eq=False)
class Plan:
    """One or more selections on rows of one table, as they travel to a worker.

    Each selection sees only its own rows. They travel together so that a fit on the same rows is
    made once.
    """

    study: Study
    digest: str
    seed: int
    target: str
    classes: tuple[Label, ...]
    rows: Rows
    splits: tuple[Split, ...]

    @classmethod
    def of(
        cls,
        study: Study,
        digest: str,
        seed: int,
        target: str,
        classes: tuple[Label, ...],
        rows: Rows,
        splits: Sequence[Split],
    ) -> Plan:
        """Keep only the rows that some split trains on."""
        used = np.unique(np.concatenate([split.train for split in splits]))
        splits = [replace(split, train=np.searchsorted(used, split.train)) for split in splits]
        rows = replace(rows if len(used) == len(rows) else rows.take(used), segments={})
        return cls(study, digest, seed, target, classes, rows, tuple(splits))

    def training(self, index: int) -> Training:
        split = self.splits[index]
        rows = self.rows.take(split.train)
        about = (self.study, self.digest, self.seed, self.target, self.classes)
        return Training(*about, rows, split.folds, split.per_round)

    def row_sets(self, index: int) -> set[bytes]:
        """Identify each set of rows that a selection fits models to."""
        split = self.splits[index]
        positions = self.rows.positions[split.train]
        return {_digest(positions), *(_digest(positions[fold.train]) for fold in split.folds)}

    def trainings(self) -> Iterator[Training]:
        return map(self.training, range(len(self.splits)))


@dataclass(frozen=True, eq=False)
class Training:
    """The rows and folds of one selection."""

    study: Study
    digest: str
    seed: int
    target: str
    classes: tuple[Label, ...]
    rows: Rows
    folds: list[Fold]
    per_round: int
    _validation: dict[Hashable, Rows] = field(default_factory=dict, init=False, repr=False)

    def derived_seed(self, purpose: str) -> int:
        return zlib.crc32(f"{self.seed}/{purpose}".encode()) >> 1

    def count(self, fold: int, cap: int | None) -> int:
        """Return how many rows a model with this cap gets in a fold."""
        available = len(self.rows if fold == FINAL else self.folds[fold].train)
        by_width = self.study.recipe.max_cells // max(len(self.rows.cells.columns), 1)
        return min(available, cap or available, max(by_width, 100))

    def key(self, fold: int, cap: int | None) -> Hashable:
        """Identify the rows that a model gets, alike in every selection that has them."""
        return self.study.id, self.digest, self.seed, self.row_set(fold), self.count(fold, cap)

    def row_set(self, fold: int) -> bytes:
        return _digest(self.rows.positions[self.available(fold)])

    def all_rows(self, fold: int) -> Rows:
        """Return a fold's training rows."""
        return normalised(self.rows if fold == FINAL else self.rows.take(self.available(fold)))

    def train_rows(self, fold: int, cap: int | None) -> Rows:
        """Return a fold's training rows or, beyond the cap, a stratified sample of them."""
        return self._sampled(self.available(fold), self.count(fold, cap))

    def validation_rows(self, fold: int, cap: int | None = None) -> Rows:
        available = self.folds[fold].validation
        key = (fold, min(len(available), cap or len(available)))
        if key not in self._validation:
            self._validation[key] = self._sampled(available, key[1])
        return self._validation[key]

    def out_of_fold(self, folds: int | None = None) -> tuple[Rows, Integers]:
        """Return the validation rows of the first folds, one after another, and each row's fold."""
        parts = [fold.validation for fold in self.folds[:folds]]
        numbers = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return self.rows.without_cells().take(np.concatenate(parts)), numbers

    def training_set(self, fold: int, cap: int | None, *, constrained: bool = True) -> TrainingSet:
        """Encode :meth:`train_rows`, once for all the entries that a worker fits to them."""
        columns = self.rows.cells.columns
        lifted = not constrained and any(map(is_constrained, columns))

        def encode() -> TrainingSet:
            rows = self.train_rows(fold, cap)
            cells = rows.cells
            if lifted:
                cells = replace(cells, columns=tuple(map(unconstrained, columns)))
            return TrainingSet.of(cells, rows.labels, self.classes, rows.weights)

        return TRAINING_SETS.get((self.key(fold, cap), lifted), encode)

    def available(self, fold: int) -> Integers:
        return np.arange(len(self.rows)) if fold == FINAL else self.folds[fold].train

    def _sampled(self, available: Integers, count: int) -> Rows:
        sample = stratified_sample(self.rows.labels[available], count, self.derived_seed("sample"))
        return normalised(self.rows.take(available[sample]))


def _digest(positions: Integers) -> bytes:
    return hashlib.blake2b(positions.tobytes(), digest_size=16).digest()


def normalised(rows: Rows) -> Rows:
    """Give the weights a mean of 1, in single precision, so that their scale changes nothing."""
    weights = (rows.weights / rows.weights.mean()).astype(np.float32).astype(float)
    return replace(rows, weights=weights)
