"""How well the predicates of a start's links match those of a candidate's, which needs no semantic types."""

import numpy as np

from ...graph_view import GraphView
from ...kernels.link_history import count_roles
from ...snapshot.triples import Indices, Mask

# The counts are dense, so only this many predicates are counted: those with the most links.
_MAX_PREDICATE_COUNT = 64


class PredicateProfiles:
    """The number of links that each concept has in each role: as the subject or as the object of a predicate."""

    def __init__(self, view: GraphView, is_link: Mask) -> None:
        """Count the triples of `view` in `is_link`. Both ends of a symmetric predicate have the same role."""
        triples = view.snapshot.triples
        links = np.flatnonzero(is_link)
        link_predicates = triples.predicate.take(links)
        link_counts = np.bincount(link_predicates, minlength=len(view.snapshot.predicates))
        predicates = np.lexsort((np.array(view.snapshot.predicates), -link_counts))[:_MAX_PREDICATE_COUNT]
        predicates = predicates[link_counts[predicates] > 0]
        subject_roles = 2 * np.arange(len(predicates))
        is_directed = ~np.isin(view.snapshot.predicates, view.criteria.symmetric_predicates)
        object_roles = subject_roles + is_directed[predicates]
        self._counts = np.zeros((view.concept_count, 2 * len(predicates)), np.int32)
        for concepts, roles in ((triples.subject, subject_roles), (triples.object, object_roles)):
            role_by_predicate = np.full(len(link_counts), -1)
            role_by_predicate[predicates] = roles
            count_roles(concepts.take(links), link_predicates, role_by_predicate, self._counts)
        self._opposite_roles = np.column_stack([object_roles, subject_roles]).ravel()
        all_roles = np.concatenate([subject_roles, object_roles])
        role_totals = np.bincount(all_roles, np.tile(link_counts[predicates], 2), len(all_roles))
        self._role_totals = np.maximum(role_totals, 1)

    def compute_expected_links(self, members: Indices, c: Indices) -> np.ndarray:
        """Return the links that the start `members` would have to each of `c` if each predicate were shuffled."""
        start_shares = self._counts[members].sum(axis=0) / self._role_totals
        return (self._counts[c] * start_shares[self._opposite_roles]).sum(axis=1)
