"""The command that opens the explorer."""

import threading
import webbrowser
from typing import Annotated

from typer import Argument, Option, Typer

from ...api import Question, Workspace
from ..options import add_shared_options
from ..progress import stop_reporting
lazy from ...explorer.server import build_url_fragment, serve_explorer

app = Typer()


@app.command("explore")
@add_shared_options
def open_explorer(
    workspace: Workspace,
    question: Question,
    start: Annotated[list[str] | None, Argument(help="Ids or names to open the page on.")] = None,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="By default 8642, or a free one.")] = None,
    no_open: Annotated[bool, Option("--no-open", help="Print the URL without opening a browser.")] = False,
) -> None:
    """Explore A - B - C paths and their evidence in your browser, until Ctrl-C.

    If the workspace is missing or empty, the page takes a topic to fetch or files to load.

    Example: semlbd explore "Migraine Disorders"
    """
    start_ids = workspace.ids(start) if start else []
    fragment = build_url_fragment(start_ids, question)

    def announce_url(base_url: str) -> None:
        url = base_url + fragment
        stop_reporting()
        print(f"The explorer is at {url}\nIts HTTP API is described at {base_url}docs\nCtrl-C stops it.", flush=True)
        if not no_open:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve_explorer(workspace, port, announce_url)
