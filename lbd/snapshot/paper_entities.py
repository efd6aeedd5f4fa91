"""The concepts that each paper names, with or without a relation, indexed by paper and by concept."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .triples import Indices, compute_indptr, group_by_row


class PaperEntities(NamedTuple):
    """The rows of the corpus's view `paper_entities` in CSR form. Paper indices are unrelated to `Statements.paper`.

    Attributes:
        first_day: Shape (papers,). The day number on which the paper's period starts, or EARLIEST if it is undated.
        paper_indptr: Shape (papers + 1,). The range of each paper's entries in `concepts`.
        concepts: The concept indices of each paper.
        concept_indptr: Shape (concepts + 1,). The range of each concept's entries in `papers`.
        papers: The paper indices of each concept.
    """

    first_day: NDArray[np.int32]
    paper_indptr: NDArray[np.int64]
    concepts: NDArray[np.int32]
    concept_indptr: NDArray[np.int64]
    papers: NDArray[np.int32]

    @classmethod
    def build(cls, paper_hashes: Indices, concepts: Indices, first_days: Indices, concept_count: int) -> Self:
        """Index rows that are sorted by `paper_hashes`. The three arrays have shape (rows,)."""
        _, first_rows, row_counts = np.unique(paper_hashes, return_index=True, return_counts=True)
        papers = np.repeat(np.arange(len(first_rows), dtype=np.int32), row_counts)
        concept_indptr, order = group_by_row(concepts, concept_count)
        return cls(
            first_day=first_days[first_rows].astype(np.int32),
            paper_indptr=compute_indptr(row_counts),
            concepts=concepts.astype(np.int32, copy=False),
            concept_indptr=concept_indptr,
            papers=papers[order],
        )

    @classmethod
    def create_empty(cls, concept_count: int) -> Self:
        """Return an instance with `concept_count` concepts and no papers."""
        no_rows = np.empty(0, np.int32)
        return cls.build(no_rows, no_rows, no_rows, concept_count)
