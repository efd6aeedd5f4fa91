"""Select the links that fit the steps of a pattern. `kernels.pattern_steps` defines their states."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
lazy from scipy.sparse import coo_array

from .kernels.pattern_steps import (
    BACKWARD_FACTOR,
    FORWARD_NEGATIVE,
    FORWARD_POSITIVE,
    FORWARD_STATES,
    STATE_BITS,
    PatternLinks,
)
from .resolved_question import ResolvedQuestion
from .snapshot.model import Snapshot
from .snapshot.triples import Indices, Mask

_STATE_BY_SIGN = {1: FORWARD_POSITIVE, -1: FORWARD_NEGATIVE}
# Bounds the size of temporary arrays.
_PAIRS_PER_CHUNK = 1_000_000


def build_pattern_links(
    snapshot: Snapshot, criteria: ResolvedQuestion, position_masks: Mask, count_papers: Callable[[Indices], np.ndarray]
) -> PatternLinks:
    """Return the links of `snapshot` that fit a step of the pattern of `criteria`.

    Args:
        snapshot: The graph.
        criteria: The question.
        position_masks: Shape (steps + 1, concepts). Whether each concept may stand at each position, from A to C.
        count_papers: Returns the paper count of each given triple, which is 0 if it is not a link.
    """
    index = snapshot.index
    step_count = len(position_masks) - 1
    states_by_kind = _build_states_by_kind(snapshot.predicates, criteria)
    source_states = _pack_steps(position_masks[:-1] * np.uint16(FORWARD_STATES))
    target_states = _pack_steps(position_masks[1:] * np.uint16(FORWARD_STATES))
    # The forward states of each pair: row 0 from its low concept, and row 1 from its high concept.
    pair_states = np.zeros((2, len(index.low)), np.uint16)
    for first, stop in pairwise([*range(0, len(index.low), _PAIRS_PER_CHUNK), len(index.low)]):
        indptr = index.pair_indptr[first : stop + 1]
        triple_states = states_by_kind.take(index.kind[indptr[0] : indptr[-1]], axis=1)
        fitting_triples = np.flatnonzero(triple_states[0] | triple_states[1])
        triple_states[:, fitting_triples[count_papers(indptr[0] + fitting_triples) == 0]] = 0
        ends = np.array([index.low[first:stop], index.high[first:stop]])
        pair_states[:, first:stop] = np.bitwise_or.reduceat(triple_states, indptr[:-1] - indptr[0], axis=1)
        pair_states[:, first:stop] &= source_states[ends] & target_states[ends[::-1]]

    pairs = np.flatnonzero(pair_states[0] | pair_states[1]).astype(np.int32)
    forward_states = pair_states[:, pairs]
    states = (forward_states | _convert_to_backward(forward_states[::-1], step_count)).ravel()
    ends = np.array([index.low[pairs], index.high[pairs]])
    shape = (len(snapshot.concepts), len(snapshot.concepts))
    matrix = coo_array((np.arange(len(states), dtype=np.int32), (ends.ravel(), ends[::-1].ravel())), shape).tocsr()
    return PatternLinks(
        step_count,
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        np.tile(pairs, 2)[matrix.data],
        states[matrix.data],
        np.flatnonzero(np.bincount(states)),
    )


def get_accepted_states(criteria: ResolvedQuestion) -> int:
    """Return the bits of which the state of a whole path must have one, to match the pattern of `criteria`."""
    assert criteria.pattern is not None
    forward_state = _STATE_BY_SIGN[criteria.pattern.sign or 1]
    return forward_state if criteria.is_ordered else forward_state * (1 + BACKWARD_FACTOR)


def _build_states_by_kind(predicates: list[str], criteria: ResolvedQuestion) -> np.ndarray:
    """Return the forward states of each `PairIndex.kind`, from the low and from the high concept: shape (2, kinds)."""
    predicate_states = {name: _STATE_BY_SIGN[sign] for name, sign in criteria.step_signs.items()}
    step_states = [
        [
            [predicate_states.get(name, 0) if name in hop_predicates else 0 for name in predicates]
            for hop_predicates in hop
        ]
        for hop in criteria.pattern_hops
    ]
    from_subject, from_object = _pack_steps(np.array(step_states, np.uint16))
    return np.array(
        [np.column_stack(sides).ravel() for sides in [(from_subject, from_object), (from_object, from_subject)]]
    )


def _pack_steps(step_states: np.ndarray) -> np.ndarray:
    """Combine uint16 states, whose first axis is the step, into the layout of `PatternLinks.states`."""
    return np.bitwise_or.reduce([states << STATE_BITS * step for step, states in enumerate(step_states)])


def _convert_to_backward(forward_states: np.ndarray, step_count: int) -> np.ndarray:
    """Return the backward states from y to x, given the forward states from x to y. The steps are in reverse order."""
    step_states = [forward_states >> STATE_BITS * step & FORWARD_STATES for step in reversed(range(step_count))]
    return _pack_steps(np.array(step_states)) * np.uint16(BACKWARD_FACTOR)
