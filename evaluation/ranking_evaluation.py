"""Measure each ranker's list of candidates for the same starts."""

import logging
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise

import numpy as np
import pandas as pd

from ..corpus.progress import report_progress
from ..lbd.concept_lookup import take_column
from ..lbd.future_links import add_reversed_pairs
from ..lbd.graph_view import GraphView
from ..lbd.pair_keys import PairKeys, decode_pairs, encode_pairs, is_in_sorted
from ..lbd.rankers.registry import Ranker
from ..lbd.snapshot.triples import CsrLists, Indices, compute_indptr
from ..lbd.walks import iterate_flows
from .config import Plan
from .lift import ACTIVITY_DECAY, Cells, assign_bins, compute_hit_rates
from .list_scores import CandidateLists
from .metrics import RankingMetrics, bootstrap_mean, bootstrap_ratio, compute_ranking_metrics, sum_top_values
from .pair_scope import PairScope
from .start_selection import Starts

log = logging.getLogger(__name__)

CHANCE = "chance"
RECENT_ACTIVITY = "recent-activity"
POPULARITY_BASELINES = {"popularity": "degree", RECENT_ACTIVITY: "recent activity"}
"""The rows of a ranking that order the candidates without regard to the start, each with what it orders them by."""

MIN_START_COUNT = 10
"""With fewer starts, a bootstrap over them gives no usable interval."""

# A batch has about this many (start, concept) pairs, within the two limits on its number of starts.
_BATCH_PAIR_COUNT = 4_000_000
_MIN_BATCH_SIZE = 32
_MAX_BATCH_SIZE = 192


def evaluate_rankers(
    view: GraphView, gold_pairs: PairKeys, starts: Starts, rankers: Sequence[Ranker], plan: Plan
) -> pd.DataFrame:
    """Measure `rankers`, RECENT_ACTIVITY and a random order called CHANCE on the candidates that `view` gives.

    Returns:
        A row per ranker and start: `ranker`, `start`, `later` (the start's pairs in `gold_pairs` that the question
        could return), `reachable` (those that are candidates), the fields of `RankingMetrics`, and `expected_hits`
        (the hits of candidates that are as popular as the first `plan.k`).
    """
    activity = view.compute_weights(ACTIVITY_DECAY).activity.round(9)
    reference_degree = np.zeros_like(view.degree)
    reference_degree[starts.reference] = view.degree[starts.reference]
    cells = Cells(assign_bins(reference_degree), assign_bins(activity, bins_per_doubling=2))
    (hit_rates,) = compute_hit_rates(view, PairScope.for_starts(view), cells, [gold_pairs])
    later_concepts = _list_later_concepts(view, gold_pairs)
    later_pairs = encode_pairs(later_concepts.get_entry_rows(), later_concepts.indices)
    later_counts = np.diff(later_concepts.indptr).tolist()

    rows_by_ranker: dict[str, list[tuple[float, ...]]] = {name: [] for name in [*rankers, RECENT_ACTIVITY, CHANCE]}
    for batch in _iterate_batches(view, starts.evaluated):
        lists = CandidateLists(view, batch, rankers)
        a = batch[lists.candidates.a]
        c = lists.candidates.c
        is_hit = is_in_sorted(encode_pairs(a, c), later_pairs)
        pair_rates = hit_rates[cells.find_cells(a, c)]
        offsets = np.searchsorted(lists.candidates.a, np.arange(len(batch) + 1))
        for name, scores in _iterate_scores(lists, rankers, activity):
            for start, (first, stop) in zip(batch, pairwise(offsets), strict=True):
                rows = slice(first, stop)
                result = _measure_list(scores[rows], is_hit[rows], pair_rates[rows], plan.k, later_counts[start])
                rows_by_ranker[name].append(result)

    start_ids = take_column(view.snapshot.concepts, "id", starts.evaluated)
    return pd.DataFrame(
        [
            (name, start_id, *row)
            for name, rows in rows_by_ranker.items()
            for start_id, row in zip(start_ids, rows, strict=True)
        ],
        columns=["ranker", "start", "later", "reachable", *RankingMetrics._fields, "expected_hits"],
    )


def summarize_rankers(per_start: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Aggregate `per_start`, the result of `evaluate_rankers`, by ranker.

    Each row has the number of starts, their total hits, the mean of each other metric, `lift`, and the hits
    `over_popularity` and `over_chance`. All but the first two have the limits `_low` and `_high` of a bootstrap
    interval over starts, for which `seed` is used. The limits are NaN with fewer than MIN_START_COUNT starts.
    """
    groups = {str(name): rows for name, rows in per_start.groupby("ranker", sort=False)}
    baseline = choose_baseline(per_start.groupby("ranker")["hits"].sum())
    summaries = {}
    for ranker, rows in groups.items():
        estimates = {name: bootstrap_mean(rows[name].to_numpy(float), seed) for name in RankingMetrics._fields[1:]}
        for name, denominators in [
            ("lift", rows["expected_hits"]),
            ("over_popularity", groups[baseline]["hits"]),
            ("over_chance", groups[CHANCE]["hits"]),
        ]:
            estimates[name] = bootstrap_ratio(rows["hits"].to_numpy(float), denominators.to_numpy(float), seed)
        summaries[ranker] = {"starts": len(rows), "hits": rows["hits"].sum()}
        for name, (value, *limits) in estimates.items():
            low, high = limits if len(rows) >= MIN_START_COUNT else (np.nan, np.nan)
            summaries[ranker] |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame.from_dict(summaries, "index").rename_axis("ranker")


def choose_baseline(hits: pd.Series) -> str:
    """Return the one of POPULARITY_BASELINES that has the most `hits`, which are indexed by ranker."""
    return str(hits[list(POPULARITY_BASELINES)].idxmax())


def count_reached_pairs(view: GraphView, gold_pairs: PairKeys, starts: Indices) -> dict[str, int]:
    """Count the `later` pairs of `starts` in `gold_pairs`, and those within `two_hops` and within `three_hops`.

    `view` must have no pattern. Its direction applies, and its number of hops does not.
    """
    later_concepts = _list_later_concepts(view, gold_pairs)
    starts = starts[np.diff(later_concepts.indptr)[starts] > 0]
    counts = {"later": 0, "two_hops": 0, "three_hops": 0}
    for block in iterate_flows(view.replace_criteria(hops=3), CsrLists.from_singletons(starts)):
        for flows in block:
            c = later_concepts.get_row(starts[flows.start_index])
            has_linking_term = flows.linking_terms[c] > 0
            counts["later"] += len(c)
            counts["two_hops"] += int(has_linking_term.sum())
            counts["three_hops"] += int((has_linking_term | (flows.three_hop[c] > 0)).sum())
    return counts


def _list_later_concepts(view: GraphView, gold_pairs: PairKeys) -> CsrLists:
    """Return a row per concept, with its sorted partners in `gold_pairs` that `view` could return as its candidates."""
    a, c = decode_pairs(add_reversed_pairs(view, gold_pairs))
    is_in_scope = PairScope.for_starts(view).contains(a, c)
    indptr = compute_indptr(np.bincount(a[is_in_scope], minlength=view.concept_count))
    return CsrLists(indptr, c[is_in_scope].astype(np.int32))


def _iterate_batches(view: GraphView, starts: Indices) -> Iterator[Indices]:
    batch_size = min(max(_BATCH_PAIR_COUNT // view.concept_count, _MIN_BATCH_SIZE), _MAX_BATCH_SIZE)
    for index, batch in enumerate(batched(starts, batch_size, strict=False)):
        report_progress(log, "Evaluating rankers", index * batch_size, len(starts), "starts")
        yield np.array(batch)


def _iterate_scores(
    lists: CandidateLists, rankers: Sequence[Ranker], activity: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    for ranker in rankers:
        yield ranker, lists.compute_scores(ranker)
    yield RECENT_ACTIVITY, activity[lists.candidates.c]
    # If all scores are tied, each metric is its mean over all orders.
    yield CHANCE, np.zeros(len(lists.candidates.c))


def _measure_list(
    scores: np.ndarray, is_hit: np.ndarray, hit_rates: np.ndarray, k: int, later_count: int
) -> tuple[float, ...]:
    """Return one start's row of `evaluate_rankers`, from `later` on. The arrays may be in any common order."""
    hit_count = int(is_hit.sum())
    # The metrics of a list without a hit do not depend on its order.
    order = np.argsort(-scores) if hit_count else slice(None)
    metrics = compute_ranking_metrics(scores[order], is_hit[order], k, later_count)
    return later_count, hit_count, *metrics, sum_top_values(scores, hit_rates, k)
