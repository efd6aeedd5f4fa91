"""The SQL that selects the rows of a source's tables from the views that `BatchValidator` creates."""

from typing import NamedTuple

from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX
from ..corpus.tables import ENTITIES_TYPE
from .readers.batch import SIDES
from .rejection_rules import MAX_ID_LENGTH


class TableQuery(NamedTuple):
    """A query whose rows are appended to a source's table.

    Attributes:
        trigger: The query runs only if the batch has rows of this kind, or a cell of this name. "table_date" stands
            for the cell `date` of a user's table.
        table: The name of the table.
        query: The SELECT statement.
    """

    trigger: str
    table: str
    query: str


_SENTENCE_COLUMNS = """
    section, coalesce(section IN ('title', 'abstract'), true) AS in_abstract,
    heading, sentence, try_cast(sentence_number AS INTEGER) AS sentence_number
"""
_DETAIL_COLUMNS = "subject_text, object_text, indicator, inference, predication_id::BIGINT AS predication_id"

_MENTIONS_SQL = f"""
    SELECT getvariable('source') AS source, ordinal, paper, subject, predicate, object, {_SENTENCE_COLUMNS},
        {_DETAIL_COLUMNS}, sentence_id::BIGINT AS sentence_id, round(100 * parse_number(importance))::TINYINT AS given
    FROM accepted_rows_by_subject WHERE kind = 'predications'
"""
_ARGUMENT_ROWS_SQL = " UNION ALL ".join(
    f"""SELECT {side} AS id, {side}_name AS name, {side}_type AS types, {side}_used_type AS used_type,
        {side}_generic AS generic FROM accepted_rows WHERE kind = 'predications'"""
    for side in SIDES
)
_CONCEPT_ROWS_SQL = """
    SELECT concept AS id, concept_name AS name, NULL::TEXT AS types, concept_used_type AS used_type,
        concept_generic AS generic
    FROM accepted_rows WHERE kind = 'concepts'
"""
_CONCEPTS_TEMPLATE = """
    SELECT id, name, coalesce(standard_types, []) AS types, used_type,
        coalesce(parse_number(generic) = 1, false) AS generic, uses
    FROM (SELECT *, count(*) AS uses FROM ({rows}) GROUP BY ALL) LEFT JOIN types_lookup USING (types)
"""
# Selects `columns` under a paper's id and under each of its aliases.
_PAPER_COLUMNS_TEMPLATE = """
    SELECT DISTINCT paper, {columns} FROM (
        SELECT paper, {columns} FROM accepted_rows
        UNION ALL SELECT normalize_id(trim(alias)), {columns}
        FROM (
            SELECT unnest(string_split(aliases, ';')) AS alias, {columns} FROM accepted_rows WHERE aliases IS NOT NULL
        )
    ) WHERE {required_column} IS NOT NULL
"""
_TABLE_DATES_SQL = f"""
    SELECT paper, first_day, last_day, min(line) AS line, member FROM accepted_rows
    WHERE last_day IS NOT NULL AND NOT starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}') GROUP BY ALL
"""
_SENTENCES_SQL = f"""
    SELECT paper, {_SENTENCE_COLUMNS}, entities::JSON::{ENTITIES_TYPE} AS entities, sentence_id::BIGINT AS sentence_id
    FROM accepted_rows
    WHERE kind = 'sentences' OR (kind = 'text' AND NOT starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}'))
"""
_TERMS_SQL = """
    SELECT concept AS id, atom, vocabulary, term, language, preferred::BOOLEAN AS preferred, mesh_id FROM accepted_rows
"""
_RECORDS_SQL = """
    SELECT getvariable('source') AS source, member, ordinal, paper, try_cast(version AS INTEGER) AS version,
        try_cast(revised AS DATE) AS revised, coalesce(deleted::BOOLEAN, false) AS deleted, first_day, last_day, title,
        string_split(concepts, ';') AS concepts
    FROM accepted_rows WHERE kind = 'records'
"""
_GENE_LINKS_SQL = " UNION ".join(
    f"""SELECT {side} AS id, {side}_name AS name, {side}_gene AS gene, {side}_symbol AS symbol
    FROM accepted_rows WHERE {side}_gene IS NOT NULL"""
    for side in SIDES
)
_REJECTED_MENTIONS_SQL = f"""
    SELECT paper, subject, replace(left(coalesce(predicate, ''), {MAX_ID_LENGTH}), chr(0), '') AS predicate, object,
        CASE WHEN date IS NOT NULL THEN coalesce(first_day, '-infinity') END AS first_day, 'rejected' AS reason
    FROM validated_rows WHERE validated_rows.reason IS NOT NULL AND subject IS NOT NULL AND object IS NOT NULL
"""
_REJECTED_SQL = "SELECT line, reason FROM validated_rows WHERE reason IS NOT NULL ORDER BY line, ordinal"

TABLE_QUERIES = [
    TableQuery("predications", "mentions", _MENTIONS_SQL),
    TableQuery("predications", "concepts", _CONCEPTS_TEMPLATE.format(rows=_ARGUMENT_ROWS_SQL)),
    TableQuery("concepts", "concepts", _CONCEPTS_TEMPLATE.format(rows=_CONCEPT_ROWS_SQL)),
    TableQuery(
        "date", "dates", _PAPER_COLUMNS_TEMPLATE.format(columns="first_day, last_day", required_column="last_day")
    ),
    TableQuery("table_date", "table_dates", _TABLE_DATES_SQL),
    TableQuery("title", "titles", _PAPER_COLUMNS_TEMPLATE.format(columns="title", required_column="title")),
    TableQuery("text", "sentences", _SENTENCES_SQL),
    TableQuery("sentences", "sentences", _SENTENCES_SQL),
    TableQuery("details", "details", f"SELECT {_DETAIL_COLUMNS} FROM accepted_rows"),
    TableQuery("withdrawn", "withdrawn", "SELECT paper FROM accepted_rows WHERE kind = 'withdrawn'"),
    TableQuery("retractions", "retractions", "SELECT DISTINCT paper FROM accepted_rows WHERE kind = 'retractions'"),
    TableQuery("records", "records", _RECORDS_SQL),
    TableQuery("entities", "entities", "SELECT DISTINCT paper, concept AS id FROM accepted_rows"),
    TableQuery("subject_gene", "gene_links", _GENE_LINKS_SQL),
    TableQuery("terms", "terms", _TERMS_SQL),
    TableQuery("parents", "parents", "SELECT concept AS id, atom, depth::INTEGER AS depth FROM accepted_rows"),
    TableQuery("types", "types", "SELECT concept AS id, type FROM accepted_rows"),
    TableQuery("vocabulary_types", "vocabulary_types", "SELECT concept AS id, type, vocabulary FROM accepted_rows"),
    TableQuery("headings", "headings", "SELECT upper(term) AS heading, heading AS standard FROM accepted_rows"),
    TableQuery("rejected", "rejected", _REJECTED_SQL),
    TableQuery("rejected", "dropped_mentions", _REJECTED_MENTIONS_SQL),
]
ROW_COUNTS_SQL = """
    SELECT CASE WHEN reason IS NULL THEN kind ELSE 'rejected' END, count(*), count(last_day)
    FROM validated_rows GROUP BY 1
"""
"""Each kind of row in the batch, its number of rows, and how many of those have a date."""
MERGE_CONCEPTS_TEMPLATE = "SELECT * EXCLUDE (uses), sum(uses)::BIGINT AS uses FROM {rows} GROUP BY ALL"
"""Combines the batches' parts of the table `concepts`."""
