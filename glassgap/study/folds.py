"""Validation folds within some training rows: by row, by group or by time."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from glassgap.errors import InputError
from glassgap.readable.cells import Floats, Integers
from glassgap.study.recipe import Recipe

MAX_ROUNDS = 3
MANY_GROUPS = 500


class Fold(NamedTuple):
    train: Integers
    validation: Integers


@dataclass(frozen=True, eq=False)
class Split:
    """The rows of one selection, and its folds as positions among them.

    The first ``per_round`` folds make one full round of validation; small tables get more rounds.
    """

    train: Integers
    folds: list[Fold]
    per_round: int

    def __str__(self) -> str:
        rounds = len(self.folds) // self.per_round
        return f"{self.per_round} folds" + (f", repeated {rounds} times" if rounds > 1 else "")


def shuffled_folds(
    train: Integers, labels: Integers, groups: Integers | None, recipe: Recipe, seed: int
) -> Split:
    """Fold at most ``recipe.fold_rows`` of the ``train`` rows, in as many rounds as it asks."""
    labels = labels[train]
    rows = stratified_sample(labels, recipe.fold_rows, seed)
    rounds = int(np.clip(recipe.repeat_rows // len(rows), 1, MAX_ROUNDS))
    kept = None if groups is None else groups[train][rows]
    random, folds = np.random.RandomState(seed), []
    for _ in range(rounds):
        numbers = partition(labels[rows], kept, recipe.folds, random)
        folds += [Fold(rows[numbers != k], rows[numbers == k]) for k in range(recipe.folds)]
    return Split(train, folds, recipe.folds)


def partition(
    labels: Integers, groups: Integers | None, parts: int, random: np.random.RandomState
) -> Integers:
    """Number the rows by fold, stratified by class, with each group in one fold."""
    if np.bincount(labels).max() < parts:
        raise InputError(f"The {len(labels)} training rows are too few for {parts} folds.")
    numbers = np.empty(len(labels), dtype=np.intp)
    if groups is not None and len(np.unique(groups)) > MANY_GROUPS:
        # StratifiedGroupKFold places groups one by one in Python. So many even out by themselves.
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        order = np.lexsort((random.random(len(first)), np.bincount(group), labels[first]))
        return (order.argsort() % parts)[group]
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    splitter = kind(parts, shuffle=True, random_state=random)
    for k, (_, rows) in enumerate(splitter.split(labels, labels, groups)):
        numbers[rows] = k
    if len(np.unique(numbers)) < parts:
        raise InputError(f"The groups are too few or too uneven to fill {parts} folds.")
    return numbers


def forward_folds(train: Integers, times: Floats, groups: Integers | None, recipe: Recipe) -> Split:
    """Validate each fold on rows later than those it learns from; ``train`` is in time order."""
    own_groups = None if groups is None else groups[train]
    # Validation starts a third of the way in, so that even the first fold has rows to learn from.
    shares = np.linspace(1 / 3, 1, recipe.folds + 1)[:-1]
    step = -(-len(train) // recipe.fold_rows) or 1
    folds = []
    for start, stop in pairwise([*time_boundaries(times[train], shares), len(train)]):
        later = np.arange(start, stop, step)
        if len(earlier := without_groups_of(later, np.arange(0, start, step), own_groups)):
            folds.append(Fold(earlier, later))
    if len(folds) < 2:
        raise InputError(
            "--time leaves too little to validate on: it needs at least four distinct times"
            + ("." if groups is None else ", and groups that end before the later rows begin.")
        )
    return Split(train, folds, len(folds))


def time_boundaries(ordered: Floats, shares: Floats) -> Integers:
    """Return the starts of the moments nearest to these shares of the sorted times."""
    starts = np.flatnonzero(np.diff(ordered)) + 1
    if not len(starts):
        return starts
    return np.unique([starts[np.abs(starts - share * len(ordered)).argmin()] for share in shares])


def without_groups_of(later: Integers, earlier: Integers, groups: Integers | None) -> Integers:
    """Leave out the earlier rows whose group reaches into the later ones."""
    return earlier if groups is None else earlier[~np.isin(groups[earlier], groups[later])]


def stratified_sample(labels: Integers, count: int, seed: int) -> Integers:
    """Return the sorted positions of at most ``count`` rows; a smaller sample is part of a larger.

    A few rows of every class come first, so that no sample loses a rare class.
    """
    if len(labels) <= count:
        return np.arange(len(labels))
    places = np.random.default_rng(seed).random(len(labels))
    for k in np.unique(labels):
        rows = np.flatnonzero(labels == k)
        ranks = places[rows].argsort().argsort()
        places[rows] = np.where(ranks < 5, ranks - 5, (ranks + 0.5) / len(rows))
    return np.sort(np.argsort(places, kind="stable")[:count])
