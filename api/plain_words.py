"""The plain biomedical words that the explorer and the dossier share."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tomllib import loads
from typing import Any

from ..corpus.dates import parse_first_day
from ..corpus.identifiers import NEGATION_PREFIX, SYMMETRIC_PREDICATES
from ..corpus.messages import Operation, Reference, render_text
from ..corpus.semantic_types import GROUP_NAMES, GROUPS, LABELS
from ..corpus.type_names import NAME_OF_TYPE
from ..lbd.pattern import Pattern
from ..lbd.phrases import GROUP_NOUNS, describe_cutoff, describe_predicate, format_count
from ..lbd.question import QUESTION_FIELDS, Question, to_string_list
lazy from ..lbd.snapshot.model import Snapshot

_WORDS_PATH = Path(__file__).parent / "data" / "plain_words.toml"
_TYPE_NAMES = NAME_OF_TYPE | {group.code: group.name for group in GROUPS}
_CHOICE_SECTIONS = {"ranker": "rankers", "direction": "directions", "known": "known"}


@dataclass(frozen=True)
class Term:
    """A plain name and its meaning.

    Attributes:
        term: The words to show.
        explanation: One to three sentences.
    """

    term: str
    explanation: str


@dataclass(frozen=True)
class PredicateWords:
    """The verb phrases of one predicate.

    Attributes:
        forward: The phrase from the subject to the object, such as "treats".
        backward: The phrase from the object to the subject, such as "is treated by".
        is_symmetric: Whether the predicate has no direction, so that both phrases are the same.
    """

    forward: str
    backward: str
    is_symmetric: bool


@dataclass(frozen=True)
class PlainWords:
    """The words for a corpus's values, each by the value that a `Question` or a result has.

    Attributes:
        predicates: The phrases of each predicate of the corpus, also the negated ones.
        groups: The singular and the plural noun of each semantic group, by its name.
        types: The name of each semantic type of the corpus, by its abbreviation.
        options: The fields of `Question`.
        rankers: The values of `Question.ranker`.
        directions: The values of `Question.direction`.
        known: The values of `Question.known`.
        statuses: The values of the column `status` of `repurpose` and of a screen.
        glossary: The technical terms.
    """

    predicates: dict[str, PredicateWords]
    groups: dict[str, tuple[str, str]]
    types: dict[str, str]
    options: dict[str, Term]
    rankers: dict[str, Term]
    directions: dict[str, Term]
    known: dict[str, Term]
    statuses: dict[str, Term]
    glossary: dict[str, Term]


@cache
def read_terms() -> dict[str, dict[str, Term]]:
    """Return the fields of `PlainWords` that do not depend on the corpus, by name."""
    sections = loads(_WORDS_PATH.read_text(encoding="utf-8"))
    return {name: {key: Term(*entry) for key, entry in entries.items()} for name, entries in sections.items()}


def build_plain_words(snapshot: Snapshot) -> PlainWords:
    """Return the words for the values of `snapshot`."""
    symmetric_predicates = {*SYMMETRIC_PREDICATES, *snapshot.metadata.symmetric_predicates}
    predicates = {}
    for name in sorted({*snapshot.predicates, *snapshot.known_predicates}):
        is_symmetric = name.removeprefix(NEGATION_PREFIX) in symmetric_predicates
        predicates[name] = PredicateWords(
            describe_predicate(name, is_subject=True, is_symmetric=is_symmetric),
            describe_predicate(name, is_subject=False, is_symmetric=is_symmetric),
            is_symmetric,
        )
    return PlainWords(
        predicates=predicates,
        groups={name: GROUP_NOUNS[label] for name, label in zip(GROUP_NAMES, LABELS, strict=True)},
        types={code: NAME_OF_TYPE.get(code, code) for code in snapshot.types},
        **read_terms(),
    )


def describe_options(question: Question) -> list[str]:
    """Return a phrase for each field of `question` that differs from its default.

    >>> describe_options(Question(before=1984, important=True, target_types="phsu"))
    ['Papers before 1984', 'Main findings only', 'Kinds of candidate: Pharmacologic Substance']
    """
    phrases = []
    for name, info in QUESTION_FIELDS.items():
        value = getattr(question, name)
        label = read_terms()["options"][name].term
        if value == info.default if info.kind in ("flag", "count") else value is None:
            continue
        if cutoff := info.kind == "date" and parse_first_day(value, name):
            phrases.append(f"{label} {describe_cutoff(cutoff)}")
        else:
            phrases.append(label if info.kind == "flag" else f"{label}: {_describe_value(name, value)}")
    return phrases


def render_plain_text(text: str) -> str:
    """Return `text`, which may be a Message, for readers who use neither Python nor the command line."""
    return render_text(text, _format_plain_reference)


def _describe_value(name: str, value: Any) -> str:
    """Return the words for `value`, of the field `name` of a question."""
    if name in _CHOICE_SECTIONS:
        return read_terms()[_CHOICE_SECTIONS[name]][value].term
    if name == "pattern":
        if isinstance(value, str) and value in Pattern.list_built_in():
            return f"{value} ({Pattern.named(value).description.rstrip('.')})"
        return (value.description.rstrip(".") or "one of your own") if isinstance(value, Pattern) else str(value)
    values = to_string_list(value)
    if name == "targets":
        return format_count(len(values), "name")
    if name == "exclude_via":
        return "; ".join(values)
    values = [part.strip() for item in values for part in item.split(",")]
    if name == "predicates" and values != ["all"]:
        values = [describe_predicate(predicate, is_subject=True) for predicate in values]
    return "; ".join(_TYPE_NAMES.get(item, item) for item in values)


def _format_plain_reference(reference: Reference) -> str:
    if isinstance(reference, Operation):
        label = f"“{reference.name.replace('.', ' ').replace('_', ' ')}”"
        if not reference.arguments:
            return label
        return f"{label} with {', '.join(map(_format_plain_reference, reference.arguments))}"
    name = reference.name.rpartition(".")[2]
    options = read_terms()["options"]
    label = options[name].term if name in options else name.replace("_", " ")
    if reference.value is None or reference.value is True:
        return f"“{label}”"
    return f"“{label}: {reference.value}”"
