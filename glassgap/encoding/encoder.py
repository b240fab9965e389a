"""Choose the features of each raw column, from the training rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np

from glassgap.encoding.features import Feature
from glassgap.readable import (
    Cells,
    Column,
)
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import shortest_between

#: A level with fewer training rows could single out a person, so it counts as an unseen one.
MIN_LEVEL_ROWS = 10
#: Only a column's commonest levels get features; the others count as unseen ones.
MAX_LEVELS = 40
#: The most levels that a threshold on the ranked levels names. Others lie at the overall rate.
MAX_NAMED_LEVELS = 6
#: Rows of the overall rate that each level's rate is shrunk with before the levels are ordered.
PRIOR_ROWS = 5.0


class Encoder:
    """Two views of the raw columns, fitted to one fold's training rows.

    ``dense`` is for models that add or measure distances: numbers with the median in place of
    blanks and codes, and a 0/1 flag for each blank, code and level.

    ``ordered`` is for models that test thresholds. A number with blanks or codes comes twice, with
    those below and above all its values, so that a test can send them either way. Levels are also
    ranked by their rate of each class, so that one threshold picks a set of them. The levels of an
    ordered category keep their own order instead, and in ``dense`` its flags are steps along it.
    """

    def __init__(self, cells: Cells, labels: Integers, weights: Floats) -> None:
        self._cells, self._labels, self._weights = cells, labels, weights

    @property
    def dense(self) -> tuple[Feature, ...]:
        return self._views[0]

    @property
    def ordered(self) -> tuple[Feature, ...]:
        return self._views[1]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The columns, with ``blanks``, ``flag`` and ``levels`` as the training rows have them."""
        return tuple(map(self._described, self._cells.columns))

    def _described(self, column: Column) -> Column:
        values = self._cells[column.name]
        column = replace(column, blanks=bool(np.isnan(values).any()))
        if column.kind == "number":
            amounts = values[self._cells.ordinary(column)]
            ones = np.count_nonzero(amounts == 1)
            flag = bool(0 < ones == np.count_nonzero(amounts) < len(amounts))
            whole = bool((np.rint(amounts).clip(0, 9999) == amounts).all())
            return replace(column, flag=flag, whole=whole)
        names = self._cells.levels[column.name]
        rows = np.bincount(self._positions(column), self._weights > 0)[: len(names)]
        levels = tuple(names[i] for i in np.flatnonzero(rows >= MIN_LEVEL_ROWS))
        # A stated direction binds every level of its order, however few rows have it.
        stated = column.direction in ("up", "down")
        order = tuple(level for level in column.order if stated or level in levels)
        return replace(column, levels=levels, order=order)

    def _positions(self, column: Column) -> Integers:
        """Give each row's position among the levels; a blank comes after them."""
        count = len(self._cells.levels[column.name])
        return self._cells.lookup(column.name, range(count), count)

    @cached_property
    def _views(self) -> tuple[tuple[Feature, ...], tuple[Feature, ...]]:
        dense: list[Feature] = []
        ordered: list[Feature] = []
        for given, column in zip(self._cells.columns, self.columns, strict=True):
            if np.isnan(self._cells[column.name]).all():
                continue
            if column.kind == "number":
                for_sums, for_tests = self._number(column)
            elif len(column.order) > 1:
                for_sums, for_tests = self._ordinal(column, given.order)
            else:
                for_sums, for_tests = self._category(column)
            dense += for_sums
            ordered += for_tests
        return tuple(dense), tuple(ordered)

    def _number(self, column: Column) -> tuple[list[Feature], list[Feature]]:
        raw = self._cells[column.name]
        ordinary = self._cells.ordinary(column)
        none = dict.fromkeys(column.codes, 0.0)
        flags = [Feature(column, 1.0, none, 0.0)] if column.blanks else []
        flags += [Feature(column, 0.0, none | {c: 1.0}, 0.0) for c in none if (raw == c).any()]
        seen, positions = np.unique(raw[ordinary], return_inverse=True)
        if len(seen) < 2:
            return flags, flags
        below = np.bincount(positions, self._weights[ordinary]).cumsum()
        low, middle, high = seen[np.searchsorted(below, below[-1] * np.array([0.48, 0.5, 0.52]))]
        # A scorecard prints the median, so a short number next to it stands in.
        median = shortest_between(low, np.nextafter(high, inf), near=middle)
        median = median if len(seen) > 2 else float(middle)

        def filled(value: float) -> Feature:
            return Feature(column, value, dict.fromkeys(none, value), seen=seen, rising=True)

        if not flags:
            return [filled(median)], [filled(median)]
        span = float(seen[-1] - seen[0])
        return [filled(median), *flags], [*flags, filled(seen[0] - span), filled(seen[-1] + span)]

    def _ordinal(
        self, column: Column, whole_order: tuple[str, ...]
    ) -> tuple[list[Feature], list[Feature]]:
        place = {level: float(i) for i, level in enumerate(whole_order)}
        lookup = {level: place[level] for level in column.order}
        names = self._cells.levels[column.name]
        places = self._cells.lookup(column.name, (place.get(n, np.nan) for n in names), np.nan)
        unnamed = places[~np.isin(places, list(lookup.values())) & ~np.isnan(places)]
        # Other levels go where the unnamed ones lie in the order, or else with the typical row.
        typical = unnamed if len(unnamed) else np.nan_to_num(places[~np.isnan(places)])
        middle = np.median(typical) if len(typical) else 0.0
        rest = min(lookup.values(), key=lambda value: abs(value - middle))
        flags = [Feature(column, 1.0, dict.fromkeys(lookup, 0.0), 0.0, pooled=True)] * column.blanks
        steps = [
            Feature(
                column,
                float(rest >= start),
                {level: float(value >= start) for level, value in lookup.items()},
                float(rest >= start),
                pooled=True,
                rising=True,
            )
            for start in list(lookup.values())[1 :: -(-len(lookup) // MAX_LEVELS)]
        ]
        blanks = (-1.0, float(len(whole_order))) if column.blanks else (rest,)
        ranked = [Feature(column, b, lookup, rest, pooled=True, rising=True) for b in blanks]
        return [*steps, *flags], [*flags, *ranked]

    def _category(self, column: Column) -> tuple[list[Feature], list[Feature]]:
        names, n_classes = self._cells.levels[column.name], self._labels.max() + 1
        cell = self._positions(column) * n_classes + self._labels
        sums = np.bincount(cell, self._weights, (len(names) + 1) * n_classes)
        counts = sums.astype(float).reshape(-1, n_classes)
        rows, named = counts[:-1].sum(axis=1), set(column.levels)
        by_weight = np.argsort(-rows, kind="stable").tolist()
        kept = [i for i in by_weight if names[i] in named][:MAX_LEVELS]
        pooled = len(kept) < int(np.count_nonzero(rows))
        none = {names[i]: 0.0 for i in kept}
        flags = [Feature(column, 1.0, none, 0.0, pooled=pooled)] if column.blanks else []
        # Of two levels and no blanks, the commoner one's flag would only mirror the other's.
        flagged = kept if len(kept) > 2 or column.blanks or pooled else kept[1:]
        flags += [Feature(column, 0.0, none | {names[i]: 1.0}, 0.0, pooled=pooled) for i in flagged]
        if len(kept) + column.blanks < 4:
            return flags, flags
        ranked = []
        for rates, prior in _class_rates(counts):
            shown = _significant_levels(kept, rates - prior, rows, pooled)
            lookup = {names[i]: float(rates[i]) for i in shown}
            in_rest = pooled or len(shown) < len(kept)
            ranked.append(Feature(column, float(rates[-1]), lookup, prior, pooled=in_rest))
        # The ranked feature sets apart the two ends by itself, so only common levels need a flag.
        return flags, [*flags[:8], *ranked]


def _significant_levels(levels: list[int], excess: Floats, rows: Floats, pooled: bool) -> list[int]:
    """Keep the levels that are most clearly above the overall rate, and most clearly below it."""
    if not pooled and len(levels) <= 2 * MAX_NAMED_LEVELS + 1:
        return levels  # One side of any threshold is short enough to name.
    clearest = sorted(levels, key=lambda i: -rows[i] * excess[i] ** 2)
    above = [i for i in clearest if excess[i] > 0][:MAX_NAMED_LEVELS]
    return above + [i for i in clearest if excess[i] < 0][:MAX_NAMED_LEVELS]


def _class_rates(counts: Floats) -> Iterator[tuple[Floats, float]]:
    """Yield each level's shrunken rate of a class, and the overall rate, for the main classes."""
    prior = counts.sum(axis=0) / counts.sum()
    rates = (counts + PRIOR_ROWS * prior) / (counts.sum(axis=1, keepdims=True) + PRIOR_ROWS)
    for k in [1] if len(prior) == 2 else np.argsort(-prior, kind="stable")[:4]:
        yield rates[:, k], float(prior[k])
