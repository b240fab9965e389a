"""Which rows select a model and which judge it: a holdout, cross-fitting, or another table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from sklearn.model_selection import train_test_split

from glassgap.errors import InputError
from glassgap.readable.cells import Integers
from glassgap.study.folds import (
    Fold,
    Split,
    forward_folds,
    partition,
    shuffled_folds,
    stratified_sample,
    time_boundaries,
    without_groups_of,
)
from glassgap.study.recipe import Recipe
from glassgap.tables.table import Table

#: With this many rows of its rarest class, or in all, a table decides on one holdout.
DECISIVE_EVENTS = 2_500
DECISIVE_ROWS = 200_000
#: Under ``--time``, the shares of the rows at which the outer folds start.
FORWARD_STARTS = (1 / 2, 2 / 3, 5 / 6)


@dataclass(frozen=True, eq=False)
class Layout:
    """The selections to make on a table.

    Attributes
    ----------
    splits : list of Split
        The first is the selection that ships.
    tests : dict
        The rows of the table that judge a selection, by its position in ``splits``. Empty where
        another table judges.
    """

    kind: Literal["holdout", "refit", "cross_fit", "test_file"]
    splits: list[Split]
    tests: dict[int, Integers]


def lay_out(table: Table, recipe: Recipe, seed: int, *, test_file: bool = False) -> Layout:
    """Part a table's rows. Groups and copies stay together, and time only looks forward."""
    _check_groups(table, recipe)
    if recipe.judged_on == "holdout" and not test_file:
        train, test = _holdout(table, recipe, seed)
        _check_sides(table, [train], [test])
        return Layout("holdout", [_with_folds(train, table, recipe, seed)], {0: test})
    large = np.bincount(table.labels).min() >= DECISIVE_EVENTS or len(table.labels) >= DECISIVE_ROWS
    if table.times is None:
        shipped, outer = _shared_folds(table, recipe, seed)
        outer = outer[:1] if large else outer
    else:
        shipped = _with_folds(_in_time_order(table), table, recipe, seed)
        outer = [] if test_file else _forward(table, recipe, seed, single=bool(large))
    splits, tests = [split for split, _ in outer], [test for _, test in outer]
    if test_file:
        return Layout("test_file", [shipped], {})
    _check_sides(table, [split.train for split in splits], [np.concatenate(tests)])
    kind: Literal["cross_fit", "refit"] = "cross_fit" if len(outer) > 1 else "refit"
    return Layout(kind, [shipped, *splits], dict(enumerate(tests, start=1)))


def describe(table: Table, layout: Layout) -> str:
    """Say in words how the rows were parted."""
    folds = layout.splits[0]
    if table.times is not None:
        return f"by time, with {folds} that are each validated on later rows"
    together = {"groups": "whole groups kept together", "copies": "copies of a row kept together"}
    grouping = [] if table.groups is None else [together[table.grouped_by]]
    return "; ".join(["stratified by class", *grouping, str(folds)])


def _holdout(table: Table, recipe: Recipe, seed: int) -> tuple[Integers, Integers]:
    labels, rows = table.labels, np.arange(len(table.labels))
    if table.times is not None:
        return _periods(table, [1 - recipe.test_share])[0]
    if table.groups is not None:
        parts = max(2, round(1 / recipe.test_share))
        held_out = partition(labels, table.groups, parts, np.random.RandomState(seed)) == 0
        return rows[~held_out], rows[held_out]
    if min(recipe.test_share, 1 - recipe.test_share) * len(rows) < len(table.classes):
        raise InputError(f"{table.name} has too few rows to hold out a share {recipe.test_share}.")
    train, test = train_test_split(
        rows, test_size=recipe.test_share, stratify=labels, random_state=seed
    )
    return np.sort(train), np.sort(test)


def _shared_folds(
    table: Table, recipe: Recipe, seed: int
) -> tuple[Split, list[tuple[Split, Integers]]]:
    """Return the selection on all rows, and those without each fold.

    All validate on the same folds, so a fit without two of them serves the selections of both.
    """
    parts = max(recipe.folds, 3)
    numbers = partition(table.labels, table.groups, parts, np.random.RandomState(seed))
    folds = [np.flatnonzero(numbers == k) for k in range(parts)]
    # Each fold is sampled by its own labels alone, so that it tells the others nothing of them.
    sampled = np.zeros(len(numbers), dtype=bool)
    for rows in folds:
        sampled[rows[stratified_sample(table.labels[rows], recipe.fold_rows // parts, seed)]] = True

    def without(outer: int) -> Split:
        train = np.flatnonzero(numbers != outer)
        own, used = numbers[train], sampled[train]
        inner = [
            Fold(np.flatnonzero(used & (own != k)), np.flatnonzero(used & (own == k)))
            for k in range(parts)
            if k != outer
        ]
        return Split(train, inner, len(inner))

    return without(-1), [(without(k), rows) for k, rows in enumerate(folds)]


def _forward(
    table: Table, recipe: Recipe, seed: int, *, single: bool
) -> list[tuple[Split, Integers]]:
    """Judge each late period by a selection on all before it; with few moments, only the last."""
    if not single:
        with suppress(InputError):
            periods = _periods(table, FORWARD_STARTS)
            _check_sides(table, *zip(*periods, strict=True))
            return [(_with_folds(train, table, recipe, seed), test) for train, test in periods]
    train, test = _holdout(table, recipe, seed)
    return [(_with_folds(train, table, recipe, seed), test)]


def _periods(table: Table, starts: Sequence[float]) -> list[tuple[Integers, Integers]]:
    """Cut time at these shares of the rows; return the rows before and within each period."""
    assert table.times is not None
    order = _in_time_order(table)
    edges = [*time_boundaries(table.times[order], np.array(starts))] or [0]
    return [
        (without_groups_of(order[start:stop], order[:start], table.groups), order[start:stop])
        for start, stop in pairwise([*edges, len(order)])
    ]


def _in_time_order(table: Table) -> Integers:
    assert table.times is not None
    return np.argsort(table.times, kind="stable")


def _with_folds(train: Integers, table: Table, recipe: Recipe, seed: int) -> Split:
    if table.times is None:
        return shuffled_folds(train, table.labels, table.groups, recipe, seed)
    return forward_folds(train, table.times, table.groups, recipe)


def _check_groups(table: Table, recipe: Recipe) -> None:
    if table.groups is None or table.times is not None:
        return
    found, needed = len(np.unique(table.groups)), max(10, 2 * recipe.folds)
    if found < needed:
        cause = "--group gives" if table.grouped_by == "groups" else "The copies of rows make"
        raise InputError(f"{cause} {found} groups; testing and validating need at least {needed}.")


def _check_sides(table: Table, training: Sequence[Integers], test: Sequence[Integers]) -> None:
    for side, parts in (("training", training), ("test", test)):
        for rows in parts:
            if len(found := np.unique(table.labels[rows])) < 2:
                held = f"only the class {table.classes[found[0]]!r}" if len(found) else "no rows"
                raise InputError(
                    f"Splitting {table.name} leaves {held} on the {side} side, so no model can be "
                    "judged. Check --group and --time, or bring more rows."
                )
