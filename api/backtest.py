"""The explorer's backtest: one question against popularity and chance, for its start and for a sample of starts."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from ..corpus.dates import parse_first_day
from ..corpus.errors import QuestionError
from ..corpus.revision_metadata import PaperPeriods
from ..evaluation.backtest import count_papers
from ..evaluation.config import Plan
from ..evaluation.ranking_evaluation import CHANCE
from ..evaluation.start_backtest import HitCurves, compute_hit_curves
from ..evaluation.verdict import Outcome, judge_ranking
from ..lbd.leakage import LeakMarked
from ..lbd.question import Question
from ..lbd.snapshot.triples import from_day_number
from .evaluation import run_evaluation
from .query_context import QueryContext
from .services import WorkspaceServices

_SAMPLE_SIZE = 200
_EARLIER_PAPER_SHARE = 0.75
# A year's first day is proposed only if the share of the papers before it is this close to _EARLIER_PAPER_SHARE.
_MAX_SHARE_ERROR = 0.2


@dataclass(frozen=True)
class StartBacktest(LeakMarked):
    """The result of `Tasks.backtest_start`.

    Attributes:
        names: The names of the concepts that are merged into the start.
        cutoff: The question's date or, if it has none, the result of `propose_cutoff`.
        papers: The numbers of papers `before` the cut-off, `after` it, `astride` it and `undated`.
        curves: The hits along the start's list.
    """

    names: list[str]
    cutoff: date
    papers: dict[str, int]
    curves: HitCurves


@dataclass(frozen=True)
class CorpusBacktest(LeakMarked):
    """The result of `Tasks.backtest_corpus`.

    Attributes:
        cutoff: The question's date or, if it has none, the result of `propose_cutoff`.
        list_length: The number of candidates of each start that count.
        ranking: The rows of `Evaluation.ranking` for the question's `ranker`, the better of the two orders by
            `popularity`, and `chance`, indexed by those three words.
        baseline: The name of that order by popularity.
        over_popularity: Whether the ranker has more hits than the baseline.
        over_chance: Whether it has more than chance.
    """

    cutoff: date
    list_length: int
    ranking: pd.DataFrame
    baseline: str | None
    over_popularity: Outcome
    over_chance: Outcome


def backtest_start(services: WorkspaceServices, start_names: list[str], question: Question) -> StartBacktest:
    """Return the result of `Tasks.backtest_start`. Raises QuestionError if it needs a date and none can be proposed."""
    cutoff = _choose_cutoff(services, question)
    context = QueryContext(services, replace(question, before=cutoff))
    members = list(dict.fromkeys(context.resolve_endpoints(start_names)))
    return StartBacktest(
        names=context.take_column("name", members).tolist(),
        cutoff=cutoff,
        papers=count_papers(context.snapshot, cutoff),
        curves=compute_hit_curves(context.view, members),
        leak=context.leak.notice,
    )


def backtest_corpus(services: WorkspaceServices, question: Question) -> CorpusBacktest:
    """Return the result of `Tasks.backtest_corpus`, which is that of `Workspace.evaluate` for a sample of starts."""
    ranker = question.chosen_ranker
    plan = Plan(ranking=True, rankers=[ranker], sample=_SAMPLE_SIZE)
    evaluation = run_evaluation(services, _choose_cutoff(services, question), question, plan)
    ranking = evaluation.ranking
    assert ranking is not None
    over_popularity, over_chance = judge_ranking(ranking, ranker)
    rows = ranking.loc[[ranker, evaluation.baseline, CHANCE]]
    return CorpusBacktest(
        cutoff=evaluation.cutoff,
        list_length=plan.k,
        ranking=rows.set_axis(pd.Index(["ranker", "popularity", "chance"], name="order")),
        baseline=evaluation.baseline,
        over_popularity=over_popularity,
        over_chance=over_chance,
        leak=evaluation.leak,
    )


def propose_cutoff(periods: PaperPeriods) -> date | None:
    """Return a date with about three quarters of the papers before it, or None if no date has papers on both sides.

    It is the first day of a year if possible, else that of a month, and else any day.
    """
    first_days, last_days, paper_counts = map(np.array, (periods.first_days, periods.last_days, periods.paper_counts))
    if not len(first_days) or first_days.max() <= last_days.min():
        return None
    order = np.argsort(last_days)
    shares = np.append(0, paper_counts[order].cumsum()) / paper_counts.sum()
    for unit in ("Y", "M", "D"):
        days = np.unique(first_days.astype("datetime64[D]").astype(f"datetime64[{unit}]"))
        days = days.astype("datetime64[D]").astype(np.int64)
        days = days[days > last_days.min()]
        errors = np.abs(shares[np.searchsorted(last_days[order], days)] - _EARLIER_PAPER_SHARE)
        if len(days) and (errors.min() <= _MAX_SHARE_ERROR or unit == "D"):
            return from_day_number(int(days[errors.argmin()]))
    return None


def _choose_cutoff(services: WorkspaceServices, question: Question) -> date:
    periods = services.provider.load_snapshot().metadata.periods
    if not periods.paper_counts:
        raise QuestionError("A backtest needs publication dates, and no paper here has one. Add files that have dates.")
    cutoff = parse_first_day(question.before, "before") or propose_cutoff(periods)
    if cutoff is None:
        raise QuestionError("A backtest needs earlier and later papers, and all papers here have the same date.")
    return cutoff
