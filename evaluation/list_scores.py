"""Find the candidates of a batch of starts once, and score the same candidates by each ranker."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..lbd.engines import sparse
from ..lbd.graph_view import GraphView
from ..lbd.rankers.registry import COUNTING_RANKER, RANKERS, Ranker
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists, Indices
from ..lbd.two_hop_search import TwoHopSearch


class CandidateLists:
    """All candidates of some starts. Scoring them takes memory in proportion to starts times concepts.

    Attributes:
        candidates: The candidates, sorted by start.
    """

    def __init__(self, view: GraphView, starts: Indices, rankers: Sequence[Ranker]) -> None:
        """Search `view` from each of `starts`. If one of `rankers` scores the walk, the search uses it."""
        search_ranker = next((name for name in rankers if RANKERS[name].kind == "walk"), COUNTING_RANKER)
        self._view = view.replace_criteria(ranker=search_ranker)
        self._starts = CsrLists.from_singletons(starts)
        self.candidates = sparse.find_candidates(self._view, self._starts, 0)

    def compute_scores(self, ranker: Ranker) -> np.ndarray:
        """Return the score that `ranker` gives to each of `candidates`."""
        candidates = self.candidates
        if ranker == self._view.criteria.ranker:
            return candidates.score
        if ranker == "popularity":
            return self._view.degree[candidates.c].astype(float)
        scores = np.zeros((self._starts.row_count, self._view.concept_count))
        for block in self._iterate_scored_blocks(self._view.replace_criteria(ranker=ranker)):
            scores[block.a, block.c] = block.score
        return scores[candidates.a, candidates.c]

    def _iterate_scored_blocks(self, view: GraphView) -> Iterable[Candidates]:
        if view.criteria.ranker_spec.kind == "formula" and view.criteria.pattern is None:
            # A formula gives 0 to a candidate without linking terms, so it needs no third hop.
            return TwoHopSearch(view.replace_criteria(hops=2), self._starts).iterate_candidates(in_order=False)
        return sparse.iterate_candidates(view, self._starts, 0)
