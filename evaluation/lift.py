"""The hit rates of equally popular pairs. A list's lift is its hits over the sum of its pairs' rates."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..lbd.future_links import add_reversed_pairs
from ..lbd.graph_view import GraphView
from ..lbd.kernels.flags import KNOWN
from ..lbd.pair_keys import PairKeys, decode_pairs
from ..lbd.snapshot.triples import Indices
from .pair_scope import PairScope

ACTIVITY_DECAY = 0.8
"""The yearly decay of a paper's weight in recent activity. It is fixed, so that no ranker's settings change lift."""


class Cells(NamedTuple):
    """A partition of pairs by the popularity of their ends. A pair is in no cell if one of its ends has the bin 0.

    Attributes:
        start_bins: Shape (concepts,). The bin of each concept as the first end.
        candidate_bins: Shape (concepts,). Its bin as the second end.
    """

    start_bins: np.ndarray
    candidate_bins: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of bins of both ends, including the bin 0."""
        return int(self.start_bins.max()) + 1, int(self.candidate_bins.max()) + 1

    def find_cells(self, a: Indices, c: Indices) -> Indices:
        """Return the flat index of the cell of each pair `(a[i], c[i])`."""
        return self.start_bins[a] * self.shape[1] + self.candidate_bins[c]


def assign_bins(values: np.ndarray, bins_per_doubling: int = 1) -> np.ndarray:
    """Return a logarithmic bin for each of `values`. Occupied bins are numbered from 1, and the value 0 has the bin 0.

    >>> assign_bins(np.array([0, 1, 2, 3, 64])).tolist()
    [0, 1, 2, 2, 3]
    """
    is_positive = values > 0
    exponents = np.floor(bins_per_doubling * np.log2(values[is_positive]))
    bins = np.zeros(len(values), np.int32)
    bins[is_positive] = 1 + np.unique(exponents, return_inverse=True)[1]
    return bins


def compute_hit_rates(
    view: GraphView, scope: PairScope, cells: Cells, gold_standards: Iterable[PairKeys]
) -> np.ndarray:
    """Compute the share of each cell's unlinked pairs that are hits, whether or not a path joins them.

    Args:
        view: The question. Its known pairs are in no cell.
        scope: The pairs that count.
        cells: The partition of the pairs.
        gold_standards: The pairs of each gold standard, as `GoldStandard.pairs` holds them.

    Returns:
        The rates, with shape (gold standards, cells). That of an empty cell, or of one with the bin 0, is 0.
    """
    cell_count = np.prod(cells.shape)

    def count_by_cell(a: Indices, c: Indices) -> np.ndarray:
        return np.bincount(cells.find_cells(a, c)[scope.contains(a, c)], minlength=cell_count)

    def count_by_bin_and_role(bins: np.ndarray) -> np.ndarray:
        counts = np.zeros((bins.max() + 1, len(scope.table)), np.int64)
        np.add.at(counts, (bins, scope.roles[:-1]), bins > 0)
        return counts

    start_counts, candidate_counts = map(count_by_bin_and_role, cells)
    concepts = np.arange(view.concept_count)
    pair_counts = (start_counts @ scope.table @ candidate_counts.T).ravel()
    # A cell with the bin 0 has no pairs, so the subtraction cannot make its count positive.
    pair_counts -= count_by_cell(concepts, concepts) + count_by_cell(*view.find_flagged_pairs(KNOWN))
    hit_counts = np.array([count_by_cell(*decode_pairs(add_reversed_pairs(view, keys))) for keys in gold_standards])
    return np.divide(hit_counts, pair_counts, out=np.zeros(hit_counts.shape), where=pair_counts > 0)
