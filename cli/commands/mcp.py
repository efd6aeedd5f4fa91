"""The command that serves a workspace to an assistant."""

import signal

from typer import Context, Typer

from ..options import WorkspaceOption, get_workspace_path
from ..progress import stop_reporting
lazy from ...mcp_server.server import create_server

app = Typer()


@app.command("mcp")
def serve_mcp(context: Context, workspace_path: WorkspaceOption = None) -> None:
    """Let an AI assistant read the workspace, by the Model Context Protocol on stdin and stdout.

    The assistant's client runs this command. It changes nothing, and uses neither Neo4j nor the network.

    Example: semlbd mcp --workspace /data/semlbd-workspace
    """
    stop_reporting()
    # The SDK waits for the thread that reads stdin, so KeyboardInterrupt would not end the process.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.SIG_DFL)
    create_server(get_workspace_path(context, workspace_path)).run("stdio")
