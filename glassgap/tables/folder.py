"""A folder of tables, listed in its ``index.tsv``."""

from dataclasses import dataclass
from pathlib import Path

from glassgap.errors import InputError
from glassgap.tables.files import dataset_name
from glassgap.tables.formats import read_file
from glassgap.tables.formats.hints import Hints
from glassgap.tables.sheet import listed

INDEX = "index.tsv"


@dataclass(frozen=True)
class IndexEntry:
    name: str
    path: Path
    target: str
    positive: str | None


def read_index(folder: Path) -> list[IndexEntry]:
    """Return the tables of a folder. ``name`` is a file's name, with or without its extension."""
    if not (folder / INDEX).is_file():
        raise InputError(
            f"{str(folder)!r} is a folder without an {INDEX}. Name a file, or list the folder's "
            f"tables in {INDEX} under the columns name, target and, if you wish, positive."
        )
    sheet = read_file(folder / INDEX, Hints(["name", "target"]))
    sheet = sheet.take(sheet.filled)
    columns = [sheet.find(column, f"An {INDEX}") for column in ("name", "target")]
    for column in columns:
        if (blank := sheet.frame[column].isna().to_numpy()).any():
            raise InputError(f"{INDEX}: {sheet.first(column, blank)}.")
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name != INDEX)
    entries: dict[str, IndexEntry] = {}
    for row in sheet.frame.fillna("").to_dict("records"):
        name, target = (row[column] for column in columns)
        found = [path for path in files if name in (path.name, dataset_name(path))]
        if len(found) != 1:
            has = listed(path.name for path in found) or "no such file"
            raise InputError(
                f"{INDEX} lists {name!r}, which should be one file; {folder} has {has}."
            )
        if (name := dataset_name(found[0])) in entries:
            raise InputError(f"{INDEX} lists {name!r} twice. Keep one of the lines.")
        entries[name] = IndexEntry(
            name, found[0], target, row.get(sheet.lookup("positive")) or None
        )
    if not entries:
        raise InputError(f"{folder / INDEX} lists no table.")
    return list(entries.values())
