"""Count the papers that state a link, in total and by year."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .graph_view import GraphView
from .paths import DirectedPredicate
from .snapshot.triples import UNDATED, get_row_entries, to_years


class LinkSupport(NamedTuple):
    """The papers that state some triples between two concepts.

    Attributes:
        papers: The number of named papers before the question's date.
        rows_without_paper: The number of anonymous papers before the question's date.
        important: Whether a statement before the question's date is flagged.
        years: The number of dated papers by the year of their last day, including those after the question's date.
    """

    papers: int
    rows_without_paper: int
    important: bool
    years: dict[int, int]


def compute_link_support(view: GraphView, x: int, y: int, predicates: Collection[DirectedPredicate]) -> LinkSupport:
    """Return the support in `view` of the triples that join the concepts `x` and `y` by one of `predicates`."""
    snapshot = view.snapshot
    triples = snapshot.triples
    triple_indices = [
        triple_index
        for triple_index in snapshot.index.find_triples(x, y)
        if (snapshot.predicates[triples.predicate[triple_index]], triples.subject[triple_index] == x) in predicates
    ]
    statement_indices = get_row_entries(snapshot.index.triple_indptr, np.array(triple_indices, np.int64))
    days = triples.statements.last_day[statement_indices]
    earlier_statements = statement_indices[days < view.cutoff_day]
    is_important = (triples.statements.importance[earlier_statements] >= snapshot.scoring.threshold).any()
    anonymous_count = int(snapshot.is_anonymous(earlier_statements).sum())
    if len(triple_indices) > 1:
        # A paper that states several of the triples counts once.
        _, first_occurrences = np.unique(triples.statements.paper[statement_indices], return_index=True)
        days = days[first_occurrences]
    years, paper_counts = np.unique(to_years(days[days != UNDATED]), return_counts=True)
    return LinkSupport(
        papers=int((days < view.cutoff_day).sum()) - anonymous_count,
        rows_without_paper=anonymous_count,
        important=bool(is_important),
        years=dict(zip(years.tolist(), paper_counts.tolist(), strict=True)),
    )
