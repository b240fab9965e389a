"""What kind of column some cells make, its schema, and its values."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from glassgap.readable.cells import Cells, Column
from glassgap.readable.parsing import factorize, read_numbers, spell_levels
from glassgap.readable.schema import Schema, plain_text, split_amount
from glassgap.tables.amounts import (
    FEW_NUMBERS,
    Amounts,
    infer_amounts,
    likely_amounts,
)
from glassgap.tables.columns_file import read_columns_file
from glassgap.tables.dates import looks_like_dates
from glassgap.tables.roles import Roles
from glassgap.tables.sheet import Sheet, listed
from glassgap.tables.stated import with_stated
from glassgap.tables.table import MIN_LEVEL_ROWS, as_cells

#: Digits that a float would not give back: leading zeros, or more than it holds.
_CODE = r"0\d+|\d{16,}"
#: The special code of a column's first word; no amount comes near it.
_FIRST_WORD_CODE = -999_999_999_001.0
_MOST_WORDS = 5
#: Marks that are missing among categories too, in a table that uses them among its numbers.
_TABLE_MARKS = {"NA", "N/A", "n/a", "na", "n.a.", "?", "."}


@dataclass(frozen=True, eq=False)
class Reading:
    """A column as models would know it, its values (float64 or ``str``), and a note on how."""

    column: Column
    values: pd.Series
    note: str = ""
    is_date: bool = False

    @property
    def kind(self) -> Literal["number", "category", "date"]:
        return "date" if self.is_date else self.column.kind


def infer_cells(frame: Any, columns: Any = None) -> Cells:
    """Read every column of a frame as :func:`glassgap.compare` does, but leave none out.

    Parameters
    ----------
    frame : DataFrame
        Of pandas or polars.
    columns : path or mapping, optional
        A columns file, or its ``columns`` mapping. A column with ``use: false`` is left out.

    Examples
    --------
    >>> cells = infer_cells(pd.DataFrame({"debt": ["58%", None], "job": ["clerk", "nurse"]}))
    >>> [column.kind for column in cells.columns], cells["debt"].tolist()
    (['number', 'category'], [0.58, nan])
    """
    sheet = Sheet.of(frame)
    roles = Roles(stated=read_columns_file(columns, sheet))
    used = [name for name in sheet.frame if not roles.exclusion_reason(name)]
    readings = read_columns(sheet, used, roles).values()
    values = {r.column.name: r.values for r in readings}
    features = pd.DataFrame(values, sheet.frame.index, copy=False)
    return as_cells(features, tuple(with_stated(r.column, r.values, roles) for r in readings))


def read_columns(
    sheet: Sheet, names: Iterable[str], roles: Roles, *, strict: bool = True
) -> dict[str, Reading]:
    """Decide each column's kind from all of its cells.

    With ``strict``, a column of amounts that a model may see is refused for a cell that is none.
    """
    numbers = {name: _as_numbers(sheet, name, roles, strict) for name in names}
    marks: set[str] = set()
    for name, reading in numbers.items():
        if isinstance(reading, Reading) and sheet.frame[name].dtype.kind == "O":
            blanks = sheet.frame[name].array[np.isnan(reading.values.to_numpy())]
            marks |= _TABLE_MARKS.intersection(pd.unique(blanks))
    return {
        name: found if isinstance(found, Reading) else _as_levels(sheet, name, roles, marks, found)
        for name, found in numbers.items()
    }


def levels(cells: pd.Series, missing: tuple[str, ...] = ()) -> pd.Series:
    """Spell cells as categories, alike whether the format stored text or a typed value."""
    positions, distinct = factorize(cells)
    names = spell_levels(distinct, Schema(missing=missing))
    return pd.Series(names.array.take(positions, allow_fill=True), index=cells.index)


def _as_numbers(sheet: Sheet, name: str, roles: Roles, strict: bool) -> Reading | str:
    """Read a column as numbers or, if it holds categories, return the note on that."""
    cells, entry = sheet.frame[name], roles.entry(name)
    stated, written = entry.kind == "number", cells.dtype.kind == "O"
    if not stated and (entry.kind or entry.order or cells.dtype == "category"):
        return ""
    amounts = (infer_amounts if stated else likely_amounts)(sheet, name, roles.missing)
    if amounts is None:
        return ""
    if not stated and written:
        if np.isnan(amounts.values).all() or (amounts.stray.any() and looks_like_dates(cells)):
            return ""
        if amounts.stray.any() and not _are_amounts(cells, amounts):
            return "numbers and words, so read as categories"
        whole = not (np.floor(amounts.values) < amounts.values).any()
        if whole and cells.astype("str").str.fullmatch(_CODE).any():
            return "codes with leading zeros or over 15 digits"
    special, notes = (), [amounts.note]
    if written and amounts.stray.any() and not np.isnan(amounts.values).all():
        amounts, special = _with_words(cells, amounts)
        if amounts.stray.any() and name in roles.keep and not stated:
            return "numbers and words, so read as categories"
        notes.append("words too rare to name are blanks" * amounts.schema.rare_words)
    if amounts.schema.decimal == "," and written and cells.astype("str").str.contains(",").any():
        notes.insert(0, "decimal commas")
    column = Column(name, "number", special=special, schema=amounts.schema)
    if strict and not roles.exclusion_reason(name):
        fix = "Correct or empty such cells, or leave the column out with --drop"
        fix += ", name marks of blanks in --missing, or read it as categories with --keep" * written
        amounts.checked(sheet, name, f"{fix}.", column.expects)
    values = pd.Series(amounts.values, index=cells.index)
    return Reading(column, values, "; ".join(filter(None, notes)))


def _are_amounts(cells: pd.Series, amounts: Amounts) -> bool:
    """Tell amounts with a few words among them from levels such as 0, 1, 2 and "3+"."""
    numbers = amounts.values[~np.isnan(amounts.values)]
    counts = cells[amounts.stray].astype("str").value_counts()
    if len(pd.unique(numbers)) <= FEW_NUMBERS:
        return False
    if len(counts) <= _MOST_WORDS:
        return True
    # Many words that recur are codes like the numbers, as V45 is among diagnoses.
    return bool(len(numbers) >= 9 * counts.sum() and (counts > 1).sum() <= _MOST_WORDS)


def _with_words(cells: pd.Series, amounts: Amounts) -> tuple[Amounts, Any]:
    """Make a named code of each word that recurs among the numbers. A lone word is a mistake."""
    written = cells[amounts.stray].astype("str").map(plain_text)
    counts = written.str.lower().value_counts()
    if counts.min() < 2 or any(split_amount(w) or "inf" in w[:4] for w in counts.index):
        return amounts, ()
    words = sorted(counts.index[counts >= MIN_LEVEL_ROWS])
    codes = {word: _FIRST_WORD_CODE - i for i, word in enumerate(words)}
    rare = len(words) < len(counts)
    schema = replace(amounts.schema, words=tuple(codes.items()), rare_words=rare)
    values, stray = read_numbers(cells, schema, schema.decimal or ".")
    spelt = {word.lower(): word for word in written.value_counts().index[::-1]}
    special = tuple((code, spelt[word]) for word, code in codes.items())
    return replace(amounts, schema=schema, values=values, stray=stray), special


def _as_levels(sheet: Sheet, name: str, roles: Roles, marks: set[str], note: str) -> Reading:
    cells = sheet.frame[name]
    values = levels(cells, roles.missing)
    missing = set(roles.missing)
    if (
        marks
        and not cells.hasnans
        and (used := sorted(marks & set(values[values.isin(marks)].unique())))
    ):
        note = "; ".join(filter(None, [note, f"{listed(used)} is a blank, as among the numbers"]))
        missing |= {mark.lower() for mark in used}
        values = levels(cells, tuple(missing))
    counts = values.value_counts()
    if values.hasnans and "na" not in counts.index.str.lower():
        missing.add("na")  # As R will write these blanks.
    schema = Schema(missing=tuple(sorted(missing)))
    named, rare = (
        counts.index[rows] for rows in (counts >= MIN_LEVEL_ROWS, counts < MIN_LEVEL_ROWS)
    )
    if len(named) and 0 < len(rare) <= 10_000:
        # Scoring reads an odd spelling as the level that it resembles, so training must as well.
        spelt = pd.Series(spell_levels(pd.Series(rare), schema, named.tolist()).array, index=rare)
        if len(odd := spelt[spelt != rare]):
            values = values.map(odd).fillna(values).astype("str")
    order: tuple[str, ...] = ()
    if cells.dtype == "category" and cells.cat.ordered:
        order = tuple(levels(pd.Series(cells.cat.categories), schema.missing).dropna().unique())
    is_date = cells.dtype != "category" and not roles.entry(name).kind and looks_like_dates(cells)
    return Reading(Column(name, "category", order=order, schema=schema), values, note, is_date)
