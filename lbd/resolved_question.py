"""The input of the engines: a question whose names have been resolved against one snapshot."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from ..corpus.biolink import BIOLINK_PREFIX, TYPE_BY_CATEGORY
from ..corpus.dates import parse_first_day
from ..corpus.errors import QuestionError
from ..corpus.hidden_items import HiddenItems
from ..corpus.identifiers import BACKGROUND_PREDICATES, COOCCURRENCE_PREDICATE, NEGATION_PREFIX, SYMMETRIC_PREDICATES
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.name_resolution import resolve_predicates, resolve_types
from ..corpus.predicate_classes import PredicateClasses, read_predicate_classes
from ..corpus.vocabularies import DRUG_TYPE
from . import concept_lookup
from .pattern import PREDICATE_FIELDS, STEP_FIELDS, TYPE_FIELDS, HopDirection, Pattern
from .question import Direction, Known, Question, to_string_list
from .rankers.registry import RANKERS, Ranker, RankerSpec
from .snapshot.model import Snapshot

log = logging.getLogger(__name__)

Names = tuple[str, ...]

_CHEMICAL_TYPE = "chem"


class Hop(NamedTuple):
    """The predicates of the links that lead from x to y.

    Attributes:
        forward_predicates: The predicates that do so with x as the subject.
        reverse_predicates: The predicates that do so with y as the subject.
    """

    forward_predicates: Names
    reverse_predicates: Names

    def reverse_direction(self) -> Hop:
        """Return the hop from y to x over the same links."""
        return Hop(self.reverse_predicates, self.forward_predicates)


@dataclass(frozen=True)
class ResolvedQuestion:
    """A hashable `Question` with its defaults applied. In any field, None means no restriction.

    Its `repr` is part of the cache key of a learned ranker's model. Other fields are as in `Question`.

    Attributes:
        predicates: The predicates of links, which are never negated ones.
        via_types: The type codes of B.
        target_types: The type codes of C.
        targets: The concept ids that C must be among.
        unmatched_targets: The requested targets that name no single concept, each with the reason.
        exclude_via: The ids of the concepts that cannot be B.
        exclude_types: The type codes that neither B nor C may have.
        hops: The most hops of a path. With a pattern, it is the exact number.
        ignores_conclusion: Whether any statement makes a pair known, also if the pattern concludes other predicates.
        symmetric_predicates: The predicates that have no direction.
        predicate_signs: Each of the corpus's predicates that has a sign, with that sign, 1 or -1. Pass it to `dict`.
        pattern: The pattern, with its semantic groups expanded to types, and its predicate classes to predicates.
        hidden: The concepts and triples that the user has hidden.
    """

    before: date | None
    important: bool
    abstracts: bool
    min_papers: int
    predicates: Names
    via_types: Names | None
    target_types: Names | None
    targets: Names | None
    unmatched_targets: tuple[tuple[str, str], ...]
    exclude_via: Names | None
    max_via_degree: int | None
    exclude_types: Names | None
    hops: int
    direction: Direction
    known: Known
    ignores_conclusion: bool
    include_generic: bool
    symmetric_predicates: Names
    predicate_signs: tuple[tuple[str, int], ...]
    ranker: Ranker
    pattern: Pattern | None
    hidden: HiddenItems

    def __post_init__(self) -> None:
        """Raise QuestionError if the ranker is not defined for the pattern."""
        if not self.supports_ranker(self.ranker):
            raise QuestionError(
                "{ranker} is not defined for a pattern with a sign or more than two steps. Choose one of {choices}.",
                ranker=Parameter("ranker", self.ranker),
                choices=", ".join(filter(self.supports_ranker, RANKERS)),
            )

    def supports_ranker(self, ranker: Ranker) -> bool:
        """Return whether `ranker` can score the paths of this question."""
        return not (self.has_long_or_signed_pattern and RANKERS[ranker].needs_two_hops)

    @property
    def ranker_spec(self) -> RankerSpec:
        """The registry's entry for `ranker`."""
        return RANKERS[self.ranker]

    @property
    def needs_walk(self) -> bool:
        """Whether the candidates cannot be ranked by a formula over the linking terms of two hops."""
        return self.hops > 2 or self.has_long_or_signed_pattern or self.ranker_spec.kind != "formula"

    @property
    def has_long_or_signed_pattern(self) -> bool:
        """Whether the paths are those of `pattern_walk` and `pattern_paths`, which a view's flags cannot express."""
        return bool(self.pattern and (self.pattern.step_count > 2 or self.pattern.sign))

    @property
    def has_signed_two_step_pattern(self) -> bool:
        """Whether the paths have linking terms of two hops, of which a view's flags give only a superset."""
        return self.has_long_or_signed_pattern and self.hops == 2

    @property
    def is_ordered(self) -> bool:
        """Whether only paths from the start to the candidate count, and not those in reverse."""
        return self.direction == "stated" or bool(self.pattern and self.pattern.ordered)

    @property
    def pattern_hops(self) -> list[Hop]:
        """The hop of each step of the pattern, from A to C. It is empty if there is no pattern."""
        return [self.build_hop(step.predicates, step.direction) for step in self.pattern.steps] if self.pattern else []

    @property
    def step_signs(self) -> dict[str, int]:
        """The sign of each link predicate that a path may use. Unless the pattern requires a sign, all count as 1."""
        if self.pattern and self.pattern.sign:
            return {name: sign for name, sign in self.predicate_signs if name in self.predicates}
        return dict.fromkeys(self.predicates, 1)

    @property
    def first_hop(self) -> Hop:
        """The hop from A to B."""
        return self.pattern_hops[0] if self.pattern else self.build_hop()

    @property
    def second_hop(self) -> Hop:
        """The hop that ends at C."""
        return self.pattern_hops[-1] if self.pattern else self.build_hop()

    @property
    def is_symmetric(self) -> bool:
        """Whether every path from C to A is also a path from A to C."""
        return not self.pattern and self.first_hop.forward_predicates == self.first_hop.reverse_predicates

    @property
    def concluding_predicates(self) -> Names | None:
        """The predicates that make a pair known, with their negated forms, or None if any predicate does."""
        return None if self.ignores_conclusion else self.hit_predicates

    @property
    def hit_predicates(self) -> Names | None:
        """The predicates that the pattern concludes, with their negated forms, or None if it names none."""
        if self.pattern is None or not self.pattern.concludes:
            return None
        return tuple(prefix + name for name in self.pattern.concludes for prefix in ("", NEGATION_PREFIX))

    def build_hop(self, allowed_predicates: Sequence[str] | None = None, direction: HopDirection = "forward") -> Hop:
        """Return the hop in `direction` over the link predicates in `allowed_predicates`, or over all if it is None."""
        names = tuple(name for name in self.predicates if allowed_predicates is None or name in allowed_predicates)
        if "either" in (direction, self.direction):
            return Hop(names, names)
        reversible_names = ()
        if self.direction == "natural":
            reversible_names = tuple(name for name in names if name in self.symmetric_predicates)
        return Hop(names, reversible_names) if direction == "forward" else Hop(reversible_names, names)


def resolve_question(
    question: Question, snapshot: Snapshot, hidden: HiddenItems, classes: PredicateClasses | None = None
) -> ResolvedQuestion:
    """Resolve the names in `question` against `snapshot`.

    A warning is logged if a type filter or the pattern is relaxed, because the corpus cannot make its distinctions.

    Args:
        question: The question as it was passed.
        snapshot: The graph.
        hidden: The items that the user has hidden.
        classes: The workspace's predicate classes, or None for the built-in ones.

    Raises:
        QuestionError: A predicate, a type or the pattern is invalid, `hops` is less than the pattern's length, or no
            target matches a concept.
    """
    classes = classes or read_predicate_classes()
    pattern = _resolve_pattern(question.pattern, snapshot, classes)
    if pattern and question.hops and question.hops < pattern.step_count:
        raise QuestionError(
            "{hops} is less than the {step_count} steps of {pattern}. Omit it, since a pattern has its own length.",
            hops=Parameter("hops", question.hops),
            step_count=pattern.step_count,
            pattern=Parameter("pattern"),
        )
    predicates = resolve_link_predicates(question.predicates, snapshot, classes=classes)
    if pattern and question.predicates is None:
        predicates = tuple(sorted(set(predicates).union(*(step.predicates for step in pattern.steps))))
    targets = None
    unmatched_targets = {}
    if question.targets is not None:
        target_indices, unmatched_targets = concept_lookup.resolve_concept_list(
            snapshot.concepts, to_string_list(question.targets), "targets"
        )
        targets = tuple(concept_lookup.take_column(snapshot.concepts, "id", target_indices))
    return ResolvedQuestion(
        before=parse_first_day(question.before, "before"),
        important=question.important,
        abstracts=question.abstracts,
        min_papers=min(question.min_papers, 2**31 - 1),
        predicates=predicates,
        via_types=_resolve_type_names(question.via_types, snapshot, "via_types"),
        target_types=_resolve_type_names(question.target_types, snapshot, "target_types"),
        targets=targets,
        unmatched_targets=tuple(unmatched_targets.items()),
        exclude_via=_resolve_concept_names(question.exclude_via, snapshot),
        max_via_degree=question.max_via_degree and min(question.max_via_degree, 2**31 - 1),
        exclude_types=_resolve_excluded_types(question.exclude_types, snapshot),
        hops=question.chosen_hops,
        direction=question.chosen_direction,
        known=question.known or "any",
        ignores_conclusion=bool(pattern and pattern.concludes) and question.known == "any",
        include_generic=question.include_generic,
        symmetric_predicates=(*SYMMETRIC_PREDICATES, *snapshot.metadata.symmetric_predicates),
        predicate_signs=tuple(classes.compute_signs([*snapshot.predicates, *snapshot.known_predicates]).items()),
        ranker=question.chosen_ranker,
        pattern=pattern,
        hidden=hidden,
    )


def resolve_link_predicates(
    names: Sequence[str] | str | None,
    snapshot: Snapshot,
    parameter: str = "predicates",
    classes: PredicateClasses | None = None,
) -> Names:
    """Return the predicates of links that `names` selects.

    Args:
        names: Predicates and predicate classes; "all" for every predicate that is not negated; or None for those, less
            the background predicates.
        snapshot: The graph whose predicates are selected from.
        parameter: The name of the parameter that `names` came from, for error messages.
        classes: The workspace's predicate classes, or None for the built-in ones.

    Raises:
        QuestionError: A name is unknown or negated.
    """
    affirmative_predicates = sorted(name for name in snapshot.predicates if not name.startswith(NEGATION_PREFIX))
    if names is None:
        return tuple(name for name in affirmative_predicates if name not in BACKGROUND_PREDICATES)
    if [name.strip() for name in to_string_list(names)] == ["all"]:
        return tuple(affirmative_predicates)
    classes = classes or read_predicate_classes()
    # A predicate that occurs only negated, or only in known triples, is no link but can still make a pair known.
    stored_predicates = {
        name.removeprefix(NEGATION_PREFIX) for name in (*snapshot.predicates, *snapshot.known_predicates)
    }
    predicates = resolve_predicates(to_string_list(names), stored_predicates, parameter, classes.class_by_name)
    for predicate in predicates:
        if predicate.startswith(NEGATION_PREFIX):
            raise QuestionError(
                "{parameter}: {predicate} is negated, and a negated triple is never a link.",
                parameter=Parameter(parameter),
                predicate=predicate,
            )
    return classes.expand_names(predicates, stored_predicates)


def _resolve_pattern(
    pattern: Pattern | str | None, snapshot: Snapshot, classes: PredicateClasses | None
) -> Pattern | None:
    if pattern is None:
        return None
    if not isinstance(pattern, Pattern):
        pattern = Pattern.named(pattern)
    resolved_fields = {}
    for key in (*TYPE_FIELDS, *PREDICATE_FIELDS):
        names = getattr(pattern, key)
        try:
            if key in TYPE_FIELDS:
                resolved_fields[key] = _resolve_pattern_types(names, snapshot)
            elif names is not None:
                resolved_fields[key] = resolve_link_predicates(names, snapshot, "pattern", classes)
        except QuestionError as error:
            raise QuestionError(
                "{cause} The value is in the pattern's key '{key}'.", cause=error.message, key=key
            ) from None
    return _relax_for_cooccurrence(replace(pattern, **resolved_fields), snapshot)


def _resolve_pattern_types(names: Sequence[str] | None, snapshot: Snapshot) -> Names | None:
    """Return the type codes of `names`, and the corpus's Biolink categories, such as Drug, that mean one of them."""
    types = _resolve_type_names(names, snapshot, "pattern")
    if types is None:
        return None
    categories = [name for name in snapshot.types if TYPE_BY_CATEGORY.get(name.removeprefix(BIOLINK_PREFIX)) in types]
    return (*types, *sorted(set(categories).difference(types)))


def _relax_for_cooccurrence(pattern: Pattern, snapshot: Snapshot) -> Pattern:
    """Return `pattern`, reduced to its types if the corpus has only co-occurrences and its hops match none."""
    predicates = (COOCCURRENCE_PREDICATE,)
    is_matching = all(COOCCURRENCE_PREDICATE in step.predicates for step in pattern.steps)
    if is_matching or resolve_link_predicates(None, snapshot) != predicates:
        return pattern
    log.warning(
        Message(
            "Every link here is {predicate}, which has no direction and no sign, so {parameter} constrains only the "
            "semantic types, and any statement makes a pair known.",
            predicate=COOCCURRENCE_PREDICATE,
            parameter=Parameter("pattern"),
        )
    )
    return replace(pattern, **dict.fromkeys(STEP_FIELDS[: pattern.step_count], predicates), sign=None, concludes=None)


def _resolve_type_names(names: Sequence[str] | str | None, snapshot: Snapshot, parameter: str) -> Names | None:
    """Return the type codes of `names`. If no concept is marked as a drug, the type of drugs selects all chemicals."""
    if names is None:
        return None
    types = tuple(resolve_types(to_string_list(names), snapshot.types, parameter))
    selects_drugs_only = DRUG_TYPE in types and _CHEMICAL_TYPE not in types
    if not (selects_drugs_only and DRUG_TYPE not in snapshot.types and _CHEMICAL_TYPE in snapshot.types):
        return types
    log.warning(
        Message(
            "Nothing in this workspace says which chemicals are drugs, so the type of drugs ({drug_type}) in "
            "{parameter} selects every chemical. To tell drugs apart, add MeSH's descriptor and supplementary XML "
            "files with {operation}.",
            drug_type=DRUG_TYPE,
            parameter=Parameter(parameter),
            operation=Operation("load"),
        )
    )
    return (*types, _CHEMICAL_TYPE)


def _resolve_excluded_types(names: Sequence[str] | str | None, snapshot: Snapshot) -> Names | None:
    return None if names is None else tuple(resolve_types(to_string_list(names), snapshot.types, "exclude_types"))


def _resolve_concept_names(names: Sequence[str] | str | None, snapshot: Snapshot) -> Names | None:
    """Return the sorted ids of `names`. A value that names no concept as a whole is split at its commas."""
    if names is None:
        return None
    values = to_string_list(names)
    texts = []
    for value, matches in zip(values, concept_lookup.match_concepts(snapshot.concepts, values), strict=True):
        texts += [value] if matches else filter(None, map(str.strip, value.split(",")))
    return tuple(sorted(set(concept_lookup.resolve_ids(snapshot.concepts, texts, ()))))
