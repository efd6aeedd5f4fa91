"""The links of selected concepts, as a sparse matrix for each role."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from ..graph_view import GraphView
from ..kernels import link_roles
from ..kernels.link_roles import Role, RoleEntries, RoleFilter
from ..kernels.parallel import run_ranges_in_parallel
from ..snapshot.triples import Indices, compute_indptr
from .concept_kinds import ConceptKinds


def build_role_filter(view: GraphView, predicate_roles: Mapping[str, Role], kinds: ConceptKinds) -> RoleFilter:
    """Return the input of `RoleLinks`. `predicate_roles` is the result of `find_predicate_roles`."""
    roles = [predicate_roles[name] for name in view.snapshot.predicates]
    roles_by_kind = np.array([(forward_roles, forward_roles.converse) for forward_roles in roles], np.int64).ravel()
    return RoleFilter(roles_by_kind, kinds.is_chemical, kinds.is_disease, view.weights.pair)


class RoleLinks:
    """The links from some concepts to all others, apart from the start."""

    def __init__(self, view: GraphView, role_filter: RoleFilter, concepts: Indices, members: Indices) -> None:
        """Gather a row for each of `concepts`, without the links to `members`, which are merged into the start."""
        snapshot = view.snapshot
        index = snapshot.index
        concepts = concepts.astype(np.int64)
        indptr = compute_indptr(index.concept_indptr[concepts + 1] - index.concept_indptr[concepts])
        columns = (np.empty(indptr[-1], dtype) for dtype in (np.int32, np.uint16, np.float64, np.float32))
        entries = RoleEntries(indptr, *columns)
        filters = view.link_filter

        def gather_range(first: int, stop: int) -> None:
            link_roles.gather_roles(index, snapshot.first_dates, filters, role_filter, concepts, (first, stop), entries)

        run_ranges_in_parallel(gather_range, indptr, steps_per_unit=30)
        entries.roles[np.isin(entries.neighbours, members)] = 0
        self._entries = entries
        self._shape = (len(concepts), view.concept_count)
        self._matrices: dict[Role, csr_array] = {}

    def get_matrix(self, role: Role) -> csr_array:
        """Return the weights of the links with `role`, with shape (rows, concepts).

        A pair that is stated as a treatment and as a cause divides its weight between the two, by their papers.
        """
        if role not in self._matrices:
            entries = self._entries
            selected = np.flatnonzero(entries.roles & role.value != 0)
            weights = entries.weights[selected]
            if role in Role.TREATS | Role.TREATED_BY:
                weights *= entries.treatment_shares[selected]
            elif role in Role.CAUSES | Role.CAUSED_BY:
                weights *= 1 - entries.treatment_shares[selected]
            indptr = np.searchsorted(selected, entries.indptr).astype(np.int32)
            self._matrices[role] = csr_array((weights, entries.neighbours[selected], indptr), self._shape)
        return self._matrices[role]
