"""Render the Cypher queries in templates/.

A query with macros or optional clauses is a Jinja template, `<name>.cypher.j2`. An undefined variable in it raises an
error. Any other query is a plain file, `<name>.cypher`, which is read without importing Jinja.
"""

from functools import cache
from pathlib import Path
from typing import Unpack

lazy import jinja2

from .options import DEFAULT_OPTIONS, CypherRanker, QueryOptions

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


def render_query(name: str, /, **options: Unpack[QueryOptions]) -> str:
    """Return the text of a query. The result is cached.

    Args:
        name: The query's path in templates/, without suffixes, such as `discovery/discover`.
        **options: The optional clauses to include. See `QueryOptions`.

    Raises:
        TypeError: An option is unknown.
        ValueError: The option `ranker` is not a `CypherRanker`.
        jinja2.UndefinedError: The template uses an undefined variable.
    """
    if unknown_names := options.keys() - DEFAULT_OPTIONS.keys():
        raise TypeError(f"Unknown options for the query {name}: {', '.join(sorted(unknown_names))}")
    if (ranker := options.get("ranker")) is not None:
        options["ranker"] = CypherRanker(ranker)
    return _render_file(name, frozenset(options.items()))


@cache
def get_environment() -> jinja2.Environment:
    """Return the Jinja environment of the query templates."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["expression"] = _format_expression
    return environment


@cache
def _render_file(name: str, options: frozenset[tuple[str, object]]) -> str:
    plain_path = TEMPLATE_DIRECTORY / f"{name}.cypher"
    if plain_path.is_file():
        return plain_path.read_text(encoding="utf-8").strip()
    template = get_environment().get_template(f"{name}.cypher.j2")
    return template.render(DEFAULT_OPTIONS | dict(options), Ranker=CypherRanker).strip()


def _format_expression(macro_body: str) -> str:
    """Return `macro_body` on one line and in parentheses, without the redundant first term of a conjunction."""
    return f"({' '.join(macro_body.split()).removeprefix('true AND ')})"
