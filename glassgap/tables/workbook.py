"""Excel workbooks."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from glassgap.readable.cells import level_name
from glassgap.tables.header import HEAD_ROWS, Row, find_header, skipped
from glassgap.tables.sheet import Sheet, check_limit

_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, wanted: Collection[str]) -> Sheet:
    """Read the first worksheet whose header holds the ``wanted`` names, else the first in use."""
    _check_size(path)
    with CalamineWorkbook.from_path(path) as workbook:
        tabs = {
            tab.name: _grid(workbook, tab.name)
            for tab in workbook.sheets_metadata
            if tab.typ == SheetTypeEnum.WorkSheet
        }
    heads = {tab: head for tab, grid in tabs.items() if (head := _head(grid))}
    tab = max(heads, key=lambda t: max(row.mentions(wanted) for row in heads[t]), default="")
    header = find_header(heads.get(tab, []), wanted, "row")
    notices = skipped(heads[tab], header, "row")
    if len(heads) > 1:
        notices = (f"Of {len(heads)} worksheets, {tab!r} was read.", *notices)
    frame = pd.DataFrame(tabs[tab][header.number :], columns=header.cells, dtype=object)
    frame = frame.mask(frame == "").infer_objects()
    return Sheet.of(frame, lambda record: f"row {header.number + 1 + record}", notices)


def _check_size(path: Path) -> None:
    """Refuse before calamine lays out every cell up to the last, however far away it is."""
    with ZipFile(path) as archive:
        check_limit("bytes", sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                extent = _EXTENT.search(member.read(4096))
            if extent:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(extent[1])))
                check_limit("cells", columns * int(extent[2]))


def _grid(workbook: CalamineWorkbook, tab: str) -> list[list[Any]]:
    return workbook.get_sheet_by_name(tab, load_merged_cells=False).to_python(skip_empty_area=False)


def _head(grid: list[list[Any]]) -> list[Row]:
    rows = (Row(number, list(map(level_name, cells))) for number, cells in enumerate(grid, start=1))
    return list(islice((row for row in rows if row.filled), HEAD_ROWS))
