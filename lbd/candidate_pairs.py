"""The candidate pairs of the whole graph. Unless the question is ordered, each pair is listed once, with a < c."""

import logging
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from ..corpus.progress import report_progress
from . import walk_pairs
from .adjacency import Adjacency
from .graph_view import GraphView
from .kernels import pair_count, top_k
from .kernels.flags import BACKWARD, FORWARD
from .kernels.parallel import map_ranges_in_parallel, run_ranges_in_parallel
from .pair_keys import encode_pairs
from .results import Candidates
from .snapshot.triples import CsrLists, Indices, Mask, compute_indptr
from .two_hop_search import TwoHopSearch

log = logging.getLogger(__name__)

_FIRST_BATCH_SIZE = 200
_BATCH_GROWTH_FACTOR = 8


def iterate_pairs(view: GraphView, min_score: float = 0) -> Iterator[Candidates]:
    """Yield the pairs of `view` that score at least `min_score`, in unsorted blocks."""
    if view.criteria.needs_walk:
        yield _merge_and_sort(list(iterate_pairs_from_each_end(view, min_score)))
    else:
        yield from iterate_pairs_from_each_end(view, min_score)


def iterate_pairs_from_each_end(view: GraphView, min_score: float = 0) -> Iterator[Candidates]:
    """Yield as `iterate_pairs` does, in bounded memory. If the question needs a walk, a pair may occur twice."""
    starts = np.flatnonzero(view.degree)
    if view.criteria.needs_walk and min_score:
        starts = starts[walk_pairs.compute_upper_bounds(view)[starts] >= min_score]
    yield from _iterate_blocks(view, starts, 0, lambda: min_score)


def find_top_pairs(view: GraphView, top: int) -> Candidates:
    """Return the `top` pairs of `view`, or all if `top` is 0, with the best first."""
    criteria = view.criteria
    if not top:
        return _merge_and_sort(list(iterate_pairs_from_each_end(view)))
    if criteria.hops > 2 and criteria.pattern is None and _sums_over_linking_terms(view):
        # Such a formula gives 0 to every pair that needs three hops.
        two_hop_pairs = find_top_pairs(view.replace_criteria(hops=2), top)
        if len(two_hop_pairs.a) == top and two_hop_pairs.score[-1] > 0:
            return two_hop_pairs
    # Hubs are searched first. They raise `min_score` above the upper bound of most other starts, which are skipped.
    starts = _sort_concepts_by_degree(view)
    if criteria.needs_walk:
        upper_bounds = walk_pairs.compute_upper_bounds(view)[starts]
    else:
        upper_bounds = _create_pair_search(view, starts).compute_upper_bounds()
    blocks = []
    unsorted_count = 0
    min_score = 0.0
    batch_size = _FIRST_BATCH_SIZE
    while len(starts):
        report_progress(log, "Ranking pairs", detail=f"{len(starts):,} concepts left")
        for block in _iterate_blocks(view, starts[:batch_size], top, lambda: min_score):  # noqa: B023
            blocks.append(block)
            unsorted_count += len(block.a)
            if unsorted_count >= top:
                blocks = [_merge_and_sort(blocks, top)]
                unsorted_count = 0
                min_score = blocks[0].score[-1] if len(blocks[0].a) == top else 0.0
        remaining_indices = batch_size + np.flatnonzero(upper_bounds[batch_size:] >= min_score)
        starts = starts[remaining_indices]
        upper_bounds = upper_bounds[remaining_indices]
        batch_size *= _BATCH_GROWTH_FACTOR
    return _merge_and_sort(blocks, top)


def count_pairs(view: GraphView) -> int:
    """Return the number of candidate pairs of `view`."""
    no_concepts = np.zeros(0, np.int32)
    return count_and_probe_pairs(view, no_concepts, no_concepts)[0]


def count_and_probe_pairs(view: GraphView, a: Indices, c: Indices) -> tuple[int, Mask]:
    """Return the number of candidate pairs of `view`, and whether each `(a[i], c[i])` is one of them."""
    if view.criteria.hops > 2 or view.criteria.has_long_or_signed_pattern:
        return walk_pairs.count_and_probe_walk_pairs(view, a, c)
    counter = _PairCounter(view)
    a_ranks = counter.ranks[a]
    c_ranks = counter.ranks[c]
    higher_ranks = np.maximum(a_ranks, c_ranks)
    lower_ranks = np.minimum(a_ranks, c_ranks)

    targets = np.packbits(np.resize(counter.is_target, 64 * counter.word_count), bitorder="little").view(np.uint64)
    all_ranks = np.full(counter.word_count, 2**64 - 1, np.uint64)
    no_ranks = np.zeros(counter.word_count, np.uint64)
    # Each pass has its path directions, its partner masks, and a mask of the probes that it decides.
    if view.criteria.is_ordered:
        passes = [
            (FORWARD, [targets, targets], a_ranks == higher_ranks),
            (BACKWARD, [no_ranks, all_ranks], c_ranks == higher_ranks),
        ]
    else:
        passes = [(sum(counter.directions), [targets, all_ranks], np.ones(len(a), bool))]

    total = 0
    is_candidate = np.zeros(len(a), bool)
    for directions, partner_masks, probe_mask in passes:
        probe_indices = np.flatnonzero(probe_mask & (higher_ranks < counter.rank_count))
        probe_indices = probe_indices[np.argsort(higher_ranks[probe_indices])]
        probe_counts = np.bincount(higher_ranks[probe_indices], minlength=counter.rank_count)
        probes = CsrLists(compute_indptr(probe_counts), lower_ranks[probe_indices])
        pass_total, probe_results = counter.run_pass(directions, np.array(partner_masks), probes)
        total += pass_total
        is_candidate[probe_indices] = probe_results
    return total, is_candidate


class _PairCounter:
    """The inputs of `pair_count.count_candidate_pairs` that all passes over one view share.

    Attributes:
        rank_count: The number of linked concepts.
        ranks: Each concept's rank by descending degree, or `rank_count` if it is not linked.
        is_target: Whether the concept of each rank is a target.
        word_count: The length of a bitset of ranks.
        directions: The path directions that must be followed.
    """

    def __init__(self, view: GraphView) -> None:
        concepts = _sort_concepts_by_degree(view)
        self._view = view
        self.rank_count = len(concepts)
        self.ranks = np.full(view.concept_count, self.rank_count, np.int32)
        self.ranks[concepts] = np.arange(self.rank_count)
        self.is_target = view.target_mask[concepts]
        self.word_count = self.rank_count // 64 + 1
        is_forward_sufficient = view.criteria.is_symmetric and not view.criteria.is_ordered
        self.directions = [FORWARD] if is_forward_sufficient else [FORWARD, BACKWARD]

        adjacency = Adjacency(view, concepts, weighted=False)
        self._adjacency = pair_count.RankedAdjacency(
            concepts, self.ranks, adjacency.indptr, adjacency.neighbours, adjacency.flags
        )
        self._sets = self._build_endpoint_sets()
        self._cumulative_work = compute_indptr(adjacency.degree * (50 + np.arange(self.rank_count) // 200))

    def run_pass(self, directions: int, partner_masks: np.ndarray, probes: CsrLists) -> tuple[int, Mask]:
        """Return the number of pairs, and the result of each entry of `probes`. The kernel documents the arguments."""
        probe_results = np.zeros(len(probes.indices), bool)

        def count_range(first: int, stop: int) -> int:
            scratch = (np.zeros(self.word_count, np.uint64), np.empty(self.word_count + 1, np.uint32))
            return pair_count.count_candidate_pairs(
                self._view.snapshot.index,
                self._view.flags,
                self._view.known_filter,
                self._adjacency,
                self._sets,
                directions,
                partner_masks,
                self.is_target,
                probes,
                probe_results,
                (first, stop),
                scratch,
            )

        total = sum(map_ranges_in_parallel(count_range, self._cumulative_work, stage="Counting pairs"))
        return total, probe_results

    def _build_endpoint_sets(self) -> pair_count.EndpointSets:
        # A set has no more items than its linking term has neighbours.
        capacities = np.zeros((self._view.concept_count, 2), np.int64)
        capacities[:, : len(self.directions)] = self._view.degree[:, None]
        starts = compute_indptr(capacities.ravel())
        stops = starts[:-1].copy()
        items = np.empty(starts[-1], np.int32)

        def fill_directions(first: int, stop: int) -> None:
            for direction in self.directions[first:stop]:
                pair_count.fill_sets(self._adjacency, direction, stops, items)

        cumulative_work = np.arange(len(self.directions) + 1) * len(self._adjacency.neighbours)
        run_ranges_in_parallel(fill_directions, cumulative_work, steps_per_unit=2)
        tail_starts = np.empty(len(stops), np.int64)
        word_counts = np.empty(len(stops), np.int64)
        pair_count.choose_bitset_lengths(starts, stops, items, tail_starts, word_counts)
        words = np.zeros(word_counts.sum(), np.uint64)
        sets = pair_count.EndpointSets(starts, stops, items, tail_starts, compute_indptr(word_counts), words)
        pair_count.fill_bitsets(sets)
        return sets


def _create_pair_search(view: GraphView, starts: Indices) -> TwoHopSearch:
    return TwoHopSearch(view, CsrLists.from_singletons(starts), as_pairs=True)


def _iterate_blocks(
    view: GraphView, starts: Indices, top: int, get_min_score: Callable[[], float]
) -> Iterator[Candidates]:
    """Yield the `top` pairs of each of `starts`, or all if `top` is 0. `get_min_score` is called for each block."""
    if view.criteria.needs_walk:
        for block in walk_pairs.iterate_start_lists(view, starts, top):
            yield _convert_to_pairs(view, starts, block.take(block.score >= get_min_score()))
        return
    search = _create_pair_search(view, starts)
    for first, stop in search.split_starts(top):
        yield _convert_to_pairs(view, starts, search.rank_block(first, stop, top, get_min_score(), in_order=False))


def _sums_over_linking_terms(view: GraphView) -> bool:
    spec = view.criteria.ranker_spec
    return spec.kind == "formula" and spec.get_measure().base != top_k.CONSTANT


def _sort_concepts_by_degree(view: GraphView) -> Indices:
    """Return the linked concepts, sorted by descending degree and then by index."""
    sorted_keys = np.sort(-view.degree << 32 | np.arange(view.concept_count))
    return sorted_keys[: np.count_nonzero(view.degree)] & 2**32 - 1


def _convert_to_pairs(view: GraphView, starts: Indices, block: Candidates) -> Candidates:
    """Replace `block.a`, which indexes `starts`, with concept indices. Unless the question is ordered, make a < c."""
    a = starts[block.a].astype(np.int32)
    if view.criteria.is_ordered:
        return block._replace(a=a)
    return block._replace(a=np.minimum(a, block.c), c=np.maximum(a, block.c))


def _merge_and_sort(blocks: list[Candidates], top: int | None = None) -> Candidates:
    """Return the `top` pairs in `blocks`, or all if it is None, sorted by descending score, then by a and c.

    A pair may occur twice, and keeps its higher score.
    """
    pairs = Candidates.concatenate(blocks)
    if top and 2 * top < len(pairs.a):
        pairs = pairs.take(pairs.score >= np.partition(pairs.score, -2 * top)[-2 * top])
    keys = encode_pairs(pairs.a, pairs.c)
    order = np.lexsort((keys, -pairs.score))
    return pairs.take(order[~pd.Index(keys[order]).duplicated()][:top])
