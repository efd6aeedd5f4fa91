"""Properties that every ranker must have."""

import doctest
import subprocess
import sys
from itertools import permutations
from typing import get_args

import numpy as np
import pytest

from semlbd.lbd.engines.sparse import find_candidates
from semlbd.lbd.rankers import formulas, hybrid
from semlbd.lbd.rankers.example_graph import EXAMPLE_EDGES, build_example_view, rank_example
from semlbd.lbd.rankers.learned import ranker as learned_ranker
from semlbd.lbd.rankers.registry import COUNTING_RANKER, RANKERS, Ranker
from semlbd.lbd.snapshot.triples import CsrLists

UNTRAINED_RANKERS = [name for name, spec in RANKERS.items() if not spec.is_trained]
FORMULA_RANKERS = [name for name, spec in RANKERS.items() if spec.kind == "formula"]
for_each_formula_ranker = pytest.mark.parametrize("ranker", FORMULA_RANKERS)
for_each_untrained_ranker = pytest.mark.parametrize("ranker", UNTRAINED_RANKERS)


def build_random_edges():
    generator = np.random.default_rng(0)
    pairs = permutations([f"N{index:02}" for index in range(25)], 2)
    return [(*pair, generator.integers(1, 101) / 100) for pair in pairs if generator.random() < 0.12]


def rank_all_starts(ranker, edges, top=0, **criteria):
    view = build_example_view(ranker, edges).replace_criteria(**criteria)
    return find_candidates(view, CsrLists.from_singletons(np.arange(view.concept_count)), top)


def to_rows(candidates):
    return list(zip(*(column.tolist() for column in candidates), strict=True))


def test_ranker_literal_equals_registry_keys():
    assert get_args(Ranker) == tuple(RANKERS)


@pytest.mark.parametrize("module", [formulas, hybrid, learned_ranker])
def test_doctests_pass(module):
    results = doctest.testmod(module)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("module_name", ["rankers.formulas", "rankers.registry", "concept_lookup", "leakage"])
def test_import_loads_no_large_library(module_name):
    script = f"import sys, semlbd.lbd.{module_name}; print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(output.split()).isdisjoint({"numpy", "numba", "pandas", "pyarrow", "duckdb"})


@for_each_formula_ranker
def test_docstring_has_formula_and_example(ranker):
    docstring = RANKERS[ranker].build_measure.__doc__
    assert "score(A, C) =" in docstring
    assert f'>>> rank_example("{ranker}")' in docstring


@for_each_untrained_ranker
@pytest.mark.parametrize("hops", [2, 3])
def test_candidates_and_linking_term_counts_do_not_depend_on_ranker(ranker, hops):
    edges = build_random_edges()
    actual, expected = (
        {(a, c, count) for a, c, _, count in to_rows(rank_all_starts(name, edges, hops=hops, direction="natural"))}
        for name in (ranker, COUNTING_RANKER)
    )
    assert actual == expected
    assert len(actual) > 100


@for_each_untrained_ranker
def test_scores_are_finite_non_negative_and_sorted(ranker):
    candidates = rank_all_starts(ranker, build_random_edges())
    assert np.isfinite(candidates.score).all()
    assert (candidates.score >= 0).all()
    rows = to_rows(candidates)
    assert rows == sorted(rows, key=lambda row: (row[0], -row[2], row[1]))


@for_each_untrained_ranker
def test_top_returns_prefix_of_full_list(ranker):
    edges = build_random_edges()
    all_candidates = rank_all_starts(ranker, edges)
    expected = all_candidates.take(all_candidates.compute_ranks() < 3)
    assert to_rows(rank_all_starts(ranker, edges, top=3)) == to_rows(expected)


@for_each_formula_ranker
def test_scores_are_symmetric_if_scaled_by_start(ranker):
    scores = {(a, c): score for a, c, score, _ in to_rows(rank_all_starts(ranker, build_random_edges()))}
    is_symmetric = scores == pytest.approx({(c, a): score for (a, c), score in scores.items()}, abs=1e-8)
    assert is_symmetric == RANKERS[ranker].get_measure().is_scaled_by_start


@for_each_untrained_ranker
def test_result_does_not_depend_on_edge_order(ranker):
    edges = build_random_edges()
    assert to_rows(rank_all_starts(ranker, edges[::-1])) == to_rows(rank_all_starts(ranker, edges))


@for_each_untrained_ranker
def test_known_pair_is_not_candidate(ranker):
    assert list(rank_example(ranker, [*EXAMPLE_EDGES, ("C1", "A", 0.5)])) == ["C2"]


@for_each_untrained_ranker
def test_start_without_linking_terms_has_no_candidates(ranker):
    assert rank_example(ranker, [("A", "B", 0.5), ("C", "D", 0.5)]) == {}
