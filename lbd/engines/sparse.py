"""Open discovery on the snapshot, by any ranker."""

from collections.abc import Callable, Iterator, Sequence
from typing import override

import numpy as np

from ..graph_view import GraphView
from ..paths import find_linking_terms
from ..pattern_paths import find_pattern_paths
from ..resolved_question import ResolvedQuestion
from ..results import Candidates, LinkingTerms, LongPaths, ThreeHopPaths
from ..snapshot.triples import CsrLists
from ..three_hop_paths import find_pair_paths
from ..two_hop_search import TwoHopSearch
from ..walk_search import iterate_walk_candidates
from .base import DiscoveryEngine


class SparseEngine(DiscoveryEngine):
    """Answers from the snapshot's arrays, with no server."""

    def __init__(self, get_view: Callable[[ResolvedQuestion], GraphView]) -> None:
        """Take the view for each question from `get_view`."""
        self._get_view = get_view

    @override
    def discover(self, criteria: ResolvedQuestion, starts: CsrLists, top: int) -> Candidates:
        return find_candidates(self._get_view(criteria), starts, top)

    @override
    def connect(self, criteria: ResolvedQuestion, members: Sequence[int], c: int) -> LinkingTerms:
        return next(find_linking_terms(self._get_view(criteria), members, np.array([c])))

    @override
    def find_three_hop_paths(
        self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int
    ) -> ThreeHopPaths:
        return find_pair_paths(self._get_view(criteria), members, c).find_best(top)

    @override
    def find_pattern_paths(self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int) -> LongPaths:
        return next(find_pattern_paths(self._get_view(criteria), members, [c], top))


def iterate_candidates(view: GraphView, starts: CsrLists, top: int) -> Iterator[Candidates]:
    """Yield the `top` candidates in `view` of each row of `starts`, or all if `top` is 0.

    The blocks are sorted by start, then by descending score. All candidates of one start are in the same block.
    """
    if view.criteria.ranker_spec.is_trained:
        return view.get_learned_ranker().iterate_candidates(starts, top)
    if view.criteria.needs_walk:
        return iterate_walk_candidates(view, starts, top)
    return TwoHopSearch(view, starts).iterate_candidates(top)


def find_candidates(view: GraphView, starts: CsrLists, top: int) -> Candidates:
    """Return the blocks of `iterate_candidates(view, starts, top)` as one."""
    return Candidates.concatenate([*iterate_candidates(view, starts, top)])
