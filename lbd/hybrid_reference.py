"""The formula of `hybrid` on SciPy matrices, for `check`. It shares only its constants with the sparse engine."""

import numpy as np
from scipy.sparse import csr_array

from .rankers.hybrid import GROUP_SMOOTHING, GROWTH_EXPONENT, GROWTH_SMOOTHING, MIN_TWO_HOP_WEIGHT


def compute_hybrid_scores(
    weights: csr_array, new_links: np.ndarray, groups: np.ndarray, start: int, flows: list[np.ndarray]
) -> np.ndarray:
    """Return the score of every concept as a candidate of one start, with shape (concepts,).

    Args:
        weights: Shape (concepts, concepts). W(x, y).
        new_links: Shape (concepts,). q(x).
        groups: Shape (concepts,). The index of each concept's semantic group.
        start: The start's row in `weights`.
        flows: F2, and F3 if the question has three hops. Each has shape (concepts,).
    """
    activity = weights.sum(axis=1)
    start_weights = weights[[start]].toarray()[0]
    total_flow = flows[0]
    if len(flows) > 1:
        two_hop_share, three_hop_share = (flow[start_weights > 0].sum() / (flow.sum() or 1) for flow in flows)
        ratio = min(1, two_hop_share / three_hop_share) if three_hop_share else float(two_hop_share > 0)
        total_flow = (MIN_TWO_HOP_WEIGHT + (1 - MIN_TWO_HOP_WEIGHT) * ratio**2) * flows[0] + flows[1]
    is_in_group = groups[:, None] == np.arange(groups.max() + 1)
    expected_weights = np.outer(activity, activity @ is_in_group / (activity.sum() or 1))
    affinities = np.minimum(1, (weights @ is_in_group + GROUP_SMOOTHING) / (expected_weights + GROUP_SMOOTHING))
    growth = ((new_links + GROWTH_SMOOTHING) / (activity + GROWTH_SMOOTHING)) ** GROWTH_EXPONENT
    return total_flow * affinities[start, groups] * affinities[:, groups[start]] * growth
