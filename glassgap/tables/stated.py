"""What the user states about a column, checked against its cells and put on the `Column`."""

import math
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from glassgap.errors import InputError
from glassgap.readable.cells import Column
from glassgap.readable.schema import read_level, read_number
from glassgap.tables.roles import Roles
from glassgap.tables.sheet import listed
from glassgap.tables.table import MIN_LEVEL_ROWS


def with_stated(column: Column, values: pd.Series, roles: Roles, n_classes: int = 2) -> Column:
    """Return the column with its special codes and its entry in the columns file."""
    entry = roles.entry(column.name)
    if entry.direction in ("up", "down") and n_classes > 2:
        raise _refusal(column, f"`direction` needs two classes, but the target has {n_classes}")
    column = replace(
        column,
        label=entry.label or column.label,
        reason=entry.reason,
        direction=entry.direction,
        required=entry.required,
        neutral_blank=entry.blank == "neutral",
    )
    return (_number if column.kind == "number" else _category)(column, values, roles)


def _number(column: Column, values: pd.Series, roles: Roles) -> Column:
    entry = roles.entry(column.name)
    if entry.order:
        raise _refusal(column, "`order` is for categories, but its `kind` is number")
    try:
        # A threshold is written with a decimal point, whatever the table uses.
        schema = column.schema and replace(column.schema, decimal=".", words=(), rare_words=False)
        bins = tuple(read_number(threshold, schema) for threshold in entry.bins)
    except ValueError:
        raise _refusal(column, f"`bins` should hold {column.expects}") from None
    if not all(low < high for low, high in pairwise((-math.inf, *bins))):
        raise _refusal(column, "`bins` should be numbers that rise, such as [50, 65, 75]")
    general = roles.special.get(None, {})
    codes = {code: name for code, name in general.items() if (values == code).any()}
    codes |= dict(column.special) | entry.special | roles.special.get(column.name, {})
    return replace(column, special=tuple(sorted(codes.items())), bins=bins)


def _category(column: Column, values: pd.Series, roles: Roles) -> Column:
    entry = roles.entry(column.name)
    if roles.special.get(column.name):
        raise InputError(
            f"--special names {column.name!r}, which holds categories, where a code is already a "
            "level of its own. Take it out of --special."
        )
    for field in ("special", "bins"):
        if getattr(entry, field):
            raise _refusal(column, f"`{field}` is for numbers, but the column holds categories")
    order = column.order
    if entry.order:
        counts = values.value_counts()
        found = tuple(counts.index)
        order = tuple(
            dict.fromkeys(filter(None, (read_level(x, column.schema, found) for x in entry.order)))
        )
        if lacking := [x for x in counts.index[counts >= MIN_LEVEL_ROWS] if x not in order]:
            raise _refusal(column, f"`order` lacks {listed(lacking)}")
    if entry.direction in ("up", "down") and not order:
        if not values.dropna().isin(["False", "True"]).all():
            raise _refusal(column, "`direction` needs numbers, or categories with an `order`")
        order = ("False", "True")
    return replace(column, order=order)


def _refusal(column: Column, problem: str) -> InputError:
    return InputError(f"The columns file, under {column.name!r}: {problem}.")
