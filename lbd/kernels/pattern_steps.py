"""The steps of a walk along a pattern, and the corrections that leave only paths that visit no concept twice.

A state is a set of four bits, one for each combination of a path direction and a sign. The state of a link tells how it
can serve as one step, and the state of a path how some choice of its links' predicates matches the pattern so far. A
sequence of concepts has exactly one state, so it counts once, however many choices match. If the pattern requires no
sign, every link is positive.
"""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel

FORWARD_POSITIVE = 1
FORWARD_NEGATIVE = 2
FORWARD_STATES = FORWARD_POSITIVE + FORWARD_NEGATIVE
"""The bits of the paths on which the start is the pattern's A."""
BACKWARD_FACTOR = 4
"""The factor that gives the same bits for the paths on which the start is the pattern's C."""
EMPTY_PATH_STATE = FORWARD_POSITIVE * (1 + BACKWARD_FACTOR)
STATE_BITS = 4
STATE_COUNT = 2**STATE_BITS

# The columns of `Layer.totals`.
PATH_COUNT = 0
FLOW = 1
MAX_FLOW = 2


class PatternLinks(NamedTuple):
    """The neighbours y of each concept x whose links fit some step of a pattern. Every entry has a reverse entry.

    Attributes:
        step_count: The length of the pattern.
        indptr: Shape (concepts + 1,). The range of each concept's entries.
        neighbours: Shape (entries,). The concept y, ascending within a range.
        pairs: Shape (entries,). The pair index.
        states: Shape (entries,), uint16. The state of the hop from x to y as each step from the start, the first step
            in the lowest bits. `get_step_state` reads it.
        distinct_states: The distinct values in `states`.
    """

    step_count: int
    indptr: np.ndarray
    neighbours: np.ndarray
    pairs: np.ndarray
    states: np.ndarray
    distinct_states: np.ndarray


class StepWeights(NamedTuple):
    """The factors of a path's flow.

    Attributes:
        links: Shape (entries,). The factor of each entry of `PatternLinks`.
        terms: Shape (concepts,). The factor of each concept that a path passes through.
    """

    links: np.ndarray
    terms: np.ndarray


class Layer(NamedTuple):
    """The totals of the paths of one length from one start, by their last concept and their state.

    Attributes:
        length: The number of steps taken.
        states: Shape (planes,). The states that such a path can have, ascending and without 0.
        planes: Shape (STATE_COUNT,). The index in `states` of each of them.
        totals: Shape (concepts, planes, 3). The number of paths, the sum of their flows, and an upper bound of the
            flow of one. A flow lacks the factor of its last concept.
    """

    length: int
    states: np.ndarray
    planes: np.ndarray
    totals: np.ndarray


@compile_inline
def get_step_state[T: (int, np.ndarray)](link_states: T, step: int) -> T:
    """Return the state in `link_states`, from `PatternLinks.states`, of the zero-based `step`."""
    return link_states >> STATE_BITS * step & STATE_COUNT - 1


@compile_inline
def reverse_state[T: (int, np.ndarray)](state: T) -> T:
    """Swap the path directions in `state`, which gives the state of the same path from its other end."""
    return state // BACKWARD_FACTOR | (state & FORWARD_STATES) * BACKWARD_FACTOR


@compile_inline
def compose_states[T: (int, np.ndarray)](first: T, second: T) -> T:
    """Return the state of two consecutive parts of a path: in each path direction, the products of their signs.

    >>> compose_states(FORWARD_NEGATIVE, FORWARD_NEGATIVE + FORWARD_NEGATIVE * BACKWARD_FACTOR) == FORWARD_POSITIVE
    True
    """
    positive = (first & second | (first & second) >> 1) & EMPTY_PATH_STATE
    negative = (first & second >> 1 | first >> 1 & second) & EMPTY_PATH_STATE
    return positive | negative << 1


@compile_inline
def _get_outward_state(links: PatternLinks, entry: int, step: int) -> int:
    """Return the state of the hop along `entry` as `step`."""
    return get_step_state(np.int64(links.states[entry]), step)  # type: ignore


@compile_inline
def _get_return_state(links: PatternLinks, entry: int, step: int) -> int:
    """Return the state of the hop from y back to x as `step`, where `entry` leads from x to y."""
    return reverse_state(_get_outward_state(links, entry, links.step_count - 1 - step))


@compile_inline
def _add_extensions(source: Layer, origin: int, state: int, factor: float, sign: int, target: Layer, end: int) -> None:
    """Add to `target`, or subtract if `sign` is -1, the paths to `origin` extended by a part that finishes at `end`."""
    for plane in range(len(source.states)):
        path_state = compose_states(source.states[plane], state)
        if path_state and source.totals[origin, plane, PATH_COUNT]:
            totals = target.totals[end, target.planes[path_state]]
            totals[PATH_COUNT] += sign * source.totals[origin, plane, PATH_COUNT]
            totals[FLOW] += sign * factor * source.totals[origin, plane, FLOW]
            totals[MAX_FLOW] = max(totals[MAX_FLOW], sign * factor * source.totals[origin, plane, MAX_FLOW])


@compile_kernel
def push_step(links: PatternLinks, weights: StepWeights, source: Layer, origins: np.ndarray, target: Layer) -> None:
    """Add to `target` the paths of `source` extended by one step. `origins` are the concepts at which they end."""
    for x in origins:
        for entry in range(links.indptr[x], links.indptr[x + 1]):
            state = _get_outward_state(links, entry, source.length)
            if state:
                factor = weights.terms[x] * weights.links[entry]
                _add_extensions(source, x, state, factor, 1, target, links.neighbours[entry])


@compile_kernel
def subtract_round_trips(
    links: PatternLinks, weights: StepWeights, source: Layer, origins: np.ndarray, is_member: np.ndarray, target: Layer
) -> None:
    """Subtract from `target` the paths of `source` extended by x - y - x, for each x in `origins`.

    `is_member` has shape (concepts,), and marks the concepts of the start, which are no y.
    """
    for x in origins:
        for entry in range(links.indptr[x], links.indptr[x + 1]):
            outward_state = _get_outward_state(links, entry, source.length)
            state = compose_states(outward_state, _get_return_state(links, entry, source.length + 1))
            y = links.neighbours[entry]
            if state and not is_member[y]:
                factor = weights.terms[x] * weights.terms[y] * weights.links[entry] ** 2
                _add_extensions(source, x, state, factor, -1, target, x)


@compile_kernel
def correct_returns_to_first_term(
    links: PatternLinks,
    weights: StepWeights,
    first: Layer,
    origins: np.ndarray,
    is_member: np.ndarray,
    is_endpoint: np.ndarray,
    closing_entries: np.ndarray,
    fourth: Layer,
) -> None:
    """Complete the layer `fourth`, from which the round trips of the second layer have been subtracted.

    The walks A - b - d - e - b are subtracted. The walks A - b - d - b - d are added, since they were subtracted as
    round trips although the third layer no longer had their prefix.

    Args:
        links: The pattern's links.
        weights: The factors of a flow.
        first: The layer of one step.
        origins: The concepts b at which its paths end.
        is_member: Shape (concepts,). Whether each concept is in the start.
        is_endpoint: Shape (concepts,). Whether the totals of each concept in `fourth` are needed.
        closing_entries: Scratch, with shape (concepts,). It is -1 before and after the call.
        fourth: The layer of four steps, which is updated in place.
    """
    for b in origins:
        entries = range(links.indptr[b], links.indptr[b + 1])
        has_closing_link = False
        for entry in entries:
            if is_endpoint[b] and _get_return_state(links, entry, 3) and not is_member[links.neighbours[entry]]:
                closing_entries[links.neighbours[entry]] = entry
                has_closing_link = True
        for entry in entries:
            d = links.neighbours[entry]
            second_state = _get_outward_state(links, entry, 1)
            if not second_state or is_member[d]:
                continue
            factor = weights.terms[b] * weights.links[entry] * weights.terms[d]
            state = compose_states(_get_return_state(links, entry, 2), _get_outward_state(links, entry, 3))
            repeated_factor = factor * weights.terms[b] * weights.links[entry] ** 2
            _add_extensions(first, b, compose_states(second_state, state), repeated_factor, 1, fourth, d)
            if not has_closing_link:
                continue
            for third_entry in range(links.indptr[d], links.indptr[d + 1]):
                e = links.neighbours[third_entry]
                closing_entry = closing_entries[e]
                if closing_entry >= 0:
                    state = compose_states(second_state, _get_outward_state(links, third_entry, 2))
                    state = compose_states(state, _get_return_state(links, closing_entry, 3))
                    cycle_factor = factor * weights.links[third_entry] * weights.terms[e] * weights.links[closing_entry]
                    _add_extensions(first, b, state, cycle_factor, -1, fourth, b)
        for entry in entries:
            closing_entries[links.neighbours[entry]] = -1
