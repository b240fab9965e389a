"""Raw columns as one float matrix, the form on which every condition is evaluated."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

#: What people type among numbers when there is none, in lower case. Among categories only an
#: empty cell is missing, since "None" and "NA" are often real levels.
NO_NUMBER = frozenset(
    {"", "?", "-", "--", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing"}
)

#: One level as different file formats write it: TRUE and True, 1.0 and 1, a midnight and its date.
RESPELLINGS = {
    r"(?i)^true$": "True",
    r"(?i)^false$": "False",
    r"^(-?(?:0|[1-9][0-9]*))\.0+$": r"\1",
    r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$": r"\1",
}


class ModelError(ValueError):
    """A model's JSON is not valid, or the rows given to a model do not fit it."""


@dataclass(frozen=True)
class Column:
    """A raw column as a model knows it.

    Attributes
    ----------
    blanks : bool
        Whether the training rows had missing values here. Only the wording depends on it.
    special : tuple of (code, name)
        Numbers that are codes, not amounts. They lie in no interval. The name may be empty.
    flag : bool
        Whether the training numbers were only 0 and 1. Only the wording depends on it.
    levels : tuple of str
        The levels that had enough training rows to be named.
    order : tuple of str
        The levels of an ordered category, lowest first.
    label, reason : str
        What to call the column, and what to give as the reason for an answer; empty if unset.
    direction : {"up", "down", "free"} or None
        "up": the positive class's probability never falls as the value, or the level in ``order``,
        rises. None leaves it to the data.
    bins : tuple of float
        The thresholds that a points table must use.
    required : bool
        Whether a points table must hold the column.
    neutral_blank : bool
        Whether a blank gets the average points, and so predicts nothing.
    """

    name: str
    kind: Literal["number", "category"] = "number"
    blanks: bool = False
    special: tuple[tuple[float, str], ...] = ()
    flag: bool = False
    levels: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    label: str = ""
    reason: str = ""
    direction: Literal["up", "down", "free"] | None = None
    bins: tuple[float, ...] = ()
    required: bool = False
    neutral_blank: bool = False

    @property
    def codes(self) -> tuple[float, ...]:
        return tuple(code for code, _ in self.special)


@dataclass(frozen=True, eq=False)
class Cells:
    """Rows of raw columns.

    Attributes
    ----------
    values : ndarray of shape (rows, columns)
        Numbers as they are, categories as positions in ``levels``, and NaN where missing.
    levels : mapping
        Each category column's sorted levels.
    """

    columns: tuple[Column, ...]
    values: Floats
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, columns: Sequence[Column] | None = None) -> Cells:
        """Read ``columns`` by name; without them, read every column, its kind by its dtype."""
        frame = frame.rename(columns=str)
        if columns is None:
            columns = [Column(name, _kind(dtype)) for name, dtype in frame.dtypes.items()]
        found = list(frame.columns)
        for problem, names in (
            ("lack", [c.name for c in columns if c.name not in found]),
            ("repeat", [c.name for c in columns if found.count(c.name) > 1]),
        ):
            if names:
                raise ModelError(f"The rows {problem} the column {', '.join(map(repr, names))}.")
        values = np.empty((len(frame), len(columns)), order="F")
        levels = {}
        for j, column in enumerate(columns):
            if column.kind == "number":
                values[:, j] = _numbers(frame[column.name])
            else:
                values[:, j], levels[column.name] = _categories(frame[column.name])
        return cls(tuple(columns), values, levels)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self._positions[name]]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.columns)}

    def take(self, rows: Integers | Mask | slice) -> Cells:
        return replace(self, values=self.values[rows])

    def compact(self) -> Cells:
        """Forget the levels that no row has."""
        values, levels = self.values, dict(self.levels)
        for name, names in self.levels.items():
            codes = self[name]
            used = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(names)) > 0
            if not used.all():
                values = values.copy() if values is self.values else values
                values[:, self._positions[name]] = self.lookup(name, used.cumsum() - 1.0, np.nan)
                levels[name] = tuple(names[i] for i in np.flatnonzero(used))
        return replace(self, values=values, levels=levels)

    def ordinary(self, column: Column) -> Mask:
        """Mark the cells that are neither missing nor a special code."""
        values = self[column.name]
        mask = ~np.isnan(values)
        for code in column.codes:
            mask &= values != code
        return mask

    def lookup(self, name: str, per_level: Iterable[Any], missing: Any) -> NDArray[Any]:
        """Map a category column through one value for each of its levels."""
        table = np.array([*per_level, missing])
        values = self[name]
        return table[np.where(np.isnan(values), -1, values).astype(np.intp)]


def level_name(value: object) -> str:
    """Spell a category so that 3, 3.0 and " 3" are one level."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def _kind(dtype: Any) -> Literal["number", "category"]:
    return "number" if pd.api.types.is_numeric_dtype(dtype) else "category"


def _numbers(series: pd.Series) -> Floats:
    if _kind(series.dtype) == "number":
        numbers = series.to_numpy(dtype=float, na_value=np.nan)
    else:
        positions, distinct = pd.factorize(series)
        numbers = np.array([*(_number(value, series.name) for value in distinct), np.nan])
        numbers = numbers[positions]
    if np.isinf(numbers).any():
        raise ModelError(f"Column {series.name!r} holds an infinite value; leave the cell blank.")
    return numbers


def _number(value: Any, column: object) -> float:
    if isinstance(value, str) and value.strip().lower() in NO_NUMBER:
        return np.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise ModelError(f"Column {column!r} should hold numbers, but holds {value!r}.") from None


def _categories(series: pd.Series) -> tuple[Floats, tuple[str, ...]]:
    positions, distinct = pd.factorize(series)
    names = [level_name(value) for value in distinct]
    for pattern, spelling in RESPELLINGS.items():
        respell = re.compile(pattern).sub
        names = [respell(spelling, name) for name in names]
    levels = tuple(sorted(set(names) - {""}))
    position = {level: float(i) for i, level in enumerate(levels)}
    return np.array([*(position.get(name, np.nan) for name in names), np.nan])[positions], levels
