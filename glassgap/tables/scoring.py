"""Rows for a model that exists already, read as its training table was."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassgap.readable import Cells, Column, Model
from glassgap.readable.parsing import Floats, Integers, decimal_marks, read_levels, read_numbers
from glassgap.readable.schema import SECONDS
from glassgap.settings import Settings
from glassgap.tables.amounts import Amounts, customary_mark, infer_amounts
from glassgap.tables.formats import read_file
from glassgap.tables.formats.hints import Hints
from glassgap.tables.inference import levels
from glassgap.tables.roles import Roles, missing_marks, named_columns
from glassgap.tables.sheet import Sheet, counted
from glassgap.tables.side_columns import read_segments, with_weights
from glassgap.tables.target import match_target


@dataclass(frozen=True, eq=False)
class ScoringRows:
    """The rows of a table, for one model.

    Attributes
    ----------
    labels : ndarray or None
        Positions in the model's classes; None if the table has no labels.
    ids : DataFrame
        The columns that were asked for, as they were written.
    unseen, blank : dict
        By column, how many cells hold a level that the model does not name, and how many nothing.
        Columns without any are left out.
    notices : tuple of str
        How the table was read, such as rows that were dropped.
    """

    cells: Cells
    labels: Integers | None = None
    weights: Floats | None = None
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)
    ids: pd.DataFrame = field(default_factory=pd.DataFrame)
    notices: tuple[str, ...] = ()

    @property
    def unseen(self) -> dict[str, int]:
        return count_unseen(self.cells)

    @property
    def blank(self) -> dict[str, int]:
        counts = np.isnan(self.cells.values).sum(axis=0)
        return {c.name: int(n) for c, n in zip(self.cells.columns, counts, strict=True) if n}

    def warnings(self) -> list[str]:
        """Say for each column how many of its cells are unseen or blank."""
        lines, unseen, blank = [], self.unseen, self.blank
        for column in self.cells.columns:
            counts = {
                "unseen (a level that was absent or rare in training)": unseen.get(column.name),
                "blank" + " (none was in training)" * bool(column.schema and not column.blanks): (
                    blank.get(column.name)
                ),
            }
            if said := [f"{n:,} {what}" for what, n in counts.items() if n]:
                of = counted(len(self.cells), "cell")
                lines.append(f"Column {column.name!r}, of {of}: {', '.join(said)}.")
        return lines


def read_for(
    model: Model,
    data: Any,
    settings: Settings | None = None,
    ids: Iterable[str] = (),
    labelled: bool = True,
) -> ScoringRows:
    """Read a file or a frame by a model's schema.

    Parameters
    ----------
    model : Model
    data : path or DataFrame
        It needs only the model's columns, in any order.
    settings : Settings, optional
        Its ``target`` (else the model's), ``weight``, ``segment``, ``missing`` and ``encoding``.
    ids : iterable of str
        Columns to carry through as written; an item may join several by commas.
    labelled : bool
        Whether to look for labels. If there are any, rows without one are dropped. Otherwise a
        record of empty cells is kept, so that answers line up with the file, unless it only pads
        the end of a wider table.
    """
    settings, ids = settings or Settings(), tuple(ids)
    sheet = sheet_for(data, model.columns, ids, settings)
    if sheet.frame.shape[1] > len(model.columns) and sheet.filled.any():
        sheet = sheet.take(np.logical_or.accumulate(sheet.filled[::-1])[::-1])
    missing, labels, notices = missing_marks(settings), None, sheet.notices
    name = (
        sheet.find(settings.target, "--target") if settings.target else sheet.lookup(model.target)
    )
    if (
        labelled
        and name
        and (target := match_target(sheet, name, model.classes, missing)).known.any()
    ):
        sheet, notices = sheet.take(target.known), (*notices, *target.notices)
        labels = pd.Series(target.labels, sheet.frame.index)
    weight = sheet.find(settings.weight, "--weight") if settings.weight else None
    sheet, weights, unweighted = with_weights(sheet, weight, missing)
    segments = named_columns(settings.segment, sheet, "--segment")
    return ScoringRows(
        read_cells(sheet, model.columns, missing),
        None if labels is None else labels[sheet.frame.index].to_numpy(),
        weights,
        read_segments(sheet, Roles(segments=segments, missing=missing)),
        sheet.frame[list(named_columns(ids, sheet, "--id"))].reset_index(drop=True),
        (*notices, *unweighted),
    )


def read_cells(sheet: Sheet, columns: Sequence[Column], missing: tuple[str, ...] = ()) -> Cells:
    """Read a sheet as `Cells.from_frame` reads a frame, but say where a bad cell is."""
    names = {column.name: sheet.find(column.name, "The model") for column in columns}
    schemas = {
        c.name: c.schema and replace(c.schema, missing=(*c.schema.missing, *missing))
        for c in columns
    }
    marks = decimal_marks(
        {name: sheet.frame[found] for name, found in names.items()},
        {c.name: c.schema for c in columns if c.kind == "number"},
    )
    values, found = np.empty((len(sheet.frame), len(columns)), order="F"), {}
    for j, column in enumerate(columns):
        name, schema = names[column.name], schemas[column.name]
        cells = sheet.frame[name]
        if column.kind == "category":
            cells = levels(cells, missing) if missing and not schema else cells
            values[:, j], found[column.name] = read_levels(cells, schema, column.levels)
            continue
        if schema is None:
            # Format 1 did not record how its numbers were written, and read 58% as 58.
            amounts = infer_amounts(sheet, name, missing, shares=False)
        else:
            if sheet.workbook and schema.duration and cells.dtype.kind in "iuf":
                cells = pd.to_timedelta((cells * SECONDS["days"]).round(3), unit="s")
            mark, doubtful = marks[column.name] or sheet.decimal, False
            if not mark:
                mark, doubtful = customary_mark(sheet, name, schema.unit)
            amounts = Amounts(schema, *read_numbers(cells, schema, mark), doubtful)
        values[:, j] = amounts.checked(sheet, name, "Correct or empty such cells.", column.expects)
    return Cells(tuple(columns), values, found)


def sheet_for(
    data: Any, columns: Sequence[Column], others: Iterable[str], settings: Settings
) -> Sheet:
    if not isinstance(data, str | PathLike):
        return Sheet.of(data)
    hints = Hints(
        [*(column.name for column in columns), *others],
        settings.encoding,
        {c.schema.encoding for c in columns if c.schema} - {""},
        bare_na=all(column.schema for column in columns),  # Format 1 took R's NA for a level.
    )
    return read_file(Path(data), hints)


def count_unseen(cells: Cells) -> dict[str, int]:
    """Count, by column, the cells whose level is not among the column's own."""
    counts = {}
    for column in cells.columns:
        if known := set(column.levels):
            unseen = (level not in known for level in cells.levels[column.name])
            counts[column.name] = int(cells.lookup(column.name, unseen, False).sum())
    return {name: count for name, count in counts.items() if count}
