"""Apply a question to the known triples. Kernels test only the entries that they visit, so no pass over all is made."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline
from ..snapshot.known_triples import KnownIndex


class KnownFilter(NamedTuple):
    """The known triples, and the conditions under which one counts.

    Attributes:
        entries: The snapshot's `known_index`.
        kind_mask: Shape (2 * known predicates,). Whether a triple of each `KnownIndex.kind` counts.
        cutoff_day: Only triples that may precede this day number count. NEVER if the question has no cut-off.
    """

    entries: KnownIndex
    kind_mask: np.ndarray
    cutoff_day: int


@compile_inline
def is_counted(known: KnownFilter, entry: int | np.ndarray) -> np.ndarray:
    """Return whether `entry`, which is one index into `known.entries` or an array of them, counts."""
    return known.kind_mask[known.entries.kind[entry]] & (known.entries.not_before[entry] < known.cutoff_day)
