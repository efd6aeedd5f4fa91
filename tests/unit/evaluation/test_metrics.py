"""Ranking metrics and confidence intervals."""

import doctest
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binomtest, bootstrap
from sklearn.metrics import average_precision_score, precision_score, recall_score, roc_auc_score

from semlbd.evaluation import metrics
from semlbd.evaluation.metrics import bootstrap_mean, compute_precision, compute_ranking_metrics


@pytest.mark.parametrize("seed", range(5))
def test_ranking_metrics_match_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    scores = np.sort(generator.random(200))[::-1]
    is_hit = generator.random(200) < np.linspace(0.5, 0.05, 200)
    is_in_top_k = np.arange(200) < 20
    expected = [
        precision_score(is_hit, is_in_top_k),
        recall_score(is_hit, is_in_top_k),
        average_precision_score(is_hit, scores),
        roc_auc_score(is_hit, scores),
    ]
    assert compute_ranking_metrics(scores, is_hit, 20, is_hit.sum())[1:] == pytest.approx(expected)

    tied_scores = scores.round(1)
    result = compute_ranking_metrics(tied_scores, is_hit, 20, 99)
    assert result.auroc == pytest.approx(roc_auc_score(is_hit, tied_scores))


@pytest.mark.parametrize("k", [1, 3, 5, 20])
def test_metrics_with_ties_equal_mean_over_permutations(k):
    scores = np.array([9, 5, 5, 5, 5, 2, 2])
    is_hit = np.array([0, 1, 0, 1, 0, 0, 1], bool)
    orders = [[0, *middle, *end] for middle in permutations(range(1, 5)) for end in permutations([5, 6])]
    metrics_per_order = [compute_ranking_metrics(-np.arange(7), is_hit[order], k, 6) for order in orders]
    assert compute_ranking_metrics(scores, is_hit, k, 6) == pytest.approx(np.mean(metrics_per_order, axis=0))


def test_docstring_examples_pass():
    result = doctest.testmod(metrics)
    assert (result.failed, result.attempted) == (0, 4)


def test_list_with_single_class_has_undefined_auroc():
    without_hits = compute_ranking_metrics(np.ones(2), np.zeros(2, bool), 5, 3)
    assert without_hits == pytest.approx((0, 0, 0, 0, np.nan), nan_ok=True)
    only_hits = compute_ranking_metrics(np.ones(2), np.ones(2, bool), 5, 4)
    assert only_hits == pytest.approx((2, 0.4, 0.5, 1, np.nan), nan_ok=True)


@pytest.mark.parametrize(("hit_count", "pair_count"), [(0, 10), (5, 12_512), (7, 7), (34_252, 2_274_492)])
def test_precision_interval_equals_wilson_interval(hit_count, pair_count):
    result = compute_precision(hit_count, pair_count)
    expected = binomtest(hit_count, pair_count).proportion_ci(method="wilson")
    assert (result["low"], result["high"]) == pytest.approx(expected)


def test_bootstrap_interval_is_close_to_scipy():
    values = np.random.default_rng(0).exponential(size=400)
    expected_interval = bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    assert bootstrap_mean(np.append(values, np.nan), 0) == pytest.approx([values.mean(), *expected_interval], abs=0.01)
