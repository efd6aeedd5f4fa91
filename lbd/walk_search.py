"""Rank the candidates that a walk reaches: by `hybrid`, or within three hops by a formula of two."""

import logging
from collections.abc import Callable, Iterator

import numpy as np

from ..corpus.progress import report_progress
from .graph_view import GraphView
from .kernels import top_k, walk
from .kernels.parallel import map_ranges_in_parallel
from .pattern_walk import PatternWalk
from .rankers.hybrid import HybridScorer
from .results import Candidates
from .snapshot.triples import CsrLists, Mask
from .two_hop_search import TwoHopSearch
from .walks import StartFlows, iterate_flows

log = logging.getLogger(__name__)

Scorer = Callable[[StartFlows], np.ndarray]
"""Returns the score of every concept as a candidate of one start, with shape (concepts,)."""

_MIN_REPORTED_STARTS = 200


def iterate_walk_candidates(
    view: GraphView, starts: CsrLists, top: int, compute_scores: Scorer | None = None
) -> Iterator[Candidates]:
    """Yield the `top` candidates in `view` of each row of `starts`, or all if `top` is 0, as the engines order them.

    `compute_scores` replaces the question's ranker. It is called on several threads.
    """
    capacity = max(min(top or view.concept_count, int(np.count_nonzero(view.target_mask))), 1)
    if compute_scores is None and view.criteria.ranker_spec.kind == "walk":
        compute_scores = HybridScorer(view).compute_scores
    elif compute_scores is None and view.criteria.has_long_or_signed_pattern:
        compute_scores = _create_pattern_scorer(view)

    def rank_block(block: list[StartFlows]) -> Candidates:
        score_start = compute_scores or _create_formula_scorer(view, block)

        def rank_range(first: int, stop: int) -> list[Candidates]:
            return [_select_candidates(view, flows, score_start(flows), capacity) for flows in block[first:stop]]

        ranges = map_ranges_in_parallel(rank_range, np.arange(len(block) + 1), 10 * view.concept_count)
        return Candidates.concatenate([candidates for start_lists in ranges for candidates in start_lists])

    for block in iterate_flows(view, starts):
        if starts.row_count >= _MIN_REPORTED_STARTS:
            report_progress(log, "Ranking candidates", block[0].start_index, starts.row_count, "starts")
        yield rank_block(block)


def find_candidate_mask(view: GraphView, flows: StartFlows) -> Mask:
    """Return whether each concept is a candidate of the start of `flows`: reached, a target, and not known."""
    is_candidate = flows.linking_terms > 0
    is_candidate |= flows.three_hop > 0
    is_candidate &= view.target_mask
    is_candidate[flows.members] = False
    is_candidate[view.find_known_concepts(flows.members.tolist())] = False
    return is_candidate


def _select_candidates(view: GraphView, flows: StartFlows, scores: np.ndarray, capacity: int) -> Candidates:
    top_scores = np.empty(capacity)
    top_concepts = np.empty(capacity, np.int32)
    count = walk.select_top(scores, find_candidate_mask(view, flows), top_scores, top_concepts)
    c = top_concepts[:count]
    return Candidates(np.full(count, flows.start_index, np.int32), c, top_scores[:count], flows.linking_terms[c])


def _create_pattern_scorer(view: GraphView) -> Scorer | None:
    """Return the formula as a sum over a pattern's paths of the product of their terms' weights, if it is a sum."""
    measure = view.criteria.ranker_spec.get_measure()
    if measure.base == top_k.CONSTANT:
        return None
    degree = np.maximum(view.degree, 1)
    pattern_walk = PatternWalk(view, measure.term_weight(degree) if measure.term_weight else np.ones(len(degree)))

    def compute_scores(flows: StartFlows) -> np.ndarray:
        scores = pattern_walk.sum_paths(flows.members).flows
        if measure.degree_factor:
            scores *= measure.degree_factor(degree) * measure.degree_factor(np.maximum(len(flows.neighbours), 1))
        return scores

    return compute_scores


def _create_formula_scorer(view: GraphView, block: list[StartFlows]) -> Scorer:
    """Return the two-hop formula for the starts in `block`. A sum over no linking terms is 0."""
    measure = view.criteria.ranker_spec.get_measure()
    if measure.base == top_k.CONSTANT:
        assert measure.degree_factor
        constant_scores = measure.degree_factor(view.degree).astype(float)
        return lambda _: constant_scores
    search = TwoHopSearch(view, CsrLists.from_lists([flows.members for flows in block]))
    scores = np.zeros((len(block), view.concept_count))
    for candidates in search.iterate_candidates(in_order=False):
        scores[candidates.a, candidates.c] = candidates.score
    return lambda flows: scores[flows.start_index - block[0].start_index]
