"""Raw columns as one float matrix, the form on which every condition is evaluated."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .parsing import Floats, Integers, Mask, as_pandas, decimal_marks, read_levels, read_numbers
from .schema import NO_NUMBER, RESPELLINGS, Schema, find_names, level_name

__all__ = [
    "NO_NUMBER",
    "RESPELLINGS",
    "Cells",
    "Column",
    "Floats",
    "Integers",
    "Mask",
    "ModelError",
    "level_name",
]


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
    whole : bool
        Whether they were all whole, from 0 to 9999, as counts and years are. For wording only.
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
    schema : Schema or None
        How its cells are written. Without one they are plain numbers or levels, as in format 1.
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
    schema: Schema | None = None
    whole: bool = False

    @property
    def codes(self) -> tuple[float, ...]:
        return tuple(code for code, _ in self.special)

    @property
    def expects(self) -> str:
        """What the cells of a number column should be, for a message."""
        schema = self.schema or Schema()
        if schema.duration:
            return f"durations, such as 01:30:00, or numbers of {schema.duration}"
        if schema.unit == "%" and schema.share_limit:
            return "shares, such as 58% or 0.58"
        example = f"1234{schema.decimal or '.'}5"
        return f"finite numbers{f' in {schema.unit}' if schema.unit else ''}, such as {example}"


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
    def from_frame(cls, frame: Any, columns: Sequence[Column] | None = None) -> Cells:
        """Read ``columns`` by name, each by its schema; else every column, its kind by its dtype.

        Parameters
        ----------
        frame : DataFrame
            Of pandas, polars or Arrow. Names match without regard to case if that leaves no doubt.
        columns : sequence of Column, optional

        Raises
        ------
        ModelError
            If a column is missing or repeated, or a cell cannot be read.
        """
        frame = as_pandas(frame)
        if columns is None:
            columns = [Column(str(name), _kind(dtype)) for name, dtype in frame.dtypes.items()]
        raw = _by_name(frame, columns)
        marks = decimal_marks(raw, {c.name: c.schema for c in columns if c.kind == "number"})
        values = np.empty((len(frame), len(columns)), order="F")
        levels = {}
        for j, column in enumerate(columns):
            name, schema = column.name, column.schema
            if column.kind == "category":
                values[:, j], levels[name] = read_levels(raw[name], schema, column.levels)
                continue
            values[:, j], stray = read_numbers(raw[name], schema, marks.get(name, ""))
            if stray.any():
                raise ModelError(
                    f"Column {name!r} should hold {column.expects}, but holds "
                    f"{raw[name][stray].head(1).tolist()[0]!r:.80}. Correct or empty such cells."
                )
        return cls(tuple(columns), values, levels)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self._positions[name]]

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since one thread may fill the cache while another pickles."""
        return vars(self).copy()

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


def _kind(dtype: Any) -> Literal["number", "category"]:
    return "number" if pd.api.types.is_numeric_dtype(dtype) else "category"


def _by_name(frame: pd.DataFrame, columns: Sequence[Column]) -> dict[str, pd.Series]:
    names = [str(name) for name in frame.columns]
    position, counts = {name: j for j, name in enumerate(names)}, Counter(names)
    found = {
        c.name: [c.name] * counts[c.name] or find_names(c.name, names)  # The first is much faster.
        for c in columns
    }
    for problem, faulty in (
        ("lack", [name for name, alike in found.items() if not alike]),
        ("repeat", [name for name, alike in found.items() if len(alike) > 1]),
    ):
        if faulty:
            raise ModelError(f"The rows {problem} the column {', '.join(map(repr, faulty))}.")
    return {name: frame.iloc[:, position[alike]] for name, (alike,) in found.items()}
