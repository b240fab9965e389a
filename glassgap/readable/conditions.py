"""Tests on one raw column. Each states what happens to blanks, codes and unseen categories."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from math import floor, inf
from typing import Self

import numpy as np

from .cells import Cells, Column, Mask
from .wording import abridged, amount, code_names, level_items, printable, quoted, title

__all__ = [
    "Categories",
    "Condition",
    "Interval",
    "all_hold",
    "conjunction",
    "merge",
    "printable",
    "quoted",
]


@dataclass(frozen=True)
class Condition(ABC):
    """A set of values of one column; ``missing`` says whether a blank belongs to it."""

    column: Column
    missing: bool = False

    @abstractmethod
    def holds(self, cells: Cells) -> Mask:
        """Mark the rows that meet the condition."""

    @abstractmethod
    def __and__(self, other: Self) -> Self:
        """Return the one condition that holds exactly where both do."""

    @abstractmethod
    def __invert__(self) -> Self:
        """Return the condition that holds exactly where this one does not."""

    @property
    @abstractmethod
    def has_ordinary(self) -> bool:
        """Whether any amount or level meets the condition, as opposed to blanks and codes."""

    @property
    def blank(self) -> Condition:
        """The condition that only this column's blank meets."""
        if self.column.kind == "category":
            return Categories(self.column, missing=True)
        return Interval(self.column, missing=True, low=inf, high=-inf)

    @property
    def takes_unseen_blank(self) -> bool:
        """Whether a blank meets the condition although the training rows had none."""
        return self.missing and not self.column.blanks

    @property
    @abstractmethod
    def test(self) -> str:
        """The wording of the test on amounts or levels; empty if all of them pass."""

    @abstractmethod
    def _values(self) -> str:
        """Word the amounts or levels that pass, without the column's name."""

    @abstractmethod
    def _mistakable(self) -> list[str]:
        """Name the blank and the codes that fail, but that :attr:`test` might seem to pass."""

    def _codes(self, inside: bool) -> list[str]:
        return []

    def sentence(self, every_blank: bool = False) -> str:
        """Word the condition. Blanks that training never saw appear only with ``every_blank``."""
        name, also = title(self.column), self._codes(True)
        if self.missing and (self.column.blanks or every_blank or not (self.has_ordinary or also)):
            also = ["missing", *also]
        if not self.has_ordinary:
            return f"{name} is {' or '.join(also) or 'impossible'}"
        if not self.test:
            codes = self._codes(False)
            blank = not self.missing and (self.column.blanks or not codes)
            but = " and not ".join(["missing"] * blank + codes)
            return f"{name} is not {but}" if but else f"{name} is anything"
        text, but = " or ".join([self.test, *also]), ", not ".join(self._mistakable())
        return f"{text} (not {but})" if but else text

    @property
    def label(self) -> str:
        """The values that meet the condition, as a bin under the column's name shows them."""
        values = [self._values()] if self.has_ordinary else []
        values += self._codes(True)
        if self.missing and (self.column.blanks or not values):
            values.append("missing")
        return ", or ".join(values) or "nothing"

    def __str__(self) -> str:
        return self.sentence()


@dataclass(frozen=True)
class Interval(Condition):
    """``low < value <= high``, or one of the special ``codes``. With ``low >= high``, no amount."""

    low: float = -inf
    high: float = inf
    codes: frozenset[float] = frozenset()

    @property
    def has_ordinary(self) -> bool:
        return self.low < self.high

    @property
    def limits(self) -> list[tuple[str, float]]:
        """The comparisons that an amount must pass, as (operator, number), for the exports."""
        bounds = [(sign, x) for sign, x in ((">", self.low), ("<=", self.high)) if abs(x) < inf]
        return bounds + [("!=", x) for x in self.column.codes if self.low < x <= self.high]

    def holds(self, cells: Cells) -> Mask:
        values = cells[self.column.name]
        mask = (values > self.low) & (values <= self.high)
        for code in self.column.codes:
            mask[values == code] = code in self.codes
        return mask | np.isnan(values) if self.missing else mask

    def __and__(self, other: Self) -> Self:
        return replace(
            self,
            missing=self.missing and other.missing,
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            codes=self.codes & other.codes,
        )

    def __invert__(self) -> Self:
        if self.low >= self.high:
            low, high = -inf, inf
        elif self.low == -inf:
            low, high = self.high, inf
        elif self.high == inf:
            low, high = -inf, self.low
        else:
            raise ValueError(f"The outside of {self} is not one interval.")
        codes = frozenset(self.column.codes) - self.codes
        return replace(self, missing=not self.missing, low=low, high=high, codes=codes)

    @property
    def _only(self) -> int | None:
        """The one value of a flag, or the one count, that passes; ``None`` if there is no such."""
        if self.column.flag:
            passing = [value for value in (0, 1) if self.low < value <= self.high]
            return passing[0] if len(passing) == 1 else None
        if self.column.whole and self._least <= self.high < self._least + 1:
            return self._least
        return None

    @property
    def _least(self) -> int:
        """The least whole number from 0 up that is above ``low``."""
        return floor(max(self.low, -1)) + 1

    @property
    def test(self) -> str:
        name, spelt = title(self.column), partial(amount, self.column)
        if self._only is not None:
            return f"{name} = {spelt(self._only)}"
        if self.low == -inf:
            return "" if self.high == inf else f"{name} <= {spelt(self.high)}"
        if self.high == inf:
            return f"{name} > {spelt(self.low)}"
        return f"{spelt(self.low)} < {name} <= {spelt(self.high)}"

    def _values(self) -> str:
        spelt = partial(amount, self.column)
        if self._only is not None:
            return ("0 (no)", "1 (yes)")[self._only] if self.column.flag else spelt(self._only)
        if self.column.whole and self.low >= 0 and self._least < self.high:
            rest = "or more" if self.high == inf else f"to {spelt(floor(self.high))}"
            return f"{spelt(self._least)} {rest}"
        ends = (("over", self.low), ("up to", self.high))
        return " ".join(f"{word} {spelt(x)}" for word, x in ends if abs(x) < inf) or "any amount"

    def _mistakable(self) -> list[str]:
        words = dict(self.column.schema.words).values() if self.column.schema else ()
        failing = {x for x in self.column.codes if self.low < x <= self.high} - {
            *self.codes,
            *words,
        }
        return [text for code, text in code_names(self.column).items() if code in failing]

    def _codes(self, inside: bool) -> list[str]:
        names = code_names(self.column)
        return [text for code, text in names.items() if (code in self.codes) == inside]


@dataclass(frozen=True)
class Categories(Condition):
    """One of ``levels`` or, when ``negated``, any other level, unseen ones included."""

    levels: frozenset[str] = frozenset()
    negated: bool = False

    @property
    def has_ordinary(self) -> bool:
        return self.negated or bool(self.levels)

    def holds(self, cells: Cells) -> Mask:
        name = self.column.name
        members = ((level in self.levels) != self.negated for level in cells.levels[name])
        return cells.lookup(name, members, self.missing)

    def __and__(self, other: Self) -> Self:
        if self.negated:
            levels = self.levels | other.levels if other.negated else other.levels - self.levels
        else:
            levels = self.levels - other.levels if other.negated else self.levels & other.levels
        negated, missing = self.negated and other.negated, self.missing and other.missing
        return replace(self, missing=missing, levels=levels, negated=negated)

    def __invert__(self) -> Self:
        return replace(self, missing=not self.missing, negated=not self.negated)

    @property
    def test(self) -> str:
        items = level_items(self.column, self.levels)
        if not items:
            return ""
        if len(items) == 1:
            return f"{title(self.column)} is {'not ' if self.negated else ''}{items[0]}"
        listed = abridged(items, len(self.levels)) or ", ".join(items)
        return f"{title(self.column)} is {'none' if self.negated else 'one'} of {listed}"

    def _mistakable(self) -> list[str]:
        return ["missing"] if self.negated and self.column.blanks and not self.missing else []

    def _values(self) -> str:
        if not self.negated:
            items = level_items(self.column, self.levels)
            return abridged(items, len(self.levels)) or ", ".join(items)
        known = {*self.column.levels, *self.column.order} - self.levels
        items = level_items(self.column, known)
        if not items or abridged(items, len(known)):
            return "any other" if self.levels else "any level"
        return f"{', '.join(items)} or any other"


def merge(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Rewrite a conjunction so that it tests each column once and covers the same rows."""
    merged: dict[str, Condition] = {}
    for condition in conditions:
        name = condition.column.name
        merged[name] = merged[name] & condition if name in merged else condition
    return tuple(merged.values())


def all_hold(conditions: Iterable[Condition], cells: Cells) -> Mask:
    mask = np.ones(len(cells), dtype=bool)
    for condition in conditions:
        mask &= condition.holds(cells)
    return mask


def conjunction(
    conditions: Iterable[Condition], joint: str = " and ", every_blank: bool = False
) -> str:
    """Print a rule, with brackets wherever an "or" could be misread beside an "and"."""
    parts = [condition.sentence(every_blank) for condition in conditions]
    if len(parts) > 1:
        parts = [f"({part})" if " or " in part else part for part in parts]
    return joint.join(parts)
