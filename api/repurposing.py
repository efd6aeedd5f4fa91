"""Drug repurposing: decide what the start is, rank its targets, and build the result's columns and warnings."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..corpus.errors import QuestionError
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.predicate_classes import USER_FILE_NAME, read_predicate_classes
from ..corpus.semantic_types import LABELS, UNGROUPED
from ..lbd import novelty
from ..lbd.kernels.link_roles import Role
from ..lbd.phrases import describe_cutoff
from ..lbd.question import Question
from ..lbd.repurposing.concept_kinds import ConceptKinds, classify_concepts
from ..lbd.repurposing.evidence_text import describe_evidence
from ..lbd.repurposing.path_flows import PathFlows
from ..lbd.repurposing.predicate_roles import find_predicate_roles
from ..lbd.repurposing.ranking import RankedTargets, rank_targets
from ..lbd.repurposing.role_links import build_role_filter
from ..lbd.repurposing.scoring import RepurposingScorer
from ..lbd.repurposing.statuses import PairStatus, StatedPair, find_stated_pairs
from ..lbd.results import Candidates
from ..lbd.snapshot.model import Snapshot
from ..lbd.snapshot.triples import CsrLists, Indices, Mask
from .leak_notices import mark_frame
from .open_discovery import OpenDiscovery
from .query_context import QueryContext
from .view_cache import ViewCache

log = logging.getLogger(__name__)

# The fields of a question that repurposing decides for itself, each with the values that agree with it.
_FIXED_FIELDS = {"direction": (None, "either"), "known": (None, "any"), "pattern": (None,), "ranker": (None,)}


class ClassifiedConcepts(NamedTuple):
    """The roles of a question's predicates, and the kinds of its concepts."""

    predicate_roles: dict[str, Role]
    kinds: ConceptKinds


class ScoredTargets(NamedTuple):
    """The evidence for every target of one start."""

    predicate_roles: dict[str, Role]
    paths: PathFlows
    scorer: RepurposingScorer
    stated_pairs: dict[int, StatedPair]


_CLASSIFICATIONS = ViewCache[ConceptKinds](max_size=4)
# The links of a hub's neighbours can be most of the graph, so only the last start is kept, for its cards.
_SCORED_TARGETS = ViewCache[ScoredTargets](max_size=1)


def classify_question_concepts(context: QueryContext) -> ClassifiedConcepts:
    """Return which concepts are drugs and which are diseases, as of the date of `context`."""
    view = context.view
    classes = read_predicate_classes(context.services.directory.path)
    predicate_roles = find_predicate_roles(context.snapshot.predicates, context.criteria, classes)
    key = tuple(predicate_roles.items())
    kinds = _CLASSIFICATIONS.get_result(view, key, lambda: classify_concepts(view, predicate_roles))
    return ClassifiedConcepts(predicate_roles, kinds)


def score_targets(context: QueryContext, members: Sequence[int], *, is_from_drug: bool) -> ScoredTargets:
    """Assess the diseases for the drug `members` if `is_from_drug`, and else the drugs for the disease `members`."""
    view = context.view
    predicate_roles, kinds = classify_question_concepts(context)
    start = np.array(members, np.int32)
    targets = np.setdiff1d(np.flatnonzero(_build_target_mask(context, kinds, is_from_drug=is_from_drug)), start)
    paths = PathFlows(view, build_role_filter(view, predicate_roles, kinds), start, targets, is_from_drug=is_from_drug)
    stated_pairs = find_stated_pairs(view, predicate_roles, start, targets, is_from_drug=is_from_drug)
    return ScoredTargets(predicate_roles, paths, RepurposingScorer(view, paths, start), stated_pairs)


def find_scored_targets(context: QueryContext, members: Sequence[int], c: int) -> ScoredTargets | None:
    """Return the targets of the start `members` if it and the concept `c` are a drug and a disease, and else None."""
    if not _may_include_chemical(context.snapshot, [*members, c]):
        return None
    kinds = classify_question_concepts(context).kinds
    has_targets = context.criteria.targets is not None
    start = list(members)
    is_from_drug = bool(_build_drug_start_mask(kinds, has_targets=has_targets)[start].all())
    is_pair = kinds.is_disease[c] if is_from_drug else kinds.is_disease[start].all() and kinds.is_chemical[c]
    is_listed = _build_target_mask(context, kinds, is_from_drug=is_from_drug)[c]
    if not (is_pair and is_listed and (kinds.can_tell_drugs or has_targets)):
        return None
    return _get_scored_targets(context, members, is_from_drug=is_from_drug)


def list_repurposing_rows(context: QueryContext, names: Sequence[str], top: int, *, subtypes: bool) -> pd.DataFrame:
    """Return the result of `Workspace.repurpose`, which documents the parameters."""
    _validate_question(context.question)
    if not names:
        raise QuestionError("Name a disease or a drug to start from.")
    members = OpenDiscovery(context, names, each=False, subtypes=subtypes, skip_unmatched=False).starts.indices
    kinds = classify_question_concepts(context).kinds
    has_targets = context.criteria.targets is not None
    if not (kinds.can_tell_drugs or has_targets):
        raise _create_no_drugs_error(context)
    named_starts = list(dict.fromkeys(context.resolve_endpoints(names)))
    is_from_drug = _is_drug_start(context, kinds, named_starts)
    predicate_roles, paths, scorer, stated_pairs = _get_scored_targets(
        context, members.tolist(), is_from_drug=is_from_drug
    )
    targets = paths.targets
    ranked = rank_targets(paths, scorer, stated_pairs, top, lists_unreached=has_targets)

    start_names = context.take_column("name", named_starts).tolist()
    frame = _build_frame(context, paths, " or ".join(start_names), ranked, stated_pairs)
    frame = frame.join(_build_mark_columns(context, members, targets[ranked.rows], stated_pairs))
    frame.insert(0, "start", ", ".join(context.take_column("id", named_starts)))
    if not ranked.totals[PairStatus.CANDIDATE]:
        log.warning(
            "No candidates. Each %s that the filters allow is linked to %s already, or has no path that "
            "suggests a treatment rather than a cause.",
            "disease" if is_from_drug else "drug",
            " or ".join(context.take_column("name", named_starts)),
        )
    _warn_about_omitted_causes(context, predicate_roles)
    if len(frame) and not scorer.has_signed_evidence:
        log.warning("Benefit is unknown: no link here says what treats or causes what, so a candidate may be a cause.")
        frame["benefit"] = np.nan
    frame.attrs = {
        "start_names": start_names,
        "lists": "diseases" if is_from_drug else "drugs",
        "totals": ranked.totals,
        "unmatched": dict(context.criteria.unmatched_targets),
    }
    return mark_frame(frame, context.leak)


def _get_scored_targets(context: QueryContext, members: Sequence[int], *, is_from_drug: bool) -> ScoredTargets:
    """Return the result of `score_targets`, from the cache."""
    predicate_roles = classify_question_concepts(context).predicate_roles
    key = (frozenset(members), is_from_drug, tuple(predicate_roles.items()))
    return _SCORED_TARGETS.get_result(
        context.view, key, lambda: score_targets(context, members, is_from_drug=is_from_drug)
    )


def _may_include_chemical(snapshot: Snapshot, concepts: list[int]) -> bool:
    """Return whether `classify_concepts`, which reads all triples, could find a chemical among `concepts`."""
    if any(LABELS[group] in ("Chemical", UNGROUPED) for group in snapshot.groups[concepts]):
        return True
    return "mesh_drug" in snapshot.concepts.column_names and any(
        snapshot.concepts["mesh_drug"].take(concepts).to_pylist()
    )


def _build_target_mask(context: QueryContext, kinds: ConceptKinds, *, is_from_drug: bool) -> Mask:
    if context.criteria.targets is not None:
        return context.view.target_mask
    return context.view.target_mask & (kinds.is_indication if is_from_drug else kinds.is_drug)


def _build_drug_start_mask(kinds: ConceptKinds, *, has_targets: bool) -> Mask:
    """Return whether each concept is accepted as a drug to start from."""
    return kinds.is_drug | (kinds.is_chemical if has_targets else kinds.is_xenobiotic)


def _validate_question(question: Question) -> None:
    for name, allowed_values in _FIXED_FIELDS.items():
        if getattr(question, name) not in allowed_values:
            raise QuestionError(
                "{repurpose} has its own paths, ranking and statuses, so {parameter} does not apply. "
                "Leave it out, or use {discover}.",
                repurpose=Operation("repurpose"),
                parameter=Parameter(name),
                discover=Operation("discover"),
            )


def _create_no_drugs_error(context: QueryContext) -> QuestionError:
    return QuestionError(
        "Nothing here says which concepts are drugs: no statement{period} says that one concept treats or prevents "
        "another, and MeSH's pharmacological actions are not loaded. Add MeSH's XML files with {load}, list the "
        "drugs in {targets}, or name your treatment predicates in the workspace's {file_name}.",
        period=f" before {describe_cutoff(context.criteria.before)}" if context.criteria.before else "",
        load=Operation("load"),
        targets=Parameter("targets"),
        file_name=USER_FILE_NAME,
    )


def _is_drug_start(context: QueryContext, kinds: ConceptKinds, starts: list[int]) -> bool:
    """Return whether `starts` are drugs, rather than diseases. Raise QuestionError if they are not all of one kind."""
    names = context.take_column("name", starts).tolist()
    is_accepted = _build_drug_start_mask(kinds, has_targets=context.criteria.targets is not None)
    for start, name in zip(starts, names, strict=True):
        if kinds.is_disease[start] or kinds.is_drug[start]:
            continue
        if not is_accepted[start]:
            advice = Message(" To try it as a drug, list diseases in {targets}.", targets=Parameter("targets"))
            raise QuestionError(
                "'{name}' is neither a disease nor a drug, by its types and by how the corpus uses it. "
                "{discover} starts from any concept.{advice}",
                name=name,
                discover=Operation("discover"),
                advice=advice if kinds.is_chemical[start] else "",
            )
        log.warning("'%s' is taken for a drug, although nothing in this workspace marks it as one.", name)
    is_disease = kinds.is_disease[starts]
    if is_disease.any() and not is_disease.all():
        raise QuestionError(
            "'{disease}' is a disease and '{drug}' is a drug. Several starts are merged, so they must be of one kind.",
            disease=names[is_disease.argmax()],
            drug=names[is_disease.argmin()],
        )
    return not is_disease.any()


def _build_frame(
    context: QueryContext, paths: PathFlows, start_name: str, ranked: RankedTargets, stated_pairs: dict[int, StatedPair]
) -> pd.DataFrame:
    concepts = paths.targets[ranked.rows]
    assessment = ranked.assessment
    evidence_for, evidence_against = (
        pd.Series(
            describe_evidence(context.view, paths, start_name, ranked.rows, assessment.flows, is_for_benefit=side),
            dtype="str",
        )
        for side in (True, False)
    )
    statements = [stated_pairs[concept].description if concept in stated_pairs else None for concept in concepts]
    harm_reasons = evidence_against.fillna("the disease has more stated causes than treatments")
    reasons = evidence_for.mask(ranked.statuses == PairStatus.LIKELY_CAUSE, harm_reasons)
    reasons = reasons.mask(ranked.statuses == PairStatus.NO_PATH, "no path suggests a treatment")
    columns = {
        "id": context.take_column("id", concepts),
        "name": context.take_column("name", concepts),
        "status": pd.Series(ranked.statuses, dtype="str"),
        "rank": pd.Series(ranked.ranks, dtype="Int64").mask(ranked.ranks == 0),
        "score": assessment.score,
        "benefit": assessment.benefit,
        "reason": pd.Series(statements, dtype="str").fillna(reasons),
        "evidence_for": evidence_for,
        "evidence_against": evidence_against,
    }
    return pd.DataFrame(columns)


def _build_mark_columns(
    context: QueryContext, members: Indices, concepts: Indices, stated_pairs: dict[int, StatedPair]
) -> pd.DataFrame:
    """Return the novelty marks of those of `concepts` that are not joined to the start, indexed by their row."""
    rows = np.flatnonzero(~np.isin(concepts, list(stated_pairs)))
    zeros = np.zeros(len(rows), np.int32)
    candidates = Candidates(a=zeros, c=concepts[rows], score=zeros, linking_terms=zeros)
    causes = novelty.find_causes(context.view, CsrLists.from_lists([members]), candidates)
    return novelty.build_mark_columns(context.view, candidates.c, causes).set_axis(rows)


def _warn_about_omitted_causes(context: QueryContext, predicate_roles: dict[str, Role]) -> None:
    cause_predicates = [name for name in context.snapshot.predicates if Role.CAUSES in predicate_roles[name]]
    if omitted_predicates := [name for name in cause_predicates if name not in context.criteria.predicates]:
        log.warning(
            Message(
                "{predicates} leaves out evidence of harm ({names}), so benefit is overstated.",
                predicates=Parameter("predicates"),
                names=", ".join(omitted_predicates),
            )
        )
