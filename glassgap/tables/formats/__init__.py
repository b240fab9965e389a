"""Users' files, each format read by its library into a sheet of raw cells."""

import gzip
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa
from python_calamine import CalamineError

from glassgap.errors import InputError
from glassgap.tables.formats.delimited import read_delimited
from glassgap.tables.formats.hints import Hints
from glassgap.tables.formats.packages import PACKAGES, read_arff, read_package
from glassgap.tables.formats.parquet import read_parquet
from glassgap.tables.formats.workbook import read_workbook
from glassgap.tables.limits import LIMITS, check_limit
from glassgap.tables.sheet import Sheet

_UNSUPPORTED = {".xlsb", ".ods", ".zip", ".bz2", ".xz", ".json", ".jsonl", ".feather", ".rds"}


def read_file(path: str | Path, hints: Hints) -> Sheet:
    """Read a file by its extension; one that is not known is taken for delimited text."""
    path = Path(path).expanduser()
    try:
        check_limit("bytes", path.stat().st_size)
        return replace(_read(path, hints), origin=str(path.resolve()))
    except InputError:
        raise
    except (
        *(OSError, EOFError, ValueError, LookupError),
        *(zlib.error, BadZipFile, CalamineError, pa.ArrowException),
    ) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot read {path}: {cause}. Check that the file is there, is complete, and has the "
            "format that its extension says."
        ) from error


def _read(path: Path, hints: Hints) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files cannot be read. Save it as CSV, TSV, xlsx or Parquet.")
    if suffix in (".xlsx", ".xlsm", ".xls"):
        return read_workbook(path, hints.wanted)
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    if suffix in PACKAGES:
        return read_package(path, hints.encoding)
    with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
        content = file.read(LIMITS["bytes"] + 1)
    check_limit("bytes", len(content))
    if path.name.lower().endswith((".arff", ".arff.gz")):
        return read_arff(content, hints)
    return read_delimited(content, hints)
