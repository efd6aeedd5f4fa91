"""Which views of a snapshot share their filtered links."""

from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from semlbd.corpus.hidden_items import HiddenItems
from semlbd.corpus.revision_metadata import RevisionMetadata
from semlbd.lbd.graph_view import GraphView
from semlbd.lbd.question import Question
from semlbd.lbd.resolved_question import resolve_question
from semlbd.lbd.snapshot.hierarchy import Ancestors
from semlbd.lbd.snapshot.model import Snapshot
from semlbd.lbd.snapshot.serialization import read_snapshot, write_snapshot
from semlbd.lbd.snapshot.triples import Statements, Triples


@pytest.fixture
def view(tmp_path):
    """The path a - b - c, with one paper of 1970-01-01 on each link, and a cut-off after it."""
    statements = Statements(*(np.zeros(2, dtype) for dtype in (np.int32, np.int32, np.int8, bool, np.int64)))
    triples = Triples(*np.array([[0, 1], [0, 0], [1, 2], [1, 1]], np.int32), statements=statements)
    concepts = pa.table({"id": ["a", "b", "c"], "generic": [False] * 3, "types": [["dsyn"]] * 3})
    ancestors = Ancestors(*np.zeros((3, 0), np.int32))
    write_snapshot(Snapshot.build(RevisionMetadata(), concepts, ["AFFECTS"], triples, ancestors), tmp_path / "snapshot")
    snapshot = read_snapshot(tmp_path / "snapshot")
    criteria = resolve_question(Question(), snapshot, HiddenItems())
    return GraphView(snapshot, criteria).replace_criteria(before=date(2000, 1, 1))


def test_views_that_differ_in_ranker_and_targets_share_links(view):
    other_view = view.replace_criteria(ranker="ltc", targets=("c",))
    assert other_view.flags is view.flags
    assert other_view.hierarchy is view.hierarchy
    assert other_view.target_mask.tolist() == [False, False, True]
    assert view.target_mask.all()


def test_views_that_differ_in_a_filter_have_separate_links(view):
    assert view.degree.tolist() == [1, 2, 1]
    assert view.replace_criteria(min_papers=2).degree.tolist() == [0, 0, 0]
