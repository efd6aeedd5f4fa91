"""A binary heap of candidates in the first `size` elements of the parallel arrays `scores` and `concepts`.

The root is the worst candidate: it has the lowest score and, among equal scores, the highest concept index.
"""

import numpy as np

from ...corpus.jit import compile_inline


@compile_inline
def is_worse(score: float, concept: int, other_score: float, other_concept: int) -> bool:
    """Return whether the candidate (`score`, `concept`) ranks below (`other_score`, `other_concept`)."""
    return (score < other_score) | ((score == other_score) & (concept > other_concept))


@compile_inline
def sift_down(scores: np.ndarray, concepts: np.ndarray, size: int, index: int, score: float, concept: int) -> None:
    """Replace the element at `index` with (`score`, `concept`), and move it down until its subtree is a heap."""
    while 2 * index + 1 < size:
        left = np.uint64(2 * index + 1)
        right = np.uint64(min(2 * index + 2, size - 1))
        child = left + np.uint64(is_worse(scores[right], concepts[right], scores[left], concepts[left]))
        child_score = scores[child]
        child_concept = concepts[child]
        if not is_worse(child_score, child_concept, score, concept):
            break
        scores[np.uint64(index)] = child_score
        concepts[np.uint64(index)] = child_concept
        index = np.int64(child)  # type: ignore
    scores[np.uint64(index)] = score
    concepts[np.uint64(index)] = concept


@compile_inline
def build_heap(scores: np.ndarray, concepts: np.ndarray, size: int) -> None:
    """Reorder the first `size` elements into a heap."""
    for index in range(size // 2 - 1, -1, -1):
        sift_down(scores, concepts, size, index, scores[index], concepts[index])


@compile_inline
def sort_heap(scores: np.ndarray, concepts: np.ndarray, size: int) -> None:
    """Sort a heap of `size` elements in place, with the best candidate first."""
    for last in range(size - 1, 0, -1):
        worst_score = scores[0]
        worst_concept = concepts[0]
        sift_down(scores, concepts, last, 0, scores[last], concepts[last])
        scores[last] = worst_score
        concepts[last] = worst_concept
