"""Commands for open and closed discovery from named concepts, and for their evidence."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from ...api import TIMEOUT, Question, Workspace, read_names
from ..formatters import print_candidates, print_evidence, print_linking_terms, print_overview
from ..options import DEFAULT_TOP, ConceptArgument, EngineOption, TimeoutOption, add_shared_options
from ..output import Output, print_line

app = Typer()

_REPURPOSING_PATTERNS = ("repurposing", "inhibits-a-cause")

OptionalConceptArgument = Annotated[str | None, Argument(help="A concept's id or name.")]
ShowCypherOption = Annotated[
    bool, Option("--show-cypher", help="Print the query for Neo4j Browser instead of running it.")
]


@app.command("discover")
@add_shared_options
def discover_candidates(
    workspace: Workspace,
    question: Question,
    output: Output,
    start: Annotated[list[str] | None, Argument(help="Ids or names. Several are merged into one concept.")] = None,
    starts_path: Annotated[
        Path | None, Option("--starts", metavar="FILE", help="Starts, with an id or name on each line.")
    ] = None,
    each: Annotated[bool, Option("--each", help="A list for each start, instead of merging them.")] = False,
    all_pairs: Annotated[
        bool, Option("--all-pairs", help="A row for every start and each of --targets, with its status.")
    ] = False,
    top: Annotated[int | None, Option(metavar="N", help="Print one ranked list of this length; 0 for all.")] = None,
    subtypes: Annotated[bool, Option("--subtypes", help="Merge a start with its subtypes.")] = False,
    only_new: Annotated[bool, Option("--only-new", help="Exclude the candidates that are nearly known.")] = False,
    since: Annotated[str | None, Option(metavar="DATE", help="Show what is new in the list since this date.")] = None,
    engine: EngineOption = "sparse",
    timeout: TimeoutOption = TIMEOUT,
    show_cypher: ShowCypherOption = False,
) -> None:
    """Propose concepts C that are two or three links from a start A and not yet joined to it.

    Example: semlbd discover "Migraine Disorders" --target-types CHEM --before 1988
    """
    start_names = list(start or [])
    if starts_path:
        start_names += read_names(starts_path)
    skip_unmatched = starts_path is not None
    row_limit = DEFAULT_TOP if top is None else top
    if all_pairs and top:
        raise BadParameter("--all-pairs lists every pair. Omit --top.")
    if show_cypher:
        if only_new or since or all_pairs:
            raise BadParameter("--show-cypher cannot show --only-new, --since or --all-pairs, which follow the query.")
        query = workspace.discover_cypher(
            start_names, question, top=row_limit, each=each, subtypes=subtypes, skip_unmatched=skip_unmatched
        )
        print_line(query)
    elif output.format == "table" and top is None and not (each or since or all_pairs):
        overview = workspace.overview(
            start_names, question, subtypes=subtypes, skip_unmatched=skip_unmatched, engine=engine, timeout=timeout
        )
        print_overview(output, overview, question.chosen_ranker, only_new=only_new)
    else:
        candidates = workspace.discover(
            start_names,
            question,
            top=row_limit,
            each=each,
            all_pairs=all_pairs,
            subtypes=subtypes,
            only_new=only_new,
            since=since,
            skip_unmatched=skip_unmatched,
            engine=engine,
            timeout=timeout,
        )
        print_candidates(output, candidates, include_start=each)
    if question.pattern in _REPURPOSING_PATTERNS and not show_cypher:
        arguments = shlex.join(start) if start and not each else "DISEASE"
        output.print_text(f"\nFor drugs only, with benefit and harm told apart: semlbd repurpose {arguments}")


@app.command("connect")
@add_shared_options
def connect_concepts(
    workspace: Workspace,
    question: Question,
    output: Output,
    a: ConceptArgument,
    c: ConceptArgument,
    top: Annotated[int, Option(metavar="N", help="How many paths of three hops to list; 0 for all.")] = DEFAULT_TOP,
    engine: EngineOption = "sparse",
    timeout: TimeoutOption = TIMEOUT,
    show_cypher: ShowCypherOption = False,
) -> None:
    """List the linking terms B between A and C by semantic group, the most specific first.

    Without any, or with --hops 3, list the best paths A - B - D - C too.

    Example: semlbd connect "Migraine Disorders" Magnesium
    """
    if show_cypher:
        print_line(workspace.connect_cypher(a, c, question, top=top))
    else:
        is_table = output.format == "table"
        rows = workspace.connect(a, c, question, top=top, sentences=is_table, engine=engine, timeout=timeout)
        print_linking_terms(output, rows)


@app.command("evidence")
@add_shared_options
def show_evidence(
    workspace: Workspace,
    question: Question,
    output: Output,
    x: OptionalConceptArgument = None,
    y: OptionalConceptArgument = None,
    in_paper: Annotated[
        str | None, Option(metavar="ID", help="Only this paper. Without X and Y, all of its statements.")
    ] = None,
) -> None:
    """Show every sentence that joins two concepts, oldest first, or all statements of one paper.

    Example: semlbd evidence Magnesium "Cortical Spreading Depression"
    """
    print_evidence(output, workspace.evidence(x, y, question, paper=in_paper))


@app.command("pubmed")
@add_shared_options
def show_pubmed_search(
    workspace: Workspace,
    output: Output,
    a: ConceptArgument,
    c: ConceptArgument,
    before: Annotated[str | None, Option(metavar="DATE", help="Only papers published before this date.")] = None,
    count: Annotated[bool, Option("--count", help="Send the search to PubMed, and count its records.")] = False,
) -> None:
    """Print a PubMed search for the papers that name two concepts, to check whether their pair is new.

    Example: semlbd pubmed "Migraine Disorders" Magnesium
    """
    output.print_record(workspace.pubmed(a, c, before=before, count=count))
