"""State the outcome of an evaluation in one sentence."""

from collections.abc import Mapping
from typing import Any, Literal

import pandas as pd

from .ranking_evaluation import CHANCE, MIN_START_COUNT, POPULARITY_BASELINES, choose_baseline

type Outcome = Literal["better", "worse", "unclear", "too_few"]

_OUTCOME_PHRASES = {"better": "beat", "worse": "lost to", "unclear": "did not clearly differ from"}

_MIN_HIT_COUNT = 10
"""If neither side of a comparison has this many hits, the verdict gives the counts and no conclusion."""


def judge_ranking(ranking: pd.DataFrame, ranker: str) -> tuple[Outcome, Outcome]:
    """Return how `ranker` compares with popularity and with chance. `ranking` is from `summarize_rankers`."""
    records = ranking.to_dict("index")
    record = records[ranker]
    baseline_hits = records[choose_baseline(ranking["hits"])]["hits"]
    if max(record["hits"], baseline_hits) < _MIN_HIT_COUNT or record["starts"] < MIN_START_COUNT:
        return "too_few", "too_few"
    return _judge_ratio(record, "over_popularity"), _judge_ratio(record, "over_chance")


def format_ranking_verdict(ranking: pd.DataFrame, ranker: str, k: int) -> str:
    """Return whether the first `k` of `ranker` beat popularity and chance. `ranking` is from `summarize_rankers`."""
    records = ranking.to_dict("index")
    record = records[ranker]
    baseline = choose_baseline(ranking["hits"])
    baseline_label = f"popularity by {POPULARITY_BASELINES[baseline]}"
    baseline_hits = records[baseline]["hits"]
    start_count = record["starts"]
    starts = "1 start" if start_count == 1 else f"{start_count:,} starts"
    hits = f"{_format_hit_count(record['hits'])} in the top {k:,} of {starts}"
    lift = "" if pd.isna(record["lift"]) else f", and its lift over equally popular candidates is {record['lift']:.2f}"

    outcomes = judge_ranking(ranking, ranker)
    if "too_few" in outcomes:
        has_few_hits = max(record["hits"], baseline_hits) < _MIN_HIT_COUNT
        return (
            f"There are too few {'hits' if has_few_hits else 'starts'} to judge {ranker}: it has {hits}, against "
            f"{_format_count(baseline_hits)} for {baseline_label} and {_format_count(records[CHANCE]['hits'])} for "
            f"chance{lift}."
        )
    baseline_outcome, chance_outcome = (_OUTCOME_PHRASES[outcome] for outcome in outcomes)
    comparison = f"{record['over_chance']:.1f} times as many as chance"
    if ranker == baseline:
        return f"The ranker {ranker} is the baseline, and {chance_outcome} chance: it has {hits}, {comparison}{lift}."
    baseline_name = POPULARITY_BASELINES[baseline] if ranker == "popularity" else "popularity"
    if baseline_outcome == chance_outcome:
        outcome = f"{baseline_outcome} {baseline_name} and chance"
    else:
        outcome = f"{baseline_outcome} {baseline_name}, but {chance_outcome} chance"
    comparison = f"{_format_ratio(record, 'over_popularity', baseline_label)} and {comparison}"
    return f"The ranker {ranker} {outcome}: it has {hits}, {comparison}{lift}."


def format_count_verdict(record: Mapping[Any, Any], pair_count: int) -> str:
    """Return whether `pair_count` candidates beat chance. `record` is a row of the table of gold standards."""
    if not pair_count:
        return "There are no candidate pairs to judge."
    chance_hits = record["chance"] * pair_count
    hits = f"later papers stated {record['hits']:,} of {pair_count:,} ({record['precision']:.2%})"
    if max(record["hits"], chance_hits) < _MIN_HIT_COUNT:
        return f"There are too few hits to judge the candidates: {hits}, and chance gives {_format_count(chance_hits)}."
    ratios = {
        "ratio": record["precision"] / record["chance"],
        "ratio_low": record["low"] / record["chance"],
        "ratio_high": record["high"] / record["chance"],
    }
    comparison = _format_ratio(ratios, "ratio", "random unlinked pairs")
    return f"The candidates {_OUTCOME_PHRASES[_judge_ratio(ratios, 'ratio')]} chance: {hits}, {comparison}."


def _judge_ratio(record: Mapping[Any, Any], name: str) -> Outcome:
    """Return on which side of 1 the interval of the ratio `name` in `record` lies."""
    # The ratio is NaN if only its denominator has no hit.
    if record[f"{name}_low"] > 1 or pd.isna(record[name]):
        return "better"
    return "worse" if record[f"{name}_high"] < 1 else "unclear"


def _format_ratio(record: Mapping[Any, Any], name: str, other: str) -> str:
    if pd.isna(record[name]):
        return f"against none for {other}"
    low = record[f"{name}_low"]
    high = record[f"{name}_high"]
    interval = f"from {low:.2f}" if pd.isna(high) else f"{low:.2f} to {high:.2f}"
    return f"{record[name]:.2f} times as many as {other} (95% interval {interval})"


def _format_hit_count(count: float) -> str:
    text = _format_count(count)
    return f"{text} hit" if text == "1" else f"{text} hits"


def _format_count(count: float) -> str:
    """Return `count`, which ties can make fractional, with a decimal only if it is small."""
    return f"{count:,.0f}" if count >= _MIN_HIT_COUNT else f"{round(count, 1):g}"
