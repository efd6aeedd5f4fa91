"""Finalize a revision, or build the next one with other scores. The caller commits it."""

import shutil
from dataclasses import astuple, replace

import pyarrow as pa

from . import sql
from .identifiers import ANONYMOUS_PAPER_PREFIX
from .io.checksummed_directory import create_checksummed_directory
from .manifest import Counts, Manifest, Scoring, compute_digest
from .record_versions import describe_record_order
from .revision_metadata import PaperPeriods, RevisionMetadata
from .sql import DuckDbConnection
from .table_parts import TableParts
from .tables import (
    REVISION_TABLES,
    STATEMENT_KEY,
    TRIPLE_KEY,
    create_table_view,
    get_revision_parts,
    open_corpus,
)
from .workspace_directory import WorkspaceDirectory

_RETRACTED_COUNT_SQL = """
    SELECT count(*) FROM excluded_papers SEMI JOIN excluded_statements USING (paper) WHERE reason = 'retracted'
"""


def build_rescored_revision(
    directory: WorkspaceDirectory, current: Manifest, scoring: Scoring, scores: pa.Array | None
) -> Manifest:
    """Write a revision that differs from the current one only in its scores.

    Args:
        directory: The workspace, whose write lock the caller holds.
        current: The manifest of the current revision.
        scoring: The origin and threshold of the new scores.
        scores: The int8 importance of each row of the view `statements`, in its order, or null for an unscored one.
            None restores the scores in the loaded files.

    Returns:
        The new revision's manifest.
    """
    with (
        open_corpus(directory, current) as db,
        create_checksummed_directory(directory.get_revision_path(current.revision + 1)) as output_directory,
    ):
        old_parts = get_revision_parts(directory, current)
        db.execute("CREATE SCHEMA before")
        create_table_view(db, old_parts, "statements", "before")
        unchanged_tables = REVISION_TABLES.keys() - {"statements", "excluded_statements", "touched"}
        parts = TableParts(output_directory, {table: old_parts.counts[table] for table in unchanged_tables})
        for table in unchanged_tables:
            for path in old_parts.list_paths(table):
                shutil.copy(path, output_directory)
        _write_rescored_statements(db, old_parts, parts, scores)
        create_table_view(db, parts, "statements")
        # No model scores an excluded paper, and its earlier scores may come from another model.
        excluded_score = "NULL::TINYINT" if scoring.model else "given"
        parts.append_part(
            db, "excluded_statements", f"SELECT * REPLACE ({excluded_score} AS importance) FROM excluded_statements"
        )
        touched_papers = f"""
            SELECT DISTINCT old.paper FROM before.statements old POSITIONAL JOIN statements new
            WHERE old.importance IS DISTINCT FROM new.importance
                OR (old.importance >= {current.scoring.threshold}) <> (new.importance >= {scoring.threshold})
        """
        parts.append_part(db, "touched", touched_papers)
        return finalize_revision(db, parts, replace(current, scoring=scoring))


def _write_rescored_statements(
    db: DuckDbConnection, old_parts: TableParts, parts: TableParts, scores: pa.Array | None
) -> None:
    first_row = 0
    for path in old_parts.list_paths("statements"):
        statements = sql.build_parquet_scan([path])
        query = f"SELECT * REPLACE (given AS importance) FROM {statements}"
        if scores is not None:
            (row_count,) = sql.fetch_row(db, f"SELECT count(*) FROM {statements}")
            db.register("scores", pa.table({"score": scores[first_row : first_row + row_count]}))
            query = f"SELECT part.* REPLACE (score AS importance) FROM {statements} part POSITIONAL JOIN scores"
        first_row += parts.append_part(db, "statements", query)


def finalize_revision(db: DuckDbConnection, parts: TableParts, manifest: Manifest) -> Manifest:
    """Count the revision that is open in `db`, and save and return its manifest.

    Args:
        db: A database with the new revision's views.
        parts: The new revision's files, beside which the manifest is saved.
        manifest: The previous manifest, with the new sources and scoring.
    """
    scored, important, score_digest = sql.fetch_row(
        db,
        f"""SELECT count(*), count(*) FILTER (importance >= $threshold), sum(hash(hash({STATEMENT_KEY}, importance)))
        FROM statements WHERE importance IS NOT NULL""",
        threshold=manifest.scoring.threshold,
    )
    # Each row without a paper has an anonymous one, and so is in `papers` and `undated` too.
    paper_count_query = "SELECT count(*), count(*) - count(last_day) FROM papers"
    papers, undated = sql.fetch_row(db, paper_count_query)
    rows_without_paper, undated_rows = sql.fetch_row(
        db, f"{paper_count_query} WHERE starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}')"
    )
    triple_queries = (
        f"SELECT DISTINCT {TRIPLE_KEY} FROM {sql.build_parquet_scan([path])}" for path in parts.list_paths("statements")
    )
    counts = Counts(
        read=sum(source.read for source in manifest.sources),
        rejected=sum(source.rejected for source in manifest.sources),
        filtered=sum(source.filtered for source in manifest.sources),
        statements=sql.fetch_row(db, "SELECT count(*) FROM statements")[0],
        triples=sum(sql.fetch_row(db, f"SELECT count(*) FROM ({query})")[0] for query in triple_queries),
        concepts=sql.fetch_row(db, "SELECT count(*) FROM concepts")[0],
        papers=papers,
        undated=undated,
        scored=scored,
        important=important,
        rows_without_paper=rows_without_paper,
        undated_rows=undated_rows,
        retracted=sql.fetch_row(db, _RETRACTED_COUNT_SQL)[0],
        known_triples=sql.fetch_row(db, "SELECT count(*) FROM known_triples")[0],
        merged_ids=sql.fetch_row(db, "SELECT count(*) FROM aliases")[0],
    )
    fingerprint = compute_digest(
        sorted(source.id for source in manifest.sources),
        describe_record_order(manifest.sources),
        manifest.hidden_papers,
        astuple(manifest.scoring),
        score_digest,
        # The same sources give another revision if an earlier format derived it.
        (counts.merged_ids, counts.known_triples),
    )
    manifest = replace(
        manifest, revision=manifest.revision + 1, fingerprint=fingerprint, counts=counts, parts=dict(+parts.counts)
    )
    manifest.save(parts.directory)
    return manifest


def compute_metadata(db: DuckDbConnection, manifest: Manifest) -> RevisionMetadata:
    """Return the metadata of `manifest`, whose revision is open in `db`."""
    periods = db.sql("""
        SELECT first_day - DATE '1970-01-01' AS first_days, last_day - DATE '1970-01-01' AS last_days,
            count(*) AS paper_counts
        FROM papers WHERE last_day IS NOT NULL GROUP BY ALL ORDER BY ALL
    """)
    return RevisionMetadata.from_manifest(manifest, PaperPeriods(**periods.to_arrow_table().to_pydict()))
