"""The overview of a start: some candidates of each semantic group, with the paths that lead to them."""

from collections.abc import Sequence
from dataclasses import dataclass
lazy from concurrent.futures import ThreadPoolExecutor

lazy import numpy as np
lazy import pandas as pd

from ..corpus.errors import require_choice
from ..corpus.semantic_types import GROUP_NAMES
from ..lbd.leakage import LeakMarked
from ..lbd.question import Engine
from .leak_notices import mark_frame
from .mark_descriptions import why_marked
from .type_aliases import DataFrame
lazy from ..lbd.future_links import find_first_future_days
lazy from ..lbd.novelty import find_causes, is_new
lazy from ..lbd.overview import PATHS_PER_CANDIDATE, count_by_group, count_hits, describe_best_paths, select_rows
lazy from ..lbd.rankers.learned.history import PublicationTimeline
lazy from ..lbd.reasons import find_reasons
lazy from ..lbd.snapshot.triples import NEVER, from_day_number
lazy from .open_discovery import OpenDiscovery
lazy from .query_context import QueryContext
lazy from .rankings import rank_candidates


@dataclass(frozen=True)
class Overview(LeakMarked):
    """The result of `Workspace.overview`.

    Attributes:
        start: The names of the concepts that are merged into the start.
        new: The best unmarked candidates, by group: the columns of `discover`, with `rank`, `group`, `nearly_known`,
            `later`, `reason`, `long_paths`, `via` and `via_hops`. `later` is the date of the first paper that stated a
            candidate after the question's date. `reason` is a phrase on its main paths, which a formula of two hops
            does not need, and `long_paths` counts its paths of more than two hops. `via` lists the best paths of the
            length `via_hops`, which carries the score, each as the names of its linking terms and its predicates.
        marked: The best marked candidates, with the same columns. `nearly_known` describes the mark.
        groups: The number of `new` and `marked` candidates by group, in the order of each group's best unmarked one.
        can_learn: Whether the corpus has the dates that the ranker `learned` needs.
        hits: The number of `hits`, candidates that were stated later, among the first `top`; the last row covers all
            candidates. None if the question has no date, or reads scores that may draw on later papers.
        top_score: The score of the first candidate, which is the scale of the others, or None if there is none.
    """

    start: list[str]
    new: DataFrame
    marked: DataFrame
    groups: DataFrame
    can_learn: bool
    hits: DataFrame | None
    top_score: float | None


def build_overview(
    context: QueryContext,
    discovery: OpenDiscovery,
    engine: Engine,
    timeout: float,
    top: int,
    group: str | None,
    *,
    in_rank_order: bool,
) -> Overview:
    """Return the overview of the single start of `discovery`. `Workspace.overview` documents the other parameters."""
    view = context.view
    starts = discovery.starts
    members = discovery.get_members(0)
    with context.open_engine(engine, timeout) as discovery_engine, ThreadPoolExecutor(1) as executor:
        # With a date, building the hierarchy for the marks takes nearly as long as ranking, so they run in parallel.
        executor.submit(lambda: view.hierarchy)
        if engine == "sparse":
            candidates = rank_candidates(view, members)
        else:
            candidates = discovery_engine.discover(context.criteria, starts, 0)
    discovery.report_known_targets()
    if not len(candidates.c):
        discovery.report_no_candidates(only_new=False)
    if group is not None:
        require_choice("group", group, ("all", *GROUP_NAMES))

    causes = find_causes(view, starts, candidates)
    is_unmarked = is_new(causes)
    future_days = find_first_future_days(view, starts.indices)[candidates.c]
    group_codes = context.snapshot.groups[candidates.c]
    new_rows, marked_rows = select_rows(group_codes, is_unmarked, top, group, in_rank_order=in_rank_order)
    rows = np.concatenate([new_rows, marked_rows])
    selected = candidates.take(rows)
    reasons = find_reasons(view, members, selected.c, selected.score, PATHS_PER_CANDIDATE)
    best_paths = [describe_best_paths(view, members, *row) for row in zip(selected.c.tolist(), reasons, strict=True)]
    frame = discovery.build_frame(selected, causes[rows], describes_paths=False)
    frame = frame.assign(
        rank=rows + 1,
        group=pd.array(GROUP_NAMES, "str").take(group_codes[rows]),
        nearly_known=why_marked(frame),
        later=pd.Series([from_day_number(day) for day in future_days[rows]], dtype=object),
        reason=pd.array([reason.text if context.criteria.needs_walk else None for reason in reasons], "str"),
        long_paths=np.array([reason.long_paths.total_count for reason in reasons], np.int64),
        via=pd.Series(best_paths, dtype=object),
        via_hops=np.array([reason.hops for reason in reasons], np.int64),
    )
    frame = mark_frame(frame, context.leak)
    can_count_hits = context.criteria.before is not None and not context.leak.notice
    return Overview(
        start=context.take_column("name", starts.indices).tolist(),
        new=frame[: len(new_rows)],
        marked=frame[len(new_rows) :].reset_index(drop=True),
        groups=count_by_group(group_codes, is_unmarked),
        can_learn=PublicationTimeline(view).has_history,
        hits=count_hits(future_days != NEVER) if can_count_hits else None,
        top_score=float(candidates.score[0]) if len(candidates.c) else None,
        leak=context.leak.notice,
    )


def list_later_links(context: QueryContext, start_names: Sequence[str]) -> DataFrame:
    """Return the result of `Workspace.later_links` for the start merged from `start_names`."""
    members, _ = context.resolve_start_and_candidates(start_names, [])
    future_days = find_first_future_days(context.view, np.array(members, np.int32))
    concept_indices = np.flatnonzero(future_days != NEVER)
    dates = pd.Series([from_day_number(day) for day in future_days[concept_indices]], dtype=object)
    return pd.DataFrame({"id": context.take_column("id", concept_indices), "date": dates})
