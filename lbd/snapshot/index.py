"""Indexes of a snapshot's triples: by concept, by pair of concepts and by paper."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array, csr_array

from .triples import NEVER, Indices, Mask, Triples, compute_indptr, get_row_entries


class FirstDates(NamedTuple):
    """Day numbers per triple, with which most questions need no pass over the statements.

    Each array has shape (triples,), and holds NEVER where no statement qualifies.

    Attributes:
        date: The minimum `last_day` of the triple's statements.
        not_before: The minimum `first_day`.
        important_date: The minimum `last_day` of the statements whose importance reaches the threshold.
        abstract_date: The minimum `last_day` of the statements in abstracts.
    """

    date: NDArray[np.int32]
    not_before: NDArray[np.int32]
    important_date: NDArray[np.int32]
    abstract_date: NDArray[np.int32]

    @classmethod
    def build(cls, triples: Triples, threshold: int) -> Self:
        """Compute the dates of `triples`. A statement is important if it scores at least `threshold` percent."""
        statements = triples.statements
        offsets = triples.compute_offsets()
        return cls(
            statements.last_day[offsets],
            np.minimum.reduceat(statements.first_day, offsets),
            np.minimum.reduceat(np.where(statements.importance >= threshold, statements.last_day, NEVER), offsets),
            np.minimum.reduceat(np.where(statements.in_abstract, statements.last_day, NEVER), offsets),
        )


class PairIndex(NamedTuple):
    """The pairs of concepts that at least one triple joins, with CSR indexes into and out of them.

    Attributes:
        low: Shape (pairs,). The lower concept index of each pair.
        high: Shape (pairs,). The higher concept index, which equals `low` for a self-loop.
        earliest: Shape (pairs,). The minimum `first_day` of the pair's statements.
        pair_indptr: Shape (pairs + 1,). The range of each pair's triples.
        kind: Shape (triples,). Twice the predicate's index, plus 1 if the subject is `high`.
        triple_indptr: Shape (triples + 1,). The range of each triple's statements.
        concept_indptr: Shape (concepts + 1,). The range of each concept's entries in `neighbour` and `pair`.
        neighbour: The other concept of each entry, ascending within a concept's range.
        pair: The pair of each entry.
        paper_indptr: Shape (papers + 1,). The range of each paper's entries in `paper_pairs`.
        paper_pairs: The pairs that each paper has statements about.
        isa: The indices of the triples whose predicate is ISA.
    """

    low: NDArray[np.int32]
    high: NDArray[np.int32]
    earliest: NDArray[np.int32]
    pair_indptr: NDArray[np.int32]
    kind: NDArray[np.uint16]
    triple_indptr: NDArray[np.int64]
    concept_indptr: NDArray[np.int64]
    neighbour: NDArray[np.int32]
    pair: NDArray[np.int32]
    paper_indptr: NDArray[np.int64]
    paper_pairs: NDArray[np.int32]
    isa: NDArray[np.int64]

    @classmethod
    def build(cls, triples: Triples, first_dates: FirstDates, concept_count: int, predicates: list[str]) -> Self:
        """Index `triples`, which `sort_by_pair` has sorted, and whose predicate indices refer to `predicates`."""
        low = np.minimum(triples.subject, triples.object)
        high = np.maximum(triples.subject, triples.object)
        first_triples = np.flatnonzero((np.diff(low, prepend=-1) != 0) | (np.diff(high, prepend=-1) != 0))
        low = low[first_triples]
        high = high[first_triples]
        pair_indptr = np.append(first_triples, len(triples.subject))
        by_concept = _index_pairs_by_concept(low, high, concept_count)

        papers = triples.statements.paper
        triple_indptr = compute_indptr(triples.support)
        papers_by_pair = (np.ones(len(papers), bool), papers, triple_indptr[pair_indptr].astype(np.int32))
        by_paper = csr_array(papers_by_pair, shape=(len(low), papers.max(initial=0) + 1)).tocsc()
        is_isa = np.array([name == "ISA" for name in predicates], bool)
        return cls(
            low=low,
            high=high,
            earliest=np.minimum.reduceat(first_dates.not_before, first_triples),
            pair_indptr=pair_indptr.astype(np.int32),
            kind=(2 * triples.predicate + (triples.subject > triples.object)).astype(np.uint16),
            triple_indptr=triple_indptr,
            concept_indptr=by_concept.indptr.astype(np.int64),
            neighbour=by_concept.indices.astype(np.int32, copy=False),
            pair=by_concept.data,
            paper_indptr=by_paper.indptr.astype(np.int64),
            paper_pairs=by_paper.indices.astype(np.int32, copy=False),
            isa=np.flatnonzero(is_isa[triples.predicate]),
        )

    def find_pair(self, x: int, y: int) -> int | None:
        """Return the index of the pair of the concepts `x` and `y`, or None if no triple joins them."""
        first, stop = self.concept_indptr[x : x + 2]
        entry = first + self.neighbour[first:stop].searchsorted(np.int32(y))
        return int(self.pair[entry]) if entry < stop and self.neighbour[entry] == y else None

    def find_triples(self, x: int, y: int) -> Indices:
        """Return the indices of the triples between the concepts `x` and `y`, in either direction."""
        pair = self.find_pair(x, y)
        return get_row_entries(self.pair_indptr, np.array([] if pair is None else [pair], np.int64))


def sort_by_pair(triples: Triples) -> tuple[Triples, Mask]:
    """Sort `triples` by `(min(subject, object), max(subject, object))` and replace paper hashes with indices.

    The input arrays are reordered in place, so `triples` must not be used afterwards.

    Returns:
        The sorted triples, and whether each paper is anonymous, with shape (papers,).
    """
    paper_indices, paper_hashes = pd.factorize(triples.statements.paper)
    paper_indices = paper_indices.astype(np.int32)
    triples = Triples.from_arrays(triples.to_arrays() | {"paper": paper_indices})
    sort_keys = np.minimum(triples.subject, triples.object).astype(np.int64) << 32
    sort_keys |= np.maximum(triples.subject, triples.object)
    triples.reorder(np.argsort(sort_keys))
    return triples, np.asarray(paper_hashes) % 2 == 1


def _index_pairs_by_concept(low: Indices, high: Indices, concept_count: int) -> csr_array:
    """Return the symmetric matrix that has the index of each pair at (`low`, `high`) and at (`high`, `low`)."""
    non_loops = np.flatnonzero(low != high).astype(np.int32)
    rows = np.concatenate([high[non_loops], low])
    columns = np.concatenate([low[non_loops], high])
    pairs = np.concatenate([non_loops, np.arange(len(low), dtype=np.int32)])
    return coo_array((pairs, (rows, columns)), shape=(concept_count, concept_count)).tocsr()
