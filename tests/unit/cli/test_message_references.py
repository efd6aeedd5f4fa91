"""Messages refer to real parameters and operations, and only the front ends contain command syntax."""

import ast
import inspect
import re
from dataclasses import fields
from functools import cache, reduce
from pathlib import Path

import pytest
from typer.main import get_command

from semlbd import api
from semlbd.api import Operation, Parameter, format_command_reference
from semlbd.cli.main import app

SOURCE_ROOT = Path(api.__file__).parent.parent
LIBRARY_PACKAGES = ["api", "classifier", "corpus", "cypher", "database", "evaluation", "lbd", "loader"]
FRONT_END_PACKAGES = ["cli", "explorer", "mcp_server"]

# For each callable that takes a parameter's name: the position and the keyword of that argument.
NAME_ARGUMENTS = {
    "Parameter": (0, "name"),
    "InvalidParameterError": (0, "parameter"),
    "require_choice": (0, "parameter"),
    "require_count": (0, "parameter"),
    "parse_first_day": (1, "parameter"),
}
# The label of a load's filters is stored in the manifest, so it keeps these flags.
STORED_FLAGS = {"loader/filters.py": {"--years", "--predicates", "--types", "--papers"}}
FLAG_PATTERN = re.compile(r"(?<![\w-])(--[a-z][a-z-]*|-w)(?![\w-])")


def list_commands(group, prefix=""):
    commands = {}
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            commands |= list_commands(command, f"{prefix}{name} ")
        else:
            commands[prefix + name] = command
    return commands


def list_flags(command):
    options = [parameter for parameter in command.params if parameter.param_type_name == "option"]
    return {flag for option in options for flag in [*option.opts, *option.secondary_opts]}


ROOT_COMMAND = get_command(app)
COMMAND_FLAGS = {name: list_flags(command) for name, command in list_commands(ROOT_COMMAND).items()}
ALL_FLAGS = set().union(*COMMAND_FLAGS.values())


@cache
def parse_package(package):
    paths = sorted((SOURCE_ROOT / package).rglob("*.py"))
    return {path.relative_to(SOURCE_ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


def iterate_nodes(packages, node_type):
    for package in packages:
        for path, tree in parse_package(package).items():
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, node_type))


def get_callee_name(call):
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def get_literal_argument(call, position, keyword):
    arguments = [*call.args[position : position + 1], *(item.value for item in call.keywords if item.arg == keyword)]
    return arguments[0].value if arguments and isinstance(arguments[0], ast.Constant) else None


def extract_parameter(node):
    """Return the Parameter that `node` names by a literal, or None. Its value is kept only if it is a bool."""
    if not isinstance(node, ast.Call) or get_callee_name(node) not in NAME_ARGUMENTS:
        return None
    name = get_literal_argument(node, *NAME_ARGUMENTS[get_callee_name(node)])
    if not isinstance(name, str):
        return None
    value = get_literal_argument(node, 1, "value") if get_callee_name(node) == "Parameter" else None
    return Parameter(name, value if isinstance(value, bool) else None)


def list_python_parameters():
    """Return the parameter names of the Python interface, both bare and qualified by their function or class."""
    functions = {name: getattr(api, name) for name in api.__all__ if inspect.isfunction(getattr(api, name))}
    signatures = [*functions.items(), ("Workspace", api.Workspace)]
    for owner in (api.Workspace, api.Classifier, api.Database):
        methods = inspect.getmembers(owner, inspect.isfunction)
        signatures += [(name, method) for name, method in methods if not name.startswith("_")]
    pairs = [(owner, name) for owner, function in signatures for name in list_parameter_names(function)]
    for owner in (api.Question, api.Pattern, api.Plan, api.Rules, api.Settings):
        pairs += [(owner.__name__, field.name) for field in fields(owner)]
    return {name for _, name in pairs} | {f"{owner}.{name}" for owner, name in pairs}


def list_parameter_names(function):
    return list(inspect.signature(function).parameters)


def test_parameters_exist_in_python_and_on_command_line():
    python_parameters = list_python_parameters()
    problems = []
    reference_count = 0
    for path, call in iterate_nodes(LIBRARY_PACKAGES + FRONT_END_PACKAGES, ast.Call):
        parameter = extract_parameter(call)
        if parameter is None:
            continue
        reference_count += 1
        if parameter.name not in python_parameters:
            problems.append(f"{path}:{call.lineno}: the Python interface has no parameter {parameter.name}")
        flag = format_command_reference(parameter)
        if flag.startswith("-") and flag not in ALL_FLAGS:
            problems.append(f"{path}:{call.lineno}: no command has the option {flag}")
    assert reference_count > 0
    assert not problems, "\n".join(problems)


def test_operations_exist_in_python_and_on_command_line(tmp_path):
    workspace = api.Workspace(tmp_path)
    problems = []
    reference_count = 0
    for path, call in iterate_nodes(LIBRARY_PACKAGES + FRONT_END_PACKAGES, ast.Call):
        name = get_literal_argument(call, 0, "name") if get_callee_name(call) == "Operation" else None
        if name is None:
            continue
        reference_count += 1
        method = reduce(lambda owner, attribute: getattr(owner, attribute, None), name.split("."), workspace)
        if not callable(method):
            problems.append(f"{path}:{call.lineno}: Workspace has no method {name}")
        arguments = tuple(filter(None, map(extract_parameter, ast.walk(call))))
        command_line = format_command_reference(Operation(name, arguments)).strip("`").removeprefix("semlbd ")
        command = re.split(" [-A-Z]", command_line)[0]
        if command not in COMMAND_FLAGS or not COMMAND_FLAGS[command].issuperset(FLAG_PATTERN.findall(command_line)):
            problems.append(f"{path}:{call.lineno}: `semlbd {command_line}` is not a valid command")
    assert reference_count > 0
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize("package", LIBRARY_PACKAGES)
def test_library_strings_contain_no_command_syntax(package):
    command_pattern = re.compile(rf"`semlbd |\bsemlbd ({'|'.join(ROOT_COMMAND.commands)})\b")
    problems = []
    for path, constant in iterate_nodes([package], ast.Constant):
        if not isinstance(constant.value, str) or path == "api/command_syntax.py":
            continue
        # Flags of other programs, such as neo4j-admin and java, are not in ALL_FLAGS.
        flags = ALL_FLAGS.intersection(FLAG_PATTERN.findall(constant.value)) - STORED_FLAGS.get(path, set())
        if flags or command_pattern.search(constant.value):
            problems.append(f"{path}:{constant.lineno}: {constant.value!r:.120}")
    assert not problems, "\n".join(problems)
