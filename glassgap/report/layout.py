"""A readable model as the lines that a page draws, with the rows behind each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import singledispatch

import numpy as np

from glassgap.readable import Leaf, Model, Node, PointsTable, RuleList, RuleTerm, Scorecard, Tree
from glassgap.readable.conditions import conjunction
from glassgap.readable.evidence import Evidence
from glassgap.readable.wording import signed


@dataclass(frozen=True)
class Tally:
    """The rows in one part of a model.

    Attributes
    ----------
    share : float or None
        Their share of all rows, where that is known.
    rate : float or None
        How many of them are in the class at position ``of``; None without rows or labels.
    """

    rows: int
    share: float | None
    rate: float | None
    of: int


@dataclass(frozen=True)
class Line:
    """A bin, a term, a rule or a leaf, or in a tree a test with the lines for yes and no.

    Attributes
    ----------
    points : sequence of (text, length)
        For each total, the points and the length of their bar, from 0 to 1.
    predicted : int or None
        The class of a rule or a leaf.
    before : Tally or None
        The training rows, where ``tally`` counts others.
    """

    text: str
    tally: Tally | None = None
    before: Tally | None = None
    points: Sequence[tuple[str, float]] = ()
    predicted: int | None = None
    branches: Sequence[Line] = ()

    @property
    def leaves(self) -> int:
        return sum(branch.leaves for branch in self.branches) or 1


@dataclass(frozen=True)
class Layout:
    """The name of the template's macro for a shape, and its lines under their headings."""

    macro: str
    groups: list[tuple[str, list[Line]]] = field(default_factory=list)


#: Each part's rows, and its training rows if those are not the same.
Tallies = Iterator[tuple[Tally | None, Tally | None]]


def lay_out(model: Model, fresh: Sequence[Evidence] | None = None) -> Layout:
    """Lay out a model with its training rows or, beside them, with ``fresh`` counts."""
    stored = model.evidence
    if fresh is None:
        return _lay_out(model, ((tally, None) for tally in _tallies(model, stored, stored)))
    pairs = zip(_tallies(model, fresh, stored), _tallies(model, stored, stored), strict=True)
    return _lay_out(model, pairs)


def _tallies(
    model: Model, parts: Sequence[Evidence], stored: Sequence[Evidence]
) -> Iterator[Tally | None]:
    for part, known in zip(parts, stored, strict=True):
        peers = [other for other in parts if other.variable == part.variable]
        weigh = (lambda p: sum(p.counts)) if part.counts else (lambda p: p.rows)
        # A scorecard's rules overlap, so their rows are no parts of one whole.
        total = 0 if isinstance(model, Scorecard) else sum(map(weigh, peers))
        of = 1 if len(model.classes) == 2 else int(np.argmax(known.rates or part.rates or [0]))
        tally = Tally(
            part.rows,
            weigh(part) / total if total else None,
            part.rates[of] if part.rates else None,
            of,
        )
        yield tally if part.counts or parts is not stored else None


@singledispatch
def _lay_out(model: Model, tallies: Tallies) -> Layout:
    raise TypeError(f"No page can draw a {type(model).__name__}.")


@_lay_out.register
def _(model: PointsTable, tallies: Tallies) -> Layout:
    most = max((np.abs(block.points).max() for block in model.blocks), default=0) or 1
    groups = []
    for block in model.blocks:
        lines = []
        for each in block.bins:
            tally, before = next(tallies)
            if each.is_printed or (tally and tally.rows):
                points = [(str(p), abs(p) / most) for p in each.points]
                lines.append(Line(each.label, tally, before, points))
        groups.append((block.title, lines))
    return Layout("points_table", groups)


@_lay_out.register
def _(model: Scorecard, tallies: Tallies) -> Layout:
    rules = [term for term in model.terms if isinstance(term, RuleTerm)]
    most = max((abs(p) for term in rules for p in term.points), default=0) or 1
    lines = []
    for term in model.terms:
        # Points per unit are on a scale of their own, so they get no bar.
        counted = isinstance(term, RuleTerm)
        points = [(signed(p), abs(p) / most * counted) for p in term.points]
        tally, before = next(tallies) if counted else (None, None)
        lines.append(Line(str(term), tally, before, points))
    return Layout("scorecard", [("", lines)])


@_lay_out.register
def _(model: RuleList, tallies: Tallies) -> Layout:
    lines = []
    for position, case in enumerate(model.cases):
        test = conjunction(case.conditions, "\nand ")
        heads = ("if ", "else if ") if test else ("always", "else")
        predicted, _ = model.answer(case.counts)
        lines.append(Line(heads[position > 0] + test, *next(tallies), predicted=predicted))
    return Layout("rule_list", [("", lines)])


@_lay_out.register
def _(model: Tree, tallies: Tallies) -> Layout:
    def line(node: Node) -> Line:
        if isinstance(node, Leaf):
            return Line("", *next(tallies), predicted=model.answer(node.counts)[0])
        return Line(str(node.condition), branches=[line(node.yes), line(node.no)])

    return Layout("tree", [("", [line(model.root)])])
