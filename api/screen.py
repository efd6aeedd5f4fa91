"""Complete a screen: a row for every start and target, whether or not the pair is a candidate."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..corpus.messages import Message, Parameter
from ..lbd import paths
from ..lbd.filtered_links import build_id_mask
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists, Indices
from .query_context import QueryContext

_STATUS_ORDER = ("candidate", "known", "no_path", "unmatched")
_FILTERED_TARGET_REASON = Message(
    "left out by {target_types} or {exclude_types}",
    target_types=Parameter("target_types"),
    exclude_types=Parameter("exclude_types"),
)


def complete_screen(
    context: QueryContext,
    starts: CsrLists,
    start_columns: pd.DataFrame,
    unmatched_starts: Mapping[str, str],
    candidates: Candidates,
    candidate_rows: pd.DataFrame,
) -> pd.DataFrame:
    """Return `candidate_rows` with a row for each other pair of a start and a target, and `status` and `reason`.

    Args:
        context: The question, which has targets.
        starts: The concepts of each matched start.
        start_columns: The columns `start` and `start_name`, with a row for each of `starts`.
        unmatched_starts: The reason why each of the other requested starts is not used.
        candidates: All candidates of `starts`.
        candidate_rows: A row for each of `candidates`.
    """
    targets = np.flatnonzero(build_id_mask(context.snapshot, context.criteria.targets or ()))
    target_rows = _build_target_rows(context, targets)
    is_other_pair = np.ones((starts.row_count, len(target_rows)), bool)
    is_other_pair[candidates.a, np.searchsorted(targets, candidates.c)] = False
    start_indices, target_indices = np.nonzero(is_other_pair)
    other_rows = pd.concat(
        [
            start_columns.iloc[start_indices].reset_index(drop=True),
            target_rows.iloc[target_indices].reset_index(drop=True),
        ],
        axis="columns",
    )
    known_reasons = _describe_known_pairs(context, starts, targets)
    pairs = zip(start_indices.tolist(), target_indices.tolist(), strict=True)
    pair_reasons = pd.Series([known_reasons.get(pair) for pair in pairs], dtype=object)
    is_known = pair_reasons.notna() & (other_rows["status"] == "no_path")
    other_rows = other_rows.assign(
        status=other_rows["status"].mask(is_known, "known"), reason=other_rows["reason"].mask(is_known, pair_reasons)
    )
    parts = [
        candidate_rows.assign(status="candidate", start_index=candidates.a),
        other_rows.assign(start_index=start_indices),
        *(
            target_rows.assign(start_name=text, status="unmatched", start_index=start_index).assign(
                reason=pd.Series([Message("the start is {reason}", reason=reason)] * len(target_rows), dtype=object)
            )
            for start_index, (text, reason) in enumerate(unmatched_starts.items(), starts.row_count)
        ),
    ]
    rows = pd.concat(parts, ignore_index=True)
    status_ranks = rows["status"].map(_STATUS_ORDER.index).to_numpy()
    rows = rows.take(np.lexsort((status_ranks, rows.pop("start_index").to_numpy()))).reset_index(drop=True)
    rows.insert(rows.columns.tolist().index("score"), "status", rows.pop("status"))
    rows.attrs = candidate_rows.attrs
    return rows.astype({"linking_terms": "Int64", "hops": "Int64"})


def _build_target_rows(context: QueryContext, targets: Indices) -> pd.DataFrame:
    """Return id, name, status and reason for `targets` and then the unmatched ones, as if no path led to any."""
    reasons: list[str | None] = [
        None if context.view.target_mask[target] else context.get_exclusion_reason(target) or _FILTERED_TARGET_REASON
        for target in targets.tolist()
    ]
    unmatched_targets = dict(context.criteria.unmatched_targets)
    reasons += unmatched_targets.values()
    return pd.DataFrame(
        {
            "id": pd.array([*context.take_column("id", targets), *[None] * len(unmatched_targets)], "str"),
            "name": pd.array([*context.take_column("name", targets), *unmatched_targets], "str"),
            "status": ["unmatched" if reason else "no_path" for reason in reasons],
            "reason": pd.Series(
                [reason and Message("the target is {reason}", reason=reason) for reason in reasons], dtype=object
            ),
        }
    )


def _describe_known_pairs(context: QueryContext, starts: CsrLists, targets: Indices) -> dict[tuple[int, int], str]:
    """Return what makes each known pair known, by its index into `starts` and its index into the sorted `targets`."""
    view = context.view
    reasons = {}
    for start_index in range(starts.row_count):
        members = starts.get_row(start_index).tolist()
        for target_index in np.flatnonzero(np.isin(targets, members)):
            reasons[start_index, target_index] = "the target is the start"
        target_indices = np.flatnonzero(np.isin(targets, view.find_known_concepts(members)))
        if not len(target_indices):
            continue
        predicate_lists = paths.find_joining_predicates(view, members, targets[target_indices])
        for target_index, predicates in zip(target_indices, predicate_lists, strict=True):
            label = paths.format_predicates(view, predicates) or "a hidden triple"
            reasons[start_index, target_index] = f"joined by {label}"
    return reasons
