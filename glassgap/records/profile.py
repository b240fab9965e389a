"""The data profile: how a table and each of its columns were read."""

from dataclasses import dataclass
from typing import Literal

from glassgap.readable import Label


@dataclass(frozen=True)
class ColumnProfile:
    """How one column of a file was read. ``suspect`` is a possible leak not yet ruled on."""

    name: str
    kind: Literal["number", "category", "date", "text"]
    missing: int
    used: bool
    note: str = ""
    suspect: bool = False


@dataclass(frozen=True)
class DataProfile:
    """How a table was read: its usable rows, its columns, and notices such as dropped rows."""

    rows: int
    positive: Label | None
    columns: tuple[ColumnProfile, ...] = ()
    notices: tuple[str, ...] = ()
    #: That of a text file.
    encoding: str = ""
