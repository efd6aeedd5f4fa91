"""Compute matrix products with SuiteSparse:GraphBLAS, through its C API."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from suitesparse_graphblas import check_status, ffi, initialize, lib

type Matrix = Any
"""A `GrB_Matrix*`."""


def initialize_graphblas(thread_count: int) -> None:
    """Initialize the library with `thread_count` threads. Raises RuntimeError if it rejects that number."""
    initialize()
    if status := lib.GrB_Global_set_INT32(lib.GrB_GLOBAL, thread_count, lib.GxB_NTHREADS):
        raise RuntimeError(f"GraphBLAS could not set the thread count to {thread_count}: status {status}")


def import_matrix(source: csr_array) -> Matrix:
    """Copy the structure of `source` into an iso-valued matrix, which stores no value per entry."""
    matrix = _create_matrix(*source.shape)
    true_scalar = ffi.gc(ffi.new("GrB_Scalar*"), lib.GrB_Scalar_free)
    check_status(true_scalar, lib.GrB_Scalar_new(true_scalar, lib.GrB_BOOL))
    check_status(true_scalar, lib.GrB_Scalar_setElement_BOOL(true_scalar[0], True))
    row_indices, column_indices = source.nonzero()
    rows = ffi.from_buffer("GrB_Index[]", row_indices.astype(np.uint64))
    columns = ffi.from_buffer("GrB_Index[]", column_indices.astype(np.uint64))
    _call_graphblas(lib.GxB_Matrix_build_Scalar, matrix, rows, columns, true_scalar[0], len(rows))
    _call_graphblas(lib.GrB_Matrix_wait, matrix, lib.GrB_MATERIALIZE)
    return matrix


def import_weights(source: csr_array) -> Matrix:
    """Copy `source` into a matrix of float64."""
    matrix = _create_matrix(*source.shape, lib.GrB_FP64)
    entries = source.tocoo()
    rows, columns = (ffi.from_buffer("GrB_Index[]", indices.astype(np.uint64)) for indices in entries.coords)
    values = ffi.from_buffer("double[]", entries.data)
    _call_graphblas(lib.GrB_Matrix_build_FP64, matrix, rows, columns, values, len(rows), lib.GrB_PLUS_FP64)
    _call_graphblas(lib.GrB_Matrix_wait, matrix, lib.GrB_MATERIALIZE)
    return matrix


def multiply_by_dense(weights: Matrix, values: np.ndarray) -> np.ndarray:
    """Return `weights @ values` for a square `weights` and a C-contiguous `values`. Neither side copies the array."""
    result = np.zeros_like(values)
    right = _wrap_dense(values)
    product = _wrap_dense(result)
    _call_graphblas(
        lib.GrB_mxm,
        product,
        ffi.NULL,
        lib.GrB_PLUS_FP64,
        lib.GrB_PLUS_TIMES_SEMIRING_FP64,
        weights[0],
        right[0],
        ffi.NULL,
    )
    _unwrap_dense(right)
    assert _unwrap_dense(product) == result.ctypes.data, "GraphBLAS did not accumulate in place"
    return result


def count_with_graphblas(links: Matrix, excluded: Matrix, row_blocks: list[range], is_symmetric: bool) -> int:
    """Return the number of entries of `links @ links` that are not in `excluded`.

    Args:
        links: The adjacency matrix.
        excluded: The pairs to mask out, including the diagonal.
        row_blocks: Consecutive ranges that cover all rows, each of whose products fits in memory.
        is_symmetric: Whether to count unordered pairs. Blocks below the diagonal are then not computed.
    """
    pair_count = 0
    concept_count = row_blocks[-1].stop
    for rows in row_blocks:
        columns = range(rows.start if is_symmetric else 0, concept_count)
        left = _extract_block(links, rows, range(concept_count))
        right = _extract_block(links, range(concept_count), columns) if columns.start else links
        mask = _extract_block(excluded, rows, columns)
        product = _create_matrix(len(rows), len(columns))
        # GrB_DESC_SC takes the complement of the mask's structure.
        _call_graphblas(
            lib.GrB_mxm, product, mask[0], ffi.NULL, lib.GxB_ANY_PAIR_BOOL, left[0], right[0], lib.GrB_DESC_SC
        )
        pair_count += _count_entries(product)
        if is_symmetric:
            # The block on the diagonal holds each of its pairs twice.
            diagonal_block = _extract_block(product, range(len(rows)), range(len(rows)))
            pair_count -= _count_entries(diagonal_block) // 2
    return pair_count


def _call_graphblas(function: Any, output: Matrix, *arguments: Any) -> None:
    """Call a function of the C API whose first parameter is the matrix `output`, and raise if it fails."""
    check_status(output, function(output[0], *arguments))


def _create_matrix(row_count: int, column_count: int, value_type: Any = lib.GrB_BOOL) -> Matrix:
    """Return an empty matrix, which is freed with its last reference."""
    matrix = ffi.gc(ffi.new("GrB_Matrix*"), lib.GrB_Matrix_free)
    check_status(matrix, lib.GrB_Matrix_new(matrix, value_type, row_count, column_count))
    return matrix


def _wrap_dense(array: np.ndarray) -> Matrix:
    """Return a full matrix that uses the memory of `array`. `_unwrap_dense` must be called before it is freed."""
    matrix = _create_matrix(*array.shape, lib.GrB_FP64)
    pointer = ffi.new("void**", ffi.cast("void*", array.ctypes.data))
    _call_graphblas(lib.GxB_Matrix_pack_FullR, matrix, pointer, array.nbytes, False, ffi.NULL)
    return matrix


def _unwrap_dense(matrix: Matrix) -> int:
    """Take the values out of the full `matrix`, and return their address."""
    pointer = ffi.new("void**")
    _call_graphblas(lib.GxB_Matrix_unpack_FullR, matrix, pointer, ffi.new("GrB_Index*"), ffi.new("bool*"), ffi.NULL)
    return int(ffi.cast("uintptr_t", pointer[0]))


def _extract_block(source: Matrix, rows: range, columns: range) -> Matrix:
    block = _create_matrix(len(rows), len(columns))
    # A GxB_RANGE includes its last index.
    row_bounds = ffi.new("GrB_Index[]", [rows[0], rows[-1]])
    column_bounds = ffi.new("GrB_Index[]", [columns[0], columns[-1]])
    index_arguments = (row_bounds, lib.GxB_RANGE, column_bounds, lib.GxB_RANGE)
    _call_graphblas(lib.GrB_Matrix_extract, block, ffi.NULL, ffi.NULL, source[0], *index_arguments, ffi.NULL)
    return block


def _count_entries(source: Matrix) -> int:
    entry_count = ffi.new("GrB_Index*")
    check_status(source, lib.GrB_Matrix_nvals(entry_count, source[0]))
    return entry_count[0]
