"""A table as it was found, before any column has a kind, and the limits on its size."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glassgap.errors import InputError
from glassgap.readable.cells import Mask

LIMITS = {"rows": 5_000_000, "columns": 5_000, "cells": 200_000_000, "bytes": 1_000_000_000}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"The table has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Use a sample of its rows, or fewer columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count)


def fold(name: str) -> str:
    """Spell a column's name without regard to case, outer spaces or how accents are stored."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of raw cells.

    Attributes
    ----------
    frame : DataFrame
        Numbers, ``category`` columns, or ``str`` without outer spaces and missing where empty. Its
        index counts the records from 0.
    place : callable
        Says where a record is, such as ``line 12``. It may be slow, as only errors need it.
    separator : str
        That of a text file, which hints at how the file writes numbers.
    """

    frame: pd.DataFrame
    place: Callable[[int], str]
    notices: tuple[str, ...] = ()
    separator: str = ""

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        place: Callable[[int], str] = lambda record: f"row {record + 1}",
        notices: tuple[str, ...] = (),
        separator: str = "",
    ) -> Sheet:
        """Tidy a frame's names and cells into a new frame, without its nameless empty columns."""
        check_shape(*frame.shape)
        columns = []
        for number, (name, column) in enumerate(frame.reset_index(drop=True).items(), start=1):
            cells, name = _tidy(column), str(name).strip()
            if name or cells.notna().any():
                columns.append((name or f"unnamed {number}", cells))
        if repeated := [name for name, n in Counter(name for name, _ in columns).items() if n > 1]:
            raise InputError(f"More than one column is named {listed(repeated)}. Rename them.")
        tidied = pd.DataFrame(dict(columns), index=pd.RangeIndex(len(frame)), copy=False)
        return cls(tidied, place, notices, separator)

    @cached_property
    def filled(self) -> Mask:
        """Marks the records with at least one value."""
        return self.frame.notna().to_numpy().any(axis=1)

    def take(self, rows: Mask) -> Sheet:
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def first(self, name: str, marked: Mask) -> str:
        """Describe the first marked cell of a column, to start a message."""
        cell = self.frame[name][marked].head(1)
        value = "is empty" if cell.isna().item() else f"holds {cell.item()!r:.80}"
        return f"Column {name!r} {value} on {self.place(cell.index[0])}"

    def lookup(self, name: str) -> str | None:
        """Return the column of this name, or else the only one that differs just in case."""
        if name in self.frame:
            return name
        alike = [column for column in self.frame if fold(column) == fold(name)]
        return alike[0] if len(alike) == 1 else None

    def find(self, name: str, asker: str) -> str:
        """Return the column that ``asker`` names, or refuse with the likely ones."""
        if (found := self.lookup(name)) is not None:
            return found
        known = {fold(column): column for column in self.frame}
        close = [repr(known[match]) for match in get_close_matches(fold(name), known)]
        hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {listed(self.frame)}."
        raise InputError(f"{asker} names the column {name!r}, which the table lacks. {hint}")


def _tidy(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column
    trimmed = pc.utf8_trim_whitespace(pa.array(column.astype("str")))
    blanked = pc.if_else(pc.equal(trimmed, ""), None, trimmed)
    text = pd.Series(pd.array(blanked, dtype="str"))
    return text.astype("category") if column.dtype == "category" else text
