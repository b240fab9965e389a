"""Turn fitted step functions into a points table: whole points, and a condition for each bin."""

from collections.abc import Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from glassgap.learners.points_table.binning import NEUTRAL, Steps
from glassgap.learners.points_table.variables import Variable
from glassgap.readable import Bin, Block, Categories, Condition, Interval, Label, PointsTable
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import significant

#: About the highest total, as long as a point is worth log-odds within these bounds.
TOTAL_POINTS = 100
MIN_SLOPE, MAX_SLOPE = 0.02, 0.1


def as_table(
    variables: Sequence[Variable],
    steps: Sequence[Steps],
    intercept: Floats,
    classes: tuple[Label, ...],
) -> PointsTable:
    """Round to whole points from 0 up, keeping the average log-odds."""
    shifted = [_from_zero(step.values) for step in steps]
    highest = np.max(sum((values.max(axis=1) for values in shifted), start=np.zeros(1)))
    slope = significant(min(max(float(highest) / TOTAL_POINTS, MIN_SLOPE), MAX_SLOPE), 2)
    blocks = []
    for variable, step, values in zip(variables, steps, shifted, strict=True):
        bins, points = _final_bins(variable, step.bins, np.rint(values / slope).astype(int))
        shares = variable.weights / variable.weights.sum()
        intercept = intercept + (step.values - slope * points) @ shares
        if bins.any() or variable.column.required:
            blocks.append(_block(variable, bins, points))
    # The variable that moves the total most comes first.
    spread = {v.column.name: -_spread(v, s.values) for v, s in zip(variables, steps, strict=True)}
    blocks.sort(key=lambda block: spread[block.column.name])
    intercept = intercept - intercept.mean() * (len(intercept) > 1)
    return PointsTable(
        blocks=tuple(blocks),
        intercept=tuple((intercept.round(3) + 0.0).tolist()),
        slope=slope,
        classes=classes,
    )


def _from_zero(values: Floats) -> Floats:
    values = values - values.min(axis=1, keepdims=True)
    return values - values.min(axis=0) if len(values) > 1 else values


def _spread(variable: Variable, values: Floats) -> float:
    shares = variable.weights / variable.weights.sum()
    return float(((values - (values @ shares)[:, None]) ** 2 @ shares).sum())


def _final_bins(
    variable: Variable, bins: Integers, points: NDArray[np.int_]
) -> tuple[Integers, NDArray[np.int_]]:
    """Merge neighbours with equal points, and give each neutral slot a bin."""
    bins, points, ordinary = bins.copy(), points.copy(), variable.ordinary
    while (b := _bin_to_merge(variable, bins, points)) is not None:
        bins[bins > b] -= 1
        merged = bins == b
        mean = np.average(points[:, merged], axis=1, weights=variable.weights[merged] + 1e-9)
        points[:, merged] = np.rint(mean)[:, None]
    if variable.column.bins:
        bins = np.where(bins == NEUTRAL, bins, bins + ordinary)
        bins[:ordinary] = np.arange(ordinary)
    if variable.column.neutral_blank or not variable.rows[-1] or (bins == NEUTRAL).all():
        bins[-1] = bins.max() + 1
    # Too few rows for points of their own: they join the bin that is nearest to the average.
    held = np.flatnonzero(bins != NEUTRAL)
    for slot in np.flatnonzero(bins == NEUTRAL):
        distance = ((points[:, held] - points[:, [slot]]) ** 2).sum(axis=0)
        nearest = held[np.lexsort((-variable.rows[held], distance))[0]]
        bins[slot], points[:, slot] = bins[nearest], points[:, nearest]
    if not variable.column.required and not np.ptp(points, axis=1).any():
        bins[:] = 0
    return bins, points - points.min(axis=1, keepdims=True)


def _bin_to_merge(variable: Variable, bins: Integers, points: NDArray[np.int_]) -> int | None:
    """Find a bin whose points equal the next one's or, after a merger at a turn, defy the rates."""
    members = bins[:, None] == np.arange(bins[: variable.pooled].max(initial=0) + 1)
    rises = np.diff(points[:, members.argmax(axis=0)])
    wrong = np.flatnonzero(~rises.any(axis=0))
    column = variable.column
    stated = column.required or column.direction in ("up", "down")
    if not len(wrong) and len(points) == 1 and not stated:
        counts = variable.counts @ members
        wrong = np.flatnonzero(rises[0] * np.diff(counts[1] / (counts.sum(axis=0) + 1e-9)) < 0)
    return int(wrong[0]) if len(wrong) else None


def _block(variable: Variable, bins: Integers, points: NDArray[np.int_]) -> Block:
    members = [np.flatnonzero(bins == b).tolist() for b in np.unique(bins)]
    describe = _interval if variable.column.kind == "number" else _categories
    return Block(
        variable.column,
        tuple(
            Bin(describe(variable, slots), tuple(points[:, slots[0]].tolist())) for slots in members
        ),
    )


def _interval(variable: Variable, slots: list[int]) -> Condition:
    column, ordinary = variable.column, variable.ordinary
    edges = [-inf, *variable.thresholds.tolist(), inf]
    amounts = [slot for slot in slots if slot < ordinary]
    low, high = (edges[amounts[0]], edges[amounts[-1] + 1]) if amounts else (inf, inf)
    codes = frozenset(code for k, code in enumerate(column.codes) if ordinary + k in slots)
    return Interval(column, len(variable.rows) - 1 in slots, low, high, codes)


def _categories(variable: Variable, slots: list[int]) -> Condition:
    others = variable.ordinary in slots
    runs = (run for slot, run in enumerate(variable.levels) if (slot in slots) != others)
    levels = frozenset(level for run in runs for level in run)
    return Categories(variable.column, variable.ordinary + 1 in slots, levels, others)
