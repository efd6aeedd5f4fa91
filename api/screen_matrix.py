"""Screen two pasted lists, and rank each pair among all candidates of its start."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..corpus.errors import QuestionError
from ..lbd.engines import sparse
from ..lbd.leakage import LeakMarked
from ..lbd.question import Question
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists
from .leak_notices import mark_frame
from .mark_descriptions import why_marked
from .name_lists import NameList, match_name_list
from .open_discovery import OpenDiscovery
from .query_context import QueryContext
from .screen import complete_screen
from .services import WorkspaceServices

MAX_PAIR_COUNT = 10_000

_UNMATCHED_PHRASES = {
    "not_found": "not in the corpus",
    "ambiguous": "the name of several concepts",
    "hidden": "hidden",
    "generic": "a generic concept",
}


@dataclass(frozen=True)
class Screen(LeakMarked):
    """The result of `Tasks.screen`.

    Attributes:
        starts: The list of starts.
        targets: The list of targets.
        pairs: The rows of `Workspace.discover` with `all_pairs`, and for a candidate: its `rank` among all `candidates`
            of its start, and `nearly_known`, which describes its mark. It is empty if a list has no concept.
    """

    starts: NameList
    targets: NameList
    pairs: pd.DataFrame


def screen_name_lists(services: WorkspaceServices, start_text: str, target_text: str, question: Question) -> Screen:
    """Return the result of `Tasks.screen`. Raises QuestionError if there are more than MAX_PAIR_COUNT pairs."""
    open_context = QueryContext(services, replace(question, targets=None))
    starts = match_name_list(open_context, start_text)
    targets = match_name_list(open_context, target_text)
    start_count, target_count = (len(names.concepts) + len(names.unmatched) for names in (starts, targets))
    if start_count * target_count > MAX_PAIR_COUNT:
        raise QuestionError(
            "{start_count:,} by {target_count:,} names are more than the limit of {limit:,} pairs. Shorten a list.",
            start_count=start_count,
            target_count=target_count,
            limit=MAX_PAIR_COUNT,
        )
    if not (starts.concepts and targets.concepts):
        return Screen(starts, targets, pd.DataFrame())

    context = QueryContext(services, replace(question, targets=[concept["id"] for concept in targets.concepts]))
    context.criteria = replace(context.criteria, unmatched_targets=tuple(_describe_unmatched(targets).items()))
    start_ids = [concept["id"] for concept in starts.concepts]
    discovery = OpenDiscovery(context, start_ids, each=True, subtypes=False, skip_unmatched=False)
    candidates, ranks, candidate_counts = _rank_targets(context, discovery.starts)
    candidate_rows = discovery.build_frame(candidates, describes_paths=False)
    candidate_rows = candidate_rows.assign(
        rank=pd.array(ranks, "Int64"),
        candidates=pd.array(candidate_counts[candidates.a], "Int64"),
        nearly_known=why_marked(candidate_rows),
    )
    start_columns = pd.DataFrame(starts.concepts).set_axis(["start", "start_name"], axis="columns")
    pairs = complete_screen(
        context, discovery.starts, start_columns, _describe_unmatched(starts), candidates, candidate_rows
    )
    return Screen(starts, targets, mark_frame(pairs, context.leak), leak=context.leak.notice)


def _rank_targets(context: QueryContext, starts: CsrLists) -> tuple[Candidates, np.ndarray, np.ndarray]:
    """Return the candidates that are targets, their one-based ranks among all candidates, and each start's total."""
    blocks = []
    ranks = [np.zeros(0, np.int64)]
    candidate_counts = np.zeros(starts.row_count, np.int64)
    for block in sparse.iterate_candidates(context.view.replace_criteria(targets=None), starts, 0):
        is_target = context.view.target_mask[block.c]
        blocks.append(block.take(is_target))
        ranks.append(block.compute_ranks()[is_target] + 1)
        candidate_counts += np.bincount(block.a, minlength=starts.row_count)
    return Candidates.concatenate(blocks), np.concatenate(ranks), candidate_counts


def _describe_unmatched(names: NameList) -> dict[str, str]:
    return {name.text: _UNMATCHED_PHRASES[name.reason] for name in names.unmatched}
