"""Find the filters that cause an empty result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..corpus.hidden_items import HiddenItems
from ..corpus.messages import Message, Operation, Parameter, join_messages
from ..corpus.predicate_classes import USER_FILE_NAME
from ..corpus.type_names import NAME_OF_TYPE
from .pattern import STEP_FIELDS, Pattern
from .question import QUESTION_FIELDS
from .resolved_question import ResolvedQuestion, resolve_link_predicates
from .snapshot.model import Snapshot
lazy from .filtered_links import build_type_mask


class _Filter(NamedTuple):
    """A field of `ResolvedQuestion`, the value that disables it, and its name in a message."""

    field_name: str
    disabled_value: Any
    label: Parameter | Message


def explain_empty_result(
    snapshot: Snapshot, criteria: ResolvedQuestion, has_results: Callable[[ResolvedQuestion], bool]
) -> Message:
    """Return a message that names the filters that cause an empty result.

    It names each filter whose removal alone gives results or, if there is none, a minimal set whose removal does.
    Further sentences name the types that the question requires and the corpus lacks. If the corpus lacks the pattern's
    predicates or types, the message says only that.

    Args:
        snapshot: The graph.
        criteria: The question whose result is empty.
        has_results: Returns whether a variant of `criteria` has any result.
    """
    if mismatches := _describe_pattern_mismatches(snapshot, criteria):
        summary = Message("This corpus lacks predicates or types that {pattern} needs.", pattern=Parameter("pattern"))
        return join_messages(" ", [summary, *mismatches])

    def has_results_without(filters: list[_Filter]) -> bool:
        return has_results(_replace_fields(criteria, {item.field_name: item.disabled_value for item in filters}))

    active_filters = [
        item
        for item in _iterate_filters(snapshot, criteria)
        if getattr(criteria, item.field_name) != item.disabled_value or (item.field_name == "hops" and criteria.pattern)
    ]
    if single_causes := [item for item in active_filters if has_results_without([item])]:
        labels = join_messages(", or without ", [item.label for item in single_causes])
    elif active_filters and has_results_without(active_filters):
        joint_causes = active_filters
        for item in active_filters:
            other_causes = [other for other in joint_causes if other is not item]
            if has_results_without(other_causes):
                joint_causes = other_causes
        labels = join_messages(" and ", [item.label for item in joint_causes])
    else:
        return _explain_unfiltered_graph(snapshot)
    remedy = Message("There would be some without {filters}.", filters=labels)
    return join_messages(" ", [remedy, *_describe_absent_types(snapshot, [criteria.via_types, criteria.target_types])])


def _replace_fields(criteria: ResolvedQuestion, values: dict[str, Any]) -> ResolvedQuestion:
    """Return `criteria` with `values`. A pattern fixes `hops`, which is 2 without it, unless `values` has `hops`."""
    if values.get("pattern", criteria.pattern) is not None:
        return replace(criteria, **values | {"hops": criteria.hops})
    return replace(criteria, **{"hops": 2 if criteria.pattern else criteria.hops} | values)


def _describe_absent_types(snapshot: Snapshot, type_filters: list[Sequence[str] | None]) -> Iterator[Message]:
    """Yield a sentence for each of `type_filters` that no concept passes."""
    unmatched_filters = [types for types in type_filters if types and set(types).isdisjoint(snapshot.types)]
    if unmatched_filters and not snapshot.types:
        yield Message(
            "No concept here has a semantic type. Add types with {operation}: MeSH's XML, UMLS's MRSTY, or a table "
            "headed id, name, type.",
            operation=Operation("load"),
        )
    else:
        for types in dict.fromkeys(unmatched_filters):
            names = [f"{NAME_OF_TYPE[code]} ({code})" if code in NAME_OF_TYPE else code for code in types]
            yield Message("No concept here has the type {types}.", types=" or ".join(names))


def _describe_pattern_mismatches(snapshot: Snapshot, criteria: ResolvedQuestion) -> list[Message]:
    """Return a sentence for each part of the pattern that nothing in the corpus matches, whatever the filters."""
    pattern = criteria.pattern
    if pattern is None:
        return []
    messages = list(_describe_absent_types(snapshot, pattern.position_types))
    for predicates in dict.fromkeys(step.predicates for step in pattern.steps):
        stored_predicates = [name for name in predicates if name in snapshot.predicates]
        if not stored_predicates:
            template = "No predicate here is in the pattern's class {names}. The workspace's file {file} can add some."
            messages.append(Message(template, names=" or ".join(predicates), file=USER_FILE_NAME))
        elif pattern.sign and dict(criteria.predicate_signs).keys().isdisjoint(stored_predicates):
            template = "The pattern requires a sign, and {names} has none. The workspace's file {file} can give it one."
            messages.append(Message(template, names=" or ".join(stored_predicates), file=USER_FILE_NAME))
    return messages or list(_describe_unmatched_steps(snapshot, pattern))


def _describe_unmatched_steps(snapshot: Snapshot, pattern: Pattern) -> Iterator[Message]:
    """Yield a sentence for each step whose predicates never join concepts of its types, in either direction."""
    triples = snapshot.triples
    end_masks = pairwise(build_type_mask(snapshot, types) for types in pattern.position_types)
    for key, step, (source_mask, target_mask) in zip(STEP_FIELDS, pattern.steps, end_masks, strict=False):
        has_predicate = np.array([name in step.predicates for name in snapshot.predicates])[triples.predicate]
        ends = np.array([triples.subject[has_predicate], triples.object[has_predicate]])
        if not (source_mask[ends] & target_mask[ends[::-1]]).any():
            yield Message(
                "No triple here with {names} joins concepts of the types of the pattern's {key} step.",
                names=" or ".join(name for name in step.predicates if name in snapshot.predicates),
                key=key,
            )


def _explain_unfiltered_graph(snapshot: Snapshot) -> Message:
    """Return the explanation of a result that is empty even without the question's filters."""
    counts = snapshot.counts
    if not counts.statements:
        return Message("The graph has no statement. {status} shows what was read.", status=Operation("status"))
    if counts.known_triples:
        return Message(
            "No filter of the question is the cause. Triples that are left out of the graph ({count:,}), such as those "
            "of retracted or hidden papers and those that a load filter dropped, are no links, but their pairs are "
            "known.",
            count=counts.known_triples,
        )
    return Message("No filter is the cause.")


def _iterate_filters(snapshot: Snapshot, criteria: ResolvedQuestion) -> Iterator[_Filter]:
    """Yield the fields that are declared as filters, then the settings that can filter even by default."""
    for name, info in QUESTION_FIELDS.items():
        if not info.is_filter:
            continue
        label = Parameter(name)
        if info.kind == "date" and snapshot.counts.undated == snapshot.counts.papers:
            label = Message("{parameter} (no paper has a date)", parameter=label)
        yield _Filter(name, info.default, label)
    yield _Filter("ignores_conclusion", False, Parameter("known", "any"))
    yield _Filter("hops", 3, Message("the limit of two hops (try {remedy})", remedy=Parameter("hops", 3)))
    yield _Filter(
        "hidden", HiddenItems(), Message("what is hidden ({operation} lists it)", operation=Operation("hide"))
    )
    yield _Filter(
        "predicates",
        resolve_link_predicates("all", snapshot),
        Message("the choice of predicates (try {remedy})", remedy=Parameter("predicates", "all")),
    )
    yield _Filter(
        "direction",
        "either",
        Message(
            "{current} (try {remedy})",
            current=Parameter("direction", criteria.direction),
            remedy=Parameter("direction", "either"),
        ),
    )
    yield _Filter(
        "include_generic",
        True,
        Message("the filter on generic concepts (try {remedy})", remedy=Parameter("include_generic", True)),
    )
