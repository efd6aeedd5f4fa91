"""Messages that keep their template and fields, so that each front end can name parameters in its own syntax."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, LiteralString, Self


@dataclass(frozen=True)
class Parameter:
    """A reference to a parameter of the Python interface.

    Attributes:
        name: The Python name, such as `min_papers`. Where several operations give one name different meanings, it is
            qualified by the operation, as in `evidence.paper`.
        value: The value that the message recommends, or None to name only the parameter.
    """

    name: str
    value: object = None


@dataclass(frozen=True)
class Operation:
    """A reference to a method of `Workspace`.

    Attributes:
        name: The attribute path from a workspace, such as `status` or `classifier.train`.
        arguments: The arguments that the message recommends.
    """

    name: str
    arguments: tuple[Parameter, ...] = ()


Reference = Parameter | Operation
ReferenceFormatter = Callable[[Reference], str]


def format_python_reference(reference: Reference) -> str:
    """Return `reference` as Python code, in backticks.

    >>> format_python_reference(Operation("classifier.train", (Parameter("before", 2013),)))
    '`workspace.classifier.train(before=2013)`'
    """
    if isinstance(reference, Parameter):
        return f"`{_format_keyword(reference)}`"
    return f"`workspace.{reference.name}({', '.join(map(_format_keyword, reference.arguments))})`"


def _format_keyword(parameter: Parameter) -> str:
    name = parameter.name.rpartition(".")[2]
    if parameter.value is None:
        return name
    value = str(parameter.value) if isinstance(parameter.value, date) else parameter.value
    return f"{name}={value!r}"


class Message(str):
    """A string, worded for Python users, that can be rendered again for another front end.

    It can be logged, or stored in a result. String operations such as `+` return a plain `str`, so messages are
    combined by nesting them as fields.

    >>> message = Message("Lower {limit} below {count:,}.", limit=Parameter("min_papers"), count=1000)
    >>> message
    'Lower `min_papers` below 1,000.'
    >>> message.render(lambda reference: reference.name.upper())
    'Lower MIN_PAPERS below 1,000.'

    Attributes:
        template: A `str.format` template. Its type is LiteralString, so that users' text is never parsed as one.
        fields: The value of each placeholder: any object, a Parameter, an Operation or another Message.
    """

    template: str
    fields: Mapping[str, Any]

    def __new__(cls, template: LiteralString, /, **fields: Any) -> Self:
        """Create the message. Without `fields`, `template` is the text itself, and its braces are not special."""
        message = super().__new__(cls, _fill_template(template, fields, format_python_reference))
        message.template = template
        message.fields = fields
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        """Return the constructor's arguments, for `copy` and `pickle`."""
        return (self.template,), dict(self.fields)

    def render(self, format_reference: ReferenceFormatter) -> str:
        """Return the text, with each Parameter and Operation written by `format_reference`."""
        return _fill_template(self.template, self.fields, format_reference)


def render_text(text: object, format_reference: ReferenceFormatter) -> str:
    """Return a Message rendered with `format_reference`, or `str(text)` for any other object."""
    return text.render(format_reference) if isinstance(text, Message) else str(text)


def join_messages(separator: LiteralString, items: Iterable[object]) -> Message:
    """Return a Message of `items`, which may be any field values, with `separator` between them."""
    fields = {f"item_{index}": item for index, item in enumerate(items)}
    template: Any = separator.join(f"{{{name}}}" for name in fields)
    return Message(template, **fields)


def _fill_template(template: str, fields: Mapping[str, Any], format_reference: ReferenceFormatter) -> str:
    def render_field(value: object) -> object:
        if isinstance(value, Parameter | Operation):
            return format_reference(value)
        return value.render(format_reference) if isinstance(value, Message) else value

    if not fields:
        return template
    return template.format_map({name: render_field(value) for name, value in fields.items()})
