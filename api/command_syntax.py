"""Write references to the Python interface in the syntax of the command line.

The command line uses this for all messages, and the explorer for what its page has no control for.
"""

import shlex
from collections.abc import Mapping

from ..corpus.messages import Operation, Parameter, Reference, format_python_reference

# By default the parameter `min_papers` is the flag `--min-papers`. These are the exceptions.
_SPECIAL_FLAGS = {
    "Plan.starts": "--start",
    "Workspace.path": "-w",
    "columns": "--column",
    "everything": "--all",
    "evidence.paper": "--in-paper",
    "plot": "--output",
    "triples": "--triple",
    "unhide.papers": "--in-paper",
}

# These are positional arguments, with their placeholders.
_ARGUMENTS = {"fetch.query": "QUERY", "pubmed.a": "A", "pubmed.c": "C"}

# These keep their Python names. Two are keys of a pattern file, and no command passes `group`.
_PARAMETERS_WITHOUT_FLAG = frozenset({"first_direction", "second_direction", "group"})

# By default the operation `classifier.train` is the command `classifier train`. These are the exceptions.
_SPECIAL_COMMANDS = {
    "classifier.reasons": "classifier explain",
    "connect_cypher": "connect --show-cypher",
    "count_pairs": "pairs --count",
    "db.write_kit": "db kit",
    "discover_cypher": "discover --show-cypher",
    "fetch_vocabularies": "fetch-vocabularies",
    "overview": "discover",
    "rerun": "evaluate --rerun FILE",
    "stars": "star",
    "write_pairs": "pairs --output FILE",
}


def format_command_reference(reference: Reference) -> str:
    """Return a Parameter as an option, or an Operation as a command in backticks.

    >>> format_command_reference(Parameter("ranker", "ltc"))
    '--ranker ltc'
    >>> format_command_reference(Operation("classifier.train", (Parameter("band", False),)))
    '`semlbd classifier train --no-band`'
    """
    if isinstance(reference, Operation):
        command = _SPECIAL_COMMANDS.get(reference.name, reference.name.replace(".", " "))
        words = ["semlbd", command, *map(_format_option, reference.arguments)]
        return f"`{' '.join(words)}`"
    if reference.name in _PARAMETERS_WITHOUT_FLAG:
        return format_python_reference(reference)
    return _format_option(reference)


def _format_option(parameter: Parameter) -> str:
    if parameter.name in _ARGUMENTS:
        return _ARGUMENTS[parameter.name] if parameter.value is None else shlex.quote(str(parameter.value))
    flag = _get_flag(parameter.name)
    match parameter.value:
        case None | True:
            return flag
        case False:
            return "--no-" + flag.removeprefix("--")
        case Mapping() as entries:
            return " ".join(f"{flag} {shlex.quote(f'{key}={value}')}" for key, value in entries.items())
        case list() | tuple() as items:
            return f"{flag} {shlex.quote(','.join(map(str, items)))}"
        case value:
            return f"{flag} {shlex.quote(str(value))}"


def _get_flag(parameter_name: str) -> str:
    if parameter_name in _SPECIAL_FLAGS:
        return _SPECIAL_FLAGS[parameter_name]
    unqualified_name = parameter_name.rpartition(".")[2]
    return _SPECIAL_FLAGS.get(unqualified_name, "--" + unqualified_name.replace("_", "-"))
