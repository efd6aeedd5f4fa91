"""Dictionary-encoded Arrow columns, which defer copying repeated strings until a table is written."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa


def build_dictionary_array(values: pa.ChunkedArray | pa.Array, indices: np.ndarray) -> pa.DictionaryArray:
    """Return `values[indices]` as a dictionary array. The bounds of `indices` are not checked."""
    dictionary = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return pa.DictionaryArray.from_arrays(indices.astype(np.int32, copy=False), dictionary, safe=False)


def decode_dictionary_columns(table: pa.Table, transform: Callable[[pa.Array], pa.Array] | None = None) -> pa.Table:
    """Return `table` with its dictionary columns decoded, after applying `transform` to each dictionary."""
    columns = {}
    for name in table.column_names:
        column = table[name].combine_chunks()
        if pa.types.is_dictionary(column.type):
            dictionary = column.dictionary if transform is None else transform(column.dictionary)
            column = dictionary.take(column.indices)
        columns[name] = column
    return pa.table(columns)
