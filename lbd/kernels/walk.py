"""The steps of a weighted walk from a block of starts, and the selection of each start's best candidates."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import PairIndex
from .flags import BACKWARD, FORWARD, reverse_flags
from .heap import build_heap, is_worse, sift_down, sort_heap
from .prefetch import CACHE_LINE_BYTES, prefetch_address

_TRANSPOSE_TILE_SIZE = 64
_PREFETCH_DISTANCE = 8


class WeightedLinks(NamedTuple):
    """The concepts that one question links to each concept x, with its weights and flags.

    Attributes:
        indptr: Shape (concepts + 1,). The range of each concept's entries.
        neighbours: Shape (entries,). The concept y, ascending within a range.
        weights: Shape (entries,). W(x, y).
        flags: Shape (entries,). The flags, oriented from x.
    """

    indptr: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    flags: np.ndarray


class WalkPlanes(NamedTuple):
    """Keeps apart the paths that run forward, backward or both ways, since each kind may continue by other links.

    Attributes:
        directions: Shape (256,). The path directions in which a hop with these flags may follow a linking term.
        plane: Shape (4,). The plane of each non-empty set of path directions.
    """

    directions: np.ndarray
    plane: np.ndarray


@compile_kernel
def multiply_by_pairs(
    index: PairIndex,
    flags: np.ndarray,
    weights: np.ndarray,
    mask: int,
    values: np.ndarray,
    pair_range: tuple[int, int],
    totals: np.ndarray,
) -> None:
    """Add W(x, y) `values[y]` to `totals[x]`, for each pair in `pair_range` with a flag of `mask` from its end x."""
    reversed_mask = reverse_flags(mask)
    for pair in range(np.uint64(pair_range[0]), np.uint64(pair_range[1])):
        low = np.uint64(index.low[pair])
        high = np.uint64(index.high[pair])
        totals[low] += weights[pair] * values[high] * (flags[pair] & mask != 0)
        totals[high] += weights[pair] * values[low] * (flags[pair] & reversed_mask != 0)


@compile_kernel
def push_second_hop(
    links: WeightedLinks,
    planes: WalkPlanes,
    terms: np.ndarray,
    term_directions: np.ndarray,
    term_shares: np.ndarray,
    flows: np.ndarray,
    term_counts: np.ndarray,
) -> None:
    """Follow the second hop from the linking terms of one start.

    Args:
        links: The question's links.
        planes: The kinds of path.
        terms: The concepts b at which a first hop ends.
        term_directions: The set of path directions in which the first hop to each of `terms` may be taken.
        term_shares: W(A, b) / s(b) for each of `terms`.
        flows: Updated in place, with shape (planes, concepts).
        term_counts: Updated in place, with shape (concepts,). The number of linking terms.
    """
    for position in range(len(terms)):
        term = terms[position]
        share = term_shares[position]
        first_directions = term_directions[position] & FORWARD + BACKWARD
        for entry in range(np.uint64(links.indptr[term]), np.uint64(links.indptr[term + 1])):
            directions = first_directions & planes.directions[links.flags[entry]]
            if directions:
                neighbour = np.uint64(links.neighbours[entry])
                flows[np.uint64(planes.plane[directions]), neighbour] += share * links.weights[entry]
                term_counts[neighbour] += 1


@compile_kernel
def scale_and_transpose(flows: np.ndarray, scale: np.ndarray, rows: tuple[int, int], shares: np.ndarray) -> None:
    """Write `flows[start, concept] * scale[concept]` to `shares[concept, start]`, for the concepts in `rows`."""
    for first in range(rows[0], rows[1], _TRANSPOSE_TILE_SIZE):
        stop = min(first + _TRANSPOSE_TILE_SIZE, rows[1])
        for start in range(flows.shape[0]):
            for concept in range(np.uint64(first), np.uint64(stop)):
                shares[concept, start] = flows[start, concept] * scale[concept]


@compile_inline
def _get_masked_weight(links: WeightedLinks, mask: int, entry: int) -> float:
    return links.weights[np.uint64(entry)] * (links.flags[np.uint64(entry)] & mask != 0)


@compile_inline
def _add_entries_below(
    links: WeightedLinks, mask: int, shares: np.ndarray, entry: int, stop: int, limit: int, sums: np.ndarray
) -> int:
    """Add to `sums` the groups of four entries whose neighbours are below `limit`. Return the first entry left."""
    neighbours = links.neighbours
    row_bytes = shares.strides[0]
    while entry + 4 <= stop and neighbours[np.uint64(entry + 3)] < limit:
        for later_entry in range(entry + _PREFETCH_DISTANCE, min(entry + _PREFETCH_DISTANCE + 4, len(neighbours))):
            row_address = shares.ctypes.data + np.uint64(neighbours[np.uint64(later_entry)] * row_bytes)
            for offset in range(0, row_bytes, CACHE_LINE_BYTES):
                prefetch_address(row_address + np.uint64(offset))
        first_row = shares[np.uint64(neighbours[np.uint64(entry)])]
        second_row = shares[np.uint64(neighbours[np.uint64(entry + 1)])]
        third_row = shares[np.uint64(neighbours[np.uint64(entry + 2)])]
        fourth_row = shares[np.uint64(neighbours[np.uint64(entry + 3)])]
        first_weight = _get_masked_weight(links, mask, entry)
        second_weight = _get_masked_weight(links, mask, entry + 1)
        third_weight = _get_masked_weight(links, mask, entry + 2)
        fourth_weight = _get_masked_weight(links, mask, entry + 3)
        for start in range(np.uint64(len(sums))):
            first_half = first_weight * first_row[start] + second_weight * second_row[start]
            sums[start] += first_half + (third_weight * third_row[start] + fourth_weight * fourth_row[start])
        entry += 4
    return entry


@compile_kernel
def pull_hop(
    links: WeightedLinks,
    mask: int,
    shares: np.ndarray,
    concepts: np.ndarray,
    tile_size: int,
    flows: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    """Follow one hop for a block of starts, by summing over the neighbours of each of `concepts`.

    A batch of concepts reads one tile of `shares` before the next, so that its rows stay in the cache. The order of a
    concept's sum depends on neither size.

    Args:
        links: The question's links.
        mask: A link is followed if it has one of these flags, oriented from the concept at which the hop ends.
        shares: Shape (concepts, starts). The flow at each concept, divided by its activity.
        concepts: The concepts at which the hop ends.
        tile_size: The number of rows of `shares` in a tile.
        flows: Updated in place, with shape (starts, concepts).
        scratch: The sums, with shape (batch size, starts); and the next entries, int64 with shape (batch size,).
    """
    sums, next_entries = scratch
    for first in range(0, len(concepts), len(sums)):
        batch = concepts[first : first + len(sums)]
        for row in range(len(batch)):
            sums[row].fill(0)
            next_entries[row] = links.indptr[batch[row]]
        for limit in range(tile_size, len(shares) + tile_size, tile_size):
            for row in range(len(batch)):
                stop = links.indptr[batch[row] + 1]
                next_entries[row] = _add_entries_below(links, mask, shares, next_entries[row], stop, limit, sums[row])
        for row in range(len(batch)):
            row_sums = sums[row]
            for entry in range(next_entries[row], links.indptr[batch[row] + 1]):
                neighbour_shares = shares[np.uint64(links.neighbours[entry])]
                weight = _get_masked_weight(links, mask, entry)
                for start in range(np.uint64(len(row_sums))):
                    row_sums[start] += weight * neighbour_shares[start]
            for start in range(len(row_sums)):
                flows[start, batch[row]] += row_sums[start]


@compile_kernel
def select_top(scores: np.ndarray, is_candidate: np.ndarray, top_scores: np.ndarray, top_concepts: np.ndarray) -> int:
    """Write the best candidates and their scores, rounded to nine decimals, in order. Return their number.

    `scores` and `is_candidate` have shape (concepts,). The length of the two outputs, at least 1, is the limit.
    """
    capacity = len(top_scores)
    size = 0
    for concept in range(len(scores)):
        if (size == capacity and scores[concept] < top_scores[0]) or not is_candidate[concept]:
            continue
        score = np.rint(scores[concept] * 1e9) / 1e9
        if size < capacity:
            top_scores[size] = score
            top_concepts[size] = concept
            size += 1
            if size == capacity:
                build_heap(top_scores, top_concepts, size)
        elif is_worse(top_scores[0], top_concepts[0], score, concept):
            sift_down(top_scores, top_concepts, size, 0, score, concept)
    if size < capacity:
        build_heap(top_scores, top_concepts, size)
    sort_heap(top_scores, top_concepts, size)
    return size
