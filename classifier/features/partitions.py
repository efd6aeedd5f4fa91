"""Read what the corpus holds about some statements' papers, a partition of the papers at a time."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...corpus import sql
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import STATEMENT_KEY
from ..config import TrainingSource
from ..data_scope import TRIPLE_HASH_SQL
from .sections import IN_SUMMARY_SQL, SECTION_KIND_SQL, SECTION_KINDS, STANDARD_KINDS_SQL

_PARTITION_STATEMENT_COUNT = 50_000
_READ_BATCH_SIZE = 50_000

_SENTENCE_COLUMNS = "section, in_abstract, heading, sentence, sentence_number"
# The 64-bit hashes are compared within one partition only, so the probability of a collision is below 1e-10.
_STATEMENT_HASH_SQL = f"hash(concat_ws(chr(0), {STATEMENT_KEY}))"

_STATEMENTS_SQL = f"""
    SELECT {_STATEMENT_HASH_SQL} AS statement_hash, hash(paper) AS paper_hash, statement_index,
        paper IN (FROM counted_papers) AS is_counted, coalesce(first_report_day < first_day, false) AS is_repeat
    FROM numbered_statements SEMI JOIN requested_papers USING (paper)
    LEFT JOIN (SELECT {TRIPLE_HASH_SQL} AS triple_hash, min(last_day) AS first_report_day FROM literature GROUP BY 1)
    ON triple_hash = {TRIPLE_HASH_SQL}
"""

# BioRED lists a relation once per paper, so every other sentence with both concepts also counts as a mention.
_MENTIONS_SQL = f"""
    WITH requested_mentions AS NOT MATERIALIZED (FROM mentions SEMI JOIN requested_papers USING (paper)),
    annotated_sentences AS (
        SELECT paper, {_SENTENCE_COLUMNS}, [entity.id FOR entity IN entities] AS ids
        FROM aliased_sentences WHERE entities NOT NULL
    ), annotated_mentions AS NOT MATERIALIZED (FROM requested_mentions SEMI JOIN annotated_sentences USING (paper))
    SELECT {STATEMENT_KEY}, {_SENTENCE_COLUMNS}, subject_text, object_text FROM requested_mentions
    UNION ALL SELECT DISTINCT {STATEMENT_KEY}, {_SENTENCE_COLUMNS}, NULL, NULL
    FROM (SELECT DISTINCT {STATEMENT_KEY} FROM annotated_mentions) JOIN annotated_sentences USING (paper)
    ANTI JOIN annotated_mentions USING ({STATEMENT_KEY}, section, sentence_number)
    WHERE list_has_all(ids, [subject, object])
"""

_SECTION_KINDS_SQL = f"""
    CREATE OR REPLACE TABLE section_kinds AS
    SELECT hash(section, heading, in_abstract) AS section_hash, {{in_summary}} AS in_summary,
        section IS NOT DISTINCT FROM 'title' AS is_title,
        if(in_summary, -1, list_position($kinds, {SECTION_KIND_SQL}) - 1)::TINYINT AS kind
    FROM (
        SELECT section, heading, in_abstract FROM source_mentions
        UNION SELECT section, heading, in_abstract FROM source_sentences
    ) LEFT JOIN ({STANDARD_KINDS_SQL}) ON standard_heading = upper(coalesce(heading, section))
"""

_TEXT_ROWS_SQL = """
    SELECT {columns}, hash(paper) AS paper_hash, in_summary, is_title, in_abstract, kind, sentence, sentence_number,
        hash(concat_ws(chr(0), section, coalesce(sentence_number::TEXT, sentence))) AS sentence_key
    FROM ({rows}) JOIN section_kinds ON section_hash = hash(section, heading, in_abstract)
"""

_TABLE_QUERIES = (
    _STATEMENTS_SQL,
    _TEXT_ROWS_SQL.format(
        columns=f"{_STATEMENT_HASH_SQL} AS statement_hash, {STATEMENT_KEY}, subject_text, object_text",
        rows=_MENTIONS_SQL,
    ),
    _TEXT_ROWS_SQL.format(
        columns="entities, hash(entities) AS entities_hash",
        rows="FROM aliased_sentences SEMI JOIN requested_papers USING (paper)",
    ),
)


class Partition(NamedTuple):
    """The rows of some papers, each with its `paper_hash`.

    Attributes:
        statements: `statement_hash`; `statement_index`, the row in the view `statements`; `is_counted`, whether the
            paper is in `counted_papers`; and `is_repeat`, whether a paper in `literature` states the triple and ends
            before this one begins.
        mentions: `statement_hash`, the statement's key, the concepts' texts, and the columns of a text row. Those are
            the sentence with its number and `sentence_key`, `in_summary`, `is_title`, `in_abstract`, and `kind`, an
            index of SECTION_KINDS, or -1 in the summary.
        sentences: `entities`, `entities_hash`, and the columns of a text row.
    """

    statements: pa.Table
    mentions: pa.Table
    sentences: pa.Table


def read_partitions(db: DuckDbConnection, papers_query: str, source: TrainingSource) -> Iterator[Partition]:
    """Yield the rows of some papers in partitions. `db` must run no other query meanwhile.

    Args:
        db: A connection with the corpus's views, the view `literature` and the table `counted_papers`.
        papers_query: A query whose column `paper` selects the papers.
        source: The label source, which determines the summary.
    """
    db.execute(f"CREATE OR REPLACE TABLE requested_papers AS SELECT DISTINCT paper FROM ({papers_query})")
    (statement_count,) = sql.fetch_row(db, "SELECT count(*) FROM statements SEMI JOIN requested_papers USING (paper)")
    db.execute(_SECTION_KINDS_SQL.format(in_summary=IN_SUMMARY_SQL[source]), {"kinds": SECTION_KINDS})
    partition_count = statement_count // _PARTITION_STATEMENT_COUNT + 1
    all_rows = " UNION ALL BY NAME ".join(
        f"SELECT {index}::TINYINT AS table_index, * FROM ({query})" for index, query in enumerate(_TABLE_QUERIES)
    )
    query = f"SELECT (paper_hash % {partition_count})::INTEGER AS partition_index, * FROM ({all_rows}) ORDER BY 1, 2"
    batches = db.sql(query).to_arrow_reader(_READ_BATCH_SIZE)
    for _, slices in groupby(_split_batches(batches), itemgetter(0)):
        rows = pa.Table.from_batches(batch for _, batch in slices)
        bounds = np.searchsorted(rows["table_index"].to_numpy(), range(len(_TABLE_QUERIES) + 1))
        yield Partition(*(rows[start:stop] for start, stop in pairwise(bounds)))


def _split_batches(batches: pa.RecordBatchReader) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Yield each run of one `partition_index` in `batches`, with that index."""
    for batch in batches:
        indices = batch["partition_index"].to_numpy()
        starts = np.flatnonzero(np.diff(indices, prepend=-1))
        for start, stop in pairwise([*starts, len(batch)]):
            yield indices[start], batch[start:stop]
