"""Refuse a user's Parquet file whose decoded size is out of proportion, before any reader decodes it."""

from collections.abc import Collection
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from .. import sql
from ..errors import InputError
from .decompression import MAX_COMPRESSION_RATIO, get_decompression_limit

_OFFSET_BYTES = 4


def check_parquet_size(name: str, path: Path, columns: Collection[str]) -> None:
    """Raise InputError if `columns` of the file at `path`, called `name` in messages, exceed the size limit."""
    limit = get_decompression_limit(path.stat().st_size)
    try:
        is_within_limit = _is_within_limit(path, columns, limit)
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            "{path} is a damaged or unfinished Parquet file ({cause}). Write it again.", path=name, cause=cause
        ) from error
    if not is_within_limit:
        raise InputError(
            "{path} unpacks to more than {limit} times its size, which is the limit. If you trust it, save it as CSV.",
            path=name,
            limit=MAX_COMPRESSION_RATIO,
        )


def _is_within_limit(path: Path, columns: Collection[str], limit: int) -> bool:
    parquet = pq.ParquetFile(path)
    row_groups = map(parquet.metadata.row_group, range(parquet.metadata.num_row_groups))
    chunks = [group.column(index) for group in row_groups for index in range(group.num_columns)]
    chunks = [chunk for chunk in chunks if any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in columns)]
    if sum(max(chunk.total_uncompressed_size, _OFFSET_BYTES * chunk.num_values) for chunk in chunks) > limit:
        return False
    # The metadata omits what dictionary and prefix encoding save. DuckDB measures that without copying each value.
    lengths = [
        f"coalesce(sum({_build_length_expression(f'#{index}', field.type)}), 0)"
        for index, field in enumerate(parquet.schema_arrow, start=1)
        if field.name in columns and not pa.types.is_primitive(field.type)
    ]
    with sql.connect_in_memory(memory_limit=f"{2**28 + 2 * limit}B", temp_directory="") as db:
        try:
            return (
                sql.fetch_row(db, f"SELECT {' + '.join(['0', *lengths])} FROM {sql.build_parquet_scan([path])}")[0]
                <= limit
            )
        except duckdb.OutOfMemoryException:
            return False


def _build_length_expression(column: str, data_type: pa.DataType) -> str:
    """Return SQL for the bytes that a value of `column` takes as text."""
    if pa.types.is_list(data_type) or pa.types.is_large_list(data_type):
        return f"list_sum(list_transform({column}, lambda item: strlen(item::TEXT)))"
    return f"octet_length({column})" if pa.types.is_binary(data_type) else f"strlen({column}::TEXT)"
