"""The publication history of each linked pair, and the weights that the learned ranker's walks derive from it.

The inline functions also take arrays in place of numbers, when they are called from Python.
"""

from typing import Any, NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import FirstDates, PairIndex
from ..snapshot.triples import CsrLists
from .flags import BOTH_DIRECTIONS, LINK
from .link_filter import LinkFilter, count_link_papers
from .prefetch import prefetch_row

RECENT_EXPONENT = 3
LATEST_EXPONENT = 10
"""A recency weight is a time from 0 to 1 raised to one of these exponents. The higher one decays faster."""

RECENCY_SMOOTHING = 1e-3
"""Added to the sums of recency in denominators."""


class LinkHistory(NamedTuple):
    """Statistics of the links of a pair of concepts.

    Attributes:
        papers: The sum of the links' paper counts.
        recent: The same sum, with each paper weighted by its recency with RECENT_EXPONENT.
        latest: The same with LATEST_EXPONENT.
        first_time: The time of the earliest paper, on the `PublicationTimeline`.
        last_time: The time of the latest paper.
        importance: The highest importance, from 0 to 1.
        signed: The sum of the links' paper counts, each multiplied by the sign of its predicate.
    """

    papers: Any
    recent: Any
    latest: Any
    first_time: Any
    last_time: Any
    importance: Any
    signed: Any


class LinkAmounts(NamedTuple):
    """The quantities of a pair that can be summed over the links of a concept; see `compute_link_amounts`."""

    links: Any
    new: Any
    newest: Any
    alive: Any
    papers: Any
    recent: Any
    latest: Any
    importance: Any
    signed: Any


class Walks(NamedTuple):
    """For each walk, the weight of a directed link as a first hop and as a later hop."""

    terms_any: Any
    specific_share: Any
    specific_even: Any
    strong_walk: Any
    strong_cosine: Any
    recent_walk: Any
    recent_cosine: Any
    recent_alive: Any
    recent_new: Any
    recent_latest: Any
    important_links: Any
    lowering: Any
    raising: Any


class StatementValues(NamedTuple):
    """What a statement adds to the history of its pair.

    Attributes:
        first_day: The day number of the first row of `by_day`. Its last row serves undated papers.
        by_day: Shape (days, 3). The time of a paper, and its recency with each of the two exponents.
        predicates: Shape (triples,). `Triples.predicate`.
        signs: Shape (predicates,). The sign of each predicate, or 0.
        with_importance: Whether to read the statements' scores.
    """

    first_day: int
    by_day: np.ndarray
    predicates: np.ndarray
    signs: np.ndarray
    with_importance: bool


@compile_inline
def compute_link_amounts(history: LinkHistory) -> LinkAmounts:
    """Return the amounts of a pair with `history`."""
    return LinkAmounts(
        links=history.papers**0,
        new=history.first_time**RECENT_EXPONENT,
        newest=history.first_time**LATEST_EXPONENT,
        alive=history.last_time**RECENT_EXPONENT,
        papers=history.papers,
        recent=history.recent,
        latest=history.latest,
        importance=history.importance,
        signed=history.signed,
    )


@compile_inline
def compute_walk_weights(link: LinkAmounts, source: LinkAmounts, target: LinkAmounts) -> Walks:
    """Return the weights of a directed link.

    Args:
        link: The amounts of the link.
        source: The sums of those amounts over all links of its source concept.
        target: The same for its target concept.
    """
    one = link.links
    transition = link.papers / source.papers
    recent_transition = link.recent / (source.recent + RECENCY_SMOOTHING)
    latest_transition = link.latest / (source.latest + RECENCY_SMOOTHING)
    cosine = link.papers / np.sqrt(source.papers * target.papers)
    recent_cosine = link.recent / np.sqrt(source.recent * target.recent + RECENCY_SMOOTHING)
    degree_normalized = one / np.sqrt(source.links * target.links)
    sign = link.signed / link.papers
    lowering = degree_normalized * np.maximum(-sign, 0)
    raising = degree_normalized * np.maximum(sign, 0)
    return Walks(
        terms_any=(one, one),
        specific_share=(one, one / source.links),
        specific_even=(degree_normalized, degree_normalized),
        strong_walk=(transition, transition),
        strong_cosine=(cosine, cosine),
        recent_walk=(recent_transition, recent_transition),
        recent_cosine=(recent_cosine, recent_cosine),
        recent_alive=(link.alive, link.alive * (1 / np.sqrt(source.links))),
        recent_new=(link.new, link.new * (1 / np.sqrt(source.links))),
        recent_latest=(np.sqrt(link.latest), np.sqrt(latest_transition)),
        important_links=(link.importance, link.importance * (1 / np.log1p(source.links))),
        lowering=(lowering, lowering),
        raising=(raising, raising),
    )


@compile_inline
def _read_history(row: np.ndarray) -> LinkHistory:
    # Multiplying by 1.0 widens to float64.
    return LinkHistory(row[0] * 1.0, row[1] * 1.0, row[2] * 1.0, row[3] * 1.0, row[4] * 1.0, row[5] * 1.0, row[6] * 1.0)


@compile_inline
def _read_amounts(row: np.ndarray) -> LinkAmounts:
    return LinkAmounts(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])


@compile_kernel
def summarize_pairs(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    flags: np.ndarray,
    values: StatementValues,
    pair_range: tuple[int, int],
    histories: np.ndarray,
    is_link: np.ndarray,
) -> None:
    """Compute the history of each linked pair in `pair_range`.

    Args:
        index: The snapshot's index.
        first_dates: The snapshot's first dates.
        filters: The question's filters.
        flags: Shape (pairs,). The result of `flag_pairs`.
        values: What each statement adds.
        pair_range: The first pair and the one after the last.
        histories: Output with a row for each pair, and a column for each field of `LinkHistory`.
        is_link: Output with shape (triples,), all False before. Whether the triple is a link.
    """
    last_offset = len(values.by_day) - 1
    for pair in range(np.uint64(pair_range[0]), np.uint64(pair_range[1])):
        if flags[pair] & LINK * BOTH_DIRECTIONS == 0:
            continue
        papers = recent = latest = last_time = importance = signed = 0.0
        first_time = 1.0
        for triple in range(np.uint64(index.pair_indptr[pair]), np.uint64(index.pair_indptr[pair + np.uint64(1)])):
            paper_count = count_link_papers(index, first_dates, filters, triple)
            is_link[triple] = paper_count > 0
            papers += paper_count
            signed += paper_count * values.signs[values.predicates[triple]]
            first = index.triple_indptr[triple]
            for statement in range(np.uint64(first), np.uint64(first + paper_count)):
                day_values = values.by_day[np.uint64(min(filters.last_day[statement] - values.first_day, last_offset))]
                first_time = min(first_time, day_values[0])
                last_time = max(last_time, day_values[0])
                recent += day_values[1]
                latest += day_values[2]
                if values.with_importance:
                    importance = max(importance, filters.importance[statement] * 1.0)
        history = LinkHistory(papers, recent, latest, first_time, last_time, importance / 100, signed)
        for column in range(len(history)):
            histories[pair, column] = history[column]


@compile_kernel
def sum_link_amounts(
    indptr: np.ndarray,
    pairs: np.ndarray,
    histories: np.ndarray,
    rows: tuple[int, int],
    totals: np.ndarray,
    time_ranges: np.ndarray,
) -> None:
    """Sum the amounts of the links of each concept in the range `rows`.

    Args:
        indptr: Shape (concepts + 1,). The range of each concept's entries.
        pairs: Shape (entries,). The pair of each entry.
        histories: The result of `summarize_pairs`.
        rows: The first concept and the one after the last.
        totals: Output, all 0 before, with a row for each concept and a column for each field of `LinkAmounts`.
        time_ranges: Output with shape (concepts, 2). The time of the earliest paper or 1, and of the latest or 0.
    """
    for concept in range(rows[0], rows[1]):
        first_time = 1.0
        last_time = 0.0
        for entry in range(indptr[concept], indptr[concept + 1]):
            prefetch_row(histories, pairs, entry)
            history = _read_history(histories[pairs[entry]])
            first_time = min(first_time, history.first_time)
            last_time = max(last_time, history.last_time)
            amounts = compute_link_amounts(history)
            for column in range(len(amounts)):
                totals[concept, column] += amounts[column]
        time_ranges[concept, 0] = first_time
        time_ranges[concept, 1] = last_time


@compile_kernel
def weigh_entries(
    links: CsrLists,
    pairs: np.ndarray,
    histories: np.ndarray,
    totals: np.ndarray,
    rows: tuple[int, int],
    weights: np.ndarray,
) -> None:
    """Write to `weights`, of shape (entries, walks), the later-hop weights of the `links` of the concepts in `rows`.

    `sum_link_amounts` describes the other parameters.
    """
    for concept in range(rows[0], rows[1]):
        source = _read_amounts(totals[concept])
        for entry in range(links.indptr[concept], links.indptr[concept + 1]):
            prefetch_row(histories, pairs, entry)
            prefetch_row(totals, links.indices, entry)
            link = compute_link_amounts(_read_history(histories[pairs[entry]]))
            walks = compute_walk_weights(link, source, _read_amounts(totals[links.indices[entry]]))
            for walk in range(len(walks)):
                weights[entry, walk] = walks[walk][1]


@compile_kernel
def count_roles(
    concepts: np.ndarray, predicates: np.ndarray, role_by_predicate: np.ndarray, counts: np.ndarray
) -> None:
    """Add each link to `counts`, of shape (concepts, roles), at its concept and the role of its predicate unless -1.

    `concepts` and `predicates` have shape (links,).
    """
    for link in range(len(concepts)):
        prefetch_row(counts, concepts, link)
        role = role_by_predicate[predicates[link]]
        if role >= 0:
            counts[concepts[link], role] += 1
