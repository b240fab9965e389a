"""A points table: one block of exclusive bins for each variable, and whole points for each bin."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .additive import Additive
from .blocks import Bin, Block
from .cells import Cells, Floats, Integers, Mask, ModelError
from .conditions import Categories, Condition
from .decimals import spell
from .evidence import Counter, Evidence, is_weighted
from .reasons import Factor, describe, towards_classes
from .states import locate
from .wording import aligned, percent, printable

#: A blank is pointed out if it moves the odds this many times against the other rows.
_NOTABLE_ODDS_RATIO = 2.5


class Scale(NamedTuple):
    """``points`` at ``odds`` to 1 against the event; ``doubling`` more double those odds."""

    points: float
    odds: float
    doubling: float

    @property
    def slope(self) -> float:
        return -math.log(2) / self.doubling

    @property
    def intercept(self) -> float:
        return -math.log(self.odds) - self.slope * self.points


@dataclass(frozen=True, kw_only=True)
class PointsTable(Additive):
    """Each variable gives a row the points of one bin, and their total gives the risk.

    Attributes
    ----------
    blocks : tuple of Block
    base : int
        The points that every row starts with. Only a scaled table has any.
    scale : Scale or None
        The convention that :meth:`scaled` applied.

    Examples
    --------
    >>> from glassgap.readable import Column, Interval
    >>> age = Column("age")
    >>> bins = Bin(Interval(age, True, high=65), (0,)), Bin(Interval(age, low=65), (3,))
    >>> table = PointsTable(
    ...     blocks=(Block(age, bins),), intercept=(-2.0,), slope=0.8, classes=("no", "yes")
    ... )
    >>> [(risk.total, round(risk.probability, 2)) for risk in table.risks()], table.cutoff_points
    ([(0, 0.12), (3, 0.6)], 3)
    """

    blocks: tuple[Block, ...]
    base: int = 0
    scale: Scale | None = None

    @property
    def size(self) -> int:
        return len(self.blocks)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(b.condition for block in self.blocks for b in block.bins if b.is_printed)

    def totals(self, cells: Cells) -> Floats:
        totals = np.full((len(cells), len(self.intercept)), float(self.base))
        for block in self.blocks:
            totals += block.state_points.take(locate(block.column, block.states, cells), axis=0)
        return totals

    def _tidy(self, points: Floats) -> NDArray[Any]:
        return points.astype(np.int64)

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        def factor(block: Block) -> Factor:
            pushes = towards_classes(block.state_points - block.shares @ block.points, self.slope)
            if block.column.neutral_blank:  # It is off the average only by rounding: no reason.
                pushes[0] = np.minimum(pushes.min(axis=0), 0)
            descriptions = tuple(map(describe, block.states))
            return Factor(block.column, block.states, descriptions, pushes.round(6))

        return tuple(map(factor, self.blocks))

    @cached_property
    def possible_totals(self) -> Floats:
        if len(self.intercept) > 1:
            return np.empty(0)
        totals = np.array([float(self.base)])
        for block in self.blocks:
            totals = np.unique(totals[:, None] + block.state_points[:, 0])
        return totals

    def counted(self, cells: Cells, labels: Integers, weights: Floats | None = None) -> Self:
        counter = Counter.of(labels, weights, len(self.classes))

        def count(block: Block) -> Block:
            found = counter.count_each(block.route(cells), len(block.bins))
            bins = (Bin(b.condition, b.points, *n) for b, n in zip(block.bins, found, strict=True))
            return Block(block.column, tuple(bins))

        return replace(self, blocks=tuple(map(count, self.blocks)))

    def scaled(self, points: float, odds: float, doubling: float) -> Self:
        """Restate a two-class table in the credit convention, where more points are safer.

        Each bin is rounded to whole points again, which moves the probabilities a little.

        Parameters
        ----------
        points, odds : float
            A total of ``points`` means ``odds`` to 1 against the positive class.
        doubling : float
            This many more points double those odds.

        Examples
        --------
        >>> table = PointsTable(blocks=(), intercept=(-math.log(100),), classes=("good", "bad"))
        >>> table.scaled(600, 50, 20).base
        620
        """
        if len(self.classes) != 2:
            raise ModelError(f"A scale needs two classes, but there are {len(self.classes)}.")
        if not (odds > 0 and doubling > 0):
            raise ModelError(f"A scale needs odds and a doubling above 0, not {odds}, {doubling}.")
        scale = Scale(points, odds, doubling)
        slope, intercept = scale.slope, scale.intercept
        base = (self.intercept[0] + self.slope * self.base - intercept) / slope
        blocks = []
        for block in self.blocks:
            exact = block.points[:, 0] * self.slope / slope
            whole = np.rint(exact - exact.min())
            # The base takes up each block's shift and rounding, so the average row keeps its odds.
            base += float(block.shares @ (exact - whole))
            bins = (replace(b, points=(int(p),)) for b, p in zip(block.bins, whole, strict=True))
            blocks.append(Block(block.column, tuple(bins)))
        return replace(
            self,
            blocks=tuple(blocks),
            base=round(base),
            intercept=(intercept,),
            slope=slope,
            scale=scale,
        )

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(
            Evidence(block.title, b.label, b.counts, b.rows)
            for block in self.blocks
            for b in block.bins
        )

    def _members(self, cells: Cells) -> Iterator[Mask]:
        return (b.condition.holds(cells) for block in self.blocks for b in block.bins)

    def _listed(self) -> Iterator[Categories]:
        return (condition for condition in super()._listed() if not condition.negated)

    @property
    def formula(self) -> str:
        if self.scale is None:
            return super().formula
        points, odds, doubling = map(spell, self.scale)
        return (
            f"More points are safer: {points} mean odds of {odds} to 1 against "
            f"{self._event}, and every {doubling} more double those odds."
        )

    @property
    def blank_rule(self) -> str:
        unsaid = [
            f"{block.title} {'/'.join(map(str, block.blank_bin.points))}"
            for block in self.blocks
            if not block.column.blanks
        ]
        return f"Points for a blank where training saw none: {', '.join(unsaid)}." if unsaid else ""

    @property
    def notes(self) -> tuple[str, ...]:
        least = math.log(_NOTABLE_ODDS_RATIO)
        heavy = [block.title for block in self.blocks if block.blank_effect(self.slope) >= least]
        note = (
            f"A blank carries many points in {', '.join(heavy)}. That is often an artefact of how "
            "the data were recorded: check that a blank will mean the same in use, or give the "
            "column `blank: neutral` in the columns file (--columns)."
        )
        return (note, *super().notes) if heavy else super().notes

    def _lines(self) -> Iterator[str]:
        labels = list(map(printable, self.classes))
        shown = [1] if len(labels) == 2 else list(range(len(labels)))
        weighted = any(is_weighted(part.counts, part.rows) for part in self.evidence)
        rate = "weighted rate" if weighted else "rate"
        if len(labels) == 2:
            table = [["", "points", "rows", f"{rate} of {labels[1]}"]]
        else:
            table = [["", *["points"] * len(labels), "", *[rate] * len(labels)]]
            table.append(["", *labels, "rows", *labels])
        empty = [""] * (len(table[0]) - 1)
        if self.base:
            table.append(["Start with", str(self.base), *empty[1:]])
        for block in self.blocks:
            table.append([block.title, *empty])
            for b in filter(lambda b: b.is_printed, block.bins):
                total = sum(b.counts)
                rates = [percent(b.counts[k] / total) if total else "" for k in shown]
                rows = str(b.rows) if b.counts else ""
                table.append([f"  {b.label}", *map(str, b.points), rows, *rates])
        yield from aligned(table, left=[0])
        yield ""
        yield from self._risk_lines()
