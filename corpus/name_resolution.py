"""Resolve the predicates and semantic types that a user names in a parameter."""

from collections.abc import Collection, Iterable

from .errors import InvalidParameterError
from .identifiers import NEGATION_PREFIX, SEMREP_PREDICATES, normalize_predicate
from .semantic_types import GROUPS, LABEL_OF_TYPE
from .type_names import NAME_OF_TYPE

_TYPES_BY_GROUP_NAME = {name: group.types for group in GROUPS for name in (group.code, group.name, group.label)}
_MAX_LISTED_PREDICATES = 100


def resolve_predicates(
    names: Iterable[str], available: Collection[str], parameter: str = "predicates", class_names: Collection[str] = ()
) -> list[str]:
    """Return the predicates that `names` stand for, in their standard spelling.

    Args:
        names: Predicates, several of which may be joined by commas.
        available: The predicates in the corpus.
        parameter: The name of the parameter that `names` came from, for the error.
        class_names: The names of predicate classes, which are valid too. They are returned unexpanded.

    Raises:
        InvalidParameterError: A name, apart from its negation, is not available, not a class and not one of SemRep's.
    """
    predicates = [name if name in available else normalize_predicate(name) for name in _split_names(names, available)]
    for predicate in predicates:
        if {predicate, predicate.removeprefix(NEGATION_PREFIX)}.isdisjoint(
            [*available, *class_names, *SEMREP_PREDICATES]
        ):
            choices = ", ".join(sorted(available)[:_MAX_LISTED_PREDICATES])
            raise InvalidParameterError(parameter, predicate, f"one of {choices}")
    return predicates


def resolve_types(names: Iterable[str], available: Collection[str], parameter: str) -> list[str]:
    """Return the abbreviations of the semantic types that `names` stand for.

    Args:
        names: Types or groups, by abbreviation or name. Several may be joined by commas.
        available: The types in the corpus.
        parameter: The name of the parameter that `names` came from, for the error.

    Raises:
        InvalidParameterError: A name is neither available nor one of UMLS's types or groups.
    """
    types_by_name = {name: (code,) for code, name in NAME_OF_TYPE.items() if name not in _TYPES_BY_GROUP_NAME}
    types_by_name |= {code: (code,) for code in [*LABEL_OF_TYPE, *available]}
    types_by_name = _TYPES_BY_GROUP_NAME | types_by_name
    types_by_lower_name = {name.lower(): types for name, types in types_by_name.items()}
    resolved_types = []
    for name in _split_names(names, types_by_name):
        # The type `chem` and the group `CHEM` differ only in case, so an exact spelling takes precedence.
        types = types_by_name.get(name) or types_by_lower_name.get(name.lower())
        if types is None:
            raise InvalidParameterError(parameter, name, _describe_valid_types(available))
        resolved_types += types
    return resolved_types


def _describe_valid_types(available: Collection[str]) -> str:
    groups = ", ".join(f"{group.code} ({group.name})" for group in GROUPS)
    return (
        f"a semantic type or group. The groups are {groups}. "
        f"The types here: {', '.join(sorted(available)) or 'none'}. Drugs are phsu, and diseases dsyn"
    )


def _split_names(values: Iterable[str], valid_names: Collection[str]) -> list[str]:
    """Split each of `values` at commas, unless the whole value is one of `valid_names`."""
    groups = ([value] if value in valid_names else map(str.strip, value.split(",")) for value in values)
    return [name for group in groups for name in group if name]
