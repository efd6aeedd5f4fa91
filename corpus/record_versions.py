"""Decide which of a paper's PubMed records is current, and which dates and titles the paper has.

A source keeps every record that it read. Each revision derives `superseded_records` from all sources, so the order of
loading does not matter, and unloading an update file restores the records that it replaced.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from .identifiers import COOCCURRENCE_PREDICATE
from .manifest import Source
from .sql import DuckDbConnection, quote_literal

SourceScan = Callable[[Sequence[Source], str], str]
"""Takes sources and the name of a source table, and returns SQL that reads it."""

SUPERSEDED_RECORD_COLUMNS = "source VARCHAR, ordinal BIGINT, paper VARCHAR, scope VARCHAR"
"""The columns of the revision table `superseded_records`. A paper whose rows there change is derived again.

`scope` is what the record no longer gives: "pairs" of headings, "text" for the pairs that were tagged in its abstract,
or "metadata" for its date and title. `ordinal` is null for "text", since a file's reader tags only its current record
of a paper, and for a source of format 1 or 2, which has no records.
"""

ESCAPED_SEMICOLON = "%3B"
"""Stands for a semicolon within an id in `records.concepts`, since readers separate its ids by semicolons."""

# A period of several days that ends mid-month runs from the start of a record's issue to its online publication.
# Another source's exact date of that publication must not narrow it.
_TIE_BREAK_MASK = "if(last_day = last_day(last_day), 0, 1048575)"
PAPER_PERIODS_SQL = f"""
    SELECT paper, last_day - xor(sort_key & 1048575, {_TIE_BREAK_MASK})::INTEGER AS first_day, last_day FROM (
        SELECT paper, sort_key, DATE '1000-01-01' + (sort_key >> 20)::INTEGER AS last_day FROM (
            SELECT paper,
                min((last_day - DATE '1000-01-01') << 20 | xor(last_day - first_day, {_TIE_BREAK_MASK})) AS sort_key
            FROM {{dates}} GROUP BY paper
        )
    )
"""
"""Each paper's period in the table `{dates}`: the one that ends first. One integer encodes its end and its length.

Of periods that end on the same day, it takes the shortest if that day ends a month, and otherwise the longest.
"""

# The group is the file's sequence key, such as 24n1300, whose order as text is the order in which NLM's files apply.
_FILE_NAME_PATTERN = r"(?:pubmed|medline)(\d\dn\d{4})[^/\\]*$"

# The few papers that have several rows, or a deletion.
_CONTESTED_ROWS_SQL = """
    SELECT source, member, ordinal, paper, coalesce(version, 1) AS version, revised, deleted, has_pairs, is_tagged,
        nullif(coalesce(regexp_extract(lower(member), {pattern}, 1), sequence_key), '') AS sequence_key
    FROM source_records JOIN record_sources USING (source)
    WHERE paper IN (SELECT paper FROM source_records GROUP BY paper HAVING count(*) > 1 OR bool_or(deleted))
"""

# Selects the current records in the relation `rows`. Several remain for a paper only if nothing orders them.
_CURRENT_RECORDS_SQL = """
    WITH since_last_deletion AS (
        FROM {rows} QUALIFY ordinal >= max(if(deleted, ordinal, 0)) OVER (PARTITION BY paper, version, source, member)
    ), last_revised_in_file AS (
        FROM since_last_deletion QUALIFY sequence_key IS NOT NULL
            OR (revised < max(revised) OVER (PARTITION BY paper, version, source, member)) IS NOT TRUE
    ), last_in_file AS (
        FROM last_revised_in_file QUALIFY ordinal = max(ordinal) OVER (PARTITION BY paper, version, source, member)
    ), last_in_sequence AS (
        FROM last_in_file QUALIFY (sequence_key < max(sequence_key) OVER (PARTITION BY paper, version)) IS NOT TRUE
    ), not_deleted AS (
        -- A deletion has no date, so only a revision after the year of its file shows that the record was added again.
        FROM last_in_sequence QUALIFY NOT deleted AND coalesce(year(revised), 1) > max(
            if(deleted, coalesce(2000 + left(sequence_key, 2)::INTEGER, 9999), 0)
        ) OVER (PARTITION BY paper, version)
    )
    SELECT source, ordinal, paper FROM not_deleted
    QUALIFY version = max(version) OVER (PARTITION BY paper)
        AND (revised < max(revised) OVER (PARTITION BY paper, version)) IS NOT TRUE
"""

# A record that was read without its pairs cannot replace pairs. A deleted paper keeps its last date and title, since
# other sources may have statements of it. Formats 1 and 2 store deletions in `withdrawn`, with no order or version.
_SUPERSEDED_RECORDS_SQL = f"""
    WITH current_records AS MATERIALIZED ({_CURRENT_RECORDS_SQL.format(rows="contested_rows")}),
    deleted_rows AS MATERIALIZED (FROM contested_rows ANTI JOIN current_records USING (paper)),
    last_records AS ({_CURRENT_RECORDS_SQL.format(rows="(FROM deleted_rows WHERE NOT deleted)")}),
    paired_records AS ({_CURRENT_RECORDS_SQL.format(rows="(FROM contested_rows WHERE has_pairs OR deleted)")}),
    tagged_records AS ({_CURRENT_RECORDS_SQL.format(rows="(FROM contested_rows WHERE is_tagged OR deleted)")})
    SELECT source, ordinal, paper, 'metadata' AS scope
    FROM contested_rows ANTI JOIN (FROM current_records UNION ALL FROM last_records) USING (source, ordinal)
    WHERE NOT deleted
    UNION SELECT source, ordinal, paper, 'pairs' FROM contested_rows ANTI JOIN paired_records USING (source, ordinal)
    WHERE has_pairs AND NOT deleted
    UNION SELECT source, NULL, paper, 'text' FROM contested_rows ANTI JOIN tagged_records USING (source, paper)
    WHERE is_tagged AND NOT deleted
    UNION SELECT source, ordinal, paper, 'pairs' FROM source_records SEMI JOIN source_withdrawn USING (paper)
    WHERE source IN (SELECT source FROM record_sources WHERE has_pairs)
    UNION SELECT source, NULL, paper, 'pairs' FROM source_mentions
    WHERE {{is_earlier_mesh_source}} AND paper IN (FROM source_withdrawn UNION ALL SELECT paper FROM deleted_rows)
"""

# One source may hold both the superseded and the current record of a paper, and then keeps the pairs of the latter.
_SUPERSEDED_MENTIONS_SQL = f"""
    WITH unpaired_records AS (FROM superseded_records WHERE scope = 'pairs'),
    current_concepts AS MATERIALIZED (
        SELECT source, ordinal, paper, coalesce(canonical, id) AS id FROM (
            SELECT source, ordinal, paper, replace(unnest(concepts), '{ESCAPED_SEMICOLON}', ';') AS id
            FROM source_records SEMI JOIN unpaired_records USING (source, paper)
            ANTI JOIN unpaired_records superseded USING (source, ordinal)
        ) LEFT JOIN aliases USING (id)
    ), current_pairs AS (
        SELECT source, subjects.paper, subjects.id AS subject, objects.id AS object
        FROM current_concepts subjects JOIN current_concepts objects USING (source, ordinal)
    )
    FROM {{mentions}} SEMI JOIN unpaired_records USING (source, paper)
    ANTI JOIN current_pairs USING (source, paper, subject, object)
    WHERE predicate = '{COOCCURRENCE_PREDICATE}' AND sentence IS NULL
    UNION ALL FROM {{mentions}} SEMI JOIN (FROM superseded_records WHERE scope = 'text') USING (source, paper)
    WHERE predicate = '{COOCCURRENCE_PREDICATE}' AND sentence IS NOT NULL
"""


def select_superseded_records(sources: Sequence[Source]) -> str:
    """Return SQL over the views of `sources` for all rows of the table `superseded_records`."""
    record_sources = list(filter(_has_records, sources))
    earlier_mesh_ids = [source.id for source in sources if source.mesh and not _has_records(source)]
    if not (record_sources or earlier_mesh_ids):
        # A corpus without PubMed files need not pay for planning the query.
        return f"SELECT unnest(NULL::STRUCT({SUPERSEDED_RECORD_COLUMNS})) LIMIT 0"
    is_earlier_mesh_source = f"source IN {_build_text_list(earlier_mesh_ids)}" if earlier_mesh_ids else "false"
    return f"""
        WITH record_sources AS (
            SELECT unnest({_build_text_list(source.id for source in record_sources)}) AS source,
                unnest({_build_text_list(map(_get_sequence_key, record_sources))}) AS sequence_key,
                unnest({[source.mesh for source in record_sources]}::BOOLEAN[]) AS has_pairs,
                unnest({[source.lexicon is not None for source in record_sources]}::BOOLEAN[]) AS is_tagged
        ), contested_rows AS MATERIALIZED ({_CONTESTED_ROWS_SQL.format(pattern=quote_literal(_FILE_NAME_PATTERN))})
        FROM ({_SUPERSEDED_RECORDS_SQL.format(is_earlier_mesh_source=is_earlier_mesh_source)})
    """


def select_superseded_mentions(mentions: str) -> str:
    """Return SQL for the rows of the relation `mentions`, which has canonical ids, that no current record states."""
    return _SUPERSEDED_MENTIONS_SQL.format(mentions=mentions)


def create_paper_views(db: DuckDbConnection, schema: str, sources: Sequence[Source], build_scan: SourceScan) -> None:
    """Create `paper_dates` and `paper_titles` in `schema`, which has `superseded_records` and the views of `sources`.

    They have the rows of the source tables `dates` and `titles`, less those of superseded records.
    """
    record_sources = list(filter(_has_records, sources))
    other_sources = [source for source in sources if not _has_records(source)]
    for table, columns in {"dates": ["first_day", "last_day"], "titles": ["title"]}.items():
        query = f"FROM {build_scan(other_sources, table)}"
        if record_sources:
            query = f"""
                WITH superseded AS (FROM {schema}.superseded_records WHERE scope = 'metadata')
                {query} UNION ALL FROM {build_scan(record_sources, table)} ANTI JOIN superseded USING (paper)
                UNION ALL SELECT paper, {", ".join(columns)} FROM {schema}.source_records
                SEMI JOIN superseded USING (paper) ANTI JOIN superseded same_record USING (source, ordinal)
                WHERE {columns[0]} IS NOT NULL
            """
        db.execute(f"CREATE VIEW {schema}.paper_{table} AS {query}")


def describe_record_order(sources: Sequence[Source]) -> list[tuple[str, str]]:
    """Return, for the fingerprint, what decides the order of the records in `sources` apart from their content."""
    return sorted((source.id, key) for source in sources if _has_records(source) and (key := _get_sequence_key(source)))


def _has_records(source: Source) -> bool:
    return bool(source.parts.get("records"))


def _get_sequence_key(source: Source) -> str:
    """Return the greatest sequence key in the file names of `source`, or "" if none is named as NLM's files are."""
    return max((key for path in source.paths for key in re.findall(_FILE_NAME_PATTERN, path.lower())), default="")


def _build_text_list(values: Iterable[str]) -> str:
    return f"[{', '.join(map(quote_literal, values))}]::TEXT[]"
