"""The status of a pair of a drug and a disease, and what the triples that join the two state."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...corpus.identifiers import NEGATION_PREFIX, format_paper_count
from ..graph_view import GraphView
from ..kernels.link_roles import Role
from ..snapshot.triples import Indices, get_row_entries


class PairStatus(StrEnum):
    """The values of the column `status`, in the order of the rows."""

    CANDIDATE = "candidate"
    KNOWN = "known"
    JOINED = "joined"
    LIKELY_CAUSE = "likely_cause"
    STATED_CAUSE = "stated_cause"
    NEGATED = "negated"
    NO_PATH = "no_path"


class StatedPair(NamedTuple):
    """What the corpus states of a drug and a disease.

    Attributes:
        status: KNOWN, STATED_CAUSE, NEGATED or JOINED.
        paper_count: The sum of the papers of the triples that have `status`.
        description: The predicates, with their papers.
        max_benefit: For a stated cause or a negated treatment, the smoothed share of papers that state a treatment,
            which is less than 0.5. Otherwise 1.
    """

    status: PairStatus
    paper_count: int
    description: str
    max_benefit: float = 1


_PRECEDENCE = (PairStatus.KNOWN, PairStatus.STATED_CAUSE, PairStatus.NEGATED, PairStatus.JOINED)
_EXCLUDED_PAIR = StatedPair(PairStatus.JOINED, 0, "joined by a statement that is hidden, retracted or filtered out")


def find_stated_pairs(
    view: GraphView, predicate_roles: Mapping[str, Role], members: Indices, targets: Indices, *, is_from_drug: bool
) -> dict[int, StatedPair]:
    """Return each of `targets` that is joined to the start `members`, whether or not by a link of `view`.

    Where triples disagree, the treatment, cause or negated treatment with the most papers decides. A tie goes to the
    first of those three.
    """
    snapshot = view.snapshot
    index = snapshot.index
    triples = snapshot.triples
    entries = get_row_entries(index.concept_indptr, members)
    triple_indices = get_row_entries(index.pair_indptr, index.pair[entries[np.isin(index.neighbour[entries], targets)]])
    triple_indices = triple_indices[~np.isin(triple_indices, view.hidden_triples)]
    statements = get_row_entries(index.triple_indptr, triple_indices)
    statement_triples = np.repeat(triple_indices, triples.support[triple_indices])
    is_earlier = triples.statements.first_day[statements] < view.cutoff_day
    statements = statements[is_earlier]
    statement_triples = statement_triples[is_earlier]
    is_from_start = np.isin(triples.subject[statement_triples], members)
    columns = [
        np.where(is_from_start, triples.object[statement_triples], triples.subject[statement_triples]),
        triples.predicate[statement_triples],
        is_from_start == is_from_drug,
        snapshot.is_anonymous(statements),
        triples.statements.paper[statements],
    ]
    # A paper that states a triple of several members counts once.
    distinct_papers = np.unique(np.column_stack(columns), axis=0)
    keys, counts = np.unique(distinct_papers[:, :-1], axis=0, return_counts=True)

    paper_counts = defaultdict(lambda: defaultdict(Counter))
    for (target, predicate, is_drug_subject, is_anonymous), count in zip(keys.tolist(), counts.tolist(), strict=True):
        paper_counts[target][snapshot.predicates[predicate], bool(is_drug_subject)][bool(is_anonymous)] = count
    known_targets = np.intersect1d(view.find_known_concepts(members.tolist()), targets)
    return dict.fromkeys(known_targets.tolist(), _EXCLUDED_PAIR) | {
        target: _summarize_triples(target_counts, predicate_roles) for target, target_counts in paper_counts.items()
    }


def _summarize_triples(
    paper_counts: Mapping[tuple[str, bool], Counter[bool]], predicate_roles: Mapping[str, Role]
) -> StatedPair:
    """Summarize one pair. A key of `paper_counts` is a predicate and whether the drug is its subject."""
    claims = []
    for (predicate, is_drug_subject), counts in paper_counts.items():
        roles = predicate_roles[predicate.removeprefix(NEGATION_PREFIX)]
        status = _classify_triple(predicate, roles if is_drug_subject else roles.converse)
        label = predicate if is_drug_subject or roles == roles.converse else f"←{predicate}"
        if counts[False]:
            label += f" ({format_paper_count(counts[False], counts[True])})"
        claims.append(StatedPair(status, counts.total(), label))
    claims.sort(
        key=lambda claim: (
            claim.status == PairStatus.JOINED,
            -claim.paper_count,
            _PRECEDENCE.index(claim.status),
            claim,
        )
    )
    status = claims[0].status
    description = "stated as " + ", ".join(claim.description for claim in claims)
    paper_count = sum(claim.paper_count for claim in claims if claim.status == status)
    if status in (PairStatus.KNOWN, PairStatus.JOINED):
        return StatedPair(status, paper_count, description)
    treatment_count = max((claim.paper_count for claim in claims if claim.status == PairStatus.KNOWN), default=0)
    return StatedPair(status, paper_count, description, (treatment_count + 0.5) / (treatment_count + paper_count + 1))


def _classify_triple(predicate: str, roles: Role) -> PairStatus:
    """Return the status of a triple, whose affirmative form has `roles` from the drug to the disease."""
    if predicate.startswith(NEGATION_PREFIX):
        return PairStatus.NEGATED if Role.TREATS in roles else PairStatus.JOINED
    if Role.TREATS in roles:
        return PairStatus.KNOWN
    return PairStatus.STATED_CAUSE if Role.CAUSES in roles else PairStatus.JOINED
