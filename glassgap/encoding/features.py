"""One raw column as a column of a matrix, and a test on that as a condition on the raw column."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
from glassgap.readable.cells import Floats
from glassgap.readable.decimals import shortest_between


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
