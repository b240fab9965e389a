"""An ordered list of rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .cells import Cells, Column, Floats, Integers
from .conditions import all_hold, conjunction, merge
from .partition import Partition, Rule


@dataclass(frozen=True, kw_only=True)
class RuleList(Partition):
    """The first rule that holds answers; ``default`` counts the rows that meet none."""

    rules: tuple[Rule, ...]
    default: tuple[float, ...] = ()

    @property
    def size(self) -> int:
        return len(self.rules)

    @property
    def cases(self) -> tuple[Rule, ...]:
        return (*self.rules, Rule((), self.default))

    def calibrated(self, cells: Cells, labels: Integers, weights: Floats) -> Self:
        """Count the rows that reach each rule, and drop the rules and tests that do no work."""
        left = weights > 0
        rules = []
        for rule in self.rules:
            conditions = merge(rule.conditions)
            reached = left & all_hold(conditions, cells)
            if not reached.any():
                continue
            if reached.sum() == left.sum() or not np.ptp(labels[left]):
                break
            for condition in conditions:
                others = tuple(c for c in conditions if c is not condition)
                if (left & all_hold(others, cells)).sum() == reached.sum():
                    conditions = others
            rules.append(Rule(conditions, self._count(labels[reached], weights[reached])))
            left = left & ~reached
        return replace(self, rules=tuple(rules), default=self._count(labels[left], weights[left]))

    def _tested(self) -> Iterator[Column]:
        return (condition.column for rule in self.rules for condition in rule.conditions)

    def _lines(self) -> Iterator[str]:
        for position, rule in enumerate(self.rules):
            head = "else if" if position else "if"
            yield f"{head} {conjunction(rule.conditions)}: {self.outcome(rule.counts)}"
        yield f"{'else' if self.rules else 'always'}: {self.outcome(self.default)}"
