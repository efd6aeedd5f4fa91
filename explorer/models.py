"""The base class of the API's schemas, and the derivation of a schema from a result's dataclass."""

import inspect
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, create_model


def parse_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    r"""Return the text of a Google-style `docstring` before `Attributes:`, and each attribute's text by its name.

    >>> parse_docstring("A row.\n\nAttributes:\n    rank: From 1,\n        or None.")
    ('A row.', {'rank': 'From 1, or null.'})
    """
    summary, _, section = re.sub(r"\bNone\b", "null", docstring).partition("Attributes:\n")
    entries = re.findall(r"^    (\w+): (.*(?:\n        .*)*)", section, re.MULTILINE)
    return summary.strip(), {name: " ".join(text.split()) for name, text in entries}


def _add_descriptions(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Describe `schema` and its properties from the docstrings of `model` and of its bases."""
    for base in reversed(model.__mro__[: model.__mro__.index(Model)]):
        schema["description"], descriptions = parse_docstring(inspect.cleandoc(base.__doc__ or ""))
        for name in descriptions.keys() & schema["properties"].keys():
            schema["properties"][name]["description"] = descriptions[name]


class Model(BaseModel):
    """A JSON object that has no other keys than its fields. The docstring's `Attributes:` describe those.

    In a response, a field that has a default may be absent.
    """

    model_config = ConfigDict(extra="forbid", json_schema_extra=_add_descriptions)


def derive_model(result_class: Any, /, **field_types: Any) -> Any:
    """Return the schema of the JSON that `to_json_value` makes of the dataclass `result_class`.

    Args:
        result_class: The dataclass. Its docstring describes the schema.
        **field_types: The type of each field whose annotation does not describe its JSON, such as a frame.
    """
    definitions: dict[str, Any] = {
        field.name: (
            field_types.get(field.name) or _convert_annotation(field.type),
            None if field.metadata.get("omit_if_none") else ...,
        )
        for field in fields(result_class)
    }
    return create_model(result_class.__name__, __base__=Model, __doc__=result_class.__doc__, **definitions)


# A dataclass must have one schema, however many fields refer to it.
_derive_nested_model = cache(derive_model)


def _convert_annotation(annotation: Any) -> Any:
    """Return `annotation` with each dataclass in it replaced by its schema."""
    if is_dataclass(annotation):
        return _derive_nested_model(annotation)
    origin = get_origin(annotation)
    if origin is None or origin is Literal:
        return annotation
    arguments = tuple(map(_convert_annotation, get_args(annotation)))
    return Union[arguments] if origin is Union else origin[arguments]  # noqa: UP007
