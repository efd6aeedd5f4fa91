"""The linked neighbours of selected concepts under one question, in CSR form."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .graph_view import GraphView
from .kernels.link_filter import SEGMENT_COUNT, gather_neighbours
from .kernels.parallel import run_ranges_in_parallel
from .snapshot.triples import CsrLists, Indices, Mask, compute_indptr


class Adjacency:
    """A row for each selected concept x, with an entry for each concept y that is linked to it.

    Attributes:
        view: The filtered graph.
        degree: Shape (rows,). k(x).
        strength: Shape (rows,). n_x.
        indptr: Shape (rows + 1,). The range of each row's entries.
        neighbours: Shape (entries,). The concept index y.
        flags: Shape (entries,). The flags, oriented from x.
        pairs: Shape (entries,). The pair index. Empty unless the adjacency is weighted.
        segment_starts: Shape (rows, 4). The offsets of each row's segments; see `gather_neighbours`.
    """

    def __init__(self, view: GraphView, concepts: Indices, target_mask: Mask | None = None, *, weighted: bool) -> None:
        """Gather the neighbours.

        Args:
            view: The filtered graph.
            concepts: The concept of each row.
            target_mask: The neighbours that go in a row's first three segments. The default is all usable concepts.
            weighted: Whether to record `pairs`, which takes time. Every weight of an entry needs it.
        """
        self.view = view
        self.degree = view.degree[concepts]
        self.strength = view.strength[concepts]
        self.indptr = compute_indptr(self.degree)
        entry_count = self.indptr[-1]
        self.neighbours = np.empty(entry_count, np.int32)
        self.flags = np.empty(entry_count, np.uint8)
        self.pairs = np.empty(entry_count if weighted else 0, np.int32)
        self.segment_starts = np.empty((len(concepts), SEGMENT_COUNT), np.int64)
        self.segment_starts[:, 0] = self.indptr[:-1]

        if target_mask is None:
            target_mask = view.usable_mask
        index = view.snapshot.index
        concepts = concepts.astype(np.int64)
        unfiltered_degree = index.concept_indptr[concepts + 1] - index.concept_indptr[concepts]

        def gather_range(first: int, stop: int) -> None:
            buckets = np.empty((SEGMENT_COUNT + 1, unfiltered_degree[first:stop].max(initial=0)), np.int64)
            bucket_sizes = np.empty(SEGMENT_COUNT + 1, np.uint64)
            segment_starts = self.segment_starts[first:stop]
            outputs = (self.neighbours, self.flags, self.pairs)
            gather_neighbours(
                index, view.flags, target_mask, concepts[first:stop], segment_starts, outputs, buckets, bucket_sizes
            )

        run_ranges_in_parallel(gather_range, compute_indptr(unfiltered_degree), steps_per_unit=5)

    @cached_property
    def papers(self) -> NDArray[np.int64]:
        """Shape (entries,). n_xy, the sum of the paper counts of the links between x and y."""
        return self.view.compute_pair_weights(self.pairs, by_importance=False)

    @cached_property
    def importance(self) -> NDArray[np.int64]:
        """Shape (entries,). The maximum importance of those links' statements before the cut-off, in percent."""
        return self.view.compute_pair_weights(self.pairs, by_importance=True)

    @cached_property
    def recency_weights(self) -> NDArray[np.float64]:
        """Shape (entries,). W(x, y) of `LinkWeights`."""
        return self.view.weights.pair.take(self.pairs)

    def compute_jaccard(self) -> NDArray[np.float64]:
        """Return J(x, y) = n_xy / (n_x + n_y - n_xy) for each entry."""
        return self.papers / (np.repeat(self.strength, self.degree) + self.view.strength[self.neighbours] - self.papers)


class MergedAdjacency(Adjacency):
    """A row for each start, with the links of all its members except those between them.

    It is always weighted, and has no `pairs` or `segment_starts`.
    """

    def __init__(self, view: GraphView, starts: CsrLists) -> None:
        """Merge the rows of the member concepts of each of `starts`."""
        self.view = view
        self._by_member = Adjacency(view, starts.indices, weighted=True)
        # A key is `start * concept_count + concept`.
        key_offsets = starts.get_entry_rows().astype(np.int64) * view.concept_count
        keys = np.repeat(key_offsets, self._by_member.degree) + self._by_member.neighbours
        external_entries = np.flatnonzero(~np.isin(keys, key_offsets + starts.indices))
        self._sorted_entries = external_entries[np.argsort(keys[external_entries])]
        unique_keys, self._group_offsets = np.unique(keys[self._sorted_entries], return_index=True)

        rows = unique_keys // view.concept_count
        self.neighbours = (unique_keys % view.concept_count).astype(np.int32)
        self.degree = np.bincount(rows, minlength=starts.row_count)
        self.indptr = compute_indptr(self.degree)
        self.flags = np.bitwise_or.reduceat(self._by_member.flags[self._sorted_entries], self._group_offsets)
        self.strength = np.bincount(rows, self.papers, starts.row_count).astype(np.int64)

    @cached_property
    def papers(self) -> NDArray[np.int64]:
        """Shape (entries,). The sum of n_xy over the members x."""
        return np.add.reduceat(self._by_member.papers[self._sorted_entries], self._group_offsets)

    @cached_property
    def importance(self) -> NDArray[np.int64]:
        """Shape (entries,). The maximum importance over the members, in percent."""
        return np.maximum.reduceat(self._by_member.importance[self._sorted_entries], self._group_offsets)

    @cached_property
    def recency_weights(self) -> NDArray[np.float64]:
        """Shape (entries,). The sum of W(x, y) over the members x."""
        return np.add.reduceat(self._by_member.recency_weights[self._sorted_entries], self._group_offsets)


def build_start_adjacency(view: GraphView, starts: CsrLists, *, weighted: bool) -> Adjacency:
    """Return a row for each of `starts`, merging its members if it has several. See `Adjacency` for `weighted`."""
    if len(starts.indices) == starts.row_count:
        return Adjacency(view, starts.indices, weighted=weighted)
    return MergedAdjacency(view, starts)
