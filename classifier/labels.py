"""Labelling of statements, from the loaded files or by similarity to their paper's summary (Preiss 2021).

A paper's summary is its abstract. In a corpus without bodies, it is the title and the abstract's conclusion.
"""

import logging

from ..corpus import sql
from ..corpus.errors import ClassifierError
from ..corpus.messages import Parameter
from ..corpus.progress import report_progress
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import STATEMENT_KEY
from .config import Rules, TrainingSource
from .data_scope import TRIPLE_HASH_SQL, count_frequencies
from .features.sections import IN_SUMMARY_SQL
from .results import Labels
from .similarity import create_similarity_table

log = logging.getLogger(__name__)

_FREQUENT_CONCEPT_FRACTION = 0.01
_MAX_SIMILARITY = 3
_OUTCOMES = ("important", "unimportant", "unlabelled", "in_band", "known", "frequent")

# A file's `importance` column, stored in percent as `given`, holds labels if every value is 0 or 1. Otherwise it holds
# the scores of a model.
_FILE_LABELS_SQL = f"""
    CREATE TABLE file_labels AS SELECT {STATEMENT_KEY}, max(given) = 100 AS is_important FROM selected_mentions
    WHERE $enabled AND given IS NOT NULL
        AND source NOT IN (SELECT source FROM selected_mentions WHERE given NOT IN (0, 100))
    GROUP BY ALL
"""

# The body is the part of a paper outside its summary.
_SPLIT_STATEMENTS_SQL = f"""
    CREATE TABLE body_statements AS
    SELECT DISTINCT {STATEMENT_KEY} FROM unlabelled_mentions WHERE NOT ({{in_summary}});
    CREATE TABLE summary_statements AS
    SELECT DISTINCT {STATEMENT_KEY} FROM unlabelled_mentions SEMI JOIN body_statements USING (paper)
    WHERE {{in_summary}};
    CREATE VIEW comparable_statements AS FROM body_statements SEMI JOIN summary_statements USING (paper)
"""

# The reference may contain the statement's own paper, or later papers. Neither makes the statement known, so the two
# earliest papers of each triple are kept.
_KNOWN_STATEMENTS_SQL = f"""
    CREATE TABLE known_statements AS
    WITH background_triples AS (
        SELECT {TRIPLE_HASH_SQL} AS triple_hash, paper, coalesce(first_day, '-infinity') AS day FROM background
    ), earliest_papers AS (
        SELECT triple_hash, arg_min(paper, (day, paper), 2) AS papers, min(day, 2) AS days
        FROM background_triples
        WHERE $enabled AND triple_hash IN (SELECT {TRIPLE_HASH_SQL} FROM comparable_statements) GROUP BY triple_hash
    )
    SELECT {STATEMENT_KEY} FROM comparable_statements JOIN selected_papers USING (paper)
    JOIN earliest_papers ON triple_hash = {TRIPLE_HASH_SQL}
    WHERE if(papers[1] = paper, days[2], days[1]) <= coalesce(last_day, 'infinity')
"""

_LABELLED_SQL = f"""
    CREATE TABLE labelled AS
    SELECT {STATEMENT_KEY}, if(is_important, 'important', 'unimportant') AS outcome, NULL::DOUBLE AS similarity
    FROM file_labels
    UNION ALL SELECT {STATEMENT_KEY}, 'unlabelled', NULL FROM body_statements ANTI JOIN summary_statements USING (paper)
    UNION ALL SELECT {STATEMENT_KEY}, CASE
        WHEN is_known THEN 'known'
        WHEN subject IN (FROM frequent_concepts) OR object IN (FROM frequent_concepts) THEN 'frequent'
        WHEN coalesce(similarity, 0) >= $important_from THEN 'important'
        WHEN coalesce(similarity, 0) > $unimportant_to THEN 'in_band'
        ELSE 'unimportant' END, coalesce(similarity, 0)
    FROM comparable_statements LEFT JOIN similarities USING ({STATEMENT_KEY})
    LEFT JOIN (SELECT *, true AS is_known FROM known_statements) USING ({STATEMENT_KEY})
"""


def label_statements(
    db: DuckDbConnection, rules: Rules, *, has_reference: bool, training_source: TrainingSource = "files"
) -> Labels:
    """Create the table `labelled`, with the `outcome` and `similarity` of each statement of the selected papers.

    Args:
        db: A connection on which `create_scope_tables` has run.
        rules: The labelling rules.
        has_reference: Whether the view `background` holds a reference workspace.
        training_source: The label source of the model under test. Unless it is "files", "auto" resolves to it, so
            that testing and training use the same summary.

    Returns:
        The number of statements with each outcome.

    Raises:
        ClassifierError: `rules.labels` is "files", and no file has labels.
        InputError: A vector file cannot be read.
    """
    report_progress(log, "Labelling statements")
    db.execute("CREATE VIEW selected_mentions AS FROM mentions SEMI JOIN selected_papers USING (paper)")
    db.execute(_FILE_LABELS_SQL, {"enabled": rules.labels in ("auto", "files")})
    db.execute("CREATE VIEW unlabelled_mentions AS FROM selected_mentions ANTI JOIN file_labels USING (paper)")
    (file_label_count,) = sql.fetch_row(db, "SELECT count(*) FROM file_labels")
    if rules.labels == "files" and not file_label_count:
        raise ClassifierError(
            "{labels} needs BioRED, or a table whose column `importance` holds only 0 and 1.",
            labels=Parameter("labels", "files"),
        )
    source = rules.labels
    if source == "auto":
        source = _infer_label_source(db, file_label_count) if training_source == "files" else training_source
    db.execute(_SPLIT_STATEMENTS_SQL.format(in_summary="true" if source == "files" else IN_SUMMARY_SQL[source]))
    vector_coverage = create_similarity_table(db, rules)

    # Without the exclusions, most of the triples that a title repeats are PROCESS_OF Patients.
    _create_exclusion_tables(db, enabled=has_reference or source == "title")
    unimportant_to = rules.unimportant_to if rules.band else _MAX_SIMILARITY
    db.execute(_LABELLED_SQL, {"important_from": rules.important_from, "unimportant_to": unimportant_to})

    outcome_counts = dict(db.sql("SELECT outcome, count(*) FROM labelled GROUP BY outcome").fetchall())
    (paper_count,) = sql.fetch_row(db, "SELECT count(DISTINCT paper) FROM labelled WHERE outcome LIKE '%important'")
    examples_query = " UNION ALL ".join(
        f"(FROM labelled WHERE outcome = '{outcome}' ORDER BY md5(paper), {STATEMENT_KEY} LIMIT 3)"
        for outcome in _OUTCOMES
    )
    examples = db.sql(examples_query).df()
    if not rules.by_similarity:
        examples = examples.drop(columns="similarity")
    return Labels(
        **{outcome: outcome_counts.get(outcome, 0) for outcome in _OUTCOMES},
        from_files=file_label_count,
        papers=paper_count,
        source=source,
        rule=" ".join(_describe_rules(rules, source, vector_coverage, file_label_count, has_reference)),
        examples=examples,
    )


def _infer_label_source(db: DuckDbConnection, file_label_count: int) -> TrainingSource:
    paper_with_abstract_and_body = db.sql(
        "SELECT paper FROM unlabelled_mentions GROUP BY paper HAVING min(in_abstract) <> max(in_abstract) LIMIT 1"
    ).fetchall()
    if paper_with_abstract_and_body:
        return "abstract"
    return "files" if file_label_count else "title"


def _create_exclusion_tables(db: DuckDbConnection, *, enabled: bool) -> None:
    """Create `known_statements` and `frequent_concepts`, which are empty unless `enabled`."""
    db.execute(_KNOWN_STATEMENTS_SQL, {"enabled": enabled})
    db.execute("CREATE TABLE frequent_concepts (id VARCHAR)")
    if enabled:
        concepts = count_frequencies(db).concepts.sort_by([("papers", "descending"), ("id", "ascending")])
        frequent_count = int(len(concepts) * _FREQUENT_CONCEPT_FRACTION)
        db.from_arrow(concepts.select(["id"])[:frequent_count]).insert_into("frequent_concepts")


def _describe_rules(
    rules: Rules, source: TrainingSource, vector_coverage: dict[str, str], file_label_count: int, has_reference: bool
) -> list[str]:
    """Return the sentences of `Labels.rule`, which is stored in the model's card."""
    sentences = []
    if file_label_count:
        sentences.append("The files' own labels are used where they have them.")
    if source == "files":
        return sentences
    summary = "abstract" if source == "abstract" else "title or conclusion"
    if source == "title":
        sentences.append("The title and the conclusion stand in for the abstract.")
    if rules.by_similarity:
        unimportant_range = f"at {rules.unimportant_to:g} or less" if rules.band else "below that"
        sentences.append(
            f"A statement is important at a similarity of {rules.important_from:g} or more to a triple in its paper's "
            f"{summary}, and unimportant {unimportant_range}. {vector_coverage['concepts']} concepts and "
            f"{vector_coverage['predicates']} predicates have a vector."
        )
    else:
        sentences.append(
            "No vectors were named, so exact matches label: "
            f"a statement is important if its paper's {summary} has the same triple."
        )
    if has_reference or source == "title":
        background = "the reference" if has_reference else "this corpus"
        sentences.append(
            f"Triples known from other papers of {background}, and its 1% most frequent concepts, are left out."
        )
    return sentences
