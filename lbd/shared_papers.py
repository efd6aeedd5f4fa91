"""Find in the snapshot the papers that name both a start and a candidate."""

from collections.abc import Sequence

import numpy as np

from .graph_view import GraphView
from .snapshot.triples import Indices, concatenate_ranges, get_row_entries


def find_shared_paper_pairs(
    view: GraphView, members: Sequence[int], c: int, limit: int
) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Locate the oldest `limit` papers that may precede the cut-off, and have statements on both `members` and `c`.

    The snapshot has no paper ids, and the corpus is sorted by pair. So each paper is located by two of its pairs.

    Returns:
        A pair of concept indices that has a member, and one that has `c`, for each of those papers.
    """
    index = view.snapshot.index
    start_papers, start_days, start_pairs = _list_statements(view, members)
    candidate_papers, _, candidate_pairs = _list_statements(view, [c])
    _, start_rows, candidate_rows = np.intersect1d(start_papers, candidate_papers, return_indices=True)
    oldest = np.argsort(start_days[start_rows], kind="stable")[:limit]
    start_ends, candidate_ends = (
        set(zip(index.low[pairs].tolist(), index.high[pairs].tolist(), strict=True))
        for pairs in (start_pairs[start_rows[oldest]], candidate_pairs[candidate_rows[oldest]])
    )
    return start_ends, candidate_ends


def has_shared_entity_paper(view: GraphView, members: Sequence[int], c: int) -> bool:
    """Return whether the entity annotations of one paper, of any date, have both one of `members` and `c`."""
    entities = view.snapshot.paper_entities
    start_papers, candidate_papers = (
        entities.papers[get_row_entries(entities.concept_indptr, np.array(concepts))] for concepts in (members, [c])
    )
    return bool(np.isin(candidate_papers, start_papers).any())


def _list_statements(view: GraphView, concepts: Sequence[int]) -> tuple[Indices, Indices, Indices]:
    """Return the paper, the last day and the pair of each statement on `concepts` that may precede the cut-off."""
    index = view.snapshot.index
    statements = view.snapshot.triples.statements
    pairs = index.pair[get_row_entries(index.concept_indptr, np.array(concepts))]
    first_rows = index.triple_indptr[index.pair_indptr[pairs]]
    row_counts = index.triple_indptr[index.pair_indptr[pairs + 1]] - first_rows
    rows = concatenate_ranges(first_rows, row_counts)
    is_earlier = statements.first_day[rows] < view.cutoff_day
    rows = rows[is_earlier]
    return statements.paper[rows], statements.last_day[rows], np.repeat(pairs, row_counts)[is_earlier]
