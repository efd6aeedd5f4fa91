"""Closed discovery with a long or signed pattern: the best paths of a pair.

Two hubs have millions of paths, so they are not listed. The layers of `PatternWalk` bound the flow of any prefix from
the start. A beam search extends suffixes from the candidate, and is repeated with a wider beam until no suffix that it
dropped could give a better path.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .graph_view import GraphView
from .kernels.pattern_steps import (
    EMPTY_PATH_STATE,
    MAX_FLOW,
    PATH_COUNT,
    Layer,
    compose_states,
    get_step_state,
    reverse_state,
)
from .pattern_walk import PatternWalk
from .results import LongPaths
from .snapshot.triples import Indices, get_row_entries

_BEAM_GROWTH_FACTOR = 8
_SIGNIFICANT_BITS = 30
# Flows whose ratio is nearer to 1 than this may be equal after rounding.
_ROUNDING_MARGIN = 1 + 1e-8


class _Suffixes(NamedTuple):
    """Paths that end at the candidate.

    Attributes:
        concepts: Shape (suffixes, length + 1). The concepts, of which the candidate is the last.
        states: Shape (suffixes,). The states, as seen from the start.
        flows: Shape (suffixes,). The product of the factors of the links and the linking terms.
    """

    concepts: np.ndarray
    states: np.ndarray
    flows: np.ndarray

    def take(self, selection: np.ndarray) -> _Suffixes:
        return _Suffixes(*(column[selection] for column in self))


def find_pattern_paths(
    view: GraphView, members: Sequence[int], candidates: Indices | Sequence[int], top: int
) -> Iterator[LongPaths]:
    """Yield the `top` paths, or all if `top` is 0, from the start made of `members` to each of `candidates`.

    The question of `view` must have a pattern. The candidates may be known, but are no members.
    """
    walk = PatternWalk(view)
    member_indices = np.array(members)
    endpoint_mask = np.zeros(view.concept_count, bool)
    endpoint_mask[candidates] = True
    *layers, last_layer = walk.compute_layers(member_indices, walk.links.step_count, endpoint_mask)
    for c in candidates:
        path_count = int(last_layer.totals[c, last_layer.states & walk.accepted_states != 0, PATH_COUNT].sum())
        beam_width = top
        while True:
            suffixes, max_dropped_flow = _search_beam(walk, layers, c, beam_width)
            paths = select_best_paths(suffixes.concepts[:, :-1], suffixes.flows, path_count, top)
            if not max_dropped_flow or (
                len(paths.score) == top and paths.score[-1] > max_dropped_flow * _ROUNDING_MARGIN
            ):
                break
            beam_width *= _BEAM_GROWTH_FACTOR
        yield paths


def select_best_paths(terms: Indices, flows: np.ndarray, total_count: int, top: int) -> LongPaths:
    """Return the `top` of the given paths, or all if `top` is 0, by descending flow and then by their terms.

    The flow of four steps may be below 1e-9, so flows are rounded to significant bits, and not to decimals.
    """
    mantissas, exponents = np.frexp(flows)
    scores = np.ldexp(np.rint(np.ldexp(mantissas, _SIGNIFICANT_BITS)), exponents - _SIGNIFICANT_BITS)
    order = np.lexsort((*terms.T[::-1], -scores))[: top or None]
    return LongPaths(terms[order], scores[order], total_count)


def _search_beam(walk: PatternWalk, layers: list[Layer], c: int, beam_width: int) -> tuple[_Suffixes, float]:
    """Return paths to `c` with their whole flows, and an upper bound of the flow of any path that is not among them.

    At most `beam_width` suffixes of each length are extended, or all if it is 0. The paths begin with their first term.
    """
    suffixes = _Suffixes(np.array([[c]], np.int32), np.array([EMPTY_PATH_STATE]), np.ones(1))
    max_dropped_flow = 0.0
    for layer in reversed(layers):
        suffixes = _extend_suffixes(walk, suffixes)
        is_accepted = compose_states(suffixes.states[:, None], layer.states) & walk.accepted_states != 0
        totals = layer.totals[suffixes.concepts[:, 0]]
        is_accepted &= totals[:, :, PATH_COUNT] > 0
        bounds = suffixes.flows * totals[:, :, MAX_FLOW].max(axis=1, where=is_accepted, initial=0)
        rows = np.flatnonzero(bounds)
        if layer.length == 1:
            # One path leads to each first term, so the bound is the flow.
            suffixes = suffixes._replace(flows=bounds)
        elif 0 < beam_width < len(rows):
            rows = rows[np.argpartition(-bounds[rows], beam_width)]
            max_dropped_flow = max(max_dropped_flow, float(bounds[rows[beam_width]]))
            rows = rows[:beam_width]
        suffixes = suffixes.take(rows)
    return suffixes, max_dropped_flow


def _extend_suffixes(walk: PatternWalk, suffixes: _Suffixes) -> _Suffixes:
    """Return `suffixes` extended towards the start by each link that fits, and that leads to a concept not on them."""
    links = walk.links
    heads = suffixes.concepts[:, 0]
    entries = get_row_entries(links.indptr, heads)
    parents = np.repeat(np.arange(len(heads)), links.indptr[heads + 1] - links.indptr[heads])
    link_states = reverse_state(get_step_state(links.states[entries], suffixes.concepts.shape[1] - 1))
    states = compose_states(suffixes.states[parents], link_states)
    terms = links.neighbours[entries]
    rows = np.flatnonzero((states != 0) & (suffixes.concepts[parents] != terms[:, None]).all(axis=1))
    flows = suffixes.flows[parents[rows]] * walk.weights.links[entries[rows]] * walk.weights.terms[terms[rows]]
    return _Suffixes(np.column_stack([terms[rows], suffixes.concepts[parents[rows]]]), states[rows], flows)
