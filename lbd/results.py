"""The result types of both engines. Concepts are indices into the snapshot."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from .snapshot.triples import Indices


class Candidates(NamedTuple):
    """Scored pairs of a start and a candidate. Each array has shape (pairs,).

    Attributes:
        a: The index of the start in the list of starts or, in a search of all pairs, a concept index (int32).
        c: The concept index of the candidate (int32).
        score: The ranker's score, rounded to nine decimals (float64).
        linking_terms: The number of linking terms (int32).
    """

    a: np.ndarray
    c: np.ndarray
    score: np.ndarray
    linking_terms: np.ndarray

    def take(self, selection: np.ndarray | slice) -> Self:
        """Return the rows at `selection`: indices, a mask or a slice."""
        return type(self)(*(column[selection] for column in self))

    def compute_ranks(self) -> np.ndarray:
        """Return each row's zero-based rank among the rows of its start. The rows must be sorted by start."""
        return np.arange(len(self.a)) - np.searchsorted(self.a, self.a)

    def compute_hops(self, max_hops: int) -> np.ndarray:
        """Return the length of each row's shortest path, in a question with `max_hops`."""
        return np.where(self.linking_terms > 0, 2, max_hops)

    def split_by_start(self) -> list[Self]:
        """Return the rows of each start that has any. The rows must be sorted by start."""
        offsets = [*np.flatnonzero(np.diff(self.a, prepend=-1)), len(self.a)]
        return [self.take(slice(start, stop)) for start, stop in pairwise(offsets)]

    @classmethod
    def concatenate(cls, blocks: Sequence[Self]) -> Self:
        """Return the rows of all `blocks`, of which there may be none. A single block is not copied."""
        if len(blocks) == 1:
            return blocks[0]
        empty_columns = [np.zeros(0, dtype) for dtype in (np.int32, np.int32, float, np.int32)]
        return cls(*map(np.concatenate, zip(empty_columns, *blocks, strict=True)))


class LinkingTerms(NamedTuple):
    """The linking terms of one pair, sorted by descending score and then by id. Each array has shape (terms,).

    Attributes:
        b: The concept indices.
        score: min(J(A, b), J(b, C)), rounded to nine decimals.
    """

    b: Indices
    score: np.ndarray


class LongPaths(NamedTuple):
    """The best paths of one pair that have three hops or more, or match a signed pattern.

    Attributes:
        terms: Shape (paths, hops - 1). The concept indices between the ends, beginning at the start.
        score: Shape (paths,). The flow of each path, rounded so that both engines agree.
        total_count: The number of the pair's paths, listed or not.
    """

    terms: Indices
    score: np.ndarray
    total_count: int


class ThreeHopPaths(NamedTuple):
    """Paths A - b - d - C of one pair, sorted by descending score, then by b and d. Each array has shape (paths,).

    Attributes:
        b: The concept indices of the terms that are linked to the start.
        d: The concept indices of the terms that are linked to the candidate.
        score: The flow W(A, b) W(b, d) W(d, C) / (s(b) s(d)), rounded to nine decimals.
    """

    b: Indices
    d: Indices
    score: np.ndarray

    def sort(self, top: int = 0) -> Self:
        """Return the first `top` paths in that order, or all if `top` is 0, with their scores rounded."""
        scores = self.score.round(9)
        order = np.lexsort((self.d, self.b, -scores))[: top or None]
        return type(self)(self.b[order], self.d[order], scores[order])

    def lead_with(self, other: Self, top: int) -> Self:
        """Return the first path of `other`, and then these paths without it: `top` in all, unless that is 0."""
        is_kept = (self.b != other.b[0]) | (self.d != other.d[0])
        columns = zip(other, self, strict=True)
        return type(self)(*(np.append(first[0], rest[is_kept])[: top or None] for first, rest in columns))

    def to_long_paths(self, total_count: int) -> LongPaths:
        """Return these paths as the best of `total_count`."""
        return LongPaths(np.column_stack([self.b, self.d]), self.score, total_count)
