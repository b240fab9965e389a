"""A table as it was found, before any column has a kind."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glassgap.errors import InputError
from glassgap.readable.parsing import Mask, as_pandas, shown_mark
from glassgap.readable.schema import find_names, name_key
from glassgap.tables.limits import check_shape

_PROBE_ROWS = 200


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _row(record: int) -> str:
    return f"row {record + 1}"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of raw cells.

    Attributes
    ----------
    frame : DataFrame
        Numbers, durations, ``category`` columns, ``str``, or objects where types are mixed. Text
        has no outer spaces and is missing where empty. The index counts the records from 0.
    place : callable
        Says where a record is, such as ``line 12``. It may be slow, as only errors need it.
    separator, encoding : str
        Those of a text file. The separator hints at how the file writes numbers.
    workbook : bool
        Whether it is a spreadsheet, where a duration may be a bare number of days.
    origin : str
        The file, resolved; empty for a frame.
    """

    frame: pd.DataFrame
    place: Callable[[int], str] = _row
    notices: tuple[str, ...] = ()
    separator: str = ""
    encoding: str = ""
    workbook: bool = False
    origin: str = ""

    @classmethod
    def of(cls, frame: Any, **source: Any) -> Sheet:
        """Tidy a frame's names and cells into a new frame, without its nameless empty columns."""
        try:
            frame = as_pandas(frame)
        except TypeError:
            kind = type(frame).__name__
            raise InputError(f"A table is a pandas or polars DataFrame; got {kind}.") from None
        check_shape(*frame.shape)
        columns = []
        for number, (name, column) in enumerate(frame.reset_index(drop=True).items(), start=1):
            cells, name = _tidy(column), unicodedata.normalize("NFC", str(name).strip())
            if name or cells.notna().any():
                columns.append((name or f"unnamed {number}", cells))
        if repeated := [name for name, n in Counter(name for name, _ in columns).items() if n > 1]:
            raise InputError(f"More than one column is named {listed(repeated)}. Rename them.")
        return cls(pd.DataFrame(dict(columns), pd.RangeIndex(len(frame)), copy=False), **source)

    @cached_property
    def filled(self) -> Mask:
        """Marks the records with at least one value."""
        filled = np.zeros(len(self.frame), dtype=bool)
        for _, cells in self.frame.items():
            if (filled := filled | cells.notna().to_numpy()).all():
                break
        return filled

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the first rows prove, if they prove just one; else ""."""
        marks = {shown_mark(cells) for _, cells in self.frame.head(_PROBE_ROWS).items()} - {""}
        return marks.pop() if len(marks) == 1 else ""

    def take(self, rows: Mask) -> Sheet:
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def first(self, name: str, marked: Mask) -> str:
        """Describe the first marked cell of a column, to start a message."""
        cell = self.frame[name][marked].head(1)
        value = "is empty" if cell.isna().item() else f"holds {cell.item()!r:.80}"
        return f"Column {name!r} {value} on {self.place(cell.index[0])}"

    def lookup(self, name: str) -> str | None:
        """Return the column of this name, or else the only one that differs just in case."""
        alike = [name] if name in self.frame else find_names(name, self.frame)
        return alike[0] if len(alike) == 1 else None

    def find(self, name: str, asker: str) -> str:
        """Return the column that ``asker`` names, or refuse with the likely ones."""
        if (found := self.lookup(name)) is not None:
            return found
        known = {name_key(column): column for column in self.frame}
        close = [repr(known[match]) for match in get_close_matches(name_key(name), known)]
        hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {listed(self.frame)}."
        raise InputError(f"{asker} names the column {name!r}, which the table lacks. {hint}")


def _tidy(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iufm" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dtype.kind in "OS" and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object)
        held = pd.api.types.infer_dtype(column)
        if held in ("integer", "floating", "mixed-integer-float", "decimal", "timedelta"):
            typed = column.dropna().infer_objects()
            typed = typed.astype(float) if held == "decimal" else typed
            if typed.dtype != object:
                return (typed.convert_dtypes() if held == "integer" else typed).reindex(
                    column.index
                )
        if held in ("mixed", "mixed-integer"):
            # As text, a typed 1.234 would become open to doubt.
            cells = [(c.strip() or None) if isinstance(c, str) else c for c in column.tolist()]
            return pd.Series(cells, index=column.index, dtype=object)
        if held == "bytes":
            column = column.str.decode("utf-8", "backslashreplace")
    column = column.astype("str")
    text = pa.table([column], [""]).column(0)
    trimmed = pc.utf8_trim_whitespace(text) if any(map(_may_hold_spaces, text.chunks)) else text
    lengths = pc.binary_length(trimmed)
    if pc.min(lengths).as_py() and (trimmed is text or lengths.equals(pc.binary_length(text))):
        return column  # As most columns are; this spares a copy.
    return pd.Series(pd.array(pc.if_else(pc.equal(trimmed, ""), None, trimmed), dtype="str"))


def _may_hold_spaces(text: pa.Array) -> bool:
    """Look at all the bytes at once. As signed numbers, those beyond ASCII are below a space."""
    return bool(np.frombuffer(text.buffers()[2] or b"", np.int8).min(initial=127) <= ord(" "))
