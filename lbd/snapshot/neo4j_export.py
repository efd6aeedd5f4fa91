"""Export the snapshot from Neo4j, for a workspace that has the address of a server and no corpus."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pyarrow as pa

from ...corpus.errors import DatabaseError
from ...corpus.identifiers import ANONYMOUS_PAPER_PREFIX
from ...corpus.progress import report_progress
from ...cypher.known_nodes import UNDATED_NOT_BEFORE, read_known_counts
from ...cypher.metadata_node import read_graph_state, read_metadata
from ...cypher.renderer import render_query
from ...database.connection import Connection
from .hierarchy import Ancestors
from .known_triples import KnownTriples
from .model import Snapshot
from .triples import EARLIEST, UNDATED, Indices, Statements, Triples, concatenate_ranges

log = logging.getLogger(__name__)

_STAGE = "Exporting the snapshot"
_KNOWN_STAGE = "Exporting the known triples"
_GRAPH_CHANGED = "The graph changed while it was being exported. Try again."
_TRIPLE_BATCH_SIZE = 30_000
_THREAD_COUNT = 2
_UNDATED_KNOWN_DAY = np.datetime64(UNDATED_NOT_BEFORE, "D").astype(np.int64)
_CONCEPT_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "types": pa.list_(pa.string()),
        "generic": pa.bool_(),
        "papers": pa.int32(),
        "triples": pa.int64(),
    }
)


def export_snapshot(connection: Connection) -> Snapshot:
    """Build, in memory, the snapshot of the graph behind `connection`.

    It lacks what only the corpus has: synonyms, aliases, a vocabulary's ancestors, and the entities of each paper.

    Raises:
        DatabaseError: The graph is incomplete, or changed during the export.
    """
    report_progress(log, _STAGE)
    state = read_graph_state(connection)
    if state is None or not state.complete:
        raise DatabaseError(_GRAPH_CHANGED)
    metadata = read_metadata(connection)
    concepts = pa.table(connection.read(render_query("export/concepts"))[0], _CONCEPT_SCHEMA)
    concepts = concepts.sort_by("id").combine_chunks()
    concept_ids = concepts["id"].to_pylist()
    encoder = _IndexEncoder(concept_ids)
    has_anonymous = metadata.counts.rows_without_paper > 0

    def fetch_triples(subjects: Indices) -> Triples:
        subject_ids = [concept_ids[subject] for subject in subjects]
        columns = connection.read(render_query("export/triples"), subjects=subject_ids)[0]
        return _convert_columns(columns, subjects, encoder, has_anonymous=has_anonymous)

    triple_batches = _fetch_in_batches(fetch_triples, concepts["triples"].to_numpy(), _STAGE)
    known_predicates, known_triples = _export_known_triples(connection, concept_ids)
    if read_graph_state(connection) != state:
        raise DatabaseError(_GRAPH_CHANGED)
    triples = Triples.concatenate(triple_batches)
    triple_batches.clear()
    concepts = concepts.drop_columns("triples")
    concepts = concepts.append_column("synonyms", pa.nulls(len(concept_ids), pa.list_(pa.string())))
    no_rows = np.zeros(0, np.int32)
    no_ancestors = Ancestors(no_rows, no_rows, no_rows)
    return Snapshot.build(
        metadata,
        concepts,
        encoder.get_predicates(),
        triples,
        no_ancestors,
        known_predicates=known_predicates,
        known_triples=known_triples,
    )


def _fetch_in_batches[T](fetch_batch: Callable[[Indices], T], triple_counts: np.ndarray, stage: str) -> list[T]:
    """Return the results of `fetch_batch` for consecutive ranges of indices into `triple_counts`.

    Each range has about _TRIPLE_BATCH_SIZE triples. `stage` names the work in progress reports.
    """
    batch_numbers = np.cumsum(triple_counts) // _TRIPLE_BATCH_SIZE
    index_batches = np.split(np.arange(len(triple_counts)), np.flatnonzero(np.diff(batch_numbers)) + 1)
    results = []
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        for result in pool.map(fetch_batch, index_batches):
            results.append(result)
            report_progress(log, stage, len(results), len(index_batches))
    return results


def _export_known_triples(connection: Connection, concept_ids: list[str]) -> tuple[list[str], KnownTriples]:
    """Return the sorted predicates of the graph's known triples, and those triples with indices into `concept_ids`."""
    entry_counts = read_known_counts(connection)
    if not entry_counts:
        return [], KnownTriples.create_empty()
    node_ids = list(entry_counts)
    encoder = _IndexEncoder(concept_ids)

    def fetch_known_triples(nodes: Indices) -> np.ndarray:
        subject_ids = [node_ids[node] for node in nodes]
        (columns,) = connection.read(render_query("export/known_triples"), subjects=subject_ids)
        subjects = encoder.encode_concepts(subject_ids)[columns["subject"]]
        objects = encoder.encode_concepts(columns["object"])
        not_before = _decode_days(np.array(columns["not_before"], np.int64))
        not_before[not_before == _UNDATED_KNOWN_DAY] = EARLIEST
        arrays = np.array([subjects, encoder.encode_predicates(columns["predicate"]), objects, not_before], np.int32)
        # A concept is missing if someone deleted its node in Cypher.
        return arrays[:, (subjects >= 0) & (objects >= 0)]

    batches = _fetch_in_batches(fetch_known_triples, np.array(list(entry_counts.values())), _KNOWN_STAGE)
    triples = KnownTriples(*np.concatenate(batches, axis=1))
    predicates, sorted_indices = np.unique(encoder.get_predicates(), return_inverse=True)
    return predicates.tolist(), triples._replace(predicate=sorted_indices.astype(np.int32)[triples.predicate])


def _decode_days(encoded_dates: np.ndarray) -> np.ndarray:
    """Return the day number, counted from 1970-01-01, of each result of the Cypher macro `encode_date`."""
    years, days_of_year = np.divmod(encoded_dates, 1000)
    year_starts = (years - 1970).astype("datetime64[Y]").astype("datetime64[D]").astype(np.int64)
    return year_starts + days_of_year - 1


class _IndexEncoder:
    """Maps concept ids and predicate names to indices. Predicates are numbered as the export's threads read them."""

    def __init__(self, concept_ids: list[str]) -> None:
        self._concept_indices = {concept_id: index for index, concept_id in enumerate(concept_ids)}
        self._predicate_indices: dict[str, int] = {}
        self._lock = threading.Lock()

    def encode_concepts(self, concept_ids: list[str]) -> np.ndarray:
        """Return the index of each of `concept_ids`, or -1 for an unknown id."""
        return np.array([self._concept_indices.get(concept_id, -1) for concept_id in concept_ids], np.int32)

    def encode_predicates(self, names: list[str]) -> np.ndarray:
        """Return the index of each of `names`, assigning the next index to a new name."""
        with self._lock:
            for name in set(names):
                self._predicate_indices.setdefault(name, len(self._predicate_indices))
        return np.array([self._predicate_indices[name] for name in names], np.int32)

    def get_predicates(self) -> list[str]:
        """Return the predicate names in index order."""
        return list(self._predicate_indices)


def _convert_columns(
    columns: dict[str, list], subjects: Indices, encoder: _IndexEncoder, *, has_anonymous: bool
) -> Triples:
    """Convert the result `columns` of the query export/triples, whose column `subject` indexes `subjects`."""

    def flatten_column(name: str, dtype: type) -> np.ndarray:
        return np.fromiter(chain.from_iterable(columns[name]), dtype)

    support = np.fromiter(map(len, columns["importances"]), np.int32)
    dated_counts = np.fromiter(map(len, columns["dates"]), np.int32)
    dated_last_days = _decode_days(flatten_column("dates", np.int64))

    # A triple's dated statements precede its undated ones.
    dated_statements = concatenate_ranges(np.cumsum(support) - support, dated_counts)
    first_day = np.full(support.sum(), EARLIEST, np.int32)
    first_day[dated_statements] = dated_last_days - flatten_column("spans", np.int64) + 1
    last_day = np.full(support.sum(), UNDATED, np.int32)
    last_day[dated_statements] = dated_last_days

    paper_hashes = np.fromiter(map(hash, chain.from_iterable(columns["papers"])), np.int64) & ~1
    if has_anonymous:
        paper_ids = chain.from_iterable(columns["papers"])
        paper_hashes |= np.fromiter((paper_id.startswith(ANONYMOUS_PAPER_PREFIX) for paper_id in paper_ids), bool)
    importance = flatten_column("importances", np.int8)
    in_abstract = flatten_column("in_abstract", np.bool_)
    return Triples(
        subjects[columns["subject"]].astype(np.int32),
        encoder.encode_predicates(columns["predicate"]),
        encoder.encode_concepts(columns["object"]),
        support,
        Statements(first_day, last_day, importance, in_abstract, paper_hashes),
    )
