"""Commands that apply a question to the whole graph."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from ...api import Question, Workspace
from ..options import DEFAULT_TOP, SeedOption, add_shared_options
from ..output import Output

app = Typer()


@app.command("pairs")
@add_shared_options
def list_pairs(
    workspace: Workspace,
    question: Question,
    output: Output,
    count: Annotated[bool, Option("--count", help="Only count the pairs.")] = False,
    top: Annotated[
        int | None, Option(metavar="N", help="The number of pairs; 0 for all. By default 20, or all with --output.")
    ] = None,
    output_path: Annotated[Path | None, Option("--output", metavar="FILE", help="A new .csv or .parquet file.")] = None,
) -> None:
    """List, count or save the candidate pairs of the whole graph.

    Example: semlbd pairs --count --before 2013
    """

    def print_summary(**summary: int | str) -> None:
        if leak_notice := workspace.find_leak(question):
            summary["leak"] = leak_notice
        output.print_record(summary)

    if output_path:
        print_summary(pairs=workspace.write_pairs(output_path, question, top=top or 0), file=str(output_path))
    elif count and top is not None:
        raise BadParameter("Give --count or --top, not both.")
    elif count:
        print_summary(pairs=workspace.count_pairs(question))
    else:
        output.print_rows(workspace.pairs(question, top=DEFAULT_TOP if top is None else top))


@app.command("export")
@add_shared_options
def export_links(
    workspace: Workspace,
    question: Question,
    output: Output,
    file: Annotated[
        Path, Argument(metavar="FILE", help="A new .csv, .parquet, .graphml or .npz file, or for KGX NAME_edges.tsv.")
    ],
) -> None:
    """Write the question's links as a table, as GraphML, as KGX's edges and nodes, or as a sparse matrix for scipy.

    Example: semlbd export links.graphml --min-papers 3
    """
    output.print_record(workspace.export(file, question) | {"file": str(file)})


@app.command("check")
@add_shared_options
def check_consistency(
    workspace: Workspace,
    question: Question,
    output: Output,
    sample: Annotated[int, Option(metavar="N", help="The number of starts to sample.")] = 50,
    use_all_starts: Annotated[bool, Option("--all", help="Start from every concept.")] = False,
    seed: SeedOption = 0,
) -> None:
    """Compare the results of Cypher, the sparse engine and plain scipy. The exit status is 1 if they differ.

    Example: semlbd check --before 2013 --sample 200
    """
    result = workspace.check(question, sample=0 if use_all_starts else sample, seed=seed)
    output.print_record(result)
    if result.mismatches:
        output.print_text("\nLinking terms or scores by each method, where they differ:")
        output.print_supplementary_table(result.differences)
        output.print_text("\nIf the graph was edited by hand, `semlbd db rebuild` publishes it again from the corpus.")
        raise Exit(1)
