"""Detect users' tables that use one paper id for different papers, from dates that are far apart."""

from collections.abc import Sequence
from typing import NamedTuple

from ..corpus import sql
from ..corpus.dates import Period
from ..corpus.errors import InputError
from ..corpus.manifest import Source
from ..corpus.messages import Message
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import build_source_scan, list_source_files, open_database
from ..corpus.workspace_directory import WorkspaceDirectory

# A preprint, the online version and the printed issue of one paper appear within this many years.
MAX_YEARS_APART = 5


class _DatedRow(NamedTuple):
    period: Period
    path: str
    line: int | None


def require_consistent_dates(
    directory: WorkspaceDirectory, sources: Sequence[Source], added_sources: Sequence[Source]
) -> None:
    """Check the dates that users' tables give to the papers of `added_sources`.

    Args:
        directory: The workspace directory.
        sources: All sources of the next revision.
        added_sources: Those of them that this load has read.

    Raises:
        InputError: If two dates of one paper are more than MAX_YEARS_APART years apart. Its fields `path` and `line`
            locate the later date.
    """
    if not list_source_files(directory, added_sources, "table_dates"):
        return
    with open_database(directory) as db:
        conflicts_query = f"""
            SELECT paper FROM ({_build_dates_query(directory, sources)})
            SEMI JOIN ({_build_dates_query(directory, added_sources)}) USING (paper)
            GROUP BY paper HAVING max(first_day) > min(last_day) + INTERVAL {MAX_YEARS_APART} YEAR
        """
        paper, paper_count = sql.fetch_row(db, f"SELECT min(paper), count(*) FROM ({conflicts_query})")
        if not paper_count:
            return
        rows = [row for source in sources for row in _find_dated_rows(db, directory, source, paper)]
    earliest = min(rows, key=lambda row: row.period.last)
    latest = max(rows, key=lambda row: row.period.first)
    raise InputError(
        "The paper '{paper}' is dated {earliest}, and {latest}. "
        "Paper ids with dates more than {max_years} years apart: {paper_count:,}. Nothing was loaded. "
        "If these are different papers, give them different ids, such as a prefix for each table. "
        "If they are one paper, correct its date.",
        paper=paper,
        earliest=_describe_row(earliest),
        latest=_describe_row(latest),
        max_years=MAX_YEARS_APART,
        paper_count=paper_count,
        path=latest.path,
        line=latest.line,
    )


def _describe_row(row: _DatedRow) -> Message:
    if row.line is None:
        return Message("{date} in {path}", date=str(row.period), path=row.path)
    return Message("{date} in {path}, line {line}", date=str(row.period), path=row.path, line=row.line)


def _build_dates_query(directory: WorkspaceDirectory, sources: Sequence[Source]) -> str:
    # Workspace format 1 stored no line numbers, so its sources have `dates` but no `table_dates`.
    legacy_sources = [source for source in sources if source.options is None and source.format in ("table", "dates")]
    return f"""
        FROM {build_source_scan(list_source_files(directory, sources, "table_dates"), "table_dates")}
        UNION ALL BY NAME FROM {build_source_scan(list_source_files(directory, legacy_sources, "dates"), "dates")}
    """


def _find_dated_rows(
    db: DuckDbConnection, directory: WorkspaceDirectory, source: Source, paper: str
) -> list[_DatedRow]:
    """Return each date that `source` gives to `paper`, in line order."""
    query = f"""SELECT first_day, last_day, concat_ws('/', $path, member), line
        FROM ({_build_dates_query(directory, [source])}) WHERE paper = $paper ORDER BY line"""
    rows = db.execute(query, {"path": source.path, "paper": paper}).fetchall()
    return [_DatedRow(Period(first_day, last_day), path, line) for first_day, last_day, path, line in rows]
