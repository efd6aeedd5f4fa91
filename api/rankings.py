"""The whole ranking of one start, which a list and the cards of its candidates share."""

from collections.abc import Sequence

from ..lbd.engines import sparse
from ..lbd.graph_view import GraphView
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists
from .view_cache import ViewCache

_RANKINGS = ViewCache[Candidates](max_size=8)


def rank_candidates(view: GraphView, members: Sequence[int]) -> Candidates:
    """Return all candidates in `view` of the start `members`, best first. The arrays are shared: do not modify them."""
    start = sorted(members)
    return _RANKINGS.get_result(
        view, tuple(start), lambda: sparse.find_candidates(view, CsrLists.from_lists([start]), 0)
    )
