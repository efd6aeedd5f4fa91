"""Counts of rows without a paper, from the corpus and from the graph."""

import pytest

from semlbd.api import Question, Workspace, claims
from support.assertions import get_paper_counts


@pytest.mark.parametrize("is_guest", [False, True])
def test_paper_counts_exclude_rows_without_paper(paperless_workspace, neo4j_address, tmp_path, is_guest):
    workspace = Workspace(tmp_path / "guest", neo4j_address) if is_guest else paperless_workspace
    status = workspace.status()
    assert (status.papers, status.undated, status.rows_without_paper, status.undated_rows) == (1, 0, 4, 2)
    assert get_paper_counts(workspace.search("").sort_values("id")) == [[0, 2], [1, 4], [1, 1]]
    assert get_paper_counts(workspace.paths("A", ["C"]).links) == [[0, 2], [1, 1]]
    assert get_paper_counts(workspace.paths("A", ["C"], Question(before=2003)).links) == [[0, 1], [0, 1]]
    (claim,) = claims(workspace.evidence("B", "C"))
    assert (claim.stated.papers, claim.stated.rows_without_paper) == (1, 1)
    assert "(4 rows name no paper)" in workspace.evaluate(2003).format_headline()[1]
