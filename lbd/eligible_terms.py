"""The concepts that may be linking terms under a question, and how many of them two ends would share by chance."""

from typing import NamedTuple

import numpy as np

from .adjacency import Adjacency
from .graph_view import GraphView
from .kernels.flags import BACKWARD, FIRST_HOP, FORWARD, REVERSE, SECOND_HOP, reverse_flags
from .snapshot.triples import compute_indptr


class EligibleCounts(NamedTuple):
    """The margins of Fisher's test. If every path counts, they are k(A), k(C) and the number of linked concepts.

    Attributes:
        start: Shape (starts,). The neighbours of each start whose link with it may be part of a path.
        candidate: Shape (concepts,). The same for each concept as a candidate.
        population: The linked concepts that pass the filters on linking terms.
    """

    start: np.ndarray
    candidate: np.ndarray
    population: int


def counts_every_path(view: GraphView) -> bool:
    """Return whether every neighbour that two concepts share is one of their linking terms in `view`."""
    return view.criteria.is_symmetric and _allows_every_term(view)


def count_eligible_terms(view: GraphView, start_adjacency: Adjacency) -> EligibleCounts:
    """Count the eligible linking terms in `view`. `start_adjacency` has a row for each start."""
    population = int(np.count_nonzero(view.degree[view.roles & SECOND_HOP != 0]))
    is_ordered = view.criteria.is_ordered
    if not (is_ordered or view.criteria.pattern) and _allows_every_term(view):
        return EligibleCounts(start_adjacency.degree, view.degree, population)
    start_flags = FIRST_HOP | (0 if is_ordered else SECOND_HOP * REVERSE)
    candidate_flags = SECOND_HOP * REVERSE | (0 if is_ordered else FIRST_HOP)
    start_counts = np.diff(compute_indptr(start_adjacency.flags & start_flags != 0)[start_adjacency.indptr])
    index = view.snapshot.index
    candidate_counts = sum(
        np.bincount(concepts[view.flags & flags != 0], minlength=view.concept_count)
        for concepts, flags in [(index.low, candidate_flags), (index.high, reverse_flags(candidate_flags))]
    )
    return EligibleCounts(start_counts, np.asarray(candidate_counts), population)


def compute_expected_terms(view: GraphView, start_adjacency: Adjacency, c: int, population: int) -> float:
    """Return the mean number of linking terms of one start and `c`, if the neighbours of `c` were drawn at random.

    They are drawn from the `population` of eligible terms, and each link keeps its direction.
    """
    start_directions = _find_end_directions(view, start_adjacency.flags, FIRST_HOP, SECOND_HOP * REVERSE)
    candidate_flags = Adjacency(view, np.array([c]), weighted=False).flags
    candidate_directions = _find_end_directions(view, candidate_flags, SECOND_HOP * REVERSE, FIRST_HOP)
    direction_sets = np.arange(FORWARD + BACKWARD + 1)
    start_counts = np.bincount(start_directions, minlength=len(direction_sets))
    candidate_counts = np.bincount(candidate_directions, minlength=len(direction_sets))
    forms_path = direction_sets[:, None] & direction_sets != 0
    return float(start_counts @ forms_path @ candidate_counts) / population


def _allows_every_term(view: GraphView) -> bool:
    return np.array_equal(view.via_mask, view.usable_mask)


def _find_end_directions(view: GraphView, flags: np.ndarray, forward_flag: int, backward_flag: int) -> np.ndarray:
    """Return the set of path directions of each link with `flags`, which are oriented from an end of the path."""
    is_backward = (flags & backward_flag != 0) & (not view.criteria.is_ordered)
    return FORWARD * (flags & forward_flag != 0) + BACKWARD * is_backward
