"""Tell drugs and diseases from other concepts, by MeSH, by their types and by the triples before the cut-off."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ...corpus.semantic_types import LABELS, UNGROUPED
from ...corpus.vocabularies import DRUG_TYPE
from ..filtered_links import build_type_mask
from ..graph_view import GraphView
from ..kernels import link_roles
from ..kernels.link_roles import Role, Usage
from ..snapshot.model import Snapshot
from ..snapshot.triples import Mask

MIN_TREATMENT_SHARE = 0.1
"""The share of a chemical's triples that must be treatments for it to count as a drug."""
MIN_ENDOGENOUS_TREATMENT_SHARE = 0.2
"""The same for a substance of the body."""

# A substance is endogenous if it has this many triples that say so for each treatment.
_MIN_ENDOGENOUS_RATIO = 1 / 3
_MIN_CLASS_MEMBERS = 2
_MESH_DRUG_COLUMN = "mesh_drug"
_DISEASE_TYPES = ("dsyn", "neop", "mobd", "cgab", "acab", "anab", "inpo", "patf", "sosy")
_POPULATION_TYPES = ("aggp", "famg", "podg", "popg")
_ENDOGENOUS_TYPES = ("bacs", "elii", "rcpt")
_CLASS_TYPES = ("chvf", "chvs")
# UMLS gives a named substance a type for its structure, and a class such as Diuretics only a type for its function.
_STRUCTURE_TYPES = ("aapp", "carb", "clnd", "eico", "elii", "inch", "lipd", "nnon", "opco", "orch", "strd")
# MeSH and UMLS name a class in the plural. The endings of sirolimus, cannabis and chlorpyrifos are no plurals.
_PLURAL_NAME_PATTERN = r"(?i)[a-z]{2}([b-hj-np-rtv-y]|[^fh]o)s(,|$)"
# The usages of a subject and of an object.
_USAGES_BY_PREDICATE = {
    "PART_OF": (Usage.ENDOGENOUS, Usage.OTHER),
    "PRODUCES": (Usage.OTHER, Usage.ENDOGENOUS),
    "ISA": (Usage.CLASS_MEMBER, Usage.CLASS),
}


class ConceptKinds(NamedTuple):
    """What each concept is. Each mask has shape (concepts,).

    Attributes:
        is_disease: Whether it is a disorder.
        is_indication: Whether it is a disorder other than a mere finding or an experimental model.
        is_chemical: Whether it is a chemical, or has no semantic type and is no disease.
        is_drug: Whether it is a chemical that MeSH gives a drug's action or, if MeSH cannot tell, that is used as one.
        is_xenobiotic: Whether it is a chemical with no sign of being a class, a gene product or part of the body.
        can_tell_drugs: Whether any triple states a treatment, or MeSH's pharmacological actions are loaded.
    """

    is_disease: Mask
    is_indication: Mask
    is_chemical: Mask
    is_drug: Mask
    is_xenobiotic: Mask
    can_tell_drugs: bool


def classify_concepts(view: GraphView, predicate_roles: Mapping[str, Role]) -> ConceptKinds:
    """Return the kinds of the concepts of `view`, of whose filters only the cut-off and hidden triples apply.

    `predicate_roles` is the result of `find_predicate_roles`.
    """
    snapshot = view.snapshot
    counts = _count_usages(view, predicate_roles)
    treatment_counts = counts[:, Usage.TREATMENT]
    is_untyped = _build_group_mask(snapshot, UNGROUPED)
    has_disease_type = build_type_mask(snapshot, _DISEASE_TYPES)
    # A concept with types of several groups can be a disease outside the group of disorders.
    is_disease = counts[:, Usage.TREATED] > treatment_counts
    is_disease &= is_untyped | has_disease_type & ~build_type_mask(snapshot, _POPULATION_TYPES)
    is_disease |= _build_group_mask(snapshot, "Disorder")
    is_mesh_drug, is_in_mesh = _read_mesh_marks(snapshot)
    is_chemical = (is_untyped | is_mesh_drug | _build_group_mask(snapshot, "Chemical")) & ~is_disease

    is_substance = is_chemical & ~_find_classes(snapshot, counts, is_chemical)
    is_endogenous = build_type_mask(snapshot, _ENDOGENOUS_TYPES)
    is_endogenous |= counts[:, Usage.ENDOGENOUS] > _MIN_ENDOGENOUS_RATIO * treatment_counts
    min_shares = np.where(is_endogenous, MIN_ENDOGENOUS_TREATMENT_SHARE, MIN_TREATMENT_SHARE)
    is_used_as_drug = is_substance & (treatment_counts / np.maximum(counts.sum(axis=1), 1) >= min_shares)
    return ConceptKinds(
        is_disease=is_disease,
        is_indication=is_disease & (is_untyped | has_disease_type),
        is_chemical=is_chemical,
        is_drug=is_chemical & np.where(is_in_mesh, is_mesh_drug, is_used_as_drug),
        is_xenobiotic=is_substance & ~(is_untyped | is_endogenous | build_type_mask(snapshot, ["gngm"])),
        can_tell_drugs=_MESH_DRUG_COLUMN in snapshot.concepts.column_names or bool(treatment_counts.any()),
    )


def _count_usages(view: GraphView, predicate_roles: Mapping[str, Role]) -> np.ndarray:
    """Return the number of triples with each concept in each `Usage`, with shape (concepts, usages)."""
    snapshot = view.snapshot
    triples = snapshot.triples
    usages = np.array([_get_usages(name, predicate_roles[name]) for name in snapshot.predicates], np.int64)
    is_counted = snapshot.first_dates.date < view.cutoff_day
    is_counted[view.hidden_triples] = False
    is_molecule = _build_group_mask(snapshot, "Chemical") | _build_group_mask(snapshot, "Gene")
    counts = np.zeros((view.concept_count, len(Usage)), np.int32)
    ends = (triples.subject, triples.object)
    link_roles.count_usages(ends, triples.predicate, is_counted, usages.reshape(-1, 2), is_molecule, counts)
    return counts


def _read_mesh_marks(snapshot: Snapshot) -> tuple[Mask, Mask]:
    """Return whether MeSH gives each concept a drug's action, and whether it has the concept at all."""
    if _MESH_DRUG_COLUMN not in snapshot.concepts.column_names:
        no_marks = np.zeros(len(snapshot.concepts), bool)
        return no_marks, no_marks
    marks = snapshot.concepts[_MESH_DRUG_COLUMN]
    return marks.fill_null(False).to_numpy(), marks.is_valid().to_numpy()


def _get_usages(predicate: str, roles: Role) -> tuple[Usage, Usage]:
    if Role.TREATS in roles:
        return Usage.TREATMENT, Usage.TREATMENT if Role.TREATED_BY in roles else Usage.TREATED
    return _USAGES_BY_PREDICATE.get(predicate, (Usage.OTHER, Usage.OTHER))


def _build_group_mask(snapshot: Snapshot, label: str) -> Mask:
    return snapshot.groups == LABELS.index(label)


def _find_classes(snapshot: Snapshot, counts: np.ndarray, is_chemical: Mask) -> Mask:
    """Return whether each chemical is a class of substances, such as Diuretics."""
    is_class = build_type_mask(snapshot, _CLASS_TYPES)
    is_class |= counts[:, Usage.CLASS] >= np.maximum(_MIN_CLASS_MEMBERS, counts[:, Usage.CLASS_MEMBER] + 1)
    is_class |= pc.match_substring_regex(snapshot.concepts["name"], _PLURAL_NAME_PATTERN).to_numpy()
    has_drug_type = build_type_mask(snapshot, [DRUG_TYPE])
    has_structure = build_type_mask(snapshot, _STRUCTURE_TYPES)
    is_typed_treatment = is_chemical & has_drug_type & (counts[:, Usage.TREATMENT] > 0)
    # A table or a tagger that gives each concept one type calls named drugs `phsu` too.
    if 2 * np.count_nonzero(is_typed_treatment & has_structure) > np.count_nonzero(is_typed_treatment):
        is_class |= has_drug_type & ~has_structure
    return is_class
