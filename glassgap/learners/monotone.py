"""Stated directions: an exact check of a finished model, and the pruning that makes a tree pass.

"Up" means that the positive class's probability never falls as one column rises and the others
stay as they are, on any row at all. Blanks, codes and levels outside the order are not bound.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from math import inf, nan

import numpy as np

from glassgap.readable import (
    Categories,
    Cells,
    Column,
    Condition,
    Interval,
    Leaf,
    Model,
    Node,
    Partition,
    PointsTable,
    RuleTerm,
    Scorecard,
    Split,
    Tree,
)
from glassgap.readable.cells import Integers, Mask

Conjunction = Sequence[Condition]
#: A fall no larger than this is rounding.
TOLERANCE = 1e-12


def broken_directions(model: Model) -> list[Column]:
    """Return the columns whose stated direction fails on some possible row."""
    if isinstance(model, Tree):
        return [column for column in _directed(model) if len(_inversions(model, column))]
    return [column for column in _directed(model) if _falls(model, column)]


def monotone_tree(tree: Tree, recount: Callable[[Tree], Tree]) -> Tree:
    """Remove leaves from a counted tree, at little cost in purity, until its directions hold."""

    def inversions(option: Tree) -> list[Integers]:
        return [pair for column in _directed(option) for pair in _inversions(option, column)]

    while pairs := inversions(tree):
        options = [recount(_without_leaf(tree, leaf)) for leaf in np.unique(pairs)]
        lost = np.array([_impurity(option) for option in options]) - _impurity(tree)
        mended = np.array([len(pairs) - len(inversions(option)) for option in options])
        tree = options[np.argmin(lost / np.maximum(mended, 0.25))]
    return tree


def _directed(model: Model) -> list[Column]:
    return [column for column in model.columns if column.direction in ("up", "down")]


def _inversions(tree: Tree, column: Column) -> Integers:
    """Find the pairs of leaves that a row passes between, against the direction, as it rises."""
    paths = [case.conditions for case in tree.cases]
    passable = np.ones((len(paths), len(paths)), dtype=bool)
    for other in tree.columns:
        probes, n_ordered = _probes(other, paths)
        inside = _membership(paths, probes)
        if other.name == column.name:
            inside = inside[:, :n_ordered]
            passable &= (inside.cumsum(axis=1) > inside) @ inside.T
        else:
            passable &= inside @ inside.T
    risks = _sign(column) * tree.rates[:, 1]
    return np.argwhere(passable & (risks[:, None] > risks + TOLERANCE))


def _falls(model: Model, column: Column) -> bool:
    """Move along the column from one row for each set of rules that the others can switch on."""
    rules = _conjunctions(model)
    if not isinstance(model, Partition):  # In a sum, rules on other columns add a constant.
        rules = [rule for rule in rules if any(test.column.name == column.name for test in rule)]
    others = [other for other in model.columns if other.name != column.name]
    levels: dict[str, tuple[str, ...]] = {}
    witnesses: dict[tuple[bool, ...], tuple[float, ...]] = {(True,) * len(rules): ()}
    for other in others:
        probes, _ = _probes(other, rules)
        levels |= probes.levels
        options = list(zip(_membership(rules, probes).T, probes.values[:, 0], strict=True))
        witnesses = {
            tuple(inside & np.array(alive, dtype=bool)): (*row, value)
            for alive, row in witnesses.items()
            for inside, value in reversed(options)
        }
    probes, n_ordered = _probes(column, rules)
    rows = [(*row, value) for row in witnesses.values() for value in probes.values[:n_ordered, 0]]
    if not rows:
        return False
    cells = Cells((*others, column), np.array(rows), {**levels, **probes.levels})
    if isinstance(model, Scorecard | PointsTable):  # Probabilities saturate, and could hide a fall.
        risks = model.slope * model.totals(cells)[:, 0]
    else:
        risks = model.probabilities(cells)[:, 1]
    steps = _sign(column) * np.diff(risks.reshape(-1, n_ordered))
    return bool((steps < -TOLERANCE * max(np.abs(risks).max(), 1)).any())


def _conjunctions(model: Model) -> list[Conjunction]:
    if isinstance(model, Partition):
        return [case.conditions for case in model.cases]
    if isinstance(model, Scorecard):
        return [term.conditions for term in model.terms if isinstance(term, RuleTerm)]
    if isinstance(model, PointsTable):
        return [(part.condition,) for block in model.blocks for part in block.bins]
    raise TypeError(f"The directions of a {type(model).__name__} cannot be checked.")


def _probes(column: Column, rules: Iterable[Conjunction]) -> tuple[Cells, int]:
    """Make a cell for each case that the rules tell apart. So many come first, in rising order."""
    tests = [test for rule in rules for test in rule if test.column.name == column.name]
    if column.kind == "category":
        named = {name for test in tests if isinstance(test, Categories) for name in test.levels}
        levels = (*column.order, *sorted(named - set(column.order)), "")  # No level is empty.
        positions = np.array([*range(len(levels)), nan])[:, None]
        return Cells((column,), positions, {column.name: levels}), len(column.order)
    ends = [x for test in tests if isinstance(test, Interval) for x in (test.low, test.high)]
    cuts = np.array([x for x in ends if abs(x) < inf] or [0.0])
    # Either side of each cut shows a step, and a stretch beyond them all shows a linear term.
    far = cuts.max() + max(np.abs(cuts).max(), 1) * np.array([1, 1e3])
    amounts = np.r_[np.nextafter(cuts, -inf), cuts, np.nextafter(cuts, inf), far]
    amounts = np.setdiff1d(amounts, column.codes)
    return Cells((column,), np.r_[amounts, column.codes, nan][:, None]), len(amounts)


def _membership(rules: Sequence[Conjunction], probes: Cells) -> Mask:
    """Mark the probes that pass each rule's tests on their column, as (rules, probes)."""
    inside = np.ones((len(rules), len(probes)), dtype=bool)
    for row, rule in zip(inside, rules, strict=True):
        for test in rule:
            if test.column.name == probes.columns[0].name:
                row &= test.holds(probes)
    return inside


def _sign(column: Column) -> int:
    return 1 if column.direction == "up" else -1


def _impurity(tree: Tree) -> float:
    counts = np.array([case.counts for case in tree.cases])
    return float((counts * (1 - tree.rates)).sum())


def _without_leaf(tree: Tree, leaf: int) -> Tree:
    """Send the rows of the leaf at this position of ``cases`` down its sibling."""
    positions = count()

    def kept(node: Node) -> Node | None:
        if isinstance(node, Leaf):
            return None if next(positions) == leaf else node
        yes, no = kept(node.yes), kept(node.no)
        return Split(node.condition, yes, no) if yes and no else yes or no

    return replace(tree, root=kept(tree.root) or Leaf())
