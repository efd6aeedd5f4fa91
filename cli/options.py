"""The options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Context, Option

from ..api import Engine, Question, Rules, Settings, Workspace
from .classifier_options import build_rules, build_settings
from .output import Output, OutputFormat
from .question_options import QUESTION_PARAMETERS, build_question

DEFAULT_TOP = 20

WorkspaceOption = Annotated[
    Path | None,
    Option(
        "--workspace",
        "-w",
        metavar="DIR",
        help="The workspace directory. By default SEMLBD_WORKSPACE, or else ./semlbd-workspace.",
    ),
]
ConceptArgument = Annotated[str, Argument(help="A concept's id or name.")]
InputFormatOption = Annotated[
    str | None,
    Option(metavar="NAME", help="Such as table, semrep, jats or text. By default it is detected from the content."),
]
EncodingOption = Annotated[
    str, Option(metavar="NAME", help="The encoding of the files, if it is not UTF-8.", show_default=False)
]
EngineOption = Annotated[Engine, Option(help="sparse needs no server; cypher queries Neo4j.")]
TimeoutOption = Annotated[float, Option(metavar="SECONDS", help="The timeout of a Neo4j query; 0 for none.")]
TopOption = Annotated[int, Option(metavar="N", help="The number of rows; 0 for all.")]
SeedOption = Annotated[int, Option(metavar="N", min=0, max=2**32, help="The same seed gives the same result.")]


class _OptionGroup(NamedTuple):
    """Options whose values are passed to `build`, which returns one argument of a command."""

    build: Callable[..., Any]
    parameters: tuple[inspect.Parameter, ...]


def get_workspace_path(context: Context, workspace_path: Path | None) -> Path | None:
    """Return `workspace_path`, the value of -w after the command, or else the value of -w before the command."""
    return workspace_path or context.obj


def _build_workspace(context: Context, workspace_path: WorkspaceOption = None) -> Workspace:
    return Workspace(get_workspace_path(context, workspace_path))


def _build_output(
    output_format: Annotated[OutputFormat, Option("--format", help="The format of the result.")] = "table",
) -> Output:
    return Output(output_format)


def _create_option_group(build: Callable[..., Any]) -> _OptionGroup:
    return _OptionGroup(build, tuple(inspect.signature(build).parameters.values()))


_OPTION_GROUPS: Mapping[type, _OptionGroup] = {
    Workspace: _create_option_group(_build_workspace),
    Output: _create_option_group(_build_output),
    Question: _OptionGroup(build_question, QUESTION_PARAMETERS),
    Rules: _create_option_group(build_rules),
    Settings: _create_option_group(build_settings),
}


def add_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter of `command` whose type is in _OPTION_GROUPS with the options that build its value.

    Typer has no option groups, and reads the options from a function's signature. So the returned function has a
    rewritten signature, and calls `command` with the Workspace, Output, Question, Rules or Settings that it declares.
    """
    parameters: list[inspect.Parameter] = []
    groups: dict[str, _OptionGroup] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and parameter.annotation in _OPTION_GROUPS:
            groups[name] = _OPTION_GROUPS[parameter.annotation]
        else:
            parameters.append(parameter)
    for group in groups.values():
        parameters.extend(group.parameters)

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        built_arguments = {}
        for name, group in groups.items():
            option_values = {parameter.name: arguments.pop(parameter.name) for parameter in group.parameters}
            built_arguments[name] = group.build(**option_values)
        command(**arguments, **built_arguments)

    signature = inspect.Signature([parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters])
    run_command.__signature__ = signature  # pyright: ignore[reportAttributeAccessIssue]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
