"""Render an OpenAPI document as one HTML page, without scripts or other hosts."""

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
STYLE_SHEET_PATH = _TEMPLATE_DIRECTORY / "docs.css"

_LIMIT_LABELS = {"minimum": "at least {:,.0f}", "maximum": "at most {:,.0f}", "maxItems": "up to {:,} items"}

type Schema = dict[str, Any]


def render_page(document: dict[str, Any]) -> str:
    """Return the page of `document`. A request's or a response's fields are shown with its route."""
    schemas = document["components"]["schemas"]
    operations = [
        operation | {"method": method.upper(), "path": path}
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]
    errors = {
        code: response for operation in operations for code, response in operation["responses"].items() if code != "200"
    }
    nested_names = sorted(set(re.findall(r'"\$ref": "[^"]*/(\w+)"', json.dumps(schemas))))
    environment = Environment(loader=FileSystemLoader(_TEMPLATE_DIRECTORY), autoescape=True, trim_blocks=True)
    environment.filters |= {
        "format_text": _format_text,
        "format_type": _format_type,
        "resolve_reference": lambda schema: schemas[_get_reference_name(schema)] if "$ref" in schema else schema,
    }
    return environment.get_template("docs.html").render(
        document, operations=operations, errors=errors, nested_schemas={name: schemas[name] for name in nested_names}
    )


def _get_reference_name(schema: Schema) -> str:
    return schema["$ref"].rpartition("/")[2]


def _format_text(text: str) -> Markup:
    """Return `text` as HTML, with its spans in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def _format_type(schema: Schema) -> Markup:
    """Return a phrase in HTML for the values of `schema`, which links to the schemas that it refers to."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(_get_reference_name(schema))
    if "anyOf" in schema:
        return Markup(" or ").join(map(_format_type, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        values = schema.get("enum") or [schema["const"]]
        return Markup(", ").join(Markup("<code>{}</code>").format(json.dumps(value)) for value in values)
    if "prefixItems" in schema:
        return Markup("[{}]").format(Markup("; ").join(map(_format_type, schema["prefixItems"])))
    if schema.get("items"):
        phrase = Markup("array of {}").format(_format_type(schema["items"]))
    elif isinstance(schema.get("additionalProperties"), dict):
        phrase = Markup("object of {}").format(_format_type(schema["additionalProperties"]))
    else:
        phrase = escape(schema.get("format") or schema.get("type", "any value"))
    limits = [label.format(schema[keyword]) for keyword, label in _LIMIT_LABELS.items() if keyword in schema]
    return phrase + f" ({', '.join(limits)})" if limits else phrase
