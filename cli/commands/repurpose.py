"""The command that ranks drugs for a disease, or diseases for a drug."""

from typing import Annotated

from typer import Argument, Option, Typer

from ...api import Question, Workspace
from ..formatters import print_repurposing
from ..options import DEFAULT_TOP, add_shared_options
from ..output import Output

app = Typer()

_DEFAULT_SECTION_LENGTH = 5


@app.command("repurpose")
@add_shared_options
def repurpose_drugs(
    workspace: Workspace,
    question: Question,
    output: Output,
    start: Annotated[list[str], Argument(help="A disease or a drug. Several of one kind are merged.")],
    top: Annotated[int | None, Option(metavar="N", help="The number of rows of each status; 0 for all.")] = None,
    subtypes: Annotated[bool, Option("--subtypes", help="Merge a start with its subtypes.")] = False,
) -> None:
    """Rank drugs for a disease, or diseases for a drug, with the evidence for benefit and for harm.

    Example: semlbd repurpose "Huntington Disease"
    """
    rows = workspace.repurpose(start, question, top=DEFAULT_TOP if top is None else top, subtypes=subtypes)
    if output.format == "table":
        print_repurposing(output, rows, _DEFAULT_SECTION_LENGTH if top is None else None)
    else:
        output.print_rows(rows)
