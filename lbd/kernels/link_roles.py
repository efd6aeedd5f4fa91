"""Classify triples by what their predicate says of each end, for drug repurposing."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import FirstDates, PairIndex
from .link_filter import LinkFilter, count_link_papers


class Role(IntFlag):
    """What the links from a concept x to a concept y state. A pair can have several roles.

    TREATS and CAUSES lead from a chemical to a disease. RAISES or LOWERS is the sign that most papers give, between
    any two concepts. LINKED is any link of a pair in which neither concept treats or causes the other.
    """

    TREATS = 1
    CAUSES = 2
    RAISES = 4
    LOWERS = 8
    TREATED_BY = 16
    CAUSED_BY = 32
    RAISED_BY = 64
    LOWERED_BY = 128
    LINKED = 256

    @property
    def converse(self) -> Role:
        """The same roles from y to x."""
        return Role(self & Role.LINKED | (self & 15) << 4 | self >> 4 & 15)


class Usage(IntEnum):
    """What a triple says of one of its concepts."""

    OTHER = 0
    TREATMENT = 1
    TREATED = 2
    ENDOGENOUS = 3
    CLASS_MEMBER = 4
    CLASS = 5


class RoleFilter(NamedTuple):
    """The inputs that decide the roles of a pair.

    Attributes:
        roles_by_kind: Shape (kinds,). The roles of a triple of each `PairIndex.kind`, from the pair's low concept.
        is_chemical: Shape (concepts,). Whether each concept can treat or cause a disease.
        is_disease: Shape (concepts,).
        pair_weights: Shape (pairs,). `LinkWeights.pair`.
    """

    roles_by_kind: np.ndarray
    is_chemical: np.ndarray
    is_disease: np.ndarray
    pair_weights: np.ndarray


class RoleEntries(NamedTuple):
    """The neighbours of selected concepts in CSR form. Each array but `indptr` has shape (entries,).

    Attributes:
        indptr: Shape (rows + 1,). The range of each row's entries.
        neighbours: The concept y.
        roles: The bits of `Role`, or 0 if the pair is not linked.
        weights: W(x, y).
        treatment_shares: The share of treatments in the papers that state a treatment or a cause.
    """

    indptr: np.ndarray
    neighbours: np.ndarray
    roles: np.ndarray
    weights: np.ndarray
    treatment_shares: np.ndarray


# Numba reads plain integers as constants, but not the members of an IntFlag.
_TREATMENT_ROLES = int(Role.TREATS | Role.TREATED_BY)
_CAUSE_ROLES = int(Role.CAUSES | Role.CAUSED_BY)
_CHEMICAL_ROLES = int(Role.TREATS | Role.CAUSES)
_DISEASE_ROLES = int(Role.TREATED_BY | Role.CAUSED_BY)
_RAISES_ROLE = int(Role.RAISES)
_LOWERS_ROLE = int(Role.LOWERS)
_RAISED_BY_ROLE = int(Role.RAISED_BY)
_LOWERED_BY_ROLE = int(Role.LOWERED_BY)
_SIGN_ROLES = _RAISES_ROLE | _LOWERS_ROLE | _RAISED_BY_ROLE | _LOWERED_BY_ROLE
_LINKED_ROLE = int(Role.LINKED)
_OTHER_USAGE = int(Usage.OTHER)
_TREATMENT_USAGE = int(Usage.TREATMENT)


@compile_inline
def _get_sign(roles: int, positive_role: int, negative_role: int) -> int:
    return int(roles & positive_role != 0) - int(roles & negative_role != 0)


@compile_kernel
def gather_roles(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    role_filter: RoleFilter,
    concepts: np.ndarray,
    rows: tuple[int, int],
    entries: RoleEntries,
) -> None:
    """Write to `entries` all neighbours in `index` of the `concepts` in the range `rows`."""
    for row in range(rows[0], rows[1]):
        concept = concepts[row]
        position = entries.indptr[row]
        for entry in range(index.concept_indptr[concept], index.concept_indptr[concept + 1]):
            neighbour = index.neighbour[entry]
            pair = index.pair[entry]
            allowed_roles = _SIGN_ROLES
            allowed_roles |= _CHEMICAL_ROLES * (role_filter.is_chemical[concept] & role_filter.is_disease[neighbour])
            allowed_roles |= _DISEASE_ROLES * (role_filter.is_disease[concept] & role_filter.is_chemical[neighbour])
            roles = 0
            treatment_papers = 0
            cause_papers = 0
            forward_balance = 0
            backward_balance = 0
            for triple in range(index.pair_indptr[pair], index.pair_indptr[pair + 1]):
                paper_count = count_link_papers(index, first_dates, filters, triple)
                # The lowest bit of a kind swaps its subject and its object.
                triple_roles = role_filter.roles_by_kind[index.kind[triple] ^ (concept > neighbour)] & allowed_roles
                roles |= (triple_roles & ~_SIGN_ROLES) * (paper_count > 0)
                forward_balance += paper_count * _get_sign(triple_roles, _RAISES_ROLE, _LOWERS_ROLE)
                backward_balance += paper_count * _get_sign(triple_roles, _RAISED_BY_ROLE, _LOWERED_BY_ROLE)
                treatment_papers += paper_count * (triple_roles & _TREATMENT_ROLES != 0)
                cause_papers += paper_count * (triple_roles & _CAUSE_ROLES != 0)
            roles |= _RAISES_ROLE * (forward_balance > 0) | _LOWERS_ROLE * (forward_balance < 0)
            roles |= _RAISED_BY_ROLE * (backward_balance > 0) | _LOWERED_BY_ROLE * (backward_balance < 0)
            roles |= _LINKED_ROLE * (treatment_papers + cause_papers == 0)
            entries.neighbours[position] = neighbour
            entries.weights[position] = role_filter.pair_weights[pair]
            entries.roles[position] = roles * (role_filter.pair_weights[pair] > 0)
            entries.treatment_shares[position] = treatment_papers / max(treatment_papers + cause_papers, 1)
            position += 1


@compile_inline
def _correct_usage(usage: int, is_other_end_molecule: bool) -> np.uint64:
    is_inhibition = (usage == _TREATMENT_USAGE) & is_other_end_molecule
    return np.uint64(usage + (_OTHER_USAGE - _TREATMENT_USAGE) * is_inhibition)


@compile_kernel
def count_usages(
    ends: tuple[np.ndarray, np.ndarray],
    predicates: np.ndarray,
    is_counted: np.ndarray,
    usages: np.ndarray,
    is_molecule: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add triples to the counts of their subjects and objects.

    Args:
        ends: The subjects and the objects, each with shape (triples,).
        predicates: Shape (triples,).
        is_counted: Shape (triples,). Whether to add each triple.
        usages: Shape (predicates, 2). The `Usage` of a subject and of an object.
        is_molecule: Shape (concepts,). A molecule cannot be treated, so such a triple is an inhibition.
        counts: Updated in place, with shape (concepts, usages).
    """
    subjects, objects = ends
    for triple in range(np.uint64(len(predicates))):
        subject = np.uint64(subjects[triple])
        object_ = np.uint64(objects[triple])
        subject_usage = usages[np.uint64(predicates[triple]), 0]
        object_usage = usages[np.uint64(predicates[triple]), 1]
        counts[subject, _correct_usage(subject_usage, is_molecule[object_])] += is_counted[triple]
        counts[object_, _correct_usage(object_usage, is_molecule[subject])] += is_counted[triple]
