"""Training on the labels of another corpus, with only the features that mean the same in both corpora.

Predicates, ids, frequencies and the number of triples in a paper depend on the corpus and on its extractor, so they are
left out. What remains describes the text of the title and the abstract.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus import sql
from ..corpus.errors import ClassifierError
from ..corpus.identifiers import COOCCURRENCE_PREDICATE
from ..corpus.messages import Message, Parameter
from ..corpus.semantic_types import GROUPS
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import STATEMENT_KEY
from .config import Rules
from .coverage import GENERAL_PREDICATE_SQL, RELATION_PREDICATE, build_fields_condition
from .labels import label_statements
from .results import Coverage, Labels

# Each level of text has the fields of those before it, and adds the features that match its pattern.
_BASE_FIELDS = ["sentence", "abstract"]
_SPAN_FEATURES = r"gap|(gap|prefix|suffix)_\w+|near_words|offset_in_sentence"
_FEATURES_BY_LEVEL = {
    "sentence": rf"[a-z]+_cues|stated_in_title|sentence_words|{_SPAN_FEATURES}",
    "text": r"(first|last|mean)_position|from_end|first_number|(first|last)_past_aim|textrank|"
    r"\w+_at|last_shared_\w+",
    "entities": r"shared_sentences|early_shared_count|in_[a-z]+|neighbour_words|opening_words|"
    r"(lesser|greater)_concept_(?!mention|partners|papers|relative)\w+",
}
_LEVEL_DESCRIPTIONS = {
    "sentence": "a statement's own sentences",
    "text": "a statement's sentences and their position in the abstract",
    "entities": "every sentence of the title and abstract that names one of a statement's concepts",
}
# A level is used if this fraction of the statements with a sentence reach it.
_MIN_LEVEL_SHARE = 0.99
_DROPOUT_RATE = 0.2

# BioRED's kinds of entity. UMLS files proteins under chemicals, whereas BioRED and PubTator3 file them under genes.
_CLASS_BY_TYPE = {
    semantic_type: entity_class
    for code, entity_class in [("CHEM", "chemical"), ("DISO", "disease"), ("GENE", "gene"), ("LIVB", "organism")]
    for group in GROUPS
    if group.code == code
    for semantic_type in group.types
} | {"aapp": "gene", "enzy": "gene", "rcpt": "gene", "nusq": "variant"}
_OTHER_TYPES = "other"

_CO_MENTION_LABELS_SQL = f"""
    INSERT INTO labelled BY NAME
    SELECT {STATEMENT_KEY}, if(
        (paper, least(subject, object), greatest(subject, object)) IN (
            SELECT (paper, least(subject, object), greatest(subject, object)) FROM labelled WHERE outcome = 'important'
        ), 'important', 'unimportant') AS outcome
    FROM statements SEMI JOIN labelled USING (paper) ANTI JOIN labelled USING ({STATEMENT_KEY})
    WHERE predicate = '{COOCCURRENCE_PREDICATE}'
"""


@dataclass(frozen=True)
class Transfer:
    """What to learn from another corpus.

    Attributes:
        labels_from: The other corpus's name or absolute path.
        coverage: The kinds of statement to learn. The predicates are `relation` and COOCCURS_WITH, and there is one
            set of fields.
        published_before: A date that all of the other corpus's papers precede, if one is known for those without dates.
    """

    labels_from: str
    coverage: Coverage
    published_before: date | None = None

    @property
    def levels(self) -> list[str]:
        """The levels of text that the model reads, in ascending order."""
        return [level for level in _FEATURES_BY_LEVEL if level in self.coverage["field_sets"][0]]


def find_required_coverage(db: DuckDbConnection, before: date | None) -> Coverage:
    """Return the kinds of statement that a model must learn to score the corpus in `db`.

    Args:
        db: A connection with the corpus's views.
        before: If set, papers from this date on do not affect the result.

    Raises:
        ClassifierError: No statement has a sentence in a title or an abstract.
    """
    predicates, fields = _describe_mentions(
        db, "paper NOT IN (SELECT paper FROM papers WHERE last_day >= $before)", before=before
    )
    if not predicates:
        raise ClassifierError(
            "{labels_from} learns from the wording of titles and abstracts, and no statement here has a sentence in "
            "one. Load files with sentences, such as BioC, SemRep's output or a table with the column `sentence`.",
            labels_from=Parameter("labels_from"),
        )
    return Coverage(predicates=predicates, field_sets=[fields])


def label_other_corpus(db: DuckDbConnection, transfer: Transfer) -> tuple[Labels, Transfer]:
    """Create the table `labelled` from the files' own labels, for the kinds of statement in `transfer.coverage`.

    A co-mention is important if an important relation of its paper joins the same two concepts.

    Args:
        db: A connection to the other corpus, on which `create_scope_tables` has run.
        transfer: What to learn.

    Returns:
        The number of statements with each label, and `transfer` reduced to what the labelled statements have.

    Raises:
        ClassifierError: No statement of those kinds has both a label and a sentence.
    """
    if not has_file_labels(db, "selected_papers"):
        raise _create_unusable_error(transfer)
    label_summary = label_statements(db, Rules(labels="files"), has_reference=False)
    db.execute(_CO_MENTION_LABELS_SQL)
    db.execute(
        f"""CREATE OR REPLACE TABLE labelled AS FROM labelled
        SEMI JOIN (FROM mentions WHERE {build_fields_condition(_BASE_FIELDS)}) USING ({STATEMENT_KEY})
        WHERE {GENERAL_PREDICATE_SQL} IN $predicates""",
        {"predicates": transfer.coverage["predicates"]},
    )
    predicates, available_fields = _describe_mentions(
        db, f"({STATEMENT_KEY}) IN (SELECT ({STATEMENT_KEY}) FROM labelled)"
    )
    if not predicates:
        raise _create_unusable_error(transfer)
    fields = [field for field in transfer.coverage["field_sets"][0] if field in available_fields]
    transfer = replace(transfer, coverage=Coverage(predicates=predicates, field_sets=[fields]))
    important_count, unimportant_count, paper_count = sql.fetch_row(
        db,
        "SELECT countif(outcome = 'important'), countif(outcome = 'unimportant'), count(DISTINCT paper) FROM labelled",
    )
    rule = (
        f"The labels are those of {transfer.labels_from}. The model reads {_LEVEL_DESCRIPTIONS[transfer.levels[-1]]}."
    )
    if COOCCURRENCE_PREDICATE in predicates:
        rule += " A co-mention is important if an important relation joins its concepts."
    counts = {"important": important_count, "unimportant": unimportant_count, "papers": paper_count}
    return replace(label_summary, **counts, source="transfer", rule=rule), transfer


def has_file_labels(db: DuckDbConnection, papers_table: str = "papers") -> bool:
    """Return whether a file in `db` gives the papers of `papers_table` an `importance` that is only ever 0 or 1."""
    query = f"""SELECT source FROM mentions SEMI JOIN {papers_table} USING (paper) WHERE given IS NOT NULL
        GROUP BY source HAVING bool_and(given IN (0, 100))"""
    return bool(db.sql(query).fetchall())


def require_dates(db: DuckDbConnection, labels_from: str) -> None:
    """Raise ClassifierError if no paper of the corpus `labels_from`, which is open in `db`, has a date."""
    if not db.sql("FROM papers WHERE last_day IS NOT NULL LIMIT 1").fetchall():
        raise ClassifierError(
            "The papers of {labels_from} have no dates, so {before} and {after} cannot select among them. Omit both. "
            "A question with an earlier cut-off than those papers can then use the scores only with {allow_leak}.",
            labels_from=labels_from,
            before=Parameter("before"),
            after=Parameter("after"),
            allow_leak=Parameter("allow_leak", True),
        )


def find_date_bound(db: DuckDbConnection, transfer: Transfer) -> date | None:
    """Return a date that all of the `selected_papers` in `db` precede, which for undated ones comes from `transfer`."""
    newest_day, undated_count = sql.fetch_row(
        db, "SELECT max(last_day), countif(last_day IS NULL) FROM selected_papers"
    )
    return transfer.published_before if undated_count else newest_day + timedelta(days=1)


def generalize_rows(rows: pa.Table) -> pa.Table:
    """Replace the ids, the predicate and the types in the extracted features `rows` by values that corpora share."""
    encoded_types = rows["types"].combine_chunks().dictionary_encode()
    classes = pa.array(map(_classify_types, encoded_types.dictionary.to_pylist()), rows["types"].type)
    is_co_mention = pc.equal(rows["predicate"], COOCCURRENCE_PREDICATE)
    blank_ids = pa.repeat(pa.scalar("", rows["subject"].type), len(rows))
    return _replace_columns(
        rows,
        subject=blank_ids,
        object=blank_ids,
        predicate=pc.if_else(is_co_mention, rows["predicate"], RELATION_PREDICATE),
        types=classes.take(encoded_types.indices),
    )


def build_training_rows(rows: pa.Table, transfer: Transfer, seed: int) -> pa.Table:
    """Return the extracted features `rows` with nulls in those that `transfer` cannot use, and generalized.

    The scored corpus may have concepts of other types, or whose words cannot be found in their sentence. So that the
    model learns those cases, a random fraction of the rows loses its types, and another its concepts' spans.
    """
    level_patterns = [_FEATURES_BY_LEVEL[level] for level in transfer.levels]
    kept_pattern = re.compile("|".join(["paper|subject|predicate|object|types", *level_patterns]))
    lacks_types, lacks_spans = np.random.default_rng(seed % 2**32).random((2, len(rows))) < _DROPOUT_RATE
    rows = generalize_rows(rows)
    columns = {"types": pc.if_else(lacks_types, _OTHER_TYPES, rows["types"])}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if not kept_pattern.fullmatch(name) or name.endswith("_above_paper_mean"):
            columns[name] = pa.nulls(len(rows), column.type)
        elif re.fullmatch(_SPAN_FEATURES, name) and "entities" not in transfer.levels:
            columns[name] = pc.if_else(lacks_spans, pa.scalar(None, column.type), column)
    return _replace_columns(rows, **columns)


def _describe_mentions(db: DuckDbConnection, condition: str, **parameters: object) -> tuple[list[str], list[str]]:
    """Return the general predicates and the common fields of the mentions with a sentence that meet `condition`."""
    optional_fields = list(_FEATURES_BY_LEVEL)[1:]
    shares = ", ".join(f"avg(({build_fields_condition([field])})::INTEGER)" for field in optional_fields)
    predicates, *field_shares = sql.fetch_row(
        db,
        f"""SELECT list_sort(list(DISTINCT {GENERAL_PREDICATE_SQL})), {shares}
        FROM mentions WHERE {build_fields_condition(_BASE_FIELDS)} AND {condition}""",
        **parameters,
    )
    fields = [
        field for field, share in zip(optional_fields, field_shares, strict=True) if (share or 0) >= _MIN_LEVEL_SHARE
    ]
    return predicates or [], _BASE_FIELDS + fields


def _classify_types(types: str) -> str:
    classes = sorted(_CLASS_BY_TYPE.get(semantic_type, _OTHER_TYPES) for semantic_type in types.split())
    return " ".join(classes) if len(classes) == 2 and _OTHER_TYPES not in classes else _OTHER_TYPES


def _replace_columns(rows: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def _create_unusable_error(transfer: Transfer) -> ClassifierError:
    is_co_mention_only = transfer.coverage["predicates"] == [COOCCURRENCE_PREDICATE]
    return ClassifierError(
        "{labels_from} has no labelled {kind} with a sentence in a title or an abstract, in the selected papers. "
        "{remedy}",
        labels_from=transfer.labels_from,
        kind="co-mention" if is_co_mention_only else "statement",
        remedy=Message(
            "{parameter} takes a file in BioRED's format, or a table with the columns `sentence` and `importance`, "
            "which holds only 0 and 1.",
            parameter=Parameter("labels_from"),
        ),
    )
