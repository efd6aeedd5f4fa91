"""Closed discovery on the snapshot: the linking terms of a pair, and the predicates of their links.

Concepts are indices into the snapshot, and `members` are the concepts that are merged into one start.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from ..corpus.identifiers import NEGATION_PREFIX
from .adjacency import Adjacency, build_start_adjacency
from .graph_view import GraphView
from .kernels.flags import FIRST_HOP, REVERSE, SECOND_HOP, reverse_flags
from .kernels.known_filter import is_counted
from .pattern_paths import find_pattern_paths
from .pattern_walk import PatternWalk
from .resolved_question import Hop, Names
from .results import LinkingTerms
from .snapshot.triples import CsrLists, Indices, Mask, get_row_entries


class DirectedPredicate(NamedTuple):
    """One triple between two concepts, x and y.

    Attributes:
        predicate: The name of its predicate.
        is_forward: Whether x is its subject.
    """

    predicate: str
    is_forward: bool


class PathSide(NamedTuple):
    """The links between one end of a path and a linking term. Each list is sorted by descending paper count.

    Attributes:
        forward: The links by which a path from A to C crosses this side.
        backward: The links by which a path from C to A crosses this side.
        negated: Whether some paper states the negation of one of those links.
    """

    forward: list[DirectedPredicate]
    backward: list[DirectedPredicate]
    negated: bool


class PathLink(NamedTuple):
    """The triples by which one path crosses from a concept to the next.

    Attributes:
        hop: The position in the path, from 0.
        source: The concept x, which is nearer to the start.
        target: The concept y.
        papers: The paper count of each triple, in descending order. Those of a path from A to C are first.
        negated: Whether some paper states the negation of one of the triples.
    """

    hop: int
    source: int
    target: int
    papers: dict[DirectedPredicate, int]
    negated: bool

    @property
    def main_triple(self) -> DirectedPredicate:
        """The first triple. Those of all the links of a path run in one direction."""
        return next(iter(self.papers))


class PatternMatch(NamedTuple):
    """The triples by which one path matches a pattern.

    Attributes:
        links: One link for each step from the start. The triples of a link have the same sign.
        sign: The product of the links' signs, which is 0 if one has no sign.
        has_opposite_sign: Whether other triples between the same concepts fit the steps, with the opposite product.
    """

    links: list[PathLink]
    sign: int
    has_opposite_sign: bool


_PaperCounts = dict[DirectedPredicate, int]
"""The triples between two concepts, by descending paper count. The count of a triple that is not a link is 0."""


def list_roles(hop_count: int) -> str:
    """Return a letter for each concept of a path with `hop_count` hops, from 2 to 4.

    >>> list_roles(2), list_roles(3)
    ('ABC', 'ABDC')
    """
    return "ABDE"[:hop_count] + "C"


def find_linking_terms(view: GraphView, members: Sequence[int], candidates: Indices) -> Iterator[LinkingTerms]:
    """Yield the linking terms in `view` between the start made of `members` and each of `candidates`."""
    if view.criteria.has_signed_two_step_pattern:
        for pattern_paths in find_pattern_paths(view, members, candidates, 0):
            yield LinkingTerms(pattern_paths.terms[:, 0], pattern_paths.score)
        return
    start_links = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
    start_flags = np.zeros(view.concept_count, np.uint8)
    start_flags[start_links.neighbours] = start_links.flags
    start_jaccard = np.zeros(view.concept_count)
    start_jaccard[start_links.neighbours] = start_links.compute_jaccard()
    candidate_links = Adjacency(view, candidates, weighted=True)
    neighbours = candidate_links.neighbours
    scores = np.minimum(start_jaccard[neighbours], candidate_links.compute_jaccard()).round(9)
    is_linking_term = _is_path(view, start_flags[neighbours], candidate_links.flags)
    for row in range(len(candidates)):
        start, stop = candidate_links.indptr[row : row + 2]
        entries = start + np.flatnonzero(is_linking_term[start:stop])
        entries = entries[np.lexsort((neighbours[entries], -scores[entries]))]
        yield LinkingTerms(neighbours[entries], scores[entries])


def find_reachable_through(view: GraphView, members: Sequence[int], b: int) -> Mask:
    """Return a mask, of shape (concepts,), of the concepts that a path from the start reaches through `b`."""
    if view.criteria.has_signed_two_step_pattern:
        term_weights = (np.arange(view.concept_count) == b).astype(float)
        return PatternWalk(view, term_weights).sum_paths(np.array(members)).flows >= 1
    links = Adjacency(view, np.array([b]), weighted=False)
    # Swap the two directions, which gives the flags from each neighbour to b.
    flags_to_b = reverse_flags(links.flags)
    start_flags = np.bitwise_or.reduce(flags_to_b[np.isin(links.neighbours, members)])
    reachable_mask = np.zeros(view.concept_count, bool)
    reachable_mask[links.neighbours] = _is_path(view, start_flags, flags_to_b)
    return reachable_mask


def find_path_sides(
    view: GraphView, members: Sequence[int], terms: Indices, c: int
) -> Iterator[tuple[PathSide, PathSide]]:
    """Yield the sides A - b and b - C for each b in `terms`, with only the links that lie on a complete path.

    In each `DirectedPredicate`, x is A on the first side and b on the second.
    """
    criteria = view.criteria
    forward_hops, backward_hops = _list_path_hops(view, members, c, 2)
    start_sides = _count_papers_by_predicate(view, members, terms, is_start_x=True)
    candidate_sides = _count_papers_by_predicate(view, [c], terms, is_start_x=False)
    for sides in zip(start_sides, candidate_sides, strict=True):
        forward_links = _select_path_links(sides, forward_hops)
        backward_links = _select_path_links(sides, backward_hops)
        start_side, candidate_side = (
            PathSide(forward, backward, _has_negation(side, forward + backward, criteria.symmetric_predicates))
            for side, forward, backward in zip(sides, forward_links, backward_links, strict=True)
        )
        yield start_side, candidate_side


def find_path_links(view: GraphView, members: Sequence[int], terms: Sequence[int], c: int) -> list[PathLink]:
    """Return the links of the path from the start through `terms` to `c`, with only the triples of a complete path.

    They are in the order of the path. The first hop has a link from each member that can take it, best supported first.
    With a long or signed pattern, they are those of `match_pattern_path`.
    """
    if view.criteria.has_long_or_signed_pattern:
        return match_pattern_path(view, members, terms, c).links
    stops = [*terms, c]
    onward_sides = [_count_pair_papers(view, x, y) for x, y in pairwise(stops)]
    index = view.snapshot.index
    neighbours = index.neighbour[slice(*index.concept_indptr[terms[0] : terms[0] + 2])]
    member_array = np.array(members, neighbours.dtype)
    linked_members = member_array[neighbours.take(neighbours.searchsorted(member_array), mode="clip") == member_array]
    sides_by_member = {}
    for member in linked_members.tolist():
        sides_by_member[member] = [_count_pair_papers(view, member, terms[0]), *onward_sides]
    links: dict[tuple[int, int, int], PathLink] = {}
    for direction_index in range(2):
        # The best supported member is first, so that the first triples of all hops form one path.
        for member, sides in sorted(sides_by_member.items(), key=lambda item: -sum(item[1][0].values())):
            hops = _list_path_hops(view, [member], c, len(stops))[direction_index]
            steps = zip(pairwise([member, *stops]), sides, _select_path_links(sides, hops), strict=True)
            for hop, (ends, side, triples) in enumerate(steps):
                position = (hop, *ends)
                earlier_triples = list(links[position].papers) if position in links else []
                if triples:
                    links[position] = _build_link(view, position, side, earlier_triples + triples)
    return sorted(links.values(), key=lambda link: link.hop)


def find_main_links(view: GraphView, members: Sequence[int], terms: Sequence[int], c: int) -> list[PathLink]:
    """Return the first link of each hop in `find_path_links`, which takes the same arguments."""
    links = find_path_links(view, members, terms, c)
    return [links[0], *links[-len(terms) :]]


def find_joining_predicates(
    view: GraphView, members: Sequence[int], concept_indices: Indices
) -> list[list[DirectedPredicate]]:
    """Return, for each of `concept_indices`, its `find_stated_predicates` and then its `find_excluded_predicates`."""
    stated_lists = find_stated_predicates(view, members, concept_indices)
    excluded_lists = find_excluded_predicates(view, members, concept_indices)
    return [stated + excluded for stated, excluded in zip(stated_lists, excluded_lists, strict=True)]


def find_stated_predicates(
    view: GraphView, members: Sequence[int], concept_indices: Indices
) -> list[list[DirectedPredicate]]:
    """Return, for each of `concept_indices`, the visible triples that may join the start to it before the cut-off."""
    return [list(counts) for counts in _count_papers_by_predicate(view, members, concept_indices, is_start_x=True)]


def find_excluded_predicates(
    view: GraphView, members: Sequence[int], concept_indices: Indices
) -> list[list[DirectedPredicate]]:
    """Return, for each of `concept_indices`, the known triples in `view.joining_filter` that join the start to it."""
    snapshot = view.snapshot
    index = snapshot.known_index
    entries = get_row_entries(index.indptr, np.array(members))
    entries = entries[is_counted(view.joining_filter, entries) & np.isin(index.neighbour[entries], concept_indices)]
    triples_by_concept = defaultdict(list)
    for kind, concept in sorted(set(zip(index.kind[entries].tolist(), index.neighbour[entries].tolist(), strict=True))):
        predicate_index, is_reversed = divmod(kind, 2)
        triples_by_concept[concept].append(
            DirectedPredicate(snapshot.known_predicates[predicate_index], not is_reversed)
        )
    return [triples_by_concept[concept] for concept in concept_indices.tolist()]


def format_predicates(view: GraphView, triples: Sequence[DirectedPredicate]) -> str | None:
    """Return the distinct predicates of `triples` as text, or None if there are none.

    Each has an arrow that points at its object, unless it is symmetric in `view`.
    """
    labels = []
    for predicate, is_forward in triples:
        if predicate.removeprefix(NEGATION_PREFIX) in view.criteria.symmetric_predicates:
            labels.append(predicate)
        elif is_forward:
            labels.append(f"{predicate}→")
        else:
            labels.append(f"←{predicate}")
    return " ".join(dict.fromkeys(labels)) or None


def _is_path(view: GraphView, a_flags: np.ndarray, c_flags: np.ndarray) -> Mask:
    """Return whether the flags from A and from C to a linking term form a path."""
    is_forward_path = (a_flags & FIRST_HOP != 0) & (c_flags & SECOND_HOP * REVERSE != 0)
    if view.criteria.is_ordered:
        return is_forward_path
    is_backward_path = (c_flags & FIRST_HOP != 0) & (a_flags & SECOND_HOP * REVERSE != 0)
    return is_forward_path | is_backward_path


def match_pattern_path(view: GraphView, members: Sequence[int], terms: Sequence[int], c: int) -> PatternMatch:
    """Return how the path from the start through `terms` to `c` matches the pattern of `view`, which it must.

    If several choices of a member, a path direction and signs match, it has the greatest product of paper counts.
    """
    assert view.criteria.pattern is not None
    signs = dict(view.criteria.predicate_signs)
    onward_sides = [_count_pair_papers(view, x, y) for x, y in pairwise([*terms, c])]
    term_masks = view.pattern_position_masks[1:-1]
    fits_terms = [masks[range(len(terms)), terms].all() for masks in (term_masks, term_masks[::-1])]

    def split_by_sign(
        position: tuple[int, int, int], side: _PaperCounts, triples: list[DirectedPredicate]
    ) -> list[tuple[int, PathLink]]:
        triples_by_sign = defaultdict(list)
        for triple in triples:
            triples_by_sign[signs.get(triple.predicate, 0)].append(triple)
        return [(sign, _build_link(view, position, side, subset)) for sign, subset in triples_by_sign.items()]

    matches = []
    for member in members:
        if view.snapshot.index.find_pair(member, terms[0]) is None:
            continue
        sides = [_count_pair_papers(view, member, terms[0]), *onward_sides]
        positions = [(hop, *ends) for hop, ends in enumerate(pairwise([member, *terms, c]))]
        for hops in compress(_list_path_hops(view, [member], c, len(sides)), fits_terms):
            for choice in product(*map(split_by_sign, positions, sides, _select_path_links(sides, hops), strict=True)):
                link_signs, links = zip(*choice, strict=True)
                matches.append(PatternMatch(list(links), prod(link_signs), has_opposite_sign=False))
    best_match = max(
        (match for match in matches if view.criteria.pattern.sign in (None, match.sign)),
        key=lambda match: prod(sum(link.papers.values()) for link in match.links),
    )
    return best_match._replace(has_opposite_sign=any(match.sign * best_match.sign < 0 for match in matches))


def _list_path_hops(view: GraphView, members: Sequence[int], c: int, hop_count: int) -> tuple[list[Hop], list[Hop]]:
    """Return the hops of a path from the start to `c`, and those of one in reverse. Both are listed from the start.

    The hops of a direction that the question or the ends' types rule out have no predicates.
    """
    criteria = view.criteria
    start_roles = np.bitwise_or.reduce(view.roles[list(members)])
    candidate_roles = view.roles[c]
    hops = criteria.pattern_hops or [criteria.build_hop()] * hop_count
    forward_hops = [Hop((), ())] * hop_count
    backward_hops = forward_hops
    if start_roles & FIRST_HOP and candidate_roles & SECOND_HOP * REVERSE:
        forward_hops = hops
    if candidate_roles & FIRST_HOP and start_roles & SECOND_HOP * REVERSE and not criteria.is_ordered:
        backward_hops = [hop.reverse_direction() for hop in reversed(hops)]
    return forward_hops, backward_hops


def _build_link(
    view: GraphView, position: tuple[int, int, int], side: _PaperCounts, triples: list[DirectedPredicate]
) -> PathLink:
    """Return the link that has the `triples` of `side`. `position` is its hop, its source and its target."""
    papers = {triple: side[triple] for triple in triples}
    return PathLink(*position, papers, _has_negation(side, triples, view.criteria.symmetric_predicates))


def _select_path_links(sides: Sequence[_PaperCounts], hops: list[Hop]) -> list[list[DirectedPredicate]]:
    """Return the links of each of `sides` that its hop allows, or none if any side has none."""
    links = [
        [
            triple
            for triple, paper_count in side.items()
            if paper_count
            and triple.predicate in (hop.forward_predicates if triple.is_forward else hop.reverse_predicates)
        ]
        for side, hop in zip(sides, hops, strict=True)
    ]
    return links if all(links) else [[] for _ in sides]


def _has_negation(side: _PaperCounts, links: list[DirectedPredicate], symmetric_predicates: Names) -> bool:
    """Return whether `side` has the negation of one of `links`, in either direction if its predicate is symmetric."""
    for predicate, is_forward in links:
        negated_predicate = NEGATION_PREFIX + predicate
        if (negated_predicate, is_forward) in side:
            return True
        if predicate in symmetric_predicates and (negated_predicate, not is_forward) in side:
            return True
    return False


def _count_papers_by_predicate(
    view: GraphView, members: Sequence[int], concept_indices: Indices, *, is_start_x: bool
) -> list[_PaperCounts]:
    """Return, for each of `concept_indices`, its visible triples with `members` that may predate the cut-off.

    `is_start_x` tells whether the x of each `DirectedPredicate` is the member or the other concept.
    """
    snapshot = view.snapshot
    index = snapshot.index
    row_by_concept = np.full(view.concept_count, -1, np.int32)
    row_by_concept[concept_indices] = np.arange(len(concept_indices))
    entries = get_row_entries(index.concept_indptr, np.array(members))
    entries = entries[row_by_concept[index.neighbour[entries]] >= 0]
    pairs = index.pair[entries]
    triple_indices = get_row_entries(index.pair_indptr, pairs)
    neighbours = np.repeat(index.neighbour[entries], index.pair_indptr[pairs + 1] - index.pair_indptr[pairs])
    is_member_subject = snapshot.triples.object[triple_indices] == neighbours
    return _tally_papers(
        view, triple_indices, is_member_subject == is_start_x, row_by_concept[neighbours], len(concept_indices)
    )


def _count_pair_papers(view: GraphView, x: int, y: int) -> _PaperCounts:
    """Return the visible triples between the concepts `x` and `y` that may predate the cut-off."""
    triple_indices = view.snapshot.index.find_triples(x, y)
    is_forward = view.snapshot.triples.subject[triple_indices] == x
    return _tally_papers(view, triple_indices, is_forward, np.zeros_like(triple_indices), 1)[0]


def _tally_papers(
    view: GraphView, triple_indices: Indices, is_forward: Mask, rows: Indices, row_count: int
) -> list[_PaperCounts]:
    """Sum the papers of the visible `triple_indices` by row. `is_forward` and `rows` have an element for each."""
    snapshot = view.snapshot
    is_visible = snapshot.first_dates.not_before[triple_indices] < view.cutoff_day
    is_visible &= ~np.isin(triple_indices, view.hidden_triples)
    triple_indices = triple_indices[is_visible]
    counters = [Counter[DirectedPredicate]() for _ in range(row_count)]
    for row, predicate_index, is_x_subject, paper_count in zip(
        rows[is_visible].tolist(),
        snapshot.triples.predicate[triple_indices].tolist(),
        is_forward[is_visible].tolist(),
        view.count_papers(triple_indices).tolist(),
        strict=True,
    ):
        counters[row][DirectedPredicate(snapshot.predicates[predicate_index], is_x_subject)] += paper_count
    return [dict(sorted(counter.items(), key=lambda item: (-item[1], item[0]))) for counter in counters]
