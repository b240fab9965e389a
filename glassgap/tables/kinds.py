"""What kind of column some cells make, and their values as that kind."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from glassgap.readable.cells import RESPELLINGS, level_name
from glassgap.tables.dates import looks_like_dates
from glassgap.tables.numerals import NumberReader, Numbers
from glassgap.tables.sheet import Sheet

#: With more distinct numbers than this, a word among them is a mistake and not one more level.
FEW_NUMBERS = 10

#: Digits that a float would not give back: leading zeros, or more than it holds.
_CODE = r"0\d+|\d{16,}"


@dataclass(frozen=True, eq=False)
class Reading:
    """A column's kind, its values (float64 for numbers, else ``str``), and a note on how."""

    kind: Literal["number", "category", "date"]
    values: pd.Series
    note: str = ""


def levels(cells: pd.Series) -> pd.Series:
    """Spell cells as categories, alike whether the format stored text or a typed value.

    So ``TRUE`` and the boolean are ``True``, ``1.0`` is ``1``, and a midnight is its date.
    """
    positions, distinct = pd.factorize(cells)
    names = (distinct.map(level_name) if cells.dtype.kind == "f" else distinct).astype("str")
    for pattern, spelling in RESPELLINGS.items():
        names = names.str.replace(pattern, spelling, regex=True)
    return pd.Series(names.array.take(positions, allow_fill=True), index=cells.index)


def read_column(
    sheet: Sheet, reader: NumberReader, name: str, *, kept: bool = False, unused: bool = False
) -> Reading:
    """Decide a column's kind from all of its cells.

    Parameters
    ----------
    kept : bool
        Whether ``--keep`` names it, which turns numbers with stray words into categories.
    unused : bool
        Whether no model will see it, so that nothing in it is worth refusing the table for.
    """
    cells = sheet.frame[name]
    if cells.dtype == "category":
        return Reading("category", levels(cells))
    written = cells.dtype == "str"
    if written and looks_like_dates(cells):
        return Reading("date", levels(cells))
    numbers = reader.read(name)
    if written and np.isnan(numbers.values).all():
        return Reading("category", levels(cells))
    if written and numbers.stray.any() and (kept or not _are_mistakes(cells, numbers)):
        return Reading("category", levels(cells), "numbers and words, so read as categories")
    if (
        written
        and not (np.floor(numbers.values) < numbers.values).any()
        and cells.str.fullmatch(_CODE).any()
    ):
        return Reading("category", levels(cells), "codes with leading zeros or over 15 digits")
    if not unused:
        as_levels = ", or read it as categories with --keep" if written else ""
        fix = f"Correct or empty such cells, or leave the column out with --drop{as_levels}."
        reader.checked(name, numbers, fix)
    return Reading("number", pd.Series(numbers.values, index=cells.index), numbers.note)


def _are_mistakes(cells: pd.Series, numbers: Numbers) -> bool:
    """Tell amounts with a few words among them from levels such as 0, 1, 2 and "3+"."""
    amounts = numbers.values[~np.isnan(numbers.values)]
    share = len(amounts) / (len(amounts) + numbers.stray.sum())
    few_words = cells[numbers.stray].nunique() <= 3
    return len(pd.unique(amounts)) > FEW_NUMBERS and (share >= 0.9 or few_words)
