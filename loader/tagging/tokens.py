"""Split texts into tokens with array operations. Terms and papers are split by the same rules.

A token is a run of letters, a run of digits, a Greek letter, or a punctuation mark beside a space. Hyphens, the other
marks and a possessive `'s` only separate tokens, so `IL-6`, `IL 6` and `IL6` have the same ones.
"""

import unicodedata
from codecs import utf_16_le_decode
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

_SEPARATOR, _SPACE, _APOSTROPHE, _MARK, _BARRIER, _LETTER, _DIGIT, _GREEK = range(8)
_MAX_CLASSIFIED_CODE = 0xFFFF
_PADDING = " \0 "
_BYTES_PER_CHARACTER = 2


class Tokens(NamedTuple):
    """The tokens of several texts. A token that is in no term precedes and follows each text.

    Attributes:
        codes: The UTF-16 code of each character of the concatenated texts, with padding. Shape (characters,).
        text_offsets: The offset of each text in `codes`, and then the length of `codes`. Shape (texts + 1,).
        starts: The offset of each token in `codes`. Shape (tokens,).
        stops: The offset after each token. Shape (tokens,).
        continues_word: Whether each token directly follows a letter or a digit, as 6 does in IL6. Shape (tokens,).
        spellings: The distinct tokens in UTF-16, which `decode_spelling` reads.
        spelling_indices: The index of each token in `spellings`. Shape (tokens,).
    """

    codes: np.ndarray
    text_offsets: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    continues_word: np.ndarray
    spellings: list[bytes]
    spelling_indices: np.ndarray


def split_tokens(texts: Sequence[str]) -> Tokens:
    r"""Return the tokens of `texts`.

    >>> tokens = split_tokens(["Crohn's IL6, 1,2-diol"])
    >>> [decode_spelling(tokens.spellings[index]) for index in tokens.spelling_indices]
    ['\x00', 'Crohn', 'IL', '6', ',', '1', '2', 'diol', '\x00']
    """
    text = _PADDING.join(["", *texts, ""])
    text_offsets = np.cumsum([len(_PADDING), *(len(item) + len(_PADDING) for item in texts)])
    codes = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    if len(codes) > len(text):
        # A character above _MAX_CLASSIFIED_CODE takes two codes, which would shift the offsets.
        codes = (
            np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").clip(max=_MAX_CLASSIFIED_CODE).astype("<u2")
        )
    classes = _build_class_table()[codes]

    apostrophes = np.flatnonzero(classes == _APOSTROPHE)
    is_possessive = (codes[apostrophes + 1] | 0x20 == ord("s")) & (classes[apostrophes + 2] != _LETTER)
    classes[apostrophes[is_possessive] + 1] = _SEPARATOR
    marks = np.flatnonzero(classes == _MARK)
    classes[marks[(classes[marks - 1] == _SPACE) | (classes[marks + 1] == _SPACE)]] = _BARRIER

    is_boundary = classes[1:] != classes[:-1]
    is_boundary |= classes[1:] == _GREEK
    boundaries = np.flatnonzero(is_boundary) + 1
    token_runs = np.flatnonzero(classes[boundaries[:-1]] >= _BARRIER)
    starts = boundaries[token_runs]
    stops = boundaries[token_runs + 1]
    return Tokens(
        codes,
        text_offsets,
        starts,
        stops,
        np.minimum(classes[starts - 1], classes[starts]) >= _LETTER,
        *index_spans(codes, starts, stops),
    )


def index_spans(codes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> tuple[list[bytes], np.ndarray]:
    """Return the distinct spellings of ordered, disjoint spans of `codes`, and the index of each span's among them."""
    offsets = np.zeros(2 * len(starts) + 1, np.int64)
    offsets[1::2] = starts
    offsets[2::2] = stops
    # Every other element is a gap between spans, and is null.
    validity = pa.py_buffer(bytes([0b10101010]) * (len(offsets) // 8 + 1))
    buffers = [validity, pa.py_buffer(offsets * _BYTES_PER_CHARACTER), pa.py_buffer(codes)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers).dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.drop_null().to_numpy()


def decode_spelling(spelling: bytes) -> str:
    """Return the text of an element of `Tokens.spellings`."""
    return utf_16_le_decode(spelling, "replace", True)[0]


@cache
def _build_class_table() -> np.ndarray:
    """Return the class of each character up to _MAX_CLASSIFIED_CODE. Those above it are separators."""
    characters = np.arange(_MAX_CLASSIFIED_CODE + 1, dtype="<u4").view("<U1")
    table = np.full(len(characters), _SEPARATOR, np.uint8)
    table[np.strings.isalpha(characters)] = _LETTER
    table[np.strings.isdigit(characters)] = _DIGIT
    table[np.strings.isspace(characters)] = _SPACE
    # Combining accents and the soft hyphen are inside words.
    table[[*range(0x300, 0x370), 0xAD]] = _LETTER
    table[[*range(0x391, 0x3CA), ord(unicodedata.lookup("MICRO SIGN"))]] = _GREEK
    table[list(map(ord, "'\u2019"))] = _APOSTROPHE
    table[list(map(ord, ".,;:!?()[]"))] = _MARK
    table[list(map(ord, "\0=<>%\u2014"))] = _BARRIER
    return table
