"""A decision tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .cells import Cells, Floats, Integers, Mask
from .conditions import Condition, merge
from .evidence import Counter
from .partition import Partition, Rule


@dataclass(frozen=True)
class Leaf:
    """The training rows that end here: the weight of each class, and their number."""

    counts: tuple[float, ...] = ()
    rows: int = 0


@dataclass(frozen=True)
class Split:
    condition: Condition
    yes: Node
    no: Node


Node = Leaf | Split


@dataclass(frozen=True, kw_only=True)
class Tree(Partition):
    """A binary tree; its size is its number of leaves."""

    root: Node

    @property
    def size(self) -> int:
        return self.n_conditions + 1

    @cached_property
    def cases(self) -> tuple[Rule, ...]:
        def paths(node: Node, path: tuple[Condition, ...]) -> Iterator[Rule]:
            if isinstance(node, Leaf):
                yield Rule(path, node.counts, node.rows)
            else:
                yield from paths(node.yes, merge([*path, node.condition]))
                yield from paths(node.no, merge([*path, ~node.condition]))

        return tuple(paths(self.root, ()))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        found, nodes = [], [self.root]
        while nodes:
            if isinstance(node := nodes.pop(), Split):
                found.append(node.condition)
                nodes += [node.no, node.yes]
        return tuple(found)

    def counted(self, cells: Cells, labels: Integers, weights: Floats | None = None) -> Self:
        counter = Counter.of(labels, weights, len(self.classes))
        return replace(self, root=_counted(self.root, counter.present, cells, counter))

    def _lines(self) -> Iterator[str]:
        def branch(head: str, node: Node, indent: str) -> Iterator[str]:
            if isinstance(node, Leaf):
                yield f"{indent}{head}: {self.outcome(node.counts, node.rows)}"
            else:
                yield f"{indent}{head}:"
                yield from fork(node, indent + "    ")

        def fork(node: Split, indent: str) -> Iterator[str]:
            yield from branch(f"if {node.condition}", node.yes, indent)
            yield from branch("else", node.no, indent)

        root = self.root
        return branch("always", root, "") if isinstance(root, Leaf) else fork(root, "")


def _counted(node: Node, rows: Mask, cells: Cells, counter: Counter) -> Node:
    """Count the rows in each leaf, and drop the splits that separate nothing."""
    if isinstance(node, Split):
        holds = node.condition.holds(cells)
        yes, no = rows & holds, rows & ~holds
        if not (yes.any() and no.any()):
            return _counted(node.yes if yes.any() else node.no, rows, cells, counter)
        if np.ptp(counter.labels[rows]):
            sides = _counted(node.yes, yes, cells, counter), _counted(node.no, no, cells, counter)
            return Split(node.condition, *sides)
    return Leaf(*counter.count(rows))
