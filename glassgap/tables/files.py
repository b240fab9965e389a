"""Users' files: CSV and TSV (also gzipped), xlsx and Parquet."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.settings import Settings
from glassgap.tables.delimited import read_delimited
from glassgap.tables.kinds import levels
from glassgap.tables.numerals import NumberReader
from glassgap.tables.prepare import prepare
from glassgap.tables.sheet import LIMITS, Sheet, check_limit, check_shape
from glassgap.tables.table import Table
from glassgap.tables.workbook import read_workbook

_UNSUPPORTED = {".xls", ".xlsb", ".ods", ".zip", ".bz2", ".xz", ".json", ".jsonl", ".feather"}


def load_file(path: str | Path, options: Settings, *, label_one: bool = False) -> Table:
    """Read a file for a study, as a table named after its stem. See `prepare` for the rest."""
    path = Path(path)
    sheet = _read(path, [options.target] if options.target else [])
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return prepare(sheet, name, options, label_one=label_one)


def read_rows(path: str | Path, columns: Sequence[Column]) -> pd.DataFrame:
    """Read a model's columns from a file, a row per record, in file order.

    Numbers are float64, and categories are ``str``, spelt as in training. A record of empty cells
    is kept, so that answers line up with the file, unless it only pads the end of a wider table.
    """
    sheet = _read(Path(path), [column.name for column in columns])
    if sheet.frame.shape[1] > len(columns) and sheet.filled.any():
        sheet = sheet.take(np.logical_or.accumulate(sheet.filled[::-1])[::-1])
    reader, values = NumberReader(sheet), {}
    for column in columns:
        name = sheet.find(column.name, "The model")
        if column.kind == "number":
            fix = "The model needs a number or an empty cell there."
            values[column.name] = reader.checked(name, reader.read(name), fix)
        else:
            values[column.name] = levels(sheet.frame[name]).array
    return pd.DataFrame(values, index=pd.RangeIndex(len(sheet.frame)))


def _read(path: Path, wanted: Collection[str]) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files cannot be read. Save it as CSV, TSV, xlsx or Parquet.")
    try:
        check_limit("bytes", path.stat().st_size)
        if suffix in {".xlsx", ".xlsm"}:
            return read_workbook(path, wanted)
        if suffix in {".parquet", ".pq"}:
            return _read_parquet(path)
        with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)
    except (OSError, EOFError, zlib.error, BadZipFile, CalamineError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot read {path}: {cause}. Check that the file is there, is complete, and has the "
            "format that its extension says."
        ) from error
    check_limit("bytes", len(content))
    return read_delimited(content, wanted)


def _read_parquet(path: Path) -> Sheet:
    with pq.ParquetFile(path) as file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        # A named pandas index is a column like any other; a nameless one only counts rows.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        return Sheet.of(file.read(names).to_pandas(ignore_metadata=True))
