"""Replicate one discovery: the rank of C among the candidates of A at a cut-off, and when the pair was first stated."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from ..lbd.engines import sparse
from ..lbd.graph_view import GraphView
from ..lbd.rankers.registry import Ranker
from ..lbd.snapshot.triples import UNDATED, CsrLists, from_day_number


def compute_pair_ranks(view: GraphView, a: int, c: int, rankers: Iterable[Ranker]) -> tuple[pd.DataFrame, int]:
    """Rank the concept `c` among the candidates of the concept `a` in `view`, with each of `rankers`.

    Returns:
        A frame indexed by ranker, and the number of candidates. The columns are `rank` (from 1), the `best` and `worst`
        rank among candidates with the same score, and `score`. The frame is empty if `c` is not a candidate.
    """
    start = CsrLists.from_lists([[a]])
    rows_by_ranker = {}
    candidate_count = 0
    for ranker in rankers:
        candidates = sparse.find_candidates(view.replace_criteria(ranker=ranker), start, 0)
        candidate_count = len(candidates.c)
        for row in np.flatnonzero(candidates.c == c):
            score = candidates.score[row]
            tied_rows = np.flatnonzero(candidates.score == score)
            rows_by_ranker[ranker] = (row + 1, tied_rows[0] + 1, tied_rows[-1] + 1, score)
    ranks = pd.DataFrame.from_dict(rows_by_ranker, "index", columns=["rank", "best", "worst", "score"])
    return ranks.rename_axis("ranker"), candidate_count


def find_first_stated_date(view: GraphView, a: int, c: int) -> date | None:
    """Return the last day of the earliest dated paper that joins `a` and `c`, ignoring the filters of `view`."""
    snapshot = view.snapshot
    first_days = snapshot.first_dates.date[snapshot.index.find_triples(a, c)]
    return from_day_number(first_days.min(initial=UNDATED))
