"""A user's file as a table for a study, or as a profile alone."""

from pathlib import Path

from glassgap.records import ColumnProfile, DataProfile
from glassgap.settings import Settings
from glassgap.tables.features import choose_features
from glassgap.tables.formats import read_file
from glassgap.tables.formats.hints import Hints
from glassgap.tables.inference import read_columns
from glassgap.tables.prepare import prepare
from glassgap.tables.roles import Roles
from glassgap.tables.sheet import Sheet
from glassgap.tables.table import Table


def load_file(path: str | Path, settings: Settings, *, label_one: bool = False) -> Table:
    """Read a file for a study, as a table named after its stem. See `prepare` for the rest."""
    return prepare(load_sheet(path, settings), dataset_name(path), settings, label_one=label_one)


def load_sheet(path: str | Path, settings: Settings) -> Sheet:
    return read_file(path, Hints([settings.target] if settings.target else [], settings.encoding))


def dataset_name(path: str | Path) -> str:
    path = Path(path)
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def profile_columns(sheet: Sheet, settings: Settings) -> DataProfile:
    """Profile a sheet that has no usable target, or that a study would refuse for a cell."""
    roles, sheet = Roles.of(settings, sheet), sheet.take(sheet.filled)
    others = [name for name in sheet.frame if name != roles.target]
    profiles = choose_features(read_columns(sheet, others, roles, strict=False), roles, None)[1]
    if roles.target:
        blanks = int(sheet.frame[roles.target].isna().sum())
        profiles[roles.target] = ColumnProfile(
            roles.target, "category", blanks, False, "the target"
        )
    columns = tuple(profiles[name] for name in sheet.frame)
    return DataProfile(len(sheet.frame), None, columns, sheet.notices, sheet.encoding)
