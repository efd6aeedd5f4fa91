"""One step of several weighted walks over the same links. Each column of the two-dimensional arrays is one walk."""

import numpy as np

from ...corpus.jit import compile_kernel
from ..snapshot.triples import CsrLists
from .prefetch import prefetch_row


@compile_kernel
def push_values(
    links: CsrLists, weights: np.ndarray, sources: np.ndarray, values: np.ndarray, totals: np.ndarray
) -> None:
    """Add each source's values, multiplied by the link's weights, to the totals of each of its neighbours.

    Args:
        links: Each concept's neighbours.
        weights: Shape (entries of `links`, walks).
        sources: Concept indices.
        values: Shape (sources, walks).
        totals: Shape (concepts, walks). Updated in place.
    """
    for row in range(len(sources)):
        for entry in range(np.uint64(links.indptr[sources[row]]), np.uint64(links.indptr[sources[row] + 1])):
            prefetch_row(totals, links.indices, entry)
            neighbour = np.uint64(links.indices[entry])
            for walk in range(weights.shape[1]):
                totals[neighbour, walk] += values[row, walk] * weights[entry, walk]


@compile_kernel
def pull_values(
    links: CsrLists,
    weights: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray,
    value_rows: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add the values of each target's neighbours, multiplied by the link's weights, to the target's totals.

    Args:
        links: Each concept's neighbours.
        weights: Shape (entries of `links`, walks).
        targets: Concept indices.
        values: Shape (rows, walks).
        value_rows: Shape (concepts,). Each concept's row in `values`, or -1 if it does not count.
        totals: Shape (targets, walks). Updated in place.
    """
    for row in range(len(targets)):
        for entry in range(np.uint64(links.indptr[targets[row]]), np.uint64(links.indptr[targets[row] + 1])):
            value_row = value_rows[np.uint64(links.indices[entry])]
            if value_row >= 0:
                for walk in range(weights.shape[1]):
                    totals[row, walk] += values[np.uint64(value_row), walk] * weights[entry, walk]


@compile_kernel
def pool_values(links: CsrLists, targets: np.ndarray, values: np.ndarray, sums: np.ndarray, maxima: np.ndarray) -> None:
    """Compute the sum and the maximum of the values of each target's neighbours, without weights.

    Args:
        links: Each concept's neighbours.
        targets: Concept indices.
        values: Shape (concepts, columns).
        sums: Shape (targets, columns). Updated in place.
        maxima: Shape (targets, columns). Updated in place.
    """
    for row in range(len(targets)):
        for entry in range(np.uint64(links.indptr[targets[row]]), np.uint64(links.indptr[targets[row] + 1])):
            prefetch_row(values, links.indices, entry)
            neighbour = np.uint64(links.indices[entry])
            for column in range(values.shape[1]):
                sums[row, column] += values[neighbour, column]
                maxima[row, column] = max(maxima[row, column], values[neighbour, column])
