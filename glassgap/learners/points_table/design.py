"""A design matrix with one indicator for each slot, held as the slots themselves."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from glassgap.learners.jit import jit
from glassgap.learners.points_table.variables import Slots, Variable
from glassgap.readable.cells import Floats, Integers

ROUGH_ROWS = 40_000


class Design:
    """The intercept, at position 0, and then the slots of each variable, at ``spans``."""

    def __init__(self, variables: Sequence[Variable], rows: int) -> None:
        self.slots = np.zeros((rows, len(variables) + 1), dtype=np.uint8)
        for j, variable in enumerate(variables, start=1):
            self.slots[:, j] = variable.slots
        self.starts = np.cumsum([0, 1, *(len(variable.rows) for variable in variables)])
        self.spans = [slice(*ends) for ends in pairwise(self.starts[1:].tolist())]
        self.width = int(self.starts[-1])

    def scores(self, coefficients: Floats) -> Floats:
        """Return ``X @ coefficients``."""
        return _scores(self.slots, self.starts, coefficients)

    def sums(self, values: Floats) -> Floats:
        """Return ``X.T @ values``."""
        return _sums(self.slots, self.starts, values)

    def gram(self, weights: Floats, *, rough: bool = False) -> Floats:
        """Return ``X.T @ diag(weights) @ X``; if ``rough``, from a sample of a large table."""
        if not rough or len(weights) <= ROUGH_ROWS:
            return _gram(self.slots, self.starts, weights)
        rows = np.random.default_rng(0).integers(len(weights), size=ROUGH_ROWS)
        return _gram(self.slots[rows], self.starts, weights[rows] * (len(weights) / ROUGH_ROWS))


@jit
def _scores(slots: Slots, starts: Integers, coefficients: Floats) -> Floats:
    scores = np.empty(len(slots))
    for i in range(len(slots)):
        score = 0.0
        for j in range(slots.shape[1]):
            score += coefficients[np.uintp(starts[j] + slots[i, j])]
        scores[i] = score
    return scores


@jit
def _sums(slots: Slots, starts: Integers, values: Floats) -> Floats:
    sums = np.zeros(starts[-1])
    for i in range(len(slots)):
        for j in range(slots.shape[1]):
            sums[np.uintp(starts[j] + slots[i, j])] += values[i]
    return sums


@jit
def _gram(slots: Slots, starts: Integers, weights: Floats) -> Floats:
    gram = np.zeros((starts[-1], starts[-1]))
    # Unsigned positions spare the test for a negative index.
    at = np.empty(slots.shape[1], dtype=np.uintp)
    for i in range(len(slots)):
        weight = weights[i]
        for j in range(len(at)):
            at[j] = here = np.uintp(starts[j] + slots[i, j])
            for k in range(j + 1):
                gram[here, at[k]] += weight
    for a in range(len(gram)):
        for b in range(a):
            gram[b, a] = gram[a, b]
    return gram
