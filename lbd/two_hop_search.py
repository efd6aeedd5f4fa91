"""Two-hop search with a formula ranker, in blocks of starts, so that the squared adjacency matrix is never stored."""

from collections.abc import Iterator

import numpy as np

from .adjacency import Adjacency, build_start_adjacency
from .eligible_terms import count_eligible_terms
from .graph_view import GraphView
from .kernels import fisher, top_k
from .kernels.flags import FIRST_HOP, REVERSE, SECOND_HOP
from .kernels.link_filter import SEGMENT_COUNT
from .kernels.parallel import run_ranges_in_parallel, split_by_work
from .results import Candidates
from .snapshot.triples import CsrLists, compute_indptr, concatenate_ranges

_CANDIDATE_BATCH_SIZE = 8_000_000
_NO_WEIGHTS = np.zeros(0)
_NO_DEGREES = np.zeros(0, np.int64)


class TwoHopSearch:
    """The paths of two hops from a list of starts, scored by the question's ranker.

    In every result, `Candidates.a` is an index into the starts.
    """

    def __init__(self, view: GraphView, starts: CsrLists, *, as_pairs: bool = False) -> None:
        """Gather both hops.

        Args:
            view: The filtered graph and the ranker.
            starts: The concepts of each start, which are merged into one.
            as_pairs: Whether pairs of different starts will be compared. Each start must then be a single concept, and
                a pair that both of its ends could list is listed once.
        """
        self._view = view
        self._measure = view.criteria.ranker_spec.get_measure()
        start_adjacency = build_start_adjacency(view, starts, weighted=bool(self._measure.link_weight))
        self._first_hops = self._build_first_hops(starts, start_adjacency)
        self._second_hops = self._build_second_hops(start_adjacency)
        self._formula = self._build_formula(start_adjacency, as_pairs=as_pairs)
        if as_pairs and not view.criteria.is_ordered:
            self._symmetric_target_mask = view.target_mask
        else:
            self._symmetric_target_mask = np.zeros(0, bool)
        self._path_counts = np.empty(starts.row_count, np.int64)
        top_k.count_paths(self._first_hops, self._second_hops, self._path_counts)

    def iterate_candidates(self, top: int = 0, min_score: float = 0, *, in_order: bool = True) -> Iterator[Candidates]:
        """Yield the candidates of all starts, in blocks of ascending starts. See `rank_block` for the arguments."""
        for first, stop in self.split_starts(top):
            yield self.rank_block(first, stop, top, min_score, in_order=in_order)

    def split_starts(self, top: int) -> list[tuple[int, int]]:
        """Return `(first, stop)` ranges of starts whose `top` candidates fit in memory together."""
        return split_by_work(compute_indptr(self._compute_capacities(top)), _CANDIDATE_BATCH_SIZE)

    def rank_block(self, first: int, stop: int, top: int, min_score: float = 0, *, in_order: bool) -> Candidates:
        """Return the best candidates of a range of starts.

        Args:
            first: The first start.
            stop: The start after the last.
            top: The maximum number of candidates per start, or 0 for all.
            min_score: The lowest score to keep.
            in_order: Whether to sort each start's candidates, with the best first.
        """
        view = self._view
        start_count = len(self._path_counts)
        capacities = self._compute_capacities(top)[first:stop]
        indptr = np.zeros(start_count + 1, np.int64)
        indptr[first : stop + 1] = compute_indptr(capacities)
        slot_count = indptr[stop]
        output = top_k.TopCandidates(
            indptr=indptr,
            sizes=np.zeros(start_count, np.int64),
            c=np.empty(slot_count, np.int32),
            score=np.empty(slot_count, np.float64),
            linking_terms=np.empty(slot_count, np.int32),
        )

        def rank_range(first_offset: int, stop_offset: int) -> None:
            top_k.rank_candidates(
                view.snapshot.index,
                view.flags,
                view.known_filter,
                self._first_hops,
                self._second_hops,
                self._formula,
                self._path_counts,
                self._symmetric_target_mask,
                float(min_score),
                in_order,
                (first + first_offset, first + stop_offset),
                output,
                top_k.allocate_scratch(view.concept_count, self._measure.base),
            )

        cumulative_work = compute_indptr(self._path_counts[first:stop] + 50 * capacities)
        run_ranges_in_parallel(rank_range, cumulative_work, stage="Ranking candidates")
        sizes = output.sizes[first:stop]
        filled_slots = concatenate_ranges(indptr[first:stop], sizes) if (sizes < capacities).any() else slice(None)
        starts = np.repeat(np.arange(first, stop, dtype=np.int32), sizes)
        return Candidates(
            starts, output.c[filled_slots], output.score[filled_slots], output.linking_terms[filled_slots]
        )

    def compute_upper_bounds(self) -> np.ndarray:
        """Return, for each start, a score that none of its candidates exceeds."""
        first_hops = self._first_hops
        formula = self._formula
        degree = np.diff(first_hops.indptr)
        if formula.base == top_k.COUNT:
            base_bounds = degree
        elif formula.base == top_k.FISHER:
            log_factorials = formula.log_factorials
            start_degree = formula.start_degree
            base_bounds = log_factorials[-1] - log_factorials[start_degree] - log_factorials[-1 - start_degree]
        elif formula.base == top_k.SUM:
            entry_starts = CsrLists(first_hops.indptr, first_hops.terms).get_entry_rows()
            base_bounds = np.bincount(entry_starts, first_hops.weights, len(degree))
        else:
            base_bounds = 1
        # The margins cover floating-point error and the rounding of scores.
        return base_bounds * formula.start_scale * formula.candidate_scale.max(initial=0) * (1 + 1e-9) + 1e-6

    def _compute_capacities(self, top: int) -> np.ndarray:
        """Return an upper bound on each start's number of results, if `top` limits them."""
        max_capacity = min(top or self._view.concept_count, np.count_nonzero(self._view.target_mask))
        return np.minimum(self._path_counts, max_capacity)

    def _build_first_hops(self, starts: CsrLists, adjacency: Adjacency) -> top_k.FirstHops:
        """Return the hops from `starts`, whose neighbours are in `adjacency`."""
        if self._measure.link_weight:
            weights = self._measure.link_weight(adjacency)
        elif self._measure.term_weight:
            weights = self._measure.term_weight(np.maximum(self._view.degree, 1))[adjacency.neighbours]
        else:
            weights = _NO_WEIGHTS
        is_ordered = self._view.criteria.is_ordered
        return top_k.FirstHops(starts, adjacency.indptr, adjacency.neighbours, adjacency.flags, weights, is_ordered)

    def _build_second_hops(self, start_adjacency: Adjacency) -> top_k.SecondHops:
        """Return the hops from the linking terms in `start_adjacency` to the targets."""
        view = self._view
        if len(start_adjacency.neighbours) > 4 * view.concept_count:
            # So many first hops reach most linked concepts, and selecting among them would save little.
            terms = np.flatnonzero(view.degree)
        else:
            hop_flags = FIRST_HOP if view.criteria.is_ordered else FIRST_HOP + SECOND_HOP * REVERSE
            is_term = np.zeros(view.concept_count, bool)
            is_term[start_adjacency.neighbours[start_adjacency.flags & hop_flags != 0]] = True
            terms = np.flatnonzero(is_term)
        term_adjacency = Adjacency(view, terms, view.target_mask, weighted=bool(self._measure.link_weight))
        segment_starts = np.zeros((view.concept_count, SEGMENT_COUNT), np.int64)
        segment_starts[terms] = term_adjacency.segment_starts
        weights = self._measure.link_weight(term_adjacency) if self._measure.link_weight else _NO_WEIGHTS
        return top_k.SecondHops(segment_starts, term_adjacency.neighbours, weights)

    def _build_formula(self, start_adjacency: Adjacency, *, as_pairs: bool) -> top_k.Formula:
        """Return the ranker's formula for the starts in `start_adjacency`."""
        view = self._view
        measure = self._measure
        candidate_scale = (
            measure.degree_factor(np.maximum(view.degree, 1)) if measure.degree_factor else np.ones(view.concept_count)
        )
        if measure.degree_factor and (measure.is_scaled_by_start or as_pairs):
            start_scale = measure.degree_factor(np.maximum(start_adjacency.degree, 1))
        else:
            start_scale = np.ones(len(start_adjacency.degree))
        if measure.base != top_k.FISHER:
            return top_k.Formula(measure.base, start_scale, candidate_scale, _NO_DEGREES, _NO_DEGREES, _NO_WEIGHTS)
        counts = count_eligible_terms(view, start_adjacency)
        log_factorials = np.empty(counts.population + 1)
        fisher.fill_log_factorials(log_factorials)
        return top_k.Formula(measure.base, start_scale, candidate_scale, counts.start, counts.candidate, log_factorials)
