"""Commands that load, inspect and generate corpus files."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option, Typer

from ...api import DateOrder, Parse, Workspace, read_names, write_sample, write_semrep_input
from ..formatters import print_status
from ..options import DEFAULT_TOP, EncodingOption, InputFormatOption, SeedOption, TopOption, add_shared_options
from ..output import Output

app = Typer()


def _declare_filter_option(metavar: str, help_text: str) -> Any:
    return Option(metavar=metavar, help=help_text, rich_help_panel="Keep only", show_default=False)


@app.command("load")
@add_shared_options
def load_files(
    workspace: Workspace,
    output: Output,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files, directories or archives, as downloaded.")],
    mesh: Annotated[bool, Option("--mesh", help="Pair the MeSH headings that share a PubMed record.")] = False,
    co_mentions: Annotated[
        bool, Option("--co-mentions", help="Pair the entities that share a sentence in BioC or PubTator text.")
    ] = False,
    tag: Annotated[
        bool, Option("--tag", help="Find the vocabularies' concepts in text, and pair those that share a sentence.")
    ] = False,
    column: Annotated[
        list[str] | None,
        Option(metavar="OURS=THEIRS", help="Map a column of semlbd to a column's name or number. Repeatable."),
    ] = None,
    input_format: InputFormatOption = None,
    encoding: EncodingOption = "utf-8-sig",
    date_order: Annotated[DateOrder | None, Option(help="How to parse a date such as 01/02/2024.")] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace the loaded version of a changed file, even if papers are dropped.")
    ] = False,
    keep_both: Annotated[
        bool, Option("--keep-both", help="Keep the loaded version of a changed file beside the new one.")
    ] = False,
    years: Annotated[
        str | None, _declare_filter_option("RANGE", "Papers of these years, as in 2010-2020 or 2010-.")
    ] = None,
    predicates: Annotated[
        list[str] | None, _declare_filter_option("LIST", "These predicates and their negations.")
    ] = None,
    types: Annotated[
        list[str] | None, _declare_filter_option("LIST", "Triples with both concepts in these types or groups.")
    ] = None,
    papers: Annotated[
        Path | None, _declare_filter_option("FILE", "The papers in this file, with an id on each line.")
    ] = None,
) -> None:
    """Load SemRep output, SemMedDB, PubMed, PubTator3, papers, vocabularies or your own table.

    Example: semlbd load abstracts.semrep.gz dates.csv
    """
    status = workspace.load(
        *paths,
        input_format=input_format,
        encoding=encoding,
        date_order=date_order,
        columns=_parse_column_mapping(column or []),
        mesh=mesh,
        co_mentions=co_mentions,
        tag=tag,
        years=years,
        predicates=predicates or (),
        types=types or (),
        papers=read_names(papers) if papers else None,
        replace=replace,
        keep_both=keep_both,
    )
    print_status(output, status)


@app.command("unload")
@add_shared_options
def unload_files(
    workspace: Workspace,
    output: Output,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Loaded files, or their directories.")],
) -> None:
    """Remove loaded files from the corpus.

    Example: semlbd unload dates.csv
    """
    print_status(output, workspace.unload(*paths))


@app.command("status")
@add_shared_options
def show_status(workspace: Workspace, output: Output) -> None:
    """Count what is loaded and scored."""
    print_status(output, workspace.status())


@app.command("rejected")
@add_shared_options
def list_rejected_rows(workspace: Workspace, output: Output) -> None:
    """List the rows that could not be read, with file, line and reason."""
    output.print_rows(workspace.rejected())


@app.command("search")
@add_shared_options
def search_concepts(
    workspace: Workspace,
    output: Output,
    words: Annotated[list[str], Argument(metavar="TEXT", help="Words of a name, or an id.")],
    top: TopOption = DEFAULT_TOP,
) -> None:
    """Find concepts by name, synonym or id. The search ignores case and word order, and tolerates a typo.

    Example: semlbd search migraine
    """
    output.print_rows(workspace.search(" ".join(words), top=top))


@app.command("sample")
@add_shared_options
def generate_sample(
    output: Output,
    file: Annotated[Path, Argument(help="A new .csv, .csv.gz or .parquet file, or a new directory.")],
    rows: Annotated[int, Option(metavar="N", help="The number of predications.")] = 100_000,
    seed: SeedOption = 0,
    semmeddb: Annotated[bool, Option("--semmeddb", help="Write a directory of files in SemMedDB's CSV.")] = False,
    sentences: Annotated[bool, Option("--sentences", help="With --semmeddb, write SENTENCE too.")] = False,
) -> None:
    """Write a synthetic corpus of any size, modelled on SemMedDB.

    Example: semlbd sample synthetic.csv.gz --rows 1000000
    """
    write_sample(file, rows, seed, semmeddb=semmeddb, sentences=sentences)
    output.print_record({"file": str(file), "rows": rows, "seed": seed})


@app.command("cord19")
@add_shared_options
def convert_cord19(
    output: Output,
    release: Annotated[Path, Argument(help="The directory of an unpacked release, or its metadata.csv.")],
    file: Annotated[Path, Argument(help="A new text file.")],
    parse: Annotated[Parse, Option(help="Which full text to use if a paper has both.")] = "pmc",
    full_text_only: Annotated[bool, Option("--full-text-only", help="Exclude papers without a full text.")] = False,
) -> None:
    """Write CORD-19's abstracts and full texts as SemRep's input.

    Example: semlbd cord19 2021-06-14 cord19.txt
    """
    output.print_record(write_semrep_input(release, file, parse=parse, full_text_only=full_text_only))


def _parse_column_mapping(assignments: list[str]) -> dict[str, str]:
    mapping = {}
    for assignment in assignments:
        standard_name, _, header = assignment.partition("=")
        if not header:
            raise BadParameter(f"Write '{standard_name}' as OURS=THEIRS, such as subject=Drug.", param_hint="--column")
        mapping[standard_name.strip().lower()] = header
    return mapping
