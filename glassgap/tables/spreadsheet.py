"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@]")
#: Signed numbers and lone signs are common labels, and no spreadsheet runs them.
_HARMLESS = re.compile(r"[-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?")
#: Many spreadsheets also split on semicolons and tabs, which could start a cell inside ours.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_ROWS_AT_ONCE = 100_000


def write_csv(frame: pd.DataFrame, file: Path | TextIO) -> None:
    """Write a table without its index, to a path (as UTF-8) or to an open text file.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers are written
    in full, and missing values as empty cells.
    """
    if isinstance(file, Path):
        with file.open("w", encoding="utf-8", newline="") as opened:
            return write_csv(frame, opened)
    file.write(",".join(map(_cell, frame.columns)) + "\n")
    # A row of one empty cell would be a blank line, which readers skip.
    empty = '""' if frame.shape[1] == 1 else ""
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        rows = frame.iloc[start : start + _ROWS_AT_ONCE]
        columns = [_cells(column).fill_null(empty) for _, column in rows.items()]
        file.write("\n".join(pc.binary_join_element_wise(*columns, ",").to_pylist()) + "\n")
    return None


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column).cast(pa.string())
    positions, distinct = pd.factorize(column.astype("str"))
    texts = pa.array([_cell(text) or None for text in distinct.tolist()], pa.string())
    return texts.take(pa.array(positions, mask=positions < 0))


def _cell(value: object) -> str:
    text = str(value)
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
