"""Total the paths A - b - d from one start by their concept d, and complete them by a third hop."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_kernel
from ..snapshot.index import PairIndex

COUNT = 0
"""The column of a set of paths' totals that has their number."""
FLOW = 1
"""The column with the sum of their flows."""
MAX_FLOW = 2
"""The column with the largest flow."""


class EndLinks(NamedTuple):
    """The links by which a path leaves one of its ends. Each array has shape (links,).

    Attributes:
        terms: The linking terms.
        directions: The set of `flags.FORWARD` and `flags.BACKWARD` in which each link may be taken. None is empty.
        shares: W(end, term) / s(term).
    """

    terms: np.ndarray
    directions: np.ndarray
    shares: np.ndarray


class MiddleLinks(NamedTuple):
    """The links b - d of a question.

    Attributes:
        directions: Shape (2, 256). The path directions of a hop, by the flags of its pair. The row is 0 if b is the
            pair's low concept, and else 1.
        flags: Shape (pairs,). `GraphView.flags`.
        weights: Shape (pairs,). W(x, y).
    """

    directions: np.ndarray
    flags: np.ndarray
    weights: np.ndarray


class PathPrefixes(NamedTuple):
    """The paths A - b - d to some concepts d. The flow of one is W(A, b) W(b, d) / s(b).

    Attributes:
        rows: Shape (concepts,). The row of each of those d in `totals`, and -1 for any other concept.
        totals: Shape (concepts d, planes, 3). A path with the set of directions x is in the plane x - 1.
    """

    rows: np.ndarray
    totals: np.ndarray


@compile_kernel
def add_prefixes(
    index: PairIndex, first_links: EndLinks, middle_links: MiddleLinks, ends: tuple[int, int], prefixes: PathPrefixes
) -> None:
    """Add to `prefixes` the paths that begin with `first_links`, and whose d is in the range of concepts `ends`."""
    totals = prefixes.totals
    for position in range(len(first_links.terms)):
        b = first_links.terms[position]
        entry = index.concept_indptr[b]
        stop = index.concept_indptr[b + 1]
        upper_bound = stop
        while entry < upper_bound:
            middle = (entry + upper_bound) // 2
            if index.neighbour[middle] < ends[0]:
                entry = middle + 1
            else:
                upper_bound = middle
        for middle_entry in range(np.uint64(entry), np.uint64(stop)):
            d = index.neighbour[middle_entry]
            if d >= ends[1]:
                break
            if prefixes.rows[np.uint64(d)] < 0:
                continue
            row = np.uint64(prefixes.rows[np.uint64(d)])
            pair = np.uint64(index.pair[middle_entry])
            directions = (
                first_links.directions[position] & middle_links.directions[np.uint64(b > d), middle_links.flags[pair]]
            )
            if directions:
                plane = np.uint64(np.int64(directions) - 1)
                flow = first_links.shares[position] * middle_links.weights[pair]
                totals[row, plane, COUNT] += 1
                totals[row, plane, FLOW] += flow
                totals[row, plane, MAX_FLOW] = max(totals[row, plane, MAX_FLOW], flow)


@compile_kernel
def complete_prefixes(prefixes: PathPrefixes, last_links: EndLinks, totals: np.ndarray) -> None:
    """Add to `totals`, of shape (3, last links), the paths of `prefixes` that each of `last_links` completes."""
    for position in range(len(last_links.terms)):
        row = prefixes.rows[last_links.terms[position]]
        share = last_links.shares[position]
        for plane in range(prefixes.totals.shape[1]):
            if (plane + 1) & last_links.directions[position]:
                totals[COUNT, position] += prefixes.totals[row, plane, COUNT]
                totals[FLOW, position] += prefixes.totals[row, plane, FLOW] * share
                totals[MAX_FLOW, position] = max(
                    totals[MAX_FLOW, position], prefixes.totals[row, plane, MAX_FLOW] * share
                )
