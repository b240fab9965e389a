"""The states of a column: the groups of its values that a set of conditions cannot tell apart."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

import numpy as np

from .cells import Cells, Column, Integers
from .conditions import Categories, Condition, Interval


def split_states(column: Column, conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Divide a column into exclusive states, on each of which every condition is constant.

    The blank comes first, then each special code; ranges follow in rising order, and groups of
    levels end with the one that holds unseen levels.
    """
    if column.kind == "category":
        tests = [c for c in conditions if isinstance(c, Categories)]
        groups: dict[tuple[bool, ...], set[str]] = {}
        for level in sorted(named := frozenset().union(*(c.levels for c in tests))):
            groups.setdefault(tuple(level in c.levels for c in tests), set()).add(level)
        return (
            Categories(column, missing=True),
            *(Categories(column, levels=frozenset(levels)) for levels in groups.values()),
            Categories(column, levels=named, negated=True),
        )
    ranges = [c for c in conditions if isinstance(c, Interval) and c.has_ordinary]
    edges = sorted({-inf, inf, *(x for c in ranges for x in (c.low, c.high))})
    return (
        Interval(column, True, inf, -inf),
        *(Interval(column, False, inf, -inf, frozenset([code])) for code in column.codes),
        *(Interval(column, False, low, high) for low, high in pairwise(edges)),
    )


def within(state: Condition, condition: Condition) -> bool:
    """Tell whether a state from :func:`split_states` meets one of the conditions that made it."""
    if state.missing:
        return condition.missing
    if isinstance(state, Interval) and isinstance(condition, Interval):
        if state.codes:
            return state.codes <= condition.codes
        return condition.low <= state.low and state.high <= condition.high
    assert isinstance(state, Categories) and isinstance(condition, Categories)
    return (not state.negated and state.levels <= condition.levels) != condition.negated


def locate(column: Column, states: Sequence[Condition], cells: Cells) -> Integers:
    """Give each row's position in ``states``, which are as :func:`split_states` gave them."""
    if column.kind == "category":
        groups = [state for state in states if isinstance(state, Categories)]
        named = {level: i for i, group in enumerate(groups[:-1]) for level in group.levels}
        per_level = (named.get(level, len(states) - 1) for level in cells.levels[column.name])
        return cells.lookup(column.name, per_level, 0)
    values = cells[column.name]
    edges = [state.high for state in states if isinstance(state, Interval) and state.has_ordinary]
    # For a handful of edges, counting those passed is several times faster than a binary search.
    found = np.full(len(values), 1 + len(column.codes), dtype=np.min_scalar_type(len(states)))
    for edge in edges[:-1]:
        found += values > edge
    found *= values == values
    for position, code in enumerate(column.codes, 1):
        found[values == code] = position
    return found.astype(np.intp)
