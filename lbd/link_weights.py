"""The weights that walks follow: each linked pair's papers, of which the recent ones count most."""

from collections.abc import Callable
from functools import reduce
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from .kernels import recency, walk
from .kernels.flags import BOTH_DIRECTIONS, LINK
from .kernels.link_filter import FlaggedPairs, LinkFilter
from .kernels.parallel import map_ranges_in_parallel
from .snapshot.model import Snapshot
from .snapshot.triples import to_years

PAPER_DECAY = 0.9
"""The factor by which a paper's weight falls with each year of its age."""
NEW_LINK_DECAY = 0.5
"""The factor by which a link counts as less new with each year since its first paper."""

# Ages count from the year by which this share of the papers had appeared, so that a few wrong dates do not move it.
_REFERENCE_SHARE = 0.99
# A fixed number of ranges fixes the order of the sums, so that scores do not depend on the number of threads.
_RANGE_COUNT = 4
_MIN_PAIRS_PER_RANGE = 100_000


class LinkWeights:
    """The weights of a question's links. docs/ranking.md defines them.

    Attributes:
        flagged_pairs: The flags and the totals, which the same pass gives.
        pair: Shape (pairs,). W(x, y), which is 0 for a pair that is not linked.
        activity: Shape (concepts,). s(x), the sum of W(x, y) over all y.
        new_links: Shape (concepts,). q(x), the number of neighbours, each discounted by the age of its first paper.
    """

    def __init__(self, snapshot: Snapshot, filters: LinkFilter, paper_decay: float) -> None:
        """Weight the pairs of `snapshot` by the statements that pass `filters`.

        A paper's weight falls by the factor `paper_decay` with each year of its age.
        """
        index = snapshot.index
        self._snapshot = snapshot
        self._activity_by_group: dict[int, NDArray[np.float64]] = {}
        self.pair = np.zeros(len(index.low))
        flags = np.empty(len(index.low), np.uint8)
        day_weights = _build_day_weights(snapshot, filters.cutoff_day, paper_decay)
        concept_count = len(snapshot.concepts)

        def weigh_range(pair_range: tuple[int, int]) -> recency.WeightedPairs:
            triple_count = np.ptp(index.pair_indptr[list(pair_range)])
            scratch = (np.empty((3, triple_count), np.int32), np.empty(triple_count))
            totals = (np.zeros(concept_count, np.int64), np.zeros((concept_count, 2)))
            outputs = recency.WeightedPairs(flags, self.pair, *totals)
            recency.flag_and_weigh_pairs(
                index, snapshot.first_dates, filters, day_weights, pair_range, outputs, scratch
            )
            return outputs

        results = self._map_ranges(weigh_range)
        self.flagged_pairs = FlaggedPairs.from_totals(flags, reduce(np.add, (result.totals for result in results)))
        self.activity, self.new_links = reduce(np.add, (result.weight_totals for result in results)).T.copy()

    @property
    def inverse_activity(self) -> NDArray[np.float64]:
        """Shape (concepts,). 1 / s(x), or 0 for a concept that is not linked."""
        return np.divide(1, self.activity, out=np.zeros_like(self.activity), where=self.activity > 0)

    def get_group_activity(self, group: int) -> NDArray[np.float64]:
        """Return for each concept x the sum of W(x, y) over the y in the semantic `group`. It is computed once."""
        if group not in self._activity_by_group:
            self._activity_by_group[group] = self.multiply_vector((self._snapshot.groups == group).astype(float))
        return self._activity_by_group[group]

    def multiply_vector(self, values: np.ndarray, mask: int = LINK * BOTH_DIRECTIONS) -> NDArray[np.float64]:
        """Return for each concept x the sum of W(x, y) `values[y]`, over the links with a flag of `mask` from x."""

        def multiply_range(pair_range: tuple[int, int]) -> np.ndarray:
            totals = np.zeros(len(values))
            flags = self.flagged_pairs.flags
            walk.multiply_by_pairs(self._snapshot.index, flags, self.pair, mask, values, pair_range, totals)
            return totals

        return reduce(np.add, self._map_ranges(multiply_range))

    def _map_ranges[T](self, process_range: Callable[[tuple[int, int]], T]) -> list[T]:
        """Return the results of `process_range` for consecutive ranges of pairs, which are computed in parallel."""
        range_count = min(_RANGE_COUNT, len(self.pair) // _MIN_PAIRS_PER_RANGE + 1)
        boundaries = np.linspace(0, len(self.pair), range_count + 1).astype(np.int64)

        def process_ranges(first: int, stop: int) -> list[T]:
            return list(map(process_range, pairwise(boundaries[first : stop + 1])))

        return list(chain.from_iterable(map_ranges_in_parallel(process_ranges, boundaries, steps_per_unit=5)))


def find_reference_year(snapshot: Snapshot, cutoff_day: int) -> int | None:
    """Return the year from which ages count, or None if no dated paper of `snapshot` precedes `cutoff_day`.

    A paper of that year or a later one has the age 0, and so has an undated paper.
    """
    last_days, paper_counts = _list_earlier_periods(snapshot, cutoff_day)
    if not len(last_days):
        return None
    reference_day = np.quantile(last_days, _REFERENCE_SHARE, weights=paper_counts, method="inverted_cdf")
    return int(to_years(np.array(reference_day, np.int64)))


def _list_earlier_periods(snapshot: Snapshot, cutoff_day: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the last day and the paper count of each publication period that ends before `cutoff_day`."""
    periods = snapshot.metadata.periods
    last_days = np.array(periods.last_days, np.int64)
    is_earlier = last_days < cutoff_day
    return last_days[is_earlier], np.array(periods.paper_counts, np.int64)[is_earlier]


def _build_day_weights(snapshot: Snapshot, cutoff_day: int, paper_decay: float) -> recency.DayWeights:
    reference_year = find_reference_year(snapshot, cutoff_day)
    if reference_year is None:
        return recency.DayWeights(0, np.ones(1), np.ones(1))
    last_days, _ = _list_earlier_periods(snapshot, cutoff_day)
    ages = np.maximum(reference_year - to_years(np.arange(last_days.min(), last_days.max() + 1)), 0)
    return recency.DayWeights(int(last_days.min()), paper_decay**ages, NEW_LINK_DECAY**ages)
