"""Say in one phrase why a concept is a candidate. The candidate is the subject of the phrase.

Most of the flow of three hops usually passes through one concept. If that is b, in A - b - d - C, then b and C share
the concepts d: the candidate "resembles hydroxyurea (12 shared genes), which treats sickle cell anaemia". If it is d,
then A and d share the concepts b: it "treats thalassaemia, which resembles sickle cell anaemia (5 shared genes)".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..corpus.semantic_types import LABELS
from . import paths
from .adjacency import build_start_adjacency
from .eligible_terms import counts_every_path
from .graph_view import GraphView
from .pattern_paths import find_pattern_paths
from .phrases import describe_group_counts, describe_predicate, format_count
from .rankers.hybrid import HybridScorer
from .results import LongPaths, ThreeHopPaths
from .snapshot.triples import CsrLists, Indices
from .three_hop_paths import PairPaths, iterate_pair_paths
from .walks import StartFlows, iterate_flows

# Linking terms are easier to check, so they are the reason unless three hops give more than this share of the score.
_MIN_THREE_HOP_SHARE = 2 / 3
# A concept of the same group as the end that it shares terms with gives the clearer reason, so its flow counts more.
_SAME_GROUP_FACTOR = 3
_SINGLE_PATH_FACTOR = 0.5
# A link's predicate of the opposite sign is named too if it has this share of the papers of the main predicate.
_MIN_OPPOSITE_SHARE = 0.5
_MAX_NAMED_MEMBERS = 2
_NO_PATHS = LongPaths(np.zeros((0, 2), np.int32), np.zeros(0), 0)


class Reason(NamedTuple):
    """Why one concept is a candidate.

    Attributes:
        text: The phrase, or None if the pair has no path.
        hops: The length of the paths that `text` describes: those that carry the score.
        linking_terms: All the linking terms of two hops, the most specific first.
        long_paths: The best paths of more than two hops, after the best of those that `text` describes. There are none
            if the question has two hops.
        three_hop_share: The part of the `hybrid` score that three hops give. It is None with another ranker, without
            the score, and unless there are paths of both lengths.
    """

    text: str | None
    hops: int
    linking_terms: Indices
    long_paths: LongPaths
    three_hop_share: float | None = None


def find_reasons(
    view: GraphView, members: Sequence[int], candidates: Indices, scores: np.ndarray | None = None, top: int = 1
) -> list[Reason]:
    """Return the reason for each of `candidates`.

    Args:
        view: The question.
        members: The concepts that are merged into the start.
        candidates: Concept indices. They need not be candidates of the start.
        scores: Their scores by the question's ranker, if they are at hand. With `hybrid`, they save a walk.
        top: The maximum number of `Reason.long_paths`, or 0 for all.
    """
    if not len(candidates):
        return []
    writer = _ReasonWriter(view, members)
    if view.criteria.has_long_or_signed_pattern:
        return list(_iterate_pattern_reasons(writer, view, members, candidates, top))
    # A formula's reason lists the terms as `connect` does. Those of a walk are discounted where they are hubs.
    term_factors = np.ones(view.concept_count) if view.criteria.ranker_spec.kind == "formula" else writer.specificity
    term_lists = [
        terms.b[np.argsort(-terms.score * term_factors[terms.b], kind="stable")]
        for terms in paths.find_linking_terms(view, members, candidates)
    ]
    if view.criteria.hops == 2:
        return [
            Reason(writer.describe_linking_terms(terms, c), 2, terms, _NO_PATHS)
            for c, terms in zip(candidates.tolist(), term_lists, strict=True)
        ]
    pairs = list(iterate_pair_paths(view, members, candidates))
    is_three_hop = np.array([pair.total_count > 0 for pair in pairs])
    has_both = is_three_hop & [len(terms) > 0 for terms in term_lists]
    shares = [None] * len(candidates)
    if view.criteria.ranker_spec.kind == "formula":
        is_three_hop &= ~has_both
    elif has_both.any() and scores is not None and view.criteria.ranker_spec.kind == "walk":
        factors = _compute_score_factors(view, members)[candidates]
        three_hop_scores = np.array([pair.flows.sum() for pair in pairs]) * factors
        is_three_hop &= ~has_both | (three_hop_scores > _MIN_THREE_HOP_SHARE * scores)
        shares = [
            min(part / score, 1) if is_mixed and score else None
            for part, score, is_mixed in zip(three_hop_scores.tolist(), scores.tolist(), has_both, strict=True)
        ]
    elif has_both.any():
        is_three_hop &= compute_three_hop_shares(view, members, candidates) > _MIN_THREE_HOP_SHARE
    reasons = []
    rows = zip(candidates.tolist(), term_lists, pairs, is_three_hop, shares, strict=True)
    for c, terms, pair, is_long, share in rows:
        best_paths = pair.find_best(top)
        if is_long:
            text, main_paths = writer.describe_three_hops(pair, c)
            best_paths = best_paths.lead_with(main_paths, top)
        else:
            text = writer.describe_linking_terms(terms, c)
        reasons.append(Reason(text, 3 if is_long else 2, terms, best_paths.to_long_paths(pair.total_count), share))
    return reasons


def find_long_paths(view: GraphView, members: Sequence[int], candidates: Indices, top: int) -> list[LongPaths]:
    """Return the `top` paths of more than two hops, or all if it is 0, from the start to each of `candidates`."""
    if view.criteria.pattern:
        return list(find_pattern_paths(view, members, candidates, top))
    return [
        pair.find_best(top).to_long_paths(pair.total_count) for pair in iterate_pair_paths(view, members, candidates)
    ]


def compute_three_hop_shares(view: GraphView, members: Sequence[int], candidates: Indices) -> np.ndarray:
    """Return the part of the `hybrid` score of each of `candidates` that its paths of three hops give, from 0 to 1."""
    (flows,) = next(iterate_flows(view, CsrLists.from_lists([members])))
    three_hop = flows.three_hop[candidates]
    totals = HybridScorer(view).compute_two_hop_weight(flows) * flows.two_hop[candidates] + three_hop
    return np.divide(three_hop, totals, out=np.zeros_like(totals), where=totals > 0)


def _iterate_pattern_reasons(
    writer: _ReasonWriter, view: GraphView, members: Sequence[int], candidates: Indices, top: int
) -> Iterator[Reason]:
    """Yield the result of `find_reasons` for a long or signed pattern."""
    hops = view.criteria.hops
    path_lists = find_pattern_paths(view, members, candidates, top if hops > 2 else 0)
    for c, best_paths in zip(candidates.tolist(), path_lists, strict=True):
        text = writer.describe_pattern_paths(best_paths, c)
        if hops > 2:
            yield Reason(text, hops, candidates[:0], best_paths)
        else:
            yield Reason(text, hops, best_paths.terms[:, 0], _NO_PATHS)


def _compute_score_factors(view: GraphView, members: Sequence[int]) -> np.ndarray:
    """Return the factors by which `hybrid` multiplies each concept's flow. They depend only on the first hops."""
    links = build_start_adjacency(view, CsrLists.from_lists([members]), weighted=True)
    no_flows = np.zeros(0)
    flows = StartFlows(0, np.array(members), links.neighbours, links.recency_weights, no_flows, no_flows, no_flows)
    return HybridScorer(view).compute_factors(flows)


class _ReasonWriter:
    """Words the paths from one start.

    Attributes:
        specificity: Shape (concepts,). The inverse document frequency of each concept, by its degree. Without that
            factor, hubs such as Humans would be the reason for everything.
    """

    def __init__(self, view: GraphView, members: Sequence[int]) -> None:
        self._view = view
        self._members = members
        self.specificity = np.log((np.count_nonzero(view.degree) + 1) / np.maximum(view.degree, 1))
        self._groups = view.snapshot.groups
        self._start_groups = frozenset(self._groups[list(members)].tolist())
        self._preferences_by_groups: dict[frozenset[int], np.ndarray] = {}
        self._signs = dict(view.criteria.predicate_signs)
        self._counts_every_path = counts_every_path(view)
        self._start_name = self._describe_start()

    def describe_linking_terms(self, terms: Indices, c: int) -> str | None:
        """Describe the paths of two hops to `c` through `terms`, of which the best is first."""
        if not len(terms):
            return None
        links = paths.find_main_links(self._view, self._members, terms[:1].tolist(), c)
        if len(terms) == 1:
            return self._describe_chain(links)
        symmetric_predicates = self._view.criteria.symmetric_predicates
        if self._counts_every_path and all(link.main_triple.predicate in symmetric_predicates for link in links):
            return f"shares {self._count_groups(terms)} with {self._start_name}, above all {self._get_name(terms[0])}"
        return f"{self._describe_chain(links)} (and {format_count(len(terms) - 1, 'more linking term')})"

    def describe_three_hops(self, pair: PairPaths, c: int) -> tuple[str, ThreeHopPaths]:
        """Describe and return the paths of `pair`, to `c`, through the concept that gives the best reason."""
        first_preferences = self._get_preferences(frozenset([int(self._groups[c])]))
        last_preferences = self._get_preferences(self._start_groups)
        first_paths = pair.find_main_first_paths(first_preferences)
        last_paths = pair.find_main_last_paths(last_preferences)
        first_rating = _rate_paths(first_paths, first_preferences.item(first_paths.b[0]))
        is_first_side = first_rating >= _rate_paths(last_paths, last_preferences.item(last_paths.d[0]))
        main_paths = first_paths if is_first_side else last_paths
        b = int(main_paths.b[0])
        d = int(main_paths.d[0])
        links = paths.find_main_links(self._view, self._members, [b, d], c)
        if len(main_paths.b) == 1:
            return self._describe_chain(links), main_paths
        if is_first_side:
            likeness = self._describe_shared_terms(
                self._get_name(b), main_paths.d, is_alike=self._groups[b] == self._groups[c]
            )
            return f"{likeness}, which {self._describe_link(links[0])}", main_paths
        likeness = self._describe_shared_terms(
            self._start_name, main_paths.b, is_alike=self._groups[d] in self._start_groups
        )
        return f"{self._describe_link(links[-1])}, which {likeness}", main_paths

    def describe_pattern_paths(self, best_paths: LongPaths, c: int) -> str | None:
        """Describe the first of `best_paths`, which match a long or signed pattern and end at `c`."""
        if not best_paths.total_count:
            return None
        match = paths.match_pattern_path(self._view, self._members, best_paths.terms[0].tolist(), c)
        notes = ["these concepts also have links of the opposite sign"] if match.has_opposite_sign else []
        if best_paths.total_count > 1:
            notes.append(f"and {format_count(best_paths.total_count - 1, 'more path')}")
        chain = self._describe_chain(match.links)
        return f"{chain} ({'; '.join(notes)})" if notes else chain

    def _describe_start(self) -> str:
        if len(self._members) > _MAX_NAMED_MEMBERS:
            return "the starting concepts"
        return " or ".join(map(self._get_name, self._members))

    def _get_preferences(self, end_groups: frozenset[int]) -> np.ndarray:
        """Return each concept's factor for its flow, as the one that shares terms with an end of `end_groups`."""
        if end_groups not in self._preferences_by_groups:
            group_factors = np.where(np.isin(self._groups, list(end_groups)), _SAME_GROUP_FACTOR, 1)
            self._preferences_by_groups[end_groups] = self.specificity * group_factors
        return self._preferences_by_groups[end_groups]

    def _describe_chain(self, links: list[paths.PathLink]) -> str:
        return ", which ".join(map(self._describe_link, reversed(links)))

    def _describe_link(self, link: paths.PathLink) -> str:
        """Return what the target of `link` does to its source, with the source's name."""
        (main_triple, main_count), *other_triples = link.papers.items()
        text = f"{self._describe_triple(main_triple)} {self._get_name(link.source)}"
        main_sign = self._signs.get(main_triple.predicate, 0)
        for triple, paper_count in other_triples:
            if main_sign * self._signs.get(triple.predicate, 0) < 0 and paper_count >= _MIN_OPPOSITE_SHARE * main_count:
                return f"{text} (but also {self._describe_triple(triple)} it)"
        return text

    def _describe_triple(self, triple: paths.DirectedPredicate) -> str:
        is_symmetric = triple.predicate in self._view.criteria.symmetric_predicates
        return describe_predicate(triple.predicate, is_subject=not triple.is_forward, is_symmetric=is_symmetric)

    def _describe_shared_terms(self, name: str, terms: Indices, *, is_alike: bool) -> str:
        """Return how a concept relates to the one called `name`, given the `terms` that lie between them."""
        if is_alike and self._counts_every_path:
            return f"resembles {name} ({self._count_groups(terms, 'shared')})"
        if is_alike and self._view.criteria.is_symmetric:
            return f"resembles {name} (linked through {self._count_groups(terms)})"
        if self._counts_every_path:
            return f"shares {self._count_groups(terms)} with {name}"
        return f"is linked through {self._count_groups(terms)} to {name}"

    def _count_groups(self, terms: Indices, adjective: str = "") -> str:
        return describe_group_counts([LABELS[group] for group in self._groups[terms].tolist()], adjective)

    def _get_name(self, concept_index: int) -> str:
        return self._view.snapshot.concepts["name"][concept_index].as_py()


def _rate_paths(main_paths: ThreeHopPaths, preference: float) -> float:
    """Return how good a reason the paths through one concept make, given the `preference` for that concept."""
    return round(main_paths.score.sum() * preference * (_SINGLE_PATH_FACTOR if len(main_paths.b) == 1 else 1), 9)
