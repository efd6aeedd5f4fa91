"""The `semlbd` command."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated
lazy from importlib.metadata import version

from typer import Context, Exit, Option, Typer

from ..api import SemlbdError, format_command_reference
from .commands import (
    classifier,
    corpus,
    database,
    demo,
    discovery,
    evaluation,
    explore,
    fetch,
    hidden_items,
    mcp,
    repurpose,
    stars,
    tagging,
    whole_graph,
)
from .escaping import escape_control_characters
from .help_labels import LabelledGroup
from .options import WorkspaceOption
from .progress import clear_progress_bar, report_to_stderr

_GC_THRESHOLD = 100_000

app = Typer(cls=LabelledGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_COMMAND_MODULES = (
    demo,
    fetch,
    corpus,
    tagging,
    classifier,
    explore,
    mcp,
    discovery,
    repurpose,
    hidden_items,
    stars,
    whole_graph,
    evaluation,
    database,
)
for module in _COMMAND_MODULES:
    app.add_typer(module.app)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"semlbd {version('semlbd')}")
        raise Exit


@app.callback()
def apply_global_options(
    context: Context,
    workspace_path: WorkspaceOption = None,
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Literature-based discovery: propose A - C where only A - B and B - C are published."""
    context.obj = workspace_path
    # The context closes before Typer prints a usage error.
    context.call_on_close(clear_progress_bar)


def main() -> None:
    """Run the command in `sys.argv`. A SemlbdError or an OSError is printed as one message, with exit status 1."""
    # SIGTERM runs the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Garbage collection of the libraries' objects, during imports and at exit, slows every command.
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(_skip_final_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    for argument in sys.argv:
        if argument != argument.encode(errors="replace").decode():
            sys.exit(f"Error: {argument!a} is not UTF-8 text. Type it again, or rename the file.")
    try:
        with report_to_stderr():
            app()
    except (SemlbdError, OSError) as error:
        sys.exit(f"Error: {escape_control_characters(_format_error(error))}")


def _skip_final_collection() -> None:
    # torch's compiler reports uncollected objects as leaks.
    if "torch" not in sys.modules:
        gc.freeze()


def _format_error(error: SemlbdError | OSError) -> str:
    if isinstance(error, SemlbdError):
        return error.message.render(format_command_reference)
    if error.filename:
        # A failed copy or rename has its destination in `filename2`.
        return f"{error.filename2 or error.filename}: {error.strerror}."
    return str(error)
