"""Dates: recognising them, and putting rows in the order of time."""

import re
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from glassgap.errors import InputError
from glassgap.readable.cells import Floats
from glassgap.readable.schema import NO_NUMBER
from glassgap.tables.sheet import Sheet

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = r"[12]\d{3}(?:[-/.]\d\d?[-/.]\d\d?|[-/](?:0[1-9]|1[0-2]))"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](?:\d\d|[12]\d{3})"
_IN_WORDS = rf"(?:\d\d?[- ]?)?{_MONTH}[- ]?(?:\d\d?,? )?(?:\d\d|\d{{4}})"
_DATE = rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS})(?:[T ]\d\d?:\d\d.*)?"


def looks_like_dates(cells: pd.Series) -> bool:
    """Say whether nearly all of a text column's first values are written as dates."""
    first = Counter(map(str, cells.iloc[np.flatnonzero(cells.notna())[:200]].tolist()))
    counts = {cell: count for cell, count in first.items() if cell.lower() not in NO_NUMBER}
    dated = sum(count for cell, count in counts.items() if re.fullmatch(_DATE, cell, re.I))
    return dated > 0.9 * sum(counts.values())


def seconds(sheet: Sheet, name: str) -> Floats:
    """Read a column of dates without blanks as seconds since 1970.

    Raises
    ------
    InputError
        If a cell is no date, or the order of the rows depends on whether days or months come first.
    """
    positions, distinct = pd.factorize(sheet.frame[name].astype("str"))
    text = pd.Series(distinct)
    if text.str.match(_YEAR_FIRST).any():
        readings = [_parse(text, "ISO8601", False)]
    elif text.str.match(_YEAR_LAST).any():
        first, second = text.str.extract(f"^{_YEAR_LAST}").astype(float).max()
        orders = [True] if first > 12 else [False] if second > 12 else [True, False]
        readings = [_parse(text, _layout(text[0], day_first), day_first) for day_first in orders]
    else:
        readings = [_parse(text, "mixed", False)]
    if np.isnan(readings[0]).any():
        raise InputError(
            f"{sheet.first(name, np.isnan(readings[0])[positions])}, which is not a date like the "
            "others. --time needs numbers, or dates such as 2024-01-31."
        )
    moved = readings[0].argsort().argsort() != readings[-1].argsort().argsort()
    if moved.any():
        raise InputError(
            f"{sheet.first(name, moved[positions])}, and no date there shows whether the day or "
            "the month comes first. Write the dates as 2024-01-31."
        )
    return readings[0][positions]


def _layout(example: str, day_first: bool) -> str:
    with warnings.catch_warnings(action="ignore"):
        return guess_datetime_format(example, dayfirst=day_first) or "mixed"


def _parse(text: pd.Series, layout: str, day_first: bool) -> Floats:
    if layout == "mixed":
        # pandas would read Jan-24 as a day of the year 1, and a bare word or number as a date.
        text = text.str.replace(rf"(?i)^({_MONTH}[- ]\d\d)$", r"1-\1", regex=True)
        text = text.where(text.str.fullmatch(_DATE, case=False))
    dates = pd.to_datetime(text, format=layout, dayfirst=day_first, errors="coerce", utc=True)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
