"""The vocabularies' terms as token patterns, in files that every tagging process maps into memory."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import Struct

BYTES_PER_TOKEN = 4
UNKNOWN_TOKEN = 0
"""The id of every token that is in no term."""
PAIR_HASH_COUNT = 2**24


class Usage(IntEnum):
    """What a text must show for a term to count."""

    WORD = 0
    """Nothing: it matches in any letter case."""
    SYMBOL = 1
    """The same letter case."""
    GENE_SYMBOL = 2
    """The same letter case, and a word such as `gene` beside one of its occurrences in the paper."""
    DEFINED = 3
    """The paper defines it as an abbreviation of a similar name."""
    ION = 4
    """No other substance beside it, since it then only names a salt, as in `sodium valproate`."""
    IGNORED = 5
    """It never counts, but still prevents shorter matches within it, as `quality of life` does."""


class Candidate(Struct, gc=False):
    """A concept that a pattern may stand for.

    Attributes:
        form: The term as it is written in running text.
        usage: A value of Usage.
        distance: 0 for a term, and more the looser an equivalent of one `form` is.
        origin: The TermOrigin of the term.
        rank: 0 for a preferred name, 1 for a synonym, and 2 for the anion of an acid.
        concept_index: The row in the table of concepts.
    """

    form: str
    usage: int
    distance: int
    origin: int
    rank: int
    concept_index: int


class Lexicon(NamedTuple):
    """The tables of a lexicon.

    Attributes:
        tokens: The column `token`, with the lookup form of each token id.
        patterns: A row for each distinct sequence of tokens. `pattern` is from `encode_tokens`, and `candidates` a list
            of structs with the fields of Candidate. `sole_token` is UNKNOWN_TOKEN for a phrase of several tokens, which
            has `first_pair` and `last_pair` from `hash_pairs`. The rows are sorted by `sole_token` and `first_pair`.
        concepts: The columns `id`, `name` and `types`.
    """

    tokens: pa.Table
    patterns: pa.Table
    concepts: pa.Table

    def save(self, directory: Path) -> None:
        """Write the tables into `directory`."""
        for name, table in zip(self._fields, self, strict=True):
            table = table.combine_chunks()
            with pa.ipc.new_file(directory / f"{name}.arrow", table.schema) as writer:
                writer.write_table(table)

    @classmethod
    def open(cls, directory: Path) -> Lexicon:
        """Map the tables in `directory` into memory."""
        paths = (directory / f"{name}.arrow" for name in cls._fields)
        return cls(*(pa.ipc.open_file(pa.memory_map(str(path))).read_all() for path in paths))


def encode_tokens(token_ids: np.ndarray) -> bytes:
    """Return `token_ids` in BYTES_PER_TOKEN bytes each. Only a token's first byte has its high bit set."""
    ids = token_ids.astype(np.uint32)
    codes = 0x80 | ids & 0x7F | ids << 1 & 0x7F00 | ids << 2 & 0x7F0000 | ids << 3 & 0x7F000000
    return codes.astype("<u4").tobytes()


def hash_pairs(first_ids: np.ndarray, second_ids: np.ndarray) -> np.ndarray:
    """Return a number below PAIR_HASH_COUNT for each pair of token ids."""
    mixed = (first_ids.astype(np.uint32) * np.uint32(0x9E3779B1) ^ second_ids.astype(np.uint32)) * np.uint32(0x85EBCA6B)
    return mixed >> 8
