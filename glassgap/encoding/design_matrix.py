"""Raw columns as a black box's matrix. Unlike the readable models' encoder, it pools nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glassgap.encoding.target_encoding import TargetEncoder
from glassgap.encoding.training_set import TrainingSet
from glassgap.readable import Cells, Column
from glassgap.readable.cells import Floats, Integers

#: The commonest levels that get a flag, for trees and for other models.
TREE_FLAGS = 8
MAX_FLAGS = 40
#: Trees get a column's rates from this many levels on: one split then picks a set of levels.
TREE_RATES = 4
#: Levels count as common with this many rows each, on average.
COMMON_ROWS = 40


@dataclass(frozen=True, eq=False)
class _Number:
    """A number, with ``fill`` for blanks and special codes, and a flag for each of ``flagged``."""

    column: Column
    fill: float
    flagged: tuple[float, ...]

    def features(self, cells: Cells) -> Iterator[np.ndarray]:
        values = cells[self.column.name]
        yield np.where(cells.ordinary(self.column), values, self.fill)
        for code in self.flagged:
            yield np.isnan(values) if np.isnan(code) else values == code


@dataclass(frozen=True, eq=False)
class _Lookup:
    """A row of ``table`` for each of the sorted ``keys``, then for blanks, then for the rest."""

    column: Column
    keys: np.ndarray
    table: Floats

    def features(self, cells: Cells) -> Iterator[np.ndarray]:
        yield from self.table[_positions(self.column, self.keys, cells)].T


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """How raw columns become a matrix in which every level of a category can be told apart.

    Common levels get a flag. Where flags do not cover a column, it is also target encoded, and so
    are whole numbers that behave like codes.

    Attributes
    ----------
    sources : tuple of str
        The raw column behind each column of the matrix.
    """

    parts: tuple[_Number | _Lookup, ...]
    sources: tuple[str, ...]

    @classmethod
    def fit(
        cls, train: TrainingSet, *, for_trees: bool, keep_blanks: bool
    ) -> tuple[DesignMatrix, Floats]:
        """Return the encoding and the training rows' matrix, whose target rates are cross-fitted.

        With ``keep_blanks``, a missing number stays NaN. Otherwise it is the median, and flagged.
        """
        encoder = TargetEncoder(train.labels, train.weights)
        parts, sources, features = [], [], []
        for column in train.cells.columns:
            encoded = (
                _category(column, train, encoder, for_trees)
                if column.kind == "category"
                else _number(column, train, encoder, keep_blanks)
            )
            for part, cross_fitted in encoded:
                block = list(part.features(train.cells) if cross_fitted is None else cross_fitted.T)
                parts.append(part)
                sources += [column.name] * len(block)
                features += block
        design = cls(tuple(parts), tuple(sources))
        return design, design._stack(iter(features), len(train))

    def transform(self, cells: Cells) -> Floats:
        """Return the matrix of rows that took no part in ``fit``."""
        return self._stack((f for part in self.parts for f in part.features(cells)), len(cells))

    @property
    def target_encoded(self) -> set[str]:
        """The columns with more levels than flags."""
        lookups = (part for part in self.parts if isinstance(part, _Lookup))
        return {part.column.name for part in lookups if len(part.keys) > MAX_FLAGS}

    def _stack(self, features: Iterator[np.ndarray], n_rows: int) -> Floats:
        matrix = np.empty((n_rows, len(self.sources)), order="F")
        for j, feature in enumerate(features):
            matrix[:, j] = feature
        return matrix


Encoded = Iterator[tuple[_Number | _Lookup, Floats | None]]


def _number(
    column: Column, train: TrainingSet, encoder: TargetEncoder, keep_blanks: bool
) -> Encoded:
    raw = train.cells[column.name]
    values = raw[train.cells.ordinary(column)]
    flagged = [code for code in column.codes if (raw == code).any()]
    blanks = bool(np.isnan(raw).any())
    if np.isnan(raw).all() or (raw == raw[0]).all():
        return
    if keep_blanks and blanks and len(values):
        # A flag as well: with random thresholds, a tree seldom splits on blanks alone.
        fill = np.nan
    else:
        fill = float(np.median(values)) if len(values) else 0.0
    yield _Number(column, fill, (*flagged, *[np.nan] * blanks)), None
    if len(values) and (values == np.floor(values)).all():
        keys, ranks = np.unique(raw, return_inverse=True)
        if encoder.are_codes(ranks, len(keys)):
            yield _rates(column, keys[: len(keys) - blanks], ranks, encoder)


def _category(
    column: Column, train: TrainingSet, encoder: TargetEncoder, for_trees: bool
) -> Encoded:
    keys = np.array(train.cells.levels[column.name], dtype=object)
    levels = train.cells.lookup(column.name, range(len(keys)), len(keys))
    rows = np.bincount(levels, train.weights)
    common = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
    if len(common) < 2:
        return
    # Of two levels, the commoner one's flag would only mirror the other's.
    flagged = common[len(common) == 2 : TREE_FLAGS if for_trees else MAX_FLAGS]
    named = np.sort(flagged[flagged < len(keys)])
    table = np.append(named, [len(keys), -1])[:, None] == flagged
    yield _Lookup(column, keys[named], table.astype(float)), None
    if len(common) >= (TREE_RATES if for_trees else MAX_FLAGS + 1):
        part, cross_fitted = _rates(column, keys, levels, encoder)
        # Rates of a few common levels give no label away, and blurring them would keep trees from
        # telling the levels apart in interactions.
        few = len(common) <= min(MAX_FLAGS, len(train) / COMMON_ROWS)
        yield part, None if few else cross_fitted


def _rates(
    column: Column, keys: np.ndarray, levels: Integers, encoder: TargetEncoder
) -> tuple[_Lookup, Floats]:
    table, cross_fitted = encoder.rates(levels, len(keys) + 2)
    return _Lookup(column, keys, table), cross_fitted


def _positions(column: Column, keys: np.ndarray, cells: Cells) -> Integers:
    """Find each cell among the keys; a blank comes just after them, and anything else last."""
    blank, other = len(keys), len(keys) + 1
    if column.kind == "category":
        known = dict(zip(keys, range(blank), strict=True))
        per_level = (known.get(level, other) for level in cells.levels[column.name])
        return cells.lookup(column.name, per_level, blank)
    values = cells[column.name]
    nearest = np.minimum(np.searchsorted(keys, values), blank - 1)
    return np.where(keys[nearest] == values, nearest, np.where(np.isnan(values), blank, other))
