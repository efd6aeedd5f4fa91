"""Extraction of the statement features that each kind of model needs."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...corpus import sql
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import STATEMENT_KEY
from ..config import ModelKind, TrainingSource
from ..data_scope import Frequencies
from .context import add_context_features
from .documents import build_documents
from .partitions import Partition, read_partitions
from .statement import compute_statement_features

# Each thread holds a partition's arrays, of about 0.3 GB.
_MAX_THREAD_COUNT = 8

NUMBERED_STATEMENTS_SQL = """
    CREATE OR REPLACE VIEW numbered_statements AS SELECT *, row_number() OVER () - 1 AS statement_index FROM statements
"""

_CONCEPT_PROFILES_SQL = """
    SELECT id, name, types[1] AS type, frequencies.papers, sources, depth FROM concepts
    LEFT JOIN frequencies USING (id)
    LEFT JOIN (SELECT id, list_sort(list(DISTINCT vocabulary)) AS sources FROM {schema}.source_terms GROUP BY id)
        USING (id)
    LEFT JOIN (SELECT id, min(depth) AS depth FROM {schema}.source_parents GROUP BY id) USING (id)
"""


@dataclass(frozen=True)
class StatementFeatureExtractor:
    """Computes the features of a corpus's statements.

    Attributes:
        db: A connection with the corpus's views.
        workspace_schema: The schema of the workspace. If the corpus is a separate test file, the workspace still
            provides the UMLS tables and the earlier papers.
    """

    db: DuckDbConnection
    workspace_schema: str = "main"

    def map_partitions[T](
        self,
        process_rows: Callable[[pa.Table], T],
        papers_query: str,
        model_kind: ModelKind,
        source: TrainingSource,
        frequencies: Frequencies,
    ) -> Iterator[T]:
        """Yield `process_rows(rows)` for each partition of some papers. `db` must run no other query meanwhile.

        Args:
            process_rows: Called on several threads. `rows` has a row for each statement, with its key, its
                `statement_index` in the view `statements`, `is_repeat` (see `Partition`) and its features.
            papers_query: A query whose column `paper` selects the papers.
            model_kind: The kind of model. Only `best` gets the context features.
            source: The label source, which determines the summary that features exclude.
            frequencies: The concept frequencies at training time.
        """
        db = self.db
        db.register("frequencies", frequencies.concepts)
        db.register("counted_papers", frequencies.papers)
        literature_query = " UNION ALL ".join(f"FROM {schema}.statements" for schema in {"main", self.workspace_schema})
        db.execute(f"CREATE OR REPLACE VIEW literature AS {literature_query}")
        db.execute(NUMBERED_STATEMENTS_SQL)
        concept_profiles = db.sql(_CONCEPT_PROFILES_SQL.format(schema=self.workspace_schema)).to_arrow_table()
        concept_profiles = concept_profiles.combine_chunks()

        def process_partition(partition: Partition) -> T:
            return process_rows(_compute_features(partition, concept_profiles, model_kind))

        thread_count = min(sql.fetch_row(db, "SELECT current_setting('threads')")[0], _MAX_THREAD_COUNT)
        pending: deque[Future[T]] = deque()
        with ThreadPoolExecutor(thread_count) as pool:
            for partition in read_partitions(db, papers_query, source):
                if len(pending) == thread_count:
                    yield pending.popleft().result()
                if len(partition.statements):
                    pending.append(pool.submit(process_partition, partition))
            yield from (future.result() for future in pending)

    def extract_features(
        self, table_name: str, model_kind: ModelKind, source: TrainingSource, frequencies: Frequencies
    ) -> pa.Table:
        """Return the key and features of each statement in the table `table_name`, sorted by paper and triple.

        The other parameters are those of `map_partitions`. For `bert`, the key is the only feature.
        """
        if model_kind == "bert":
            rows = self.db.sql(f"SELECT {STATEMENT_KEY} FROM {table_name}").to_arrow_table()
        else:
            self.db.execute(NUMBERED_STATEMENTS_SQL)
            query = f"SELECT statement_index FROM numbered_statements SEMI JOIN {table_name} USING ({STATEMENT_KEY})"
            indices = self.db.sql(query).fetchnumpy()["statement_index"]

            def select_rows(rows: pa.Table) -> pa.Table:
                return rows.filter(np.isin(rows["statement_index"], indices)).drop_columns("statement_index")

            papers_query = f"SELECT paper FROM {table_name}"
            rows = pa.concat_tables(self.map_partitions(select_rows, papers_query, model_kind, source, frequencies))
        return rows.sort_by([(name, "ascending") for name in STATEMENT_KEY.split(", ")])


def _compute_features(partition: Partition, concept_profiles: pa.Table, model_kind: ModelKind) -> pa.Table:
    documents = build_documents(partition, concept_profiles)
    features = compute_statement_features(documents)
    if model_kind == "best":
        features = add_context_features(documents, features)
    table = documents.targets.table.drop_columns("is_counted")
    return pa.table(
        dict(zip(table.column_names, table.columns, strict=True))
        | {
            name: pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
            for name, values in features.items()
        }
    )
