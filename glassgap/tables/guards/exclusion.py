"""Columns that say nothing general, or that pick out individuals. The target plays no part."""

import numpy as np
import pandas as pd

from glassgap.tables.guards import names
from glassgap.tables.inference import Reading
from glassgap.tables.table import MIN_LEVEL_ROWS

#: More distinct values than this are too many to be a category's natural levels.
MANY = 40
FREE_TEXT = "free text"
COUNTER = "an identifier (it numbers the rows)"
_RECURRING = "an identifier that recurs ({}); name it in --group to keep each one's rows together"

_PERSONAL = {
    "e-mail addresses": r".*[^@\s]@[^@\s]+\.[A-Za-z]{2,}.*",
    "telephone or social security numbers": (
        r"\+\d[\d ()./-]{7,}|\(?\d{3}\)?[ .-]\d{2,3}[ .-]\d{4}|0\d{1,4}[ /-]\d{3,4}[ -]?\d{3,4}"
    ),
}
#: Days since 1900 as spreadsheets count them, 20240131, and seconds or milliseconds since 1970.
_DATE_RANGES = ((20_090, 60_000), (190_001, 210_000), (19e6, 21e6), (3e8, 5e9), (3e11, np.inf))


def exclusion_reason(reading: Reading) -> str:
    """Say why models should not see a column, or return ""."""
    present = reading.values.dropna()
    counts = present.value_counts(sort=False)
    if present.empty:
        return "empty"
    if len(counts) == 1 and len(present) == len(reading.values):
        return "constant"
    if reading.is_date:
        return "a date"
    words = names.words_of(reading.column.name)
    if reading.kind == "category":
        return _of_levels(words, counts)
    schema = reading.column.schema
    return "" if schema and (schema.unit or schema.duration) else _of_numbers(words, counts)


def _of_levels(words: list[str], counts: pd.Series) -> str:
    levels, rows = pd.Series(counts.index[:1000]), counts.sum()
    unique = len(counts) == rows >= 10
    scattered = unique or (len(counts) > rows / 2 and len(counts) > MANY / 2)
    length = levels.str.count(r"\s+").mean() + 1
    called_text = any(word.removesuffix("s") in names.TEXT for word in words)
    if length >= 4 and (scattered or (length >= 5 and called_text)):
        return FREE_TEXT
    if scattered:
        return "an identifier (most values occur once)"
    for what, pattern in _PERSONAL.items():
        if levels.str.fullmatch(pattern).mean() > 0.5:
            return _RECURRING.format(what)
    if len(counts) > MANY / 2 and _names_people(words):
        return _RECURRING.format("people")
    if len(counts) <= MANY or _names_places(words):
        return ""
    if counts[counts < MIN_LEVEL_ROWS].sum() > rows / 2:
        rare = f"most rows have a level of under {MIN_LEVEL_ROWS} rows"
        return FREE_TEXT if length >= 5 else _RECURRING.format(rare)
    return _RECURRING.format("by its name") if names.ID & {words[0], words[-1]} else ""


def _of_numbers(words: list[str], counts: pd.Series) -> str:
    distinct = counts.index.to_numpy()
    if names.DATE & set(words) and words[-2:] != ["to", "date"]:
        low, high = distinct.min(), distinct.max()
        if any(first <= low and high <= last for first, last in _DATE_RANGES):
            return "a date, written as a number"
    if (distinct % 1).any():
        return ""
    unique, many = len(distinct) == counts.sum() >= 10, len(distinct) > MANY
    numbered = words[-1] in names.NUMBERED
    owned = numbered and words[-2:-1] and words[-2] in names.PERSON | names.RECORD
    if names.ID & {words[0], words[-1]} or owned or words[0] == "unnamed":
        if unique or (many and len(distinct) > counts.sum() / 2):
            return "an identifier"
        if many and words[0] != "unnamed" and not _names_places(words):
            return _RECURRING.format("by its name")
    if many and words[-1] in names.PERSON and distinct.min() > 0.1 * distinct.max() > 1e5:
        return "an identifier" if unique else _RECURRING.format("people")
    if not unique:
        return ""
    # Measurements this close together would repeat by chance, as birthdays do.
    expected_repeats = len(distinct) ** 2 / (2 * np.ptp(distinct))
    steps = np.diff(distinct)
    if numbered and (expected_repeats > 4 or (steps > 0).all() or distinct.min() >= 1e7):
        return "an identifier"
    return COUNTER if many and np.ptp(distinct) < 1.05 * len(distinct) else ""


def _subject(words: list[str]) -> list[str]:
    return [word for word in words if word not in names.ID | names.NUMBERED | {"name"}]


def _names_places(words: list[str]) -> bool:
    """Recognise ``dealer_id`` and ``city of birth``, but not ``bank account``."""
    return bool(names.PLACE & set(words)) and _subject(words)[-1] not in names.PERSON | names.RECORD


def _names_people(words: list[str]) -> bool:
    """Recognise ``customer``, ``Patient No`` and ``last name``, but not ``customer_segment``."""
    rest = _subject(words)
    if not rest or rest[-1] in ("first", "last", "full", "given", "family"):
        return "name" in words
    return rest[-1] in names.PERSON
