"""One variable's bins, under all the rules that make them fit to sign."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glassgap.learners.points_table.segments import DOWN, FREE, PEAK, UP, VALLEY, segment
from glassgap.learners.points_table.variables import Variable
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.wording import MAX_LIST_WIDTH

#: The log-likelihood by which a turn in the event rates must beat the better single direction.
TURN_EVIDENCE = 5.0
#: The characters that the quoted levels of one bin may take up.
LINE = MAX_LIST_WIDTH + 2
#: What naming one more level costs, as a share of the price of a bin.
NAME_PRICE = 0.2
NEUTRAL = -1


@dataclass(frozen=True, eq=False)
class Steps:
    """A step function on a variable's slots.

    Attributes
    ----------
    bins : ndarray of shape (slots,)
        Each slot's bin, or ``NEUTRAL`` where it takes the average value.
    values : ndarray of shape (outputs, slots)
        Log-odds.
    """

    bins: Integers
    values: Floats

    @property
    def n_bins(self) -> int:
        return int(self.bins.max()) + 1


@dataclass(frozen=True, eq=False)
class Binner:
    """Bins one variable, where each bin must save ``price`` in log-likelihood."""

    variable: Variable
    max_bins: int
    price: float

    def steps(self, sums: Floats, curvatures: Floats) -> Steps:
        """Fit the values ``sums / curvatures``, both of shape (outputs, slots), by least squares."""
        variable = self.variable
        bins = np.full(len(variable.rows), NEUTRAL)
        if variable.is_nominal:
            apart = variable.ordinary + 1
            bins[:apart] = self._pool(sums[:, :apart], curvatures[:, :apart])
        else:
            apart = variable.ordinary
            bins[:apart] = self._cut(sums[:, :apart], curvatures[:, :apart])
        own = apart + np.flatnonzero(~variable.neutral[apart:])
        pooled = int(bins.max()) + 1
        bins[own] = pooled + np.arange(len(own))
        members = bins[:, None] == np.arange(pooled + len(own))
        values = (sums @ members / (curvatures @ members + 1e-9))[:, bins]
        weights = variable.weights * (bins != NEUTRAL)
        values[:, bins == NEUTRAL] = (values @ weights / (weights.sum() + 1e-9))[:, None]
        return Steps(bins, values)

    @cached_property
    def _counts(self) -> Floats:
        """The counts whose rates the points must follow; none beyond two classes."""
        counts = self.variable.counts
        return counts if len(counts) == 2 else counts[:0]

    @cached_property
    def _courses(self) -> int:
        variable = self.variable
        if variable.column.direction == "free" or len(variable.counts) > 2:
            return FREE
        if variable.column.direction:
            return UP if variable.column.direction == "up" else DOWN
        if variable.ordinary < 3:
            return UP | DOWN
        # The arcsine gives every rate the same variance, so squares measure the likelihood.
        counts = variable.counts[:, : variable.ordinary]
        weights = counts.sum(axis=0, keepdims=True)
        sums = 2 * weights * np.arcsin(np.sqrt((counts[1] + 0.25) / (weights + 0.5)))
        prices = np.ones(variable.ordinary - 1)
        straight, peak, valley = (
            self._segment(sums, weights, counts[:0], prices, courses)[1]
            for courses in (UP | DOWN, PEAK, VALLEY)
        )
        turn = PEAK if peak > valley else VALLEY
        return UP | DOWN | (turn if max(peak, valley) > straight + TURN_EVIDENCE else 0)

    def _segment(
        self, sums: Floats, curvatures: Floats, counts: Floats, prices: Floats, courses: int
    ) -> tuple[Integers, float]:
        variable, size = self.variable, sums.shape[1]
        most = size if variable.column.bins else min(self.max_bins, size)
        sums, curvatures, counts = map(np.ascontiguousarray, (sums, curvatures, counts))
        rows = variable.rows[:size]
        return segment(sums, curvatures, rows, counts, prices, variable.min_rows, most, courses)

    def _cut(self, sums: Floats, curvatures: Floats) -> Integers:
        column, size = self.variable.column, sums.shape[1]
        if self.variable.rows[:size].sum() < self.variable.min_rows:
            return np.full(size, NEUTRAL)
        prices = np.full(size - 1, 0.0 if column.bins else self.price)
        bins, _ = self._segment(sums, curvatures, self._counts[:, :size], prices, self._courses)
        if column.required and not bins.any():
            bins, _ = self._segment(
                sums, curvatures, self._counts[:0, :size], prices, self._courses
            )
        return bins

    def _pool(self, sums: Floats, curvatures: Floats) -> Integers:
        """Group levels. The last slot holds all other levels, and those not worth naming join it."""
        variable, size = self.variable, sums.shape[1]
        curvatures = curvatures + 1e-9
        mean = sums.sum(axis=1, keepdims=True) / curvatures.sum(axis=1, keepdims=True)
        sums = sums - mean * curvatures
        effects = sums / curvatures
        worth = (sums * effects).sum(axis=0) / 2
        if len(effects) == 1:
            place = effects[0]
        else:
            place = (
                np.linalg.svd(sums / np.sqrt(curvatures), full_matrices=False)[0][:, 0] @ effects
            )
        lengths = np.array([*(len(level) + 4 for (level,) in variable.levels), 0])
        named = np.arange(size) < size - 1
        if lengths.sum() > LINE:
            named &= worth > NAME_PRICE * self.price
        while True:
            bins = self._group(sums, curvatures, place, named)
            listed = named & (bins != bins[-1])
            too_long = np.flatnonzero(np.bincount(bins[listed], lengths[listed]) > LINE)
            dropped = False
            for long_bin in too_long:
                members = np.flatnonzero(bins == long_bin)
                members = members[np.argsort(-worth[members] / lengths[members], kind="stable")]
                beyond = members[1:][lengths[members].cumsum()[1:] > LINE]
                # Half at a time, since the others may then regroup and fit.
                named[beyond[len(beyond) // 2 :]] = False
                dropped |= bool(len(beyond))
            if not dropped:
                return bins

    def _group(self, sums: Floats, curvatures: Floats, place: Floats, named: Mask) -> Integers:
        variable, size = self.variable, len(named)
        rows, rest = variable.rows[:size], ~named
        place = np.where(named, place, place[rest] @ rows[rest] / (rows[rest].sum() + 1e-9))
        _, position = np.unique(place, return_inverse=True)
        members = (position[:, None] == np.arange(position.max() + 1)).astype(float)
        count = members.shape[1]
        bins, _ = segment(
            sums @ members,
            curvatures @ members,
            rows @ members,
            self._counts[:, :size] @ members,
            np.full(count - 1, self.price),
            variable.min_rows,
            min(self.max_bins, count),
            FREE,
        )
        return bins[position]
