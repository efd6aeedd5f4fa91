"""Commands that evaluate discovery at a cut-off date."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option, Typer

from ...api import GoldName, Plan, Question, Workspace, validate_report_path, write_report
from ..formatters import print_evaluations, print_linking_terms
from ..options import ConceptArgument, SeedOption, add_shared_options
from ..output import Output

app = Typer()


def _declare_measurement_option(help_text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=help_text, metavar=metavar, rich_help_panel="Further measurements")


@app.command("evaluate")
@add_shared_options
def evaluate_discovery(
    workspace: Workspace,
    question: Question,
    output: Output,
    cutoff: Annotated[
        list[str] | None,
        Option(metavar="DATE", help="Discover from papers before this date, and count hits from it on. Repeatable."),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="Count only hits whose period ends before this date.")
    ] = None,
    horizon: Annotated[
        str | None,
        Option(metavar="TIME", help="Count only hits within this time of each cut-off: 4 (years), 6m or 90d."),
    ] = None,
    external: Annotated[
        Path | None, _declare_measurement_option("A gold standard: a workspace, or a table of pairs.", metavar="PATH")
    ] = None,
    filters: Annotated[
        bool,
        _declare_measurement_option("Compare all, abstract and important triples, also at equal length.", "--filters"),
    ] = False,
    ranking: Annotated[
        bool, _declare_measurement_option("Measure each ranker's list for a sample of starts.", "--ranking")
    ] = False,
    rankers: Annotated[
        list[str] | None,
        _declare_measurement_option(
            "The rankers to compare. By default all but learned, and --ranker.", metavar="LIST"
        ),
    ] = None,
    start: Annotated[
        list[str] | None,
        _declare_measurement_option("Measure the lists of these starts only. Repeatable.", metavar="CONCEPT"),
    ] = None,
    start_types: Annotated[
        list[str] | None,
        _declare_measurement_option("Sample the starts from these semantic types or groups.", metavar="LIST"),
    ] = None,
    sample: Annotated[int, _declare_measurement_option("The number of starts; 0 for all.", metavar="N")] = Plan.sample,
    min_neighbours: Annotated[
        int, _declare_measurement_option("The minimum number of neighbours of a start at the cut-off.", metavar="N")
    ] = Plan.min_neighbours,
    k: Annotated[
        int, _declare_measurement_option("The list length for precision and recall.", "--k", metavar="N")
    ] = Plan.k,
    gold: Annotated[GoldName, _declare_measurement_option("The gold standard of --ranking.")] = Plan.gold,
    report: Annotated[
        Path | None,
        _declare_measurement_option("A new .html file, with --filters, --ranking and plots.", metavar="FILE"),
    ] = None,
    undiscovered: Annotated[
        Path | None,
        _declare_measurement_option(
            "A new .csv or .parquet file, for the candidates in no gold standard.", metavar="FILE"
        ),
    ] = None,
    rerun: Annotated[Path | None, Option(metavar="FILE", help="Repeat the evaluation that printed this JSON.")] = None,
    seed: SeedOption = 0,
) -> None:
    """Discover from the papers before a cut-off, and measure how many candidates later papers stated.

    Example: semlbd evaluate --cutoff 2013 --horizon 4 --report backtest.html
    """
    cutoff_dates = [cutoff_date.strip() for text in cutoff or [] for cutoff_date in text.split(",")]
    if bool(cutoff_dates) == bool(rerun):
        raise BadParameter("Give --cutoff DATE, or else --rerun FILE.")
    if undiscovered and len(cutoff_dates) != 1:
        raise BadParameter("--undiscovered needs one --cutoff.")
    if rankers and not filters:
        ranking = True
    report_path = None
    if report:
        report_path = validate_report_path(report)
        filters = True
        ranking = True

    if rerun:
        evaluations = workspace.rerun(rerun, allow_leak=question.allow_leak)
    else:
        evaluations = [
            workspace.evaluate(
                cutoff_date,
                question,
                undiscovered=undiscovered,
                until=until,
                horizon=horizon,
                external=external,
                seed=seed,
                filters=filters,
                ranking=ranking,
                rankers=rankers or None,
                starts=start or None,
                start_types=start_types or None,
                sample=sample,
                min_neighbours=min_neighbours,
                k=k,
                gold=gold,
            )
            for cutoff_date in cutoff_dates
        ]
    if report_path:
        write_report(evaluations, report_path)
    print_evaluations(output, evaluations)
    if evaluations[0].ranking is None and evaluations[0].filters is None:
        output.print_text("To judge the rankers too, add --ranking; for all of it, with plots, --report FILE.html.")


@app.command("replicate")
@add_shared_options
def replicate_discovery(
    workspace: Workspace,
    question: Question,
    output: Output,
    a: ConceptArgument,
    c: ConceptArgument,
    cutoff: Annotated[
        str | None, Option(metavar="DATE", help="Use only statements whose period ends before this date.")
    ] = None,
) -> None:
    """Replicate one known discovery: print the rank of C from A at a date, with its linking terms.

    Example: semlbd replicate "Migraine Disorders" Magnesium --cutoff 1988
    """
    result = workspace.replicate(a, c, cutoff or question.before, question)
    if output.format == "json":
        output.print_record(result)
        return
    if output.format == "csv":
        output.print_rows(result.ranks.reset_index())
        return
    output.print_leak_notice(result.leak)
    a_name, c_name = result.terms.attrs["names"]
    membership = "not among" if result.ranks.empty else "among"
    output.print_text(
        f"Before {result.cutoff}, {c_name} was {membership} the {result.candidates:,} candidates of {a_name} "
        f"({result.hops} hops, direction {result.direction})."
    )
    if result.pair_hops:
        output.print_text(f"The shortest path between them had {result.pair_hops} hops.")
    if result.first_stated:
        output.print_text(f"The first paper that joins them is from {result.first_stated} at the latest.\n")
    else:
        output.print_text("No dated paper in the graph joins them.\n")
    output.print_rows(result.ranks.reset_index())
    output.print_text()
    print_linking_terms(output, result.terms)
