"""The options that build a `Question`, generated from the metadata of its fields."""

import inspect
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..api import QUESTION_FIELDS, RANKERS, FieldInfo, Pattern, Question, read_names

_HELP_PANEL = "The question"
_PAPER_HELP = "As in Preiss (2023): --direction stated --known links --predicates all --include-generic."

# For each kind of field: the option's type, its metavar, and the sentence that its help ends with.
_OPTION_SYNTAX: dict[str, tuple[Any, str, str]] = {
    "count": (int, "N", ""),
    "date": (str, "DATE", ""),
    "name": (str, "NAME", ""),
    "names": (list[str], "LIST", "Separate values with commas."),
    "concepts": (Path, "FILE", "The file has one on each line."),
}

# The fields whose valid names are too many for a metavar, so that their help lists them.
_LISTED_NAMES = {"ranker": list(RANKERS), "pattern": list(Pattern.list_built_in())}


def build_question(*, paper: bool, **options: Any) -> Question:
    """Return the Question for the parsed values of QUESTION_PARAMETERS.

    Args:
        paper: Whether to start from `Question.paper` instead of the defaults.
        **options: The value of each field's option, which is None or False if the option is absent.
    """
    field_values = {}
    for name, value in options.items():
        if value is None or value is False:
            continue
        if QUESTION_FIELDS[name].kind == "concepts":
            field_values[name] = read_names(value)
        else:
            field_values[name] = value
    return Question.paper(**field_values) if paper else Question(**field_values)


def _declare_parameter(name: str, value_type: Any, help_text: str, metavar: str | None = None) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    option = Option(flag, help=help_text, metavar=metavar, rich_help_panel=_HELP_PANEL, show_default=False)
    if value_type is bool:
        default = False
    else:
        default = None
        value_type = value_type | None
    annotation: Any = Annotated[value_type, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _declare_field_parameter(name: str, info: FieldInfo) -> inspect.Parameter:
    if info.kind == "flag":
        return _declare_parameter(name, bool, info.description)
    sentences = [info.description]
    if info.kind == "choice":
        value_type = info.choices
        metavar = None
    else:
        value_type, metavar, syntax_help = _OPTION_SYNTAX[info.kind]
        sentences.append(syntax_help)
    if name in _LISTED_NAMES:
        metavar = "NAME"
        sentences.append(f"Names: {', '.join(_LISTED_NAMES[name])}.")
    if info.default is not None:
        sentences.append(f"By default {info.default}.")
    return _declare_parameter(name, value_type, " ".join(filter(None, sentences)), metavar)


QUESTION_PARAMETERS = (
    *(_declare_field_parameter(name, info) for name, info in QUESTION_FIELDS.items()),
    _declare_parameter("paper", bool, _PAPER_HELP),
)
"""The keyword parameters of `build_question`, annotated for Typer."""

AllowLeakOption = Annotated[
    bool, Option("--allow-leak", help=QUESTION_FIELDS["allow_leak"].description, rich_help_panel=_HELP_PANEL)
]
"""For a command that takes no other option of the question."""
