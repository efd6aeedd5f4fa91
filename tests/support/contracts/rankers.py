"""Each ranker against its formula. The importing module supplies the fixture `engine`."""

import networkx as nx
import numpy as np
import pytest
from scipy.stats import hypergeom

from semlbd.api import Question
from support.random_data import FORMULA_RANKERS


def compute_expected_score(graph, ranker, a, c):
    """Return the score that `ranker` must give the start `a` and the candidate `c` in the NetworkX `graph`."""
    degree = graph.degree
    linking_terms = list(nx.common_neighbors(graph, a, c))

    def compute_jaccard(source, target):
        shared_count = len(graph[source][target]["importances"])
        total_count = sum(len(link["importances"]) for node in (source, target) for link in graph[node].values())
        return shared_count / (total_count - shared_count)

    formulas = {
        "ltc": lambda: len(linking_terms),
        "adamic-adar": lambda: next(nx.adamic_adar_index(graph, [(a, c)]))[2],
        "resource-allocation": lambda: next(nx.resource_allocation_index(graph, [(a, c)]))[2],
        "min-jaccard": lambda: sum(min(compute_jaccard(a, b), compute_jaccard(b, c)) for b in linking_terms),
        "dwpc": lambda: sum((degree[a] * degree[b] ** 2 * degree[c]) ** -0.4 for b in linking_terms),
        "fisher": lambda: -np.log(hypergeom.sf(len(linking_terms) - 1, len(graph), degree[a], degree[c])),
        "importance": lambda: sum(min(max(graph[node][b]["importances"]) for node in (a, c)) for b in linking_terms),
        "popularity": lambda: next(nx.preferential_attachment(graph, [(a, c)]))[2] / degree[a],
    }
    return formulas[ranker]()


@pytest.mark.parametrize("ranker", FORMULA_RANKERS)
def test_ranker_scores_match_formula(network_workspace, network, ranker, engine):
    nodes_by_degree = sorted(network, key=network.degree, reverse=True)
    starts = [nodes_by_degree[index] for index in (0, 100, 400, -1)]
    question = Question(direction="either", ranker=ranker)
    candidates = network_workspace.discover(starts, question, top=0, each=True, engine=engine)
    for a, rows in candidates.groupby("start"):
        distances = nx.single_source_shortest_path_length(network, a, 2)
        assert set(rows["id"]) == {c for c, distance in distances.items() if distance == 2}
        expected_scores = [compute_expected_score(network, ranker, a, c) for c in rows["id"]]
        assert rows["score"].tolist() == pytest.approx(expected_scores, abs=1e-8)
        assert rows.equals(rows.sort_values(["score", "id"], ascending=[False, True]))
    assert set(candidates["start"]) == set(starts)
    for top in (1, 30):
        top_candidates = network_workspace.discover(starts, question, top=top, each=True, engine=engine)
        assert top_candidates.equals(candidates.groupby("start").head(top).reset_index(drop=True))
