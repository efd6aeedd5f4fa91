"""Count the hits along one start's list, and along the same candidates ordered by popularity."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, hypergeom

from ..lbd.engines import sparse
from ..lbd.future_links import find_first_future_days
from ..lbd.graph_view import GraphView
from ..lbd.snapshot.triples import NEVER, CsrLists
from .lift import ACTIVITY_DECAY
from .ranking_evaluation import RECENT_ACTIVITY
from .verdict import Outcome

LIST_LENGTH = 100
_SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class HitCurves:
    """The cumulative hits of one start. Element i of a curve counts the first i + 1 candidates, up to LIST_LENGTH.

    Attributes:
        candidate_count: The number of the start's candidates.
        hit_count: The number of those that a later paper joined to the start.
        ranker: The curve of the question's ranker.
        popularity: The curve of `baseline`.
        chance: The mean curve of all orders.
        baseline: `popularity` or `recent-activity`, whichever has more hits at the end of its curve.
        over_popularity: The outcome of a two-sided sign test on the hits that are in only one of the two lists.
        over_chance: The outcome of a two-sided hypergeometric test.
    """

    candidate_count: int
    hit_count: int
    ranker: list[int]
    popularity: list[int]
    chance: list[float]
    baseline: str
    over_popularity: Outcome
    over_chance: Outcome


def compute_hit_curves(view: GraphView, members: list[int]) -> HitCurves:
    """Return the curves of the start that is merged from the concept indices `members`, at the cut-off of `view`."""
    starts = CsrLists.from_lists([members])
    c = sparse.find_candidates(view, starts, 0).c
    is_hit = find_first_future_days(view, starts.indices) != NEVER
    popularities = {"popularity": view.degree, RECENT_ACTIVITY: view.compute_weights(ACTIVITY_DECAY).activity.round(9)}
    # Ties are ordered by concept index, so that the ranker's order does not help a baseline.
    popular_lists = {name: c[np.lexsort((c, -values[c]))[:LIST_LENGTH]] for name, values in popularities.items()}
    baseline = max(popular_lists, key=lambda name: is_hit[popular_lists[name]].sum())
    popular_list = popular_lists[baseline]
    ranked_list = c[:LIST_LENGTH]
    hit_count = int(is_hit[c].sum())
    return HitCurves(
        candidate_count=len(c),
        hit_count=hit_count,
        ranker=is_hit[ranked_list].cumsum().tolist(),
        popularity=is_hit[popular_list].cumsum().tolist(),
        chance=[length * hit_count / len(c) for length in range(1, len(ranked_list) + 1)],
        baseline=baseline,
        over_popularity=_compare_lists(is_hit, ranked_list, popular_list),
        over_chance=_compare_with_chance(int(is_hit[ranked_list].sum()), len(ranked_list), hit_count, len(c)),
    )


def _compare_lists(is_hit: np.ndarray, first_list: np.ndarray, second_list: np.ndarray) -> Outcome:
    first_count = int(is_hit[np.setdiff1d(first_list, second_list)].sum())
    second_count = int(is_hit[np.setdiff1d(second_list, first_list)].sum())
    if first_count == second_count or binomtest(first_count, first_count + second_count).pvalue >= _SIGNIFICANCE_LEVEL:
        return "unclear"
    return "better" if first_count > second_count else "worse"


def _compare_with_chance(listed_hit_count: int, list_length: int, hit_count: int, candidate_count: int) -> Outcome:
    if not hit_count:
        return "unclear"
    distribution = hypergeom(candidate_count, hit_count, list_length)
    if distribution.sf(listed_hit_count - 1) < _SIGNIFICANCE_LEVEL / 2:
        return "better"
    return "worse" if distribution.cdf(listed_hit_count) < _SIGNIFICANCE_LEVEL / 2 else "unclear"
