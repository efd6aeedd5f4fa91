"""Closed discovery over three hops: the paths A - b - d - C of a pair, and the flow that each carries.

Two hubs have millions of paths, so they are not listed. One pass totals the prefixes A - b - d by d, for all the
candidates together. The totals give each candidate's path count and flow, and tell which few d its best paths have.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .adjacency import Adjacency, build_start_adjacency
from .graph_view import GraphView
from .kernels.flags import FIRST_HOP, SECOND_HOP, reverse_flags
from .kernels.parallel import run_ranges_in_parallel
from .kernels.path_prefixes import EndLinks, MiddleLinks, PathPrefixes, add_prefixes, complete_prefixes
from .results import ThreeHopPaths
from .snapshot.triples import CsrLists, Indices, compute_indptr
from .walks import find_directions

# Scores that differ by less than this may be equal after rounding.
_ROUNDING_MARGIN = 2e-9
# The number of links that are read to find the b with the most flow. A pair with more gets an estimate.
_MAX_SAMPLED_LINKS = 20_000


class PairPaths:
    """The paths of three hops between a start and one candidate. All four concepts of a path are distinct.

    Attributes:
        first_links: The links A - b.
        last_links: The links d - C.
        counts: Shape (last links,). The number of paths through each d.
        flows: Shape (last links,). The flow of those paths.
    """

    def __init__(self, view: GraphView, first_links: EndLinks, last_links: EndLinks, prefixes: PathPrefixes) -> None:
        """Complete `prefixes`, which has a row for each term of `last_links`, by those links."""
        self._view = view
        self.first_links = first_links
        self.last_links = last_links
        totals = np.zeros((3, len(last_links.terms)))
        complete_prefixes(prefixes, last_links, totals)
        self.counts, self.flows, self._max_flows = totals

    @property
    def total_count(self) -> int:
        """The number of paths."""
        return int(self.counts.sum())

    def find_best(self, top: int) -> ThreeHopPaths:
        """Return the `top` paths, or all if `top` is 0."""
        rows = np.flatnonzero(self.counts)
        if 0 < top < len(rows):
            # Each of the best `top` concepts d has a path with at least this flow.
            threshold = np.partition(self._max_flows[rows], -top)[-top]
            rows = rows[self._max_flows[rows] >= threshold - _ROUNDING_MARGIN]
        return self._list_paths(rows).sort(top)

    def find_main_last_paths(self, preferences: np.ndarray) -> ThreeHopPaths:
        """Return the paths through the d with the largest product of its flow and its element of `preferences`.

        The pair must have a path. `preferences` is positive, with shape (concepts,).
        """
        rows = np.flatnonzero(self.counts)
        ratings = self.flows[rows] * preferences[self.last_links.terms[rows]]
        return self._list_paths(rows[np.argmax(ratings.round(9), keepdims=True)]).sort()

    def find_main_first_paths(self, preferences: np.ndarray) -> ThreeHopPaths:
        """Return the paths through the b that is chosen as `find_main_last_paths` chooses d.

        Between hubs, the choice reads only the paths through the concepts d that have the most flow per link.
        """
        rows = np.flatnonzero(self.counts)
        degrees = self._view.degree[self.last_links.terms[rows]]
        order = np.arange(len(rows))
        if degrees.sum() > _MAX_SAMPLED_LINKS:
            order = np.argsort(-self.flows[rows] / degrees)
        sample = self._list_paths(rows[order[compute_indptr(degrees[order])[:-1] < _MAX_SAMPLED_LINKS]])
        terms, term_indices = np.unique(sample.b, return_inverse=True)
        ratings = np.bincount(term_indices, sample.score) * preferences[terms]
        b = terms[np.argmax(ratings.round(9), keepdims=True)]
        first_rows = np.flatnonzero(self.first_links.terms == b)
        paths = _join_links(self._view, self.first_links, first_rows, self.last_links, is_from_start=True)
        return ThreeHopPaths(*paths).sort()

    def _list_paths(self, rows: Indices) -> ThreeHopPaths:
        """Return the paths that end by `last_links[rows]`, unsorted and unrounded."""
        d, b, flows = _join_links(self._view, self.last_links, rows, self.first_links, is_from_start=False)
        return ThreeHopPaths(b, d, flows)


def iterate_pair_paths(view: GraphView, members: Sequence[int], candidates: Indices) -> Iterator[PairPaths]:
    """Yield the paths of three hops in `view` between the start made of `members` and each of `candidates`."""
    start_adjacency = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
    start_directions = find_directions(view, start_adjacency.flags, FIRST_HOP, SECOND_HOP)
    (first_links,) = _split_end_links(start_adjacency, start_directions)
    candidate_adjacency = Adjacency(view, candidates, weighted=True)
    last_directions = _find_onward_directions(view, reverse_flags(candidate_adjacency.flags))
    last_directions[np.isin(candidate_adjacency.neighbours, members)] = 0
    last_terms = candidate_adjacency.neighbours[last_directions != 0]
    shared_prefixes = None
    for c, last_links in zip(candidates.tolist(), _split_end_links(candidate_adjacency, last_directions), strict=True):
        if c in first_links.terms:
            other_links = EndLinks(*(column[first_links.terms != c] for column in first_links))
            yield PairPaths(view, other_links, last_links, _compute_prefixes(view, other_links, last_links.terms))
        else:
            shared_prefixes = shared_prefixes or _compute_prefixes(view, first_links, last_terms)
            yield PairPaths(view, first_links, last_links, shared_prefixes)


def find_pair_paths(view: GraphView, members: Sequence[int], c: int) -> PairPaths:
    """Return the paths of three hops in `view` between the start made of `members` and the concept `c`."""
    return next(iterate_pair_paths(view, members, np.array([c])))


def _find_onward_directions(view: GraphView, flags: np.ndarray) -> np.ndarray:
    """Return the path directions in which a link with `flags`, oriented from a linking term, may lead on from it."""
    return find_directions(view, flags, SECOND_HOP, FIRST_HOP)


def _split_end_links(adjacency: Adjacency, directions: np.ndarray) -> Iterator[EndLinks]:
    """Yield, for each row of `adjacency`, the entries whose `directions` are not empty."""
    shares = adjacency.recency_weights / adjacency.view.weights.activity[adjacency.neighbours]
    for first, stop in zip(adjacency.indptr[:-1], adjacency.indptr[1:], strict=True):
        entries = first + np.flatnonzero(directions[first:stop])
        yield EndLinks(adjacency.neighbours[entries], directions[entries], shares[entries])


def _compute_prefixes(view: GraphView, first_links: EndLinks, ends: Indices) -> PathPrefixes:
    """Total the paths that begin with one of `first_links` and reach each of `ends`, which may repeat, in two hops."""
    all_flags = np.arange(256)
    directions = _find_onward_directions(view, np.stack([all_flags, reverse_flags(all_flags)]))
    middle_links = MiddleLinks(directions, view.flags, view.weights.pair)
    is_end = np.zeros(view.concept_count, bool)
    is_end[ends] = True
    rows = np.where(is_end, np.cumsum(is_end, dtype=np.int32) - 1, -1)
    prefixes = PathPrefixes(rows, np.zeros((np.count_nonzero(is_end), directions.max(), 3)))

    def add_range(first: int, stop: int) -> None:
        add_prefixes(view.snapshot.index, first_links, middle_links, (first, stop), prefixes)

    # Threads take ranges of d, so they write to different rows, and the order of each sum is fixed.
    cumulative_degrees = compute_indptr(view.degree)
    links_per_degree = view.degree[first_links.terms].sum() / max(cumulative_degrees[-1], 1)
    run_ranges_in_parallel(add_range, cumulative_degrees, steps_per_unit=0.01 + 10 * links_per_degree)
    return prefixes


def _join_links(
    view: GraphView, links: EndLinks, rows: Indices, other_links: EndLinks, *, is_from_start: bool
) -> tuple[Indices, Indices, np.ndarray]:
    """List the paths whose middle link joins one of `links[rows]` to one of `other_links`.

    `is_from_start` tells whether `links` are the start's.

    Returns:
        Each path's term in `links`, its term in `other_links`, and its flow.
    """
    middle = Adjacency(view, links.terms[rows], weighted=True)
    other_row_by_concept = np.full(view.concept_count, -1, np.int32)
    other_row_by_concept[other_links.terms] = np.arange(len(other_links.terms))
    entries = np.flatnonzero(other_row_by_concept[middle.neighbours] >= 0)
    other_rows = other_row_by_concept[middle.neighbours[entries]]
    rows = np.repeat(rows, middle.degree)[entries]
    flags = middle.flags[entries]
    directions = _find_onward_directions(view, flags if is_from_start else reverse_flags(flags))
    is_path = directions & links.directions[rows] & other_links.directions[other_rows] != 0
    flows = links.shares[rows] * other_links.shares[other_rows] * view.weights.pair[middle.pairs[entries]]
    return links.terms[rows[is_path]], other_links.terms[other_rows[is_path]], flows[is_path]
