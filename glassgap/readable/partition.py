"""What trees and rule lists share: each row reaches one rule, and gets that rule's rates."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import Cells, Floats, Integers
from .conditions import Condition, all_hold, conjunction, printable
from .model import Model


@dataclass(frozen=True)
class Rule:
    """A conjunction, and the training rows of each class that reach it."""

    conditions: tuple[Condition, ...]
    counts: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Partition(Model):
    """A model that answers with the first of its ``cases`` that holds."""

    @property
    @abstractmethod
    def cases(self) -> tuple[Rule, ...]:
        """The rules in order. The last takes every row that is left, so it need not be tested."""

    @property
    def rates(self) -> Floats:
        """Each case's share of each class, of shape (cases, classes)."""
        counts = np.array([case.counts for case in self.cases], dtype=float)
        return counts / counts.sum(axis=1, keepdims=True)

    def route(self, cells: Cells) -> Integers:
        """Give the position in ``cases`` that each row reaches."""
        *tested, _ = self.cases
        reached = np.full(len(cells), len(tested), dtype=np.intp)
        for position in reversed(range(len(tested))):
            reached[all_hold(tested[position].conditions, cells)] = position
        return reached

    def probabilities(self, cells: Cells) -> Floats:
        return self.rates[self.route(cells)]

    def reasons(self, cells: Cells) -> NDArray[Any]:
        # The "else" side of a split also takes blanks. Where training saw none, only a row that
        # does have a blank needs to hear so.
        texts = [
            [conjunction(conditions) or "no rule applies" for conditions in variants]
            for variants in ((plain(case.conditions), case.conditions) for case in self.cases)
        ]
        has_blank = np.isnan(cells.values).any(axis=1).astype(np.intp)
        return np.array(texts, dtype=object)[self.route(cells), has_blank]

    def outcome(self, counts: tuple[float, ...]) -> str:
        """Word a case's prediction, its rate and the rows behind it."""
        chosen, shown = self.answer(counts)
        return (
            f"{printable(self.classes[chosen])}  [{counts[shown] / sum(counts):.1%} "
            f"{printable(self.classes[shown])}: {counts[shown]:.10g} of {sum(counts):.10g} rows]"
        )

    def _count(self, labels: Integers, weights: Floats) -> tuple[float, ...]:
        return tuple(np.bincount(labels, weights, len(self.classes)).tolist())


def plain(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """Leave out "or missing" on columns whose training rows had no blanks, for wording only."""
    return tuple(c if c.column.blanks else replace(c, missing=False) for c in conditions)
