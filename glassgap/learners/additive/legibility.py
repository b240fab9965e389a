"""Rewrite a scorecard so that a row meets at most one of the lines that test a single column."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import inf

import numpy as np

from glassgap.readable import Categories, Condition, Interval, RuleTerm, Scorecard, Term
from glassgap.readable.states import split_states, within

Points = tuple[float, ...]


def without_overlaps(card: Scorecard) -> Scorecard:
    """Return the same sums with exclusive lines, each column's together and in rising order.

    Nested thresholds keep their number of lines, and a test and its opposite become one. Other
    overlaps can take more lines than before.
    """
    by_column: dict[str, list[RuleTerm]] = {}
    terms: list[Term] = []
    for term in card.terms:
        if isinstance(term, RuleTerm) and len(term.conditions) == 1:
            by_column.setdefault(term.conditions[0].column.name, []).append(term)
        else:
            terms.append(term)
    intercept = np.array(card.intercept)
    for lines in by_column.values():
        exclusive, base = _exclusive(lines)
        terms += exclusive
        intercept += card.slope * np.array(base)
    return replace(
        card, terms=_in_reading_order(terms), intercept=tuple(intercept.round(12).tolist())
    )


def _exclusive(lines: list[RuleTerm]) -> tuple[list[RuleTerm], Points]:
    """Restate one column's lines; the points that every row then gets are returned too."""
    tests = [line.conditions[0] for line in lines]
    column, points = tests[0].column, np.array([line.points for line in lines])
    # A blank that training never saw is not worth a line.
    states = split_states(column, tests)[0 if column.blanks else 1 :]
    holds = np.array([[within(state, test) for test in tests] for state in states])
    nothing = (0.0,) * points.shape[1]
    if holds.sum(axis=1).max() == 1 and not holds.any(axis=1).all():
        return lines, nothing
    sums: list[Points] = [tuple(row) for row in (holds @ points).tolist()]
    if column.kind == "category":
        base = sums[-1]  # That of every other level, so that no line has to list all the rest.
    else:
        base = min(sums, key=lambda base: (len(_runs(states, sums, base)), np.abs(base).sum()))
    return [
        RuleTerm((reduce(_union, run),), tuple(np.subtract(total, base).tolist()))
        for total, run in _runs(states, sums, base)
    ], base


def _runs(
    states: Sequence[Condition], sums: list[Points], base: Points
) -> list[tuple[Points, list[Condition]]]:
    """Gather the states that have equal points and that one condition can name."""
    runs: list[tuple[Points, list[Condition]]] = []
    for state, total in zip(states, sums, strict=True):
        if total != base:
            run = next((run for points, run in runs if points == total and _joins(run, state)), [])
            if not run:
                runs.append((total, run))
            run.append(state)
    return runs


def _joins(run: list[Condition], state: Condition) -> bool:
    last = run[-1]
    if isinstance(last, Interval) and isinstance(state, Interval) and last.has_ordinary:
        return last.high == state.low
    return True


def _union(first: Condition, second: Condition) -> Condition:
    missing = first.missing or second.missing
    if isinstance(first, Categories) and isinstance(second, Categories):
        return replace(first, missing=missing, levels=first.levels | second.levels)
    assert isinstance(first, Interval) and isinstance(second, Interval)
    low, high = min(first.low, second.low), max(first.high, second.high)
    return Interval(first.column, missing, low, high, first.codes | second.codes)


def _in_reading_order(terms: list[Term]) -> tuple[Term, ...]:
    """Put the riskiest rules first and columns with only a linear term last."""

    def names(term: Term) -> tuple[str, ...]:
        return tuple(condition.column.name for condition in term.conditions)

    most: dict[tuple[str, ...], float] = {}
    for term in terms:
        points = max(term.points) if isinstance(term, RuleTerm) else -inf
        most[names(term)] = max(most.get(names(term), -inf), points)

    def place(term: Term) -> tuple[float, tuple[str, ...], float]:
        first = term.conditions[0]
        low = first.low if isinstance(first, Interval) else -max(term.points)
        return -most[names(term)], names(term), low

    return tuple(sorted(terms, key=place))
