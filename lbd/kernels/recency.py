"""Flag the pairs and weight them by their papers' ages, in one pass over the statements."""

from typing import NamedTuple

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import FirstDates, PairIndex
from .link_filter import PAIR_BLOCK_SIZE, LinkFilter, flag_block, list_block_supports


class DayWeights(NamedTuple):
    """Weights for each day on which a paper's period can end. Each array has shape (days,).

    Attributes:
        first_day: The day number of index 0. The last index serves every later day, and undated papers.
        paper: What a paper adds to the total of its pair.
        new_link: What a link counts as new, if this is the day of its first paper.
    """

    first_day: int
    paper: np.ndarray
    new_link: np.ndarray


class WeightedPairs(NamedTuple):
    """The outputs of `flag_and_weigh_pairs`.

    Attributes:
        flags: As in `flag_pairs`.
        weights: Shape (pairs,), and 0 on entry. A linked pair gets ln(1 + the total of its weighted papers).
        totals: As in `flag_pairs`.
        weight_totals: Updated in place, with shape (concepts, 2). The sums of each concept's weights and new links.
    """

    flags: np.ndarray
    weights: np.ndarray
    totals: np.ndarray
    weight_totals: np.ndarray


@compile_inline
def _get_day_offset(day_weights: DayWeights, day: int) -> int:
    return min(day - day_weights.first_day, len(day_weights.paper) - 1)


@compile_inline
def _sum_later_papers(
    index: PairIndex,
    filters: LinkFilter,
    day_weights: DayWeights,
    triples: np.ndarray,
    first_triple: int,
    paper_counts: np.ndarray,
    later_totals: np.ndarray,
) -> None:
    """Count the papers before the cut-off of each of `triples`, and total the weights of all but the first.

    Both outputs are indexed from `first_triple`.
    """
    for triple in triples:
        first = np.uint64(index.triple_indptr[np.uint64(triple)])
        stop = np.uint64(index.triple_indptr[np.uint64(triple + 1)])
        statement = first + np.uint64(1)
        total = 0.0
        while statement < stop and filters.last_day[statement] < filters.cutoff_day:
            total += day_weights.paper[np.uint64(_get_day_offset(day_weights, filters.last_day[statement]))]
            statement += np.uint64(1)
        paper_counts[np.uint64(triple - first_triple)] = statement - first
        later_totals[np.uint64(triple - first_triple)] = total


@compile_inline
def _weigh_linked_pairs(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    day_weights: DayWeights,
    pairs: np.ndarray,
    first_triple: int,
    triple_values: tuple[np.ndarray, np.ndarray],
    outputs: WeightedPairs,
) -> None:
    """Write the weights of `pairs` and their concepts' totals. `_sum_later_papers` gives `triple_values`."""
    paper_counts, later_totals = triple_values
    for position in range(len(pairs)):
        pair = np.uint64(pairs[position])
        paper_total = 0.0
        first_offset = len(day_weights.paper) - 1
        for triple in range(np.uint64(index.pair_indptr[pair]), np.uint64(index.pair_indptr[pair + np.uint64(1)])):
            row = triple - np.uint64(first_triple)
            is_link = paper_counts[row] >= filters.min_papers
            offset = max(_get_day_offset(day_weights, first_dates.date[triple]), 0)
            paper_total += (day_weights.paper[np.uint64(offset)] + later_totals[row]) * is_link
            first_offset = min(first_offset, offset + len(day_weights.paper) * (not is_link))
        weight = np.log1p(paper_total)
        new_link = day_weights.new_link[np.uint64(first_offset)]
        outputs.weights[pair] = weight
        low_totals = outputs.weight_totals[np.uint64(index.low[pair])]
        high_totals = outputs.weight_totals[np.uint64(index.high[pair])]
        low_totals[0] += weight
        low_totals[1] += new_link
        high_totals[0] += weight
        high_totals[1] += new_link


@compile_kernel
def flag_and_weigh_pairs(
    index: PairIndex,
    first_dates: FirstDates,
    filters: LinkFilter,
    day_weights: DayWeights,
    pair_range: tuple[int, int],
    outputs: WeightedPairs,
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    """Do the work of `flag_pairs`, and weight the same pairs while their triples are in the processor's cache.

    Args:
        index: The snapshot's index.
        first_dates: The snapshot's first dates.
        filters: The question's filters.
        day_weights: The weight of each publication day.
        pair_range: The first pair and the one after the last.
        outputs: The results.
        scratch: int32 with shape (3, triples in `pair_range`), and float64 with the length of such a row.
    """
    integers, later_totals = scratch
    for first_pair in range(pair_range[0], pair_range[1], PAIR_BLOCK_SIZE):
        stop_pair = min(first_pair + PAIR_BLOCK_SIZE, pair_range[1])
        first_triple = index.pair_indptr[first_pair]
        later_totals[: index.pair_indptr[stop_pair] - first_triple].fill(0)
        multi_paper_count = list_block_supports(index, first_dates, filters, first_pair, stop_pair, integers)
        triples = integers[1][:multi_paper_count]
        _sum_later_papers(index, filters, day_weights, triples, first_triple, integers[0], later_totals)
        block = (first_pair, stop_pair)
        linked_count = flag_block(index, first_dates, filters, block, outputs.flags, outputs.totals, integers)
        pairs = integers[2][:linked_count]
        triple_values = (integers[0], later_totals)
        _weigh_linked_pairs(index, first_dates, filters, day_weights, pairs, first_triple, triple_values, outputs)
