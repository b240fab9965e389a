"""Excel workbooks."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from glassgap.errors import InputError
from glassgap.readable.schema import level_name
from glassgap.tables.formats.header import HEAD_ROWS, Row, find_header, skipped
from glassgap.tables.limits import check_limit
from glassgap.tables.sheet import Sheet

#: The column and row of a cell that holds a value, rather than just a colour or a border.
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
#: A worksheet may be mostly empty up to this many cells.
_SPARSE_CELLS = 5_000_000


def read_workbook(path: Path, wanted: Collection[str]) -> Sheet:
    """Read the first visible worksheet whose header holds the ``wanted`` names, else the first."""
    if is_zipfile(path):
        _check_size(path)
    with CalamineWorkbook.from_path(path) as workbook:
        tabs = {
            tab.name: _grid(workbook, tab.name)
            for tab in workbook.sheets_metadata
            if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible
        }
    heads = {tab: head for tab, grid in tabs.items() if (head := _head(grid))}
    tab = max(heads, key=lambda t: max(row.mentions(wanted) for row in heads[t]), default="")
    header = find_header(heads.get(tab, []), wanted, "row")
    notices = skipped(heads[tab], header, "row")
    if len(heads) > 1:
        notices = (f"Of {len(heads)} worksheets, {tab!r} was read.", *notices)
    frame = pd.DataFrame(tabs[tab][header.number :], columns=header.cells, dtype=object)
    return Sheet.of(
        frame.mask(frame == "").infer_objects(),
        place=lambda record: f"row {header.number + 1 + record}",
        notices=notices,
        workbook=True,
    )


def _check_size(path: Path) -> None:
    """Refuse before calamine lays out every cell up to the last, however far away it is."""
    with ZipFile(path) as archive:
        check_limit("bytes", sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            cells = _FILLED.findall(archive.read(name)) if "worksheets/" in name else []
            if not cells:
                continue
            letters = max({column for column, _ in cells}, key=lambda text: (len(text), text))
            columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
            rows = max(int(row) for _, row in cells)
            if columns * rows > max(_SPARSE_CELLS, 20 * len(cells)):
                raise InputError(
                    f"A worksheet has {len(cells):,} filled cells, but they reach row {rows:,} "
                    f"and column {letters.decode()}. Delete the stray cells far from the table."
                )
            check_limit("cells", columns * rows)


def _grid(workbook: CalamineWorkbook, tab: str) -> list[list[Any]]:
    return workbook.get_sheet_by_name(tab, load_merged_cells=False).to_python(skip_empty_area=False)


def _head(grid: list[list[Any]]) -> list[Row]:
    rows = (Row(number, list(map(level_name, cells))) for number, cells in enumerate(grid, start=1))
    return list(islice((row for row in rows if row.filled), HEAD_ROWS))
