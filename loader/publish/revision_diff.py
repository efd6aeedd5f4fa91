"""Compare the revision that a graph holds with the one to publish, which is open in the schema `main`."""

from ...corpus import sql
from ...corpus.manifest import Manifest
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import TRIPLE_KEY, create_table_view, get_revision_parts
from ...corpus.workspace_directory import WorkspaceDirectory
from .known_records import select_known_entries

STATEMENT_SORT_KEY = "(coalesce(last_day, 'infinity'), paper)"
"""SQL for the key that orders the statements of one triple."""

CHANGED_CONCEPTS = "(FROM main.concepts EXCEPT FROM before.concepts)"
"""SQL for the concepts that are new, or have a changed property."""

# Above this fraction of changed papers, a join with them costs more than it saves.
_MAX_INCREMENTAL_FRACTION = 0.3


def find_changed_papers(
    db: DuckDbConnection, directory: WorkspaceDirectory, base: Manifest, manifest: Manifest
) -> bool:
    """Open `base` in the schema `before`, and create `changed_papers`: those whose statements may differ in `manifest`.

    Returns:
        Whether few enough papers changed for `changed_papers` to be useful. If not, it must not be read.
    """
    db.execute("CREATE SCHEMA before")
    for table in ("concepts", "statements", "known_triples"):
        create_table_view(db, get_revision_parts(directory, base), table, "before")
    if base.revision == manifest.revision - 1:
        db.execute("CREATE VIEW changed_papers AS FROM touched")
        return not db.sql("FROM touched WHERE paper IS NULL").fetchall()
    # The revisions in between are deleted, and their tables `touched` with them.
    papers = sql.build_difference_query(
        _select_statements("before", base), _select_statements("main", manifest), "paper"
    )
    (paper_count,) = sql.fetch_row(db, f"CREATE TABLE changed_papers AS {papers}")
    return paper_count <= _MAX_INCREMENTAL_FRACTION * base.counts.papers


def find_changed_triples(
    db: DuckDbConnection, base: Manifest, manifest: Manifest, *, is_incremental: bool
) -> tuple[int, int]:
    """Create the table `changed`, with a row for each triple that differs between `base` and `manifest`.

    Its column `since` is the STATEMENT_SORT_KEY of the first statement that differs, and `support` is the triple's
    number of statements, or null if it was removed.

    Args:
        db: The database, after `find_changed_papers`.
        base: The revision in the schema `before`.
        manifest: The revision in the schema `main`.
        is_incremental: The result of `find_changed_papers`.

    Returns:
        The number of changed triples, and the number of their statements.
    """
    paper_filter = " SEMI JOIN changed_papers USING (paper)" if is_incremental else ""
    statements = sql.build_difference_query(
        _select_statements("before", base) + paper_filter,
        _select_statements("main", manifest) + paper_filter,
        f"{TRIPLE_KEY}, last_day, paper",
    )
    db.execute(f"""
        CREATE TABLE changed AS
        WITH triples AS MATERIALIZED (
            SELECT {TRIPLE_KEY}, min({STATEMENT_SORT_KEY}) AS since FROM ({statements}) GROUP BY ALL
        )
        FROM triples LEFT JOIN (
            SELECT {TRIPLE_KEY}, count(*) AS support FROM statements SEMI JOIN triples USING ({TRIPLE_KEY}) GROUP BY ALL
        ) USING ({TRIPLE_KEY})
    """)
    return sql.fetch_row(db, "SELECT count(*), coalesce(sum(support), 0) FROM changed")


def find_changed_known_nodes(db: DuckDbConnection) -> tuple[int, int]:
    """Create the table `changed_known`, with a row for each `concept` whose known triples differ between the revisions.

    Its column `triples` is the concept's number of known triples in the schema `main`, which may be 0.

    Args:
        db: The database, after `find_changed_papers`.

    Returns:
        The number of those concepts, and the sum of `triples`.
    """
    entries = select_known_entries("main")
    db.execute(f"""
        CREATE TABLE changed_known AS
        SELECT concept, coalesce(triples, 0) AS triples
        FROM ({sql.build_difference_query(select_known_entries("before"), entries, "concept")})
        LEFT JOIN (SELECT concept, count(*) AS triples FROM ({entries}) GROUP BY concept) USING (concept)
    """)
    return sql.fetch_row(db, "SELECT count(*), coalesce(sum(triples), 0) FROM changed_known")


def count_changed_concepts(db: DuckDbConnection) -> int:
    """Return the number of rows of CHANGED_CONCEPTS in `db`, after `find_changed_papers`."""
    return sql.fetch_row(db, f"SELECT count(*) FROM {CHANGED_CONCEPTS}")[0]


def _select_statements(schema: str, manifest: Manifest) -> str:
    return f"SELECT * EXCLUDE (given), importance >= {manifest.scoring.threshold} AS flagged FROM {schema}.statements"
