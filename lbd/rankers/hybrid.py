"""The ranker `hybrid`: walks of two and three hops, mixed as the start's own links suggest. It needs no training."""

import numpy as np

from ...corpus.semantic_types import GROUP_NAMES
from ..graph_view import GraphView
from ..walks import StartFlows

MIN_TWO_HOP_WEIGHT = 0.05
GROUP_SMOOTHING = 1.0
GROWTH_SMOOTHING = 0.5
GROWTH_EXPONENT = 0.4


class HybridScorer:
    """Scores the candidates of a question.

        score(A, C) = (m F2(C) + F3(C)) t(A, group of C) t(C, group of A) g(C)
        m = 0.05 + 0.95 min(1, e2 / e3)²
        t(x, G) = min(1, (W(x, G) + 1) / (s(x) share(G) + 1))
        g(C) = ((q(C) + 0.5) / (s(C) + 0.5))^0.4

    F2 and F3 are the flows of `walks`, and e2 and e3 the shares of them that end at a neighbour of A. So two hops count
    fully where linked concepts share neighbours, as proteins do, and hardly at all where they do not, as drugs and
    diseases. With two hops only, m is 1. `LinkWeights` defines W, s and q, and share(G) is the part of all activity
    that the group G has. Paths of three hops for link prediction are from Kovács et al. 2019.

    Attributes:
        growth_factors: Shape (concepts,). g(C). No other factor exceeds 1.

    Examples:
        In the chain A - B - C - D, every link has the weight ln 2, and B and C pass on half of what they receive.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("hybrid", [("A", "B", 1), ("B", "C", 1), ("C", "D", 1)])
        {'D': 0.19, 'C': 0.019}
    """

    def __init__(self, view: GraphView) -> None:
        """Compute the factors that all starts of `view` share."""
        weights = view.weights
        self._view = view
        self._groups = view.snapshot.groups.astype(np.intp)
        group_activity = np.bincount(self._groups, weights.activity, len(GROUP_NAMES))
        self._group_shares = group_activity / (group_activity.sum() or 1)
        growth = (weights.new_links + GROWTH_SMOOTHING) / (weights.activity + GROWTH_SMOOTHING)
        self.growth_factors = growth**GROWTH_EXPONENT
        self._candidate_factors: dict[tuple[int, ...], np.ndarray] = {}

    def compute_scores(self, flows: StartFlows) -> np.ndarray:
        """Return the score of every concept as a candidate of the start of `flows`, with shape (concepts,)."""
        scores = flows.two_hop * self.compute_two_hop_weight(flows)
        scores += flows.three_hop
        scores *= self.compute_factors(flows)
        return scores

    def compute_two_hop_weight(self, flows: StartFlows) -> float:
        """Return m, the weight of the paths of two hops from the start of `flows`."""
        if self._view.criteria.hops == 2:
            return 1
        two_hop_share, three_hop_share = (
            flow[flows.neighbours].sum() / (flow.sum() or 1) for flow in (flows.two_hop, flows.three_hop)
        )
        ratio = two_hop_share / (max(two_hop_share, three_hop_share) or 1)
        return MIN_TWO_HOP_WEIGHT + (1 - MIN_TWO_HOP_WEIGHT) * ratio**2

    def compute_factors(self, flows: StartFlows) -> np.ndarray:
        """Return t(A, group of C) t(C, group of A) g(C) for every C. Of a merged start's groups, the best counts."""
        start_weights = np.bincount(self._groups[flows.neighbours], flows.neighbour_weights, len(self._group_shares))
        start_affinities = _compute_affinity(start_weights, start_weights.sum() * self._group_shares)
        factors = start_affinities.take(self._groups)
        factors *= self._get_candidate_factors(tuple(np.unique(self._groups[flows.members]).tolist()))
        return factors

    def _get_candidate_factors(self, start_groups: tuple[int, ...]) -> np.ndarray:
        if start_groups not in self._candidate_factors:
            weights = self._view.weights
            affinities = [
                _compute_affinity(weights.get_group_activity(group), weights.activity * self._group_shares[group])
                for group in start_groups
            ]
            self._candidate_factors[start_groups] = np.max(affinities, axis=0) * self.growth_factors
        return self._candidate_factors[start_groups]


def _compute_affinity(weights: np.ndarray, expected_weights: np.ndarray) -> np.ndarray:
    return np.minimum(1, (weights + GROUP_SMOOTHING) / (expected_weights + GROUP_SMOOTHING))
