"""The similarities of every concept to one start, which the learned ranker pools over a candidate's neighbours."""

import numpy as np

from ...corpus.jit import compile_kernel
from .link_history import Walks

_TERMS, _SPECIFIC, _LOWERING, _RAISING = map(
    Walks._fields.index, ("terms_any", "specific_share", "lowering", "raising")
)


@compile_kernel
def compute_similarities(
    walks: np.ndarray,
    norms: np.ndarray,
    paper_counts: tuple[np.ndarray, np.ndarray],
    overlaps: tuple[np.ndarray, np.ndarray],
    mask: np.ndarray,
    similarities: np.ndarray,
) -> None:
    """Write each concept's similarities: by shared neighbours, specific ones and signs; by papers; and by overlaps.

    Args:
        walks: Shape (concepts, walks). The value of each of `Walks` after two hops from the start.
        norms: Shape (concepts,). The geometric mean of the degrees of the concept and the start.
        paper_counts: Two counts of the papers that each concept shares with the start.
        overlaps: Two similarities that are copied.
        mask: Shape (concepts,). The other concepts get zeros.
        similarities: Output with shape (concepts, 7).
    """
    for concept in range(np.uint64(len(norms))):
        row = similarities[concept]
        is_included = mask[concept]
        # Squares let a few close neighbours outweigh many distant ones, which no walk does.
        row[0] = (walks[concept, _TERMS] / norms[concept]) ** 2 * is_included
        row[1] = (walks[concept, _SPECIFIC] / norms[concept]) ** 2 * is_included
        row[2] = (walks[concept, _LOWERING] + walks[concept, _RAISING]) ** 2 * is_included
        for index in range(2):
            row[3 + index] = paper_counts[index][concept] / norms[concept] * is_included
            row[5 + index] = overlaps[index][concept] * is_included
