"""Rank one pair among its start's candidates, and explain its rank in plain words."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from .adjacency import build_start_adjacency
from .eligible_terms import compute_expected_terms, count_eligible_terms, counts_every_path
from .filtered_links import build_type_mask
from .graph_view import GraphView
from .phrases import format_count, format_share
from .reasons import Reason, find_reasons
from .results import Candidates
from .snapshot.triples import CsrLists

_STEP_COUNT_NAMES = {2: "two", 3: "three", 4: "four"}
# In a shorter list, the rank says as much as a percentage.
_MIN_PERCENTILE_LENGTH = 100


class HypothesisRank(NamedTuple):
    """The position of C in the ranking of A's candidates.

    Attributes:
        rank: Its rank, from 1, or None if C is not a candidate.
        candidate_count: The length of the ranking.
        score: Its score, or None if C is not a candidate.
        relative_score: That score over the first candidate's, or None if there is no such positive scale.
        details: Sentences on what gave C its score, or on why it is not a candidate.
        reason: The pair's paths.
    """

    rank: int | None
    candidate_count: int
    score: float | None
    relative_score: float | None
    details: list[str]
    reason: Reason


def rank_hypothesis(
    view: GraphView, members: Sequence[int], c: int, candidates: Candidates, *, is_known: bool, top: int = 1
) -> HypothesisRank:
    """Rank the concept `c` among the candidates of a start.

    Args:
        view: The question.
        members: The concepts that are merged into the start.
        c: A concept index.
        candidates: All the start's candidates, best first.
        is_known: Whether the pair is known.
        top: The maximum number of `Reason.long_paths`.
    """
    rows = np.flatnonzero(candidates.c == c)
    # With an infinite score, the linking terms come first, which saves a walk.
    scores = candidates.score[rows] if len(rows) else np.array([np.inf])
    (reason,) = find_reasons(view, members, np.array([c]), scores, top)
    if not len(rows):
        return HypothesisRank(None, len(candidates.c), None, None, [_explain_absence(view, c, is_known)], reason)
    details = list(_iterate_details(view, members, c, reason))
    if view.criteria.ranker_spec.is_trained:
        start = CsrLists.from_lists([members])
        (model_reason,) = view.get_learned_ranker().explain_candidates(start, candidates.take(rows))
        details.append(f"The model's reasons: {model_reason}.")
    score = float(scores[0])
    best_score = float(candidates.score[0])
    relative_score = score / best_score if best_score > 0 and score >= 0 else None
    return HypothesisRank(int(rows[0]) + 1, len(candidates.c), score, relative_score, details, reason)


def describe_rank(rank: int, candidate_count: int, relative_score: float | None, noun: str) -> str:
    """Return a sentence on `rank` among `candidate_count` items, each a `noun`, with the `relative_score`.

    >>> describe_rank(30, 1204, 0.64, "candidate")
    "Ranked 30 of 1,204 candidates, in the top 3%, with 64% of the first one's score."
    """
    parts = [f"Ranked {rank:,} of {format_count(candidate_count, noun)}"]
    if candidate_count >= _MIN_PERCENTILE_LENGTH and 1 < rank <= candidate_count / 2:
        parts.append(f"in the top {ceil(100 * rank / candidate_count)}%")
    if rank > 1 and relative_score is not None:
        parts.append(f"with {format_share(relative_score)} of the first one's score")
    return ", ".join(parts) + "."


def describe_path_counts(view: GraphView, reason: Reason) -> str:
    """Return a sentence that counts the paths of `reason`, by their length."""
    counts = {view.criteria.hops: reason.long_paths.total_count} | {2: len(reason.linking_terms)}
    parts = [
        f"{format_count(count, 'path')} of {_STEP_COUNT_NAMES[hops]} steps"
        for hops, count in sorted(counts.items())
        if count
    ]
    if not parts:
        return "No path that fits this question connects the two."
    return f"The two are connected by {' and '.join(parts)}{' of the chosen shape' if view.criteria.pattern else ''}."


def _explain_absence(view: GraphView, c: int, is_known: bool) -> str:
    criteria = view.criteria
    if is_known:
        cause = "the pair is already reported"
    elif view.target_mask[c]:
        cause = "no path that fits this question reaches it"
    elif not build_type_mask(view.snapshot, criteria.target_types)[c]:
        cause = "it is not one of the kinds of candidate that you chose"
    elif build_type_mask(view.snapshot, criteria.exclude_types or ())[c]:
        cause = "it is of a kind that you left out"
    else:
        cause = "it is not on your list of candidates"
    return f"It has no rank, since {cause}."


def _iterate_details(view: GraphView, members: Sequence[int], c: int, reason: Reason) -> Iterator[str]:
    term_count = len(reason.linking_terms)
    if term_count and reason.long_paths.total_count and reason.three_hop_share is not None:
        share = reason.three_hop_share
        yield f"Those of three steps give {'over 99%' if share >= 0.995 else format_share(share)} of its score."
    if term_count and not view.criteria.has_long_or_signed_pattern:
        yield _describe_overlap(view, members, c, term_count)


def _describe_overlap(view: GraphView, members: Sequence[int], c: int, term_count: int) -> str:
    """Compare the `term_count` linking terms of `c` with its eligible neighbours and, for `fisher`, with chance."""
    start_adjacency = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=False)
    counts = count_eligible_terms(view, start_adjacency)
    degree = int(counts.candidate[c])
    names = view.snapshot.concepts["name"]
    start_name = " or ".join(names[member].as_py() for member in members)
    overlap = f"{names[c].as_py()} is linked to {format_count(degree, 'concept')}"
    if counts_every_path(view):
        overlap += f", and shares {term_count:,} of them with {start_name}"
    else:
        overlap += f" that this question allows, with a path to {start_name} through {term_count:,} of them"
    if view.criteria.ranker != "fisher":
        return f"{overlap}."
    expected_count = _format_mean(compute_expected_terms(view, start_adjacency, c, counts.population))
    # The mean of the hypergeometric distribution that Fisher's test assumes.
    tested_count = _format_mean(counts.start[0] * degree / counts.population)
    text = f"{overlap}, where chance would give {expected_count}."
    if tested_count == expected_count:
        return text
    return f"{text} The score tests it against {tested_count}, as if any two of the links formed a path."


def _format_mean(mean: float) -> str:
    return f"{mean:,.{0 if mean >= 10 else 2}f}"
