"""Commands that show the tagger's matches, and download its vocabularies."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from ...api import Workspace
from ..formatters import print_status
from ..options import EncodingOption, InputFormatOption, add_shared_options
from ..output import Output

app = Typer()


@app.command("tag")
@add_shared_options
def tag_files(
    workspace: Workspace,
    output: Output,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Papers or abstracts, or directories of them.")],
    input_format: InputFormatOption = None,
    encoding: EncodingOption = "utf-8-sig",
) -> None:
    """Show the concepts that `load --tag` finds in text. Nothing is loaded.

    Example: semlbd tag paper.txt
    """
    output.print_rows(workspace.tag(*paths, input_format=input_format, encoding=encoding))


@app.command("fetch-vocabularies")
@add_shared_options
def fetch_vocabularies(workspace: Workspace, output: Output) -> None:
    """Download MeSH and the human genes, and load them."""
    print_status(output, workspace.fetch_vocabularies())
