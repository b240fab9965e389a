"""Parquet files."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glassgap.tables.limits import check_limit, check_shape
from glassgap.tables.sheet import Sheet

_TEXT = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def read_parquet(path: Path) -> Sheet:
    with pq.ParquetFile(path) as file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        _check_expanded_size(path, file)
        # A named pandas index is a column like any other; a nameless one only counts rows.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        # Whole numbers with blanks would otherwise become floats, and long ids lose digits.
        whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
        return Sheet.of(file.read(names).to_pandas(ignore_metadata=True, types_mapper=whole.get))


def _check_expanded_size(path: Path, file: pq.ParquetFile) -> None:
    """Measure text without laying it out, since the file stores a repeated value only once."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = [group.column(j) for group in groups for j in range(group.num_columns)]
    check_limit("bytes", sum(c.total_uncompressed_size for c in chunks if not _is_fixed(c)))
    delta = {c.path_in_schema for c in chunks if any("DELTA" in name for name in c.encodings)}
    varying = [field for field in file.schema_arrow if not pa.types.is_primitive(field.type)]
    coded = [field.name for field in varying if field.type in _TEXT and field.name not in delta]
    size = 0
    with pq.ParquetFile(path, read_dictionary=coded) as compact:
        for field in varying:
            rows = 2**20 if field.name in coded else 2**10
            for batch in compact.iter_batches(rows, columns=[field.name]):
                cells = batch.column(0)
                if field.name in coded:
                    lengths = pc.binary_length(cells.dictionary).take(cells.indices)
                    size += pc.sum(lengths, min_count=0).as_py()
                elif not pa.types.is_dictionary(field.type):
                    size += cells.nbytes
                check_limit("bytes", size)


def _is_fixed(chunk: pq.ColumnChunkMetaData) -> bool:
    return bool(chunk.physical_type != "BYTE_ARRAY")
