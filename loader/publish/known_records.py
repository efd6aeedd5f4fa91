"""The graph's `(:SemlbdKnown)` nodes as Arrow tables. The Bolt writer and the import writer both publish these."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.sql import DuckDbConnection
from ...cypher.known_nodes import UNDATED_NOT_BEFORE

# The name of each property, and its type in the offline importer's notation.
KNOWN_PROPERTIES = {
    "concept": "string",
    "triples": "int",
    "others": "string[]",
    "predicates": "string[]",
    "is_subject": "boolean[]",
    "not_before": "date[]",
}

_ENTRY_BATCH_SIZE = 20_000


def select_known_entries(schema: str) -> str:
    """Return SQL for the list entries of the known triples in `schema`: one for each distinct concept of a triple."""
    shared_columns = f"predicate AS predicates, coalesce(not_before, DATE '{UNDATED_NOT_BEFORE}') AS not_before"
    return f"""
        SELECT subject AS concept, object AS others, true AS is_subject, {shared_columns} FROM {schema}.known_triples
        UNION ALL
        SELECT object, subject, false, {shared_columns} FROM {schema}.known_triples WHERE subject <> object
    """


def generate_known_records(db: DuckDbConnection, concept_table: str | None = None) -> Iterator[pa.RecordBatch]:
    """Yield batches with KNOWN_PROPERTIES, and a row for each concept that has a known triple.

    Args:
        db: The database with the revision in the schema `main`. It must run no other query until the last batch.
        concept_table: A table whose column `concept` selects the concepts, or None for all.
    """
    concept_filter = f"SEMI JOIN {concept_table} USING (concept)" if concept_table else ""
    entries = db.sql(f"""
        FROM ({select_known_entries("main")}) {concept_filter} ORDER BY concept, others, predicates, is_subject
    """)
    for batch in _align_to_concepts(entries.to_arrow_reader(_ENTRY_BATCH_SIZE)):
        runs = pc.run_end_encode(batch["concept"])
        offsets = np.append(0, runs.run_ends).astype(np.int32)
        columns = {"concept": runs.values, "triples": np.diff(offsets)}
        for name in batch.drop_columns("concept").column_names:
            columns[name] = pa.ListArray.from_arrays(offsets, batch[name])
        yield pa.record_batch(columns)


def _align_to_concepts(entries: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Regroup batches of `entries`, sorted by the column `concept`, so that no concept is split between two."""
    remainder = None
    for batch in filter(len, entries):
        batch = pa.concat_batches([remainder, batch]) if remainder else batch
        last_offset = pc.index(batch["concept"], batch["concept"][-1]).as_py()
        if last_offset:
            yield batch[:last_offset]
        remainder = batch[last_offset:]
    if remainder:
        yield remainder
