"""Generate the manual's two reference pages from the code.

python scripts/reference.py
"""

import ast
import inspect
import re
import textwrap
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from semlbd import api
from semlbd.api import type_aliases
from semlbd.cli.help_labels import format_argument
from semlbd.cli.main import app

DOCS_DIRECTORY = Path(__file__).resolve().parent.parent / "docs"
GENERATED_NOTICE = "Written from the code by `scripts/reference.py`."
LINE_LENGTH = 120
INDENT = "    "

FACADE_CLASSES = [api.Workspace, api.Classifier, api.Database]
"""The classes whose public methods are all listed."""

INPUT_CLASSES = [api.Address, api.Pattern, api.Plan, api.Question, api.Rules, api.Settings]
RESULT_CLASSES = [
    api.Status,
    api.Fetched,
    api.Topic,
    api.LinkingTerm,
    api.ServerStatus,
    api.Scored,
    api.Counts,
    api.IdConflicts,
    api.Source,
    api.ReloadAdvice,
    api.LeakMarked,
    api.Overview,
    api.Standing,
    api.HypothesisCard,
    api.Concept,
    api.Ranking,
    api.CardPath,
    api.Step,
    api.Statement,
    api.Citation,
    api.Segment,
    api.Benefit,
    api.Argument,
    api.Objection,
    api.Novelty,
    api.LaterReports,
    api.TrackRecord,
    api.RankBand,
    api.Picture,
    api.Choices,
    api.Group,
    api.PlainWords,
    api.PredicateWords,
    api.Term,
    api.Check,
    api.Evaluation,
    api.Table,
    api.Replication,
    api.Claim,
    api.Mentions,
    api.Search,
    api.Labels,
    api.Pretrained,
    api.Card,
    api.Coverage,
    api.Metrics,
    api.Explanation,
    api.Reasons,
]
MESSAGE_CLASSES = [api.Message, api.Parameter, api.Operation, api.Progress]

LISTED_METHODS = {
    api.Workspace: {"__init__"},
    api.Pattern: {"named"},
    api.Plan: {"end"},
    api.Question: {"chosen_ranker", "reads_scores", "paper", "worded"},
    api.Settings: {"require_for"},
    api.ServerStatus: {"browser_with"},
    api.Evaluation: {"rows"},
    api.Message: {"render"},
}
"""The further methods and properties that are public interface. A docstring alone does not make a method one."""

CONSTANT_NAMES = ["BACKGROUND_PREDICATES", "TIMEOUT"]
UNION_NAMES = ["When", "Reference"]

INTERNAL_NAMES = {
    "QUESTION_FIELDS",
    "RANKERS",
    "FieldInfo",
    "ReferenceFormatter",
    "format_command_reference",
    "get_progress",
    "is_first_process",
    "render_text",
    "to_json_value",
    "to_records",
    "validate_report_path",
}
"""The names that `semlbd.api` exports only for the command line and the explorer."""


def walk_commands(group: Any, prefix: str = "semlbd") -> Iterator[tuple[str, Any]]:
    """Yield the full name, starting with `prefix`, and the object of each command in `group` and its subgroups."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from walk_commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def is_shared_option(parameter: Any) -> bool:
    """Return whether `parameter` belongs in the table of shared options, instead of its command's table."""
    return parameter.rich_help_panel == "The question" or parameter.opts[0] in ("--workspace", "--format")


def collect_literal_values(annotation: Any) -> list[str]:
    """Return the values of every Literal type in `annotation`, at any depth."""
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(arguments)
    return [value for argument in arguments for value in collect_literal_values(argument)]


def format_parameter_usage(command: Any, parameter: Any) -> str:
    """Return the syntax of `parameter` of `command`, such as `--top N`, escaped for a Markdown table."""
    if parameter.param_type_name == "argument":
        return format_argument(parameter)
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    annotation = inspect.signature(command.callback).parameters[parameter.name].annotation
    choices = "\\|".join(map(str, collect_literal_values(annotation)))
    return f"{flags} {parameter.metavar or choices or parameter.name.upper()}"


def format_parameter_row(command: Any, parameter: Any) -> str:
    """Return the table row with the syntax, help and default of `parameter` of `command`."""
    has_default = parameter.default is not None and parameter.default is not False
    default = f"`{parameter.default}`" if has_default else ""
    return f"| `{format_parameter_usage(command, parameter)}` | {parameter.help or ''} | {default} |"


def format_parameter_table(rows: list[str]) -> str:
    """Return a Markdown table of `rows`, which come from `format_parameter_row`."""
    return "\n".join(["| | meaning | default |", "|---|---|---|", *rows])


def render_commands_page() -> str:
    """Return the text of docs/reference-commands.md."""
    command_blocks = []
    all_shared_rows = {}
    for name, command in walk_commands(get_command(app)):
        usage = [name]
        command_rows = []
        shared_rows = {}
        for parameter in command.params:
            row = format_parameter_row(command, parameter)
            if is_shared_option(parameter):
                shared_rows[parameter.opts[0]] = row
            else:
                command_rows.append(row)
            if parameter.param_type_name == "argument":
                usage.append(format_parameter_usage(command, parameter))
        all_shared_rows |= shared_rows
        if "--known" in shared_rows:
            usage.append("[QUESTION]")
        if "--format" in shared_rows:
            usage.append("[--format F]")
        command_blocks += [
            f"## {name.removeprefix('semlbd ')}",
            INDENT + " ".join(usage),
            inspect.cleandoc(command.help),
        ]
        if command_rows:
            command_blocks.append(format_parameter_table(command_rows))
    header_blocks = [
        "# Reference: commands",
        f"{GENERATED_NOTICE} `semlbd --version` prints the version, and `--help` works everywhere.",
        "## Shared options",
        "From `--before` on, these are the QUESTION.",
        format_parameter_table(list(all_shared_rows.values())),
    ]
    return "\n\n".join([*header_blocks, *command_blocks]) + "\n"


def read_private_aliases() -> dict[str, str]:
    """Return the source text that each unlisted type alias stands for, by the alias's name."""
    aliases = {"ReferenceFormatter": "Callable[[Reference], str]"}
    for node in ast.parse(inspect.getsource(type_aliases)).body:
        if isinstance(node, ast.TypeAlias):
            aliases[node.name.id] = ast.unparse(node.value)
    return aliases


PRIVATE_ALIASES = read_private_aliases()


def expand_private_aliases(code: str) -> str:
    """Return `code`, a signature or a field, with each of PRIVATE_ALIASES replaced by its value."""
    return re.sub(r"(?<![\w.])\w+", lambda match: PRIVATE_ALIASES.get(match[0], match[0]), code)


def extract_source(lines: list[str], node: ast.stmt) -> str:
    """Return the whole lines of `node` from `lines`, the source that it was parsed from."""
    return "\n".join(lines[node.lineno - 1 : node.end_lineno])


def format_function_stub(lines: list[str], node: ast.FunctionDef) -> str:
    """Return the decorators, signature and docstring of the function `node`, which was parsed from `lines`.

    Raises:
        ValueError: The function has no docstring.
    """
    if not ast.get_docstring(node):
        raise ValueError(f"{node.name} is listed in the reference, and needs a docstring.")
    docstring = node.body[0]
    first_line_number = min(part.lineno for part in [node, *node.decorator_list])
    signature = "\n".join(lines[first_line_number - 1 : docstring.lineno - 1])
    return f"{expand_private_aliases(signature)}\n{extract_source(lines, docstring)}"


def format_question_field(node: ast.AnnAssign) -> str:
    """Return the field `node` of Question as `name: type = default`, followed by its description."""
    name = ast.unparse(node.target)
    info = api.QUESTION_FIELDS[name]
    default = f'"{info.default}"' if isinstance(info.default, str) else repr(info.default)
    description = textwrap.fill(
        f'"""{info.description}"""', LINE_LENGTH, initial_indent=INDENT, subsequent_indent=INDENT
    )
    return f"{INDENT}{name}: {ast.unparse(node.annotation)} = {default}\n{description}"


def is_listed_method(owner: type, name: str) -> bool:
    """Return whether the reference shows the method `name` of the class `owner`."""
    if name in LISTED_METHODS.get(owner, ()):
        return True
    return owner in FACADE_CLASSES and not name.startswith("_")


def format_class_stub(owner: type, lines: list[str], node: ast.ClassDef) -> str:
    """Return the header, docstring, fields and listed methods of the class `owner`, parsed from `lines` as `node`."""
    docstring, *members = node.body
    fields = []
    methods = []
    for member in members:
        if isinstance(member, ast.FunctionDef):
            if is_listed_method(owner, member.name):
                methods.append(format_function_stub(lines, member))
        elif not isinstance(member, ast.AnnAssign):
            fields.append(extract_source(lines, member))
        elif owner is api.Question:
            fields.append(format_question_field(member))
        else:
            fields.append(expand_private_aliases(extract_source(lines, member)))
    header = "\n".join(lines[node.lineno - 1 : docstring.end_lineno])
    return "\n\n".join(block for block in [header, "\n".join(fields), *methods] if block)


def format_stub(definition: Any) -> str:
    """Return the source of `definition`, a class or a function, without function bodies and unlisted methods."""
    source = inspect.getsource(definition)
    node = ast.parse(source).body[0]
    if isinstance(node, ast.ClassDef):
        return format_class_stub(definition, source.splitlines(), node)
    assert isinstance(node, ast.FunctionDef)
    return format_function_stub(source.splitlines(), node)


def format_type_alias(name: str) -> str:
    """Return the definition of the Literal or union type that `semlbd.api` exports as `name`."""
    alias = getattr(api, name)
    if typing.get_origin(alias) is typing.Literal:
        return f"{name} = Literal{collect_literal_values(alias)}"
    return f"{name} = {' | '.join(member.__name__ for member in typing.get_args(alias))}"


def render_python_page() -> str:
    """Return the text of docs/reference-python.md.

    Raises:
        ValueError: `semlbd.api` exports a name that is neither in a section nor in INTERNAL_NAMES.
    """
    exports = {name: getattr(api, name) for name in api.__all__ if name not in INTERNAL_NAMES}
    functions = [value for value in exports.values() if inspect.isfunction(value)]
    errors = [value for value in exports.values() if inspect.isclass(value) and issubclass(value, Exception)]
    # Base classes come before their subclasses.
    errors.sort(key=lambda error: [base.__name__ for base in reversed(error.__mro__)])
    literal_names = [name for name, value in exports.items() if typing.get_origin(value) is typing.Literal]

    definitions = [*FACADE_CLASSES, *INPUT_CLASSES, *RESULT_CLASSES, *MESSAGE_CLASSES, *functions, *errors]
    listed_names = {*literal_names, *UNION_NAMES, *CONSTANT_NAMES, *(value.__name__ for value in definitions)}
    if unlisted_names := exports.keys() - listed_names:
        raise ValueError(f"Add {sorted(unlisted_names)} to a section of scripts/reference.py, or to INTERNAL_NAMES.")

    sections = {
        "Workspace": [format_stub(api.Workspace)],
        "workspace.classifier": [format_stub(api.Classifier)],
        "workspace.db": [format_stub(api.Database)],
        "What you pass": map(format_stub, INPUT_CLASSES),
        "Choices": ["\n".join(map(format_type_alias, literal_names))],
        "Other types and constants": [
            "\n".join(map(format_type_alias, UNION_NAMES)),
            "\n".join(f"{name} = {exports[name]!r}" for name in CONSTANT_NAMES),
        ],
        "What comes back": map(format_stub, RESULT_CLASSES),
        "Functions": map(format_stub, functions),
        "Errors": map(format_stub, errors),
        "Messages and progress": map(format_stub, MESSAGE_CLASSES),
    }
    blocks = [
        "# Reference: Python",
        f"{GENERATED_NOTICE} Import from `semlbd.api`. [Python](python.md) has an example.",
    ]
    for title, stubs in sections.items():
        code = "\n\n\n".join(stubs)
        blocks.append(f"## {title}\n\n```py\n{code}\n```")
    return "\n\n".join(blocks) + "\n"


PAGES = {
    DOCS_DIRECTORY / "reference-commands.md": render_commands_page,
    DOCS_DIRECTORY / "reference-python.md": render_python_page,
}
"""The function that renders each generated page, by the page's path."""

if __name__ == "__main__":
    for page_path, render_page in PAGES.items():
        page_path.write_text(render_page(), encoding="utf-8")
