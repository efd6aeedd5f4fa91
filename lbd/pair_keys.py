"""Pairs of concept indices as integer keys, which can be sorted and searched."""

import numpy as np

from .snapshot.triples import Indices, Mask

PairKeys = np.ndarray
"""Pairs of concept indices, each packed into one int64."""


def encode_pairs(a: Indices, c: Indices) -> PairKeys:
    """Pack `a` and `c` into keys that sort by `a` and then by `c`."""
    return a.astype(np.int64) << 32 | c


def decode_pairs(keys: PairKeys) -> tuple[Indices, Indices]:
    """Unpack `keys` into the int32 arrays `a` and `c`."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def is_in_sorted(keys: PairKeys, sorted_keys: PairKeys) -> Mask:
    """Return whether each of `keys` is in `sorted_keys`, which must be in ascending order."""
    if not len(sorted_keys):
        return np.zeros(len(keys), bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys
