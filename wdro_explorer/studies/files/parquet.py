"""Parquet, whose columns come named and typed, and whose size is known before it is unpacked."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...problem.errors import InputError
from .grid import Grid
from .limits import check_shape, check_unpacked_size
from .phrases import listed


def read_parquet(content: bytes) -> Grid:
    try:
        return _read(content)
    except (pa.ArrowException, OSError, UnicodeError) as cause:
        raise InputError(
            "file", "is not readable Parquet: it may be cut short or damaged"
        ) from cause


def _read(content: bytes) -> Grid:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    check_shape(sum(group.num_rows for group in groups), metadata.num_columns)
    check_unpacked_size(sum(group.total_byte_size for group in groups))
    fields = metadata.schema.to_arrow_schema()
    flat = [field.name for field in fields if _is_flat(field.type)]
    chunks = (group.column(j) for group in groups for j in range(group.num_columns))
    deltas = {c.path_in_schema for c in chunks if any("DELTA" in e for e in c.encodings)}
    # Text stays a dictionary, or one long value in a million rows would be copied to each. Arrow
    # cannot do that with delta encodings, whose true size is known only as they are unpacked.
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=list(set(flat) - deltas))
    table = file.read([name for name in dict.fromkeys(flat) if name not in deltas])
    for position, name in enumerate(flat):
        if name in deltas:
            table = table.add_column(position, name, _unpack(file, name, table.nbytes))
    table.validate(full=True)
    others = [field.name for field in fields if not _is_flat(field.type)]
    notes = (f"Left out as lists or binary data: {listed(others)}.",) if others else ()
    columns = [column.combine_chunks() for column in table.columns]
    return Grid(table.column_names, columns, np.arange(len(table)) + 1, ".", notes)


def _unpack(file: pq.ParquetFile, name: str, size: int) -> pa.ChunkedArray:
    chunks = []
    for batch in file.iter_batches(1000, columns=[name]):
        size += batch.nbytes
        check_unpacked_size(size)
        chunks.append(batch.column(0))
    return pa.chunked_array(chunks)


def _is_flat(kind: pa.DataType) -> bool:
    kind = getattr(kind, "value_type", kind) if pa.types.is_dictionary(kind) else kind
    opaque = isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    return not pa.types.is_nested(kind) and not opaque
