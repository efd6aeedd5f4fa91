"""Measure how often a candidate of some rank was followed by a paper, in the years before a question's date."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..corpus.errors import QuestionError
from ..corpus.semantic_types import LABELS
from ..evaluation.pair_scope import PairScope
from ..lbd.engines import sparse
from ..lbd.future_links import find_first_future_days
from ..lbd.leakage import LeakError
from ..lbd.link_weights import find_reference_year
from ..lbd.phrases import GROUP_NOUNS, format_count, format_share
from ..lbd.repurposing.ranking import rank_targets
from ..lbd.repurposing.statuses import PairStatus
from ..lbd.snapshot.triples import CsrLists, Indices, to_day_number
from .card import require_assessment, validate_ranked_in
from .card_benefit import assess_pair, build_repurposing_question
from .card_results import RankBand, RankedIn, TrackRecord
from .query_context import QueryContext
from .rankings import rank_candidates
from .repurposing import classify_question_concepts, score_targets
from .view_cache import ViewCache

_BAND_STARTS = (1, 11, 31, 101, 301, 1001, 10_001)
_MAX_WINDOW_YEARS = 5
# The window is shortened until this share of the papers precedes it.
_MIN_EARLIER_SHARE = 0.25
_MIN_RELIABLE_HITS = 10
# Each start costs a pass over the graph, so their number falls with its size, between these limits.
_MAX_START_COUNT = 100
_MIN_START_COUNT = 10
_TRIPLE_BUDGET = 300_000_000


class _Window(NamedTuple):
    """The calendar years whose papers are the outcome of a backtest."""

    first_year: int
    last_year: int


_BACKTESTS = ViewCache[TrackRecord](max_size=256)


def compute_track_record(
    context: QueryContext, start_names: Sequence[str], candidate_name: str, ranked_in: RankedIn
) -> TrackRecord:
    """Return the result of `Workspace.compute_track_record`, which documents the parameters."""
    validate_ranked_in(ranked_in)
    members, (c,) = context.resolve_start_and_candidates(start_names, [candidate_name])
    is_from_drug = None
    if ranked_in == "repurpose":
        assessment = require_assessment(assess_pair(context, members, c), " + ".join(start_names), candidate_name)
        is_from_drug = assessment.is_from_drug
        rank = assessment.ranking.rank
    else:
        rows = np.flatnonzero(rank_candidates(context.view, members).c == c)
        rank = int(rows[0]) + 1 if len(rows) else None
    if rank is None:
        return TrackRecord(text="The pair has no rank, so it has no track record.", leak=context.leak.notice)

    group = int(context.snapshot.groups[members[0]])
    # Starts of about the same degree share a backtest.
    degree_exponent = round(float(np.log2(max(context.view.degree[members].sum(), 1))))
    record = _BACKTESTS.get_result(
        context.view,
        (group, degree_exponent, is_from_drug, context.question.allow_leak),
        lambda: _run_backtest(context, group, degree_exponent, is_from_drug),
    )
    record = replace(record, leak=record.leak or context.leak.notice)
    if not record.bands:
        return record
    band = next((band for band in record.bands if band.first_rank <= rank <= (band.last_rank or rank)), None)
    if band is None:
        return replace(record, text=f"{record.text} None of their lists was long enough to have this rank.")
    return replace(record, band=band, text=f"{record.text} {_describe_band(band)}")


def _run_backtest(context: QueryContext, group: int, degree_exponent: int, is_from_drug: bool | None) -> TrackRecord:
    """Return the track record of all ranks. Its `text` describes the method, or says why there are no `bands`.

    Args:
        context: The question.
        group: The semantic group of the starts.
        degree_exponent: The starts are those whose degree is nearest to 2 to this power.
        is_from_drug: None for the lists of `discover`. For those of `repurpose`, whether the starts are drugs.
    """
    window = _choose_window(context)
    if window is None:
        return TrackRecord(text="There is no track record, since too few of the papers have earlier dates to test on.")
    question = context.question if is_from_drug is None else build_repurposing_question(context.question)
    no_record = TrackRecord(text=f"There is no track record, since the papers before {window.first_year} are too few.")
    try:
        earlier = QueryContext(context.services, replace(question, before=window.first_year))
        starts = _select_starts(earlier, group, degree_exponent, is_from_drug)
        bands = _count_bands(earlier, _iterate_lists(earlier, starts, is_from_drug), window)
    except LeakError:
        return TrackRecord(
            text="There is no track record, since the judgements of main findings may draw on the years to test on."
        )
    except QuestionError:  # A trained ranker has too little history.
        return no_record
    if not bands:
        return no_record
    nouns = ("drug", "drugs") if is_from_drug else GROUP_NOUNS[LABELS[group]]
    years = " to ".join(map(str, dict.fromkeys(window)))
    return TrackRecord(
        text=(
            f"As a test, the same question was asked of {len(starts)} {nouns[len(starts) > 1]} (the nearest to this "
            f"one in their number of links), with only the papers before {window.first_year}, and checked against "
            f"those of {years}."
        ),
        bands=bands,
        starts=len(starts),
        first_year=window.first_year,
        last_year=window.last_year,
        leak=earlier.leak.notice,
    )


def _choose_window(context: QueryContext) -> _Window | None:
    """Return the last whole years before the question's date, or None if too few papers precede even one of them."""
    cutoff_day = context.view.cutoff_day
    last_year = find_reference_year(context.snapshot, cutoff_day)
    if last_year is None:
        return None
    if before := context.criteria.before:
        last_year = min(last_year, before.year - 1)
    periods = context.snapshot.metadata.periods
    last_days = np.array(periods.last_days)
    paper_counts = np.array(periods.paper_counts) * (last_days < cutoff_day)
    for first_year in range(last_year - _MAX_WINDOW_YEARS + 1, last_year + 1):
        earlier_count = paper_counts[last_days < to_day_number(date(first_year, 1, 1))].sum()
        if earlier_count >= _MIN_EARLIER_SHARE * paper_counts.sum():
            return _Window(first_year, last_year)
    return None


def _select_starts(earlier: QueryContext, group: int, degree_exponent: int, is_from_drug: bool | None) -> Indices:
    """Return the concepts that the backtest starts from, chosen by the links of `earlier` only."""
    view = earlier.view
    if is_from_drug is None:
        is_eligible = (view.snapshot.groups == group) & PairScope.for_starts(view).find_start_mask()
    else:
        kinds = classify_question_concepts(earlier).kinds
        is_eligible = kinds.is_drug if is_from_drug else kinds.is_disease & (view.snapshot.groups == group)
    concepts = np.flatnonzero(is_eligible & (view.degree > 0))
    distances = np.abs(np.log2(view.degree[concepts]) - degree_exponent)
    start_count = np.clip(_TRIPLE_BUDGET // max(view.degree.sum() // 2, 1), _MIN_START_COUNT, _MAX_START_COUNT)
    return np.sort(concepts[np.argsort(distances, kind="stable")[:start_count]])


def _iterate_lists(earlier: QueryContext, starts: Indices, is_from_drug: bool | None) -> Iterator[tuple[int, Indices]]:
    """Yield each of `starts` with its candidates, best first."""
    if not len(starts):
        return
    if is_from_drug is None:
        for block in sparse.iterate_candidates(earlier.view, CsrLists.from_singletons(starts), 0):
            for candidates in block.split_by_start():
                yield int(starts[candidates.a[0]]), candidates.c
        return
    for start in starts.tolist():
        scored = score_targets(earlier, [start], is_from_drug=is_from_drug)
        stated_pairs = {target: pair._replace(status=PairStatus.JOINED) for target, pair in scored.stated_pairs.items()}
        ranked = rank_targets(scored.paths, scored.scorer, stated_pairs, 0, lists_unreached=False)
        yield start, scored.paths.targets[ranked.rows[ranked.statuses == PairStatus.CANDIDATE]]


def _count_bands(earlier: QueryContext, lists: Iterator[tuple[int, Indices]], window: _Window) -> tuple[RankBand, ...]:
    view = earlier.view
    end_day = to_day_number(date(window.last_year + 1, 1, 1))
    limits = [*_BAND_STARTS, None]
    band_rows = [slice(first - 1, stop and stop - 1) for first, stop in pairwise(limits) if first]
    # Concepts of equal degree keep the order of their indices, so that the ranker's order does not break the tie.
    by_popularity = np.argsort(-view.degree, kind="stable")
    totals = np.zeros((len(band_rows), 4))
    for start, candidates in lists:
        is_hit = find_first_future_days(view, np.array([start])) < end_day
        is_candidate = np.zeros(view.concept_count, bool)
        is_candidate[candidates] = True
        hits = is_hit[candidates]
        popularity_hits = is_hit[by_popularity[is_candidate[by_popularity]]]
        hit_rate = hits.sum() / max(len(hits), 1)
        for band_totals, rows in zip(totals, band_rows, strict=True):
            size = len(hits[rows])
            band_totals += np.array([size, hits[rows].sum(), size * hit_rate, popularity_hits[rows].sum()])
    return tuple(
        RankBand(
            first_rank=rows.start + 1,
            last_rank=rows.stop,
            candidates=int(size),
            hits=int(hit_count),
            chance_hits=chance_count,
            popularity_hits=int(popularity_count),
        )
        for rows, (size, hit_count, chance_count, popularity_count) in zip(band_rows, totals.tolist(), strict=True)
        if size
    )


def _describe_band(band: RankBand) -> str:
    ranks = f"{band.first_rank:,} to {band.last_rank:,}" if band.last_rank else f"{band.first_rank:,} or lower"
    chance_count = f"{band.chance_hits:,.{0 if band.chance_hits >= 10 else 1}f}"
    text = (
        f"Of {format_count(band.candidates, 'candidate')} ranked {ranks}, a paper then linked {band.hits:,} "
        f"({format_share(band.hits / band.candidates)}). Chance would give {chance_count} "
        f"({format_share(band.chance_hits / band.candidates)}), and ranking the most studied concepts first gave "
        f"{band.popularity_hits:,}."
    )
    return text if band.hits >= _MIN_RELIABLE_HITS else f"{text} With so few, the rate is uncertain."
