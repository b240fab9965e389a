"""Labelled rows, as selection and evaluation take them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of one table. Classes are numbered from 0; of two, 1 is the positive one.

    Attributes
    ----------
    weights : ndarray
        Above zero; all 1 without ``--weight``.
    positions : ndarray
        Where each row is in its table.
    groups : ndarray or None
        Rows of one number stay on one side of every split.
    times : ndarray or None
        A number that orders the rows in time.
    segments : mapping
        Each row's level of every ``--segment`` column.
    scores : ndarray of shape (rows, classes), or None
        The probabilities that the user's own model gives.
    """

    cells: Cells
    labels: Integers
    weights: Floats
    positions: Integers
    groups: Integers | None = None
    times: Floats | None = None
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)
    scores: Floats | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def without_cells(self) -> Rows:
        """Return the same rows for judging predictions that are already made; they copy cheaply."""
        return replace(self, cells=Cells((), np.empty((len(self), 0))))

    def take(self, rows: Integers) -> Rows:
        """Return some of the rows, with no trace of the others, not even a level's name."""
        return Rows(
            self.cells.take(rows).compact(),
            self.labels[rows],
            self.weights[rows],
            self.positions[rows],
            None if self.groups is None else self.groups[rows],
            None if self.times is None else self.times[rows],
            {name: levels[rows] for name, levels in self.segments.items()},
            None if self.scores is None else self.scores[rows],
        )
