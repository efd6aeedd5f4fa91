"""The links of a question as Arrow tables, in batches of triples."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .dictionary_arrays import build_dictionary_array
from .graph_view import GraphView
from .snapshot.triples import UNDATED, Indices, compute_indptr, concatenate_ranges

_TRIPLE_BATCH_SIZE = 1_000_000


def find_link_batches(view: GraphView) -> list[Indices]:
    """Return the indices of the triples that are links in `view`, in at least one batch. A batch may be empty."""
    return [batch[view.count_papers(batch) > 0] for batch in _split_triples(view)]


def has_links(view: GraphView) -> bool:
    """Return whether any triple is a link in `view`."""
    return any(view.count_papers(batch).any() for batch in _split_triples(view))


def find_linked_concepts(view: GraphView, batches: Iterable[Indices]) -> Indices:
    """Return the sorted indices of the subjects and objects of the triples in `batches`."""
    triples = view.snapshot.triples
    is_linked = np.zeros(view.concept_count, bool)
    for batch in batches:
        is_linked[triples.subject[batch]] = True
        is_linked[triples.object[batch]] = True
    return np.flatnonzero(is_linked)


def build_link_table(view: GraphView, triple_indices: Indices, *, withhold_scores: bool) -> pa.Table:
    """Tabulate links.

    Args:
        view: The question, which determines the papers that count.
        triple_indices: Triples that are links in `view`.
        withhold_scores: Whether `importance` is null in every row.

    Returns:
        The columns subject, subject_name, subject_type, predicate, object, object_name, object_type, papers, date and
        importance; and rows_without_paper if the corpus has such rows. String columns are dictionary-encoded.
    """
    snapshot = view.snapshot
    triples = snapshot.triples
    statement_counts = view.count_papers(triple_indices)
    statement_indices = concatenate_ranges(snapshot.index.triple_indptr[triple_indices], statement_counts)
    offsets = compute_indptr(statement_counts)[:-1]
    max_importance = np.maximum.reduceat(triples.statements.importance[statement_indices], offsets)
    first_days = snapshot.first_dates.date[triple_indices]
    values_by_suffix = {
        "": snapshot.concepts["id"],
        "_name": snapshot.concepts["name"],
        "_type": pc.binary_join(snapshot.concepts["types"], ";"),
    }

    def build_concept_columns(role: str, concept_indices: Indices) -> dict[str, pa.DictionaryArray]:
        return {
            role + suffix: build_dictionary_array(values, concept_indices)
            for suffix, values in values_by_suffix.items()
        }

    predicate_names = pa.array(snapshot.predicates, pa.string())
    columns = {
        **build_concept_columns("subject", triples.subject[triple_indices]),
        "predicate": build_dictionary_array(predicate_names, triples.predicate[triple_indices]),
        **build_concept_columns("object", triples.object[triple_indices]),
        "papers": statement_counts,
        "date": pa.array(first_days, pa.date32(), mask=first_days == UNDATED),
        "importance": pa.array(max_importance / 100, mask=(max_importance < 0) | withhold_scores),
    }
    if snapshot.anonymous is not None:
        anonymous_counts = np.add.reduceat(snapshot.is_anonymous(statement_indices), offsets, dtype=np.int32)
        columns["papers"] = statement_counts - anonymous_counts
        columns["rows_without_paper"] = anonymous_counts
    return pa.table(columns)


def _split_triples(view: GraphView) -> list[Indices]:
    triple_count = len(view.snapshot.triples.subject)
    return np.array_split(np.arange(triple_count), triple_count // _TRIPLE_BATCH_SIZE + 1)
