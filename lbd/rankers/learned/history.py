"""The publication history of a question's links.

Time is measured as the share of papers published, so a corpus that spans months is treated like one that spans years.
"""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from ...graph_view import GraphView
from ...kernels.link_history import LATEST_EXPONENT, RECENT_EXPONENT, LinkHistory, StatementValues, summarize_pairs
from ...kernels.parallel import run_ranges_in_parallel
from ...snapshot.triples import EARLIEST, Indices, Mask, get_row_entries

_MIN_PAPER_COUNT = 50
_RECENCY_RESOLUTION = 4096


class PublicationTimeline:
    """Maps a day to the share of the dated papers before the question's date that were published by then.

    Attributes:
        paper_count: The number of dated papers before the question's date.
        date_count: The number of distinct last days among them.
        has_history: Whether there are enough papers and dates to attempt training.
    """

    def __init__(self, view: GraphView) -> None:
        """Build the timeline up to the cut-off of `view`."""
        periods = view.snapshot.metadata.periods
        last_days = np.array(periods.last_days, np.int64)
        is_earlier = last_days < view.cutoff_day
        paper_counts = np.array(periods.paper_counts, np.int64)[is_earlier]
        self._days, day_indices = np.unique(last_days[is_earlier], return_inverse=True)
        self.paper_count = int(paper_counts.sum())
        self.date_count = len(self._days)
        self.has_history = self.paper_count >= _MIN_PAPER_COUNT and self.date_count > 1
        papers_by_day = np.bincount(day_indices, paper_counts, self.date_count)
        self._cumulative_shares = np.cumsum(papers_by_day) / max(self.paper_count, 1)

    def compute_times(self, days: Indices) -> np.ndarray:
        """Return the time of each of `days`, from 0 to 1, at the midpoint of that day's papers. Undated is 0."""
        midpoints = self._cumulative_shares - np.diff(self._cumulative_shares, prepend=0) / 2
        return np.append(midpoints, 0)[np.searchsorted(self._days, days)]

    def compute_recency(self, days: Indices, exponent: int) -> np.ndarray:
        """Return the times of `days` raised to `exponent`, quantized so that sums are exact in any order."""
        return np.rint(self.compute_times(days) ** exponent * _RECENCY_RESOLUTION) / _RECENCY_RESOLUTION

    def tabulate_days(self) -> tuple[int, np.ndarray]:
        """Return `first_day` and `by_day` of `StatementValues`."""
        days = np.arange(self._days[0], self._days[-1] + 2) if self.date_count else np.zeros(1, np.int64)
        recencies = (self.compute_recency(days, exponent) for exponent in (RECENT_EXPONENT, LATEST_EXPONENT))
        return int(days[0]), np.column_stack([self.compute_times(days), *recencies])

    def find_first_recent_day(self, paper_count: int) -> int:
        """Return the latest day from which on at least `paper_count` papers end, or EARLIEST if there are fewer."""
        index = np.searchsorted(self._cumulative_shares, 1 - (paper_count + 1) / max(self.paper_count, 1))
        return int(self._days[index]) if index else EARLIEST

    def find_cutoff(self, share: float) -> date:
        """Return the date before which the share of published papers is closest to `share`, but less than 1."""
        last_day = int(self._days[np.abs(self._cumulative_shares[:-1] - share).argmin()])
        return date(1970, 1, 1) + timedelta(last_day + 1)


def merge_histories(histories: np.ndarray, run_offsets: Indices) -> LinkHistory:
    """Return the history of each run of consecutive rows of `histories`. The runs begin at `run_offsets`."""
    reducers = LinkHistory(np.add, np.add, np.add, np.minimum, np.maximum, np.maximum, np.add)
    return LinkHistory(
        *(reducer.reduceat(column, run_offsets) for reducer, column in zip(reducers, histories.T, strict=True))
    )


def compute_link_histories(
    view: GraphView, timeline: PublicationTimeline, *, with_importance: bool
) -> tuple[np.ndarray, Mask]:
    """Compute the history on `timeline` of each linked pair of `view`. Unless `with_importance`, importance is 0.

    Returns:
        A float32 row of `LinkHistory` for each pair in the snapshot's index, which is undefined if the pair is not
        linked; and whether each triple is a link.
    """
    snapshot = view.snapshot
    sign_by_predicate = dict(view.criteria.predicate_signs)
    signs = np.array([sign_by_predicate.get(name, 0) for name in snapshot.predicates], float)
    values = StatementValues(*timeline.tabulate_days(), snapshot.triples.predicate, signs, with_importance)
    flags = view.flags
    histories = np.empty((len(flags), len(LinkHistory._fields)), np.float32)
    is_link = np.zeros(len(snapshot.triples.predicate), bool)

    def summarize_range(first: int, stop: int) -> None:
        summarize_pairs(
            snapshot.index, snapshot.first_dates, view.link_filter, flags, values, (first, stop), histories, is_link
        )

    run_ranges_in_parallel(summarize_range, snapshot.index.pair_indptr, steps_per_unit=20)
    return histories, is_link


def count_shared_papers(
    view: GraphView, timeline: PublicationTimeline, members: Indices
) -> tuple[np.ndarray, np.ndarray]:
    """Count the papers before the cut-off of `view` that each concept shares with the start made of `members`.

    Returns:
        The counts, and the sums of the papers' recency on `timeline`. Both have shape (concepts,), and are 0 for
        `members` and for concepts that are not usable.
    """
    index = view.snapshot.index
    statements = view.snapshot.triples.statements
    start_pairs = index.pair[get_row_entries(index.concept_indptr, members)]
    statement_indices = get_row_entries(index.triple_indptr, get_row_entries(index.pair_indptr, start_pairs))
    statement_indices = statement_indices[statements.last_day[statement_indices] < view.cutoff_day]
    papers, first_occurrences = np.unique(statements.paper[statement_indices], return_index=True)
    pairs = index.paper_pairs[get_row_entries(index.paper_indptr, papers)]
    # A key packs an index into `papers` and a concept index, so that a concept counts once per paper.
    paper_bits = np.repeat(np.arange(len(papers)), index.paper_indptr[papers + 1] - index.paper_indptr[papers]) << 32
    keys = pd.unique(np.concatenate([paper_bits | index.low[pairs], paper_bits | index.high[pairs]]))
    concept_indices = keys & (2**32 - 1)
    recency = timeline.compute_recency(statements.last_day[statement_indices[first_occurrences]], RECENT_EXPONENT)
    paper_counts = np.bincount(concept_indices, minlength=view.concept_count)
    recency_sums = np.bincount(concept_indices, recency[keys >> 32], view.concept_count)
    concept_mask = view.usable_mask.copy()
    concept_mask[members] = False
    return paper_counts * concept_mask, recency_sums * concept_mask


def count_co_mentions(view: GraphView, members: Indices) -> np.ndarray:
    """Count the dated papers before the cut-off of `view` that name both the start made of `members` and each concept.

    The result has shape (concepts,), and is 0 for `members` and for concepts that are not usable.
    """
    entities = view.snapshot.paper_entities
    papers = np.unique(entities.papers[get_row_entries(entities.concept_indptr, members)])
    first_days = entities.first_day[papers]
    papers = papers[(first_days > EARLIEST) & (first_days < view.cutoff_day)]
    counts = np.bincount(
        entities.concepts[get_row_entries(entities.paper_indptr, papers)], minlength=view.concept_count
    )
    counts[members] = 0
    return counts * view.usable_mask
