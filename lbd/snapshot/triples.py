"""The graph's triples and their statements as arrays, with helpers for day numbers and compressed sparse rows (CSR)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

# A day number counts the days since 1970-01-01. An undated statement has first_day=EARLIEST and last_day=UNDATED: it
# may precede any cut-off, and certainly precedes only NEVER, which is the cut-off of a question without a date.
EARLIEST = -(2**31)
UNDATED = 2**31 - 2
NEVER = 2**31 - 1

_EPOCH = date(1970, 1, 1)


def to_day_number(day: date | None) -> int:
    """Return the day number of `day`, or NEVER if it is None."""
    return NEVER if day is None else (day - _EPOCH).days


def from_day_number(number: int | np.integer) -> date | None:
    """Return the date of the day `number`, or None if it is UNDATED or NEVER."""
    return None if number >= UNDATED else _EPOCH + timedelta(int(number))


def to_years(days: Indices) -> Indices:
    """Return the calendar year of each day number in `days`."""
    return days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + _EPOCH.year


@dataclass(frozen=True)
class Statements:
    """The statements of all triples. Those of one triple are contiguous, and sorted by `last_day`.

    Each array has shape (statements,).

    Attributes:
        first_day: The day number on which the paper's publication period starts.
        last_day: The day number on which it ends.
        importance: The score in whole percent, or -1 if the statement is unscored.
        in_abstract: Whether the statement is mentioned in the abstract.
        paper: In a snapshot, the zero-based index of the paper. Before the snapshot is built, a hash of the paper's
            id, which is odd for anonymous papers and even for all others.
    """

    first_day: NDArray[np.int32]
    last_day: NDArray[np.int32]
    importance: NDArray[np.int8]
    in_abstract: Mask
    paper: NDArray[np.integer]


STATEMENT_FIELDS = tuple(field.name for field in fields(Statements))


@dataclass(frozen=True)
class Triples:
    """The triples of a graph. Each array has shape (triples,).

    Attributes:
        subject: An index into the snapshot's concepts.
        predicate: An index into the snapshot's predicates.
        object: An index into the snapshot's concepts.
        support: The number of statements.
        statements: The statements, in the order of their triples.
    """

    subject: NDArray[np.int32]
    predicate: NDArray[np.int32]
    object: NDArray[np.int32]
    support: NDArray[np.int32]
    statements: Statements

    def compute_offsets(self) -> NDArray[np.int64]:
        """Return the index of each triple's first statement."""
        return np.cumsum(self.support, dtype=np.int64) - self.support

    def reorder(self, order: Indices) -> None:
        """Permute the triples by `order` in place, one array at a time, so that the graph is never in memory twice."""
        statement_order = concatenate_ranges(self.compute_offsets()[order], self.support[order])
        for name, array in self.to_arrays().items():
            array[:] = array[statement_order if name in STATEMENT_FIELDS else order]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays of the triples and of their statements by field name, without copying them."""
        triple_arrays = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "statements"}
        return triple_arrays | {name: getattr(self.statements, name) for name in STATEMENT_FIELDS}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """Invert `to_arrays`, ignoring other keys of `arrays`."""
        statements = Statements(*(arrays[name] for name in STATEMENT_FIELDS))
        return cls(arrays["subject"], arrays["predicate"], arrays["object"], arrays["support"], statements)

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        """Return the triples of all `parts`, of which there must be at least one."""
        part_arrays = [part.to_arrays() for part in parts]
        return cls.from_arrays(
            {name: np.concatenate([arrays[name] for arrays in part_arrays]) for name in part_arrays[0]}
        )


class CsrLists(NamedTuple):
    """Lists of integers in compressed sparse row form: row i is `indices[indptr[i]:indptr[i + 1]]`.

    Attributes:
        indptr: Shape (rows + 1,).
        indices: Shape (entries,).
    """

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int] | Indices]) -> Self:
        """Return one row for each of `lists`."""
        return cls(compute_indptr([len(row) for row in lists]), np.fromiter(chain.from_iterable(lists), np.int32))

    @classmethod
    def from_singletons(cls, items: Indices) -> Self:
        """Return one row of length 1 for each of `items`."""
        return cls(np.arange(len(items) + 1), items.astype(np.int32))

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1

    def get_entry_rows(self) -> NDArray[np.int32]:
        """Return the row of each entry, with shape (entries,)."""
        return np.repeat(np.arange(self.row_count, dtype=np.int32), np.diff(self.indptr))

    def take(self, rows: Indices) -> Self:
        """Return a copy that has only the given `rows`, in that order."""
        indptr = compute_indptr(np.diff(self.indptr)[rows])
        return type(self)(indptr, self.indices[get_row_entries(self.indptr, rows)])

    def get_row(self, row: int) -> NDArray[np.int32]:
        """Return a view of the values in `row`."""
        return self.indices[self.indptr[row] : self.indptr[row + 1]]


def compute_indptr(lengths: Indices | Sequence[int]) -> NDArray[np.int64]:
    """Return the CSR row pointers for rows of the given `lengths`: 0, then their cumulative sums."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    return indptr


def group_by_row(rows: Indices, row_count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the CSR row pointers of entries that belong to `rows`, and the stable permutation that sorts them."""
    # A sort key packs the row and the entry in 32 bits each, which is several times faster than `np.argsort`.
    order = rows.astype(np.int64)
    order <<= 32
    order |= np.arange(len(order), dtype=np.uint32)
    order.sort()
    order &= 2**32 - 1
    return compute_indptr(np.bincount(rows, minlength=row_count)), order


def make_read_only(array: np.ndarray) -> np.ndarray:
    """Mark `array` read-only like the snapshot's arrays, so that one compiled signature serves both, and return it."""
    array.flags.writeable = False
    return array


def get_row_entries(indptr: Indices, rows: Indices) -> NDArray[np.int64]:
    """Return the indices of all entries in `rows` of a CSR structure with the row pointers `indptr`."""
    return concatenate_ranges(indptr[rows], indptr[rows + 1] - indptr[rows])


def concatenate_ranges(starts: Indices, lengths: Indices) -> NDArray[np.int64]:
    """Return the concatenation of `range(start, start + length)` over `starts` and `lengths`."""
    output_stops = np.cumsum(lengths, dtype=np.int64)
    indices = np.repeat(starts - (output_stops - lengths), lengths)
    indices += np.arange(len(indices))
    return indices
