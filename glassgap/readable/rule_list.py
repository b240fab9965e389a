"""An ordered list of rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .cells import Cells, Floats, Integers
from .conditions import Condition, all_hold, conjunction, merge
from .evidence import Counter
from .partition import Partition, Rule


@dataclass(frozen=True, kw_only=True)
class RuleList(Partition):
    """The first rule that holds answers.

    ``default`` and ``default_rows`` are the class weights and the number of the training rows that
    meet no rule.
    """

    rules: tuple[Rule, ...]
    default: tuple[float, ...] = ()
    default_rows: int = 0

    @property
    def size(self) -> int:
        return len(self.rules)

    @property
    def cases(self) -> tuple[Rule, ...]:
        return (*self.rules, Rule((), self.default, self.default_rows))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for rule in self.rules for condition in rule.conditions)

    def counted(self, cells: Cells, labels: Integers, weights: Floats | None = None) -> Self:
        counter = Counter.of(labels, weights, len(self.classes))
        left = counter.present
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
            rules.append(Rule(conditions, *counter.count(reached)))
            left = left & ~reached
        default, default_rows = counter.count(left)
        return replace(self, rules=tuple(rules), default=default, default_rows=default_rows)

    def _lines(self) -> Iterator[str]:
        for position, rule in enumerate(self.rules):
            head = "else if" if position else "if"
            yield f"{head} {conjunction(rule.conditions)}: {self.outcome(rule.counts, rule.rows)}"
        head = "else" if self.rules else "always"
        yield f"{head}: {self.outcome(self.default, self.default_rows)}"
