"""CSV that is safe to open in a spreadsheet."""

from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glassgap.errors import InputError

_FORMULA = "(?:[\t\r]|[\\s\v\u00a0\u2000-\u200a\u3000]*[-+=@])"
#: Signed numbers and lone signs are common labels, and no spreadsheet runs them.
_HARMLESS = r"[-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?"
#: Many spreadsheets also split on semicolons and tabs, which could start a cell inside ours.
_NEEDS_QUOTES = r'[",;\t\r\n]'
_ROWS_AT_ONCE = 20_000
_TEXT = pa.large_string()


def create(path: Path) -> TextIO:
    """Open a new text file, and refuse to replace one that may hold somebody's work."""
    try:
        return path.open("x", encoding="utf-8", newline="")
    except FileExistsError:
        raise InputError(f"{path} exists already. Delete it, or name another file.") from None


def write_csv(frame: pd.DataFrame, file: Path | TextIO) -> None:
    """Write a table without its index, to a path (as UTF-8) or to an open text file.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers are written
    in full, and missing values as empty cells.
    """
    if isinstance(file, Path):
        with file.open("w", encoding="utf-8", newline="") as opened:
            return write_csv(frame, opened)
    file.write(",".join(_texts(pd.Series(map(str, frame.columns), dtype="str")).to_pylist()) + "\n")
    # A row of one empty cell would be a blank line, which readers skip.
    empty = '""' if frame.shape[1] == 1 else ""
    columns = [_cells(column) for _, column in frame.items()]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        cells = [
            texts.take(positions[start : start + _ROWS_AT_ONCE]).fill_null(empty)
            for texts, positions in columns
        ]
        lines = pc.binary_join_element_wise(*cells, pa.scalar(",", _TEXT))
        whole = pa.ListArray.from_arrays([0, len(lines)], lines)
        file.write(pc.binary_join(whole, pa.scalar("\n", _TEXT))[0].as_py())
        file.write("\n")
    return None


def _cells(column: pd.Series) -> tuple[pa.Array, pa.Array]:
    """Return the distinct cells as they are written, and each row's position among them."""
    numeric = column.dtype.kind in "iuf"
    positions, distinct = pd.factorize(column.astype("str") if column.dtype == object else column)
    if numeric:
        texts = pa.array(distinct).cast(_TEXT)
    else:
        texts = _texts(pd.Series(distinct).astype("str"))
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
    return texts, pa.array(positions, mask=positions < 0)


def _texts(cells: pd.Series) -> pa.Array:
    cells = cells.mask(cells.str.match(_FORMULA) & ~cells.str.fullmatch(_HARMLESS), "'" + cells)
    cells = cells.mask(cells.str.contains(_NEEDS_QUOTES), '"' + cells.str.replace('"', '""') + '"')
    return pa.table([cells], [""]).column(0).cast(_TEXT).combine_chunks()
