"""A scorecard: points for each rule that holds and per unit of each linear term."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import Cells, Column, Floats, Integers
from .conditions import Condition, all_hold, code_names, conjunction, printable
from .decimals import significant, spell
from .logit import fit_slope, softmax
from .model import Model

#: Class scores this close are equal but for rounding (0.1 + 0.2 and 0.3), so the first class wins.
TIE = 1e-9


@dataclass(frozen=True)
class RuleTerm:
    """``points`` for a row that meets every condition; ``counts`` are such training rows."""

    conditions: tuple[Condition, ...]
    points: tuple[float, ...] = ()
    counts: tuple[float, ...] = ()

    def values(self, cells: Cells) -> Floats:
        return all_hold(self.conditions, cells).astype(float)

    def __str__(self) -> str:
        return f"if {conjunction(self.conditions)}"


@dataclass(frozen=True)
class LinearTerm:
    """``points`` times a column's value; a blank or a special code counts as ``fill``."""

    column: Column
    fill: float
    points: tuple[float, ...] = ()

    def values(self, cells: Cells) -> Floats:
        return np.where(cells.ordinary(self.column), cells[self.column.name], self.fill)

    def __str__(self) -> str:
        states = " or ".join(["missing", *code_names(self.column).values()])
        return f"per unit of {printable(self.column.name)} ({states} counts as {spell(self.fill)})"


Term = RuleTerm | LinearTerm


@dataclass(frozen=True, kw_only=True)
class Scorecard(Model):
    """Log-odds are ``intercept + slope * total points``.

    With two classes there is one total, for the positive class. With more, each term holds points
    for every class, and the probabilities are the softmax of the classes' scores.
    """

    terms: tuple[Term, ...]
    intercept: tuple[float, ...]
    slope: float = 1.0

    @property
    def size(self) -> int:
        return len(self.terms)

    def totals(self, cells: Cells) -> Floats:
        """Add up the points in printed order, as the exports do."""
        totals = np.zeros((len(cells), len(self.intercept)))
        for term in self.terms:
            totals += term.values(cells)[:, None] * np.array(term.points)
        return totals

    def probabilities(self, cells: Cells) -> Floats:
        scores = np.array(self.intercept) + self.slope * self.totals(cells)
        best = scores.max(axis=1, keepdims=True)
        return softmax(np.where(best - scores <= TIE, best, scores))

    def reasons(self, cells: Cells) -> NDArray[Any]:
        """List the terms that give the row points, each with the points it gives that row."""
        shown = np.zeros(len(cells), dtype=np.intp)
        if len(self.intercept) > 1:
            shown = self.probabilities(cells).argmax(axis=1)
        reasons = pd.Series("", index=range(len(cells)), dtype="str")
        for term in self.terms:
            points = term.values(cells) * np.array(term.points)[shown]
            name = (
                conjunction(term.conditions)
                if isinstance(term, RuleTerm)
                else printable(term.column.name)
            )
            positions, distinct = pd.factorize(points.round(1))
            texts = [f"; {name} [{value:+.10g}]" if value else "" for value in distinct.tolist()]
            reasons += pd.array(texts, dtype="str").take(positions)
        return reasons.str.slice(2).replace("", "no term gives points").array

    def calibrated(self, cells: Cells, labels: Integers, weights: Floats) -> Self:
        """Fit the slope and the intercept, and count the rows that meet each rule."""
        totals = self.totals(cells)
        slope, intercept = fit_slope(totals, labels, weights)
        rounded = significant(slope, 3)
        intercept += (slope - rounded) * np.average(totals, axis=0, weights=weights)
        card = replace(self, slope=rounded, intercept=tuple((intercept.round(3) + 0.0).tolist()))
        return card.counted(cells, labels, weights)

    def counted(self, cells: Cells, labels: Integers, weights: Floats) -> Self:
        """Record the rows of each class that meet each rule."""

        def count(term: RuleTerm) -> RuleTerm:
            counts = np.bincount(labels, weights * term.values(cells), len(self.classes))
            return replace(term, counts=tuple(counts.tolist()))

        terms = tuple(count(term) if isinstance(term, RuleTerm) else term for term in self.terms)
        return replace(self, terms=terms)

    @property
    def formula(self) -> str:
        """One sentence on how points become a probability."""
        slope = spell(self.slope)
        if len(self.intercept) > 1:
            bases = ", ".join(map(spell, self.intercept))
            return (
                f"Each class scores its base ({bases}) + {slope} * its total points; "
                "its probability is its share of exp(score)."
            )
        score = f"{spell(self.intercept[0])} + {slope} * total points"
        return f"Probability of {printable(self.classes[-1])} = 1 / (1 + exp(-({score})))"

    def _tested(self) -> Iterator[Column]:
        for term in self.terms:
            if isinstance(term, LinearTerm):
                yield term.column
            else:
                yield from (condition.column for condition in term.conditions)

    def _lines(self) -> Iterator[str]:
        heads = ["points"] if len(self.intercept) == 1 else list(map(printable, self.classes))
        table = [heads, *([signed(points) for points in term.points] for term in self.terms)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row, text in zip(table, ["", *map(str, self.terms)], strict=True):
            yield "  ".join([*map(str.rjust, row, widths), text]).rstrip()
        yield ""
        yield self.formula


def signed(points: float) -> str:
    return f"+{spell(points)}" if points > 0 else spell(points)
