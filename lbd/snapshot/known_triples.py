"""The triples that are neither links nor hits but make their pair known, and their index by concept."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .triples import group_by_row


class KnownTriples(NamedTuple):
    """The rows of the corpus's table `known_triples`. In a snapshot they are sorted by subject, object and predicate.

    Each array has shape (known triples,).

    Attributes:
        subject: An index into the snapshot's concepts.
        predicate: An index into the snapshot's `known_predicates`.
        object: An index into the snapshot's concepts.
        not_before: The first day number on which the triple may have been stated, or EARLIEST if it is undated.
    """

    subject: NDArray[np.int32]
    predicate: NDArray[np.int32]
    object: NDArray[np.int32]
    not_before: NDArray[np.int32]

    @classmethod
    def create_empty(cls) -> Self:
        """Return an instance with no rows."""
        return cls(*np.empty((4, 0), np.int32))

    def sort(self) -> Self:
        """Return the rows sorted by subject, object and predicate. If they already are, nothing is copied."""
        pair_keys = self.subject.astype(np.int64) << 32 | self.object
        key_steps = np.diff(pair_keys)
        if np.all((key_steps > 0) | (key_steps == 0) & (np.diff(self.predicate) >= 0)):
            return self
        order = np.lexsort((self.predicate, pair_keys))
        return self._make(array[order] for array in self)


class KnownIndex(NamedTuple):
    """The known triples of each concept in CSR form. A triple has an entry for both of its concepts.

    Attributes:
        indptr: Shape (concepts + 1,). The range of each concept's entries in the other arrays.
        neighbour: The other concept of each entry. It is in no particular order, and may repeat.
        kind: Twice `KnownTriples.predicate`, plus 1 if `neighbour` is the subject.
        not_before: `KnownTriples.not_before` of each entry.
    """

    indptr: NDArray[np.int64]
    neighbour: NDArray[np.int32]
    kind: NDArray[np.uint16]
    not_before: NDArray[np.int32]

    @classmethod
    def build(cls, triples: KnownTriples, concept_count: int) -> Self:
        """Index `triples`, whose concept indices are less than `concept_count`."""
        indptr, order = group_by_row(np.concatenate([triples.subject, triples.object]), concept_count)
        subject_kinds = 2 * triples.predicate.astype(np.uint16)
        return cls(
            indptr=indptr,
            neighbour=np.concatenate([triples.object, triples.subject])[order],
            kind=np.concatenate([subject_kinds, subject_kinds + 1])[order],
            not_before=np.tile(triples.not_before, 2)[order],
        )
