"""Closed discovery: the linking terms between two concepts."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.messages import Message, Operation
from ..lbd import novelty, paths
from ..lbd.engines import cypher
from ..lbd.graph_view import GraphView
from ..lbd.pubmed import build_search
from ..lbd.question import Engine
from ..lbd.reasons import find_reasons
from ..lbd.results import Candidates, LinkingTerms
from ..lbd.snapshot.triples import CsrLists
from .leak_notices import mark_cypher, mark_frame
from .long_paths import add_mentions, build_path_frame, build_term_columns, list_path_links
from .mark_descriptions import why_marked
from .query_context import QueryContext

log = logging.getLogger(__name__)

_BEST_PATH_COUNT = 3
_NEGATION_LABELS = {(False, False): None, (True, False): "A - B", (False, True): "B - C", (True, True): "both"}
"""The value of the column `negated`, by whether the side A - B and the side B - C are negated."""


def list_linking_terms(
    context: QueryContext,
    start_names: Sequence[str],
    candidate_name: str,
    engine: Engine,
    timeout: float,
    *,
    top: int,
    sentences: bool,
) -> pd.DataFrame:
    """Return the result of `Workspace.connect` for the start merged from `start_names` and `candidate_name`."""
    members, (c,) = context.resolve_start_and_candidates(start_names, [candidate_name])
    criteria = context.criteria
    (reason,) = find_reasons(context.view, members, np.array([c]), top=_BEST_PATH_COUNT)
    long_paths = reason.long_paths
    with context.open_engine(engine, timeout) as discovery_engine:
        if criteria.has_long_or_signed_pattern:
            pattern_paths = discovery_engine.find_pattern_paths(criteria, members, c, top if criteria.hops > 2 else 0)
            frame = build_path_frame(context, members, pattern_paths, c)
        else:
            frame = _build_term_frame(context, members, discovery_engine.connect(criteria, members, c), c)
        if criteria.pattern is None and criteria.hops > 2 and (context.question.hops == 3 or frame.empty):
            listed_paths = discovery_engine.find_three_hop_paths(criteria, members, c, top)
            path_frame = build_path_frame(context, members, listed_paths.to_long_paths(long_paths.total_count), c)
            frame = pd.concat([frame.assign(hops=2), path_frame], ignore_index=True)
    if frame.empty:
        report_no_linking_terms(context, members, c)
    best_paths = [list_path_links(context, members, terms, c) for terms in long_paths.terms[:_BEST_PATH_COUNT].tolist()]
    if sentences:
        add_mentions(context, [link for links in best_paths for link in links])
    frame.attrs |= {
        "reason": reason.text if criteria.needs_walk else None,
        "hops": criteria.hops,
        "long_paths": long_paths.total_count,
        "best_paths": best_paths,
    }
    frame.attrs |= describe_pair(context, members, c)
    if frame.attrs["known"] and frame.attrs["joined_by_excluded"] and not frame.attrs["joined_by"]:
        log.warning(
            Message(
                "This pair is already known, so it is no candidate. Only statements that are left out of the graph "
                "join it. {evidence} shows why they are left out.",
                evidence=Operation("evidence"),
            )
        )
    elif frame.attrs["known"]:
        log.warning(
            Message(
                "This pair is already known, so it is no candidate. {evidence} shows what joins it.",
                evidence=Operation("evidence"),
            )
        )
    return mark_frame(frame, context.leak)


def _build_term_frame(context: QueryContext, members: list[int], terms: LinkingTerms, c: int) -> pd.DataFrame:
    """Return a row for each of `terms`, which link the start `members` and the concept `c`."""
    view = context.view
    side_rows = [
        (
            paths.format_predicates(view, ab_side.forward + ab_side.backward),
            paths.format_predicates(view, bc_side.forward + bc_side.backward),
            _NEGATION_LABELS[ab_side.negated, bc_side.negated],
        )
        for ab_side, bc_side in paths.find_path_sides(view, members, terms.b, c)
    ]
    sides = pd.DataFrame(side_rows, columns=["a_b", "b_c", "negated"], dtype="str")
    return pd.DataFrame({**build_term_columns(context, terms.b, terms.score), **sides})


def describe_pair(context: QueryContext, members: list[int], c: int) -> dict[str, Any]:
    """Describe the novelty of the pair of the start `members` and the concept `c`.

    Returns:
        The mark columns of `Workspace.discover`, and `nearly_known`, `names`, `known`, `joined_by`,
        `joined_by_excluded` and `pubmed`.
    """
    view = context.view
    *start_names, candidate_name = context.take_column("name", [*members, c])
    pair = Candidates(a=np.array([0]), c=np.array([c]), score=np.array([0]), linking_terms=np.array([0]))
    causes = novelty.find_causes(view, CsrLists.from_lists([members]), pair)
    marks = novelty.build_mark_columns(view, pair.c, causes)
    (mark_row,) = marks.assign(nearly_known=why_marked(marks.assign(name=candidate_name))).to_dict("records")
    mark_fields = {str(key): value if isinstance(value, str) else None for key, value in mark_row.items()}
    (stated_predicates,) = paths.find_stated_predicates(view, members, pair.c)
    (excluded_predicates,) = paths.find_excluded_predicates(view, members, pair.c)
    return mark_fields | {
        "names": [" + ".join(start_names), candidate_name],
        "known": c in view.find_known_concepts(members),
        "joined_by": paths.format_predicates(view, stated_predicates),
        "joined_by_excluded": paths.format_predicates(view, excluded_predicates),
        "pubmed": build_search(["|".join(start_names), candidate_name], context.criteria.before).url,
    }


def report_no_linking_terms(context: QueryContext, members: list[int], c: int) -> None:
    """Log which filters removed every linking term between the start `members` and the concept `c`."""

    def has_linking_terms(view: GraphView) -> bool:
        (reason,) = find_reasons(view, members, np.array([c]))
        return reason.text is not None

    context.report_empty_result(
        "paths" if len(context.criteria.pattern_hops) > 2 else "linking terms", has_linking_terms
    )


def render_linking_term_query(
    context: QueryContext, start_names: Sequence[str], candidate_name: str, *, top: int, drawn: bool
) -> str:
    """Return the Cypher equivalent of `list_linking_terms`. If `drawn`, it returns the best terms with their paths."""
    members, (c,) = context.resolve_start_and_candidates(start_names, [candidate_name])
    *start_ids, candidate_id = context.take_column("id", [*members, c])
    criteria = context.criteria
    hop_counts = [criteria.hops]
    if criteria.pattern is None and len(next(paths.find_linking_terms(context.view, members, np.array([c]))).b):
        # Browser draws the result of one query only.
        hop_counts = [2, 3] if context.question.hops == 3 and not drawn else [2]
    queries = [
        cypher.render_connect_query(
            context.snapshot,
            criteria,
            start_ids,
            candidate_id,
            hops=hops,
            top=top,
            has_user_data=context.services.uses_external_server,
            drawn=drawn,
        )
        for hops in hop_counts
    ]
    return mark_cypher(";\n\n".join(queries), context.leak)
