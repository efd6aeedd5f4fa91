"""The triples that are no links, but that keep their pair from being proposed as new."""

from .aliases import POSSIBLE_SYNONYMS_SQL, build_aliased_query
from .record_versions import PAPER_PERIODS_SQL
from .tables import TRIPLE_KEY

# An undated row may precede any cut-off.
_UNDATED = "'-infinity'::DATE"
_HAS_CONCEPTS = "subject IN (SELECT id FROM concepts) AND object IN (SELECT id FROM concepts)"

_DROPPED_ROWS_SQL = f"""
    SELECT {TRIPLE_KEY}, coalesce(dropped.first_day, periods.first_day) AS first_day, paper, reason FROM dropped
    LEFT JOIN ({PAPER_PERIODS_SQL.format(dates="paper_dates SEMI JOIN dropped USING (paper)")}) periods USING (paper)
"""

_SYNONYMOUS_ROWS_SQL = """
    SELECT synonym, predicate, object, first_day, paper FROM statements JOIN possible_synonyms ON id = subject
    UNION ALL
    SELECT subject, predicate, synonym, first_day, paper FROM statements JOIN possible_synonyms ON id = object
    UNION ALL SELECT id, 'same_as', synonym, NULL, NULL FROM possible_synonyms WHERE id < synonym
"""

KNOWN_TRIPLES_SQL = f"""
    WITH possible_synonyms AS MATERIALIZED ({POSSIBLE_SYNONYMS_SQL}),
    dropped AS MATERIALIZED (FROM ({build_aliased_query("source_dropped_mentions")}) WHERE {_HAS_CONCEPTS}),
    known_rows AS (
        {_DROPPED_ROWS_SQL}
        UNION ALL SELECT {TRIPLE_KEY}, first_day, paper, reason FROM excluded_statements JOIN (
            SELECT paper, reason FROM excluded_papers
        ) USING (paper)
        UNION ALL SELECT *, 'synonymous' FROM ({_SYNONYMOUS_ROWS_SQL})
    ), first_rows AS MATERIALIZED (
        SELECT {TRIPLE_KEY}, unnest(min({{'day': coalesce(first_day, {_UNDATED}), 'reason': reason, 'paper': paper}}))
        FROM known_rows WHERE subject <> object GROUP BY {TRIPLE_KEY}
    ), first_statements AS (
        SELECT {TRIPLE_KEY}, min(coalesce(first_day, {_UNDATED})) AS stated_day
        FROM statements SEMI JOIN first_rows USING ({TRIPLE_KEY}) GROUP BY {TRIPLE_KEY}
    )
    SELECT {TRIPLE_KEY}, nullif(day, {_UNDATED}) AS not_before, paper, reason
    FROM first_rows LEFT JOIN first_statements USING ({TRIPLE_KEY})
    WHERE stated_day IS NULL OR day < stated_day ORDER BY subject, object, predicate
"""
"""The rows of the table `known_triples`. It omits a triple whose statements make its pair known just as early."""
