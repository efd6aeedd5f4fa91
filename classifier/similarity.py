"""The similarity of two triples: cos(subjects) + cos(predicates) + cos(objects), so at most 3 (Preiss 2021).

A component without a vector scores 1 if the two keys are equal, and 0 otherwise. Triples of opposite polarity have the
similarity 0. A triple with a symmetric predicate is compared in both directions.
"""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..corpus.identifiers import NEGATION_PREFIX
from ..corpus.progress import report_progress
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import STATEMENT_KEY, TRIPLE_KEY
from .config import Rules
from .data_scope import IS_SYMMETRIC_SQL, TRIPLE_HASH_SQL
from .embeddings import read_embeddings

log = logging.getLogger(__name__)

_PAIR_BATCH_SIZE = 20_000

_EXACT_MATCHES_SQL = f"""
    CREATE TABLE similarities AS SELECT {STATEMENT_KEY}, 3.0::DOUBLE AS similarity FROM comparable_statements
    WHERE (paper, {TRIPLE_HASH_SQL}) IN (SELECT (paper, {TRIPLE_HASH_SQL}) FROM summary_statements)
"""

_ALL_TRIPLES_SQL = f"""
    (SELECT {TRIPLE_KEY} FROM comparable_statements UNION ALL SELECT {TRIPLE_KEY} FROM summary_statements)
"""

_PAIRS_SQL = f"""
    WITH body AS (SELECT {STATEMENT_KEY}, {IS_SYMMETRIC_SQL} AS is_symmetric FROM comparable_statements),
    summary AS (
        SELECT paper, subject AS summary_subject, predicate AS summary_predicate, object AS summary_object,
            {IS_SYMMETRIC_SQL} AS is_summary_symmetric
        FROM summary_statements
    ), pairs AS (
        FROM body JOIN summary USING (paper)
        WHERE (predicate ^@ '{NEGATION_PREFIX}') = (summary_predicate ^@ '{NEGATION_PREFIX}')
    )
    SELECT {STATEMENT_KEY}, summary_subject, summary_predicate, summary_object FROM pairs
    UNION ALL SELECT {STATEMENT_KEY}, summary_object, summary_predicate, summary_subject FROM pairs
    WHERE is_symmetric OR is_summary_symmetric
"""


class _EmbeddingIndex:
    """Unit vectors by key. Zero vectors are dropped."""

    def __init__(self, vectors: Mapping[str, NDArray[np.float64]]) -> None:
        unit_vectors = {key: vector / norm for key, vector in vectors.items() if (norm := np.linalg.norm(vector))}
        self.keys = pd.Index(list(unit_vectors), dtype="str")
        # A missing key has the index -1, which selects this last row.
        zero_vector = np.zeros_like(next(iter(unit_vectors.values()), np.zeros(1)))
        self._matrix = np.stack([*unit_vectors.values(), zero_vector])

    def compute_cosines(self, left_keys: pd.Series, right_keys: pd.Series) -> NDArray[np.float64]:
        """Return the element-wise cosine similarity of two series of keys. It is 1 for equal keys."""
        left_vectors = self._matrix[self.keys.get_indexer(pd.Index(left_keys))]
        right_vectors = self._matrix[self.keys.get_indexer(pd.Index(right_keys))]
        return np.where(left_keys == right_keys, 1.0, np.einsum("ij,ij->i", left_vectors, right_vectors))


def create_similarity_table(db: DuckDbConnection, rules: Rules) -> dict[str, str]:
    """Create the table `similarities`, with each body statement's maximum similarity to its paper's summary.

    Args:
        db: A connection with `comparable_statements` and `summary_statements`. A statement without a match gets no row.
        rules: The rules that name the vector files. Without any, only exact matches count.

    Returns:
        For "concepts" and "predicates", how many have a vector, such as "5 of 8". Empty if `rules` has no vectors.
    """
    if not rules.by_similarity:
        db.execute(_EXACT_MATCHES_SQL)
        return {}
    concept_rows = db.sql(f"SELECT DISTINCT unnest([subject, object]) FROM {_ALL_TRIPLES_SQL}").fetchall()
    concept_ids = {concept_id for (concept_id,) in concept_rows}
    predicate_rows = db.sql(f"SELECT DISTINCT predicate FROM {_ALL_TRIPLES_SQL}").fetchall()
    predicates = [predicate for (predicate,) in predicate_rows]
    concept_vectors = read_embeddings(rules.concept_vectors, concept_ids) if rules.concept_vectors else {}
    predicate_vectors = _embed_predicates(rules.word_vectors, predicates) if rules.word_vectors else {}
    concept_index = _EmbeddingIndex(concept_vectors)
    predicate_index = _EmbeddingIndex(predicate_vectors)
    _warn_if_no_vectors(rules.concept_vectors, concept_index, concept_ids)
    _warn_if_no_vectors(rules.word_vectors, predicate_index, predicates)

    report_progress(log, "Comparing triples")
    with db.cursor() as writer:
        writer.execute("CREATE TABLE matches (paper TEXT, subject TEXT, predicate TEXT, object TEXT, value DOUBLE)")
        for batch in db.sql(_PAIRS_SQL).to_arrow_reader(_PAIR_BATCH_SIZE):
            pairs = batch.to_pandas()
            subject_cosines = concept_index.compute_cosines(pairs["subject"], pairs["summary_subject"])
            predicate_cosines = predicate_index.compute_cosines(pairs["predicate"], pairs["summary_predicate"])
            object_cosines = concept_index.compute_cosines(pairs["object"], pairs["summary_object"])
            similarities = predicate_cosines + (subject_cosines + object_cosines)
            matches = batch.select(range(4)).append_column("value", pa.array(similarities))
            writer.from_arrow(matches).insert_into("matches")
    db.execute(f"""
        CREATE TABLE similarities AS
        SELECT {STATEMENT_KEY}, round(max(value), 6) AS similarity FROM matches GROUP BY ALL
    """)
    return {
        "concepts": f"{len(concept_index.keys):,} of {len(concept_ids):,}",
        "predicates": f"{len(predicate_index.keys)} of {len(predicates)}",
    }


def _embed_predicates(path: str | Path, predicates: list[str]) -> dict[str, NDArray[np.float64]]:
    """Return the mean word vector of each of `predicates` that has a word in the file at `path`."""
    words_by_predicate = {predicate: _tokenize_predicate(predicate) for predicate in predicates}
    word_vectors = read_embeddings(path, set().union(*words_by_predicate.values()))
    predicate_vectors = {}
    for predicate, words in words_by_predicate.items():
        vectors = [word_vectors[word] for word in words if word in word_vectors]
        if vectors:
            predicate_vectors[predicate] = np.mean(vectors, axis=0)
    return predicate_vectors


def _tokenize_predicate(predicate: str) -> list[str]:
    name = predicate.removeprefix(NEGATION_PREFIX)
    return ["is", "a"] if name == "ISA" else name.lower().replace("_", " ").split()


def _warn_if_no_vectors(path: str | Path | None, index: _EmbeddingIndex, requested_keys: Collection[str]) -> None:
    if path and requested_keys and index.keys.empty:
        log.warning("%s has no vector for anything in this corpus, such as %s.", path, min(requested_keys))
