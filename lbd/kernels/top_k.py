"""Score the concepts that are two hops from each start, and select the best."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import PairIndex
from ..snapshot.triples import CsrLists
from . import heap
from .fisher import compute_fisher_score, compute_negative_log_pmf
from .flags import FIRST_HOP, KNOWN, REVERSE, SECOND_HOP
from .known_filter import KnownFilter, is_counted

# The values of `Formula.base`: what a score is before it is scaled.
COUNT = 0
"""The number of linking terms."""
SUM = 1
"""The sum of the paths' weights."""
CONSTANT = 2
"""1 for every candidate."""
FISHER = 3
"""The negative logarithm of the p-value of Fisher's exact test."""

_BLOCK_SIZE = 16
_GROUP_COUNT = 512
# A start is dense if it has more than one path per this many concepts. Scanning all concepts then costs less than
# listing those that are reached.
_DENSE_CONCEPTS_PER_PATH = 6


class FirstHops(NamedTuple):
    """The hops from each start to its linking terms.

    Attributes:
        members: The concepts of each start.
        indptr: Shape (starts + 1,). The range of each start's entries in the next three arrays.
        terms: The linking term of each entry.
        flags: The flags of each entry, oriented from the start.
        weights: The weight of each entry. Empty unless the formula's base is SUM.
        is_ordered: Whether only forward paths count.
    """

    members: CsrLists
    indptr: np.ndarray
    terms: np.ndarray
    flags: np.ndarray
    weights: np.ndarray
    is_ordered: bool


class SecondHops(NamedTuple):
    """The hops from each linking term to the targets.

    Attributes:
        segment_starts: Shape (concepts, 4). Offsets into the next two arrays; see `link_filter.gather_neighbours`.
        endpoints: The concept at which each hop ends.
        weights: The weight of each hop. A path has the lower weight of its two hops. If this array is empty, it has
            the weight of its first hop.
    """

    segment_starts: np.ndarray
    endpoints: np.ndarray
    weights: np.ndarray


class Formula(NamedTuple):
    """A ranker's formula.

    Attributes:
        base: COUNT, SUM, CONSTANT or FISHER. Only SUM and CONSTANT are scaled.
        start_scale: Shape (starts,). The factor of each start.
        candidate_scale: Shape (concepts,). The factor of each candidate.
        start_degree: Shape (starts,). `EligibleCounts.start`. Empty unless `base` is FISHER.
        degree: Shape (concepts,). `EligibleCounts.candidate`. Empty unless `base` is FISHER.
        log_factorials: ln(n!) from 0 to `EligibleCounts.population`. Empty unless `base` is FISHER.
    """

    base: int
    start_scale: np.ndarray
    candidate_scale: np.ndarray
    start_degree: np.ndarray
    degree: np.ndarray
    log_factorials: np.ndarray


class TopCandidates(NamedTuple):
    """The output buffers of `rank_candidates`.

    Attributes:
        indptr: Shape (starts + 1,). The range of slots that each start may fill in the last three arrays.
        sizes: Shape (starts,). The number of slots that each start has filled.
        c: The candidate in each slot.
        score: Its score.
        linking_terms: Its number of linking terms.
    """

    indptr: np.ndarray
    sizes: np.ndarray
    c: np.ndarray
    score: np.ndarray
    linking_terms: np.ndarray


class Scratch(NamedTuple):
    """The working memory of one thread. The first three arrays have an element per concept, padded to whole blocks.

    Attributes:
        counts: The number of paths from the current start to each concept.
        sums: The sum of those paths' weights. Empty unless the formula's base is SUM.
        reached: A list of the concepts to score.
        group_maxima: Shape (_GROUP_COUNT,). See `_compute_count_threshold`.
    """

    counts: np.ndarray
    sums: np.ndarray
    reached: np.ndarray
    group_maxima: np.ndarray


def allocate_scratch(concept_count: int, base: int) -> Scratch:
    """Return the working memory for a graph of `concept_count` concepts and a formula with the given `base`."""
    padded_count = concept_count // _BLOCK_SIZE * _BLOCK_SIZE + _BLOCK_SIZE
    return Scratch(
        counts=np.zeros(padded_count, np.int32),
        sums=np.zeros(padded_count if base == SUM else 0),
        reached=np.empty(padded_count, np.uint32),
        group_maxima=np.empty(_GROUP_COUNT, np.int32),
    )


@compile_inline
def _get_second_hop_range(first_hops: FirstHops, second_hops: SecondHops, entry: int) -> tuple[int, int]:
    """Return the range of second hops that continue the first hop `entry`. It has each endpoint at most once."""
    term = np.uint64(first_hops.terms[entry])
    flags = first_hops.flags[entry]
    forward = flags & FIRST_HOP != 0
    backward = (flags & SECOND_HOP * REVERSE != 0) & (not first_hops.is_ordered)
    first_hop = second_hops.segment_starts[term, np.uint64(1 - forward)]
    stop_hop = second_hops.segment_starts[term, np.uint64(2 + backward)]
    return np.uint64(first_hop), np.uint64(stop_hop if forward | backward else first_hop)  # type: ignore


@compile_kernel
def count_paths(first_hops: FirstHops, second_hops: SecondHops, path_counts: np.ndarray) -> None:
    """Write the number of two-hop paths from each start to `path_counts`, which has shape (starts,)."""
    for start in range(len(path_counts)):
        total = 0
        for entry in range(first_hops.indptr[start], first_hops.indptr[start + 1]):
            begin, end = _get_second_hop_range(first_hops, second_hops, entry)
            total += np.int64(end - begin)
        path_counts[start] = total


@compile_inline
def _accumulate_paths(
    first_hops: FirstHops, second_hops: SecondHops, start: int, is_dense: bool, scratch: Scratch
) -> int:
    """Add the paths of `start` to `scratch.counts` and `scratch.sums`.

    Unless `is_dense`, also list their distinct endpoints in `scratch.reached`. Return the length of that list.
    """
    counts, sums, reached, _ = scratch
    reached_count = np.uint64(0)
    for entry in range(first_hops.indptr[start], first_hops.indptr[start + 1]):
        begin, end = _get_second_hop_range(first_hops, second_hops, entry)
        if is_dense:
            for hop in range(begin, end):
                counts[np.uint32(second_hops.endpoints[hop])] += 1
        else:
            for hop in range(begin, end):
                c = np.uint32(second_hops.endpoints[hop])
                reached[reached_count] = c
                reached_count += np.uint64(counts[c] == 0)
                counts[c] += 1
        if len(first_hops.weights):
            weight = first_hops.weights[entry]
            for hop in range(begin, end):
                path_weight = min(weight, second_hops.weights[hop]) if len(second_hops.weights) else weight
                sums[np.uint32(second_hops.endpoints[hop])] += path_weight
    return np.int64(reached_count)  # type: ignore


@compile_inline
def _exclude_known_concepts(
    index: PairIndex, flags: np.ndarray, known: KnownFilter, member: int, counts: np.ndarray
) -> None:
    """Zero the `counts` of `member` and of each concept that forms a known pair with it."""
    counts[member] = 0
    for entry in range(np.uint64(index.concept_indptr[member]), np.uint64(index.concept_indptr[member + 1])):
        neighbour = np.uint32(index.neighbour[entry])
        known_flag = KNOWN * REVERSE if neighbour < member else KNOWN
        counts[neighbour] *= flags[np.uint32(index.pair[entry])] & known_flag == 0
    for entry in range(np.uint64(known.entries.indptr[member]), np.uint64(known.entries.indptr[member + 1])):
        counts[np.uint32(known.entries.neighbour[entry])] *= not is_counted(known, entry)


@compile_inline
def _compute_count_threshold(scratch: Scratch, reached_count: int, is_dense: bool, capacity: int) -> int:
    """Return a close lower bound on the `capacity`-th largest of `scratch.counts`.

    The counts are split into `_GROUP_COUNT` groups, and the bound is the `capacity`-th largest group maximum.
    """
    counts, _, reached, group_maxima = scratch
    group_maxima.fill(0)
    if is_dense:
        for offset in range(0, len(counts), _GROUP_COUNT):
            chunk = counts[offset : offset + _GROUP_COUNT]
            for group in range(len(chunk)):
                group_maxima[group] = max(group_maxima[group], chunk[group])
    else:
        for slot in range(reached_count):
            group_maxima[slot % _GROUP_COUNT] = max(group_maxima[slot % _GROUP_COUNT], counts[reached[slot]])
    # Exponential search for the highest threshold that `capacity` groups reach.
    threshold = 0
    step = 1
    while step:
        passing_count = 0
        trial = np.int32(threshold + step)
        for group in range(_GROUP_COUNT):
            passing_count += group_maxima[group] >= trial
        if passing_count >= capacity:
            threshold = threshold + step
            step = 2 * step
        else:
            step = step // 2
    return threshold


@compile_inline
def _compute_score(formula: Formula, start: int, c: int, scratch: Scratch, threshold: float) -> float:
    """Return the score of `c`, rounded to nine decimals, or -1 if a cheap upper bound is below `threshold`."""
    count = scratch.counts[c]
    if formula.base == COUNT:
        return float(count)
    if formula.base == FISHER:
        log_factorials = formula.log_factorials
        start_degree = formula.start_degree[start]
        c_degree = formula.degree[c]
        if (
            count >= start_degree + c_degree - len(log_factorials) + 1
            and compute_negative_log_pmf(log_factorials, count, start_degree, c_degree) + 1e-6 < threshold
        ):
            return -1.0
        score = compute_fisher_score(log_factorials, count, min(start_degree, c_degree), max(start_degree, c_degree))
    else:
        base_score = scratch.sums[c] if formula.base == SUM else 1.0
        score = base_score * (formula.start_scale[start] * formula.candidate_scale[c])
    return np.rint(score * 1e9) / 1e9


@compile_inline
def _list_block_concepts(scratch: Scratch, block_start: int, min_count: int) -> int:
    """List in `scratch.reached` the concepts of one block that have at least `min_count` paths. Return their number."""
    counts = scratch.counts
    reached = scratch.reached
    reached_count = np.uint64(0)
    has_match = False
    for offset in range(_BLOCK_SIZE):
        has_match |= counts[np.uint64(block_start + offset)] >= min_count
    if has_match:
        for offset in range(_BLOCK_SIZE):
            reached[reached_count] = block_start + offset
            reached_count += np.uint64(counts[np.uint64(block_start + offset)] >= min_count)
    return np.int64(reached_count)  # type: ignore


@compile_inline
def _clear_scratch(scratch: Scratch, reached_count: int, is_dense: bool) -> None:
    """Zero the counts and sums: all of them if `is_dense`, else those of the `reached_count` listed concepts."""
    counts, sums, reached, _ = scratch
    if is_dense:
        for c in range(len(counts)):
            counts[c] = 0
        for c in range(len(sums)):
            sums[c] = 0
    else:
        for slot in range(reached_count):
            counts[reached[slot]] = 0
            if len(sums):
                sums[reached[slot]] = 0


@compile_kernel
def rank_candidates(
    index: PairIndex,
    flags: np.ndarray,
    known: KnownFilter,
    first_hops: FirstHops,
    second_hops: SecondHops,
    formula: Formula,
    path_counts: np.ndarray,
    symmetric_target_mask: np.ndarray,
    min_score: float,
    in_order: bool,
    start_range: tuple[int, int],
    output: TopCandidates,
    scratch: Scratch,
) -> None:
    """Write the best candidates of each start in a range, as many as it has slots in `output`.

    Args:
        index: The snapshot's index.
        flags: Shape (pairs,). The result of `flag_pairs`.
        known: The known triples that make their pair known.
        first_hops: The hops from the starts.
        second_hops: The hops from the linking terms.
        formula: The ranker's formula.
        path_counts: Shape (starts,). The result of `count_paths`.
        symmetric_target_mask: Shape (concepts,), or empty. A start in this mask skips the concepts with a lower index,
            because those list the same pairs when they are the start.
        min_score: The lowest score to keep.
        in_order: Whether to sort each start's candidates, with the best first.
        start_range: The first start and the one after the last.
        output: The buffers to fill.
        scratch: The result of `allocate_scratch`.
    """
    counts = scratch.counts
    is_count = formula.base == COUNT
    for start in range(*start_range):
        is_dense = _DENSE_CONCEPTS_PER_PATH * path_counts[start] > len(counts)
        reached_count = _accumulate_paths(first_hops, second_hops, start, is_dense, scratch)
        members = first_hops.members.indices[first_hops.members.indptr[start] : first_hops.members.indptr[start + 1]]
        for member in members:
            _exclude_known_concepts(index, flags, known, member, counts)
        min_c = members[0] if len(symmetric_target_mask) and symmetric_target_mask[members[0]] else 0

        first_slot = output.indptr[start]
        stop_slot = output.indptr[start + 1]
        scores = output.score[first_slot:stop_slot]
        concepts = output.c[first_slot:stop_slot]
        capacity = stop_slot - first_slot
        size = 0
        threshold = min_score
        if is_count and not min_c and 0 < capacity < min(path_counts[start], _GROUP_COUNT):
            threshold = max(min_score, _compute_count_threshold(scratch, reached_count, is_dense, capacity))

        # A sparse start makes one iteration, over the concepts that are already listed.
        scan_start = min_c // _BLOCK_SIZE * _BLOCK_SIZE if is_dense else 0
        scan_stop = len(counts) if is_dense else 1
        for block_start in range(scan_start, scan_stop, _BLOCK_SIZE):
            if is_dense:
                # Blocks are scanned in ascending order, so a tie cannot enter a full heap.
                min_count = np.int32(max(threshold + (size == capacity), 1) if is_count else 1)
                reached_count = _list_block_concepts(scratch, block_start, min_count)
            for c in scratch.reached[:reached_count]:
                is_candidate = counts[c] != 0 and c >= min_c
                score = _compute_score(formula, start, c, scratch, threshold) if is_candidate else -1.0
                if score < threshold:
                    continue
                if size < capacity:
                    scores[size] = score
                    concepts[size] = c
                    size += 1
                    if size < capacity:
                        continue
                    heap.build_heap(scores, concepts, capacity)
                elif heap.is_worse(scores[0], concepts[0], score, c):
                    heap.sift_down(scores, concepts, capacity, 0, score, c)
                threshold = scores[0]

        if in_order:
            if size < capacity:
                heap.build_heap(scores, concepts, size)
            heap.sort_heap(scores, concepts, size)
        for slot in range(size):
            output.linking_terms[first_slot + slot] = counts[concepts[slot]]
        output.sizes[start] = size
        _clear_scratch(scratch, reached_count, is_dense)
