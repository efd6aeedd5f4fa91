"""Sets of concepts that belong together without being linked: those of one paper, and those under one parent."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ...graph_view import GraphView
from ...snapshot.triples import Indices, Mask
from .history import PublicationTimeline

# Only the latest statements define the papers' sets, which bounds the time per start on a large corpus.
_MAX_STATEMENT_COUNT = 500_000
_MAX_ANCESTOR_STEPS = 2
_CHUNK_SIZE = 2**18


class ConceptSets:
    """Overlapping sets of concepts, which define a similarity.

        overlap(x, y) = (the sum of 1 / |S| over the sets S that hold x and y) / sqrt((n(x) + 1) (n(y) + 1))

    n(x) is the number of sets that hold x.
    """

    def __init__(self, concepts: Indices, set_ids: Indices, concept_count: int) -> None:
        """Put each of `concepts` into the set with the corresponding one of `set_ids`. Duplicates are ignored."""
        unique_ids, sets = np.unique(set_ids, return_inverse=True)
        matrix = csr_array((np.ones(len(sets)), (concepts, sets)), shape=(concept_count, len(unique_ids)))
        set_counts = np.diff(matrix.indptr)
        set_sizes = np.bincount(matrix.indices)
        matrix.data = 1 / np.sqrt(np.repeat(set_counts + 1, set_counts) * set_sizes[matrix.indices])
        self._by_concept = matrix
        self._by_set = matrix.T.tocsr()

    @classmethod
    def from_papers(cls, view: GraphView, timeline: PublicationTimeline, is_link: Mask) -> Self:
        """Return a set for each of the latest papers of `timeline`, with the concepts of its triples in `is_link`."""
        triples = view.snapshot.triples
        days = triples.statements.last_day
        # Each paper has a statement, so no earlier day can have one of the latest statements.
        statements = _find_in_range(days, timeline.find_first_recent_day(_MAX_STATEMENT_COUNT), view.cutoff_day)
        keys = days[statements].astype(np.int64) << 32 | triples.statements.paper[statements]
        statements = statements[keys >= _find_threshold(keys)]
        triple_indptr = view.snapshot.index.triple_indptr
        triple_indices = np.searchsorted(triple_indptr, statements.astype(triple_indptr.dtype), "right") - 1
        ends = np.stack([triples.subject[triple_indices], triples.object[triple_indices]])
        is_link = is_link[triple_indices]
        papers = triples.statements.paper[statements[is_link]]
        return cls(ends[:, is_link].ravel(), np.tile(papers, 2), view.concept_count)

    @classmethod
    def from_hierarchy(cls, view: GraphView) -> Self:
        """Return a set for each concept of the vocabularies, with itself, its children and its grandchildren.

        Only the concepts that are linked in `view` count, since later papers may have brought in the others.
        """
        descendants, ancestors, steps, _ = view.snapshot.ancestors
        mask = (steps <= _MAX_ANCESTOR_STEPS) & (view.degree[descendants] > 0) & (view.degree[ancestors] > 0)
        return cls(descendants[mask], ancestors[mask], view.concept_count)

    def compute_overlaps(self, members: Indices) -> np.ndarray:
        """Return, for every concept y, the sum of overlap(x, y) over the x in `members`. It is 0 for `members`."""
        rows = self._by_concept[members]
        overlaps = np.asarray(rows.data @ self._by_set[rows.indices])
        overlaps[members] = 0
        return overlaps

    def compute_weighted_overlaps(self, sources: Indices, weights: np.ndarray, c: Indices) -> np.ndarray:
        """Return, for each y in `c`, the sum of overlap(x, y) over the x in `sources`, multiplied by `weights`."""
        return self._by_concept[c] @ (weights @ self._by_concept[sources])


def _find_in_range(values: np.ndarray, lowest: int, stop: int) -> Indices:
    """Return the indices of the `values` from `lowest` to below `stop`. Chunks keep the masks in the cache."""
    chunks = ((first, values[first : first + _CHUNK_SIZE]) for first in range(0, len(values) + 1, _CHUNK_SIZE))
    return np.concatenate([first + np.flatnonzero((chunk >= lowest) & (chunk < stop)) for first, chunk in chunks])


def _find_threshold(values: np.ndarray) -> int:
    """Return the lowest of the _MAX_STATEMENT_COUNT highest `values`, or 0 if there is none."""
    index = max(len(values) - _MAX_STATEMENT_COUNT, 0)
    return np.partition(values, index)[index] if len(values) else 0
