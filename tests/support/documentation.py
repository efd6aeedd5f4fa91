"""List the commands of the CLI, and parse and run the examples of the manual.

A fenced block is one of these kinds, and any other is an error:

- With `title="PATH"`: a file, which is written for the later blocks of its page.
- `sh`: commands. `console`: commands after `$ `, each with its standard output, in which `...` matches any text.
- `python`, `cypher`, or `json` with an MCP client's configuration.
"""

import doctest
import json
import re
import runpy
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from typer.main import get_command

from semlbd.api import Workspace
from semlbd.cli.main import app
from semlbd.database.address import read_external_address
from support.browser import run_explorer
from support.environment import PROJECT_ROOT, SEMLBD_EXECUTABLE
from support.graph import run_cypher
from support.paper_inputs import run_mock_semrep

REFERENCE_SCRIPT = runpy.run_path(str(PROJECT_ROOT / "scripts/reference.py"))

COMMANDS = dict(REFERENCE_SCRIPT["walk_commands"](get_command(app)))

PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [*sorted(PROJECT_ROOT.glob("*.md")), *sorted(PROJECT_ROOT.glob("docs/*.md"))]
}

TUTORIAL = PROJECT_ROOT / "docs/tutorial.md"

# The pages whose examples `run_page` runs. Those of http.md need a server and R, and run in test_http_api.py.
EXAMPLE_PAGES = [
    page
    for page, text in PAGES.items()
    if "```" in text and page not in REFERENCE_SCRIPT["PAGES"] and page.stem != "http"
]

# The prefixes of the commands that are not run, by the reason.
SKIPPED_COMMANDS = {
    "installs, as test_wheel.py does": ("make ", "source ", "python3.15 -m venv ", "pip install "),
    "takes minutes, and runs in test_wheel.py": ("semlbd demo",),
    "needs another machine": ("ssh ", "export NEO4J_URI="),
    "needs GPUs": ("accelerate launch ",),
    "is a benchmark": ("python benchmarks/",),
}

_FENCED_BLOCK = re.compile(r'^ *```(\w*)(?: title="(.+)")?\n((?:.*\n)*?) *```$', re.MULTILINE)
_PROGRAMS = ("semlbd", "export", "unset", "semrep.v1.8")


@dataclass(frozen=True)
class Example:
    """A command, a program, a query or a file. `kind` is `sh`, `python`, `cypher`, `json` or `file`."""

    kind: str
    text: str
    expected_output: str = "..."
    path: str = ""


def parse_examples(markdown):
    """Return the Examples in `markdown`, less SKIPPED_COMMANDS. Fail for a block or a command that cannot be run."""
    blocks = _FENCED_BLOCK.findall(markdown)
    assert 2 * len(blocks) == markdown.count("```"), "A block has an unknown header."
    assert not re.search(r"^ {4,}(\$ )?semlbd ", _FENCED_BLOCK.sub("", markdown), re.MULTILINE), "Fence each command."
    examples = []
    for language, path, text in blocks:
        if path:
            examples.append(Example("file", text, path=path))
        elif language in ("sh", "console"):
            examples.extend(_parse_commands(language, text.replace("\\\n", "").replace(".venv/bin/", "")))
        else:
            assert language in ("python", "cypher", "json"), f"A block in {language!r} cannot be run:\n{text}"
            examples.append(Example(language, text))
    return examples


def _parse_commands(language, text):
    if language == "sh":
        commands = [(line, "...") for line in text.splitlines()]
    else:
        commands = [session.split("\n", 1) for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]
    for line, expected_output in commands:
        if not any(line.startswith(prefixes) for prefixes in SKIPPED_COMMANDS.values()):
            assert line.split()[0] in _PROGRAMS, f"The command {line!r} is neither run nor in SKIPPED_COMMANDS."
            yield Example("sh", line, expected_output)


def run_page(markdown, run_cli):
    """Run the examples in `markdown` in order, in the working directory, and return the commands' standard output.

    `run_cli` is like the fixture of that name.
    """
    output = ""
    python_globals = {}
    with pytest.MonkeyPatch.context() as patch:
        for example in parse_examples(markdown):
            match example.kind:
                case "file":
                    Path(example.path).write_text(example.text, encoding="utf-8")
                case "python":
                    exec(example.text, python_globals)
                case "cypher":
                    assert run_cypher(read_external_address(), example.text), example.text
                case "json":
                    _start_mcp_server(json.loads(example.text)["mcpServers"]["semlbd"]["args"])
                case _:
                    output += _run_command(example, run_cli, patch)
    return output


def _run_command(example, run_cli, patch):
    line, _, output_path = example.text.partition(" > ")
    match shlex.split(line, comments=True):
        case ["export", assignment]:
            patch.setenv(*assignment.split("=", 1))
        case ["unset", name]:
            patch.delenv(name)
        case ["semrep.v1.8", *_, input_path, semrep_path]:
            run_mock_semrep(Path(input_path), Path(semrep_path))
        case ["semlbd", "explore", *arguments]:
            workspace = Workspace(arguments[arguments.index("-w") + 1] if "-w" in arguments else None)
            with run_explorer(workspace, *arguments) as url:
                assert httpx.get(url, trust_env=False, timeout=120).is_success
        case [_, *arguments]:
            result = run_cli(*arguments)
            assert result.code == 0, f"{line}\n{result.err}"
            is_expected = doctest.OutputChecker().check_output(
                example.expected_output, result.out, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            assert is_expected, f"{line}\nThe manual has:\n{example.expected_output}\nThe output is:\n{result.out}"
            if output_path:
                Path(output_path).write_text(result.out, encoding="utf-8")
            return result.out
    return ""


def _start_mcp_server(arguments):
    """Start the server with a client's `arguments`. It must stop cleanly at the end of its input."""
    local_arguments = [argument.replace("/absolute/path/to", str(Path.cwd())) for argument in arguments]
    subprocess.run([SEMLBD_EXECUTABLE, *local_arguments], stdin=subprocess.DEVNULL, check=True, timeout=120)
