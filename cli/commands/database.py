"""Commands for the Neo4j server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from ...api import ServerStatus, Workspace
from ..options import add_shared_options
from ..output import Output, print_line

app = Typer()
database_app = Typer(no_args_is_help=True, help="Start and stop Neo4j, for Browser and your own Cypher.")
app.add_typer(database_app, name="db")


@database_app.command("start")
@add_shared_options
def start_server(workspace: Workspace, output: Output) -> None:
    """Start Neo4j, keep it running, and print how to log in to Browser."""
    _print_server_status(output, workspace.db.start())


@database_app.command("stop")
@add_shared_options
def stop_server(workspace: Workspace, output: Output) -> None:
    """Stop Neo4j."""
    _print_server_status(output, workspace.db.stop())


@database_app.command("status")
@add_shared_options
def show_server_status(workspace: Workspace, output: Output) -> None:
    """Print whether Neo4j is running, and its addresses."""
    _print_server_status(output, workspace.db.status())


@database_app.command("rebuild")
@add_shared_options
def rebuild_graph(workspace: Workspace, output: Output) -> None:
    """Publish the whole graph again from the corpus."""
    workspace.db.rebuild()
    _print_server_status(output, workspace.db.status())


@database_app.command("kit")
@add_shared_options
def write_browser_kit(
    workspace: Workspace, directory: Annotated[Path, Argument(help="A new directory.")] = Path("browser-kit")
) -> None:
    """Write Browser's guide, style and queries, for an external server.

    Example: semlbd db kit browser-kit
    """
    readme_path = workspace.db.write_kit(directory) / "README.txt"
    print_line(f"Written. {readme_path} says where the files go.")


def _print_server_status(output: Output, server: ServerStatus) -> None:
    if output.format != "table":
        output.print_record(server)
    elif not server.managed:
        state = "answers" if server.running else "does not answer"
        output.print_text(f"Your own server at {server.bolt} {state}. semlbd does not start or stop it.")
    elif server.running:
        output.print_text("Neo4j is running, read-only. `semlbd db stop` stops it.")
        output.print_text(f"Browser   {server.browser}\nBolt      {server.bolt}")
        output.print_text(f"Log in as {server.username}, with the password in {server.password_file}")
    else:
        output.print_text("Neo4j is not running.")
