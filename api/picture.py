"""The best paths from a start to some candidates, as nodes and links to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import pandas as pd

from ..lbd.leakage import LeakMarked
from .leak_notices import mark_frame
from .type_aliases import DataFrame
lazy from ..lbd.concept_lookup import match_concepts
lazy from ..lbd.path_graph import build_link_frame, build_long_path_frame, build_node_frame, select_paths
lazy from .closed_discovery import report_no_linking_terms
lazy from .query_context import QueryContext
lazy from .rankings import rank_candidates


@dataclass(frozen=True)
class Picture(LeakMarked):
    """The result of `Workspace.paths`.

    Attributes:
        nodes: The concepts, with `role`, `id`, `name` and `group`. The roles of a path are A, B, C, or A, B, D, C if it
            has three hops. A B that links A and C has its best `score`. A C has its number of `linking_terms`, of which
            some are `shown`, and of `long_paths` with more than two hops, of which `shown_paths` are in the picture.
        links: The links from `source` to `target`, whose roles are the two letters of `side`. `predicates` is a display
            string, and `relations` has a dict for each of its words, in order: `predicate`, and `direction`, which is
            "forward" if `source` is the subject, "backward" if `target` is, or "both" for a symmetric predicate. Each
            link also has `negated`, its `papers` and `rows_without_paper`, whether one of those is `important`, and its
            paper counts by `years`, which include later papers. `important` is null if the scores leak and `allow_leak`
            is not set. `sign` is that of the first predicate: 1, -1, or 0 for none. `has_opposite_sign` says whether
            another predicate in the same direction has the opposite one.
        long_paths: The paths of more than two hops, each with its `candidate`, its `score` and the ids of its `terms`.
    """

    nodes: DataFrame
    links: DataFrame
    long_paths: DataFrame


def build_picture(
    context: QueryContext,
    start_names: Sequence[str],
    candidate_names: Sequence[str],
    top: int,
    *,
    more_terms: Sequence[str] = (),
    more_candidates: Sequence[str] = (),
    without: Sequence[str] = (),
) -> Picture:
    """Return the paths from `start_names` to `candidate_names`. `Workspace.paths` documents the other parameters."""
    view = context.view
    members, candidates = context.resolve_start_and_candidates(start_names, candidate_names)
    excluded = _match_existing_concepts(context, without)
    selection = select_paths(
        view,
        members,
        candidates,
        top,
        lambda: rank_candidates(view, members),
        expanded_candidates=_match_existing_concepts(context, more_terms),
        expanded_terms=_match_existing_concepts(context, more_candidates),
        excluded=excluded,
    )
    has_linking_terms = any(paths.total_term_count or paths.long_paths.total_count for paths in selection.values())
    if len(candidates) == 1 and not has_linking_terms and not excluded:
        report_no_linking_terms(context, members, candidates[0])
    nodes = build_node_frame(view, members, selection)
    links = build_link_frame(view, members, selection)
    if context.leak.withholds_scores:
        links["important"] = pd.Series(pd.NA, links.index, "boolean")
    frames = (mark_frame(frame, context.leak) for frame in (nodes, links, build_long_path_frame(view, selection)))
    return Picture(*frames, leak=context.leak.notice)


def _match_existing_concepts(context: QueryContext, names: Sequence[str]) -> list[int]:
    """Return the indices of the `names` that denote one concept. A bookmark may name concepts unloaded since."""
    return [matches[0] for matches in match_concepts(context.snapshot.concepts, names) if len(matches) == 1]
