"""Lay out the picture of a card: the start above, the candidate below, and a column for each path between them."""

from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from ..corpus.semantic_types import COLOURS, GROUP_NAMES, LABELS
from .card_results import Concept, HypothesisCard, Step

_MAX_DRAWN_PATHS = 4

_COLUMN_WIDTH = 120
_MARGIN = 5
_LINE_HEIGHT = 14
_CHARACTER_WIDTH = 6.5
_MAX_LINE_COUNT = 3
_HOP_HEIGHT = 88
_MIN_COLUMN_COUNT = 3
_COLOURS = {name: COLOURS[label] for name, label in zip(GROUP_NAMES, LABELS, strict=True)}


class Node(NamedTuple):
    """The box of a concept. `x` and `y` are its centre, and `lines` its wrapped name."""

    x: float
    y: float
    width: float
    height: float
    lines: list[str]
    colour: str


class Edge(NamedTuple):
    """The vertical line of a step, from its subject at `subject_y` to its object. `lines` is its wrapped phrase."""

    x: float
    subject_y: float
    object_y: float
    lines: list[str]
    step: Step


class PictureLayout(NamedTuple):
    """The shapes of a picture, in the units of its SVG. `columns` has the x of each path."""

    width: float
    height: float
    line_height: float
    columns: list[float]
    nodes: list[Node]
    edges: list[Edge]


def build_layout(card: HypothesisCard) -> PictureLayout:
    """Return the layout of the first _MAX_DRAWN_PATHS paths of `card`, which must have a path."""
    paths = card.paths[:_MAX_DRAWN_PATHS]
    width = _COLUMN_WIDTH * max(len(paths), _MIN_COLUMN_COUNT)
    column_width = width / len(paths)
    hop_count = max(len(path.steps) for path in paths)
    term_height = max(_build_node(term, 0, 0, column_width).height for path in paths for term in path.concepts[1:-1])

    start = _build_node(card.start, width / 2, 0, width)
    start = start._replace(y=start.height / 2 + _MARGIN)
    top = start.y + start.height / 2
    bottom = top + hop_count * _HOP_HEIGHT + (hop_count - 1) * term_height
    candidate = _build_node(card.candidate, width / 2, 0, width)
    candidate = candidate._replace(y=bottom + candidate.height / 2)

    columns = [(index + 0.5) * column_width for index in range(len(paths))]
    nodes = [start, candidate]
    edges = []
    for x, path in zip(columns, paths, strict=True):
        spacing = (bottom - top + term_height) / len(path.steps)
        terms = [
            _build_node(term, x, top - term_height / 2 + position * spacing, column_width)
            for position, term in enumerate(path.concepts[1:-1], 1)
        ]
        nodes += terms
        for step, (upper, lower) in zip(path.steps, pairwise([start, *terms, candidate]), strict=True):
            ends = [upper.y + upper.height / 2 + 1, lower.y - lower.height / 2 - 1]
            subject_y, object_y = ends if step.is_forward else reversed(ends)
            edges.append(Edge(x, subject_y, object_y, _wrap_text(step.statement.phrase, column_width), step))
    return PictureLayout(width, bottom + candidate.height + _LINE_HEIGHT + _MARGIN, _LINE_HEIGHT, columns, nodes, edges)


def _build_node(concept: Concept, x: float, y: float, available_width: float) -> Node:
    width = available_width - _MARGIN
    lines = _wrap_text(concept.name, width)
    return Node(x, y, width, len(lines) * _LINE_HEIGHT + 2 * _MARGIN, lines, _COLOURS[concept.group])


def _wrap_text(text: str, width: float) -> list[str]:
    return wrap(text, int(width / _CHARACTER_WIDTH), max_lines=_MAX_LINE_COUNT, placeholder="…") or [""]
