"""KGX edges and a table without a header, from the directory of real data."""

import pytest

from semlbd.api import Question


@pytest.mark.parametrize("columns", [{}, {"paper": "publications"}])
def test_kgx_edges_count_each_publication_and_omit_negated_edge(real_data_directory, workspace, columns):
    workspace.load(real_data_directory / "cases/kgx-edges/edges.tsv", columns=columns)
    assert workspace.status().papers == 5
    for min_papers in (1, 2):
        assert workspace.discover("drugA", Question(min_papers=min_papers))["id"].tolist() == ["diseaseC"]


def test_headerless_triples_load_without_options(real_data_directory, corpus):
    corpus.load(real_data_directory / "cases/headerless-triples/train.txt")
    assert corpus.run_sql("SELECT subject, predicate, object FROM statements ORDER BY ALL") == [
        ("aspirin", "INHIBITS", "cox2"),
        ("cox2", "CAUSES", "fever"),
        ("cox2", "CAUSES", "pain"),
    ]
