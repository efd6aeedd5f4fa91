"""Small in-memory graphs, on which the rankers' doctests run the real sparse engine.

In the example graph, each link is stated by one paper, and is labelled here with its importance:

    A --0.9--> B1 --0.6--> C1
    A --0.5--> B2 --0.8--> C1
               B2 --0.2--> C2

The degrees are k(A) = 2, k(B1) = 2, k(B2) = 3, k(C1) = 2 and k(C2) = 1. The candidates of A are C1, with the linking
terms B1 and B2, and C2, with the linking term B2.
"""

from collections.abc import Sequence
from datetime import date
from itertools import chain

import numpy as np
import pyarrow as pa

from ...corpus.hidden_items import HiddenItems
from ...corpus.manifest import Counts
from ...corpus.revision_metadata import PaperPeriods, RevisionMetadata
from ..concept_lookup import resolve_concepts, take_column
from ..engines.sparse import find_candidates
from ..graph_view import GraphView
from ..question import Question
from ..resolved_question import resolve_question
from ..snapshot.hierarchy import Ancestors
from ..snapshot.model import Snapshot
from ..snapshot.triples import CsrLists, Statements, Triples, make_read_only, to_day_number
from .registry import Ranker

Edge = tuple[str, str, float]
"""A subject id, an object id and an importance from 0 to 1."""

EXAMPLE_EDGES: Sequence[Edge] = (
    ("A", "B1", 0.9),
    ("A", "B2", 0.5),
    ("B1", "C1", 0.6),
    ("B2", "C1", 0.8),
    ("B2", "C2", 0.2),
)

_PUBLICATION_DAY = to_day_number(date(2000, 1, 1))


def build_example_snapshot(edges: Sequence[Edge] = EXAMPLE_EDGES) -> Snapshot:
    """Return a snapshot with an AFFECTS triple, stated by a paper of its own, for each of the distinct `edges`."""
    edge_count = len(edges)
    subject_ids, object_ids, importances = zip(*edges, strict=True)
    ids = sorted({*subject_ids, *object_ids})
    empty_lists = pa.array([[] for _ in ids], pa.list_(pa.string()))
    concepts = pa.table(
        {
            "id": ids,
            "name": ids,
            "types": empty_lists,
            "generic": [False] * len(ids),
            "papers": [subject_ids.count(concept_id) + object_ids.count(concept_id) for concept_id in ids],
            "synonyms": empty_lists,
        }
    )
    statements = Statements(
        first_day=np.full(edge_count, _PUBLICATION_DAY, np.int32),
        last_day=np.full(edge_count, _PUBLICATION_DAY, np.int32),
        importance=np.rint(100 * np.array(importances)).astype(np.int8),
        in_abstract=np.ones(edge_count, bool),
        # An even hash marks a paper that is not anonymous.
        paper=2 * np.arange(edge_count, dtype=np.uint64),
    )
    triples = Triples(
        subject=np.array([ids.index(concept_id) for concept_id in subject_ids], np.int32),
        predicate=np.zeros(edge_count, np.int32),
        object=np.array([ids.index(concept_id) for concept_id in object_ids], np.int32),
        support=np.ones(edge_count, np.int32),
        statements=statements,
    )
    metadata = RevisionMetadata(
        counts=Counts(
            statements=edge_count, triples=edge_count, concepts=len(ids), papers=edge_count, scored=edge_count
        ),
        periods=PaperPeriods([_PUBLICATION_DAY], [_PUBLICATION_DAY], [edge_count]),
    )
    no_rows = np.zeros(0, np.int32)
    no_ancestors = Ancestors(no_rows, no_rows, no_rows)
    snapshot = Snapshot.build(metadata, concepts, ["AFFECTS"], triples, no_ancestors)
    # The kernels are compiled for the read-only arrays of a memory-mapped snapshot.
    indexes = (snapshot.index, snapshot.hierarchy, snapshot.known_index, snapshot.paper_entities)
    for array in chain(snapshot.triples.to_arrays().values(), snapshot.first_dates, *indexes):
        make_read_only(array)
    return snapshot


def build_example_view(ranker: Ranker, edges: Sequence[Edge] = EXAMPLE_EDGES) -> GraphView:
    """Return the view of the graph of `edges` under the default question with `ranker`."""
    snapshot = build_example_snapshot(edges)
    return GraphView(snapshot, resolve_question(Question(ranker=ranker), snapshot, HiddenItems()))


def rank_example(ranker: Ranker, edges: Sequence[Edge] = EXAMPLE_EDGES, start: str = "A") -> dict[str, float]:
    """Return the candidates of `start` in the graph of `edges`, best first, with `ranker`'s rounded scores."""
    view = build_example_view(ranker, edges)
    concepts = view.snapshot.concepts
    candidates = find_candidates(view, CsrLists.from_lists([resolve_concepts(concepts, [start])]), 0)
    return dict(zip(take_column(concepts, "id", candidates.c), candidates.score.round(3).tolist(), strict=True))
