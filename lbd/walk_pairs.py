"""The candidate pairs of the whole graph, for a question that needs a walk from each concept.

A pair is listed from each end that can have it as a candidate. Its score is the higher of the two.
"""

from collections.abc import Iterator

import numpy as np

from .engines import sparse
from .graph_view import GraphView
from .kernels.top_k import CONSTANT
from .rankers.hybrid import HybridScorer
from .results import Candidates
from .snapshot.triples import CsrLists, Indices, Mask, compute_indptr
from .walk_search import find_candidate_mask
from .walks import gather_weighted_links, iterate_flows


def iterate_start_lists(view: GraphView, starts: Indices, top: int) -> Iterator[Candidates]:
    """Yield the `top` candidates of each of the concepts `starts`, or all if `top` is 0, scored as pairs."""
    spec = view.criteria.ranker_spec
    measure = spec.get_measure() if spec.kind == "formula" else None
    for block in sparse.iterate_candidates(view, CsrLists.from_singletons(starts), top):
        if measure and measure.base == CONSTANT and measure.degree_factor:
            block = block._replace(score=block.score * measure.degree_factor(view.degree[starts[block.a]]))
        yield block


def compute_upper_bounds(view: GraphView) -> np.ndarray:
    """Return, for each concept, a score that none of its candidates exceeds. It is infinite except for `hybrid`.

    A linking term b passes to any one candidate C at most the share max W(b, C) g(C) / s(b) of what it receives. The
    bound sums those shares over all shorter walks from the start.
    """
    if view.criteria.ranker_spec.kind != "walk":
        return np.full(view.concept_count, np.inf)
    links = gather_weighted_links(view)
    target_factors = HybridScorer(view).growth_factors * view.target_mask
    linked_concepts = np.flatnonzero(np.diff(links.indptr))
    flows = np.zeros(view.concept_count)
    entry_values = links.weights * target_factors[links.neighbours]
    flows[linked_concepts] = np.maximum.reduceat(entry_values, links.indptr[linked_concepts])
    bounds = np.zeros(view.concept_count)
    for _ in range(view.criteria.hops - 1):
        flows = view.weights.multiply_vector(flows * view.weights.inverse_activity)
        bounds += flows
    # The margins cover floating-point error and the rounding of scores.
    return bounds * (1 + 1e-9) + 1e-6


def count_and_probe_walk_pairs(view: GraphView, a: Indices, c: Indices) -> tuple[int, Mask]:
    """Return the number of candidate pairs of `view`, and whether each `(a[i], c[i])` is one of them."""
    is_ordered = view.criteria.is_ordered
    probe_starts = a if is_ordered else np.concatenate([a, c])
    probe_candidates = c if is_ordered else np.concatenate([c, a])
    probe_order = np.argsort(probe_starts)
    probe_indptr = compute_indptr(np.bincount(probe_starts, minlength=view.concept_count))
    probe_results = np.zeros(len(probe_starts), bool)
    total = 0
    for block in iterate_flows(view, CsrLists.from_singletons(np.flatnonzero(view.degree))):
        for flows in block:
            (start,) = flows.members
            is_candidate = find_candidate_mask(view, flows)
            probes = probe_order[probe_indptr[start] : probe_indptr[start + 1]]
            probe_results[probes] = is_candidate[probe_candidates[probes]]
            # A pair of two targets is a candidate from both ends, and counts at the lower one.
            first_counted = start if view.target_mask[start] and not is_ordered else 0
            total += int(np.count_nonzero(is_candidate[first_counted:]))
    return total, probe_results.reshape(1 if is_ordered else 2, len(a)).any(axis=0)
