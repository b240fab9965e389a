"""One variable of a points table: exclusive bins, each with whole points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .cells import Cells, Column, Floats, Integers, ModelError
from .conditions import Condition
from .reasons import describe
from .states import locate, split_states, within
from .wording import title


@dataclass(frozen=True)
class Bin:
    """The values that get ``points``: one number for two classes, else one for each class.

    ``counts`` are the training rows' weight in each class, and ``rows`` is their number.
    """

    condition: Condition
    points: tuple[int, ...] = ()
    counts: tuple[float, ...] = ()
    rows: int = 0

    @property
    def label(self) -> str:
        return self.condition.label

    @property
    def is_printed(self) -> bool:
        """False for a bin that holds nothing but a blank which training never saw."""
        return not (self.label == "missing" and self.condition.takes_unseen_blank)


@dataclass(frozen=True)
class Block:
    """A variable's bins.

    Raises
    ------
    ModelError
        Unless every amount or level, each special code and the blank fall in exactly one bin.
    """

    column: Column
    bins: tuple[Bin, ...]

    def __post_init__(self) -> None:
        name = self.column.name
        if others := {b.condition.column.name for b in self.bins} - {name}:
            raise ModelError(f"A bin of {name!r} tests another column, {others.pop()!r}.")
        for state, found in zip(self.states, self._bins_of_states, strict=True):
            if not found:
                raise ModelError(f"The bins of {name!r} leave a gap where {describe(state)}.")
            if len(found) > 1:
                raise ModelError(f"The bins of {name!r} overlap where {describe(state)}.")

    @cached_property
    def states(self) -> tuple[Condition, ...]:
        return split_states(self.column, [b.condition for b in self.bins])

    @cached_property
    def _bins_of_states(self) -> list[list[int]]:
        return [
            [position for position, b in enumerate(self.bins) if within(state, b.condition)]
            for state in self.states
        ]

    @property
    def title(self) -> str:
        return title(self.column)

    @property
    def points(self) -> Floats:
        """An array of shape (bins, 1 or classes)."""
        return np.array([b.points for b in self.bins], dtype=float)

    @property
    def state_points(self) -> Floats:
        """An array of shape (states, 1 or classes)."""
        return self.points[np.ravel(self._bins_of_states)]

    @property
    def shares(self) -> Floats:
        """Each bin's share of the training rows' weight; equal if they were never counted."""
        weights = np.array([sum(b.counts) for b in self.bins], dtype=float)
        return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))

    @property
    def blank_bin(self) -> Bin:
        return next(b for b in self.bins if b.condition.missing)

    def blank_effect(self, slope: float) -> float:
        """Give how far a blank with a bin of its own moves the log-odds from the other rows'."""
        blank = self.blank_bin
        others = np.where([b is blank for b in self.bins], 0, self.shares)
        if not self.column.blanks or blank.condition.has_ordinary or not others.any():
            return 0.0
        gap = np.array(blank.points) - others @ self.points / others.sum()
        return abs(slope) * float(np.ptp(gap) if len(gap) > 1 else abs(gap[0]))

    def route(self, cells: Cells) -> Integers:
        """Give the position of each row's bin."""
        return np.ravel(self._bins_of_states)[locate(self.column, self.states, cells)]
