"""The flow along each kind of path from one start to its targets.

A path A - b - d - C carries W(A, b) W(b, d) W(d, C) / ((s(b) + 1) (s(d) + 1)), where s omits the links to A. So the
start's links enter only as the first factor, and leaving one of them out is a subtraction.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, hstack

from ..adjacency import build_start_adjacency
from ..graph_view import GraphView
from ..kernels.link_roles import Role, RoleFilter
from ..snapshot.triples import CsrLists, Indices
from .path_kinds import PATH_KINDS, PathKind
from .role_links import RoleLinks

_BLOCK_SIZE = 256
_ANY_ROLE = ~Role(0)


class Pivots(NamedTuple):
    """The linking term that carries the most flow to each of some targets.

    Attributes:
        concepts: Shape (targets,). The linking term.
        shared: A row for each target, with the concepts through which the linking term resembles an end of the path.
            The rows are empty for paths of two links.
    """

    concepts: Indices
    shared: CsrLists


class PathFlows:
    """The paths between one start and its targets.

    Attributes:
        kinds: The kinds of path that the question's number of hops allows.
        is_from_drug: Whether the start is the drug.
        targets: The concepts at which paths end.
        target_links: A row for each of `targets`.
        activity: Shape (concepts,). s(x), without the links to the start.
    """

    def __init__(
        self, view: GraphView, role_filter: RoleFilter, members: Indices, targets: Indices, *, is_from_drug: bool
    ) -> None:
        """Gather the links of the start that is merged from `members`, of its neighbours, and of `targets`."""
        self.kinds = [kind for kind in PATH_KINDS if len(kind.roles) <= view.criteria.hops]
        self.is_from_drug = is_from_drug
        # Each kind's roles, from the start to the target.
        self._oriented_roles = {
            kind: list(kind.roles) if is_from_drug else [role.converse for role in reversed(kind.roles)]
            for kind in self.kinds
        }
        self.targets = targets
        start = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
        self.activity = view.weights.activity.copy()
        self.activity[start.neighbours] -= start.recency_weights
        self._scale = view.via_mask / (self.activity + 1)
        self._terms = start.neighbours[view.via_mask[start.neighbours]]
        self._term_links = RoleLinks(view, role_filter, self._terms, members)
        self.target_links = RoleLinks(view, role_filter, targets, members)
        member_links = RoleLinks(view, role_filter, members, members)
        self._start_weights = {role: member_links.get_matrix(role).sum(axis=0) for role in (*Role, _ANY_ROLE)}
        self._shares_by_roles: dict[tuple[Role, ...], np.ndarray] = {}

    def get_start_weights(self, role: Role) -> np.ndarray:
        """Return the weight of the start's link with `role` to each concept, with shape (concepts,)."""
        return self._start_weights[role]

    def compute_flows(self) -> np.ndarray:
        """Return the flow of each of `kinds` to each of `targets`, with shape (kinds, targets)."""
        flows = np.empty((len(self.kinds), len(self.targets)))
        for kind_index, kind in enumerate(self.kinds):
            flows[kind_index] = self._get_last_links(kind) @ self._get_shares(*self._oriented_roles[kind][:-1])
        return flows

    def iterate_link_flows(self, concepts: Indices) -> Iterator[np.ndarray]:
        """Yield, for each of `concepts`, the part of `compute_flows` that begins with the start's link to it."""
        for block in split_into_blocks(concepts):
            yield from self._iterate_block_flows(block)

    def _iterate_block_flows(self, concepts: Indices) -> Iterator[np.ndarray]:
        flows_by_kind = []
        for kind in self.kinds:
            first_role, *middle_roles, _ = self._oriented_roles[kind]
            first_shares = self._get_shares(first_role)[concepts]
            shape = (len(concepts), len(self._scale))
            shares = csr_array((first_shares, (np.arange(len(concepts)), concepts)), shape)
            shares.eliminate_zeros()
            if not shares.nnz:
                flows_by_kind.append(csr_array((len(concepts), len(self.targets))))
                continue
            for role in middle_roles:
                shares = shares[:, self._terms] @ self._term_links.get_matrix(role) @ diags_array(self._scale)
            flows_by_kind.append((self._get_last_links(kind) @ shares.T).T.tocsr())
        flows = hstack(flows_by_kind, format="csr")
        for row in range(len(concepts)):
            yield flows[row : row + 1].toarray().reshape(len(self.kinds), len(self.targets))

    def find_pivots(self, kind: PathKind, rows: Indices) -> Pivots:
        """Return the best linking term of the paths of `kind` to the `targets` at `rows`, each of which has one."""
        roles = self._oriented_roles[kind]
        last_links = self._get_last_links(kind)[rows]
        if len(roles) == 2:
            no_concepts = CsrLists.from_lists([[]] * len(rows))
            return Pivots(_find_row_maxima(last_links * self._get_shares(*roles[:-1])), no_concepts)
        first_role, middle_role, last_role = roles if kind.shared_noun else [_ANY_ROLE] * 3
        shared_links = self._term_links.get_matrix(middle_role)
        if (kind.pivot == "drug") == self.is_from_drug:
            # The pivot is linked to the target, and resembles the start.
            concepts = _find_row_maxima(last_links * self._get_shares(*roles[:-1]))
            shared = (shared_links[:, concepts].T * self._start_weights[first_role][self._terms] > 0).tocsr()
            return Pivots(concepts, CsrLists(shared.indptr.astype(np.int64), self._terms[shared.indices]))
        term_flows = self._term_links.get_matrix(roles[1]) @ (last_links * self._scale).T
        term_flows = (term_flows.T * self._get_shares(roles[0])[self._terms]).tocoo()
        # A known treatment does not resemble itself.
        term_flows.data[self._terms[term_flows.col] == self.targets[rows][term_flows.row]] = 0
        term_rows = _find_row_maxima(term_flows)
        target_links = self.target_links.get_matrix(last_role.converse)[rows]
        shared = (shared_links[term_rows] * target_links * self._scale > 0).tocsr()
        return Pivots(self._terms[term_rows], CsrLists(shared.indptr.astype(np.int64), shared.indices))

    def _get_last_links(self, kind: PathKind) -> csr_array:
        return self.target_links.get_matrix(self._oriented_roles[kind][-1].converse)

    def _get_shares(self, *roles: Role) -> np.ndarray:
        """Return the flow at each concept x after one or two links with `roles`, divided by s(x) + 1."""
        if roles not in self._shares_by_roles:
            if len(roles) == 1:
                flows = self._start_weights[roles[0]]
            else:
                flows = self._get_shares(roles[0])[self._terms] @ self._term_links.get_matrix(roles[1])
            self._shares_by_roles[roles] = flows * self._scale
        return self._shares_by_roles[roles]


def split_into_blocks(indices: Indices) -> list[Indices]:
    """Split `indices` into blocks that bound the size of a product with a row for each index."""
    return [indices[first : first + _BLOCK_SIZE] for first in range(0, len(indices), _BLOCK_SIZE)]


def _find_row_maxima(matrix: csr_array | coo_array) -> Indices:
    """Return the column of the greatest value in each row of `matrix`. Of equal values, the first counts."""
    entries = matrix.tocoo()
    order = np.lexsort((entries.col, -entries.data, entries.row))
    return entries.col[order[np.searchsorted(entries.row[order], np.arange(matrix.shape[0]))]]
