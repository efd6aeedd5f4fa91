"""The papers that labelling and training may read. Everything that is fitted derives from the tables created here."""

import logging
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ..corpus import sql
from ..corpus.errors import ClassifierError
from ..corpus.identifiers import NEGATION_PREFIX, SYMMETRIC_PREDICATES
from ..corpus.messages import Message, Parameter
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import create_revision_views
from ..corpus.workspace_directory import WorkspaceDirectory

log = logging.getLogger(__name__)

_SYMMETRIC_PREDICATES_SQL = ", ".join(
    sql.quote_literal(prefix + predicate) for predicate in SYMMETRIC_PREDICATES for prefix in ("", NEGATION_PREFIX)
)
IS_SYMMETRIC_SQL = f"predicate IN ({_SYMMETRIC_PREDICATES_SQL})"
TRIPLE_HASH_SQL = f"""hash(CASE
    WHEN {IS_SYMMETRIC_SQL} AND object < subject THEN concat_ws(chr(0), object, predicate, subject)
    ELSE concat_ws(chr(0), subject, predicate, object) END)"""
"""The hash of a triple. Both directions of a triple with a symmetric predicate have the same hash."""


@dataclass(frozen=True)
class DataScope:
    """The selection of papers.

    Attributes:
        before: Select only papers whose last possible day is before this date.
        after: Select only papers whose first possible day is on or after this date.
        reference: The path of a workspace of background literature, such as SemMedDB.
    """

    before: date | None = None
    after: date | None = None
    reference: Path | None = None


class Frequencies(NamedTuple):
    """The document frequencies of concepts in the view `background`.

    Attributes:
        concepts: The columns `id` and `papers`, the number of papers in which the concept occurs.
        papers: The column `paper`, with the papers that were counted.
    """

    concepts: pa.Table
    papers: pa.Table


def create_scope_tables(db: DuckDbConnection, scope: DataScope) -> date | None:
    """Create the table `selected_papers` and the view `background` for `scope`.

    `background` holds the reference's statements, or without a reference those of the selected papers.

    Returns:
        A date that every paper in both relations is known to precede, or None if there is no such bound.

    Raises:
        ClassifierError: The reference has no statements in the date range.
    """
    db.execute(
        """CREATE TABLE selected_papers AS FROM papers
        WHERE ($before IS NULL OR last_day < $before) AND ($after IS NULL OR first_day >= $after)""",
        {"before": scope.before, "after": scope.after},
    )
    if scope.reference is None:
        db.execute("CREATE VIEW background AS FROM statements SEMI JOIN selected_papers USING (paper)")
        return scope.before

    directory = WorkspaceDirectory(scope.reference)
    manifest = directory.require_manifest()
    create_revision_views(db, directory, manifest, "reference")
    cutoff = scope.before
    if cutoff and manifest.counts.undated == manifest.counts.papers:
        log.warning(
            Message(
                "The reference {path} has no dates, so {before} cannot exclude its later papers.",
                path=directory.path,
                before=Parameter("before"),
            )
        )
        cutoff = None
    where_clause = f"WHERE last_day < {sql.quote_literal(cutoff.isoformat())}" if cutoff else ""
    db.execute(f"CREATE VIEW background AS FROM reference.statements {where_clause}")
    if not db.sql("FROM background LIMIT 1").fetchall():
        if cutoff:
            raise ClassifierError(
                "The reference {path} has no statements before {cutoff}.", path=directory.path, cutoff=cutoff
            )
        raise ClassifierError("The reference {path} has no statements.", path=directory.path)
    return cutoff


def count_frequencies(db: DuckDbConnection) -> Frequencies:
    """Return the number of papers of each concept in the view `background` of `db`."""
    concepts = db.sql("""
        SELECT id, count(DISTINCT paper) AS papers FROM (SELECT paper, unnest([subject, object]) AS id FROM background)
        GROUP BY id ORDER BY id
    """).to_arrow_table()
    papers = db.sql("SELECT DISTINCT paper FROM background ORDER BY paper").to_arrow_table()
    return Frequencies(concepts, papers)


def format_iso_date(day: date | None) -> str | None:
    """Return `day` in ISO 8601 format, or None if it is None."""
    return day.isoformat() if day else None
