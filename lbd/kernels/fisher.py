"""The one-sided Fisher's exact test.

X is the size of the intersection of two random sets of `size_a` and `size_b` items, out of a population of N. It has a
hypergeometric distribution. `log_factorials` holds ln(0!) to ln(N!), so its length determines N.
"""

import math

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel


@compile_kernel
def fill_log_factorials(log_factorials: np.ndarray) -> None:
    """Set `log_factorials[n]` to ln(n!) for every n."""
    for n in range(len(log_factorials)):
        log_factorials[n] = math.lgamma(n + 1.0)


@compile_inline
def compute_negative_log_pmf(log_factorials: np.ndarray, overlap: int, size_a: int, size_b: int) -> float:
    """Return -ln P(X = `overlap`)."""
    population = len(log_factorials) - 1
    cell_terms = (
        log_factorials[overlap]
        + (log_factorials[size_a - overlap] + log_factorials[size_b - overlap])
        + log_factorials[population - size_a - size_b + overlap]
    )
    margin_terms_a = log_factorials[size_a] + log_factorials[population - size_a]
    margin_terms_b = log_factorials[size_b] + log_factorials[population - size_b]
    return cell_terms + log_factorials[population] - (margin_terms_a + margin_terms_b)


@compile_inline
def compute_fisher_score(log_factorials: np.ndarray, overlap: int, size_a: int, size_b: int) -> float:
    """Return -ln P(X >= `overlap`). The smaller tail is summed, and truncated where its terms become negligible."""
    population = len(log_factorials) - 1
    if overlap <= size_a + size_b - population:
        return 0.0
    term_count = int(9 * math.sqrt(overlap)) + 20
    is_below_mean = overlap * population <= size_a * size_b
    if is_below_mean:
        # The lower tail is the upper tail for the complement of the first set.
        overlap = size_b - overlap + 1
        size_a = population - size_a
    # The tail's probability divided by that of its first term, by Horner's rule.
    tail_ratio = 1.0
    for i in range(min(size_a, size_b, overlap + term_count) - 1, overlap - 1, -1):
        term_ratio = (size_a - i) * (size_b - i) / ((i + 1) * (population - size_a - size_b + i + 1))
        tail_ratio = 1 + tail_ratio * term_ratio
    score = compute_negative_log_pmf(log_factorials, overlap, size_a, size_b) - math.log(tail_ratio)
    return -math.log1p(-math.exp(-score)) if is_below_mean else score
