"""Read and filter the sentences that state a pair of concepts, or that come from one paper."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ..corpus.dates import Period
from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX, NEGATION_PREFIX
from ..corpus.sql import DuckDbConnection, connect_in_memory
from ..corpus.tables import STATEMENT_KEY, TRIPLE_KEY
from ..cypher.renderer import render_query
from ..database.connection import Connection
from .pair_statements import TITLES_SQL, IdPair, select_pair_statements
from .resolved_question import ResolvedQuestion

_PAIR_CONDITION = "subject IN ($x, $y) AND object IN ($x, $y) AND (subject <> object OR $x = $y)"
_SELECTED_TITLES_SQL = TITLES_SQL.format(papers="SELECT paper FROM selected_statements")

_MENTIONS_SQL = f"""
    WITH selected_statements AS MATERIALIZED (
        FROM (FROM statements UNION ALL FROM excluded_statements) WHERE {{condition}}
    ), titles AS ({_SELECTED_TITLES_SQL})
    SELECT {STATEMENT_KEY}, first_day, last_day, mention.in_abstract, importance, section, heading, mention.sentence,
        title, subject_text, object_text, reason AS exclusion
    FROM (FROM read_mentions WHERE {{condition}}) mention JOIN selected_statements USING ({STATEMENT_KEY})
    LEFT JOIN titles USING (paper) LEFT JOIN (SELECT paper, reason FROM excluded_papers) USING (paper)
    ORDER BY source, ordinal
"""

_STATEMENTS_SQL = f"""
    WITH selected_statements AS MATERIALIZED ({{statements}})
    SELECT {STATEMENT_KEY}, first_day, last_day, in_abstract, importance, sentence, title,
        unnest(NULL::STRUCT(section TEXT, heading TEXT, subject_text TEXT, object_text TEXT, exclusion TEXT))
    FROM selected_statements LEFT JOIN ({_SELECTED_TITLES_SQL}) USING (paper)
"""

_KNOWN_TRIPLE_SQL = f"""
    SELECT predicate, paper, reason FROM known_triples
    WHERE {_PAIR_CONDITION} AND coalesce(not_before < $before, true)
    ORDER BY not_before NULLS FIRST, predicate, subject LIMIT 1
"""
KNOWN_TRIPLE_CAUSES = {
    "filtered": "a row that a load filter left out",
    "rejected": "a row that was rejected",
    "synonymous": "a statement about another id that SemRep gives to the same gene",
    "retracted": "a retracted paper",
    "hidden": "a hidden paper",
}

_GRAPH_STATEMENT_SCHEMA = pa.schema(
    dict.fromkeys(["paper", "subject", "predicate", "object", "first_day", "last_day"], pa.string())
    | {"in_abstract": pa.bool_(), "importance": pa.int8()}
    | dict.fromkeys(
        ["section", "heading", "sentence", "title", "subject_text", "object_text", "exclusion"], pa.string()
    )
)

_FILTER_SQL = f"""
    WITH before_cutoff AS (
        SELECT * REPLACE (first_day::DATE AS first_day, last_day::DATE AS last_day), row_number() OVER () AS row_index
        FROM evidence_rows WHERE $before IS NULL OR last_day::DATE < $before
    ), supported AS (
        FROM before_cutoff QUALIFY $min_papers = 1
            OR count(DISTINCT paper) FILTER (exclusion IS NULL) OVER (PARTITION BY {TRIPLE_KEY}) >= $min_papers
    )
    SELECT {TRIPLE_KEY}, CASE WHEN NOT starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}') THEN paper END AS paper,
        first_day, last_day, section, heading, importance::DOUBLE / 100 AS importance,
        importance >= $threshold AS important, sentence, title, subject_text, object_text, exclusion
    FROM supported
    WHERE ($predicates IS NULL OR list_contains($predicates, predicate))
        AND ($subject IS NULL OR subject = $subject)
        AND (NOT $important OR supported.importance >= $threshold) AND (NOT $abstracts OR in_abstract)
    ORDER BY last_day NULLS LAST, supported.paper, {TRIPLE_KEY}, row_index
"""


class KnownTriple(NamedTuple):
    """A row of the table `known_triples`. `paper` is None if the row names none, and `reason` is its cause."""

    predicate: str
    paper: str | None
    reason: str


def read_corpus_mentions(db: DuckDbConnection, selector: dict[str, str]) -> pa.Table:
    """Return a row per mention in the corpus `db`. `selector` has either the concept ids `x` and `y`, or a `paper`."""
    condition = "paper = $paper" if "paper" in selector else _PAIR_CONDITION
    return db.sql(_MENTIONS_SQL.format(condition=condition), params=selector).to_arrow_table()


def read_corpus_statements(db: DuckDbConnection, pairs: Collection[IdPair]) -> pa.Table:
    """Return a row per statement of `pairs` in the corpus `db`, with the columns of `read_corpus_mentions`.

    It is much faster than that function, since statements are sorted by subject. Each has one sentence and no section.
    """
    return db.sql(_STATEMENTS_SQL.format(statements=select_pair_statements("statements", pairs))).to_arrow_table()


def read_known_triple(db: DuckDbConnection, selector: dict[str, str], before: date | None) -> KnownTriple | None:
    """Return the earliest known triple between the `x` and `y` of `selector` that precedes `before`, or None."""
    rows = db.execute(_KNOWN_TRIPLE_SQL, selector | {"before": before}).fetchall()
    if not rows:
        return None
    ((predicate, paper, reason),) = rows
    return KnownTriple(predicate, None if (paper or "").startswith(ANONYMOUS_PAPER_PREFIX) else paper, reason)


def describe_known_pair(db: DuckDbConnection, selector: dict[str, str], before: date | None) -> str | None:
    """Return a sentence on the result of `read_known_triple`, which takes the same arguments, or None."""
    triple = read_known_triple(db, selector, before)
    if triple is None:
        return None
    details = ", ".join(filter(None, [triple.predicate, triple.paper and f"paper {triple.paper}"]))
    return f"The pair is known from {KNOWN_TRIPLE_CAUSES[triple.reason]}" + (f" ({details})." if details else ".")


def read_graph_statements(connection: Connection, selector: dict[str, str]) -> pa.Table:
    """Return a row per statement in Neo4j, for a workspace without the corpus. The graph has one sentence per triple.

    `selector` and the columns are those of `read_corpus_mentions`.
    """
    rows = connection.read(render_query("discovery/statements", matches_paper="paper" in selector), **selector)
    return pa.Table.from_pylist(rows, _GRAPH_STATEMENT_SCHEMA)


def filter_evidence(
    evidence_rows: pa.Table, subject_id: str | None, criteria: ResolvedQuestion, threshold: int, *, any_predicate: bool
) -> pd.DataFrame:
    """Return the rows that a question allows, oldest first. `exclusion` is "retracted", "hidden" or missing.

    Args:
        evidence_rows: The result of `read_corpus_mentions`, or of a function with the same columns.
        subject_id: The concept that must be the subject if the direction is `stated`, or None for any.
        criteria: The question. Each of its predicates also selects the negated form.
        threshold: The importance, in whole percent, from which a statement is flagged.
        any_predicate: Whether to ignore the predicates of `criteria`.
    """
    predicates = [prefix + name for name in criteria.predicates for prefix in ("", NEGATION_PREFIX)]
    parameters = {
        "before": criteria.before,
        "min_papers": criteria.min_papers,
        "important": criteria.important,
        "abstracts": criteria.abstracts,
        "threshold": threshold,
        "predicates": None if any_predicate else predicates,
        "subject": subject_id if criteria.direction == "stated" else None,
    }
    with connect_in_memory() as db:
        db.register("evidence_rows", evidence_rows)
        rows = db.sql(_FILTER_SQL, params=parameters).to_arrow_table()
    periods = map(_format_period, rows["first_day"].to_pylist(), rows["last_day"].to_pylist(), strict=True)
    dates = pa.array(periods, pa.string())
    rows = rows.drop_columns(["first_day", "last_day"]).add_column(4, "date", dates)
    return rows.to_pandas().astype({"important": "boolean"})


def _format_period(first_day: date | None, last_day: date | None) -> str | None:
    return str(Period(first_day, last_day)) if first_day and last_day else None
