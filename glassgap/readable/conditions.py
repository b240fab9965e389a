"""Tests on one raw column. Each states what happens to blanks, codes and unseen categories."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Self

import numpy as np

from .cells import Cells, Column, Mask
from .decimals import spell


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

    @abstractmethod
    def __str__(self) -> str: ...

    def _sentence(self, test: str | None, also: list[str], but: list[str]) -> str:
        """Join the test on ordinary values to the states that it takes in or leaves out."""
        if self.missing:
            also = ["missing", *also]
        elif self.column.blanks:
            but = ["missing", *but]
        name = printable(self.column.name)
        if test is None:
            return f"{name} is {' or '.join(also) or 'impossible'}"
        if not test:
            return f"{name} is not {' and not '.join(but or ['missing'])}"
        text = " or ".join([test, *also])
        return f"{text} (not {', not '.join(but)})" if but else text


@dataclass(frozen=True)
class Interval(Condition):
    """``low < value <= high``, or one of the special ``codes``. With ``low >= high``, no amount."""

    low: float = -inf
    high: float = inf
    codes: frozenset[float] = frozenset()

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

    def __str__(self) -> str:
        name = printable(self.column.name)
        if self.low >= self.high:
            test = None
        elif self.low == -inf:
            test = "" if self.high == inf else f"{name} <= {spell(self.high)}"
        elif self.high == inf:
            test = f"{name} > {spell(self.low)}"
        else:
            test = f"{spell(self.low)} < {name} <= {spell(self.high)}"
        names = code_names(self.column)
        also = [text for code, text in names.items() if code in self.codes]
        but = [text for code, text in names.items() if code not in self.codes]
        return self._sentence(test, also, but)


@dataclass(frozen=True)
class Categories(Condition):
    """One of ``levels`` or, when ``negated``, any other level, unseen ones included."""

    levels: frozenset[str] = frozenset()
    negated: bool = False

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

    def __str__(self) -> str:
        name = printable(self.column.name)
        listed = ", ".join(map(quoted, sorted(self.levels)))
        if not self.levels:
            test = "" if self.negated else None
        elif len(self.levels) == 1:
            test = f"{name} is {'not ' if self.negated else ''}{listed}"
        else:
            test = f"{name} is {'none' if self.negated else 'one'} of {listed}"
        return self._sentence(test, [], [])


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


def conjunction(conditions: Iterable[Condition], joint: str = " and ") -> str:
    """Print a rule, with brackets wherever an "or" could be misread beside an "and"."""
    parts = [str(condition) for condition in conditions]
    if len(parts) > 1:
        parts = [f"({part})" if " or " in part else part for part in parts]
    return joint.join(parts)


def code_names(column: Column) -> dict[float, str]:
    return {
        code: f"code {spell(code)} {quoted(name)}" if name else f"code {spell(code)}"
        for code, name in column.special
    }


def quoted(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))


def printable(text: object) -> str:
    """Escape line breaks and terminal controls, so that a name cannot forge a line of a model."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
