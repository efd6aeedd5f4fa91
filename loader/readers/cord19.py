"""Read the metadata.csv of any CORD-19 release."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ...corpus.dates import DateOrder, Period, parse_issue_date
from ...corpus.io.input_file import InputFile
from ..normalization import normalize_batches
from .batch import BATCH_ROW_COUNT, Batch, ColumnMapping, build_batches
from .documents import Document, Passage
from .headers import Header, find_header, read_columns

# A paper's id is the first of these that is not empty. The earliest releases have no cord_uid.
ID_COLUMNS = ("cord_uid", "sha", "pmcid", "pubmed_id")

type MetadataRow = dict[str, Any]


def is_metadata(file: InputFile) -> bool:
    """Return whether `file` has the header of CORD-19's metadata.csv."""
    names = _find_metadata_header(file).names
    return "publish_time" in names and not set(ID_COLUMNS).isdisjoint(names)


def read_metadata(file: InputFile) -> Iterator[Batch]:
    """Return the dates and titles in `file`, under every id by which SemRep's output may refer to a paper."""
    names = _find_metadata_header(file).names
    id_columns = [name for name in (*ID_COLUMNS, "doi") if name in names]
    alias_columns = [name for name in id_columns if name in ID_COLUMNS]
    expressions = {
        "paper": f"split_part(coalesce({', '.join([*id_columns, 'NULL'])}), ';', 1)",
        "aliases": f"concat_ws(';', {', '.join([*alias_columns, 'NULL'])})",
    }
    source_names = {name: name for name in (*id_columns, "title")} | {"date": "publish_time"}
    mapping = ColumnMapping("papers", expressions, _parse_publish_time)
    return build_batches(_read_available_columns(file, source_names), mapping)


def read_metadata_text(file: InputFile) -> Iterator[Batch | Document]:
    """Yield the result of `read_metadata`, and then each paper's first title and first abstract."""
    yield from read_metadata(file)
    seen_passages: set[str] = set()
    for row in read_paper_rows(file):
        paper = get_paper_id(row)
        sections = [name for name in ("title", "abstract") if row.get(name) and f"{name} {paper}" not in seen_passages]
        seen_passages.update(f"{name} {paper}" for name in sections)
        if paper and sections:
            yield Document(paper, row["line"], [Passage(name, row[name], []) for name in sections], has_record=True)


def read_paper_rows(file: InputFile) -> Iterator[MetadataRow]:
    """Yield the `line`, `problem`, ids, title and abstract of each row of `file`. An empty cell is None."""
    tables = _read_available_columns(file, {name: name for name in (*ID_COLUMNS, "title", "abstract")})
    for table, _ in normalize_batches(file, build_batches(tables, ColumnMapping())):
        for batch in table.to_batches(BATCH_ROW_COUNT):
            yield from batch.to_pylist()


def get_paper_id(row: MetadataRow) -> str:
    """Return the id of the paper in `row`, or "" if it has none."""
    return next(filter(None, map(row.get, ID_COLUMNS)), "").partition(";")[0].removesuffix(".0")


def list_parse_ids(row: MetadataRow, *, pdf_first: bool = False) -> list[str]:
    """Return the ids after which the full texts of the paper in `row` are named, PMC's first unless `pdf_first`."""
    columns = ("sha", "pmcid") if pdf_first else ("pmcid", "sha")
    return re.findall(r"[^;\s]+", ";".join(row.get(name) or "" for name in columns))


def _read_available_columns(file: InputFile, source_names: Mapping[str, str]) -> Iterator[pa.Table]:
    """Return tables of the columns that `source_names` gives by output name, omitting those that `file` lacks."""
    header = _find_metadata_header(file)
    names = header.names
    indices = {name: names.index(source_name) for name, source_name in source_names.items() if source_name in names}
    return read_columns(file, header, indices)


def _find_metadata_header(file: InputFile) -> Header:
    return find_header(file, (*ID_COLUMNS, "publish_time"))


def _parse_publish_time(text: str, order: DateOrder | None) -> Period:
    """Parse `text`. 31 December may be a placeholder for an unknown day, so it is widened to the whole year."""
    first_day, last_day = parse_issue_date(text, order)
    if (first_day.month, first_day.day) == (12, 31):
        first_day = first_day.replace(month=1, day=1)
    return Period(first_day, last_day)
