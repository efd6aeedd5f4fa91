"""Open discovery on top of an engine: merged subtypes, unmarked candidates only, and changes since an earlier date."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from . import novelty
from .engines.base import DiscoveryEngine
from .graph_view import GraphView
from .pair_keys import encode_pairs
from .results import Candidates
from .snapshot.triples import CsrLists, Indices

_DEPTH_GROWTH_FACTOR = 8


def merge_subtypes(view: GraphView, starts: Sequence[Sequence[int]]) -> CsrLists:
    """Return a row for each of `starts`, with its concept indices and those of their subtypes that `view` may use."""
    rows = []
    for members in starts:
        subtypes = view.hierarchy.find_subtypes(np.array(members))
        rows.append(np.union1d(members, subtypes[view.usable_mask[subtypes]]))
    return CsrLists.from_lists(rows)


def find_known_targets(view: GraphView, starts: CsrLists) -> Indices:
    """Return the sorted indices of the targets of `view` that form a known pair with at least one row of `starts`."""
    known_targets = []
    for start_index in range(starts.row_count):
        known_concepts = view.find_known_concepts(starts.get_row(start_index).tolist())
        known_targets.append(known_concepts[view.target_mask[known_concepts]])
    return np.unique(np.concatenate(known_targets))


def find_new_candidates(engine: DiscoveryEngine, view: GraphView, starts: CsrLists, top: int) -> Candidates:
    """Return the best candidates of each start that have no novelty mark.

    Marks are computed after ranking, so this is an iterative deepening: a start whose truncated list has fewer than
    `top` unmarked candidates is ranked again with a greater depth.

    Args:
        engine: The engine that ranks.
        view: The question.
        starts: A row for each start, with the concepts that are merged into it.
        top: The maximum number of candidates per start, or 0 for all.

    Returns:
        The candidates, in the order of `DiscoveryEngine.discover`.
    """
    pending_indices = np.arange(starts.row_count)
    depth = _DEPTH_GROWTH_FACTOR * top
    blocks = []
    while len(pending_indices):
        pending_starts = starts.take(pending_indices)
        candidates = engine.discover(view.criteria, pending_starts, depth)
        unmarked = candidates.take(novelty.is_new(novelty.find_causes(view, pending_starts, candidates)))
        candidate_counts = np.bincount(candidates.a, minlength=len(pending_indices))
        unmarked_counts = np.bincount(unmarked.a, minlength=len(pending_indices))
        needs_more_depth = (candidate_counts == depth) & (unmarked_counts < top)
        is_in_top = unmarked.compute_ranks() < (top or view.concept_count)
        accepted = unmarked.take(~needs_more_depth[unmarked.a] & is_in_top)
        blocks.append(accepted._replace(a=pending_indices[accepted.a]))
        pending_indices = pending_indices[needs_more_depth]
        depth *= _DEPTH_GROWTH_FACTOR
    candidates = Candidates.concatenate(blocks)
    return candidates.take(np.argsort(candidates.a, kind="stable"))


def compare_with_earlier(current: Candidates, earlier: Candidates, top: int) -> dict[str, ExtensionArray]:
    """Look up each current candidate in the ranking of an earlier date.

    Args:
        current: The first `top` candidates of each start.
        earlier: All candidates of the same starts at the earlier date.
        top: The length limit of `current` per start, or 0 for none.

    Returns:
        Columns as long as `current`. `change` is "new" if the pair was not a candidate, "entered" if its rank was
        greater than `top`, and else null. `earlier_rank` (from 1) and `earlier_linking_terms` are null for a new pair.
    """
    earlier_keys = pd.Index(encode_pairs(earlier.a, earlier.c))
    earlier_rows = earlier_keys.get_indexer(pd.Index(encode_pairs(current.a, current.c)))
    ranks = pd.array(earlier.compute_ranks() + 1, "Int64").take(earlier_rows, allow_fill=True)
    term_counts = pd.array(earlier.linking_terms, "Int64").take(earlier_rows, allow_fill=True)
    has_entered = ranks.to_numpy(int, na_value=0) > (top or len(earlier.a))
    change_codes = np.where(earlier_rows < 0, 0, np.where(has_entered, 1, 2))
    return {
        "change": pd.array(["new", "entered", None], "str").take(change_codes),
        "earlier_rank": ranks,
        "earlier_linking_terms": term_counts,
    }
