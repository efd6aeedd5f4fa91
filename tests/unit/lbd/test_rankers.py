"""Each ranker against other libraries, on graphs large enough for the kernels' bitsets, dense rows and threads."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from semlbd.api import Question, Workspace
from semlbd.lbd.kernels import parallel
from support.random_data import RANKERS


@pytest.mark.parametrize("direction", ["natural", "either", "stated"])
def test_all_pairs_match_squared_adjacency_matrix(network_workspace, network, direction):
    ids = sorted(network)
    links = nx.DiGraph((y, x) if link["is_reversed"] else (x, y) for x, y, link in network.edges(data=True))
    directed = nx.to_scipy_sparse_array(links, ids)
    undirected = directed + directed.T
    directed_paths = directed @ directed
    path_counts = {
        "stated": directed_paths,
        "natural": directed_paths + directed_paths.T,
        "either": undirected @ undirected,
    }[direction]
    is_new_pair = (undirected.toarray() == 0) & ~np.eye(len(ids), dtype=bool)
    counts = path_counts.toarray() * is_new_pair
    for targets in (None, ids[::7]):
        is_target = np.isin(ids, targets or ids)
        scores = counts * is_target if direction == "stated" else np.triu(counts) * (is_target | is_target[:, None])
        expected = sorted((-scores[a, c], ids[a], ids[c]) for a, c in zip(*scores.nonzero(), strict=True))
        question = Question(direction=direction, targets=targets, ranker="ltc")
        result = network_workspace.pairs(question, top=0)
        assert list(zip(-result["score"], result["a"], result["c"], strict=True)) == expected
        assert network_workspace.count_pairs(question) == len(expected)


@pytest.mark.parametrize("ranker", RANKERS)
def test_top_pairs_are_prefix_of_all_pairs(network_workspace, ranker):
    question = Question(ranker=ranker, hops=2)
    all_pairs = network_workspace.pairs(question, top=0)
    for top in (1, 700, 20_000):
        assert network_workspace.pairs(question, top=top).equals(all_pairs[:top])


def test_results_do_not_depend_on_thread_count_or_batch_size(network_workspace, network, monkeypatch):
    def compute_results(thread_count, range_steps, pairs_per_thread, batch_size):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", thread_count)
        monkeypatch.setattr(parallel, "_MIN_RANGE_STEPS", range_steps)
        monkeypatch.setattr("semlbd.lbd.filtered_links._PAIRS_PER_THREAD", pairs_per_thread)
        monkeypatch.setattr("semlbd.lbd.two_hop_search._CANDIDATE_BATCH_SIZE", batch_size)
        # A new Workspace has no cached views.
        workspace = Workspace(network_workspace.path)
        questions = [Question(ranker=ranker) for ranker in RANKERS]
        frames = [workspace.discover(sorted(network), question, top=10, each=True) for question in questions]
        frames += [workspace.pairs(question, top=500) for question in questions]
        return workspace.count_pairs(), pd.concat(frames)

    expected_count, expected = compute_results(1, range_steps=10**9, pairs_per_thread=10**6, batch_size=10**9)
    pair_count, result = compute_results(7, range_steps=1000, pairs_per_thread=500, batch_size=3000)
    assert pair_count == expected_count
    assert result.equals(expected)
