"""Commands that exclude concepts, triples and papers from discovery, and restore them."""

from typing import Annotated

from typer import Argument, Option, Typer
lazy import pandas as pd

from ...api import Workspace
from ..options import add_shared_options
from ..output import Output

app = Typer()

ConceptsArgument = Annotated[list[str] | None, Argument(metavar="[CONCEPT]...", help="Ids or names.")]
TripleOption = Annotated[tuple[str, str, str] | None, Option(metavar="SUBJECT PREDICATE OBJECT", help="One triple.")]
PapersOption = Annotated[list[str] | None, Option(metavar="ID", help="A paper, such as a PMID. Repeatable.")]


@app.command("hide")
@add_shared_options
def hide_items(
    workspace: Workspace,
    output: Output,
    concepts: ConceptsArgument = None,
    triple: TripleOption = None,
    in_paper: PapersOption = None,
) -> None:
    """Exclude concepts, a triple or papers from all links, and list the hidden items. They stay hidden after a load.

    Example: semlbd hide --triple Fever ISA Malaria
    """
    triples = [triple] if triple else []
    _print_hidden_items(output, workspace.hide(*concepts or [], triples=triples, papers=in_paper or ()))


@app.command("unhide")
@add_shared_options
def unhide_items(
    workspace: Workspace,
    output: Output,
    concepts: ConceptsArgument = None,
    triple: TripleOption = None,
    in_paper: PapersOption = None,
    everything: Annotated[bool, Option("--all", help="Restore all hidden items.")] = False,
) -> None:
    """Restore hidden concepts, a hidden triple or hidden papers.

    Example: semlbd unhide Swine
    """
    triples = [triple] if triple else []
    _print_hidden_items(
        output, workspace.unhide(*concepts or [], triples=triples, papers=in_paper or (), everything=everything)
    )


def _print_hidden_items(output: Output, hidden_items: pd.DataFrame) -> None:
    output.print_text("Nothing is hidden." if hidden_items.empty else "Hidden:")
    output.print_rows(hidden_items)
