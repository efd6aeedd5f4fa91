"""Compare filters on links with no filter, with random flags, and with ranked lists of equal length."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..corpus.progress import report_progress
from ..lbd import candidate_pairs
from ..lbd.engines import sparse
from ..lbd.graph_view import GraphView
from ..lbd.pair_keys import encode_pairs, is_in_sorted
from ..lbd.rankers.registry import COUNTING_RANKER, Ranker
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import NEVER, CsrLists
from .gold_standard import GoldStandard
from .lift import Cells, assign_bins, compute_hit_rates
from .metrics import compute_precision

log = logging.getLogger(__name__)

MAX_LIST_LENGTH = 5_000_000
"""The maximum number of pairs in a ranked list that is compared with a filter."""

_MAX_ENUMERATED_PAIR_COUNT = 20_000_000
_MIN_SAMPLE_SIZE = 2000


def compare_filters(gold: GoldStandard, seed: int, *, with_flags: bool) -> pd.DataFrame:
    """Compute the two tables of Preiss (2023) as one.

    Args:
        gold: The gold standards and their question.
        seed: The seed of the random flags, and of the starts that estimate the lift of a very long list.
        with_flags: Whether to include the filters that need importance scores.

    Returns:
        A row per filter and gold standard: `triples` (the filter's name), `links`, `pairs`, `gold`, the columns of
        `GoldStandard.compute_precision_table`, and `lift` with `lift_low` and `lift_high`. The cells of lift are the
        powers of 2 of both ends' statement counts, without a filter.
    """
    unfiltered_view = _remove_filters(gold.view)
    views = {"all": unfiltered_view, "abstract": unfiltered_view.replace_criteria(abstracts=True)}
    if with_flags:
        views["important"] = unfiltered_view.replace_criteria(important=True)
        views["important abstract"] = unfiltered_view.replace_criteria(important=True, abstracts=True)
        views["random flags"] = _shuffle_flags(views["important"], seed)
    bins = assign_bins(unfiltered_view.strength)
    cells = Cells(bins, bins)
    tables = []
    for index, (name, view) in enumerate(views.items()):
        report_progress(log, "Comparing filters", index, len(views), "filters", detail=name)
        filter_gold = gold.replace_view(view)
        pair_count, table = filter_gold.compute_precision_table()
        hit_rates = compute_hit_rates(view, gold.scope, cells, filter_gold.pairs.values())
        expected_precisions = hit_rates @ _compute_cell_shares(view, cells, pair_count, seed)
        expected_precisions[expected_precisions == 0] = np.nan
        for lift_column, column in [("lift", "precision"), ("lift_low", "low"), ("lift_high", "high")]:
            table[lift_column] = table[column] / expected_precisions
        link_count = np.count_nonzero(view.count_papers(np.arange(view.snapshot.counts.triples)))
        tables.append(table.reset_index().assign(triples=name, links=link_count, pairs=pair_count))
    table = pd.concat(tables, ignore_index=True)
    return table[["triples", "links", "pairs", *table.columns[:-3]]]


def compare_at_equal_length(gold: GoldStandard, filters: pd.DataFrame, rankers: Sequence[Ranker]) -> pd.DataFrame:
    """Compare the filters `important` and `abstract` with equally many unfiltered pairs, ranked or random.

    A filter is skipped if it leaves no pair, every pair, or more than MAX_LIST_LENGTH.

    Args:
        gold: The gold standards and their question.
        filters: The result of `compare_filters`.
        rankers: The rankers whose top pairs are compared.

    Returns:
        A row per filter, list and gold standard, with the hits and the precision.
    """
    columns = ["filter", "pairs", "list", "gold", "hits", "precision", "low", "high"]
    unfiltered_gold = gold.replace_view(_remove_filters(gold.view))
    pair_counts = filters.groupby("triples")["pairs"].first()
    list_lengths = {}
    for name in ("important", "abstract"):
        length = int(pair_counts.get(name, 0))
        if 0 < length < pair_counts["all"] and length <= MAX_LIST_LENGTH:
            list_lengths[name] = length
    if not list_lengths:
        return pd.DataFrame(columns=columns)
    hits_by_ranker = {}
    for index, ranker in enumerate(rankers):
        report_progress(log, "Ranking all pairs by each ranker", index, len(rankers), "rankers", detail=ranker)
        hits_by_ranker[ranker] = _count_top_hits(unfiltered_gold, ranker, list(list_lengths.values()))
    unfiltered_precisions = filters["precision"][filters["triples"] == "all"]
    rows = []
    for index, (name, length) in enumerate(list_lengths.items()):
        hits_by_list = {
            "the filter": filters["hits"][filters["triples"] == name],
            **{ranker: hit_counts[index] for ranker, hit_counts in hits_by_ranker.items()},
            "chance": unfiltered_precisions * length,
        }
        for list_name, hit_counts in hits_by_list.items():
            for gold_name, hit_count in zip(gold.pairs, hit_counts, strict=True):
                labels = {"filter": name, "pairs": length, "list": list_name, "gold": gold_name}
                rows.append(labels | compute_precision(hit_count, length))
    return pd.DataFrame(rows, columns=columns)


def _compute_cell_shares(view: GraphView, cells: Cells, pair_count: int, seed: int) -> np.ndarray:
    """Return the share of the `pair_count` candidate pairs of `view` that is in each of `cells`.

    The shares are exact up to _MAX_ENUMERATED_PAIR_COUNT pairs, and beyond it estimated from a sample of starts.
    """
    starts = np.flatnonzero(view.degree)
    if pair_count > _MAX_ENUMERATED_PAIR_COUNT:
        sample_size = max(len(starts) * _MAX_ENUMERATED_PAIR_COUNT // pair_count, _MIN_SAMPLE_SIZE)
        starts = np.sort(np.random.default_rng(seed).permutation(starts)[:sample_size])
    # An unordered pair of two targets is listed from both ends.
    start_weights = np.where(view.target_mask[starts] & (not view.criteria.is_ordered), 0.5, 1)
    counts = np.zeros(np.prod(cells.shape))
    counting_view = view.replace_criteria(ranker=COUNTING_RANKER)
    for block in sparse.iterate_candidates(counting_view, CsrLists.from_singletons(starts), 0):
        counts += np.bincount(cells.find_cells(starts[block.a], block.c), start_weights[block.a], len(counts))
    return counts / (counts.sum() or 1)


def _count_top_hits(gold: GoldStandard, ranker: Ranker, lengths: list[int]) -> np.ndarray:
    """Return the hits among the top pairs by `ranker`, with shape (lengths, gold standards).

    The pairs that tie at the end of a list count in proportion to the number of rows that remain for them.
    """
    view = gold.view.replace_criteria(ranker=ranker)
    top_pairs = candidate_pairs.find_top_pairs(view, max(lengths))
    min_scores = top_pairs.score[np.array(lengths) - 1]
    blocks: Iterable[Candidates]
    if view.criteria.ranker_spec.is_trained:
        # A trained ranker has almost no ties, and a second search would be slow.
        blocks = [top_pairs]
    else:
        blocks = candidate_pairs.iterate_pairs(view, min_scores.min())
    # Column 0 counts all pairs, and each further column the hits in one gold standard.
    counts_above = np.zeros((len(lengths), 1 + len(gold.pairs)))
    counts_tied = np.zeros_like(counts_above)
    for block in blocks:
        keys = encode_pairs(block.a, block.c)
        hit_masks = [is_in_sorted(keys, gold_pairs) for gold_pairs in gold.pairs.values()]
        indicators = np.column_stack([np.ones(len(keys), bool), *hit_masks])
        counts_above += [indicators[block.score > min_score].sum(axis=0) for min_score in min_scores]
        counts_tied += [indicators[block.score == min_score].sum(axis=0) for min_score in min_scores]
    tied_shares = (lengths - counts_above[:, 0]) / counts_tied[:, 0]
    return counts_above[:, 1:] + counts_tied[:, 1:] * tied_shares[:, None]


def _remove_filters(view: GraphView) -> GraphView:
    return view.replace_criteria(important=False, abstracts=False)


def _shuffle_flags(view: GraphView, seed: int) -> GraphView:
    """Return `view` with the importance flags permuted among the scored statements before the cut-off."""
    snapshot = view.snapshot
    statements = snapshot.triples.statements
    is_shuffled = (statements.last_day < view.cutoff_day) & (statements.importance >= 0)
    original_flags = statements.importance[is_shuffled] >= snapshot.scoring.threshold
    is_flagged = np.zeros(len(is_shuffled), bool)
    is_flagged[is_shuffled] = np.random.default_rng(seed).permutation(original_flags)
    first_days = np.minimum.reduceat(
        np.where(is_flagged, statements.last_day, NEVER), snapshot.index.triple_indptr[:-1]
    )
    # The kernels are compiled for the snapshot's read-only arrays.
    first_days.flags.writeable = False
    first_dates = snapshot.first_dates._replace(important_date=first_days)
    return GraphView(replace(snapshot, first_dates=first_dates), view.criteria)
