"""Prebinning: each column as a few dozen slots, from which its bins are later put together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.training_set import TrainingSet, totals
from glassgap.errors import InputError
from glassgap.learners.points_table.thresholds import locate, round_thresholds
from glassgap.readable import Cells, Column
from glassgap.readable.cells import Floats, Mask

Slots = NDArray[np.uint8]

#: The most ordinary slots. Of a category without an order, only the commonest levels get one.
MAX_LEVELS = 60
#: A bin needs this share of the rows, within these bounds; a tiny table asks for less.
MIN_SHARE, MIN_ROWS, ENOUGH_ROWS = 0.01, 30, 500
#: Quantiles come from at most this many rows.
QUANTILE_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class Variable:
    """A prebinned column.

    The first ``ordinary`` slots are intervals, or runs of levels. Each special code of a number
    follows, or one slot for all other levels of a category. The last slot is the blank.

    Attributes
    ----------
    digits : ndarray of shape (ordinary - 1,)
        How far from round each threshold is.
    slots : ndarray of shape (rows,)
    rows : ndarray of shape (slots,)
    counts : ndarray of shape (classes, slots)
        The weight of each class, by the true labels.
    """

    column: Column
    thresholds: Floats
    digits: Floats
    levels: tuple[tuple[str, ...], ...]
    slots: Slots
    rows: Floats
    counts: Floats
    min_rows: float

    @property
    def is_nominal(self) -> bool:
        return self.column.kind == "category" and not self.column.order

    @property
    def ordinary(self) -> int:
        return len(self.thresholds) + 1 if self.column.kind == "number" else len(self.levels)

    @property
    def pooled(self) -> int:
        """How many of the first slots may share bins; each later one stands apart."""
        return self.ordinary + self.is_nominal

    @cached_property
    def weights(self) -> Floats:
        return self.counts.sum(axis=0)

    @cached_property
    def neutral(self) -> Mask:
        """Which of the blank, codes and other levels get the average points."""
        neutral = self.rows < self.min_rows
        neutral[: self.ordinary] = False
        neutral[-1] |= self.column.neutral_blank
        return neutral

    @property
    def can_split(self) -> bool:
        """Whether the rows can fall into two bins of their own."""
        rows = self.rows[~self.neutral]
        return len(rows) > 1 and bool(rows.sum() - rows.max() >= self.min_rows)


@dataclass(frozen=True, eq=False)
class Prebinned:
    """The real rows of a training set, prebinned.

    Attributes
    ----------
    weights : ndarray
        Scaled so that their sum is the effective number of rows.
    """

    variables: tuple[Variable, ...]
    weights: Floats

    @classmethod
    def of(cls, real: TrainingSet) -> Prebinned:
        return real.shared(cls, lambda: cls._build(real))

    @classmethod
    def _build(cls, real: TrainingSet) -> Prebinned:
        weights = copies = real.weights
        # Whole weights are copies of rows. Others are relative, and add no rows (Kish, 1965).
        if (weights != weights.round()).any():
            weights, copies = weights * (weights.sum() / (weights @ weights)), np.sign(weights)
        total = copies.sum()
        min_rows = float(
            max(5, min(total // 10, np.clip(MIN_SHARE * total, MIN_ROWS, ENOUGH_ROWS)))
        )
        # A random sample, since every n-th row of a panel may hold only some of its periods.
        sample = np.flatnonzero(copies)
        if len(sample) > QUANTILE_ROWS:
            sample = np.sort(np.random.default_rng(0).choice(sample, QUANTILE_ROWS, replace=False))
        sampled = real.take(sample) if len(sample) < len(real) else real
        sampled_copies = copies[sample] * (total / copies[sample].sum())
        variables = []
        for column in real.encoder.columns:
            thresholds = np.empty(0)
            levels: tuple[tuple[str, ...], ...] = ()
            if column.kind == "number":
                thresholds, digits = _thresholds(sampled, column, sampled_copies, min_rows)
                slots = locate(
                    np.ascontiguousarray(real.cells[column.name]),
                    thresholds,
                    np.array(column.codes, dtype=float),
                )
                size = len(thresholds) + len(column.codes) + 2
            else:
                levels, slots = _level_slots(real.cells, column)
                size, digits = len(levels) + 2, np.zeros(max(len(levels) - 1, 0))
            counts = totals(real.labels * size + slots, weights, size * len(real.classes))
            rows = np.bincount(slots, copies, size).astype(float)
            variable = Variable(
                column, thresholds, digits, levels, slots, rows, counts.reshape(-1, size), min_rows
            )
            if variable.can_split or column.required:
                variables.append(variable)
        return cls(tuple(variables), weights)


def stabilised(rates: Floats) -> Floats:
    """Transform event rates so that the variance of each is one over its rows."""
    return 2 * np.arcsin(np.sqrt(rates))


def _thresholds(
    sample: TrainingSet, column: Column, copies: Floats, min_rows: float
) -> tuple[Floats, Floats]:
    if max(len(column.bins), len(column.codes)) > MAX_LEVELS:
        raise InputError(
            f"Column {column.name!r} has {len(column.bins)} thresholds and {len(column.codes)} "
            f"special codes. A points table takes at most {MAX_LEVELS} of each."
        )
    if column.bins:
        thresholds = np.unique(np.array(column.bins, dtype=float))
        return thresholds, np.zeros(len(thresholds))
    rows = sample.cells.ordinary(column)
    values = sample.cells[column.name]
    return round_thresholds(values[rows], sample.labels[rows], copies[rows], min_rows)


def _level_slots(cells: Cells, column: Column) -> tuple[tuple[tuple[str, ...], ...], Slots]:
    names = cells.levels[column.name]
    positions = cells.lookup(column.name, range(len(names)), len(names))
    if column.order:
        run = -(-len(column.order) // MAX_LEVELS)
        levels = tuple(column.order[i : i + run] for i in range(0, len(column.order), run))
    else:
        rows = dict(zip(names, np.bincount(positions, minlength=len(names)).tolist(), strict=False))
        commonest = sorted(column.levels, key=lambda level: -rows[level])[:MAX_LEVELS]
        levels = tuple((level,) for level in commonest)
    slot = {level: i for i, run_of_levels in enumerate(levels) for level in run_of_levels}
    slots = [*(slot.get(name, len(levels)) for name in names), len(levels) + 1]
    return levels, np.array(slots, dtype=np.uint8)[positions]
