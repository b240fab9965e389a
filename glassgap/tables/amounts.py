"""How a column writes its numbers: the decimal mark, the unit, or as durations."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable.parsing import (
    Floats,
    Mask,
    factorize,
    is_float32,
    plain_numbers,
    plainly_widened,
    read_numbers,
    shown_mark,
)
from glassgap.readable.schema import (
    CURRENCY,
    NO_NUMBER,
    SECONDS,
    Schema,
    plain_text,
    split_amount,
    unit_key,
    written_seconds,
)
from glassgap.tables.sheet import Sheet

#: With more distinct numbers than this, a column holds amounts rather than a few named steps.
FEW_NUMBERS = 10

#: Any word after a space can be a unit, but without the space "12B" is more likely a code.
_TOUCHING_UNITS = re.compile(
    rf"(?i)%|{CURRENCY}|°[cf]?|[kmµ]?g|lbs?|oz|[kcm]?m[23]?|mi|ft|[md]l|m?s|min|hr?s?|yr?s?|"
    r"k?w|kwh|hp|cc|mph|km/h|[kmgt]b|bpm|mmhg|kcal"
)
#: Numbers whose median is beyond this are not shares, so a percent sign among them is a mistake.
_LARGEST_SHARE = 2.0


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column read as numbers.

    Attributes
    ----------
    values : ndarray
        NaN where a cell is missing or stray.
    stray : ndarray
        Marks the cells that are neither a finite number nor a way to say that there is none.
    doubtful : bool
        Whether it has cells, such as ``1,234``, that nothing in the table tells how to read.
    """

    schema: Schema
    values: Floats
    stray: Mask
    doubtful: bool = False

    @property
    def note(self) -> str:
        schema = self.schema
        if schema.duration:
            return f"durations, in {schema.duration}"
        if schema.unit == "%":
            return "percentages, so 58% is 0.58"
        return f"in {schema.unit}" if schema.unit else ""

    def checked(self, sheet: Sheet, name: str, fix: str, expected: str = "") -> Floats:
        """Return the values, or refuse at the first cell that is not clearly a number."""
        if self.doubtful:
            raise InputError(
                f"{sheet.first(name, _marked(sheet.frame[name]))}, whose mark could stand for "
                "decimals or for thousands. Write the column without thousands marks, or with "
                "more or fewer than three decimals."
            )
        if count := np.count_nonzero(self.stray):
            more = f", like {count - 1:,} more of its cells" if count > 1 else ""
            raise InputError(
                f"{sheet.first(name, self.stray)}{more}, but should hold "
                f"{expected or 'finite numbers'}. {fix}"
            )
        return self.values


def likely_amounts(sheet: Sheet, name: str, missing: tuple[str, ...]) -> Amounts | None:
    """Read a column as numbers, unless a sample shows that it holds other text, which is slow."""
    cells, sample = _cells_and_sample(sheet, name, missing)
    amounts = sum(bool(split_amount(str(cell))) for cell in sample)
    if 3 * amounts < len(sample) and not _are_durations(sample):
        return None
    return _amounts(sheet, name, cells, sample, missing, shares=True)


def infer_amounts(
    sheet: Sheet, name: str, missing: tuple[str, ...] = (), *, shares: bool = True
) -> Amounts:
    """Decide how a column writes numbers, and read it. Without ``shares``, ``58%`` is 58."""
    return _amounts(sheet, name, *_cells_and_sample(sheet, name, missing), missing, shares=shares)


def _amounts(
    sheet: Sheet,
    name: str,
    cells: pd.Series,
    sample: list[Any],
    missing: tuple[str, ...],
    *,
    shares: bool,
) -> Amounts:
    if cells.dtype.kind == "m" or _are_durations(sample):
        return _durations(cells, missing)
    mark, unit, doubtful = shown_mark(cells) or sheet.decimal, _unit(sample), False
    if not mark and sample:
        mark, doubtful = customary_mark(sheet, name, unit)
    elif not mark and sheet.separator and (cells % 1 > 0).any():
        mark = "."
    limit = math.inf if shares and unit == "%" else 0.0
    single = is_float32(cells)
    schema = Schema(mark, unit, limit, float32=single, widened=not single, missing=missing)  # type: ignore[arg-type]
    values, stray = read_numbers(cells, schema, mark or ".")
    schema = replace(schema, widened=not single and bool(plainly_widened(values).any()))
    sizes = np.flatnonzero(np.abs(values) > 0)
    sizes = np.abs(values[sizes[:: len(sizes) // 10_000 + 1]])
    if shares and len(sizes) and (limit or (not unit and np.median(sizes) <= _LARGEST_SHARE)):
        # A round number, since the largest value is one row's own.
        limit = 2.0 ** math.ceil(math.log2(max(1.0, np.quantile(sizes, 0.9))) + 1)
        schema = replace(schema, share_limit=limit)
        if unit:
            values, stray = read_numbers(cells, schema, mark or ".")
    elif limit:
        schema = replace(schema, share_limit=_LARGEST_SHARE)
    return Amounts(schema, values, stray, doubtful)


def customary_mark(sheet: Sheet, name: str, unit: str) -> tuple[str, bool]:
    """Go by the separator where no cell proves a decimal mark; also say if doubt remains."""
    cells = sheet.frame[name]
    if not (marked := _marked(cells)).any():
        return "", False
    commas = cells[marked].astype("str").str.contains(",").any()
    if unit in ("$", "£") and commas:
        return ".", False
    if sheet.separator == ";":
        # Semicolons are the custom where the comma marks decimals.
        return "," if commas else ".", bool(cells[~marked].str.fullmatch(r"\D*\d+\D*").any())
    return ".", bool(commas and sheet.separator != ",")


def _cells_and_sample(
    sheet: Sheet, name: str, missing: tuple[str, ...]
) -> tuple[pd.Series, list[Any]]:
    """Return a column, typed if its numbers are plain; else also some distinct cells of it."""
    cells = sheet.frame[name]
    if cells.dtype.kind in "iufm":
        return cells, []
    points = sheet.decimal == "." or not (sheet.decimal or sheet.separator == ";")
    if points and (values := plain_numbers(cells)) is not None:
        return pd.Series(values, cells.index), []
    present = np.flatnonzero(cells.notna())
    distinct = factorize(cells.iloc[present[:: len(present) // 2000 + 1]])[1].tolist()
    chosen = distinct[:: len(distinct) // 100 + 1]
    chosen = [plain_text(cell) if isinstance(cell, str) else cell for cell in chosen]
    return cells, [cell for cell in chosen if str(cell).lower() not in (*missing, *NO_NUMBER)]


def _marked(cells: pd.Series) -> Mask:
    if cells.dtype.kind in "iufm":
        return np.zeros(len(cells), dtype=bool)
    written = cells.astype("str").str.contains(r"\d[.,]\d{3}").to_numpy()
    return written & [isinstance(c, str) for c in cells] if cells.dtype == object else written


def _unit(sample: list[Any]) -> str:
    """Return the unit that most amounts share. Zero is often written without one."""
    amounts = [(cell, parts) for cell in map(str, sample) if (parts := split_amount(cell))]
    units = [
        unit if _TOUCHING_UNITS.fullmatch(unit) or f" {unit}" in cell else ""
        for cell, (_, digits, unit) in amounts
        if digits.strip("0.,")
    ]
    for key, count in Counter(map(unit_key, filter(None, units))).most_common(1):
        unit = Counter(unit for unit in units if unit_key(unit) == key).most_common(1)[0][0]
        if re.fullmatch(CURRENCY, unit) or (
            2 * count > len(units) and (unit == "%" or count > FEW_NUMBERS)
        ):
            return unit
    return ""


def _are_durations(sample: list[Any]) -> bool:
    texts = [text for text in map(str, sample) if written_seconds(text) is not None]
    # A few values such as 1:10 and 1:20 are ratios.
    clear = len(texts) > FEW_NUMBERS or any(t.count(":") > 1 or "day" in t for t in texts)
    return clear and len(texts) > 0.8 * len(sample)


def _durations(cells: pd.Series, missing: tuple[str, ...]) -> Amounts:
    seconds = read_numbers(cells, Schema(duration="seconds", missing=missing))[0]
    seconds = np.abs(seconds[~np.isnan(seconds)])
    typical = np.median(seconds) if len(seconds) else 0
    unit: Any = max((u for u in SECONDS if typical >= 2 * SECONDS[u]), key=SECONDS.get, default="")  # type: ignore[arg-type]
    unit = "days" if not (seconds % SECONDS["days"]).any() else unit or "seconds"
    schema = Schema(duration=unit, missing=missing)
    return Amounts(schema, *read_numbers(cells, schema))
