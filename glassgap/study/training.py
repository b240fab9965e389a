"""One dataset's training rows and folds: all that tuning is allowed to see."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.readable import Cells, Label
from glassgap.readable.cells import Floats, Integers
from glassgap.study.definition import Study
from glassgap.study.splits import Fold, Splits, earliest, stratified_order
from glassgap.tables.table import Table

#: Stands for all the training rows wherever a fold is expected.
FINAL = -1


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows. Of two classes, 1 is the positive one."""

    cells: Cells
    labels: Integers

    def take(self, rows: Integers) -> Rows:
        return Rows(self.cells.take(rows), self.labels[rows])


@dataclass(frozen=True, eq=False)
class Training:
    """The training side of one split, and the samples that a worker has already made from it."""

    study: Study
    digest: str
    seed: int
    target: str
    classes: tuple[Label, ...]
    rows: Rows
    folds: list[Fold]
    per_round: int
    cache: dict = field(default_factory=dict, repr=False)

    def derived_seed(self, purpose: str) -> int:
        return zlib.crc32(f"{self.seed}/{purpose}".encode()) >> 1

    def count(self, fold: int, cap: int | None) -> int:
        """Return how many rows a model with this cap gets in a fold."""
        available = len(self.rows.labels if fold == FINAL else self.folds[fold][0])
        by_width = self.study.recipe.max_cells // max(len(self.rows.cells.columns), 1)
        return min(available, cap or available, max(by_width, 100))

    def fitting(self, fold: int) -> Rows:
        return self.rows if fold == FINAL else self.rows.take(self.folds[fold][0])

    def checking(self, fold: int, cap: int | None = None) -> Rows:
        return self.rows.take(earliest(self.folds[fold][1], self._places, cap))

    def sample(self, fold: int, cap: int | None) -> TrainingSet:
        """Return a fold's training rows or, beyond the cap, a stratified sample of them."""
        key = (fold, self.count(fold, cap))
        if key not in self.cache:
            available = np.arange(len(self.rows.labels)) if fold == FINAL else self.folds[fold][0]
            rows = self.rows.take(earliest(available, self._places, key[1]))
            self.cache[key] = TrainingSet.of(rows.cells, rows.labels, self.classes)
        return self.cache[key]

    @cached_property
    def _places(self) -> Floats:
        return stratified_order(self.rows.labels, self.derived_seed("sample"))


def divide(study: Study, table: Table, splits: Splits, seed: int) -> tuple[Training, Rows]:
    """Part the training rows from the test rows, so that not even a category's name is shared."""
    labels, classes = table.labels, table.classes
    if table.positive == 0:
        labels, classes = 1 - labels, classes[::-1]
    train, test = (
        Rows(Cells.from_frame(table.features.iloc[rows], table.columns), labels[rows])
        for rows in (splits.train, splits.test)
    )
    training = Training(
        study, table.digest, seed, table.target, classes, train, splits.folds, splits.per_round
    )
    return training, test
