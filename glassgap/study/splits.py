"""The holdout and the folds: by row, by group or by time."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, train_test_split

from glassgap.errors import InputError
from glassgap.readable.cells import Floats, Integers
from glassgap.study.recipe import Recipe
from glassgap.tables.table import Table

MAX_REPEATS = 3

Fold = tuple[Integers, Integers]


@dataclass(frozen=True, eq=False)
class Splits:
    """Rows of the table for training and testing, and folds as positions among the training rows.

    The first ``per_round`` folds make one full round of validation; small tables get more rounds.
    """

    kind: Literal["rows", "groups", "time"]
    train: Integers
    test: Integers
    folds: list[Fold]
    per_round: int

    def __str__(self) -> str:
        rounds = len(self.folds) // self.per_round
        folds = f"{self.per_round} folds" + (f", repeated {rounds} times" if rounds > 1 else "")
        return {
            "rows": f"stratified by class; {folds}",
            "groups": f"whole groups held out; {folds}",
            "time": f"the latest rows held out; {folds}, each validated on later rows",
        }[self.kind]


def split(table: Table, recipe: Recipe, seed: int) -> Splits:
    labels, groups = table.labels, table.groups
    if table.times is not None:
        splits = _by_time(table.times, groups, recipe)
    elif groups is not None:
        parts = max(2, round(1 / recipe.test_share))
        if len(np.unique(groups)) < 2 * max(parts, recipe.folds):
            raise InputError(
                f"--group gives {len(np.unique(groups))} groups; a holdout and {recipe.folds} "
                f"folds need at least {2 * max(parts, recipe.folds)}."
            )
        splitter = StratifiedGroupKFold(parts, shuffle=True, random_state=seed)
        train, test = next(splitter.split(labels, labels, groups))
        splits = Splits("groups", train, test, *_folds(labels[train], groups[train], recipe, seed))
    else:
        rows = np.arange(len(labels))
        if min(recipe.test_share, 1 - recipe.test_share) * len(rows) < len(table.classes):
            raise InputError(
                f"{table.name} has too few rows to hold out a share {recipe.test_share}."
            )
        parts = train_test_split(
            rows, test_size=recipe.test_share, stratify=labels, random_state=seed
        )
        train, test = map(np.sort, parts)
        splits = Splits("rows", train, test, *_folds(labels[train], None, recipe, seed))
    for side, rows in (("training", splits.train), ("test", splits.test)):
        if len(found := np.unique(labels[rows])) < 2:
            held = f"only the class {table.classes[found[0]]!r}" if len(found) else "no rows"
            raise InputError(
                f"Splitting {table.name} by {splits.kind} leaves {held} on the {side} side, so "
                "no model can be judged. Check --group and --time, or bring more rows."
            )
    return splits


def stratified_order(labels: Integers, seed: int) -> Floats:
    """Give each row a place such that the earliest rows are always a stratified sample.

    A few rows of every class come first, so that no sample loses a rare class.
    """
    random = np.random.default_rng(seed)
    places = random.random(len(labels))
    for k in np.unique(labels):
        rows = np.flatnonzero(labels == k)
        ranks = places[rows].argsort().argsort()
        places[rows] = np.where(ranks < 5, ranks - 5, (ranks + 0.5) / len(rows))
    return places


def earliest(rows: Integers, places: Floats, count: int | None) -> Integers:
    if count is None or len(rows) <= count:
        return rows
    return np.sort(rows[np.argsort(places[rows], kind="stable")[:count]])


def _folds(
    labels: Integers, groups: Integers | None, recipe: Recipe, seed: int
) -> tuple[list[Fold], int]:
    rows = earliest(np.arange(len(labels)), stratified_order(labels, seed), recipe.fold_rows)
    if np.bincount(labels[rows]).max() < recipe.folds:
        raise InputError(f"The {len(rows)} training rows are too few for {recipe.folds} folds.")
    rounds = int(np.clip(recipe.repeat_rows // len(rows), 1, MAX_REPEATS))
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    splitter = kind(recipe.folds, shuffle=True, random_state=np.random.RandomState(seed))
    folds = [
        (rows[fit], rows[check])
        for _ in range(rounds)
        for fit, check in splitter.split(
            rows, labels[rows], None if groups is None else groups[rows]
        )
    ]
    if not all(len(check) for _, check in folds):
        raise InputError(f"The groups are too few or too uneven to fill {recipe.folds} folds.")
    return folds, recipe.folds


def _by_time(times: Floats, groups: Integers | None, recipe: Recipe) -> Splits:
    """Always learn from the past. Rows of one moment, or of one group, stay on one side."""

    def before(past: Integers, future: Integers, rows: Integers) -> Integers:
        return past if groups is None else past[~np.isin(groups[rows[past]], groups[rows[future]])]

    def boundaries(ordered: Floats, shares: Floats) -> Integers:
        starts = np.flatnonzero(np.diff(ordered)) + 1
        if not len(starts):
            return starts
        return np.unique(
            [starts[np.abs(starts - share * len(ordered)).argmin()] for share in shares]
        )

    order = np.argsort(times, kind="stable")
    [edge, *_] = [*boundaries(times[order], np.array([1 - recipe.test_share])), 0]
    test = order[edge:]
    train = order[before(np.arange(edge), np.arange(edge, len(order)), order)]
    # Validation starts a third of the way in, so that even the first fold has rows to learn from.
    edges = [*boundaries(times[train], np.linspace(1 / 3, 1, recipe.folds + 1)[:-1]), len(train)]
    step = -(-len(train) // recipe.fold_rows) or 1
    checks = [np.arange(start, stop, step) for start, stop in pairwise(edges)]
    folds = [(before(np.arange(0, check[0], step), check, train), check) for check in checks]
    folds = [(fit, check) for fit, check in folds if len(fit)]
    if len(folds) < 2:
        raise InputError(
            "--time leaves too little to validate on: it needs at least four distinct times"
            + ("." if groups is None else ", and groups that end before the later rows begin.")
        )
    return Splits("time", train, test, folds, len(folds))
