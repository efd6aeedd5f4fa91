"""Build the snapshot from the corpus's statements, which is far faster than an export from Neo4j."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.concept_queries import ANCESTORS_SQL, MESH_ACTION_COUNT_SQL, MESH_DRUGS_SQL
from ...corpus.identifiers import ANONYMOUS_PAPER_PREFIX
from ...corpus.io.prefetch import prefetch_items
from ...corpus.manifest import Manifest
from ...corpus.progress import report_progress
from ...corpus.revisions import compute_metadata
from ...corpus.sql import DuckDbConnection, connect_in_memory, fetch_row
from ...corpus.statement_batches import group_by_triple, read_statement_batches
from ...corpus.tables import open_corpus
from ...corpus.workspace_directory import WorkspaceDirectory
from .hierarchy import Ancestors
from .known_triples import KnownTriples
from .model import Snapshot
from .paper_entities import PaperEntities
from .triples import EARLIEST, STATEMENT_FIELDS, UNDATED, Statements, Triples

log = logging.getLogger(__name__)

# Odd for anonymous papers and even for all others, as `Statements.paper` requires.
_PAPER_HASH_SQL = f"(hash(paper) | 1) - (NOT starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}'))::UBIGINT AS paper"
_CONCEPTS_SQL = """
    FROM concepts LEFT JOIN synonyms USING (id)
    LEFT JOIN (SELECT canonical AS id, list(id ORDER BY id) AS aliases FROM aliases GROUP BY canonical) USING (id)
    ORDER BY id
"""
_CONCEPT_INDICES_SQL = "SELECT id, (row_number() OVER (ORDER BY id) - 1)::INTEGER AS concept FROM concepts"
_KNOWN_TRIPLES_SQL = f"""
    WITH concept_indices AS MATERIALIZED ({_CONCEPT_INDICES_SQL}),
    predicate_indices AS (SELECT unnest($predicates) AS predicate, unnest(range(len($predicates)))::INTEGER AS index)
    SELECT s.concept AS subject, p.index AS predicate, o.concept AS object,
        coalesce(not_before - DATE '1970-01-01', {EARLIEST})::INTEGER AS not_before
    FROM known_triples k JOIN predicate_indices p USING (predicate)
    JOIN concept_indices s ON s.id = k.subject JOIN concept_indices o ON o.id = k.object
    ORDER BY s.concept, o.concept, p.index
"""
_PAPER_ENTITIES_SQL = f"""
    SELECT hash(paper) AS paper_hash, concept, coalesce(first_day - DATE '1970-01-01', {EARLIEST})::INTEGER AS first_day
    FROM paper_entities JOIN ({_CONCEPT_INDICES_SQL}) USING (id) ORDER BY paper_hash, concept
"""
_NULL_REPLACEMENTS = {"first_day": EARLIEST, "last_day": UNDATED, "importance": -1, "in_abstract": 0}


def build_snapshot(directory: WorkspaceDirectory, manifest: Manifest) -> Snapshot:
    """Build, in memory, the snapshot of the revision `manifest` of the workspace `directory`."""
    report_progress(log, "Writing the snapshot")
    with open_corpus(directory, manifest) as db:
        concepts = db.sql(_CONCEPTS_SQL).to_arrow_table().combine_chunks()
        if fetch_row(db, MESH_ACTION_COUNT_SQL)[0]:
            concepts = concepts.append_column("mesh_drug", db.sql(MESH_DRUGS_SQL).to_arrow_table()[0].combine_chunks())
        predicates = _list_predicates(db, "statements")
        known_predicates = _list_predicates(db, "known_triples")
        known_triples = _read_known_triples(db, known_predicates)
        paper_entities = _read_paper_entities(db, len(concepts))
        metadata = compute_metadata(db, manifest)
        descendant_ids, ancestor_ids, steps, sources = db.sql(ANCESTORS_SQL).to_arrow_table().columns
    concept_ids = concepts["id"]
    ancestors = Ancestors(
        pc.index_in(descendant_ids, concept_ids).to_numpy(),
        pc.index_in(ancestor_ids, concept_ids).to_numpy(),
        steps.to_numpy(),
        sources.to_numpy(),
    )
    dictionaries = {"subject": concept_ids, "predicate": pa.array(predicates, pa.string()), "object": concept_ids}
    return Snapshot.build(
        metadata,
        concepts,
        predicates,
        _read_triples(directory, manifest, dictionaries),
        ancestors,
        known_predicates=known_predicates,
        known_triples=known_triples,
        paper_entities=paper_entities,
    )


def _list_predicates(db: DuckDbConnection, table: str) -> list[str]:
    return [name for (name,) in db.sql(f"SELECT DISTINCT predicate FROM {table} ORDER BY 1").fetchall()]


def _read_known_triples(db: DuckDbConnection, predicates: list[str]) -> KnownTriples:
    """Read the table `known_triples`, with each predicate as an index into `predicates`."""
    if not predicates:
        return KnownTriples.create_empty()
    columns = db.execute(_KNOWN_TRIPLES_SQL, {"predicates": predicates}).fetchnumpy()
    return KnownTriples._make(np.asarray(columns[name]) for name in KnownTriples._fields)


def _read_paper_entities(db: DuckDbConnection, concept_count: int) -> PaperEntities:
    paper_hashes, concepts, first_days = map(np.asarray, db.sql(_PAPER_ENTITIES_SQL).fetchnumpy().values())
    return PaperEntities.build(paper_hashes, concepts, first_days, concept_count)


def _read_triples(directory: WorkspaceDirectory, manifest: Manifest, dictionaries: dict[str, pa.Array]) -> Triples:
    """Read all triples. Each column named in `dictionaries` is encoded as indices into its array there."""
    statement_count = manifest.counts.statements
    statements = Statements(
        first_day=np.empty(statement_count, np.int32),
        last_day=np.empty(statement_count, np.int32),
        importance=np.empty(statement_count, np.int8),
        in_abstract=np.empty(statement_count, bool),
        paper=np.empty(statement_count, np.uint64),
    )
    triples = Triples(*np.empty((4, manifest.counts.triples), np.int32), statements=statements)
    triple_slice = slice(0, 0)
    statement_slice = slice(0, 0)
    with connect_in_memory() as db:
        batches = prefetch_items(read_statement_batches(directory, manifest, list(STATEMENT_FIELDS)))
        for batch in group_by_triple(batches):
            triple_slice = slice(triple_slice.stop, triple_slice.stop + len(batch.offsets))
            statement_slice = slice(statement_slice.stop, statement_slice.stop + len(batch.statements))
            for name, dictionary in dictionaries.items():
                getattr(triples, name)[triple_slice] = pc.index_in(batch.get_first_values(name), dictionary).to_numpy()
            triples.support[triple_slice] = batch.support
            for name, null_replacement in _NULL_REPLACEMENTS.items():
                getattr(statements, name)[statement_slice] = batch.get_integer_column(name, null_replacement)
            papers = db.from_arrow(pa.table({"paper": batch.statements["paper"]}))
            statements.paper[statement_slice] = papers.select(_PAPER_HASH_SQL).fetchnumpy()["paper"]
    return triples
