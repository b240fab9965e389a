"""The one place that knows column kinds: raw columns to a matrix, and matrix tests back again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from glassgap.readable import (
    Categories,
    Cells,
    Column,
    Condition,
    Interval,
    LinearTerm,
    Node,
    RuleTerm,
    Split,
    Term,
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


@dataclass(frozen=True, eq=False)
class Feature:
    """One column of a matrix, as a function of one raw column.

    Attributes
    ----------
    blank : float
        What a missing value becomes.
    lookup : dict
        What each special code, or each known level, becomes.
    rest : float or None
        What any other value becomes; None lets a number through as it is.
    seen : ndarray
        The sorted distinct training numbers, where numbers pass through.
    pooled : bool
        Whether some training levels are in ``rest``.
    rising : bool
        Whether the feature rises with the column's value, or with its level in ``order``.
    """

    column: Column
    blank: float
    lookup: dict = field(default_factory=dict)
    rest: float | None = None
    seen: Floats = field(default_factory=lambda: np.empty(0))
    pooled: bool = False
    rising: bool = False

    @property
    def is_linear(self) -> bool:
        """Whether a weight on this feature is a linear term; with two values it is a rule."""
        return len(self.seen) > 2

    @property
    def step(self) -> float:
        """How far a feature of the dense view rises when its :meth:`term` rises by one."""
        return float(self.seen[1] - self.seen[0]) if len(self.seen) == 2 else 1.0

    @property
    def direction(self) -> int:
        """1 if the risk must never fall as this feature rises, -1 if never rise, else 0."""
        return {"up": 1, "down": -1}.get(self.column.direction or "", 0) * self.rising

    def values(self, cells: Cells) -> Floats:
        name = self.column.name
        if self.column.kind == "category":
            per_level = (self.lookup.get(level, self.rest) for level in cells.levels[name])
            return cells.lookup(name, per_level, self.blank)
        raw = cells[name]
        values = np.where(np.isnan(raw), self.blank, raw if self.rest is None else self.rest)
        for code, value in self.lookup.items():
            values[raw == code] = value
        return values

    def condition(self, low: float = -inf, high: float = inf) -> Condition:
        """Restate ``low < feature <= high`` on the raw column, with the shortest thresholds."""
        missing = self.column.blanks and bool(low < self.blank <= high)
        inside = frozenset(key for key, value in self.lookup.items() if low < value <= high)
        if self.rest is None:
            return Interval(self.column, missing, self._short(low), self._short(high), inside)
        if self.column.kind == "number":
            return Interval(
                self.column, missing, -inf if low < self.rest <= high else inf, inf, inside
            )
        outside = frozenset(self.lookup) - inside
        negated = bool(low < self.rest <= high) if self.pooled else len(outside) < len(inside)
        return Categories(self.column, missing, outside if negated else inside, negated)

    def split(self, threshold: float, below: Node, above: Node) -> Split:
        """Make the node that sends ``feature <= threshold`` to ``below``.

        Where training saw no blanks, the printed side is the one without the median, so that a
        later blank goes where typical rows go.
        """
        blank_is_below = self.blank <= threshold
        if blank_is_below == self.column.blanks:
            return Split(self.condition(high=threshold), below, above)
        return Split(self.condition(low=threshold), above, below)

    def term(self) -> Term:
        """Restate a feature of the dense view as a scorecard term, as yet without points."""
        if self.is_linear:
            return LinearTerm(self.column, self.blank)
        return RuleTerm(
            (self.condition(low=float(midpoint(*self.seen)) if len(self.seen) else 0.5),)
        )

    def _short(self, threshold: float) -> float:
        above = int(np.searchsorted(self.seen, threshold, side="right"))
        if above in (0, len(self.seen)):
            return inf if above else -inf
        return shortest_between(self.seen[above - 1], self.seen[above], near=float(threshold))


def midpoint(below: Any, above: Any) -> Floats:
    """Return a threshold between two numbers, even when they are neighbouring floats."""
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below)


def encode(features: Sequence[Feature], cells: Cells) -> Floats:
    """Return the finite matrix of shape (rows, features)."""
    matrix = np.empty((len(cells), len(features)), order="F")
    for j, feature in enumerate(features):
        matrix[:, j] = feature.values(cells)
    return matrix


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
            shown = _telling(kept, rates - prior, rows, pooled)
            lookup = {names[i]: float(rates[i]) for i in shown}
            in_rest = pooled or len(shown) < len(kept)
            ranked.append(Feature(column, float(rates[-1]), lookup, prior, pooled=in_rest))
        # The ranked feature sets apart the two ends by itself, so only common levels need a flag.
        return flags, [*flags[:8], *ranked]


def _telling(levels: list[int], excess: Floats, rows: Floats, pooled: bool) -> list[int]:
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
