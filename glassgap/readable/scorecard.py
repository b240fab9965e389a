"""A scorecard: points for each rule that holds and per unit of each linear term."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Self

import numpy as np

from .additive import Additive
from .cells import Cells, Column, Floats, Integers, Mask
from .conditions import Condition, Interval, all_hold, conjunction, merge
from .evidence import Counter, Evidence
from .reasons import Factor, Joint, Slope, describe, towards_classes
from .states import split_states, within
from .wording import aligned, amount, code_names, printable, signed, title

#: Beyond this many combinations of states, the totals that can occur are not worked out.
_MAX_COMBINATIONS = 20_000


@dataclass(frozen=True)
class RuleTerm:
    """``points`` for a row that meets every condition.

    Of the training rows that do, ``counts`` are the weight in each class, ``rows`` the number, and
    ``mean`` the share of all weight.
    """

    conditions: tuple[Condition, ...]
    points: tuple[float, ...] = ()
    counts: tuple[float, ...] = ()
    rows: int = 0
    mean: float = 0.5

    def values(self, cells: Cells) -> Floats:
        return all_hold(self.conditions, cells).astype(float)

    def __str__(self) -> str:
        return f"if {conjunction(self.conditions)}"


@dataclass(frozen=True)
class LinearTerm:
    """``points`` times a column's value; a blank or a special code counts as ``fill``.

    ``mean`` is the training rows' average value. Where it is not known, ``fill`` stands in.
    """

    column: Column
    fill: float
    points: tuple[float, ...] = ()
    mean: float | None = None

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (Interval(self.column),)

    @property
    def centre(self) -> float:
        return self.fill if self.mean is None else self.mean

    def values(self, cells: Cells) -> Floats:
        return np.where(cells.ordinary(self.column), cells[self.column.name], self.fill)

    def __str__(self) -> str:
        name = title(self.column)
        text = f"if {name} = 1" if self.column.flag else f"per unit of {name}"
        states = ["missing"] * self.column.blanks + list(code_names(self.column).values())
        fill = amount(self.column, self.fill)
        return f"{text} ({' or '.join(states)} counts as {fill})" if states else text


Term = RuleTerm | LinearTerm


@dataclass(frozen=True, kw_only=True)
class Scorecard(Additive):
    """A sum of terms, any number of which may hold for a row."""

    terms: tuple[Term, ...]

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for term in self.terms for condition in term.conditions)

    def totals(self, cells: Cells) -> Floats:
        totals = np.zeros((len(cells), len(self.intercept)))
        for term in self.terms:
            totals += term.values(cells)[:, None] * np.array(term.points)
        return totals

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(map(self._factor, self.columns))

    def _factor(self, column: Column) -> Factor:
        """Gather a variable's terms. One on several variables counts for each that decides it."""
        terms = [t for t in self.terms if any(c.column.name == column.name for c in t.conditions)]
        linear = [term for term in terms if isinstance(term, LinearTerm)]
        tests = [c for c in self.conditions if c.column.name == column.name]
        if linear:
            tests.append(Interval(column, high=0.5 if column.flag else linear[0].centre))
        states = split_states(column, tests)
        pushes = np.zeros((len(states), len(self.classes)))
        per_unit, joints = np.zeros(len(self.classes)), []
        for term in terms:
            points = towards_classes(np.array(term.points, dtype=float), self.slope)
            if isinstance(term, LinearTerm):
                # Amounts are measured from the first term's centre, so that slopes can be added.
                values = [_stand_in(state, term, linear[0].centre) for state in states]
                pushes += np.outer(np.array(values) - term.centre, points)
                per_unit += 0 if column.flag else points
                continue
            conditions = merge(term.conditions)
            own = next(c for c in conditions if c.column.name == column.name)
            holds = np.array([within(state, own) for state in states])
            if len(conditions) == 1:
                pushes += np.outer(holds - term.mean, points)
            else:
                pushes -= np.outer(~holds * term.mean, points)
                joints.append(Joint(conditions, ((1 - term.mean) * points).round(6)))
        slope = Slope(per_unit, linear[0].centre) if linear and not column.flag else None
        texts = tuple(_describe(state, slope) for state in states)
        return Factor(column, states, texts, pushes.round(6), slope, tuple(joints))

    @cached_property
    def possible_totals(self) -> Floats:
        if len(self.intercept) > 1 or any(isinstance(term, LinearTerm) for term in self.terms):
            return np.empty(0)
        # Each row of `holding` is one way in which the terms can hold together so far.
        holding = np.ones((1, len(self.terms)), dtype=bool)
        for factor in self.factors:
            name = factor.column.name
            tests = [[c for c in t.conditions if c.column.name == name] for t in self.terms]
            passes = [[all(within(s, c) for c in own) for own in tests] for s in factor.states]
            holding = (holding[:, None] & np.array(passes)).reshape(-1, len(self.terms))
            if len(holding) > _MAX_COMBINATIONS:
                return np.empty(0)
            holding = np.unique(holding, axis=0)
        totals = np.zeros(len(holding))
        for term, holds in zip(self.terms, holding.T, strict=True):
            totals += holds * term.points[0]
        return totals[np.unique(self._tidy(totals), return_index=True)[1]]

    def counted(self, cells: Cells, labels: Integers, weights: Floats | None = None) -> Self:
        counter = Counter.of(labels, weights, len(self.classes))

        def count(term: Term) -> Term:
            values = term.values(cells)
            mean = counter.average(values)
            if isinstance(term, LinearTerm):
                return replace(term, mean=mean)
            return RuleTerm(term.conditions, term.points, *counter.count(values > 0), mean)

        return replace(self, terms=tuple(map(count, self.terms)))

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        rules = [term for term in self.terms if isinstance(term, RuleTerm)]
        return tuple(Evidence("", conjunction(t.conditions), t.counts, t.rows) for t in rules)

    def _members(self, cells: Cells) -> Iterator[Mask]:
        return (all_hold(t.conditions, cells) for t in self.terms if isinstance(t, RuleTerm))

    @property
    def blank_rule(self) -> str:
        fills = [
            f"{title(term.column)} {amount(term.column, term.fill)}"
            for term in self.terms
            if isinstance(term, LinearTerm) and not term.column.blanks
        ]
        rules = super().blank_rule if self.evidence else ""
        if not fills:
            return rules
        return f"{rules} Where training saw none, a blank counts as: {', '.join(fills)}.".lstrip()

    def _lines(self) -> Iterator[str]:
        heads = ["points"] if len(self.intercept) == 1 else list(map(printable, self.classes))
        table = [[*heads, ""], *([*map(signed, term.points), str(term)] for term in self.terms)]
        yield from aligned(table, left=[len(heads)])
        yield ""
        yield from self._risk_lines()


def _stand_in(state: Condition, term: LinearTerm, centre: float) -> float:
    """Give the value of a linear term that a state fixes; a slope adds the rest of an amount."""
    if not (isinstance(state, Interval) and state.has_ordinary):
        return term.fill
    return float(state.high > 0.5) if term.column.flag else centre


def _describe(state: Condition, slope: Slope | None) -> str:
    """Word a state. The average is no threshold of the model, so it is named and not spelt."""
    if not (slope and isinstance(state, Interval) and slope.mean in (state.low, state.high)):
        return describe(state)
    above = state.low == slope.mean
    rest = replace(state, low=-inf) if above else replace(state, high=inf)
    side = f"{title(state.column)} is {'above' if above else 'below'} average"
    bound = f" and {rest.test.removeprefix(title(state.column)).strip()}" if rest.test else ""
    return side + bound
