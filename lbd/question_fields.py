"""Metadata of the fields of `Question`, from which the command line and the explorer derive their controls."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

FieldKind = Literal["flag", "count", "date", "name", "choice", "names", "concepts"]
"""The kind of value. `names` is a short list of strings, and `concepts` a list of any length, as from a file."""


@dataclass(frozen=True)
class FieldInfo:
    """The description of one field.

    Attributes:
        default: Its default value.
        kind: The kind of value that it takes.
        label: Its name in a form.
        description: What it does, in sentences that suit every front end.
        choices: For the kind `choice`, a Literal type of the valid values.
        is_filter: Whether a value other than `default` can only remove links or candidates. If a result is empty, such
            fields are reset in turn to find the cause.
    """

    default: Any
    kind: FieldKind
    label: str
    description: str
    choices: Any = None
    is_filter: bool = False


def declare_field(default: Any, kind: FieldKind, label: str, description: str, **options: Any) -> Any:
    """Return a dataclass field that carries the `FieldInfo` with these arguments."""
    return field(default=default, metadata={"info": FieldInfo(default, kind, label, description, **options)})


def collect_field_info(dataclass_type: Any) -> dict[str, FieldInfo]:
    """Return the `FieldInfo` of each field of `dataclass_type` by name, in order of declaration."""
    return {declared.name: declared.metadata["info"] for declared in fields(dataclass_type)}
