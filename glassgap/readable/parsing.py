"""Whole columns read by a schema: the rules of :mod:`.schema`, made fast."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import narwhals

from .schema import (
    DIGITS,
    NO_NUMBER,
    NO_VALUE,
    PLAIN_DIGITS,
    SECONDS,
    Schema,
    blank_numbers,
    parse_number,
    proven_mark,
    read_level,
    settle_marks,
)

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

#: Arrow's kernels are several times faster than Python's strings, and MLflow brings them along.
_TEXT, _NUMBER = "string[pyarrow]", "float64[pyarrow]"
_USUAL_BLANKS = [case(word) for word in NO_NUMBER for case in (str.lower, str.upper, str.title)]
_PROBE_ROWS = 200
#: If this many distinct cells all leave the decimal mark open, the others will too.
_MOST_PROOFS = 10_000


def as_pandas(frame: Any) -> pd.DataFrame:
    """Return a pandas DataFrame as it is, and convert one of polars, Arrow or the like."""
    if isinstance(frame, pd.DataFrame):
        return frame
    wrapped = narwhals.from_native(frame)
    return (wrapped.collect() if isinstance(wrapped, narwhals.LazyFrame) else wrapped).to_pandas()


def factorize(cells: pd.Series) -> tuple[Integers, pd.Series]:
    """Return each cell's position among the distinct ones (-1 if missing), and those."""
    try:
        positions, distinct = pd.factorize(cells.array)
    except TypeError, NotImplementedError:  # Lists and the like cannot be hashed.
        positions, distinct = pd.factorize(cells.astype(object).map(str, na_action="ignore").array)
    if isinstance(distinct.dtype, pd.CategoricalDtype):
        distinct = distinct.categories.take(distinct.codes)
    return positions, pd.Series(distinct, dtype=object if cells.dtype == object else None)


def read_levels(
    cells: pd.Series, schema: Schema | None, known: Sequence[str] = ()
) -> tuple[Floats, tuple[str, ...]]:
    """Return each cell's position in the sorted levels, NaN if it is missing, and those levels."""
    positions, distinct = factorize(cells)
    merged, levels = pd.factorize(spell_levels(distinct, schema, known), sort=True)
    return np.append(np.where(merged < 0, np.nan, merged), np.nan)[positions], tuple(
        levels.tolist()
    )


def spell_levels(
    distinct: pd.Series, schema: Schema | None, known: Sequence[str] = ()
) -> pd.Series:
    """Return each cell's level as text, or missing."""

    def one_by_one(cells: pd.Series) -> list[str | None]:
        # A float32 prints as the decimal that it stands for only while it keeps its type.
        typed, levels = (
            cells.to_numpy(np.float32) if is_float32(cells) else cells.tolist(),
            tuple(known),
        )
        return [read_level(cell, schema, levels) for cell in typed]

    if not (schema and len(distinct) > _PROBE_ROWS and isinstance(distinct.dtype, pd.StringDtype)):
        return pd.Series(one_by_one(distinct), distinct.index, dtype="str")
    names = distinct.astype("str")
    plain = names.str.fullmatch("[!-~]([ -~]*[!-~])?") & ~names.str.contains(r"(?:\.0+|:00)$")
    plain &= ~names.str.lower().isin([*NO_VALUE, *schema.missing, "true", "false"])
    odd = ~(plain & names.isin(known) if known else plain).to_numpy()
    names[odd] = pd.array(one_by_one(distinct[odd]), dtype="str")
    return names


def read_numbers(cells: pd.Series, schema: Schema | None, mark: str = "") -> tuple[Floats, Mask]:
    """Return the numbers, NaN where there is none, and which cells could not be read.

    ``mark`` is the decimal mark of all the cells; see :func:`decimal_marks`.
    """
    values = _typed(cells, schema)
    if values is None and mark != ",":
        values = plain_numbers(cells)
    if values is None:
        positions, distinct = factorize(cells)
        values, stray = _written(distinct, schema, mark)
        values, stray = np.append(values, np.nan)[positions], np.append(stray, False)[positions]
    else:
        stray = np.zeros(len(cells), dtype=bool)
    stray |= np.isinf(values)
    # Adding zero turns -0.0 into 0.0, so that equal numbers hash alike.
    values = np.where(stray, np.nan, values + 0.0)
    if schema is None:
        return values, stray
    if not schema.widened:
        single = slice(None) if schema.float32 or is_float32(cells) else plainly_widened(values)
        values[single] = _shortest_float32(values[single])
    for blank in blank_numbers(schema):
        values[values == blank] = np.nan
    if schema.unit == "%" and schema.share_limit and (large := values > schema.share_limit).any():
        bare = (values > 0) & ~cells.astype(_TEXT).str.contains("%").to_numpy(bool, na_value=False)
        # One share of 500% is an outlier; a column of them is percentages without their sign.
        if 2 * (bare & large).sum() > bare.sum():
            stray |= bare & large
    return values, stray


def shown_mark(cells: pd.Series) -> str:
    """Return the decimal mark that a column's own cells prove, or ""."""
    if cells.dtype.kind in "iufbmM":
        return ""
    if (mark := proven_mark(cells.head(_PROBE_ROWS).tolist())) or len(cells) <= _PROBE_ROWS:
        return mark
    text = _texts(cells)
    marked = text.str.contains(".", regex=False) | text.str.contains(",", regex=False)
    if not marked.any():
        return ""
    return proven_mark(text[marked.to_numpy(bool, na_value=False)].unique()[:_MOST_PROOFS].tolist())


def decimal_marks(
    cells: Mapping[str, pd.Series], schemas: Mapping[str, Schema | None]
) -> dict[str, str]:
    """Settle the decimal mark of each number column that has a schema."""
    proven = {name: shown_mark(cells[name]) for name, schema in schemas.items() if schema}
    return settle_marks(proven, schemas)


def plainly_widened(values: Floats) -> Mask:
    """Mark the fractions that are too long to have been typed, and yet are float32."""
    with np.errstate(over="ignore"):
        marked = (values.astype(np.float32) == values) & (np.floor(values) != values)
    fractions = values[marked]
    scale = 10.0 ** (PLAIN_DIGITS - 1 - np.floor(np.log10(np.abs(fractions))))
    marked[marked] = np.round(fractions * scale) / scale != fractions
    return marked


def is_float32(cells: pd.Series) -> bool:
    return cells.dtype.kind == "f" and getattr(cells.dtype, "itemsize", 8) == 4


def _typed(cells: pd.Series, schema: Schema | None) -> Floats | None:
    if cells.dtype.kind in "iufb":
        return cells.to_numpy(dtype=float, na_value=np.nan)
    if cells.dtype.kind == "m" and schema and schema.duration:
        microseconds = cells.astype("timedelta64[us]").to_numpy() / np.timedelta64(1, "us")
        return microseconds / 1e6 / SECONDS[schema.duration]
    return None


def _texts(cells: pd.Series) -> pd.Series:
    """Return the cells that are text, with the others missing."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        cells = cells.where([isinstance(cell, str) for cell in cells], None)
    elif isinstance(cells.dtype, pd.CategoricalDtype):
        return _texts(cells.astype(object))
    elif cells.dtype != object and not pd.api.types.is_string_dtype(cells.dtype):
        return pd.Series(None, index=cells.index, dtype=_TEXT)
    return cells.astype(_TEXT)


def _floats(text: pd.Series) -> Floats:
    return text.astype(_NUMBER).to_numpy(dtype=float, na_value=np.nan)


def plain_numbers(cells: pd.Series) -> Floats | None:
    """Read text that holds nothing but plain numbers and blanks, as most does; else None."""
    if not isinstance(cells.dtype, pd.StringDtype):
        return None
    # Arrow is slow to fail, so a few cells go first.
    with suppress(ValueError):
        head = cells.head(_PROBE_ROWS).dropna().tolist()
        np.array([cell for cell in head if cell.lower() not in NO_NUMBER], dtype=float)
        text = cells.astype(_TEXT)
        if not any(cell[:1].isalpha() for cell in head):
            with suppress(ValueError):
                return _floats(text)
        return _floats(text.mask(text.isin(_USUAL_BLANKS)))
    return None


def _written(distinct: pd.Series, schema: Schema | None, mark: str) -> tuple[Floats, Mask]:
    values, stray = np.full(len(distinct), np.nan), np.zeros(len(distinct), dtype=bool)
    regular = np.zeros(len(distinct), dtype=bool)
    if schema and len(distinct) > _PROBE_ROWS:
        regular, numbers = _regular(_texts(distinct), schema, mark)
        values[regular] = numbers
    for i, cell in zip(np.flatnonzero(~regular), distinct[~regular].tolist(), strict=True):
        try:
            values[i] = parse_number(cell, schema, mark)
        except ValueError:
            stray[i] = True
    return values, stray


def _regular(text: pd.Series, schema: Schema, mark: str) -> tuple[Mask, Floats]:
    """Read at once the cells that are written the usual way, such as ``-$7,730.50``."""
    unit = re.escape(schema.unit)
    digits = DIGITS[mark] if mark else r"[0-9]+"
    pattern = rf"-?{digits}" if not unit else rf"-?{digits} ?{unit}"
    if len(schema.unit) == 1 and schema.unit in "$€£¥":
        pattern += rf"|-?{unit} ?{digits}"
    regular = text.str.fullmatch(f"(?:{pattern})") & ~text.str.contains("[0-9.,][eE][-+]?[0-9]")
    regular = (regular & ~text.isin(schema.missing)).to_numpy(bool, na_value=False)
    bare = text[regular].str.replace(schema.unit, "") if unit else text[regular]
    bare = bare.str.replace(rf"[^-0-9{mark}]", "", regex=True).str.replace(",", ".")
    return regular, _floats(bare + "e-2" if schema.unit == "%" and schema.share_limit else bare)


def _shortest_float32(values: Floats) -> Floats:
    """Replace each widened float32 by the shortest decimal that narrows to it."""
    values = values.copy()
    with np.errstate(over="ignore"):
        left = np.flatnonzero((values.astype(np.float32) == values) & (values != 0))
    exponents = np.floor(np.log10(np.abs(values[left])))
    # Beyond these, the powers of ten below would not be exact.
    usual = (exponents > -14) & (exponents < 6)
    values[left[~usual]] = values[left[~usual]].astype(np.float32).astype(str).astype(float)
    left, exponents = left[usual], exponents[usual]
    for digits in range(6, 10):
        scale = 10.0 ** (digits - 1 - exponents)
        shorter = np.round(values[left] * scale) / scale
        found = shorter.astype(np.float32) == values[left]
        values[left[found]] = shorter[found]
        left, exponents = left[~found], exponents[~found]
    return values
