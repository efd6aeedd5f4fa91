"""Render cards as HTML without scripts or external resources."""

from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..corpus.identifiers import format_paper_count
from ..lbd.phrases import format_count
from .card_picture import build_layout
from .card_results import HypothesisCard
from .plain_words import read_terms, render_plain_text
from .references import References


def render_card(card: HypothesisCard) -> str:
    """Return `card` with its picture and its references, as a fragment of a page."""
    # A notebook shows several cards in one page, so each needs its own element ids.
    return render_template("notebook_card.html", References(), card=card, id_prefix=uuid4().hex[:8])


def render_template(name: str, references: References, **variables: Any) -> str:
    """Render the template `name` with `variables`, and add the papers that it cites to `references`."""
    return _create_environment().get_template(name).render(references=references, **variables)


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: dict[str, Any] = {
        "build_layout": build_layout,
        "format_count": format_count,
        "format_paper_count": format_paper_count,
        "render_plain_text": render_plain_text,
        "glossary": read_terms()["glossary"],
    }
    environment.globals.update(helpers)
    return environment
