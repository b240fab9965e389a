"""Reasons for a model that adds points: the variables that set a row apart from the average one.

This is one of the methods in the official commentary to 12 CFR 1002.9(b)(2), which ranks the
factors on which an applicant fell furthest below the average score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import Cells, Column, Floats, Integers
from .conditions import Categories, Condition, all_hold
from .wording import abridged, level_items, printable, title

MAX_REASONS = 4
SEPARATOR = "; "
#: For a row that no variable favours: the base rate and the cut-off alone decide it.
AVERAGE_ROW = "the average row gets this prediction too"


class Slope(NamedTuple):
    """A linear term pushes by ``per_unit * (amount - mean)``, for each class."""

    per_unit: Floats
    mean: float


class Joint(NamedTuple):
    """A rule on several variables pushes each of them by ``push`` where all of it holds."""

    conditions: tuple[Condition, ...]
    push: Floats


@dataclass(frozen=True, eq=False)
class Factor:
    """One variable as a possible reason.

    Its push towards a class is the points that it gives the row, less those that it gives the
    average training row. It can be a reason only where the push is above ``floor``.

    Attributes
    ----------
    states : tuple of Condition
        Exclusive and exhaustive, as ``split_states`` gives them.
    descriptions : tuple of str
        Each state in words.
    pushes : ndarray of shape (states, classes)
        The part of the push that the state alone decides.
    slope, joints
        The parts that depend on the amount, and on other variables.
    """

    column: Column
    states: tuple[Condition, ...]
    descriptions: tuple[str, ...]
    pushes: Floats
    slope: Slope | None = None
    joints: tuple[Joint, ...] = ()

    @property
    def floor(self) -> Floats:
        """The push where the variable speaks least for each class; a slope has no such end."""
        least = self.pushes.min(axis=0) + sum(np.minimum(joint.push, 0) for joint in self.joints)
        return np.zeros_like(least) if self.slope else np.minimum(least, 0)

    def pushes_or(self, no_reason: float) -> Floats:
        """Give ``pushes``, with ``no_reason`` in place of those at the floor."""
        return np.where(self.pushes > self.floor, self.pushes, no_reason)

    def texts(self, chosen: int) -> tuple[str, ...]:
        """Word each state as a reason for a class. A reason code never explains a negative."""
        if self.column.reason and (chosen or self.pushes.shape[1] > 2):
            return (printable(self.column.reason),) * len(self.states)
        return self.descriptions

    def push(self, cells: Cells, states: Integers, chosen: Integers) -> Floats:
        """Give each row's push towards its class, or minus infinity where it is no reason."""
        at = states * self.pushes.shape[1] + chosen
        if not (self.slope or self.joints):
            return self.pushes_or(-np.inf).take(at)
        push = self.pushes.take(at)
        if self.slope:
            excess = cells[self.column.name] - self.slope.mean
            push += self.slope.per_unit[chosen] * np.where(cells.ordinary(self.column), excess, 0)
        for joint in self.joints:
            push += joint.push[chosen] * all_hold(joint.conditions, cells)
        return np.where(push > self.floor[chosen], push, -np.inf)


def towards_classes(points: Floats, slope: float) -> Floats:
    """Restate points of shape (..., 1 or classes) as how far they favour each class."""
    if points.shape[-1] == 1:
        favour = np.concatenate([-points, points], axis=-1)
    else:
        favour = points - points.mean(axis=-1, keepdims=True)
    return favour * np.sign(slope)


def describe(state: Condition) -> str:
    """Word a state. A row in it has no blank or code but the one named, so none is ruled out."""
    if isinstance(state, Categories) and state.negated:
        known = {*state.column.levels, *state.column.order} - state.levels
        if 0 < len(known) < len(state.levels) and state.label != "any other":
            return f"{title(state.column)} is {state.label}"
        if abridged(level_items(state.column, state.levels), len(state.levels)):
            return f"{title(state.column)} is none of the levels that the model lists"
    return state.test if state.has_ordinary and state.test else str(state)


def rank_reasons(
    factors: Sequence[Factor], cells: Cells, states: Sequence[Integers], chosen: Integers
) -> tuple[Integers, list[str]]:
    """Find each row's reasons, as positions in a list of the distinct ones.

    They are the variables that push hardest towards the chosen class; a tie goes to the one that
    is printed first. If none pushes that way, the one that comes nearest to it stands alone.
    """
    if not factors:
        return np.zeros(len(cells), dtype=np.intp), [AVERAGE_ROW]
    pushes = [f.push(cells, state, chosen) for f, state in zip(factors, states, strict=True)]
    ranks = np.zeros((len(factors), len(cells)), dtype=np.min_scalar_type(len(factors)))
    for later in range(len(factors)):
        for earlier in range(later):
            overtakes = pushes[later] > pushes[earlier]
            ranks[earlier] += overtakes
            ranks[later] += ~overtakes

    texts = [""]
    slots = np.zeros((MAX_REASONS, len(cells)), dtype=np.intp)
    for factor, state, push, rank in zip(factors, states, pushes, ranks, strict=True):
        given = np.flatnonzero((rank < MAX_REASONS) & (push > 0) | (rank == 0) & (push > -np.inf))
        slots[rank[given], given] = len(texts) + chosen[given] * len(factor.states) + state[given]
        texts += [text for k in range(factor.pushes.shape[1]) for text in factor.texts(k)]

    reasons, distinct = distinct_rows(list(slots), [len(texts)] * MAX_REASONS, len(cells))
    return reasons, [
        SEPARATOR.join([texts[i] for i in row if i]) or AVERAGE_ROW
        for row in slots[:, distinct].T.tolist()
    ]


def distinct_rows(
    columns: Sequence[Integers], sizes: Sequence[int], n_rows: int
) -> tuple[Integers, Integers]:
    """Group equal rows of codes below ``sizes``: each row's group, and one row of each group."""
    keys, span = np.zeros(n_rows, dtype=np.int64), 1
    for codes, size in zip(columns, sizes, strict=True):
        if span * size >= 2**63:
            keys, span = pd.factorize(keys)[0], n_rows
        keys, span = keys * size + codes, span * size
    groups, distinct = pd.factorize(keys)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[groups] = np.arange(n_rows)
    return groups, examples
