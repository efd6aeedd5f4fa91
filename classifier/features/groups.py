"""Grouping, aggregation and joins on numpy arrays. Aggregates ignore NaN, as those of SQL ignore null."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Groups:
    """An assignment of rows to groups.

    Attributes:
        indices: Shape (rows,). The group of each row.
        count: The number of groups, some of which may be empty.
    """

    indices: np.ndarray
    count: int

    @classmethod
    def from_keys(cls, *keys: np.ndarray) -> Self:
        """Return a group for each distinct combination of `keys`, in ascending order; see `combine_keys`."""
        distinct_keys, indices = np.unique(combine_keys(*keys), return_inverse=True)
        return cls(indices, len(distinct_keys))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of rows of each group."""
        return np.bincount(self.indices, minlength=self.count)

    def select_rows(self, rows: np.ndarray) -> Self:
        """Return the groups of `rows`, which is a mask or an array of indices."""
        return type(self)(self.indices[rows], self.count)

    def take_any(self, values: np.ndarray) -> np.ndarray:
        """Return each group's value, given `values` that are constant within a group. An empty group has 0."""
        result = np.zeros(self.count, values.dtype)
        result[self.indices] = values
        return result

    def compute_sum(self, values: np.ndarray) -> np.ndarray:
        """Return each group's sum of `values`, which have no NaN."""
        return np.bincount(self.indices, values, self.count)

    def compute_mean(self, values: np.ndarray) -> np.ndarray:
        """Return each group's mean of `values`, or NaN if it has none."""
        is_missing = np.isnan(values)
        if not is_missing.any():
            return divide(self.compute_sum(values), self.sizes)
        if is_missing.all():
            return np.full(self.count, np.nan)
        return self.select_rows(~is_missing).compute_mean(values[~is_missing])

    def compute_min(self, values: np.ndarray) -> np.ndarray:
        """Return each group's minimum of `values`, or NaN if it has none."""
        # `minimum.at` has a fast loop, which `fmin.at` lacks.
        result = np.full(self.count, np.inf)
        np.minimum.at(result, self.indices, np.fmin(values, np.inf, dtype=np.float64))
        result[result == np.inf] = np.nan
        return result

    def compute_max(self, values: np.ndarray) -> np.ndarray:
        """Return each group's maximum of `values`, or NaN if it has none."""
        return -self.compute_min(np.negative(values, dtype=np.float64))

    def compute_share_of_sum(self, values: np.ndarray) -> np.ndarray:
        """Return each of `values` divided by its group's sum."""
        return divide(values, self.compute_sum(values)[self.indices])

    def compute_share_of_max(self, values: np.ndarray) -> np.ndarray:
        """Return each of `values` divided by its group's maximum."""
        return divide(values, self.compute_max(values)[self.indices])

    def count_greater(self, values: np.ndarray) -> np.ndarray:
        """Return for each row the number of rows in its group whose value in `values` is greater."""
        ties = Groups.from_keys(self.indices, np.unique(values, return_inverse=True)[1])
        return np.cumsum(self.sizes)[self.indices] - np.cumsum(ties.sizes)[ties.indices]

    def number_rows(self, *sort_keys: np.ndarray | pa.Array) -> np.ndarray:
        """Return each row's zero-based position in its group, by ascending `sort_keys`, with missing values last."""
        rows = np.flatnonzero(self.sizes[self.indices] > 1)
        columns = {str(number): pa.array(key).take(rows) for number, key in enumerate([self.indices, *sort_keys])}
        sorted_rows = rows[pc.sort_indices(pa.table(columns), [(name, "ascending") for name in columns]).to_numpy()]
        sizes = np.where(self.sizes > 1, self.sizes, 0)
        positions = np.zeros(len(self.indices), np.int64)
        positions[sorted_rows] = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return positions

    def find_first_rows(self, *sort_keys: np.ndarray | pa.Array) -> np.ndarray:
        """Return each group's first row by ascending `sort_keys`, or -1 if it is empty."""
        rows = np.flatnonzero(self.number_rows(*sort_keys) == 0)
        return self.select_rows(rows).take_any(rows + 1) - 1

    def join_texts(self, texts: pa.Array, positions: np.ndarray) -> pa.Array:
        """Return each group's `texts` as lines, ordered by `positions` from `number_rows`, or null if it is empty."""
        offsets = np.concatenate([[0], np.cumsum(self.sizes)])
        order = np.empty(len(positions), np.int64)
        order[offsets[self.indices] + positions] = np.arange(len(positions))
        lists = pa.LargeListArray.from_arrays(offsets, texts.take(order), mask=pa.array(self.sizes == 0))
        return pc.binary_join(lists, pa.scalar("\n", texts.type))

    def join_distinct_texts(self, texts: pa.Array) -> pa.Array:
        """Return each group's distinct `texts` as sorted lines, or null if it has none."""
        is_valid = np.asarray(texts.is_valid())
        groups = self.select_rows(is_valid)
        texts = texts.filter(is_valid)
        is_shared = groups.sizes[groups.indices] > 1
        ranks = np.zeros(len(texts), np.int64)
        ranks[is_shared] = pc.rank(texts.filter(is_shared), tiebreaker="dense")
        rows = find_distinct_rows(groups.indices, ranks)
        groups = groups.select_rows(rows)
        return groups.join_texts(texts.take(rows), groups.number_rows(ranks[rows]))


def combine_keys(*keys: np.ndarray) -> np.ndarray:
    """Return an int64 per row that sorts like the row's `keys`, which are small integers from 0.

    A single key may have any values.
    """
    if len(keys) == 1:
        return keys[0]
    return np.ravel_multi_index(keys, [int(key.max(initial=0)) + 1 for key in keys])


def find_distinct_rows(*keys: np.ndarray) -> np.ndarray:
    """Return the index of one row for each distinct combination of `keys`, in ascending order of those."""
    return Groups.from_keys(*keys).take_any(np.arange(len(keys[0])))


def join_keys(left_keys: np.ndarray, right_keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the left and right row of each pair of rows with equal keys, in ascending order of the left row."""
    keys = Groups.from_keys(np.concatenate([left_keys, right_keys]))
    left = keys.indices[: len(left_keys)]
    right = Groups(keys.indices[len(left_keys) :], keys.count)
    match_counts = right.sizes[left]
    left_rows = np.repeat(np.arange(len(left)), match_counts)
    shifts = np.cumsum(right.sizes)[left] - np.cumsum(match_counts)
    return left_rows, np.argsort(right.indices)[np.arange(len(left_rows)) + shifts[left_rows]]


def divide(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Return the quotients, with NaN for 0 / 0."""
    with np.errstate(invalid="ignore"):
        return numerators / denominators


def take_or_nan(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the `values` at `rows`, with NaN where the row is -1."""
    return np.append(values, math.nan)[rows]


def take_or_null(values: pa.Array, rows: np.ndarray) -> pa.Array:
    """Return the `values` at `rows`, with null where the row is -1."""
    return values.take(pa.array(rows, mask=rows < 0))


def take_texts(texts: pa.ChunkedArray, rows: np.ndarray) -> pa.Array:
    """Return the `texts` at `rows` as `large_string`, the type of all text features."""
    return texts.cast(pa.large_string()).combine_chunks().take(rows)


def convert_to_floats(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return the numbers or booleans `values` as float64, with NaN for null."""
    return np.asarray(values.cast(pa.float64()))


def encode_values(values: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Return the index of each of `values` among the distinct ones, of which null may be one, and those."""
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary
