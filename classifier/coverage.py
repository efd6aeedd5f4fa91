"""The kinds of statement that a model was trained on. Statements of any other kind stay unscored.

A model cannot interpret an input that no example lacked. Boosted trees read a missing position as 0, for instance,
so they take a row without a sentence number for the first sentence of its paper.
"""

from collections.abc import Sequence

import pandas as pd

from ..corpus import sql
from ..corpus.identifiers import COOCCURRENCE_PREDICATE
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import STATEMENT_KEY
from .config import ModelKind
from .results import Card, Coverage

RELATION_PREDICATE = "relation"
"""The predicate that a model of another corpus's labels sees in place of all but COOCCURS_WITH."""
GENERAL_PREDICATE_SQL = f"if(predicate = '{COOCCURRENCE_PREDICATE}', predicate, '{RELATION_PREDICATE}')"

# The condition that a mention has each field, and the reason for not scoring one that lacks it.
_FIELDS = {
    "section": ("section IS NOT NULL", "it has no section"),
    "sentence": ("sentence IS NOT NULL", "it has no sentence"),
    "sentence_number": ("sentence_number IS NOT NULL", "its sentence has no number"),
    "abstract": ("in_abstract", "it is not in its paper's title or abstract"),
    "text": ("paper IN (SELECT paper FROM source_sentences)", "its paper's other sentences are not loaded"),
    "entities": (
        "paper IN (SELECT paper FROM source_sentences WHERE entities IS NOT NULL)",
        "its paper's sentences have no entity annotations",
    ),
}
# `features` has a network for statements without a sentence, and `bert` reads only the triple.
_FIELDS_BY_MODEL = {"best": ("section", "sentence", "sentence_number"), "features": ("section",), "bert": ()}
_MIN_EXAMPLES_PER_FIELD_SET = 10


def build_fields_condition(fields: Sequence[str]) -> str:
    """Return the SQL condition that a row of `mentions` has all of `fields`."""
    return " AND ".join(["true", *(_FIELDS[field][0] for field in fields)])


def measure_coverage(db: DuckDbConnection, model_kind: ModelKind) -> Coverage:
    """Return the predicates of the table `examples` in `db`, and their sets of the fields that `model_kind` reads."""
    predicates = [predicate for (predicate,) in db.sql("SELECT DISTINCT predicate FROM examples ORDER BY 1").fetchall()]
    names = ", ".join(f"CASE WHEN {_FIELDS[field][0]} THEN '{field}' END" for field in _FIELDS_BY_MODEL[model_kind])
    field_sets = db.sql(f"""
        SELECT list_filter([{names}]::VARCHAR[], lambda name: name IS NOT NULL) AS fields
        FROM mentions SEMI JOIN examples USING ({STATEMENT_KEY}) GROUP BY fields
        QUALIFY count(DISTINCT ({STATEMENT_KEY})) >= least(
            {_MIN_EXAMPLES_PER_FIELD_SET}, max(count(DISTINCT ({STATEMENT_KEY}))) OVER ()
        ) ORDER BY len(fields), fields
    """).fetchall()
    return Coverage(predicates=predicates, field_sets=[fields for (fields,) in field_sets])


def create_unscored_table(db: DuckDbConnection, card: Card, condition: str = "true") -> None:
    """Create the table `unscored_statements`, with the key and the `reason` of each statement that a model skips.

    A statement is scored if the model's coverage has its predicate, and a field set that one of its mentions has.

    Args:
        db: A connection with the corpus's views.
        card: The model's card. A model without a coverage, from an earlier release, skips nothing.
        condition: An SQL condition on the statement's key, which restricts the table.
    """
    reason = _build_reason_sql(card)
    db.execute(f"""
        CREATE OR REPLACE TABLE unscored_statements AS SELECT {STATEMENT_KEY}, min({reason}) AS reason
        FROM mentions WHERE {condition} AND {reason} IS NOT NULL GROUP BY ALL
    """)
    if len(db.table("unscored_statements")):
        db.execute(f"""
            CREATE OR REPLACE TABLE unscored_statements AS FROM unscored_statements ANTI JOIN (
                FROM mentions SEMI JOIN unscored_statements USING ({STATEMENT_KEY}) WHERE {reason} IS NULL
            ) USING ({STATEMENT_KEY})
        """)


def count_unscored_statements(db: DuckDbConnection, card: Card) -> pd.DataFrame:
    """Return each `reason` for which the model of `card` skips statements in `db`, with the number of `statements`."""
    create_unscored_table(db, card)
    return db.sql("SELECT reason, count(*) AS statements FROM unscored_statements GROUP BY 1 ORDER BY 2 DESC, 1").df()


def _build_reason_sql(card: Card) -> str:
    """Return SQL for why a row of `mentions` is outside the coverage of `card`. It is null for a row inside."""
    if card.coverage is None:
        return "NULL::VARCHAR"
    field_sets = card.coverage["field_sets"]
    predicate = GENERAL_PREDICATE_SQL if card.labels_from else "predicate"
    known_predicates = ", ".join(map(sql.quote_literal, card.coverage["predicates"]))
    has_field_set = " OR ".join(f"({build_fields_condition(fields)})" for fields in field_sets)
    missing_fields = " ".join(
        f"WHEN NOT ({_FIELDS[field][0]}) THEN {sql.quote_literal(_FIELDS[field][1])}" for field in field_sets[0]
    )
    return f"""(CASE
        WHEN ({has_field_set}) AND {predicate} IN ({known_predicates}) THEN NULL {missing_fields}
        ELSE 'no training example has its predicate' END)"""
