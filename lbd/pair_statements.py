"""Read the paper counts and the best few statements of many pairs of concepts, in one pass over the corpus."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Literal, NamedTuple

from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX, NEGATION_PREFIX
from ..corpus.record_versions import PAPER_PERIODS_SQL
from ..corpus.sql import DuckDbConnection, quote_literal
from .resolved_question import ResolvedQuestion

IdPair = tuple[str, str]
Timing = Literal["earlier", "unclear", "later"]
"""Where a paper lies relative to a question's date. It is unclear if it is undated, or its period contains the date."""

_COLUMNS = "paper, subject, predicate, object, first_day::DATE AS first_day, last_day::DATE AS last_day"

CORPUS_STATEMENTS = """(
    SELECT *, false AS is_retracted FROM statements
    UNION ALL SELECT *, true FROM excluded_statements
    SEMI JOIN (FROM excluded_papers WHERE reason = 'retracted') USING (paper)
)"""
"""The statements that may be shown: all but those of hidden papers."""

TITLES_SQL = "SELECT paper, min(title) AS title FROM paper_titles WHERE paper IN ({papers}) GROUP BY paper"
"""The title of each of the `papers`, which are a list or a query."""

_BEST_STATEMENTS_SQL = f"""
    WITH visible AS (
        SELECT {_COLUMNS}, sentence, importance, in_abstract, is_retracted,
            CASE WHEN $before::DATE IS NULL OR last_day::DATE < $before THEN 'earlier'
                WHEN first_day::DATE >= $before THEN 'later' ELSE 'unclear' END AS timing,
            starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}') AS is_anonymous,
            if(list_contains($symmetric_predicates, predicate), least(subject, object), subject) AS first_end,
            if(first_end = subject, object, subject) AS second_end
        FROM ({{statements}}) WHERE NOT list_contains($hidden_triples::TEXT[][], [subject, predicate, object])
    ), distinct_papers AS (
        FROM visible QUALIFY row_number() OVER (
            PARTITION BY first_end, predicate, second_end, paper ORDER BY importance DESC, sentence, subject
        ) = 1
    )
    SELECT subject, predicate, object, timing, is_retracted,
        count(*) FILTER (NOT is_anonymous) OVER triple, count(*) FILTER (is_anonymous) OVER triple,
        if(is_anonymous, NULL, paper), first_day, last_day, sentence, if($shows_scores, importance >= $threshold, NULL)
    FROM distinct_papers
    WINDOW triple AS (PARTITION BY first_end, predicate, second_end, timing, is_retracted)
    QUALIFY row_number() OVER (triple ORDER BY {{order}}) <= $limit
    ORDER BY {{order}}, subject, predicate, object
"""
_ORDER = """if(timing = 'later', last_day, NULL), $abstracts AND in_abstract DESC,
    $shows_scores AND coalesce(importance >= $threshold, false) DESC, sentence IS NULL, is_anonymous, in_abstract DESC,
    last_day DESC NULLS LAST, paper"""

_SHARED_ENTITY_PAPERS_SQL = """
    SELECT paper FROM paper_entities WHERE id IN ({start_ids}) AND coalesce(first_day < $before::DATE, true)
    INTERSECT SELECT paper FROM paper_entities WHERE id = $candidate_id
"""


class StatementRow(NamedTuple):
    """One statement, with the counts of all that have its triple, `timing` and `is_retracted`.

    The two orders of a symmetric predicate count as one triple. `is_important` is None if there is no score to show.
    """

    subject: str
    predicate: str
    object: str
    timing: Timing
    is_retracted: bool
    paper_count: int
    anonymous_count: int
    paper: str | None
    first_day: date | None
    last_day: date | None
    sentence: str | None
    is_important: bool | None


class PaperRow(NamedTuple):
    """A paper, with its publication period."""

    paper: str
    first_day: date | None
    last_day: date | None
    is_retracted: bool


def select_pair_statements(relation: str, pairs: Collection[IdPair]) -> str:
    """Return SQL for the rows of `relation` that join one of `pairs`, in either order. There must be a pair."""
    # Only literal lists let DuckDB skip the row groups of other concepts.
    ids = _format_literals({concept_id for pair in pairs for concept_id in pair})
    ordered_pairs = ", ".join(f"({_format_literals(ends)})" for pair in pairs for ends in (pair, pair[::-1]))
    return f"""
        FROM (FROM {relation} WHERE subject IN ({ids}) AND object IN ({ids}))
        SEMI JOIN (VALUES {ordered_pairs}) pairs(subject, object) USING (subject, object)
    """


def read_best_statements(
    db: DuckDbConnection, statements: str, criteria: ResolvedQuestion, threshold: int | None, limit: int
) -> list[StatementRow]:
    """Return the best statements of each visible triple, best first. Of later statements, the oldest are best.

    Args:
        db: The database.
        statements: A result of `select_pair_statements`.
        criteria: The question. Its date and hidden triples apply, and its filters on links do not.
        threshold: The importance, in whole percent, from which a statement is flagged; or None to ignore the scores.
        limit: The number of statements for each triple, timing and `is_retracted`.
    """
    parameters = {
        "before": criteria.before,
        "symmetric_predicates": [
            prefix + name for name in criteria.symmetric_predicates for prefix in ("", NEGATION_PREFIX)
        ],
        "hidden_triples": [list(triple) for triple in criteria.hidden.triples],
        "abstracts": criteria.abstracts,
        "shows_scores": threshold is not None,
        "threshold": threshold or 0,
        "limit": limit,
    }
    query = _BEST_STATEMENTS_SQL.format(statements=statements, order=_ORDER)
    return [StatementRow(*row) for row in db.execute(query, parameters).fetchall()]


def read_titles(db: DuckDbConnection, papers: Collection[str]) -> dict[str, str]:
    """Return the title of each of `papers` that has one in the corpus `db`."""
    return dict(db.execute(TITLES_SQL.format(papers=_format_literals(papers))).fetchall()) if papers else {}


def read_surface_texts(db: DuckDbConnection, rows: Collection[StatementRow]) -> dict[tuple[str, str], list[str]]:
    """Return the words that were read as each concept of `rows` in the corpus `db`, by sentence and concept id."""
    rows = [row for row in rows if row.sentence and row.paper]
    if not rows:
        return {}
    query = f"""
        SELECT DISTINCT sentence, unnest([subject, object]), unnest([subject_text, object_text]) FROM aliased_mentions
        WHERE subject IN ({_format_literals({row.subject for row in rows})})
            AND paper IN ({_format_literals({str(row.paper) for row in rows})})
        ORDER BY ALL
    """
    texts: dict[tuple[str, str], list[str]] = {}
    for sentence, concept_id, text in db.execute(query).fetchall():
        if text:
            texts.setdefault((sentence, concept_id), []).append(text)
    return texts


def read_shared_statement_papers(db: DuckDbConnection, statements: str, other_statements: str) -> list[PaperRow]:
    """Return the papers that occur in both results of `select_pair_statements`, apart from retracted ones."""
    columns = "paper, first_day::DATE, last_day::DATE, is_retracted"
    query = f"""
        SELECT {columns} FROM ({statements}) WHERE NOT is_retracted
        INTERSECT SELECT {columns} FROM ({other_statements})
    """
    return [PaperRow(*row) for row in db.execute(query).fetchall()]


def read_shared_entity_papers(
    db: DuckDbConnection, start_ids: Collection[str], candidate_id: str, before: date | None
) -> list[PaperRow]:
    """Return the papers of the corpus `db` that may precede `before`, and name a start and the candidate."""
    query = f"""
        WITH shared AS MATERIALIZED ({_SHARED_ENTITY_PAPERS_SQL.format(start_ids=_format_literals(start_ids))})
        SELECT paper, first_day, last_day, paper IN (SELECT paper FROM excluded_papers) FROM shared
        LEFT JOIN ({PAPER_PERIODS_SQL.format(dates="paper_dates SEMI JOIN shared USING (paper)")}) USING (paper)
    """
    return [PaperRow(*row) for row in db.execute(query, {"before": before, "candidate_id": candidate_id}).fetchall()]


def _format_literals(values: Iterable[str]) -> str:
    return ", ".join(map(quote_literal, values))
