"""Assemble the card of one hypothesis."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import get_args

import numpy as np

from ..corpus.errors import QuestionError
from ..corpus.messages import Operation
from ..lbd import paths
from ..lbd.hypothesis import HypothesisRank, describe_path_counts, describe_rank, rank_hypothesis
from ..lbd.reasons import Reason, find_reasons
from .card_benefit import PairAssessment, assess_pair, has_repurposing_paths
from .card_evidence import open_card_evidence
from .card_novelty import PairNovelty
from .card_paths import LinkPath, build_card_path, build_concept, find_objections, find_sign_conflict
from .card_results import HypothesisCard, Novelty, RankedIn, Ranking
from .plain_words import describe_options, read_terms
from .query_context import QueryContext
from .rankings import rank_candidates

# Two hubs have millions of longer paths, so a request for all paths gets this many of those.
_MAX_LONG_PATHS = 20


def build_card(
    context: QueryContext, start_names: Sequence[str], candidate_name: str, top: int, ranked_in: RankedIn
) -> HypothesisCard:
    """Return the result of `Workspace.build_card`, which documents the parameters."""
    validate_ranked_in(ranked_in)
    members, (c,) = context.resolve_start_and_candidates(start_names, [candidate_name])
    view = context.view
    start = build_concept(context, members)
    candidate = build_concept(context, [c])
    pair_novelty = PairNovelty(context, members, c)
    assessment = assess_pair(context, members, c)
    long_path_count = top or _MAX_LONG_PATHS

    if ranked_in == "repurpose":
        assessment = require_assessment(assessment, start.name, candidate.name)
        # With a score of 0, the paths of three hops come first, as they mostly do in that list's reasons.
        (reason,) = find_reasons(view, members, np.array([c]), np.zeros(1), long_path_count)
        ranking = assessment.ranking
        method_text = "This list favours drugs and diseases that resemble those of known treatments."
    else:
        rank = rank_hypothesis(
            view, members, c, rank_candidates(view, members), is_known=pair_novelty.is_known, top=long_path_count
        )
        reason = rank.reason
        ranking = _build_ranking(rank)
        method_text = describe_ranking_method(context, rank)
    reason_text = reason.text and f"{candidate.name} {reason.text}."
    sentences = [describe_path_counts(view, reason), method_text]

    # A card that proposes a treatment or a cause leads with the evidence for that, unless its question excludes it.
    leading_assessment = assessment if has_repurposing_paths(context.question) or ranked_in == "repurpose" else None
    drug_proposal = leading_assessment and leading_assessment.proposal
    link_paths: list[LinkPath] = []
    side = leading_assessment and leading_assessment.main_side
    if side and side.links and (drug_proposal or ranked_in == "repurpose"):
        if ranked_in == "discover" and ranking.rank:
            sentences.append(f"The list of all candidates gives this reason: {reason_text}")
        reason_text = side.text
        link_paths.append(side.links)
    link_paths += _list_link_paths(context, members, c, reason, top, link_paths)
    cited_paths = link_paths + (assessment.link_paths if assessment else [])

    with open_card_evidence(context) as evidence:
        evidence.read_pairs([*pair_novelty.pairs, *((link.source, link.target) for link in chain(*cited_paths))])
        build_path = partial(build_card_path, context, evidence)
        card_paths = list(map(build_path, link_paths))
        novelty = pair_novelty.build_novelty(evidence)
        objections = find_objections(evidence, pair_novelty.direct_pairs, link_paths)
        if conflict := find_sign_conflict(card_paths, leading_assessment.effect if leading_assessment else None):
            objections.append(conflict)
        return HypothesisCard(
            start=start,
            candidate=candidate,
            proposal=drug_proposal or _describe_proposal(start.name, candidate.name, novelty, bool(card_paths)),
            options=describe_options(context.question),
            ranking=ranking,
            reason=reason_text,
            explanation=" ".join(filter(None, sentences)),
            paths=card_paths,
            two_hop_paths=len(reason.linking_terms),
            longer_paths=reason.long_paths.total_count,
            benefit=assessment and assessment.build_benefit(build_path),
            objections=objections,
            novelty=novelty,
            later=pair_novelty.build_later_reports(evidence),
            scores_withheld=context.leak.withholds_scores,
            leak=context.leak.notice,
        )


def validate_ranked_in(ranked_in: str) -> None:
    """Raise QuestionError unless `ranked_in` is a value of `RankedIn`."""
    if ranked_in not in get_args(RankedIn):
        raise QuestionError("ranked_in must be 'discover' or 'repurpose', and not {value!r}.", value=ranked_in)


def require_assessment(assessment: PairAssessment | None, start_name: str, candidate_name: str) -> PairAssessment:
    """Return `assessment`, or raise QuestionError if it is None."""
    if assessment is None:
        raise QuestionError(
            "{repurpose} does not list {candidate} for {start}: under this question, they are not a drug and a "
            "disease.",
            repurpose=Operation("repurpose"),
            candidate=candidate_name,
            start=start_name,
        )
    return assessment


def describe_ranking_method(context: QueryContext, rank: HypothesisRank) -> str:
    """Return the sentences that say how the ranker scored a candidate, or "" if `rank` is of no candidate."""
    if rank.rank is None:
        return ""
    method = read_terms()["rankers"][context.criteria.ranker]
    return " ".join([*rank.details, f"The ranking method is “{method.term}”.", method.explanation])


def _build_ranking(rank: HypothesisRank) -> Ranking:
    if rank.rank is None:
        text = " ".join(rank.details)
    else:
        text = describe_rank(rank.rank, rank.candidate_count, rank.relative_score, "candidate")
    return Ranking(
        rank=rank.rank, candidates=rank.candidate_count, score=rank.score, relative_score=rank.relative_score, text=text
    )


def _list_link_paths(
    context: QueryContext, members: list[int], c: int, reason: Reason, top: int, listed_paths: list[LinkPath]
) -> list[LinkPath]:
    """Return the `top` paths of each length, those of `reason.hops` first, apart from `listed_paths`."""
    term_lists = [[[term] for term in reason.linking_terms[: top or None].tolist()], reason.long_paths.terms.tolist()]
    listed_terms = [[link.source for link in links[1:]] for links in listed_paths]
    return [
        paths.find_main_links(context.view, members, terms, c)
        for terms in chain(*(term_lists if reason.hops == 2 else reversed(term_lists)))
        if terms not in listed_terms
    ]


def _describe_proposal(start_name: str, candidate_name: str, novelty: Novelty, has_paths: bool) -> str:
    if novelty.status == "known":
        return f"A relation between {start_name} and {candidate_name} is already reported."
    if has_paths:
        return f"{candidate_name} may be connected with {start_name}."
    return f"No path that fits this question connects {candidate_name} with {start_name}."
