"""Files outside a workspace: lists of names, CSV for spreadsheets, samples, reports, and SemRep's input."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO

lazy import pandas as pd

from ..corpus.errors import InputError, require_choice
lazy from ..evaluation import report
lazy from ..evaluation.results import Evaluation
lazy from ..loader.generators.semrep_input import write_citations
lazy from ..loader.generators.synthetic_files import write_semmeddb, write_table

Parse = Literal["pmc", "pdf"]

FORMULA_PATTERN = r"^([=+\-@\t\r])"
"""Matches the first character of a cell that a spreadsheet would evaluate as a formula."""

_LIST_COLUMNS = ("types", "starts")


def read_names(path: str | Path) -> list[str]:
    """Return the ids or names in the UTF-8 file `path`, which has one per line.

    Raises:
        InputError: The file is not UTF-8, or has only blank lines.
    """
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except UnicodeError:
        raise InputError("{path} is not UTF-8 text. Save it as UTF-8.", path=path) from None
    names = [line.strip() for line in lines if line.strip()]
    if not names:
        raise InputError("{path} is empty. Put an id or a name on each line.", path=path)
    return names


def write_csv(frame: pd.DataFrame, file: TextIO, *, header: bool = True) -> None:
    """Write CSV in which a string that a spreadsheet would evaluate as a formula is prefixed with an apostrophe.

    Args:
        frame: The rows. Lists in the columns `types` and `starts` are joined with semicolons.
        file: An open text file.
        header: Whether to write the column names.
    """
    list_columns = [name for name in _LIST_COLUMNS if name in frame and frame[name].dtype == object]
    frame = frame.assign(**{name: frame[name].map(";".join).astype("str") for name in list_columns})
    texts = frame.select_dtypes("str")
    escaped_columns = {name: texts[name].str.replace(FORMULA_PATTERN, r"'\1", regex=True) for name in texts}
    frame.assign(**escaped_columns).to_csv(file, index=False, header=header, lineterminator="\n")


def write_sample(
    path: str | Path, rows: int = 100_000, seed: int = 0, *, semmeddb: bool = False, sentences: bool = False
) -> None:
    """Write a synthetic corpus.

    Args:
        path: The .csv, .csv.gz or .parquet file to create, in semlbd's table format; or with `semmeddb`, a directory.
        rows: The number of predications.
        seed: The random seed. The same seed gives the same rows.
        semmeddb: Whether to write SemMedDB's CSV files instead.
        sentences: Whether those include SENTENCE.

    Raises:
        InputError: `path` exists, has another suffix, or has no parent directory.
    """
    if semmeddb:
        write_semmeddb(validate_output_path(path, ("",)), rows, seed, sentences=sentences)
    else:
        write_table(validate_output_path(path, (".csv", ".csv.gz", ".parquet")), rows, seed)


def write_semrep_input(
    release: str | Path, path: str | Path, *, parse: Parse = "pmc", full_text_only: bool = False
) -> dict[str, int]:
    """Convert a release of CORD-19 to SemRep's input.

    Args:
        release: The release's directory, or its metadata.csv.
        path: The output to create.
        parse: The full text to prefer if a paper has both parses.
        full_text_only: Whether to omit papers that have no full text.

    Returns:
        The number of `papers`, `full_texts` and `paragraphs`.

    Raises:
        InputError: `release` cannot be read, or `path` exists or has no parent directory.
    """
    require_choice("parse", parse, Parse)
    output_path = validate_output_path(path, ("",))
    return write_citations(
        Path(release).expanduser(), output_path, pdf_first=parse == "pdf", full_text_only=full_text_only
    )


def write_report(results: Evaluation | Sequence[Evaluation], path: str | Path) -> None:
    """Write `results` to the new .html file `path`, with plots. The page needs no network.

    Raises:
        InputError: `path` exists, has another suffix, or has no parent directory.
    """
    report.write_report(results if isinstance(results, Sequence) else [results], validate_report_path(path))


def validate_report_path(path: str | Path) -> Path:
    """Return `path`, expanded, if `write_report` would accept it. Call it before a long evaluation."""
    return validate_output_path(path, (".html",))


def validate_output_path(path: str | Path, suffixes: tuple[str, ...]) -> Path:
    """Return `path` with `~` expanded, if it can be created without overwriting anything.

    Args:
        path: A file or directory to create.
        suffixes: The valid endings of its name. The empty string allows any.

    Raises:
        InputError: `path` has another suffix, exists, or has no parent directory.
    """
    path = Path(path).expanduser()
    if not path.name.endswith(suffixes):
        raise InputError("{path}: end the name with {suffixes}.", path=path, suffixes=" or ".join(suffixes))
    if path.exists(follow_symlinks=False):
        raise InputError("{path} exists already. Remove it, or choose another name.", path=path)
    if not path.parent.is_dir():
        raise InputError("The directory {path} does not exist.", path=path.parent)
    return path
