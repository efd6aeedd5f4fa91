"""Write parameter values into the text of a query."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Any


def inline_relationship_types(query: str, parameters: Mapping[str, Any]) -> str:
    """Return `query` with each `[r:$any($names)]` replaced by literal relationship types.

    Neo4j then skips other types without reading them. A list in `parameters` that is empty, or has a name that is not a
    plain ASCII identifier, remains a parameter.
    """

    def format_types(match: re.Match[str]) -> str:
        type_names = parameters[match[1]]
        if type_names and all(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) for name in type_names):
            return "|".join(f"`{name}`" for name in type_names)
        return match[0]

    return re.sub(r"\$any\(\$(\w+)\)", format_types, query)


def inline_parameters(query: str, parameters: Mapping[str, Any]) -> str:
    """Return `query` with `parameters` written as literals, for users to paste. semlbd never runs this form."""
    return re.sub(r"\$(\w+)\b(?!\()", lambda match: _format_literal(parameters[match[1]]), query)


def _format_literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_literal, value))}]"
    if isinstance(value, dict):
        assert all(key.isidentifier() for key in value), "A map's keys must not come from the user's data."
        return f"{{{', '.join(f'{key}: {_format_literal(item)}' for key, item in value.items())}}}"
    if isinstance(value, date):
        return f"date('{value}')"
    return json.dumps(value, ensure_ascii=False)
