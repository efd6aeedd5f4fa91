"""Sum over the paths of a long or signed pattern from a start, without listing them.

A path visits no concept twice, and passes through no member of the start. It carries the flow of `walks`, which is the
product of W over its links, divided by the product of s over its linking terms.
"""

from typing import NamedTuple

import numpy as np

from .adjacency import build_start_adjacency
from .graph_view import GraphView
from .kernels import pattern_steps
from .kernels.pattern_steps import FLOW, PATH_COUNT, STATE_COUNT, Layer, StepWeights, compose_states, get_step_state
from .pattern_links import get_accepted_states
from .snapshot.triples import CsrLists, Indices, Mask, get_row_entries


class PathTotals(NamedTuple):
    """The paths from one start to each concept. Both arrays have shape (concepts,).

    Attributes:
        counts: The number of paths, as float64.
        flows: The sum of their flows, which is positive exactly where `counts` is.
    """

    counts: np.ndarray
    flows: np.ndarray


class PatternWalk:
    """Follows the pattern of one view. Threads may share it.

    Attributes:
        view: The question.
        links: Its `pattern_links`.
        weights: The factors of a path's flow.
        accepted_states: A path matches the pattern if its state has one of these bits.
    """

    def __init__(self, view: GraphView, term_weights: np.ndarray | None = None) -> None:
        """Weight paths by their flow or, if `term_weights` is given, by its product over their linking terms."""
        self.view = view
        self.links = view.pattern_links
        self.accepted_states = get_accepted_states(view.criteria)
        self._reads_link_weights = term_weights is None
        if term_weights is None:
            self.weights = StepWeights(view.weights.pair[self.links.pairs], view.weights.inverse_activity)
        else:
            self.weights = StepWeights(np.ones(len(self.links.pairs)), term_weights)

    def sum_paths(self, members: Indices) -> PathTotals:
        """Return the paths from the start made of `members`. A concept that forms a known pair with it gets 0."""
        endpoint_mask = np.ones(self.view.concept_count, bool)
        endpoint_mask[self.view.find_known_concepts(members.tolist())] = False
        layer = self.compute_layers(members, self.links.step_count, endpoint_mask)[-1]
        totals = layer.totals[:, layer.states & self.accepted_states != 0].sum(axis=1)
        counts = totals[:, PATH_COUNT] * endpoint_mask
        # Counts are exact, but the subtraction of repeated visits leaves a rounding error in a flow.
        return PathTotals(counts, np.maximum(totals[:, FLOW], np.finfo(float).tiny) * (counts > 0))

    def compute_layers(self, members: Indices, length: int, endpoint_mask: Mask) -> list[Layer]:
        """Return the layers of 1 to `length` steps from `members`. A fourth is valid only in `endpoint_mask`."""
        is_member = np.zeros(self.view.concept_count, bool)
        is_member[members] = True
        graph = (self.links, self.weights)
        layers = [self._take_first_step(members)]
        origins = []
        while len(layers) < length:
            source = layers[-1]
            origins.append(np.flatnonzero(source.totals[:, :, PATH_COUNT].any(axis=1)))
            step_states = get_step_state(self.links.distinct_states, source.length)
            target = self._create_layer(source.length + 1, compose_states(source.states[:, None], step_states))
            pattern_steps.push_step(*graph, source, origins[-1], target)
            if target.length >= 3:
                pattern_steps.subtract_round_trips(*graph, layers[-2], origins[-2], is_member, target)
            if target.length == 4:
                scratch = np.full(self.view.concept_count, -1)
                pattern_steps.correct_returns_to_first_term(
                    *graph, layers[0], origins[0], is_member, endpoint_mask, scratch, target
                )
            target.totals[members] = 0
            layers.append(target)
        return layers

    def _take_first_step(self, members: Indices) -> Layer:
        """Return the layer of one step. A merged start has one link to each concept, with its members' predicates."""
        entries = get_row_entries(self.links.indptr, members)
        states = np.zeros(self.view.concept_count, np.uint16)
        np.bitwise_or.at(states, self.links.neighbours[entries], get_step_state(self.links.states[entries], 0))
        start_links = build_start_adjacency(self.view, CsrLists.from_lists([members]), weighted=True)
        is_step = states[start_links.neighbours] != 0
        terms = start_links.neighbours[is_step]
        layer = self._create_layer(1, states[terms])
        flows = start_links.recency_weights[is_step] if self._reads_link_weights else np.ones(len(terms))
        layer.totals[terms, layer.planes[states[terms]]] = np.column_stack([np.ones(len(terms)), flows, flows])
        return layer

    def _create_layer(self, length: int, possible_states: np.ndarray) -> Layer:
        states = np.unique(possible_states[possible_states != 0]).astype(np.int64)
        planes = np.searchsorted(states, np.arange(STATE_COUNT))
        return Layer(length, states, planes, np.zeros((self.view.concept_count, len(states), 3)))
