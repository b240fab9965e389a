"""What trees and rule lists share: each row reaches one rule, and gets that rule's rates."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .cells import Cells, Column, Floats, Integers, Mask
from .conditions import Condition, all_hold, conjunction
from .evidence import Evidence, is_weighted
from .model import Explanation, Model
from .wording import percent, printable


@dataclass(frozen=True)
class Rule:
    """A conjunction, and the training rows that reach it: each class's weight, and their number."""

    conditions: tuple[Condition, ...]
    counts: tuple[float, ...] = ()
    rows: int = 0

    @property
    def unseen_blanks(self) -> tuple[Column, ...]:
        """The columns in which a blank meets the rule, although training saw none there."""
        return tuple(c.column for c in self.conditions if c.takes_unseen_blank)

    def reason(self, every_blank: bool = False) -> str:
        """Word the rule; ``every_blank`` is for a row with a blank in :attr:`unseen_blanks`."""
        return conjunction(self.conditions, every_blank=every_blank) or "no rule applies"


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

    def explain(self, cells: Cells) -> Explanation:
        reached = self.route(cells)
        reasons = 2 * reached
        for column in self.columns:
            if not column.blanks and (blank := np.isnan(cells[column.name])).any():
                takes = np.array([column in case.unseen_blanks for case in self.cases])
                reasons |= blank & takes[reached]
        texts = [case.reason(every_blank) for case in self.cases for every_blank in (False, True)]
        return Explanation(self.rates[reached], reasons, texts, np.full(len(cells), np.nan))

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(Evidence("", case.reason(), case.counts, case.rows) for case in self.cases)

    def _members(self, cells: Cells) -> Iterator[Mask]:
        reached = self.route(cells)
        return (reached == position for position in range(len(self.cases)))

    def outcome(self, counts: tuple[float, ...], rows: int = 0) -> str:
        """Word a case's prediction, its rate and the rows behind it."""
        chosen, shown = self.answer(counts)
        rate = f"{percent(counts[shown] / sum(counts))} {printable(self.classes[shown])}"
        if rows and is_weighted(counts, rows):
            rate += f" by weight: {rows} rows"
        elif rows:
            rate += f": {counts[shown]:.0f} of {rows} rows"
        return f"{printable(self.classes[chosen])}  [{rate}]"
