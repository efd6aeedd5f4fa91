"""Rank the targets of one start, and select the rows of each status."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..snapshot.triples import Indices, Mask
from .path_flows import PathFlows
from .scoring import Assessment, RepurposingScorer
from .statuses import PairStatus, StatedPair

MIN_BENEFIT = 0.5
"""A pair with a lower `benefit` is a likely cause."""

_STATUSES = np.array(PairStatus)


class RankedTargets(NamedTuple):
    """The rows of the result, by status and then in order.

    Attributes:
        rows: Indices into the targets.
        statuses: The `PairStatus` of each row, as text.
        ranks: The rank among the candidates, from 1, or 0 for none. A known treatment has the one that it would have.
        assessment: The evidence of each row. That of a known treatment omits its own link.
        totals: The number of targets with each status, before the limit.
    """

    rows: Indices
    statuses: np.ndarray
    ranks: Indices
    assessment: Assessment
    totals: dict[str, int]


def rank_targets(
    paths: PathFlows,
    scorer: RepurposingScorer,
    stated_pairs: Mapping[int, StatedPair],
    top: int,
    *,
    lists_unreached: bool,
) -> RankedTargets:
    """Select the first `top` targets of each status, or all if `top` is 0.

    Args:
        paths: The paths to the targets, which are sorted.
        scorer: The scorer of `paths`.
        stated_pairs: The targets that are joined to the start.
        top: The limit for each status.
        lists_unreached: Whether to list the targets that no path reaches.
    """
    targets = paths.targets
    assessment = scorer.assessment
    statuses = _predict_statuses(assessment)
    is_unjoined = ~np.isin(targets, list(stated_pairs))
    statuses[~is_unjoined] = [stated_pairs[target].status for target in targets[~is_unjoined].tolist()]
    priorities = np.where(statuses == PairStatus.LIKELY_CAUSE, 1 - assessment.benefit, assessment.score)
    # Known treatments are selected by their papers and activity, since a selection by score would flatter the ranking.
    is_stated = ~is_unjoined & (statuses != PairStatus.JOINED)
    priorities[is_stated] = [stated_pairs[target].paper_count for target in targets[is_stated].tolist()]
    order = np.lexsort((-paths.activity[targets].round(6) * is_stated, -priorities))
    listed_statuses = [status for status in PairStatus if lists_unreached or status != PairStatus.NO_PATH]
    rows_by_status = {status.value: order[statuses[order] == status] for status in listed_statuses}
    rows = np.concatenate([status_rows[: top or None] for status_rows in rows_by_status.values()])

    statuses = statuses[rows]
    ranks = np.where(statuses == PairStatus.CANDIDATE, np.arange(1, len(rows) + 1), 0)
    row_assessment = Assessment._make(values[..., rows] for values in assessment)
    max_benefits = np.ones(len(targets))
    max_benefits[~is_unjoined] = [stated_pairs[target].max_benefit for target in targets[~is_unjoined].tolist()]
    np.minimum(row_assessment.benefit, max_benefits[rows], out=row_assessment.benefit)
    controls = np.flatnonzero(statuses == PairStatus.KNOWN)
    for position, held_out in zip(controls, scorer.iterate_held_out(targets[rows[controls]]), strict=True):
        row = rows[position]
        for row_values, values in zip(row_assessment, held_out, strict=True):
            row_values[..., position] = values[..., row]
        is_candidate = _is_candidate(held_out)
        if is_candidate[row]:
            score = held_out.score[row]
            is_better = (held_out.score > score) | (held_out.score == score) & (targets < targets[row])
            ranks[position] = 1 + np.count_nonzero(is_better & is_candidate & is_unjoined)
    totals = {status: len(status_rows) for status, status_rows in rows_by_status.items()}
    return RankedTargets(rows, statuses, ranks, row_assessment, totals)


def _is_candidate(assessment: Assessment) -> Mask:
    return (assessment.score > 0) & (assessment.benefit >= MIN_BENEFIT)


def _predict_statuses(assessment: Assessment) -> np.ndarray:
    """Return the status that each target has if it is not joined to the start."""
    statuses = np.full(len(assessment.score), PairStatus.NO_PATH, _STATUSES.dtype)
    statuses[assessment.flows.any(axis=0) & (assessment.benefit < MIN_BENEFIT)] = PairStatus.LIKELY_CAUSE
    statuses[_is_candidate(assessment)] = PairStatus.CANDIDATE
    return statuses
