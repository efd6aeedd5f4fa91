"""Messages name the controls that the page really has."""

import logging
import re

import pytest

from semlbd.api import Message, Operation, Parameter
from semlbd.api.warning_collection import collect_warnings
from semlbd.explorer.messages import format_page_reference
from support.environment import PROJECT_ROOT


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (Parameter("cutoff"), "“Papers before”"),
        (Parameter("predicates", "all"), "“Kinds of link: all” (under Options)"),
        (Parameter("direction", "either"), "“Direction of links: Any direction” (under Options)"),
        (Parameter("include_generic", True), "“Include very general concepts” (under Options)"),
        (Parameter("timeout"), "the command line's option --timeout"),
        (Operation("unhide"), "the “Hidden” panel"),
        (Operation("fetch", (Parameter("fetch.query", "Pox"),)), "“Fetch papers” (on the start page)"),
        (Operation("classifier.train"), "`semlbd classifier train` (in a terminal)"),
    ],
)
def test_reference_is_rendered_as_control_or_command(reference, expected):
    assert format_page_reference(reference) == expected


@pytest.mark.parametrize("name", ["fetch", "load", "pubmed"])
def test_operation_is_named_by_a_button_of_the_page(name):
    (label,) = re.findall("“(.+?)”", format_page_reference(Operation(name)))
    assert any(f'"{label}"' in path.read_text(encoding="utf-8") for path in PROJECT_ROOT.glob("explorer/page/**/*.js"))


def test_warning_is_collected_once_and_user_text_is_unchanged():
    warning = Message("'{name}' needs {option}.", name="--ranker", option=Parameter("ranker"))
    with collect_warnings(format_page_reference, include_leaks=False) as warnings:
        logging.getLogger("semlbd.test").warning(warning)
        logging.getLogger("semlbd.test").warning(warning)
    assert warnings == ["'--ranker' needs “Ranking method” (under Options)."]
