"""Apply a question's filters to the triples, and gather each concept's neighbours."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import FirstDates, PairIndex
from ..snapshot.triples import NEVER
from .flags import BOTH_DIRECTIONS, FIRST_HOP, LINK, REVERSE, SECOND_HOP, reverse_flags
from .prefetch import prefetch_row

SEGMENT_COUNT = 4
"""The number of segments in a row that `gather_neighbours` writes."""

PAIR_BLOCK_SIZE = 2048
"""The number of pairs that pass through each flat loop of a kernel in turn."""

# Makes the function callable from kernels.
compile_inline(reverse_flags)


class LinkFilter(NamedTuple):
    """A question's filters, and the arrays that they read. Flags are oriented from a pair's low concept.

    Attributes:
        cutoff_day: Only statements before this day number count. NEVER if the question has no cut-off.
        important: Whether a link needs an important statement.
        abstracts: Whether a link needs a statement in an abstract.
        min_papers: The number of papers that a link needs.
        kind: Shape (triples,). `PairIndex.kind`, with a second range of kinds for hidden triples.
        flags_if_link: Shape (kinds,). The flags that a triple gives if it passes the filters.
        flags_if_stated: Shape (kinds,). The flags that it gives if any statement may precede `cutoff_day`.
        roles: Shape (concepts,). The flags that each concept allows, oriented from that concept.
        support: Shape (triples,). `Triples.support`.
        last_day: Shape (statements,). `Statements.last_day`.
        importance: Shape (statements,). `Statements.importance`.
    """

    cutoff_day: int
    important: bool
    abstracts: bool
    min_papers: int
    kind: np.ndarray
    flags_if_link: np.ndarray
    flags_if_stated: np.ndarray
    roles: np.ndarray
    support: np.ndarray
    last_day: np.ndarray
    importance: np.ndarray


class FlaggedPairs(NamedTuple):
    """The result of the pass over all triples.

    Attributes:
        flags: Shape (pairs,). The bits of `kernels.flags`, where x is the pair's low concept.
        degree: Shape (concepts,). The number of concepts that are linked to each concept.
        strength: Shape (concepts,). The sum of the paper counts of each concept's links.
    """

    flags: np.ndarray
    degree: np.ndarray
    strength: np.ndarray

    @classmethod
    def from_totals(cls, flags: np.ndarray, totals: np.ndarray) -> FlaggedPairs:
        """Unpack the `flags` and the `totals` of `flag_pairs`."""
        return cls(flags, degree=totals & 2**32 - 1, strength=totals >> 32)


@compile_inline
def _get_filtered_support(first_dates: FirstDates, filters: LinkFilter, triple: int) -> int:
    """Return the support of `triple` at any date, or 0 if its predicate or its first dates fail `filters`."""
    passes = filters.flags_if_link[filters.kind[triple]] != 0
    if filters.important:
        passes &= first_dates.important_date[triple] < filters.cutoff_day
    if filters.abstracts:
        passes &= first_dates.abstract_date[triple] < filters.cutoff_day
    if filters.cutoff_day != NEVER:
        passes &= first_dates.date[triple] < filters.cutoff_day
    return filters.support[triple] * passes


@compile_inline
def _count_papers_before_cutoff(index: PairIndex, filters: LinkFilter, triple: int) -> int:
    """Count the papers of `triple` before the cut-off by branchless binary search. Its first paper must be one."""
    first = np.uint64(index.triple_indptr[triple])
    last = first
    remaining = np.uint64(filters.support[triple])
    while remaining > 1:
        half = remaining >> np.uint64(1)
        last += half * np.uint64(filters.last_day[last + half] < filters.cutoff_day)
        remaining -= half
    return np.int64(last - first) + 1  # type: ignore


@compile_inline
def count_link_papers(index: PairIndex, first_dates: FirstDates, filters: LinkFilter, triple: int) -> int:
    """Return the number of papers of `triple` before the cut-off, or 0 if it is not a link."""
    paper_count = _get_filtered_support(first_dates, filters, triple)
    if paper_count > 1 and filters.cutoff_day != NEVER:
        paper_count = _count_papers_before_cutoff(index, filters, triple)
    return paper_count * (paper_count >= filters.min_papers)


@compile_inline
def list_block_supports(
    index: PairIndex, first_dates: FirstDates, filters: LinkFilter, first_pair: int, stop_pair: int, scratch: np.ndarray
) -> int:
    """Write to `scratch[0]` the filtered support of each triple in a block of pairs.

    A support above 1 may include papers from the cut-off on. List those triples in `scratch[1]`, and return how many.
    """
    supports = scratch[0]
    multi_paper_triples = scratch[1]
    multi_paper_count = np.uint64(0)
    first_triple = np.uint64(index.pair_indptr[first_pair])
    for triple in range(first_triple, np.uint64(index.pair_indptr[stop_pair])):
        support = _get_filtered_support(first_dates, filters, triple)
        supports[triple - first_triple] = support
        multi_paper_triples[multi_paper_count] = triple
        multi_paper_count += np.uint64(support > 1)
    return np.int64(multi_paper_count)  # type: ignore


@compile_inline
def _merge_block_triples(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    first_pair: int,
    stop_pair: int,
    flags: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """For each pair in a block, write the union of its triples' flags, and its links' paper total to `scratch[1]`."""
    paper_counts = scratch[0]
    paper_totals = scratch[1]
    first_triple = np.uint64(index.pair_indptr[first_pair])
    pair = np.uint64(first_pair)
    pair_flags = 0
    paper_total = 0
    for triple in range(first_triple, np.uint64(index.pair_indptr[stop_pair])):
        kind = filters.kind[triple]
        is_link = paper_counts[triple - first_triple] >= filters.min_papers
        is_stated = filters.cutoff_day == NEVER or first_dates.not_before[triple] < filters.cutoff_day
        pair_flags |= filters.flags_if_link[kind] * is_link | filters.flags_if_stated[kind] * is_stated
        paper_total += paper_counts[triple - first_triple] * is_link
        flags[pair] = pair_flags
        paper_totals[pair - np.uint64(first_pair)] = paper_total
        # After a pair's last triple, advance and reset both accumulators, without a branch.
        is_last = np.int64(np.uint64(index.pair_indptr[pair + np.uint64(1)]) == triple + np.uint64(1))
        pair += np.uint64(is_last)
        carry_mask = is_last - 1
        pair_flags = pair_flags & carry_mask
        paper_total = paper_total & carry_mask


@compile_inline
def flag_block(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    pair_block: tuple[int, int],
    flags: np.ndarray,
    totals: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Write the flags and the totals of a block of pairs, given its triples' paper counts in `scratch[0]`.

    List the linked pairs in `scratch[2]`, and return their number. `flag_pairs` describes the other parameters.
    """
    first_pair, stop_pair = pair_block
    _merge_block_triples(index, first_dates, filters, first_pair, stop_pair, flags, scratch)
    linked_pairs = scratch[2]
    linked_count = np.uint64(0)
    for pair in range(np.uint64(first_pair), np.uint64(stop_pair)):
        low = np.uint64(index.low[pair])
        high = np.uint64(index.high[pair])
        flags[pair] &= filters.roles[low] & reverse_flags(filters.roles[high]) & -np.int64(low != high)
        linked_pairs[linked_count] = pair
        linked_count += np.uint64(flags[pair] & LINK * BOTH_DIRECTIONS != 0)
    for pair in linked_pairs[:linked_count]:
        increment = np.int64(scratch[1, np.uint64(pair - first_pair)]) << 32 | 1
        totals[np.uint64(index.low[np.uint64(pair)])] += increment
        totals[np.uint64(index.high[np.uint64(pair)])] += increment
    return np.int64(linked_count)  # type: ignore


@compile_kernel
def flag_pairs(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    pair_range: tuple[int, int],
    flags: np.ndarray,
    totals: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Compute the flags of a range of pairs, and add their links to the totals of both concepts.

    Each block of pairs goes through several flat loops in turn. A nested loop over each pair's triples is mispredicted
    so often that it takes about 1.5 times as long.

    Args:
        index: The snapshot's index.
        first_dates: The snapshot's first dates.
        filters: The question's filters.
        pair_range: The first pair and the one after the last.
        flags: Output, uint8 with shape (pairs,).
        totals: Updated in place, int64 with shape (concepts,). The low 32 bits count a concept's neighbours, and the
            high 32 bits the papers of its links.
        scratch: int32 with shape (3, triples in `pair_range`).
    """
    for first_pair in range(pair_range[0], pair_range[1], PAIR_BLOCK_SIZE):
        stop_pair = min(first_pair + PAIR_BLOCK_SIZE, pair_range[1])
        multi_paper_count = list_block_supports(index, first_dates, filters, first_pair, stop_pair, scratch)
        if filters.cutoff_day != NEVER:
            first_triple = index.pair_indptr[first_pair]
            for triple in scratch[1][:multi_paper_count]:
                paper_count = _count_papers_before_cutoff(index, filters, np.uint64(triple))
                scratch[0, np.uint64(triple - first_triple)] = paper_count
        flag_block(index, first_dates, filters, (first_pair, stop_pair), flags, totals, scratch)


@compile_kernel
def count_papers(
    index: PairIndex, first_dates: FirstDates, filters: LinkFilter, triples: np.ndarray, paper_counts: np.ndarray
) -> None:
    """Write to `paper_counts` the papers before the cut-off of each of `triples`, or 0 if it fails `filters`."""
    for position in range(len(triples)):
        paper_counts[position] = count_link_papers(index, first_dates, filters, triples[position])


@compile_kernel
def weigh_pairs(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    pairs: np.ndarray,
    by_importance: bool,
    weights: np.ndarray,
) -> None:
    """Write to `weights` the paper total of the links of each of `pairs`, before the cut-off.

    If `by_importance`, write the maximum importance of those links' statements instead, in percent.
    """
    for position in range(len(pairs)):
        weight = 0
        for triple in range(index.pair_indptr[pairs[position]], index.pair_indptr[pairs[position] + 1]):
            paper_count = count_link_papers(index, first_dates, filters, triple)
            if by_importance:
                for statement in range(index.triple_indptr[triple], index.triple_indptr[triple] + paper_count):
                    weight = max(weight, filters.importance[statement])
            else:
                weight += paper_count
        weights[position] = weight


@compile_inline
def _select_segment(flags: int, is_target: bool) -> int:
    """Return a neighbour's segment in `gather_neighbours`, or SEGMENT_COUNT if it is not linked."""
    forward = is_target & (flags & SECOND_HOP != 0)
    backward = is_target & (flags & FIRST_HOP * REVERSE != 0)
    is_linked = flags & LINK * BOTH_DIRECTIONS != 0
    return SEGMENT_COUNT - is_linked - forward * (3 - backward) - (backward & ~forward)


@compile_kernel
def gather_neighbours(
    index: PairIndex,
    flags: np.ndarray,
    target_mask: np.ndarray,
    concepts: np.ndarray,
    segment_starts: np.ndarray,
    outputs: tuple[np.ndarray, np.ndarray, np.ndarray],
    buckets: np.ndarray,
    bucket_sizes: np.ndarray,
) -> None:
    """Write one row of linked neighbours for each of `concepts`.

    A row has four segments. The first three hold the targets at which a path through the concept ends: forward only,
    in both directions, and backward only. The fourth holds all other neighbours.

    Args:
        index: The snapshot's index.
        flags: Shape (pairs,). The result of `flag_pairs`.
        target_mask: Whether each concept of the snapshot is a target.
        concepts: The concept of each row.
        segment_starts: Shape (rows, SEGMENT_COUNT). On entry, column 0 has each row's offset in `outputs`. On return,
            each column has its segment's offset.
        outputs: The neighbours, their flags oriented from the row's concept, and their pairs. If the third array is
            empty, pairs are not written.
        buckets: Scratch, int64 with shape (SEGMENT_COUNT + 1, the most entries that any of `concepts` has in `index`).
        bucket_sizes: Scratch, uint64 with shape (SEGMENT_COUNT + 1,).
    """
    neighbours, neighbour_flags, pairs = outputs
    for row in range(len(concepts)):
        concept = concepts[row]
        position = np.uint64(segment_starts[row, 0])
        bucket_sizes.fill(0)
        for entry in range(np.uint64(index.concept_indptr[concept]), np.uint64(index.concept_indptr[concept + 1])):
            prefetch_row(flags, index.pair, entry)
            neighbour = np.uint64(index.neighbour[entry])
            pair_flags = np.int64(flags[np.uint64(index.pair[entry])])
            pair_flags = reverse_flags(pair_flags) if np.int64(neighbour) < concept else pair_flags  # type: ignore
            bucket = np.uint64(_select_segment(pair_flags, target_mask[neighbour]))
            buckets[bucket, bucket_sizes[bucket]] = np.int64(entry) << 8 | pair_flags
            bucket_sizes[bucket] += 1
        for segment in range(SEGMENT_COUNT):
            segment_starts[row, segment] = position
            for slot in range(bucket_sizes[segment]):
                packed_entry = buckets[segment, slot]
                entry = np.uint64(packed_entry >> 8)
                neighbours[position] = index.neighbour[entry]
                neighbour_flags[position] = packed_entry & 255
                if len(pairs):
                    pairs[position] = index.pair[entry]
                position += np.uint64(1)
