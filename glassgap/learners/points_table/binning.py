"""One variable's bins, under all the rules that make them fit to sign."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glassgap.learners.points_table.levels import pool_levels
from glassgap.learners.points_table.segments import DOWN, FREE, PEAK, UP, VALLEY, Slotted, segment
from glassgap.learners.points_table.variables import Variable, stabilised
from glassgap.readable.cells import Floats, Integers

#: The log-likelihood of the event rates by which a turn must beat both directions to be allowed,
#: and by which one direction must beat the other to rule it out.
EVIDENCE = 6.0
#: What each digit beyond a round threshold costs, as a share of the price of a bin.
DIGIT_PRICE = 0.7
#: The standard errors by which a blank's event rate must differ from a bin's to order their points.
CLEAR_DIFFERENCE = 2.0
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
    """Bins one variable, where each bin must save ``price`` in log loss."""

    variable: Variable
    max_bins: int
    price: float

    def steps(self, sums: Floats, curvatures: Floats) -> Steps:
        """Fit ``sums / curvatures``, both of shape (outputs, slots), by least squares."""
        variable, pooled = self.variable, self.variable.pooled
        bins = np.full(len(variable.rows), NEUTRAL)
        if variable.rows[:pooled].sum() >= variable.min_rows:
            bins[:pooled] = self._pool(self._slotted(sums, curvatures))
        apart = pooled + np.flatnonzero(~variable.neutral[pooled:])
        first = int(bins.max()) + 1
        bins[apart] = first + np.arange(len(apart))
        members = bins[:, None] == np.arange(max(first + len(apart), 1))
        values = sums @ members / (curvatures @ members + 1e-9)
        if len(apart) and len(values) == 1:
            _follow_rates(values[0], variable.counts @ members, first)
        weights = variable.weights @ members
        average = values @ weights / (weights.sum() + 1e-9)
        # NEUTRAL is -1, and so picks the last column.
        return Steps(bins, np.column_stack([values, average])[:, bins])

    def _slotted(self, sums: Floats, curvatures: Floats) -> Slotted:
        variable, pooled = self.variable, self.variable.pooled
        counts = variable.counts if len(variable.counts) == 2 else variable.counts[:0]
        parts = (sums, curvatures, variable.rows, counts)
        return Slotted(*(np.ascontiguousarray(part[..., :pooled]) for part in parts))

    def _pool(self, slots: Slotted) -> Integers:
        column = self.variable.column
        if column.bins:
            price, max_bins = 0.0, len(slots.rows)
        else:
            price, max_bins = self.price, self.max_bins
        bins = self._search(slots, price, max_bins)
        # What the user has stated outranks the event rates, and a required column pays no price.
        if not bins.any() and (column.required or column.direction in ("up", "down")):
            if column.required and not column.bins:
                price, max_bins = 0.0, 2
            bins = self._search(slots._replace(counts=slots.counts[:0]), price, max_bins)
        return bins

    def _search(self, slots: Slotted, price: float, max_bins: int) -> Integers:
        variable = self.variable
        if variable.is_nominal:
            return pool_levels(variable, slots, price, max_bins)
        prices = price * (1 + DIGIT_PRICE * variable.digits)
        return segment(*slots, prices, variable.min_rows, max_bins, self._courses)[0]

    @cached_property
    def _courses(self) -> int:
        variable = self.variable
        if variable.column.direction == "free" or len(variable.counts) > 2:
            return FREE
        if variable.column.direction:
            return UP if variable.column.direction == "up" else DOWN
        if variable.ordinary < 3:
            return UP | DOWN
        weights = variable.weights[None]
        slots = self._slotted(weights * _event_rates(variable.counts), weights)
        prices = np.ones(variable.ordinary - 1)
        up, down, peak, valley = (
            segment(*slots, prices, variable.min_rows, self.max_bins, courses)[1]
            for courses in (UP, DOWN, PEAK, VALLEY)
        )
        if max(peak, valley) > max(up, down) + EVIDENCE:
            return UP | DOWN | (PEAK if peak > valley else VALLEY)
        return UP | DOWN if abs(up - down) < EVIDENCE else UP if up > down else DOWN


def _event_rates(counts: Floats) -> Floats:
    return stabilised((counts[1] + 0.25) / (counts.sum(axis=0) + 0.5))


def _follow_rates(values: Floats, counts: Floats, first: int) -> None:
    """Keep each bin from ``first`` on, a blank or a code, in order with the bins before it.

    Blanks in several columns often come together, and would otherwise get points that cancel.
    """
    rates, variances = _event_rates(counts), 1 / counts.sum(axis=0)
    for b in range(first, len(values)):
        z = (rates[b] - rates[:b]) / np.sqrt(variances[b] + variances[:b])
        low = values[:b][z > CLEAR_DIFFERENCE].max(initial=-np.inf)
        high = values[:b][z < -CLEAR_DIFFERENCE].min(initial=np.inf)
        values[b] = sorted([low, values[b], high])[1]
