"""The roles that each predicate gives to a link."""

from collections.abc import Sequence

from ...corpus.identifiers import NEGATION_PREFIX
from ...corpus.predicate_classes import PredicateClasses
from ..kernels.link_roles import Role
from ..resolved_question import ResolvedQuestion

_TREATMENT_CLASSES = ("TREATS", "PREVENTS")
_ROLES_BY_SIGN = {1: Role.RAISES | Role.CAUSES, -1: Role.LOWERS, 0: Role(0)}


def find_predicate_roles(
    predicates: Sequence[str], criteria: ResolvedQuestion, classes: PredicateClasses
) -> dict[str, Role]:
    """Return the roles from subject to object of each of `predicates`, and of the affirmative form of a negated one.

    A link has TREATS or CAUSES only if it also leads from a chemical to a disease.
    """
    names = {name.removeprefix(NEGATION_PREFIX) for name in predicates}
    treatment_predicates = classes.expand_names(_TREATMENT_CLASSES, names)
    signs = classes.compute_signs(names)
    roles_by_predicate = dict.fromkeys(predicates, Role(0))
    for name in names:
        roles = Role.TREATS | Role.LOWERS if name in treatment_predicates else _ROLES_BY_SIGN[signs.get(name, 0)]
        roles_by_predicate[name] = roles | roles.converse if name in criteria.symmetric_predicates else roles
    return roles_by_predicate
