"""Rows that name no paper are counted as rows wherever a count is shown."""

import networkx as nx
import pandas as pd

from support.assertions import get_paper_counts


def test_exports_and_dossier_count_rows_without_paper(paperless_workspace, tmp_path):
    paperless_workspace.export(tmp_path / "links.csv")
    assert sorted(get_paper_counts(pd.read_csv(tmp_path / "links.csv"))) == [[0, 1], [0, 1], [1, 1]]
    paperless_workspace.export(tmp_path / "links.graphml")
    edge = nx.read_graphml(tmp_path / "links.graphml")["B"]["C"][0]
    assert (edge["papers"], edge["rows_without_paper"]) == (1, 1)
    paperless_workspace.star("A", "C")
    assert "from 1 paper and 4 rows without a paper" in paperless_workspace.dossier()
