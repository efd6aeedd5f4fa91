"""The flow of a weighted random walk along a question's paths of two and three hops.

A start A sends W(A, b) to each linking term b. A linking term passes on what it receives in proportion to the weights
of its links, so the path A - b - d - C carries W(A, b) W(b, d) W(d, C) / (s(b) s(d)). No path returns to the start.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .adjacency import Adjacency, build_start_adjacency
from .graph_view import GraphView
from .kernels import walk
from .kernels.flags import BACKWARD, FIRST_HOP, FORWARD, REVERSE, SECOND_HOP, reverse_flags
from .kernels.parallel import map_ranges_in_parallel, run_ranges_in_parallel
from .kernels.prefetch import CACHE_LINE_BYTES
from .pattern_walk import PatternWalk
from .snapshot.triples import CsrLists, Indices, compute_indptr

# A block's starts share each read of a link. With more of them, a hub's row no longer stays in the cache.
_BLOCK_SIZE = 32
_TILE_BYTES = 4 * 2**20
_MIN_ENTRIES_PER_TILE = 32
_HUB_BATCH_SIZE = 4096


class StartFlows(NamedTuple):
    """The walk from one start. Its arrays of shape (concepts,) are overwritten when the next block is computed.

    Attributes:
        start_index: The start's row in the list of starts.
        members: The concepts that are merged into the start. Their flows are 0.
        neighbours: The concepts that are linked to the start, whether or not a path may begin with them.
        neighbour_weights: W(A, b) for each of `neighbours`.
        two_hop: Shape (concepts,). The flow that arrives by paths of two hops.
        three_hop: Shape (concepts,). The same for three hops, or a pattern's four. It is 0 if the question has two.
        linking_terms: Shape (concepts,). The number of paths of two hops.
    """

    start_index: int
    members: Indices
    neighbours: Indices
    neighbour_weights: np.ndarray
    two_hop: np.ndarray
    three_hop: np.ndarray
    linking_terms: np.ndarray


def iterate_flows(view: GraphView, starts: CsrLists) -> Iterator[list[StartFlows]]:
    """Yield the flows in `view` from each row of `starts`, in blocks. A block is valid until the next is requested."""
    if view.criteria.has_long_or_signed_pattern:
        yield from _iterate_pattern_flows(view, starts)
        return
    # The weights come first, since their pass gives the flags too.
    inverse_activity = view.weights.inverse_activity
    # Gathering all links costs more than one start's whole walk, whose third hop can read the pairs in their order.
    is_single = starts.row_count == 1
    read_rows = np.sort(build_start_adjacency(view, starts, weighted=False).neighbours) if is_single else None
    links = gather_weighted_links(view, read_rows)
    planes, third_hop_masks = _build_planes(view)
    block_size = min(_BLOCK_SIZE, starts.row_count)
    plane_flows = np.empty((block_size, len(third_hop_masks), view.concept_count))
    three_hop = np.empty((block_size, view.concept_count))
    linking_terms = np.empty((block_size, view.concept_count), np.int32)
    shares = _allocate_aligned(block_size * view.concept_count)

    def compute_block(start_indices: Indices) -> list[StartFlows]:
        size = len(start_indices)
        block_starts = starts.take(start_indices)
        first_hops = build_start_adjacency(view, block_starts, weighted=True)
        first_weights = first_hops.recency_weights
        term_directions = find_directions(view, first_hops.flags, FIRST_HOP, SECOND_HOP)
        term_shares = first_weights * inverse_activity[first_hops.neighbours]
        rows = [slice(*first_hops.indptr[row : row + 2]) for row in range(size)]

        def push_range(first: int, stop: int) -> None:
            for row in range(first, stop):
                entries = rows[row]
                for array in (plane_flows, three_hop, linking_terms):
                    array[row] = 0
                terms = (first_hops.neighbours[entries], term_directions[entries], term_shares[entries])
                walk.push_second_hop(links, planes, *terms, plane_flows[row], linking_terms[row])
                plane_flows[row][:, block_starts.get_row(row)] = 0

        path_counts = compute_indptr(view.degree[first_hops.neighbours])[first_hops.indptr]
        run_ranges_in_parallel(push_range, path_counts + view.concept_count * np.arange(size + 1), steps_per_unit=2)
        if view.criteria.hops > 2:
            block_shares = shares[: size * view.concept_count].reshape(view.concept_count, size)
            for plane, mask in enumerate(third_hop_masks):
                flows = plane_flows[:size, plane]
                if is_single:
                    three_hop[0] += view.weights.multiply_vector(flows[0] * inverse_activity, mask)
                else:
                    _follow_hop(links, mask, flows, inverse_activity, block_shares, three_hop[:size])
            three_hop[block_starts.get_entry_rows(), block_starts.indices] = 0
        return [
            StartFlows(
                int(start_index),
                block_starts.get_row(row),
                first_hops.neighbours[rows[row]],
                first_weights[rows[row]],
                plane_flows[row, 0] if len(third_hop_masks) == 1 else plane_flows[row].sum(axis=0),
                three_hop[row],
                linking_terms[row],
            )
            for row, start_index in enumerate(start_indices)
        ]

    for first_start in range(0, starts.row_count, _BLOCK_SIZE):
        yield compute_block(np.arange(first_start, min(first_start + _BLOCK_SIZE, starts.row_count)))


def gather_weighted_links(view: GraphView, concepts: Indices | None = None) -> walk.WeightedLinks:
    """Return the links of `view` with their weights. Unless the ascending `concepts` is None, other rows are empty."""
    rows = np.arange(view.concept_count) if concepts is None else concepts
    # Without targets, each row is one segment, in which the neighbours ascend.
    adjacency = Adjacency(view, rows, np.zeros(view.concept_count, bool), weighted=True)
    row_lengths = np.zeros(view.concept_count, np.int64)
    row_lengths[rows] = adjacency.degree
    weights = adjacency.recency_weights
    return walk.WeightedLinks(compute_indptr(row_lengths), adjacency.neighbours, weights, adjacency.flags)


def _follow_hop(
    links: walk.WeightedLinks, mask: int, flows: np.ndarray, scale: np.ndarray, shares: np.ndarray, output: np.ndarray
) -> None:
    """Add to `output` what `flows` passes on by one hop. Both have shape (starts, concepts).

    Args:
        links: The links to follow.
        mask: A link is followed if it has one of these flags, oriented from the concept at which the hop ends.
        flows: The flow at each concept.
        scale: Shape (concepts,). The factor of each concept's flow, such as 1 / s(x).
        shares: Scratch, with shape (concepts, starts).
        output: The sums, which are updated in place.
    """
    start_count, concept_count = flows.shape

    def transpose_range(first: int, stop: int) -> None:
        walk.scale_and_transpose(flows, scale, (first, stop), shares)

    run_ranges_in_parallel(transpose_range, np.arange(concept_count + 1), steps_per_unit=start_count)
    entry_counts = np.diff(links.indptr)

    def pull_to_concepts(concepts: Indices, batch_size: int, tile_size: int) -> None:
        def pull_range(first: int, stop: int) -> None:
            scratch = (np.empty((batch_size, start_count)), np.empty(batch_size, np.int64))
            walk.pull_hop(links, mask, shares, concepts[first:stop], tile_size, output, scratch)

        run_ranges_in_parallel(pull_range, compute_indptr(entry_counts[concepts]), steps_per_unit=2 + start_count / 4)

    # Tiles pay only for a concept that has many neighbours in each.
    tile_size = _TILE_BYTES // (start_count * shares.itemsize)
    is_hub = (entry_counts * tile_size > _MIN_ENTRIES_PER_TILE * concept_count) & (tile_size < concept_count)
    pull_to_concepts(np.flatnonzero(is_hub), _HUB_BATCH_SIZE, tile_size)
    pull_to_concepts(np.flatnonzero(~is_hub), 1, concept_count)


def _allocate_aligned(length: int) -> np.ndarray:
    """Return `length` uninitialized floats that begin at a cache line, so that no row of a block spans an extra one."""
    buffer = np.empty(length + CACHE_LINE_BYTES // 8)
    return buffer[-buffer.ctypes.data % CACHE_LINE_BYTES // 8 :][:length]


def find_directions(view: GraphView, flags: np.ndarray, forward_hop: int, backward_hop: int) -> np.ndarray:
    """Return the path directions of links with `flags`: `forward_hop` leaves the start, `backward_hop` nears it."""
    directions = FORWARD * (flags & forward_hop != 0)
    if not (view.criteria.is_ordered or view.criteria.is_symmetric):
        directions += BACKWARD * (flags & backward_hop * REVERSE != 0)
    return directions.astype(np.uint8)


def _iterate_pattern_flows(view: GraphView, starts: CsrLists) -> Iterator[list[StartFlows]]:
    pattern_walk = PatternWalk(view)
    no_flows = np.zeros(view.concept_count)
    no_terms = np.zeros(view.concept_count, np.int32)

    def compute_flows(start_index: int) -> StartFlows:
        members = starts.get_row(start_index)
        first_hops = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
        counts, flows = pattern_walk.sum_paths(members)
        arrays = (flows, no_flows, counts.astype(np.int32)) if view.criteria.hops == 2 else (no_flows, flows, no_terms)
        return StartFlows(start_index, members, first_hops.neighbours, first_hops.recency_weights, *arrays)

    def compute_block(start_indices: range) -> list[StartFlows]:
        ranges = map_ranges_in_parallel(
            lambda first, stop: list(map(compute_flows, start_indices[first:stop])),
            np.arange(len(start_indices) + 1),
            steps_per_unit=50 * view.concept_count,
        )
        return [flows for range_flows in ranges for flows in range_flows]

    for first_start in range(0, starts.row_count, _BLOCK_SIZE):
        yield compute_block(range(starts.row_count)[first_start : first_start + _BLOCK_SIZE])


def _build_planes(view: GraphView) -> tuple[walk.WalkPlanes, list[int]]:
    """Return the planes of `view`, and for each the flags of a third hop, oriented from the candidate."""
    directions = find_directions(view, np.arange(256), SECOND_HOP, FIRST_HOP)
    forward_mask = reverse_flags(SECOND_HOP)
    if directions.max() == FORWARD or view.criteria.hops == 2:
        return walk.WalkPlanes(directions, np.zeros(4, np.uint8)), [forward_mask]
    planes = walk.WalkPlanes(directions, np.array([0, 0, 1, 2], np.uint8))
    return planes, [forward_mask, FIRST_HOP, forward_mask | FIRST_HOP]
