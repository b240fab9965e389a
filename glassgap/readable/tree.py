"""A decision tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from .cells import Cells, Column, Floats, Integers, Mask
from .conditions import Condition, merge
from .partition import Partition, Rule


@dataclass(frozen=True)
class Leaf:
    """The training rows of each class that end here."""

    counts: tuple[float, ...] = ()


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
                yield Rule(path, node.counts)
            else:
                yield from paths(node.yes, merge([*path, node.condition]))
                yield from paths(node.no, merge([*path, ~node.condition]))

        return tuple(paths(self.root, ()))

    def calibrated(self, cells: Cells, labels: Integers, weights: Floats) -> Self:
        """Count the rows in each leaf, and drop the splits that separate nothing."""
        return replace(self, root=self._counted(self.root, weights > 0, cells, labels, weights))

    def _counted(
        self, node: Node, rows: Mask, cells: Cells, labels: Integers, weights: Floats
    ) -> Node:
        if isinstance(node, Split):
            count = partial(self._counted, cells=cells, labels=labels, weights=weights)
            holds = node.condition.holds(cells)
            yes, no = rows & holds, rows & ~holds
            if not (yes.any() and no.any()):
                return count(node.yes if yes.any() else node.no, rows)
            if np.ptp(labels[rows]):
                return Split(node.condition, count(node.yes, yes), count(node.no, no))
        return Leaf(self._count(labels[rows], weights[rows]))

    def _tested(self) -> Iterator[Column]:
        nodes = [self.root]
        while nodes:
            if isinstance(node := nodes.pop(), Split):
                yield node.condition.column
                nodes += [node.no, node.yes]

    def _lines(self) -> Iterator[str]:
        def branch(head: str, node: Node, indent: str) -> Iterator[str]:
            if isinstance(node, Leaf):
                yield f"{indent}{head}: {self.outcome(node.counts)}"
            else:
                yield f"{indent}{head}:"
                yield from fork(node, indent + "    ")

        def fork(node: Split, indent: str) -> Iterator[str]:
            yield from branch(f"if {node.condition}", node.yes, indent)
            yield from branch("else", node.no, indent)

        root = self.root
        return branch("always", root, "") if isinstance(root, Leaf) else fork(root, "")
