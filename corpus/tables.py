"""The corpus as SQL views over its Parquet files.

Each source has the tables of SOURCE_TABLES, written once. Each revision derives those of REVISION_TABLES from them.
The views `source_<table>` have the ids as they were read, and all others the canonical ids. `read_mentions` is every
row that was read, less the shadowed ones. `mentions` also leaves out the excluded papers.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from . import sql
from .aliases import build_aliased_query
from .errors import WorkspaceError
from .io.checksummed_directory import FileStats, verify_checksums
from .manifest import Manifest, Source
from .record_versions import PAPER_PERIODS_SQL, SUPERSEDED_RECORD_COLUMNS, create_paper_views
from .sql import DuckDbConnection
from .table_parts import TableParts
from .workspace_directory import WorkspaceDirectory

TRIPLE_KEY = "subject, predicate, object"
STATEMENT_KEY = f"paper, {TRIPLE_KEY}"
STATEMENT_ORDER = "subject, object, predicate, last_day NULLS LAST, paper"

ENTITIES_TYPE = "STRUCT(id VARCHAR, start INTEGER, stop INTEGER)[]"
"""The concepts that a sentence names, each with its range of characters."""

_STATEMENT_COLUMNS = "paper VARCHAR, subject VARCHAR, predicate VARCHAR, object VARCHAR"
_POSITION_COLUMNS = "section VARCHAR, in_abstract BOOLEAN, heading VARCHAR, sentence VARCHAR, sentence_number INTEGER"
_DETAIL_COLUMNS = (
    "subject_text VARCHAR, object_text VARCHAR, indicator VARCHAR, inference VARCHAR, predication_id BIGINT"
)
_SCORED_STATEMENT_COLUMNS = f"""{_STATEMENT_COLUMNS}, first_day DATE, last_day DATE, in_abstract BOOLEAN,
    sentence VARCHAR, given TINYINT, importance TINYINT"""

SOURCE_TABLES = {
    # `ordinal` is the row's index in its file. Each part is sorted by subject.
    "mentions": f"""source VARCHAR, ordinal BIGINT, {_STATEMENT_COLUMNS}, {_POSITION_COLUMNS}, {_DETAIL_COLUMNS},
        sentence_id BIGINT, given TINYINT""",
    "concepts": "id VARCHAR, name VARCHAR, types VARCHAR[], used_type VARCHAR, generic BOOLEAN, uses BIGINT",
    "dates": "paper VARCHAR, first_day DATE, last_day DATE",
    # The dates of a user's own table, each with the first line that gives it, and the archive member if there is one.
    "table_dates": "paper VARCHAR, first_day DATE, last_day DATE, line BIGINT, member VARCHAR",
    "titles": "paper VARCHAR, title VARCHAR",
    # A paper's whole text, where a file has more of it than the sentences of its mentions.
    "sentences": f"paper VARCHAR, {_POSITION_COLUMNS}, entities {ENTITIES_TYPE}, sentence_id BIGINT",
    "details": _DETAIL_COLUMNS,
    "withdrawn": "paper VARCHAR",
    "retractions": "paper VARCHAR",
    # PubMed's records and deletions. `ordinal` is their order in the file, and `concepts` those that were paired.
    "records": """source VARCHAR, member VARCHAR, ordinal BIGINT, paper VARCHAR, version INTEGER, revised DATE,
        deleted BOOLEAN, first_day DATE, last_day DATE, title VARCHAR, concepts VARCHAR[]""",
    # The concepts that a paper names, with or without a relation.
    "entities": "paper VARCHAR, id VARCHAR",
    # The predications that were filtered or rejected. `first_day` is null where the paper's date applies, and
    # -infinity where the row's date is invalid.
    "dropped_mentions": f"{_STATEMENT_COLUMNS}, first_day DATE, reason VARCHAR",
    # The gene ids that SemRep attaches to a CUI.
    "gene_links": "id VARCHAR, name VARCHAR, gene VARCHAR, symbol VARCHAR",
    # `mesh_id` is set on the term that is a MeSH record's own name.
    "terms": """id VARCHAR, atom VARCHAR, vocabulary VARCHAR, term VARCHAR, language VARCHAR, preferred BOOLEAN,
        mesh_id VARCHAR""",
    "types": "id VARCHAR, type VARCHAR",
    # The types that a vocabulary other than UMLS gives or suggests.
    "vocabulary_types": "id VARCHAR, type VARCHAR, vocabulary VARCHAR",
    # A row for each position of a concept in a hierarchy: its parent's atom, and its steps from the root.
    "parents": "id VARCHAR, atom VARCHAR, depth INTEGER",
    "headings": "heading VARCHAR, standard VARCHAR",
    "rejected": "line BIGINT, reason VARCHAR",
}
REVISION_TABLES = {
    "aliases": "id VARCHAR, canonical VARCHAR",
    "superseded_records": SUPERSEDED_RECORD_COLUMNS,
    # `reason` is retracted or hidden. A retracted paper need not have mentions.
    "excluded_papers": "paper VARCHAR, first_day DATE, last_day DATE, reason VARCHAR",
    # The groups of mentions that another file has more of, or whose PubMed record is superseded.
    "shadowed": f"source VARCHAR, {_STATEMENT_COLUMNS}, section VARCHAR",
    "papers": "paper VARCHAR, first_day DATE, last_day DATE",
    "concepts": "id VARCHAR, name VARCHAR, types VARCHAR[], generic BOOLEAN, papers INTEGER",
    "synonyms": "id VARCHAR, synonyms VARCHAR[]",
    # In STATEMENT_ORDER. `given` is the files' own score and `importance` the current one, both in whole percent.
    "statements": _SCORED_STATEMENT_COLUMNS,
    "excluded_statements": _SCORED_STATEMENT_COLUMNS,
    # Triples that are no links, but make their pair known from `not_before` on, or at any date if that is null.
    # `paper` and `reason` are those of the earliest row. The reasons are retracted, hidden, filtered, rejected and
    # synonymous.
    "known_triples": """subject VARCHAR, predicate VARCHAR, object VARCHAR, not_before DATE, paper VARCHAR,
        reason VARCHAR""",
    # The papers whose statements may differ from the revision before. One null stands for all.
    "touched": "paper VARCHAR",
}


@contextmanager
def open_corpus(directory: WorkspaceDirectory, manifest: Manifest) -> Iterator[DuckDbConnection]:
    """Yield a database with the views of the revision `manifest` of the workspace `directory`."""
    with open_database(directory) as db:
        create_revision_views(db, directory, manifest, "main")
        yield db


@contextmanager
def open_database(directory: WorkspaceDirectory) -> Iterator[DuckDbConnection]:
    """Yield an empty database that spills into the workspace `directory`. Its I/O errors become WorkspaceError."""
    with translate_errors(directory), sql.connect_with_spill(directory.spill) as db, sql.interrupt_on_signal(db):
        yield db


@contextmanager
def translate_errors(directory: WorkspaceDirectory) -> Iterator[None]:
    """Turn DuckDB's I/O errors in the workspace `directory` into WorkspaceError, and its interruption into Ctrl-C."""
    try:
        yield
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.OutOfMemoryException) as error:
        cause = str(error).partition("\n")[0]
        raise WorkspaceError(
            "The tables in {path} cannot be read or written. {cause}", path=directory.path, cause=cause
        ) from error
    except RuntimeError as error:
        # DuckDB turns Ctrl-C into this, with no type or cause of its own.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def create_revision_views(db: DuckDbConnection, directory: WorkspaceDirectory, manifest: Manifest, schema: str) -> None:
    """Create in `schema` a view of each table of `manifest`. Raises WorkspaceError for a damaged file."""
    create_source_views(db, directory, manifest.sources, schema)
    verify_revision_tables(directory, manifest)
    parts = get_revision_parts(directory, manifest)
    for table in REVISION_TABLES:
        create_table_view(db, parts, table, schema)
    create_canonical_views(db, directory, manifest.sources, parts, schema)
    create_mention_views(db, schema)
    entity_dates = f"{schema}.paper_dates SEMI JOIN {schema}.source_entities USING (paper)"
    db.execute(f"""
        CREATE VIEW {schema}.paper_entities AS
        FROM (
            SELECT DISTINCT paper, coalesce(canonical, id) AS id
            FROM {schema}.source_entities LEFT JOIN {schema}.aliases USING (id)
            WHERE paper NOT IN (SELECT paper FROM {schema}.excluded_papers WHERE reason = 'hidden')
        ) SEMI JOIN {schema}.concepts USING (id)
        LEFT JOIN (SELECT paper, first_day FROM ({PAPER_PERIODS_SQL.format(dates=entity_dates)})) USING (paper)
    """)


def create_source_views(
    db: DuckDbConnection, directory: WorkspaceDirectory, sources: Sequence[Source], schema: str = "main"
) -> None:
    """Create in `schema` a view `source_<table>` over all `sources` for each of SOURCE_TABLES."""
    verify_sources(directory, sources)
    db.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    for table in SOURCE_TABLES:
        scan = build_source_scan(list_source_files(directory, sources, table), table)
        db.execute(f"CREATE VIEW {schema}.source_{table} AS FROM {scan}")


def verify_sources(directory: WorkspaceDirectory, sources: Sequence[Source]) -> list[FileStats]:
    """Return the state of the files of `sources` in `directory`. Raises WorkspaceError if one is damaged or missing."""
    names = filter(None, (name for source in sources for name in (source.id, source.completed)))
    return [verify_checksums(directory.sources / name) for name in names]


def verify_revision_tables(directory: WorkspaceDirectory, manifest: Manifest) -> FileStats:
    """Do as `verify_sources` does for the files of REVISION_TABLES in `manifest`. Revision 0 has none."""
    return verify_checksums(directory.get_revision_path(manifest.revision)) if manifest.revision else {}


def create_table_view(db: DuckDbConnection, parts: TableParts, table: str, schema: str = "main") -> None:
    """Create in `schema` a view of `table`, one of REVISION_TABLES, over its files in `parts`."""
    scan = _build_scan(parts.list_paths(table), REVISION_TABLES[table])
    db.execute(f"CREATE OR REPLACE VIEW {schema}.{table} AS FROM {scan}")


def create_canonical_views(
    db: DuckDbConnection,
    directory: WorkspaceDirectory,
    sources: Sequence[Source],
    parts: TableParts,
    schema: str = "main",
) -> None:
    """Create `aliased_mentions`, `aliased_sentences`, `paper_dates` and `paper_titles` in `schema`.

    `schema` must have the views of `sources`, and those of `aliases` and `superseded_records` in `parts`.
    """
    mentions = f"FROM {schema}.source_mentions"
    sentences = f"FROM {schema}.source_sentences"
    if parts.list_paths("aliases"):
        mentions = build_aliased_query(f"{schema}.source_mentions", f"{schema}.aliases", has_mention_texts=True)
        sentences = f"""
            SELECT * EXCLUDE (canonical_ids) REPLACE (
                [struct_update(entity, id := coalesce(canonical_ids[entity.id], entity.id)) FOR entity IN entities]
                AS entities
            ) FROM {schema}.source_sentences, (
                SELECT map(list(id), list(canonical)) AS canonical_ids FROM {schema}.aliases
                WHERE id IN (SELECT unnest(entities).id FROM {schema}.source_sentences)
            )
        """
    db.execute(f"CREATE VIEW {schema}.aliased_mentions AS {mentions}")
    db.execute(f"CREATE VIEW {schema}.aliased_sentences AS {sentences}")
    create_paper_views(
        db, schema, sources, lambda subset, table: build_source_scan(list_source_files(directory, subset, table), table)
    )


def create_mention_views(db: DuckDbConnection, schema: str = "main") -> None:
    """Create `read_mentions` and `mentions` from `aliased_mentions`, `shadowed` and `excluded_papers` in `schema`."""
    db.execute(f"""
        CREATE VIEW {schema}.read_mentions AS
        FROM {schema}.aliased_mentions m ANTI JOIN {schema}.shadowed s
        ON (m.source = s.source AND m.paper = s.paper AND m.subject = s.subject AND m.predicate = s.predicate
            AND m.object = s.object AND m.section IS NOT DISTINCT FROM s.section);
        CREATE VIEW {schema}.mentions AS FROM {schema}.read_mentions ANTI JOIN {schema}.excluded_papers USING (paper)
    """)


def get_revision_parts(directory: WorkspaceDirectory, manifest: Manifest) -> TableParts:
    """Return the files of the tables of the revision `manifest` in `directory`."""
    return TableParts(directory.get_revision_path(manifest.revision), manifest.parts)


def list_source_files(directory: WorkspaceDirectory, sources: Iterable[Source], table: str) -> list[Path]:
    """Return the files of `table` of each of `sources`. For mentions, those are the joined files, if any."""
    paths = []
    for source in sources:
        name = source.completed if table == "mentions" and source.completed else source.id
        paths += TableParts(directory.sources / name, source.parts).list_paths(table)
    return paths


def build_source_scan(files: Sequence[Path], table: str) -> str:
    """Return SQL that reads `files` of the source table `table`. With no files, it has the columns and no rows."""
    return _build_scan(files, SOURCE_TABLES[table])


def _build_scan(files: Sequence[Path], columns: str) -> str:
    return sql.build_parquet_scan(files) if files else f"(SELECT unnest(NULL::STRUCT({columns})) LIMIT 0)"
