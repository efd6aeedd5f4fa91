"""Commands that save hypotheses, and export them with their evidence."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer
lazy import pandas as pd

from ...api import Question, Workspace
from ..options import add_shared_options
from ..output import Output, print_line
from ..question_options import AllowLeakOption

app = Typer()

_CONCEPTS_HELP = "Ids or names: one or more starts, and then the candidate."


@app.command("star")
@add_shared_options
def star_hypothesis(
    workspace: Workspace,
    question: Question,
    output: Output,
    concepts: Annotated[list[str] | None, Argument(metavar="[A... C]", help=_CONCEPTS_HELP)] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="A note to save with the hypothesis.")] = None,
    replace_question: Annotated[
        bool, Option("--replace-question", help="Replace an existing star's question even with the default one.")
    ] = False,
) -> None:
    """Save a hypothesis with its question and a note, and list the stars. The explorer shows the same stars.

    Example: semlbd star "Migraine Disorders" Magnesium --note "Ask about serum levels"
    """
    if not concepts and note is None:
        stars = workspace.stars()
    else:
        starts, candidate = _split_hypothesis(concepts or [])
        stars = workspace.star(starts, candidate, question, note=note, replace_question=replace_question)
    _print_stars(output, stars)


@app.command("unstar")
@add_shared_options
def unstar_hypothesis(
    workspace: Workspace,
    output: Output,
    concepts: Annotated[list[str], Argument(metavar="A... C", help=_CONCEPTS_HELP)],
) -> None:
    """Remove a star, and print its note.

    Example: semlbd unstar "Migraine Disorders" Magnesium
    """
    starts, candidate = _split_hypothesis(concepts)
    _print_stars(output, workspace.unstar(starts, candidate))


@app.command("dossier")
@add_shared_options
def write_dossier(
    workspace: Workspace,
    file: Annotated[Path, Argument(help="A new .html file, or a .ris file for the references alone.")],
    top: Annotated[int, Option(metavar="N", help="The number of paths of each length; 0 for all of two hops.")] = 3,
    allow_leak: AllowLeakOption = False,
    track_record: Annotated[
        bool | None,
        Option(
            help="Backtest how often each rank was followed by a paper. By default, up to 5 million triples.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Write the starred hypotheses with their pictures, evidence and references to one self-contained HTML page.

    Example: semlbd dossier migraine.html
    """
    if file.suffix.lower() == ".ris":
        workspace.export_references(file, top=top, allow_leak=allow_leak)
    else:
        workspace.dossier(file, top=top, allow_leak=allow_leak, track_record=track_record)
    print_line(f"Written to {file}")


def _split_hypothesis(concepts: list[str]) -> tuple[list[str], str]:
    if len(concepts) < 2:
        raise BadParameter("Name the start, and then the candidate.")
    return concepts[:-1], concepts[-1]


def _print_stars(output: Output, stars: pd.DataFrame) -> None:
    output.print_text("Nothing is starred." if stars.empty else "Starred:")
    descriptions = [question.worded() for question in stars["question"]]
    stars = stars.assign(question=descriptions).astype({"question": "str"}).drop(columns="options")
    if output.format == "table":
        stars = stars.drop(columns=["starts", "id"] if stars["hidden"].any() else ["starts", "id", "hidden"])
    output.print_rows(stars)
