"""Select the paths from a start to some candidates, and tabulate them as nodes and links."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..corpus.identifiers import NEGATION_PREFIX
from . import paths
from .concept_lookup import take_column
from .graph_view import GraphView
from .link_support import LinkSupport, compute_link_support
from .paths import DirectedPredicate
from .reasons import Reason, find_long_paths, find_reasons
from .results import Candidates, LinkingTerms, LongPaths
from .snapshot.triples import Indices

_TERMS_PER_EXPANSION = 5
_CANDIDATES_PER_EXPANSION = 3
_DEFAULT_LONG_PATH_COUNT = 20


class SelectedPaths(NamedTuple):
    """The paths to one candidate.

    Attributes:
        terms: The selected linking terms.
        total_term_count: The number of its linking terms, selected or not.
        long_paths: The selected paths of more than two hops. There are none if linking terms carry its score.
    """

    terms: LinkingTerms
    total_term_count: int
    long_paths: LongPaths


def select_paths(
    view: GraphView,
    members: Sequence[int],
    candidates: Sequence[int],
    top: int,
    get_ranking: Callable[[], Candidates],
    *,
    expanded_candidates: Sequence[int] = (),
    expanded_terms: Sequence[int] = (),
    excluded: Sequence[int] = (),
) -> dict[int, SelectedPaths]:
    """Select the best linking terms of each candidate, and its best longer paths if those carry its score.

    Concepts are indices into the snapshot. Linking terms are in the order of the candidate's reason, so that a picture
    shows the terms that the reason names.

    Args:
        view: The question.
        members: The concepts that are merged into the start.
        candidates: The candidates to reach.
        top: The number of linking terms per candidate, or 0 for all. It also limits the longer paths, where 0 gives 20.
        get_ranking: Returns all the candidates of the start, best first.
        expanded_candidates: Each occurrence of a candidate adds five linking terms to it.
        expanded_terms: Each occurrence of a linking term adds three candidates that are reached through it.
        excluded: Candidates and linking terms to skip in favour of the next best.

    Returns:
        The paths by candidate: first `candidates`, then those that `expanded_terms` added.
    """
    term_limits = {c: top for c in candidates if c not in excluded}
    required_terms = _find_candidates_through(
        view, members, get_ranking, Counter(expanded_terms), [*term_limits, *excluded]
    )
    for c in required_terms:
        term_limits.setdefault(c, 0)
    limits = {c: limit + _TERMS_PER_EXPANSION * expanded_candidates.count(c) for c, limit in term_limits.items()}
    selected_candidates = np.array([*limits], np.int64)
    all_terms = paths.find_linking_terms(view, members, selected_candidates)
    path_limits = limits if top else dict.fromkeys(limits, _DEFAULT_LONG_PATH_COUNT)
    scores = _get_scores(get_ranking(), selected_candidates) if view.criteria.ranker_spec.kind == "walk" else None
    reasons = find_reasons(view, members, selected_candidates, scores, top=max([1, *path_limits.values()]))
    all_long_paths = _select_long_paths(view, members, path_limits, reasons, excluded)
    selection = {}
    for (c, limit), scored_terms, reason, long_paths in zip(
        limits.items(), all_terms, reasons, all_long_paths, strict=True
    ):
        order = pd.Index(scored_terms.b).get_indexer(pd.Index(reason.linking_terms))
        terms = LinkingTerms(scored_terms.b[order], scored_terms.score[order])
        is_allowed = ~np.isin(terms.b, excluded)
        is_within_limit = np.cumsum(is_allowed) <= (limit if top else len(terms.b))
        is_selected = is_allowed & (is_within_limit | np.isin(terms.b, required_terms.get(c, [])))
        selected_terms = LinkingTerms(terms.b[is_selected], terms.score[is_selected])
        selection[c] = SelectedPaths(selected_terms, len(terms.b), long_paths)
    return selection


def build_node_frame(view: GraphView, members: Sequence[int], selection: Mapping[int, SelectedPaths]) -> pd.DataFrame:
    """Return the nodes of `selection` and `members`.

    The columns are role, score, linking_terms, shown, long_paths, shown_paths, id, name and group.
    """
    best_scores: dict[int, float] = {}
    for terms, _, _ in selection.values():
        for b, score in zip(terms.b.tolist(), terms.score.tolist(), strict=True):
            best_scores[b] = max(score, best_scores.get(b, 0))
    scores_by_node: dict[tuple[str, int], float | None] = {("B", b): score for b, score in best_scores.items()}
    for _, _, long_paths in selection.values():
        for role, terms in zip(paths.list_roles(view.criteria.hops)[1:-1], long_paths.terms.T, strict=False):
            for term in terms.tolist():
                scores_by_node.setdefault((role, term), None)
    count_columns = ["linking_terms", "shown", "long_paths", "shown_paths"]
    no_counts = [None] * len(count_columns)
    rows = [
        *(("A", a, None, *no_counts) for a in members),
        *((*node, score, *no_counts) for node, score in scores_by_node.items()),
        *(
            ("C", c, None, total_term_count, len(terms.b), long_paths.total_count, len(long_paths.terms))
            for c, (terms, total_term_count, long_paths) in selection.items()
        ),
    ]
    nodes = pd.DataFrame(rows, columns=["role", "concept_index", "score", *count_columns])
    concept_indices = nodes.pop("concept_index").to_numpy()
    snapshot = view.snapshot
    nodes = nodes.assign(
        id=take_column(snapshot.concepts, "id", concept_indices),
        name=take_column(snapshot.concepts, "name", concept_indices),
        group=snapshot.get_group_names(concept_indices).to_pandas(),
    )
    return nodes.astype({"score": float, **dict.fromkeys(count_columns, "Int64")})


def build_link_frame(view: GraphView, members: Sequence[int], selection: Mapping[int, SelectedPaths]) -> pd.DataFrame:
    """Return the links of `selection`, from the start `members`.

    The columns are side, source, target, predicates, relations, negated, sign, has_opposite_sign, and the fields of
    `LinkSupport`.
    """
    predicates_by_link: dict[tuple[str, int, int], list[DirectedPredicate]] = {}
    negated_links = set()
    for c, (terms, _, long_paths) in selection.items():
        for path_terms in [*terms.b[:, None].tolist(), *long_paths.terms.tolist()]:
            roles = paths.list_roles(len(path_terms) + 1)
            for link in paths.find_path_links(view, members, path_terms, c):
                key = (roles[link.hop : link.hop + 2], link.source, link.target)
                predicates_by_link.setdefault(key, []).extend(link.papers)
                if link.negated:
                    negated_links.add(key)
    ids = view.snapshot.concepts["id"]
    signs = dict(view.criteria.predicate_signs)
    rows = [
        (
            side_name,
            str(ids[source]),
            str(ids[target]),
            paths.format_predicates(view, predicates),
            list_relations(predicates, view.criteria.symmetric_predicates),
            (side_name, source, target) in negated_links,
            *_compute_link_sign(predicates, signs),
            *compute_link_support(view, source, target, predicates),
        )
        for (side_name, source, target), predicates in predicates_by_link.items()
    ]
    columns = [
        "side",
        "source",
        "target",
        "predicates",
        "relations",
        "negated",
        "sign",
        "has_opposite_sign",
        *LinkSupport._fields,
    ]
    return pd.DataFrame(rows, columns=columns)


def build_long_path_frame(view: GraphView, selection: Mapping[int, SelectedPaths]) -> pd.DataFrame:
    """Return the paths in `selection` that have more than two hops: candidate, score, and the ids of their terms."""
    ids = view.snapshot.concepts["id"]
    rows = [
        (str(ids[c]), score, ids.take(terms).to_pylist())
        for c, (_, _, long_paths) in selection.items()
        for terms, score in zip(long_paths.terms, long_paths.score.tolist(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["candidate", "score", "terms"])


def list_relations(
    predicates: Iterable[DirectedPredicate], symmetric_predicates: Sequence[str]
) -> list[dict[str, str]]:
    """Return the structured form of `paths.format_predicates`: an entry for each of its words, in the same order.

    Args:
        predicates: The triples between a source and a target.
        symmetric_predicates: The predicates that have no direction.

    Returns:
        Dicts with `predicate` and `direction`: "forward" if the source is the subject, "backward" if the target is, and
        "both" for a symmetric predicate or its negation.
    """
    relations = []
    for predicate, is_forward in predicates:
        if predicate.removeprefix(NEGATION_PREFIX) in symmetric_predicates:
            direction = "both"
        elif is_forward:
            direction = "forward"
        else:
            direction = "backward"
        relation = {"predicate": predicate, "direction": direction}
        if relation not in relations:
            relations.append(relation)
    return relations


def _compute_link_sign(triples: Sequence[DirectedPredicate], signs: Mapping[str, int]) -> tuple[int, bool]:
    """Return the sign of the first of `triples`, and whether another in the same direction has the opposite sign."""
    main_sign = signs.get(triples[0].predicate, 0)
    parallel_signs = (
        signs.get(triple.predicate, 0) for triple in triples if triple.is_forward == triples[0].is_forward
    )
    return main_sign, any(main_sign * sign < 0 for sign in parallel_signs)


def _get_scores(ranking: Candidates, candidates: Indices) -> np.ndarray | None:
    """Return the score in `ranking` of each of `candidates`, or None if one of them is not in it."""
    rows = np.flatnonzero(np.isin(ranking.c, candidates))
    if len(rows) < len(candidates):
        return None
    return ranking.score[rows[pd.Index(ranking.c[rows]).get_indexer(pd.Index(candidates))]]


def _select_long_paths(
    view: GraphView,
    members: Sequence[int],
    limits: Mapping[int, int],
    reasons: Sequence[Reason],
    excluded: Sequence[int],
) -> list[LongPaths]:
    """Return, for each candidate in `limits`, that many of its best long paths that avoid the terms `excluded`."""
    candidates = np.array([*limits], np.int64)
    top = max([1, *limits.values()])
    allowed_paths = [reason.long_paths for reason in reasons]
    if any(np.isin(long_paths.terms, excluded).any() for long_paths in allowed_paths):
        excluded_ids = (*(view.criteria.exclude_via or ()), *take_column(view.snapshot.concepts, "id", excluded))
        allowed_paths = find_long_paths(view.replace_criteria(exclude_via=excluded_ids), members, candidates, top)
    selections = []
    for limit, reason, (terms, scores, _) in zip(limits.values(), reasons, allowed_paths, strict=True):
        rows = slice(limit if reason.hops > 2 else 0)
        selections.append(LongPaths(terms[rows], scores[rows], reason.long_paths.total_count))
    return selections


def _find_candidates_through(
    view: GraphView,
    members: Sequence[int],
    get_ranking: Callable[[], Candidates],
    expansion_counts: Counter[int],
    skipped: list[int],
) -> dict[int, list[int]]:
    """Return the best candidates, other than `skipped`, of each expanded term, each with the terms that selected it."""
    terms_by_candidate: dict[int, list[int]] = {}
    if not expansion_counts:
        return terms_by_candidate
    ranking = get_ranking().c
    for b, expansion_count in expansion_counts.items():
        reachable = ranking[paths.find_reachable_through(view, members, b)[ranking] & ~np.isin(ranking, skipped)]
        for c in reachable[: _CANDIDATES_PER_EXPANSION * expansion_count].tolist():
            terms_by_candidate.setdefault(c, []).append(b)
    return terms_by_candidate
