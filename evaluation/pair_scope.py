"""The pairs that a question could return if a path joined them. Reach, recall, chance and lift are relative to them."""

from typing import NamedTuple, Self

import numpy as np

from ..lbd.graph_view import GraphView
from ..lbd.kernels.flags import FIRST_HOP, REVERSE, SECOND_HOP
from ..lbd.snapshot.triples import Indices, Mask

_TARGET = 1
_PATTERN_START = 2
_PATTERN_END = 4
_ROLE_COUNT = 8


class PairScope(NamedTuple):
    """The pairs whose ends pass a question's filters on targets, and have the types of its pattern's ends.

    Attributes:
        roles: Shape (concepts + 1,). Each concept's row and column in `table`. The last element stands for the concepts
            of an external gold standard that the graph lacks.
        table: Shape (roles, roles). Whether a pair with these two roles is in the scope.
    """

    roles: np.ndarray
    table: np.ndarray

    @classmethod
    def for_starts(cls, view: GraphView) -> Self:
        """Return the scope of the (start, candidate) pairs of `view`."""
        criteria = view.criteria
        roles = _TARGET * np.append(view.target_mask, criteria.target_types is None and criteria.targets is None)
        for role, flag in [(_PATTERN_START, FIRST_HOP), (_PATTERN_END, SECOND_HOP * REVERSE)]:
            has_role = view.roles & flag != 0
            roles += role * np.append(has_role, has_role[view.usable_mask].all())
        is_target, is_start, is_end = (
            np.arange(_ROLE_COUNT) & role != 0 for role in (_TARGET, _PATTERN_START, _PATTERN_END)
        )
        table = np.outer(is_start, is_end)
        if not criteria.is_ordered:
            table = table | table.T
        return cls(roles.astype(np.uint8), table & is_target)

    @classmethod
    def for_graph(cls, view: GraphView) -> Self:
        """Return the scope of the whole graph's pairs. Unless `view` is ordered, either end may be the target."""
        roles, table = cls.for_starts(view)
        return cls(roles, table if view.criteria.is_ordered else table | table.T)

    def contains(self, a: Indices, c: Indices) -> Mask:
        """Return whether each pair `(a[i], c[i])` is in the scope. An index past the graph is an absent concept."""
        return self.table[self.roles.take(a, mode="clip"), self.roles.take(c, mode="clip")]

    def find_start_mask(self) -> Mask:
        """Return whether each concept has the types that the first end of a pair needs, with shape (concepts,)."""
        return self.table.any(axis=1)[self.roles[:-1]]
