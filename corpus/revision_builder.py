"""Build the next revision from a new set of sources. The caller commits it.

Only the papers that a change touches are derived again. Statements are built for one range of subjects at a time, so
that memory does not grow with the corpus.
"""

import logging
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from . import concept_queries, sql
from .aliases import ALIASES_SQL, build_aliased_query
from .errors import InputError
from .id_conflicts import find_id_conflicts
from .io.checksummed_directory import create_checksummed_directory
from .known_triples import KNOWN_TRIPLES_SQL
from .manifest import Manifest, Source
from .progress import report_progress
from .record_versions import PAPER_PERIODS_SQL, select_superseded_mentions, select_superseded_records
from .revisions import finalize_revision
from .sentence_join import join_sentences
from .sql import DuckDbConnection
from .table_parts import TableParts
from .tables import (
    STATEMENT_KEY,
    STATEMENT_ORDER,
    build_source_scan,
    create_canonical_views,
    create_mention_views,
    create_revision_views,
    create_source_views,
    create_table_view,
    list_source_files,
    open_database,
)
from .workspace_directory import WorkspaceDirectory

log = logging.getLogger(__name__)

# Each predicate is a relationship type, of which Neo4j allows 65,535.
MAX_PREDICATES = 10_000
MENTION_BATCH_SIZE = 12_000_000

# The bytes of memory that merging takes for each mention, and for each byte of the mentions' files.
_MEMORY_PER_MENTION = 450
_MEMORY_PER_STORED_BYTE = 4
# If a change touches more than this fraction of the papers, it is faster to derive them all.
_MAX_INCREMENTAL_FRACTION = 0.3
_MERGE_STAGE = "Merging mentions into statements"

# Ties go to the source with the lowest id, so that the order of loading never matters.
_SHADOWED_SQL = f"""
    WITH touched_mentions AS NOT MATERIALIZED (FROM touched_part(aliased_mentions)),
    shared_papers AS (
        SELECT paper FROM touched_mentions WHERE $has_several_sources GROUP BY paper HAVING min(source) <> max(source)
    ),
    superseded AS (
        SELECT DISTINCT source, {STATEMENT_KEY}, section FROM ({select_superseded_mentions("touched_mentions")})
    )
    FROM superseded
    UNION SELECT source, {STATEMENT_KEY}, section
    FROM touched_mentions SEMI JOIN shared_papers USING (paper) ANTI JOIN superseded USING (source, {STATEMENT_KEY})
    GROUP BY source, {STATEMENT_KEY}, section
    QUALIFY row_number() OVER (PARTITION BY {STATEMENT_KEY}, section ORDER BY count(*) DESC, source) > 1
"""

_EXCLUDED_PAPERS_SQL = f"""
    WITH reasons AS (
        SELECT paper, max(reason) AS reason FROM (
            SELECT paper, 'retracted' AS reason FROM source_retractions
            UNION ALL SELECT unnest($hidden_papers::TEXT[]), 'hidden'
        ) GROUP BY paper
    )
    SELECT paper, first_day, last_day, reason FROM reasons
    LEFT JOIN ({PAPER_PERIODS_SQL.format(dates="paper_dates SEMI JOIN reasons USING (paper)")}) USING (paper)
"""

_PAPERS_SQL = f"""
    FROM (SELECT DISTINCT paper FROM touched_part(mentions))
    LEFT JOIN ({PAPER_PERIODS_SQL.format(dates="touched_part(paper_dates)")}) USING (paper)
"""

_IN_SUBJECT_RANGE = "subject BETWEEN $first_subject AND $last_subject"

# A statement shows the sentence of its first mention that has one, preferring the abstract to the body.
_STATEMENTS_SQL = f"""
    SELECT {STATEMENT_KEY}, first_day, last_day, in_abstract, sentence, given FROM (
        SELECT {STATEMENT_KEY}, bool_or(in_abstract) AS in_abstract, max(given) AS given,
            arg_min(sentence, ((NOT in_abstract)::BIGINT << 62) | (rank << 40) | ordinal) AS sentence
        FROM touched_part({{mentions}}) JOIN source_ranks USING (source) WHERE {{condition}} GROUP BY {STATEMENT_KEY}
    ) JOIN touched_part({{papers}}) USING (paper)
"""

_SUBJECT_RANGES_SQL = """
    SELECT min(subject), max(subject) FROM (
        SELECT subject, sum(count(*)) OVER (ORDER BY subject) // $size AS part FROM aliased_mentions GROUP BY subject
    ) GROUP BY part ORDER BY part
"""

_PAPER_CONTENT_SQL = """
    SELECT * EXCLUDE (source, ordinal) FROM touched_part({schema}.read_mentions)
    JOIN (FROM {schema}.papers UNION ALL SELECT * EXCLUDE (reason) FROM {schema}.excluded_papers) USING (paper)
"""

_PREVIOUS_SCORES_SQL = f"""
    SELECT {STATEMENT_KEY}, importance
    FROM (FROM touched_part(before.statements) UNION ALL BY NAME FROM touched_part(before.excluded_statements))
    ANTI JOIN changed USING (paper)
"""


def build_revision(
    directory: WorkspaceDirectory,
    current: Manifest,
    sources: tuple[Source, ...],
    hidden_papers: Collection[str] | None = None,
) -> Manifest:
    """Write the revision that holds exactly `sources`. A paper keeps a model's scores only if it is unchanged.

    Args:
        directory: The workspace, whose write lock the caller holds.
        current: The manifest of the current revision.
        sources: The sources of the new revision, whose tables are written already.
        hidden_papers: The ids of the papers to hide, or None for those of `current`.

    Returns:
        The new revision's manifest.

    Raises:
        InputError: The revision would have more than MAX_PREDICATES predicates.
        WorkspaceError: A table cannot be read or written.
    """
    revision_path = directory.get_revision_path(current.revision + 1)
    hidden_papers = current.hidden_papers if hidden_papers is None else sorted(hidden_papers)
    with open_database(directory) as db, create_checksummed_directory(revision_path) as output_directory:
        create_revision_views(db, directory, current, "before")
        sources = join_sentences(db, directory, sources)
        parts = TableParts(output_directory)
        report_progress(log, _MERGE_STAGE)
        create_source_views(db, directory, sources)
        _derive_table(db, parts, "aliases", ALIASES_SQL)
        _derive_table(db, parts, "superseded_records", select_superseded_records(sources))
        create_canonical_views(db, directory, sources, parts)
        _derive_table(db, parts, "excluded_papers", _EXCLUDED_PAPERS_SQL, hidden_papers=hidden_papers)
        db.execute(f"CREATE TABLE changed_ids AS {_select_changed_keys('aliases', 'id')}")
        _find_touched_papers(db, directory, current, sources, parts)
        _derive_table(
            db,
            parts,
            "shadowed",
            f"FROM untouched_part(before.shadowed) UNION ALL ({_SHADOWED_SQL})",
            has_several_sources=sum(source.read > 0 for source in sources) > 1,
        )
        create_mention_views(db)
        _derive_table(db, parts, "papers", f"FROM untouched_part(before.papers) UNION ALL {_PAPERS_SQL}")
        _derive_statements(db, parts, current, sources, _choose_batch_size(directory, sources))
        _derive_concepts(db, parts)
        _derive_table(db, parts, "known_triples", KNOWN_TRIPLES_SQL)
        _check_predicate_count(db)
        id_conflicts = find_id_conflicts(db, directory, sources)
        manifest = replace(current, sources=sources, id_conflicts=id_conflicts, hidden_papers=hidden_papers)
        return finalize_revision(db, parts, manifest)


def _select_changed_keys(table: str, key: str) -> str:
    """Return SQL for the values of the column `key` whose rows in the revision table `table` have changed."""
    return sql.build_difference_query(f"FROM before.{table}", f"FROM main.{table}", key)


def _find_touched_papers(
    db: DuckDbConnection,
    directory: WorkspaceDirectory,
    current: Manifest,
    sources: tuple[Source, ...],
    parts: TableParts,
) -> None:
    """Write the table `touched`, and create the macros `touched_part` and `untouched_part`, which filter by it."""

    def select_changed_papers(table: str) -> str:
        old_files = set(list_source_files(directory, current.sources, table))
        new_files = set(list_source_files(directory, sources, table))
        return f"SELECT paper FROM {build_source_scan(sorted(old_files ^ new_files), table)}"

    is_incremental = False
    if current.counts.papers:
        papers_with_changed_metadata = " UNION ALL ".join(
            [
                *map(select_changed_papers, ("dates", "withdrawn", "records")),
                *(f"({_select_changed_keys(table, 'paper')})" for table in ("superseded_records", "excluded_papers")),
            ]
        )
        papers_with_changed_ids = " UNION ".join(
            f"SELECT paper FROM before.source_mentions SEMI JOIN changed_ids ON id = {side}"
            for side in ("subject", "object")
        )
        (touched_count,) = sql.fetch_row(
            db,
            f"""CREATE TABLE touched AS {select_changed_papers("mentions")} UNION {papers_with_changed_ids} UNION
            FROM ({papers_with_changed_metadata}) SEMI JOIN before.source_mentions USING (paper)""",
        )
        is_incremental = touched_count <= _MAX_INCREMENTAL_FRACTION * current.counts.papers
    parts.append_part(db, "touched", "FROM touched" if is_incremental else "SELECT NULL::TEXT AS paper")
    touched_filter = "SEMI JOIN touched USING (paper)" if is_incremental else ""
    untouched_filter = "ANTI JOIN touched USING (paper)" if is_incremental else "LIMIT 0"
    reuse_limit = "" if is_incremental else "LIMIT 0"
    db.execute(f"""
        CREATE MACRO touched_part(name) AS TABLE FROM query_table(name) {touched_filter};
        CREATE MACRO untouched_part(name) AS TABLE FROM query_table(name) {untouched_filter};
        CREATE VIEW previous_concepts AS FROM before.concepts {reuse_limit};
        CREATE VIEW replaced_statements AS FROM touched_part(before.statements) {reuse_limit}
    """)


def _choose_batch_size(directory: WorkspaceDirectory, sources: tuple[Source, ...]) -> int:
    """Return the most mentions that fit in memory. Large batches are faster, since each reads all papers."""
    stored_bytes = sum(path.stat().st_size for path in list_source_files(directory, sources, "mentions"))
    mention_count = max(sum(source.read for source in sources), 1)
    bytes_per_mention = _MEMORY_PER_MENTION + _MEMORY_PER_STORED_BYTE * stored_bytes // mention_count
    return min(MENTION_BATCH_SIZE, sql.get_memory_limit() // bytes_per_mention)


def _derive_statements(
    db: DuckDbConnection, parts: TableParts, current: Manifest, sources: tuple[Source, ...], batch_size: int
) -> None:
    db.execute(
        "CREATE TABLE source_ranks AS SELECT unnest($ids::TEXT[]) AS source, unnest(range(len($ids))) AS rank",
        {"ids": sorted(source.id for source in sources)},
    )
    has_model = current.scoring.model is not None
    if has_model:
        _create_previous_scores(db)

    def select_statements(table: str, mentions: str, papers: str, condition: str) -> str:
        statements = _STATEMENTS_SQL.format(mentions=mentions, papers=papers, condition=condition)
        scored_statements = f"SELECT *, given AS importance FROM ({statements})"
        if has_model:
            scores = f"FROM previous_scores WHERE {condition}"
            scored_statements = f"FROM ({statements}) LEFT JOIN ({scores}) USING ({STATEMENT_KEY})"
        return f"""
            FROM (FROM untouched_part(before.{table}) WHERE {condition} UNION ALL BY NAME {scored_statements})
            ORDER BY {STATEMENT_ORDER}
        """

    is_excluded = "paper IN (SELECT paper FROM excluded_papers)"
    excluded_query = select_statements("excluded_statements", "read_mentions", "excluded_papers", is_excluded)
    _derive_table(db, parts, "excluded_statements", excluded_query)
    query = select_statements("statements", "mentions", "papers", _IN_SUBJECT_RANGE)
    subject_ranges = db.execute(_SUBJECT_RANGES_SQL, {"size": batch_size}).fetchall()
    for index, (first_subject, last_subject) in enumerate(subject_ranges):
        report_progress(log, _MERGE_STAGE, index, len(subject_ranges))
        parts.append_part(db, "statements", query, first_subject=first_subject, last_subject=last_subject)
    create_table_view(db, parts, "statements")


def _create_previous_scores(db: DuckDbConnection) -> None:
    """Create the view `previous_scores`, of the touched papers that are unchanged apart from merged ids."""
    old_content = _PAPER_CONTENT_SQL.format(schema="before")
    new_content = _PAPER_CONTENT_SQL.format(schema="main")
    scores = _PREVIOUS_SCORES_SQL
    if db.sql("FROM changed_ids LIMIT 1").fetchall():
        old_content = build_aliased_query(f"({old_content})", has_mention_texts=True)
        aliased_scores = build_aliased_query(f"({scores})")
        scores = f"SELECT {STATEMENT_KEY}, max(importance) AS importance FROM ({aliased_scores}) GROUP BY ALL"
    db.execute(f"""
        CREATE TABLE changed AS {sql.build_difference_query(old_content, new_content, "paper")};
        CREATE VIEW previous_scores AS {scores}
    """)


def _derive_concepts(db: DuckDbConnection, parts: TableParts) -> None:
    report_progress(log, "Counting each concept's papers")
    removed_counts = concept_queries.PAPER_COUNTS_SQL.format(statements="replaced_statements")
    added_counts = concept_queries.PAPER_COUNTS_SQL.format(statements="touched_part(statements)")
    db.execute(f"""
        CREATE TABLE requested_concepts AS SELECT id, sum(papers)::INTEGER AS papers FROM (
            SELECT id, papers FROM previous_concepts
            UNION ALL SELECT id, -papers FROM ({removed_counts})
            UNION ALL {added_counts}
        ) GROUP BY id HAVING sum(papers) > 0;
        INSERT INTO requested_concepts
        SELECT id, 0 FROM (SELECT DISTINCT unnest([subject, object]) AS id FROM excluded_statements)
        ANTI JOIN requested_concepts USING (id)
    """)
    concepts = f"FROM ({concept_queries.CONCEPT_DETAILS_SQL}) JOIN requested_concepts USING (id) ORDER BY id"
    _derive_table(db, parts, "concepts", concepts)
    _derive_table(db, parts, "synonyms", concept_queries.SYNONYMS_SQL)


def _derive_table(db: DuckDbConnection, parts: TableParts, table: str, query: str, **parameters: Any) -> None:
    parts.append_part(db, table, query, **parameters)
    create_table_view(db, parts, table)


def _check_predicate_count(db: DuckDbConnection) -> None:
    (predicate_count,) = sql.fetch_row(db, "SELECT count(DISTINCT predicate) FROM statements")
    if predicate_count > MAX_PREDICATES:
        raise InputError(
            "The corpus would have {predicate_count:,} different predicates, and the limit is {limit:,}. "
            "Check that the column `predicate` holds relations such as TREATS.",
            predicate_count=predicate_count,
            limit=MAX_PREDICATES,
        )
