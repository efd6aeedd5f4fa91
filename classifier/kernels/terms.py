"""Tokenization and hashing of texts, with the results of scikit-learn's `HashingVectorizer` and `FeatureHasher`.

Stored models depend on those results. The library tokenizes in Python, which is several times slower and holds the GIL.
"""

import sys
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...corpus.jit import compile_inline, compile_kernel
from .strings import Utf8Strings, view_buffers

# The classes of code points. A run of WORD characters is a token, and so is each SYMBOL.
SEPARATOR = 0
WORD = 1
SYMBOL = 2


class Terms(NamedTuple):
    """The terms of some rows.

    Attributes:
        data: UTF-8 bytes.
        starts: The index in `data` of each term.
        stops: The index in `data` after each term.
        offsets: Shape (rows + 1,). The index of each row's first term.
    """

    data: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    offsets: np.ndarray


@cache
def list_characters() -> np.ndarray:
    """Return every code point as a string of length 1, from which to compute the classes for `extract_terms`."""
    return np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")


def extract_terms(texts: pa.Array, character_classes: np.ndarray, min_length: int = 1, *, bigrams: bool) -> Terms:
    """Tokenize `texts`.

    Args:
        texts: The text of each row. A null has no terms.
        character_classes: uint8. SEPARATOR, WORD or SYMBOL for each code point.
        min_length: The minimum number of code points of a token.
        bigrams: Whether each two consecutive tokens, joined by a space, are a term too.
    """
    strings = view_buffers(texts)
    # Only the pages that are written take memory.
    capacity = 2 * int(strings.offsets[-1] - strings.offsets[0]) + 1
    starts, stops = np.empty((2, capacity), np.int64)
    terms = Terms(np.empty(capacity, np.uint8), starts, stops, np.zeros(len(texts) + 1, np.int64))
    _tokenize(strings, character_classes, min_length, bigrams, terms)
    return terms._replace(starts=terms.starts[: terms.offsets[-1]], stops=terms.stops[: terms.offsets[-1]])


def collect_terms(columns: list[pa.Array]) -> Terms:
    """Return the terms of rows that each have one whole term in each of `columns`."""
    strings = view_buffers(pa.concat_arrays([column.cast(pa.large_string()) for column in columns]))
    starts, stops = (
        offsets.reshape(len(columns), -1).T.flatten() for offsets in (strings.offsets[:-1], strings.offsets[1:])
    )
    return Terms(strings.data.copy(), starts, stops, np.arange(len(columns[0]) + 1) * len(columns))


def count_hashed_terms(terms: Terms, bucket_columns: np.ndarray) -> sparse.csr_array:
    """Count the terms of each row by their hash.

    Args:
        terms: The terms.
        bucket_columns: int32, of a length that is a power of 2. The column of each hash bucket, or -1 to ignore it.

    Returns:
        The counts, of shape (rows, columns). A row's indices are not sorted.
    """
    column_count = int(bucket_columns.max()) + 1
    columns = np.empty(len(terms.starts), np.int32)
    counts = np.empty(len(terms.starts))
    offsets = np.zeros(len(terms.offsets), np.int32)
    _count_terms(terms, bucket_columns, np.full(column_count, -1, np.int32), columns, counts, offsets)
    return sparse.csr_array((counts[: offsets[-1]], columns[: offsets[-1]], offsets), (len(offsets) - 1, column_count))


def compute_wide_hashes(terms: Terms) -> np.ndarray:
    """Return the 64-bit FNV-1a hash of each of `terms`."""
    hashes = np.empty(len(terms.starts), np.uint64)
    _compute_fnv_hashes(terms, hashes)
    return hashes


@compile_inline
def _decode_character(data: np.ndarray, position: int) -> tuple[int, int]:
    """Return the code point at `position` of the valid UTF-8 `data`, and its length in bytes."""
    byte = int(data[position])
    if byte < 0x80:
        return byte, 1
    length = 2 + (byte >= 0xE0) + (byte >= 0xF0)
    code_point = byte & (0x7F >> length)
    for index in range(1, length):
        code_point = code_point << 6 | int(data[position + index]) & 0x3F
    return code_point, length


@compile_kernel
def _tokenize(strings: Utf8Strings, classes: np.ndarray, min_length: int, bigrams: bool, terms: Terms) -> None:
    # Each token is copied and followed by one space, so that a bigram is a contiguous range too.
    data = strings.data
    size = 0
    term_count = 0
    for row in range(len(strings.offsets) - 1):
        position = strings.offsets[row]
        end = strings.offsets[row + 1]
        previous_start = -1
        while position < end:
            code_point, length = _decode_character(data, position)
            token_class = classes[code_point]
            token_start = position
            position += length
            if token_class == SEPARATOR:
                continue
            character_count = 1
            while token_class == WORD and position < end:
                code_point, length = _decode_character(data, position)
                if classes[code_point] != WORD:
                    break
                position += length
                character_count += 1
            if character_count < min_length:
                continue
            start = size
            for index in range(np.uint64(token_start), np.uint64(position)):
                terms.data[np.uint64(size)] = data[index]
                size += 1
            terms.starts[term_count] = start
            terms.stops[term_count] = size
            term_count += 1
            if bigrams and previous_start >= 0:
                terms.starts[term_count] = previous_start
                terms.stops[term_count] = size
                term_count += 1
            previous_start = start
            terms.data[size] = ord(" ")
            size += 1
        terms.offsets[row + 1] = term_count


@compile_inline
def _rotate_left(value: int, bit_count: int) -> int:
    return (value << bit_count | value >> (32 - bit_count)) & 0xFFFFFFFF


@compile_inline
def _scramble_block(block: int) -> int:
    return _rotate_left(block * 0xCC9E2D51 & 0xFFFFFFFF, 15) * 0x1B873593 & 0xFFFFFFFF


@compile_inline
def _compute_murmur_hash(data: np.ndarray) -> int:
    """Return the absolute value of the signed 32-bit MurmurHash3 (Appleby 2011) of the bytes `data`, with seed 0."""
    state = 0
    block_count = len(data) // 4
    for block_index in range(block_count):
        block = 0
        for index in range(4):
            block |= int(data[4 * block_index + index]) << 8 * index
        state = (_rotate_left(state ^ _scramble_block(block), 13) * 5 + 0xE6546B64) & 0xFFFFFFFF
    block = 0
    for index in range(len(data) % 4):
        block |= int(data[4 * block_count + index]) << 8 * index
    state ^= _scramble_block(block) ^ len(data)
    state = (state ^ state >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    state = (state ^ state >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    state ^= state >> 16
    return min(state, 2**32 - state)


@compile_kernel
def _count_terms(
    terms: Terms,
    bucket_columns: np.ndarray,
    latest_entries: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray,
) -> None:
    # In a loop of its own, the lookups of consecutive terms overlap in time.
    for term in range(len(terms.starts)):
        term_hash = _compute_murmur_hash(terms.data[terms.starts[term] : terms.stops[term]])
        columns[term] = bucket_columns[term_hash & (len(bucket_columns) - 1)]
    entry_count = 0
    for row in range(len(offsets) - 1):
        for term in range(terms.offsets[row], terms.offsets[row + 1]):
            column = columns[term]
            if column < 0:
                continue
            if latest_entries[column] >= offsets[row]:
                counts[latest_entries[column]] += 1
            else:
                latest_entries[column] = entry_count
                columns[entry_count] = column
                counts[entry_count] = 1
                entry_count += 1
        offsets[row + 1] = entry_count


@compile_kernel
def _compute_fnv_hashes(terms: Terms, hashes: np.ndarray) -> None:
    for term in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for byte in terms.data[terms.starts[term] : terms.stops[term]]:
            state = (state ^ np.uint64(byte)) * np.uint64(0x100000001B3)
        hashes[term] = state
