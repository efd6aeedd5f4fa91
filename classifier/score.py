"""Batch scoring of a corpus's statements."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.progress import report_progress
from ..corpus.sql import DuckDbConnection, fetch_row
from ..corpus.tables import STATEMENT_KEY, TRIPLE_KEY
from .coverage import create_unscored_table
from .data_scope import TRIPLE_HASH_SQL
from .features.extractor import NUMBERED_STATEMENTS_SQL, StatementFeatureExtractor
from .trained_model import TrainedModel

log = logging.getLogger(__name__)

_BATCH_SIZE = 250_000
_UNSCORED = -1
# The minimum number of papers, and the label, of each bin.
_SUPPORT_BINS = ((1, "1"), (2, "2 to 4"), (5, "5 to 19"), (20, "20 or more"))

_COVERED_PAPERS_SQL = f"SELECT paper FROM statements ANTI JOIN unscored_statements USING ({STATEMENT_KEY})"
_UNSCORED_PAPERS_SQL = f"{_COVERED_PAPERS_SQL} WHERE importance IS NULL"
# Loading, unloading or dating one paper may turn another paper's statement into a repeat, or into a first report.
_STALE_PAPERS_SQL = f"""
    SELECT paper FROM statements JOIN (
        SELECT {TRIPLE_HASH_SQL} AS triple_hash, min(last_day) AS first_report_day FROM statements GROUP BY 1
    ) ON triple_hash = {TRIPLE_HASH_SQL}
    WHERE if(first_report_day < first_day, importance >= {{threshold}}, importance = {{threshold}} - 1)
"""


def compute_scores(extractor: StatementFeatureExtractor, model: TrainedModel, *, only_new: bool) -> pa.Array:
    """Return the importance of each row of the view `statements` in integer percent, or null if it is unscored.

    A statement stays unscored if it is outside the model's coverage.

    Args:
        extractor: The feature extractor of the corpus to score.
        model: The model to apply.
        only_new: Whether to score only the papers, or triples, with a missing or stale score, and keep the others.
    """
    report_progress(log, "Extracting features")
    db = extractor.db
    scores = np.full(fetch_row(db, "SELECT count(*) FROM statements")[0], _UNSCORED, np.int8)
    if only_new:
        scores[:] = db.sql("SELECT importance FROM statements").to_arrow_table()["importance"].fill_null(_UNSCORED)
    create_unscored_table(db, model.card)
    score_batches = _score_triples if model.card.model == "bert" else _score_papers
    scored_count = 0
    for indices, batch_scores in score_batches(extractor, model, only_new):
        scores[indices] = batch_scores
        scored_count += len(indices)
        report_progress(log, "Scoring", scored_count, None if only_new else len(scores), "statements")
    if len(db.table("unscored_statements")):
        db.execute(NUMBERED_STATEMENTS_SQL)
        query = f"SELECT statement_index FROM numbered_statements SEMI JOIN unscored_statements USING ({STATEMENT_KEY})"
        scores[db.sql(query).fetchnumpy()["statement_index"]] = _UNSCORED
    return pa.array(scores, mask=scores == _UNSCORED)


def _score_papers(
    extractor: StatementFeatureExtractor, model: TrainedModel, only_new: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield batches of statements' indices with their scores, for a model that reads the statement's paper."""
    if not only_new:
        papers_query = _COVERED_PAPERS_SQL if len(extractor.db.table("unscored_statements")) else "FROM papers"
    elif model.has_repeat_cap:
        papers_query = f"{_UNSCORED_PAPERS_SQL} UNION ALL {_STALE_PAPERS_SQL.format(threshold=model.threshold)}"
    else:
        papers_query = _UNSCORED_PAPERS_SQL

    def score_rows(rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        return rows["statement_index"].to_numpy(), model.compute_scores(rows, model.predict_probabilities(rows))

    return extractor.map_partitions(score_rows, papers_query, model.card.model, model.card.source, model.frequencies)


def _score_triples(
    extractor: StatementFeatureExtractor, model: TrainedModel, only_new: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield batches of statements' indices with their scores, for a model whose only input is the triple."""
    first_index = 0
    for batch in extractor.db.sql(f"SELECT {TRIPLE_KEY}, importance FROM statements").to_arrow_reader(_BATCH_SIZE):
        indices = np.flatnonzero(batch["importance"].is_null()) if only_new else np.arange(len(batch))
        if len(indices):
            rows = pa.table(batch).take(indices)
            # The statements of a triple are consecutive, and are scored once.
            is_first = np.zeros(len(rows), bool)
            is_first[0] = True
            for name in TRIPLE_KEY.split(", "):
                is_first[1:] |= pc.not_equal(rows[name][1:], rows[name][:-1]).to_numpy()
            triples = rows.filter(is_first)
            scores = model.compute_scores(triples, model.predict_probabilities(triples))
            yield first_index + indices, scores[np.cumsum(is_first) - 1]
        first_index += len(batch)


def count_flagged_by_support(db: DuckDbConnection, threshold: int) -> pd.DataFrame:
    """Count the triples with a score of at least `threshold` percent, binned by their number of papers.

    Returns:
        A row per bin, with the columns `papers` (its label), `triples`, `flagged` and `share` (their ratio).
    """
    bin_cases = " ".join(f"WHEN support >= {minimum} THEN '{label}'" for minimum, label in reversed(_SUPPORT_BINS))
    return db.sql(f"""
        SELECT CASE {bin_cases} END AS papers, count(*) AS triples,
            count(*) FILTER (max_importance >= {threshold}) AS flagged, flagged / triples AS share
        FROM (SELECT count(*) AS support, max(importance) AS max_importance FROM statements GROUP BY {TRIPLE_KEY})
        GROUP BY 1 ORDER BY min(support)
    """).df()
