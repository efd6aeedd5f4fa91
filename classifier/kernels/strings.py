"""Slicing and searching of Arrow strings with a position or a pattern per row, which Arrow's functions lack."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...corpus.jit import compile_inline, compile_kernel


class Utf8Strings(NamedTuple):
    """The buffers of a string array. String `i` is `data[offsets[i]:offsets[i + 1]]`, and a null is empty."""

    data: np.ndarray
    offsets: np.ndarray


def view_buffers(strings: pa.Array) -> Utf8Strings:
    """Return read-only views of the buffers of `strings`."""
    strings = strings.cast(pa.large_string()).fill_null("")
    _, offsets, data = strings.buffers()
    buffers = Utf8Strings(
        np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    )
    for buffer in buffers:
        # Numba compiles a kernel anew for each combination of writable and read-only arguments.
        buffer.flags.writeable = False
    return buffers


def slice_characters(strings: pa.Array, starts: np.ndarray, stops: np.ndarray) -> pa.Array:
    """Return the code points of each of `strings` from its index in `starts` up to that in `stops`."""
    return _slice(_locate_characters, strings, starts.astype(np.int64), stops.astype(np.int64))


def take_first_tokens(strings: pa.Array, token_count: int) -> pa.Array:
    """Return each of `strings` up to the end of its first `token_count` tokens.

    A token is a run of ASCII letters, digits and underscores, or any other single character but ASCII white space.
    """
    return _slice(_locate_first_tokens, strings, token_count)


def take_last_tokens(strings: pa.Array, token_count: int) -> pa.Array:
    """Return each of `strings` from the start of its last `token_count` tokens; see `take_first_tokens`."""
    return _slice(_locate_last_tokens, strings, token_count)


def find_substrings(strings: pa.Array, patterns: pa.Array) -> np.ndarray:
    """Return the index, in code points, of the first match of each of `patterns` in its row of `strings`, or NaN."""
    positions = np.full(len(strings), np.nan)
    _find_substrings(view_buffers(strings), view_buffers(patterns), positions)
    positions[np.asarray(strings.is_null()) | np.asarray(patterns.is_null())] = np.nan
    return positions


def _slice(locate: Callable[..., None], strings: pa.Array, *arguments: object) -> pa.Array:
    """Return the byte ranges of `strings` to which the kernel `locate`, given `arguments`, narrows each string."""
    buffers = view_buffers(strings)
    starts = buffers.offsets[:-1].copy()
    stops = buffers.offsets[1:].copy()
    locate(buffers.data, starts, stops, *arguments)
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    data = np.empty(offsets[-1], np.uint8)
    _copy_ranges(buffers.data, starts, offsets, data)
    validity = strings.is_valid().buffers()[1]
    return pa.LargeStringArray.from_buffers(len(strings), pa.py_buffer(offsets), pa.py_buffer(data), validity)


@compile_inline
def _is_continuation_byte(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@compile_inline
def _is_word_byte(byte: int) -> bool:
    return ord("a") <= byte | 0x20 <= ord("z") or ord("0") <= byte <= ord("9") or byte == ord("_")


@compile_inline
def _is_space_byte(byte: int) -> bool:
    return byte in (9, 10, 12, 13, 32)


@compile_inline
def _is_ascii(data: np.ndarray) -> bool:
    all_bits = np.uint8(0)
    for index in range(len(data)):
        all_bits = np.uint8(all_bits | data[index])
    return bool(all_bits < 0x80)


@compile_inline
def _skip_characters(data: np.ndarray, position: int, end: int, character_count: int) -> int:
    while position < end and character_count > 0:
        position += 1
        character_count -= 1
        while position < end and _is_continuation_byte(data[position]):
            position += 1
    return position


@compile_kernel
def _locate_characters(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, first_indices: np.ndarray, stop_indices: np.ndarray
) -> None:
    for row in range(len(starts)):
        if _is_ascii(data[starts[row] : stops[row]]):
            stops[row] = min(starts[row] + max(stop_indices[row], 0), stops[row])
            starts[row] = min(starts[row] + max(first_indices[row], 0), stops[row])
            continue
        starts[row] = _skip_characters(data, starts[row], stops[row], first_indices[row])
        stops[row] = _skip_characters(data, starts[row], stops[row], stop_indices[row] - first_indices[row])


@compile_kernel
def _locate_first_tokens(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, token_count: int) -> None:
    for row in range(len(starts)):
        end = stops[row]
        stops[row] = starts[row]
        for _ in range(token_count):
            position = stops[row]
            while position < end and _is_space_byte(data[position]):
                position += 1
            if position == end:
                break
            is_word = _is_word_byte(data[position])
            position = _skip_characters(data, position, end, 1)
            while is_word and position < end and _is_word_byte(data[position]):
                position += 1
            stops[row] = position


@compile_kernel
def _locate_last_tokens(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, token_count: int) -> None:
    for row in range(len(starts)):
        beginning = starts[row]
        starts[row] = stops[row]
        for _ in range(token_count):
            position = starts[row] - 1
            while position >= beginning and _is_space_byte(data[position]):
                position -= 1
            if position < beginning:
                break
            while position > beginning and (
                _is_continuation_byte(data[position])
                or (_is_word_byte(data[position]) and _is_word_byte(data[position - 1]))
            ):
                position -= 1
            starts[row] = position


@compile_kernel
def _copy_ranges(data: np.ndarray, starts: np.ndarray, offsets: np.ndarray, output: np.ndarray) -> None:
    for row in range(len(starts)):
        source = data[starts[row] :]
        destination = output[offsets[row] : offsets[row + 1]]
        for index in range(len(destination)):
            destination[index] = source[index]


@compile_kernel
def _find_substrings(strings: Utf8Strings, patterns: Utf8Strings, positions: np.ndarray) -> None:
    for row in range(len(positions)):
        string = strings.data[strings.offsets[row] : strings.offsets[row + 1]]
        pattern = patterns.data[patterns.offsets[row] : patterns.offsets[row + 1]]
        character_index = 0
        for start in range(len(string) - len(pattern) + 1):
            length = 0
            while length < len(pattern) and string[start + length] == pattern[length]:
                length += 1
            if length == len(pattern):
                positions[row] = character_index
                break
            character_index += not _is_continuation_byte(string[start])
