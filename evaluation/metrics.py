"""Metrics of one ranked list, and confidence intervals. With tied scores, a metric is its mean over all tie orders."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..lbd.snapshot.triples import Mask

# The 97.5th percentile of the standard normal distribution.
_Z = 1.959963984540054
_RESAMPLE_COUNT = 2000
_BLOCK_INDEX_COUNT = 100_000


class RankingMetrics(NamedTuple):
    """The quality of one start's ranked list.

    Attributes:
        hits: The expected number of hits among the first k candidates.
        precision: `hits` divided by k.
        recall: `hits` divided by the number of the start's pairs in the gold standard.
        average_precision: The mean, over the hits in the list, of the precision at the hit's rank.
        auroc: The probability that a hit outscores a non-hit, with a tie as half. NaN if the list lacks either.
    """

    hits: float
    precision: float
    recall: float
    average_precision: float
    auroc: float


def compute_ranking_metrics(scores: np.ndarray, is_hit: Mask, k: int, gold_count: int) -> RankingMetrics:
    """Compute the metrics of one ranked list. If it has no hit, AUROC is NaN and the others are 0.

    Args:
        scores: The candidates' scores, in descending order.
        is_hit: Whether each candidate is in the gold standard.
        k: The rank at which hits, precision and recall are measured.
        gold_count: The number of the start's pairs in the gold standard, including those that the list lacks.

    Examples:
        >>> compute_ranking_metrics(np.array([3, 2, 2, 1]), np.array([True, False, True, False]), 2, 4)[:3]
        (1.5, 0.75, 0.375)
    """
    hit_count = int(is_hit.sum())
    if not hit_count:
        return RankingMetrics(0, 0, 0, 0, np.nan)
    # A group is a run of equal scores.
    group_offsets = np.flatnonzero(np.diff(scores, prepend=np.inf))
    group_sizes = np.diff(group_offsets, append=len(scores))
    group_hits = np.add.reduceat(is_hit, group_offsets, dtype=np.int64)
    hits_above_group = np.cumsum(group_hits) - group_hits
    group_rows_within_k = np.clip(min(k, len(scores)) - group_offsets, 0, group_sizes)
    hits_at_k = float((group_rows_within_k * group_hits / group_sizes).sum())

    # In a group of n rows with r hits, a row is a hit with probability r / n. Given that, each earlier row of the
    # group is a hit with probability (r - 1) / (n - 1). The arrays below have a value per row of a group with a hit.
    has_hit = group_hits > 0
    sizes, hits, offsets, hits_above = (
        np.repeat(values[has_hit], group_sizes[has_hit])
        for values in (group_sizes, group_hits, group_offsets, hits_above_group)
    )
    ranks = np.flatnonzero(np.repeat(has_hit, group_sizes))
    earlier_tied_hits = (ranks - offsets) * (hits - 1) / np.maximum(sizes - 1, 1)
    precisions = hits / sizes * (hits_above + 1 + earlier_tied_hits) / (ranks + 1)
    average_precision = float(precisions.sum()) / hit_count

    miss_count = len(scores) - hit_count
    concordant_pair_count = ((group_sizes - group_hits) * (hits_above_group + group_hits / 2)).sum()
    auroc = concordant_pair_count / (hit_count * miss_count) if miss_count else np.nan
    return RankingMetrics(hits_at_k, hits_at_k / k, hits_at_k / gold_count, average_precision, float(auroc))


def sum_top_values(scores: np.ndarray, values: np.ndarray, k: int) -> float:
    """Return the sum of `values` over the `k` highest `scores`, which may be in any order.

    >>> sum_top_values(np.array([2, 3, 1, 2]), np.array([0.5, 1, 8, 0]), 2)
    1.25
    """
    if k >= len(scores):
        return float(values.sum())
    last_score = np.partition(scores, -k)[-k]
    values_above = values[scores > last_score]
    return float(values_above.sum() + (k - len(values_above)) * values[scores == last_score].mean())


def compute_precision(hits: float, candidate_count: int) -> dict[str, float]:
    """Return `hits`, the `precision` among `candidate_count`, and its 95% Wilson interval as `low` and `high`.

    If `candidate_count` is 0, all but `hits` are NaN.

    >>> round(compute_precision(5, 12_512)["high"], 5)
    0.00094
    """
    if not candidate_count:
        return {"hits": hits, "precision": np.nan, "low": np.nan, "high": np.nan}
    centre = hits + _Z**2 / 2
    half_width = _Z * (hits * (candidate_count - hits) / candidate_count + _Z**2 / 4) ** 0.5
    denominator = candidate_count + _Z**2
    low = max((centre - half_width) / denominator, 0) if hits else 0.0
    high = min((centre + half_width) / denominator, 1)
    return {"hits": hits, "precision": hits / candidate_count, "low": low, "high": high}


def bootstrap_mean(values: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Return the mean of the `values` that are not NaN, and the limits of its 95% percentile bootstrap interval.

    `seed` determines the resamples. If there is no value, all three results are NaN.
    """
    values = values[~np.isnan(values)]
    if not len(values):
        return np.nan, np.nan, np.nan
    means = np.concatenate([values[indices].mean(axis=1) for indices in _iterate_resamples(len(values), seed)])
    low, high = np.percentile(means, [2.5, 97.5])
    return float(values.mean()), float(low), float(high)


def bootstrap_ratio(numerators: np.ndarray, denominators: np.ndarray, seed: int) -> tuple[float, float, float]:
    """Return the ratio of the sums of two paired arrays, and the limits of its 95% percentile bootstrap interval.

    `seed` determines the resamples. A result is NaN if its denominator is 0.

    >>> bootstrap_ratio(np.array([2.0, 6.0]), np.array([1.0, 3.0]), 0)
    (2.0, 2.0, 2.0)
    """
    if not denominators.any():
        return np.nan, np.nan, np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = [
            numerators[indices].sum(axis=1) / denominators[indices].sum(axis=1)
            for indices in _iterate_resamples(len(numerators), seed)
        ]
    limits = np.nanpercentile(np.concatenate(ratios), [2.5, 97.5], method="nearest")
    low, high = np.where(np.isfinite(limits), limits, np.nan)
    return float(numerators.sum() / denominators.sum()), float(low), float(high)


def _iterate_resamples(size: int, seed: int) -> Iterator[np.ndarray]:
    """Yield the indices of all resamples of `size` values, in blocks of shape (resamples, size)."""
    # scipy.stats.bootstrap gives the same intervals, but importing it takes longer than it saves in an evaluation.
    generator = np.random.default_rng(seed)
    block_size = max(_BLOCK_INDEX_COUNT // size, 1)
    for first in range(0, _RESAMPLE_COUNT, block_size):
        yield generator.integers(size, size=(min(block_size, _RESAMPLE_COUNT - first), size))
