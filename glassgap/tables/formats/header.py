"""Find the row of column names among the first rows of a text file or a worksheet."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from glassgap.errors import InputError
from glassgap.readable.schema import NO_NUMBER, name_key
from glassgap.tables.sheet import listed

#: How many rows that are not blank are searched.
HEAD_ROWS = 60

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


class Row(NamedTuple):
    """A row's cells as text, and the number of the line on which it starts."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def mentions(self, names: Collection[str]) -> int:
        return len(set(map(name_key, names)) & set(map(name_key, self.cells)))


def find_header(rows: Sequence[Row], wanted: Collection[str], unit: str) -> Row:
    """Return the first full row that holds the ``wanted`` names, or else the likeliest header.

    Parameters
    ----------
    rows : sequence of Row
        The first rows that are not blank.
    unit : str
        What messages call a row: ``line`` or ``row``.
    """
    if not rows:
        raise InputError("The file is empty. It needs a row of column names, then the records.")
    widest = max(row.filled for row in rows)
    first = next(i for i, row in enumerate(rows) if 2 * row.filled > widest)
    at = max(range(first, len(rows)), key=lambda i: (rows[i].mentions(wanted), -i))
    named = rows[at].mentions(wanted) > 0
    # Names may well be numbers, such as years, so a first row with the wanted name is trusted.
    if not (named and at == first) and _is_record(rows[first], rows[first + 1 :]):
        raise InputError(
            f"The file has no header: {unit} {rows[first].number} holds data "
            f"({listed(map(str.strip, rows[first].cells), 3)}), not column names. "
            "Add a row of names above it."
        )
    if rows[at + 2 :] and _is_heading(rows[at + 1], rows[at + 2 :]):
        if not named:
            return rows[at + 1]
        raise InputError(
            f"{unit.title()} {rows[at + 1].number} looks like a second header or a row of units "
            f"({listed(filter(None, rows[at + 1].cells), 3)}), not a record. "
            "Delete it, or use the column names that it gives."
        )
    return rows[at]


def skipped(rows: Sequence[Row], header: Row, unit: str) -> tuple[str, ...]:
    """Return the notice that something stood above the header, if it did."""
    notice = f"The column names are on {unit} {header.number}; what is above them was skipped."
    return () if header is rows[0] else (notice,)


def _is_record(row: Row, below: Sequence[Row]) -> bool:
    cells = _above_numbers(row, below)
    # A frame saved without names has the header 0, 1, 2, ...
    counts_up = row.cells == [str(j) for j in range(len(row.cells))]
    return bool(cells) and not counts_up and all(map(_is_number, cells))


def _is_heading(row: Row, below: Sequence[Row]) -> bool:
    return len(_above_numbers(row, below)) > 1 and not any(map(_is_number, row.cells))


def _above_numbers(row: Row, below: Sequence[Row]) -> list[str]:
    """Return the row's values in the columns that hold only numbers further down."""
    alike = [other.cells for other in below[:20] if len(other.cells) == len(row.cells)]
    return [
        cell
        for cell, *rest in zip(row.cells, *alike, strict=True)
        if _has_value(cell)
        and any(map(_has_value, rest))
        and all(map(_is_number, filter(_has_value, rest)))
    ]


def _has_value(cell: str) -> bool:
    return cell.strip().lower() not in NO_NUMBER


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None
