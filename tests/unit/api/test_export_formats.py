"""Export of the links in each file format."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import load_npz

from semlbd.api import Question, QuestionError
from support.factories import write_rows


def test_export_writes_filtered_links_in_each_format(workspace, tmp_path):
    special_id = '=<a href="x">&\n\x07é'
    rows = [
        {"paper": 1, "date": 2001, "subject": special_id, "predicate": "CAUSES", "object": "b", "importance": 0.2},
        {"paper": 2, "date": 2009, "subject": special_id, "predicate": "CAUSES", "object": "b", "importance": 0.9},
        {"paper": 3, "date": 2002, "subject": "b", "predicate": "same_as", "object": "c", "object_type": "phsu"},
        {"paper": 3, "subject": "b", "predicate": "NEG_CAUSES", "object": "d"},
        {"paper": 4, "subject": "b", "predicate": "CAUSES", "object": "undated"},
    ]
    workspace.load(write_rows(tmp_path / "t.csv", rows))
    for suffix in ("csv", "parquet", "graphml", "npz"):
        counts = workspace.export(tmp_path / f"links.{suffix}", Question(before=2005, allow_leak=True))
        assert (counts["links"], counts["concepts"]) == (2, 3)
        assert workspace.export(tmp_path / f"none.{suffix}", Question(before=1900)) == {"links": 0, "concepts": 0}

    table = pd.read_parquet(tmp_path / "links.parquet").astype({"date": "str"}).fillna({"importance": -1})
    assert table[["subject", "predicate", "object", "papers", "date", "importance"]].to_numpy().tolist() == [
        [special_id, "CAUSES", "b", 1, "2001-12-31", 0.2],
        ["b", "same_as", "c", 1, "2002-12-31", -1],
    ]
    assert pd.read_csv(tmp_path / "links.csv")["subject_name"].tolist() == [f"'{special_id}", "b"]
    graph = nx.read_graphml(tmp_path / "links.graphml")
    expected_edge = {"predicate": "CAUSES", "papers": 1, "date": "2001-12-31", "importance": 0.2}
    assert graph.edges[special_id.replace("\x07", "\\x07"), "b"] == expected_edge
    assert graph.nodes["c"] == {"name": "c", "types": "phsu", "group": "Chemicals & Drugs"}
    assert np.load(tmp_path / "links.npz")["ids"].tolist() == [special_id, "b", "c"]
    assert load_npz(tmp_path / "links.npz").toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 1, 0]]
    workspace.export(tmp_path / "all.parquet")
    assert pd.read_parquet(tmp_path / "all.parquet")["date"].isna().tolist() == [False, False, True]
    with pytest.raises(QuestionError, match="links, not paths"):
        workspace.export(tmp_path / "some.csv", Question(target_types="phsu"))
