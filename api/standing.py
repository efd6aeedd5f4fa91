"""One hypothesis: its rank, the reason for it, and whether it is new."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

lazy import numpy as np

from ..lbd.leakage import LeakMarked
lazy from ..lbd.future_links import find_first_future_days
lazy from ..lbd.hypothesis import describe_path_counts, rank_hypothesis
lazy from ..lbd.snapshot.triples import from_day_number
lazy from .card import describe_ranking_method
lazy from .card_evidence import open_card_evidence
lazy from .card_novelty import PairNovelty
lazy from .closed_discovery import describe_pair
lazy from .query_context import QueryContext
lazy from .rankings import rank_candidates


@dataclass(frozen=True, kw_only=True)
class Standing(LeakMarked):
    """The result of `Workspace.explain`.

    Attributes:
        names: The name of the start and the name of C.
        rank: The rank of C, from 1, or None if it is not a candidate.
        candidates: The number of the start's candidates.
        score: The score of C, or None if it is not a candidate.
        why: Why C has that rank, or is not a candidate.
        reason: The main paths to C in one phrase, of which C is the subject, or None if it is not a candidate.
        novelty: A sentence that says whether the pair is new.
        known: Whether the question counts the pair as known.
        joined_by: The predicates that join the pair, or None.
        joined_by_excluded: The predicates that join it in statements that are left out of the graph, such as those
            of a retracted paper or those that a load filter dropped, or None.
        nearly_known: The description of the pair's novelty mark, or None.
        later: The last day of the publication period of the first paper that stated the pair after the question's
            date, or None. For a paper that has only a year, that is 31 December.
        pubmed: The URL of a PubMed search for the pair.
    """

    names: list[str]
    rank: int | None
    candidates: int
    score: float | None
    why: str
    reason: str | None
    novelty: str
    known: bool
    joined_by: str | None
    joined_by_excluded: str | None
    nearly_known: str | None
    later: date | None
    pubmed: str


def explain_hypothesis(context: QueryContext, start_names: Sequence[str], candidate_name: str) -> Standing:
    """Return the standing of `candidate_name` among the candidates of the start merged from `start_names`."""
    members, (c,) = context.resolve_start_and_candidates(start_names, [candidate_name])
    view = context.view
    pair = describe_pair(context, members, c)
    rank = rank_hypothesis(view, members, c, rank_candidates(view, members), is_known=pair["known"])
    sentences = rank.details
    if rank.rank is not None:
        sentences = [describe_path_counts(view, rank.reason), describe_ranking_method(context, rank)]
        if context.criteria.needs_walk:
            sentences.insert(0, f"It {rank.reason.text}.")
    pair_novelty = PairNovelty(context, members, c)
    with open_card_evidence(context) as evidence:
        evidence.read_pairs(pair_novelty.pairs)
        novelty = pair_novelty.build_novelty(evidence)
    future_days = find_first_future_days(view, np.array(members, np.int32))
    return Standing(
        names=pair["names"],
        rank=rank.rank,
        candidates=rank.candidate_count,
        score=rank.score,
        why=" ".join(sentences),
        reason=None if rank.rank is None else rank.reason.text,
        novelty=novelty.text,
        known=pair["known"],
        joined_by=pair["joined_by"],
        joined_by_excluded=pair["joined_by_excluded"],
        nearly_known=pair["nearly_known"],
        later=from_day_number(future_days[c]),
        pubmed=pair["pubmed"],
        leak=context.leak.notice,
    )
