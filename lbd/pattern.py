"""Discovery patterns: the shape that a path from A to C must have. Each is a small TOML file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, NamedTuple, Self

from ..corpus.errors import QuestionError, require_choice
from ..corpus.io.toml_file import read_toml
from ..corpus.messages import Parameter

HopDirection = Literal["forward", "backward", "either"]

CAUSAL_PREDICATES = (
    "AFFECTS",
    "AUGMENTS",
    "CAUSES",
    "DISRUPTS",
    "INHIBITS",
    "PREDISPOSES",
    "PREVENTS",
    "PRODUCES",
    "STIMULATES",
)
"""The predicates that the name `causal` expands to in a pattern."""

STEP_FIELDS = ("first", "second", "third", "fourth")
PREDICATE_FIELDS = (*STEP_FIELDS, "concludes")
TYPE_FIELDS = ("a_types", "b_types", "d_types", "e_types", "c_types")

_REQUIRED_FIELDS = ("first", "second")
# The step that each optional key depends on.
_STEP_BY_DEPENDENT_FIELD = {
    "third_direction": "third",
    "d_types": "third",
    "fourth": "third",
    "fourth_direction": "fourth",
    "e_types": "fourth",
}
_BUILT_IN_DIRECTORY = Path(__file__).parent / "patterns"


class PatternStep(NamedTuple):
    """One hop of a pattern.

    Attributes:
        predicates: The predicates or predicate classes of its links.
        direction: "forward" if the concept nearer to A is the subject, "backward" if it is the object, or "either".
    """

    predicates: Sequence[str]
    direction: HopDirection


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """The shape that paths must have: A - B - C, A - B - D - C or A - B - D - E - C."""

    first: Sequence[str]
    """The predicates or predicate classes of the hop from A to B."""
    second: Sequence[str]
    """The predicates or predicate classes of the hop from B to the next concept."""
    third: Sequence[str] | None = None
    """Those of the hop from D, if paths have three or four steps."""
    fourth: Sequence[str] | None = None
    """Those of the hop from E to C, if paths have four steps."""
    first_direction: HopDirection = "forward"
    """forward: A is the subject. backward: B is."""
    second_direction: HopDirection = "forward"
    third_direction: HopDirection = "forward"
    fourth_direction: HopDirection = "forward"
    """forward: the concept nearer to A is the subject. backward: the concept nearer to C is."""
    a_types: Sequence[str] | None = None
    b_types: Sequence[str] | None = None
    d_types: Sequence[str] | None = None
    e_types: Sequence[str] | None = None
    c_types: Sequence[str] | None = None
    """The semantic types or groups of A, B, D, E and C. None allows any."""
    sign: Literal[-1, 1] | None = None
    """The product that the signs of a path's predicates must have. None allows any, and predicates with no sign."""
    concludes: Sequence[str] | None = None
    """Only these predicates make a hit or, unless `known` is "any", a pair known. By default any does."""
    ordered: bool = False
    """The start is always A. By default it may be either end."""
    description: str = ""

    def __post_init__(self) -> None:
        """Validate the fields, and convert each list of names to a tuple. Raises QuestionError."""
        for field_name in (*PREDICATE_FIELDS, *TYPE_FIELDS):
            value = getattr(self, field_name)
            if value is not None or field_name in _REQUIRED_FIELDS:
                object.__setattr__(self, field_name, _parse_names(field_name, value))
        for step_field in STEP_FIELDS:
            require_choice(f"{step_field}_direction", getattr(self, f"{step_field}_direction"), HopDirection)
        for field_name, step_field in _STEP_BY_DEPENDENT_FIELD.items():
            if getattr(self, step_field) is None and getattr(self, field_name) != getattr(Pattern, field_name):
                raise QuestionError("{key} needs the key {step}.", key=field_name, step=step_field)
        if self.sign is not None and (type(self.sign) is not int or self.sign not in (-1, 1)):
            raise QuestionError("sign must be 1 or -1, without quotes. Omit it to allow any sign.")
        if not isinstance(self.description, str):
            raise QuestionError("description must be text, in quotes.")
        if not isinstance(self.ordered, bool):
            raise QuestionError("ordered must be true or false, without quotes.")

    @property
    def step_count(self) -> int:
        """The number of hops of its paths."""
        return sum(getattr(self, step_field) is not None for step_field in STEP_FIELDS)

    @property
    def steps(self) -> list[PatternStep]:
        """The hops of its paths, from A to C."""
        return [
            PatternStep(getattr(self, step_field), getattr(self, f"{step_field}_direction"))
            for step_field in STEP_FIELDS[: self.step_count]
        ]

    @property
    def position_types(self) -> list[Sequence[str] | None]:
        """The types of each concept of its paths, from A to C. None allows any."""
        return [*[self.a_types, self.b_types, self.d_types, self.e_types][: self.step_count], self.c_types]

    @classmethod
    def named(cls, name: str | Path) -> Self:
        """Return the built-in pattern called `name`, or else the pattern in the TOML file at that path.

        Raises:
            QuestionError: There is no such pattern or file, or the file is not a valid pattern.
        """
        built_in_paths = cls.list_built_in()
        path = built_in_paths.get(re.sub("[ _]", "-", str(name).lower())) or Path(name).expanduser()
        if not path.is_file():
            raise QuestionError(
                "{parameter}: '{name}' is neither a file nor one of {choices}.",
                parameter=Parameter("pattern"),
                name=name,
                choices=", ".join(built_in_paths),
            )
        values = read_toml(path, "a pattern")
        valid_keys = [field.name for field in fields(cls)]
        if unknown_keys := sorted(values.keys() - valid_keys):
            raise QuestionError(
                "{path}: a pattern has no '{key}'. Its keys are {valid_keys}.",
                path=path,
                key=unknown_keys[0],
                valid_keys=", ".join(valid_keys),
            )
        try:
            return cls(first=values.pop("first", ()), second=values.pop("second", ()), **values)
        except QuestionError as error:
            # The cause is plain text, because it names keys of the file, which are the same in every front end.
            raise QuestionError("{path}: {cause}", path=path, cause=str(error)) from None

    @staticmethod
    def list_built_in() -> dict[str, Path]:
        """Return the file of each built-in pattern, by name."""
        return {path.stem: path for path in sorted(_BUILT_IN_DIRECTORY.glob("*.toml"))}


def _parse_names(field_name: str, value: object) -> tuple[str, ...]:
    """Return `value`, a name or a non-empty list of names, as a tuple. Among predicates, `causal` is expanded."""
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list | tuple) and names and all(isinstance(name, str) for name in names)):
        raise QuestionError(
            '{key} must be a list of one or more names, such as ["TREATS"] or ["dsyn"].', key=field_name
        )
    expanded_names = []
    for name in names:
        if name == "causal" and field_name in PREDICATE_FIELDS:
            expanded_names += CAUSAL_PREDICATES
        else:
            expanded_names.append(name)
    return tuple(expanded_names)
