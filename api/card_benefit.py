"""Weigh benefit against harm for one pair of a drug and a disease, as `Workspace.repurpose` does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..lbd import paths
from ..lbd.adjacency import build_start_adjacency
from ..lbd.graph_view import GraphView
from ..lbd.hypothesis import describe_rank
from ..lbd.kernels.link_roles import Role
from ..lbd.phrases import format_count
from ..lbd.question import Question
from ..lbd.repurposing.evidence_text import describe_evidence, list_evidence_weights
from ..lbd.repurposing.path_kinds import PathKind
from ..lbd.repurposing.ranking import rank_targets
from ..lbd.repurposing.statuses import PairStatus
from ..lbd.snapshot.triples import CsrLists
from .card_paths import LinkPath
from .card_results import Argument, Benefit, CardPath, Ranking
from .query_context import QueryContext
from .repurposing import ScoredTargets, find_scored_targets

# Between these, `benefit` is too near to 0.5 to propose either a treatment or a cause.
_UNCLEAR_BENEFITS = (0.4, 0.6)
# `benefit` was fitted where drugs have more stated causes than treatments. With fewer than this ratio, it is too high.
_MIN_CAUSE_RATIO = 0.5
_RECORD_SEPARATOR = re.compile(r"; (?=[a-z ]+ [\d,]+ other diseases?$)")
_STATED_VERDICTS = {
    PairStatus.KNOWN: "{drug} is already reported to treat or prevent {disease}.",
    PairStatus.STATED_CAUSE: "{drug} is reported to cause, worsen or mark {disease}.",
    PairStatus.NEGATED: "{drug} is reported not to treat or prevent {disease}.",
}


class _Side(NamedTuple):
    """The evidence for benefit or for harm: its sentence, and one of its paths if it has any."""

    text: str
    links: LinkPath | None


def build_repurposing_question(question: Question) -> Question:
    """Return `question` without the fields that `Workspace.repurpose` decides for itself."""
    return replace(question, direction="either", known=None, pattern=None, ranker=None)


def has_repurposing_paths(question: Question) -> bool:
    """Return whether `question` allows every path that `build_repurposing_question(question)` does."""
    has_same_hops = question.chosen_hops == build_repurposing_question(question).chosen_hops
    return has_same_hops and question.pattern is None and question.chosen_direction == "either"


def assess_pair(context: QueryContext, members: Sequence[int], c: int) -> PairAssessment | None:
    """Return the assessment of the start `members` and the concept `c`, or None unless one is a drug for the other."""
    context = QueryContext(context.services, build_repurposing_question(context.question))
    scored = find_scored_targets(context, members, c)
    return scored and PairAssessment(context, scored, members, c)


class PairAssessment:
    """One row of `Workspace.repurpose`.

    Attributes:
        is_from_drug: Whether the start is the drug.
        ranking: The row's position in the list.
        proposal: What the row proposes, as a sentence, or None if it is neither a treatment nor a cause.
    """

    def __init__(self, context: QueryContext, scored: ScoredTargets, members: Sequence[int], c: int) -> None:
        """Find the row of the concept `c` among the `scored` targets of the start `members`."""
        self._view = context.view
        self._scored = scored
        self._members = members
        self._c = c
        self.is_from_drug = scored.paths.is_from_drug
        *start_names, candidate_name = context.take_column("name", [*members, c])
        self._start_name = " or ".join(start_names)
        names = (self._start_name, candidate_name)
        self._drug, self._disease = names if self.is_from_drug else reversed(names)

        # Each known treatment costs another assessment of all targets, so the others are passed as merely joined.
        stated_pairs = {
            target: pair if target == c else pair._replace(status=PairStatus.JOINED)
            for target, pair in scored.stated_pairs.items()
        }
        ranked = rank_targets(scored.paths, scored.scorer, stated_pairs, 0, lists_unreached=True)
        (positions,) = np.nonzero(scored.paths.targets[ranked.rows] == c)
        (position,) = positions
        self._rows = ranked.rows[positions]
        self._flows = ranked.assessment.flows[:, positions]
        self._status = PairStatus(ranked.statuses[position])
        self._benefit = float(ranked.assessment.benefit[position]) if scored.scorer.has_signed_evidence else None
        self._sides = [self._find_side(is_for_benefit=side) for side in (True, False)]
        self.proposal = self._describe_proposal()
        self.ranking = self._build_ranking(
            int(ranked.ranks[position]),
            ranked.totals[PairStatus.CANDIDATE],
            float(ranked.assessment.score[position]),
            float(ranked.assessment.score[0]),
        )

    @property
    def effect(self) -> tuple[bool, int] | None:
        """`is_from_drug`, and -1 if the row proposes a treatment or 1 if a cause. None if it proposes neither."""
        sign = {PairStatus.CANDIDATE: -1, PairStatus.LIKELY_CAUSE: 1}.get(self._status)
        return (self.is_from_drug, sign) if sign and self.proposal else None

    @property
    def link_paths(self) -> list[LinkPath]:
        """The paths of the evidence for benefit and for harm."""
        return [side.links for side in self._sides if side and side.links]

    @property
    def main_side(self) -> _Side | None:
        """The evidence for harm if the drug is a likely or a stated cause, and else that for benefit."""
        return self._sides[self._status in (PairStatus.LIKELY_CAUSE, PairStatus.STATED_CAUSE)]

    def build_benefit(self, build_path: Callable[[LinkPath], CardPath]) -> Benefit:
        """Return the card's section. `build_path` converts each of `link_paths`."""
        evidence_for, evidence_against = (
            side and Argument(side.text, build_path(side.links) if side.links else None) for side in self._sides
        )
        return Benefit(
            drug=self._drug,
            disease=self._disease,
            status=self._status.value,
            benefit=self._benefit,
            text=self._describe_verdict(),
            caveat=self._describe_bias(),
            ranking=self.ranking,
            evidence_for=evidence_for,
            evidence_against=evidence_against,
        )

    def _describe_proposal(self) -> str | None:
        if self._status in _STATED_VERDICTS:
            return _STATED_VERDICTS[self._status].format(drug=self._drug, disease=self._disease)
        if self._benefit is None or self._status not in (PairStatus.CANDIDATE, PairStatus.LIKELY_CAUSE):
            return None
        if self._benefit < _UNCLEAR_BENEFITS[0]:
            return f"{self._drug} may cause or worsen {self._disease}."
        if self._benefit > _UNCLEAR_BENEFITS[1]:
            return f"{self._drug} may treat {self._disease}."
        return f"{self._drug} may affect {self._disease}, for better or for worse."

    def _describe_verdict(self) -> str:
        if self._benefit is None:
            return "Unknown: no link here says what treats or causes what, so the drug may as well be a cause."
        scale = f"{100 * self._benefit:.0f} on a scale from 0 (harm) to 100 (benefit)"
        if self._status == PairStatus.KNOWN:
            return f"{self.proposal} Without those reports, the other evidence gives {scale}."
        if self._status in _STATED_VERDICTS:
            return f"{self.proposal} That gives {scale}."
        leaning = "is divided"
        if not _UNCLEAR_BENEFITS[0] <= self._benefit <= _UNCLEAR_BENEFITS[1]:
            leaning = f"points to {'benefit' if self._benefit > 0.5 else 'harm'}"
        return f"If {self._drug} affects {self._disease} at all, the evidence {leaning}: {scale}."

    def _describe_bias(self) -> str | None:
        roles = (Role.TREATED_BY, Role.CAUSED_BY) if self.is_from_drug else (Role.TREATS, Role.CAUSES)
        treatment_count, cause_count = (self._scored.paths.target_links.get_matrix(role).nnz for role in roles)
        if self._benefit is None or cause_count >= _MIN_CAUSE_RATIO * treatment_count:
            return None
        return (
            f"The scale runs high here: for the {'diseases' if self.is_from_drug else 'drugs'} in this list, the "
            f"collection reports {format_count(treatment_count, 'treatment')} but only "
            f"{format_count(cause_count, 'adverse effect')}."
        )

    def _build_ranking(self, rank: int, candidate_count: int, score: float, best_score: float) -> Ranking:
        noun = "candidate disease" if self.is_from_drug else "candidate drug"
        if not rank:
            text = f"It is not among the {noun}s for {self._start_name}."
            return Ranking(rank=None, candidates=candidate_count, score=None, relative_score=None, text=text)
        is_known = self._status == PairStatus.KNOWN
        relative_score = min(score / best_score, 1) if candidate_count else 1
        text = describe_rank(rank, candidate_count + is_known, relative_score, noun)
        return Ranking(
            rank=rank,
            candidates=candidate_count,
            score=score,
            relative_score=relative_score,
            text=f"If it were not yet reported: {text[0].lower()}{text[1:]}" if is_known else text,
        )

    def _find_side(self, *, is_for_benefit: bool) -> _Side | None:
        flows = self._scored.paths
        (phrase,) = describe_evidence(
            self._view, flows, self._start_name, self._rows, self._flows, is_for_benefit=is_for_benefit
        )
        if phrase is None:
            return None
        weighted_flows = self._flows[:, 0] * list_evidence_weights(flows, is_for_benefit=is_for_benefit)
        links = self._find_links(flows.kinds[weighted_flows.argmax()]) if weighted_flows.any() else None
        return _Side(f"{self._drug} {_RECORD_SEPARATOR.sub('. It also ', phrase)}.", links)

    def _find_links(self, kind: PathKind) -> LinkPath | None:
        """Return the strongest path of `kind` through its pivot, with the triples that have its roles."""
        view = self._view
        pivots = self._scored.paths.find_pivots(kind, self._rows)
        terms = [int(pivots.concepts[0])]
        if len(kind.roles) == 3:
            resembles_start = (kind.pivot == "drug") == self.is_from_drug
            shared_terms = np.setdiff1d(pivots.shared.get_row(0), [self._c])
            if not len(shared_terms):
                return None
            resembled_end = self._members if resembles_start else [self._c]
            flows = _get_link_weights(view, terms) * _get_link_weights(view, resembled_end)
            shared_term = int(shared_terms[(flows[shared_terms] / view.weights.activity[shared_terms]).argmax()])
            terms.insert(0 if resembles_start else 1, shared_term)
        roles = kind.roles if self.is_from_drug else [role.converse for role in reversed(kind.roles)]
        links = paths.find_path_links(view, self._members, terms, self._c)
        return [self._select_link([link for link in links if link.hop == hop], role) for hop, role in enumerate(roles)]

    def _select_link(self, links: list[paths.PathLink], role: Role) -> paths.PathLink:
        """Return the first of `links` that has a triple with `role`, with that triple only; or else the first."""
        for link in links:
            for triple, paper_count in link.papers.items():
                roles = self._scored.predicate_roles[triple.predicate]
                if role in (roles if triple.is_forward else roles.converse):
                    return link._replace(papers={triple: paper_count})
        return links[0]


def _get_link_weights(view: GraphView, members: Sequence[int]) -> np.ndarray:
    """Return W(members, x) for every concept x."""
    links = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
    return np.bincount(links.neighbours, links.recency_weights, view.concept_count)
