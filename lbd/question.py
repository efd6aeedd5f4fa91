"""The question that every engine and command takes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from ..corpus.dates import When, parse_first_day
from ..corpus.errors import QuestionError, require_choice, require_count
from ..corpus.identifiers import BACKGROUND_PREDICATES
from .pattern import STEP_FIELDS, Pattern
from .question_fields import collect_field_info, declare_field
from .rankers.registry import DEFAULT_RANKER, DEFAULT_RESTRICTED_RANKER, DEFAULT_TWO_HOP_RANKER, RANKERS, Ranker

Direction = Literal["natural", "either", "stated"]
Hops = Literal[2, 3]
Known = Literal["any", "links"]
Engine = Literal["sparse", "cypher"]

TIMEOUT = 120
"""The default timeout of one Cypher query, in seconds."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """Which triples are links, which concepts may be B and C, and what counts as known already."""

    before: When | None = declare_field(
        None, "date", "Papers before", "Use only statements whose period ends before this date.", is_filter=True
    )
    important: bool = declare_field(
        False, "flag", "Important only", "A link needs a flagged statement.", is_filter=True
    )
    abstracts: bool = declare_field(
        False, "flag", "Abstracts only", "A link needs a statement in an abstract.", is_filter=True
    )
    min_papers: int = declare_field(1, "count", "Minimum papers", "A link needs this many papers.", is_filter=True)
    predicates: Sequence[str] | str | None = declare_field(
        None,
        "names",
        "Predicates",
        f"The predicates of links, or all. By default all but {', '.join(BACKGROUND_PREDICATES)}.",
    )
    via_types: Sequence[str] | str | None = declare_field(
        None, "names", "Types of B", "Semantic types or groups of B.", is_filter=True
    )
    target_types: Sequence[str] | str | None = declare_field(
        None, "names", "Types of C", "Semantic types or groups of C.", is_filter=True
    )
    targets: Sequence[str] | str | None = declare_field(
        None, "concepts", "Targets", "Ids or names that C must be among.", is_filter=True
    )
    exclude_via: Sequence[str] | str | None = declare_field(
        None, "names", "Excluded B", "Ids or names of concepts that no path may pass through.", is_filter=True
    )
    max_via_degree: int | None = declare_field(
        None,
        "count",
        "Maximum neighbours of B",
        "No path may pass through a concept with more neighbours.",
        is_filter=True,
    )
    exclude_types: Sequence[str] | str | None = declare_field(
        None, "names", "Excluded types", "Semantic types or groups that neither B nor C may have.", is_filter=True
    )
    hops: Hops | None = declare_field(
        None,
        "choice",
        "Hops",
        "How many links away a candidate may lie. By default 3 for the rankers hybrid and learned, and 2 for the "
        "others, for counts and for whole lists of pairs. A pattern has its own length.",
        choices=Hops,
    )
    direction: Direction | None = declare_field(
        None,
        "choice",
        "Direction",
        "natural: A>B>C or C>B>A. either: links run both ways. stated: only A>B>C, as written. By default either with "
        "three hops and no pattern, and else natural.",
        choices=Direction,
    )
    known: Known | None = declare_field(
        None,
        "choice",
        "A pair is known by",
        "any: any statement that joins A and C rules the pair out. links: only a link does. By default any, but with "
        "a pattern that concludes some predicates, only a statement with one of those.",
        choices=Known,
    )
    include_generic: bool = declare_field(False, "flag", "Generic concepts", "Keep generic concepts, such as Patients.")
    ranker: Ranker | None = declare_field(
        None,
        "choice",
        "Ranker",
        "How candidates are scored. By default hybrid. A pattern of two steps, the papers' settings and a whole list "
        "of pairs use fisher, or adamic-adar if only some paths count.",
        choices=Ranker,
    )
    pattern: Pattern | str | None = declare_field(
        None,
        "name",
        "Pattern",
        "The shape that paths must have: a built-in pattern's name, or the path of a TOML file.",
        is_filter=True,
    )
    allow_leak: bool = declare_field(
        False,
        "flag",
        "Allow the leak",
        "Use and show scores that may draw on papers from the date on. Each such output has a leak notice.",
    )

    def __post_init__(self) -> None:
        """Raise QuestionError if a date, a count or a choice is invalid."""
        for name, info in QUESTION_FIELDS.items():
            value = getattr(self, name)
            if info.kind == "date":
                parse_first_day(value, name)
            elif info.kind == "count" and value is not info.default:
                require_count(name, value, 1)
            elif info.kind == "choice" and value != info.default:
                require_choice(name, value, info.choices)

    @property
    def chosen_ranker(self) -> Ranker:
        """`ranker`, or if that is None the default for this question."""
        if self.ranker is not None:
            return self.ranker
        pattern = self._read_pattern()
        return self._choose_two_hop_ranker() if pattern and pattern.step_count == 2 else DEFAULT_RANKER

    @property
    def chosen_hops(self) -> int:
        """The length of the pattern, or else `hops`, or if that is None the default of the ranker."""
        if pattern := self._read_pattern():
            return pattern.step_count
        return self.hops or RANKERS[self.chosen_ranker].default_hops

    @property
    def chosen_direction(self) -> Direction:
        """`direction`, or if that is None the default. A useful path of three hops often follows a link backwards."""
        return self.direction or ("either" if self.pattern is None and self.chosen_hops == 3 else "natural")

    @property
    def reads_scores(self) -> bool:
        """Whether importance scores filter the links or rank the candidates."""
        return self.important or RANKERS[self.chosen_ranker].reads_scores

    @classmethod
    def paper(cls, **options: Any) -> Self:
        """Return the question of Preiss (2023). `options` are fields that override or add to its settings."""
        preset = {"direction": "stated", "known": "links", "predicates": "all", "include_generic": True}
        return cls(**preset | options).with_two_hop_defaults()

    def with_two_hop_defaults(self) -> Self:
        """Return the question as a count or a whole list of pairs reads it: two hops, unless it asks for more."""
        if self.hops == 3 or self.pattern is not None:
            return self
        return replace(self, hops=2, ranker=self.ranker or self._choose_two_hop_ranker())

    def _choose_two_hop_ranker(self) -> Ranker:
        path_filters = (self.pattern, self.via_types, self.exclude_via, self.max_via_degree, self.exclude_types)
        restricts_paths = self.direction == "stated" or any(value is not None for value in path_filters)
        return DEFAULT_RESTRICTED_RANKER if restricts_paths else DEFAULT_TWO_HOP_RANKER

    def _read_pattern(self) -> Pattern | None:
        return self.pattern if isinstance(self.pattern, Pattern | None) else Pattern.named(self.pattern)

    def to_json(self) -> dict[str, Any]:
        """Return the fields as JSON values: dates and paths become strings, and other collections lists."""

        def encode_value(value: Any) -> Any:
            return str(value) if isinstance(value, date | Path) else list(value)

        return json.loads(json.dumps(asdict(self), default=encode_value))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """Return the question whose `to_json` gave `fields`. Raises QuestionError if a key or a value is invalid."""
        pattern = fields.get("pattern")
        # Formats 1 and 2 have no `hops`, and stored the defaults of these fields by their names.
        if "hops" not in fields:
            stored_defaults = {"direction": "natural", "known": "any"}
            fields = fields | {name: None for name, value in stored_defaults.items() if fields.get(name) == value}
        try:
            return replace(cls(**fields), pattern=Pattern(**pattern) if isinstance(pattern, dict) else pattern)
        except TypeError as error:
            raise QuestionError("A stored question is damaged: {cause}. Correct its file.", cause=str(error)) from None

    def worded(self) -> str:
        """Return the fields that differ from their defaults, as one line of text."""
        defaults = Question().to_json()
        phrases = [_format_field(name, value) for name, value in self.to_json().items() if value != defaults[name]]
        return "; ".join(phrases) or "the defaults"


QUESTION_FIELDS = collect_field_info(Question)
"""The metadata of each field of `Question`, by name."""


def to_string_list(values: object) -> list[str]:
    """Return `values`, one value or an iterable, as strings. Ids are text, though pandas may read them as numbers."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [str(value) for value in values]
    return [str(values)]


def _format_field(name: str, value: Any) -> str:
    """Return a phrase for the field `name` of a question, whose JSON value is `value`."""
    label = name.replace("_", " ")
    if name == "targets":
        return f"{label}: from a list of {len(to_string_list(value)):,}"
    if value is True:
        return label
    if isinstance(value, dict):
        hops = " then ".join("/".join(value[hop]) for hop in STEP_FIELDS if value[hop])
        if value["sign"]:
            hops += f", with the sign {value['sign']}"
        return f"{label}: {value['description'].rstrip('.') or hops}"
    if isinstance(value, list):
        return f"{label}: {', '.join(value)}"
    return f"{label}: {value}"
