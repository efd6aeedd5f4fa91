"""Discover from the papers before a cut-off, and compare the candidates with what later papers stated."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any, cast

import numpy as np
import pandas as pd

from ..corpus.errors import QuestionError
from ..corpus.messages import Message, Operation, Parameter
from ..lbd.concept_lookup import take_column
from ..lbd.graph_view import GraphView
from ..lbd.leakage import LeakDecision, decide_leak, find_leak_reason
from ..lbd.question import Question
from ..lbd.rankers.registry import RANKERS, Ranker
from ..lbd.snapshot.model import Snapshot
from ..lbd.snapshot.triples import Indices, to_day_number
from . import filter_comparison, ranking_evaluation
from .config import Plan
from .external_gold import ExternalGold
from .gold_standard import GoldStandard
from .results import Evaluation
from .start_selection import Starts, select_starts
from .verdict import format_count_verdict, format_ranking_verdict

_UNDATED_ATTRIBUTES_NOTE = (
    "Names, semantic types, generic marks, retractions and hiding have no date, so they come from the whole corpus."
)


def require_dated_papers(snapshot: Snapshot) -> None:
    """Raise QuestionError if no paper in `snapshot` has a date."""
    if not snapshot.counts.statements:
        raise QuestionError("The graph has no statement. {status} shows what was read.", status=Operation("status"))
    if snapshot.counts.undated == snapshot.counts.papers:
        raise QuestionError("No paper has a date, so time cannot be sliced. Load a table headed paper, date.")


def decide_plan_leak(snapshot: Snapshot, question: Question, plan: Plan) -> LeakDecision:
    """Extend `decide_leak` to the rankers that `plan` names and to the comparisons that include scores by default."""
    for ranker in _list_requested_rankers(plan):
        if RANKERS[ranker].reads_scores:
            question = replace(question, ranker=ranker)
    return decide_leak(snapshot, question, shows_scores=plan.filters or (plan.ranking and not plan.rankers))


def run_backtest(
    view: GraphView,
    question: Question,
    plan: Plan,
    external: ExternalGold | None,
    recipe: dict[str, Any],
    leak: LeakDecision,
) -> tuple[Evaluation, GoldStandard]:
    """Evaluate a question at its `before` date.

    Args:
        view: The graph whose pairs are counted. Its `criteria.before` is the cut-off.
        question: The question as it was passed, which gives the ranking its hops, its direction and its ranker.
        plan: What to measure.
        external: The pairs of `plan.external`, if it is set.
        recipe: The inputs of this evaluation as JSON values, which the result stores with the hops and directions.
        leak: The result of `decide_plan_leak`.

    Returns:
        The evaluation, and the gold standard that it was measured against.
    """
    snapshot = view.snapshot
    cutoff = view.criteria.before
    assert cutoff
    paper_counts = count_papers(snapshot, cutoff)
    until = plan.end(cutoff)
    notes = [f"No paper is surely {side} the cut-off." for side in ("before", "after") if not paper_counts[side]]
    if leak.withholds_scores:
        notes.append(
            Message(
                "Importance is left out of the comparisons. {reason} Or set {allow_leak}.",
                reason=find_leak_reason(snapshot, cutoff),
                allow_leak=Parameter("allow_leak", True),
            )
        )
    elif leak.warning:
        notes.append(leak.warning)
    with_scores = bool(snapshot.counts.scored) and not leak.withholds_scores
    rankers = _select_rankers(view, question, plan, with_scores=with_scores)
    starts = select_starts(view, plan) if plan.ranking else None

    gold = GoldStandard(view, until, external)
    pair_count, precision_table = gold.compute_precision_table()
    precision_table["chance"] = gold.compute_chance_precisions()
    verdict = format_count_verdict(precision_table.to_dict("index")[plan.gold], pair_count)
    filter_table = None
    equal_length_table = None
    if plan.filters:
        filter_table = filter_comparison.compare_filters(gold, plan.seed, with_flags=with_scores)
        equal_length_table = filter_comparison.compare_at_equal_length(gold, filter_table, rankers)
        if equal_length_table.empty:
            max_length = filter_comparison.MAX_LIST_LENGTH
            notes.append(f"No filter shortens the list to {max_length:,} pairs or fewer, so none is compared.")
    ranking_fields = {}
    if starts is not None:
        ranking_paths = _resolve_ranking_paths(question, rankers)
        recipe = recipe | {"ranking": ranking_paths | {"rankers": rankers}}
        ranking_gold = gold.replace_view(view.replace_criteria(**ranking_paths))
        ranking_fields = _measure_ranking(ranking_gold, starts, rankers, plan)
        ranker = question.chosen_ranker if question.chosen_ranker in rankers else rankers[0]
        verdict = format_ranking_verdict(ranking_fields["ranking"], ranker, plan.k)
        notes.append(_describe_starts(ranking_fields["per_start"], ranking_fields["reach"]))
        notes += _describe_unlinked_starts(view, starts.evaluated)

    evaluation = Evaluation(
        verdict=verdict,
        cutoff=cutoff,
        until=until,
        hops=view.criteria.hops,
        direction=view.criteria.direction,
        pairs=pair_count,
        gold=precision_table,
        papers=paper_counts,
        rows_without_paper=snapshot.counts.rows_without_paper,
        filters=filter_table,
        equal_length=equal_length_table,
        **ranking_fields,
        notes=notes + _list_caveats(snapshot),
        fingerprint=snapshot.metadata.fingerprint,
        recipe=recipe | {"count": {"hops": view.criteria.hops, "direction": view.criteria.direction}},
        leak=leak.notice,
    )
    return evaluation, gold


def list_default_rankers(view: GraphView, *, with_scores: bool) -> list[Ranker]:
    """Return the untrained rankers that `view` supports. Those that read scores need `with_scores`, and scores."""
    has_scores = with_scores and bool(view.snapshot.counts.scored)
    return [
        name
        for name, spec in RANKERS.items()
        if not spec.is_trained and (has_scores or not spec.reads_scores) and view.criteria.supports_ranker(name)
    ]


def _resolve_ranking_paths(question: Question, rankers: Iterable[Ranker]) -> dict[str, Any]:
    """Return the `hops` and `direction` for all `rankers`: those of `question`, or the defaults with most hops."""
    furthest_ranker = max(rankers, key=lambda name: RANKERS[name].default_hops)
    question = replace(question, ranker=furthest_ranker)
    return {"hops": question.chosen_hops, "direction": question.chosen_direction}


def _list_requested_rankers(plan: Plan) -> list[Ranker]:
    # Plan has validated the names.
    return cast(list[Ranker], list(plan.rankers or ()))


def _select_rankers(view: GraphView, question: Question, plan: Plan, *, with_scores: bool) -> list[Ranker]:
    """Return the rankers of `plan`, or else the default ones and the question's, followed by the baselines."""
    rankers = _list_requested_rankers(plan)
    if not rankers:
        rankers = list_default_rankers(view, with_scores=with_scores)
        rankers.append(question.chosen_ranker)
    rankers.extend(name for name, spec in RANKERS.items() if spec.is_baseline)
    return list(dict.fromkeys(rankers))


def _measure_ranking(gold: GoldStandard, starts: Starts, rankers: list[Ranker], plan: Plan) -> dict[str, Any]:
    """Return the fields of `Evaluation` that hold the ranking of the question of `gold`."""
    view = gold.view
    gold_pairs = gold.pairs[plan.gold]
    per_start = ranking_evaluation.evaluate_rankers(view, gold_pairs, starts, rankers, plan)
    ranking = ranking_evaluation.summarize_rankers(per_start, plan.seed)
    reach = None
    if view.criteria.pattern is None:
        reach = ranking_evaluation.count_reached_pairs(view, gold_pairs, starts.evaluated)
    return {
        "ranking": ranking,
        "ranking_hops": view.criteria.hops,
        "ranking_direction": view.criteria.direction,
        "baseline": ranking_evaluation.choose_baseline(ranking["hits"]),
        "reach": reach,
        "per_start": per_start,
    }


def _describe_starts(per_start: pd.DataFrame, reach: dict[str, int] | None) -> str:
    starts = per_start[per_start["ranker"] == ranking_evaluation.CHANCE]
    later_count = starts["later"].sum()

    def format_share(count: float) -> str:
        return f"{count:,} ({count / later_count:.1%})"

    if not later_count:
        return "No start has a later pair that the question could return."
    if reach is None:
        reached = f"the pattern reaches {format_share(starts['reachable'].sum())}"
    else:
        reached = f"two hops reach {format_share(reach['two_hops'])}, and three {format_share(reach['three_hops'])}"
    text = f"Of the starts' {later_count:,} later pairs, {reached}."
    if hitless_count := (starts["reachable"] == 0).sum():
        text += f" Starts with no hit count as 0, with no AUROC: {hitless_count:,} of {len(starts):,}."
    return text


def _describe_unlinked_starts(view: GraphView, starts: Indices) -> list[str]:
    names = take_column(view.snapshot.concepts, "name", starts[view.degree[starts] == 0])
    if names.empty:
        return []
    return [f"These starts have no link before the cut-off, and so no candidates: {'; '.join(names)}."]


def count_papers(snapshot: Snapshot, cutoff: date) -> dict[str, int]:
    """Count the papers whose period ends before `cutoff`, starts on or after it, or spans it, and the undated ones."""
    periods = snapshot.metadata.periods
    cutoff_day = to_day_number(cutoff)
    paper_counts = np.array(periods.paper_counts)
    before_count = int(paper_counts[np.array(periods.last_days) < cutoff_day].sum())
    after_count = int(paper_counts[np.array(periods.first_days) >= cutoff_day].sum())
    return {
        "before": before_count,
        "after": after_count,
        "astride": int(paper_counts.sum()) - before_count - after_count,
        "undated": snapshot.counts.undated,
    }


def _list_caveats(snapshot: Snapshot) -> list[str]:
    if not snapshot.counts.scored:
        return ["Nothing is scored, so the gold standard `important` is empty.", _UNDATED_ATTRIBUTES_NOTE]
    if snapshot.scoring.model:
        return ["The gold standard `important` is model-labelled.", _UNDATED_ATTRIBUTES_NOTE]
    return [_UNDATED_ATTRIBUTES_NOTE]
