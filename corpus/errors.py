"""The exceptions for errors that a user can correct. Each message says what failed, where, and what to try."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any, LiteralString, get_args

from .messages import Message, Parameter


class SemlbdError(Exception):
    """The base class of every error that semlbd raises on purpose.

    Attributes:
        message: The text, as a `Message`.
        fields: The values in the text by name, such as `path` and `line`.
    """

    def __init__(self, template: LiteralString, /, **fields: Any) -> None:
        """Create the error from the arguments of `Message`."""
        self.message = Message(template, **fields)
        self.fields: Mapping[str, Any] = fields
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        """Support `pickle` without calling `__init__`, whose signature differs between subclasses."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(SemlbdError):
    """A file cannot be read."""


class WorkspaceError(SemlbdError):
    """The workspace is missing, locked or damaged."""


class DatabaseError(SemlbdError):
    """Neo4j cannot be downloaded, started, reached or used."""


class ServiceError(SemlbdError):
    """A web service cannot be reached, refuses a request, or sends an unexpected response."""


class QuestionError(SemlbdError):
    """A parameter, or a concept's name, is not valid for this corpus."""


class ClassifierError(SemlbdError):
    """A model cannot be trained, tested or applied."""


class InvalidParameterError(QuestionError):
    """A parameter has a value outside its domain.

    Attributes:
        parameter: The parameter's Python name.
        value: The value that was passed.
        expected: A description of the valid values.
    """

    def __init__(self, parameter: str, value: object, expected: str) -> None:
        """Create the error. `expected` is a noun phrase, such as "an integer of at least 1"."""
        super().__init__(
            "Invalid value {value!r:.200} for {parameter}. Expected {expected}.",
            parameter=Parameter(parameter),
            value=value,
            expected=expected,
        )
        self.parameter = parameter
        self.value = value
        self.expected = expected


def require_choice(parameter: str, value: object, choices: Any) -> None:
    """Raise InvalidParameterError for `parameter` unless `value` is in `choices`, a Literal type or a collection."""
    valid_values = tuple(choices) if isinstance(choices, Collection) else get_args(choices)
    if value not in valid_values:
        raise InvalidParameterError(parameter, value, f"one of {', '.join(valid_values)}")


def require_count(parameter: str, value: int, minimum: int = 0) -> int:
    """Return `value` if it is an integer of at least `minimum`; else raise InvalidParameterError for `parameter`."""
    if not isinstance(value, Integral) or value < minimum:
        raise InvalidParameterError(parameter, value, f"an integer of at least {minimum}")
    return value
