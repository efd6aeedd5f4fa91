"""Which concepts are subtypes and parents of each other: by the vocabularies that have both, else by ISA."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...corpus.vocabularies import HierarchySource
from .index import PairIndex
from .triples import Indices, Mask, Triples, compute_indptr, get_row_entries

# SemRep gives a well-known concept many wrong parents, so only those with the most papers count.
_MAX_PARENT_COUNT = 3
# A link to a parent with more subtypes than this, such as Disease, says little about any one of them.
_MAX_SUBTYPE_COUNT = 30
_INT32_MAX = 2**31 - 1

SOURCE_NAMES = ("UMLS", "MeSH", "vocabulary", "ISA")
"""The name of each HierarchySource, and then that of the ISA statements."""
_ISA_SOURCE = len(HierarchySource)


class Relation(IntEnum):
    """What a relative is to a concept, and by which source. Lower values are more reliable."""

    VOCABULARY_SUBTYPE = 0
    VOCABULARY_PARENT = 1
    ISA_SUBTYPE = 2
    ISA_PARENT = 3


class Ancestors(NamedTuple):
    """The transitive closure of the vocabularies' hierarchies among the graph's concepts, as arrays of equal length.

    Attributes:
        descendant: A concept index.
        ancestor: A concept index.
        steps: The distance between the two. Each concept in the hierarchies is its own ancestor, at 0 steps.
        hierarchy_source: The HierarchySource of each entry. It is empty in formats 1 and 2, where all are UMLS's.
    """

    descendant: NDArray[np.int32]
    ancestor: NDArray[np.int32]
    steps: NDArray[np.int32]
    hierarchy_source: NDArray[np.int8] = np.zeros(0, np.int8)

    def find_sources(self, descendants: Indices, ancestors: Indices) -> NDArray[np.int8]:
        """Return the HierarchySource of each pair of `descendants` and `ancestors`, which must be an entry."""
        if not self.hierarchy_source.any():
            return np.full(len(descendants), HierarchySource.UMLS, np.int8)
        keys = self.descendant.astype(np.int64) << 31 | self.ancestor
        order = np.argsort(keys)
        sorted_indices = np.searchsorted(keys, descendants.astype(np.int64) << 31 | ancestors, sorter=order)
        return self.hierarchy_source[order[sorted_indices]]


class HierarchyIndex(NamedTuple):
    """Each concept's relatives in CSR form, sorted by their Relation.

    Attributes:
        relative_indptr: Shape (concepts + 1,). The range of each concept's entries in the other two arrays.
        relative: The concept index of each entry's relative.
        relation: The Relation of each entry.
    """

    relative_indptr: NDArray[np.int64]
    relative: NDArray[np.int32]
    relation: NDArray[np.int8]

    @classmethod
    def build(cls, ancestors: Ancestors, triples: Triples, index: PairIndex, paper_counts: Indices) -> Self:
        """Combine the vocabularies' `ancestors` with the ISA triples among `triples`.

        Args:
            ancestors: The vocabularies' hierarchies.
            triples: The snapshot's triples.
            index: The index of `triples`.
            paper_counts: The number of papers of each triple in `index.isa`. A triple with 0 is ignored.
        """
        concept_count = len(index.concept_indptr) - 1
        descendant, ancestor, steps, _ = ancestors
        in_vocabulary = np.zeros(concept_count, bool)
        in_vocabulary[descendant] = True

        stated = np.flatnonzero(paper_counts)
        child = triples.subject[index.isa[stated]]
        parent = triples.object[index.isa[stated]]
        paper_counts = paper_counts[stated]
        is_decided_by_vocabulary = in_vocabulary[child] & in_vocabulary[parent]
        accepted = np.flatnonzero(_is_dominant_direction(child, parent, paper_counts) & ~is_decided_by_vocabulary)
        child = child[accepted]
        parent = parent[accepted]
        paper_counts = paper_counts[accepted]

        subtype_counts = np.bincount(np.concatenate([ancestor[steps == 1], parent]), minlength=concept_count)
        is_specific = subtype_counts <= _MAX_SUBTYPE_COUNT
        is_vocabulary_parent = (steps == 1) & is_specific[ancestor]
        is_isa_parent = _is_top_parent(child, paper_counts) & is_specific[parent]
        edges = {
            Relation.VOCABULARY_SUBTYPE: (ancestor[steps > 0], descendant[steps > 0]),
            Relation.VOCABULARY_PARENT: (descendant[is_vocabulary_parent], ancestor[is_vocabulary_parent]),
            Relation.ISA_SUBTYPE: (parent, child),
            Relation.ISA_PARENT: (child[is_isa_parent], parent[is_isa_parent]),
        }
        # A sort key packs the concept (31 bits), the relation (2 bits) and the relative (31 bits).
        keys = np.concatenate(
            [
                concepts.astype(np.int64) << 33 | relation << 31 | relatives
                for relation, (concepts, relatives) in edges.items()
            ]
        )
        keys.sort()
        indptr = compute_indptr(np.bincount(keys >> 33, minlength=concept_count))
        return cls(indptr, (keys & _INT32_MAX).astype(np.int32), (keys >> 31 & 3).astype(np.int8))

    def find_subtypes(self, concepts: Indices) -> Indices:
        """Return the sorted, distinct subtypes of `concepts`, by either source."""
        entries = get_row_entries(self.relative_indptr, concepts)
        is_subtype = np.isin(self.relation[entries], [Relation.VOCABULARY_SUBTYPE, Relation.ISA_SUBTYPE])
        return np.unique(self.relative[entries[is_subtype]])

    def find_sources(self, entries: Indices, ancestors: Ancestors) -> NDArray[np.int8]:
        """Return the index in SOURCE_NAMES of each of `entries`. `ancestors` are those that `build` was given."""
        sources = np.full(len(entries), _ISA_SOURCE, np.int8)
        by_vocabulary = self.relation[entries] <= Relation.VOCABULARY_PARENT
        entries = entries[by_vocabulary]
        concepts = np.searchsorted(self.relative_indptr, entries, "right") - 1
        relatives = self.relative[entries]
        is_subtype = self.relation[entries] == Relation.VOCABULARY_SUBTYPE
        sources[by_vocabulary] = ancestors.find_sources(
            np.where(is_subtype, relatives, concepts), np.where(is_subtype, concepts, relatives)
        )
        return sources


def _is_dominant_direction(child: Indices, parent: Indices, paper_counts: Indices) -> Mask:
    """Return whether each ISA triple has at least twice the papers of its converse, and is not a self-loop."""
    # Triples are sorted by pair, so the two directions of a pair are adjacent.
    first_of_two = np.flatnonzero((child[1:] == parent[:-1]) & (parent[1:] == child[:-1]))
    converse_counts = np.zeros_like(paper_counts)
    converse_counts[first_of_two] = paper_counts[first_of_two + 1]
    converse_counts[first_of_two + 1] = paper_counts[first_of_two]
    return (paper_counts >= 2 * converse_counts) & (child != parent)


def _is_top_parent(child: Indices, paper_counts: Indices) -> Mask:
    """Return whether each ISA triple has more papers than its child's parent of rank `_MAX_PARENT_COUNT + 1`."""
    sorted_keys = np.sort(child.astype(np.int64) << 32 | (_INT32_MAX - paper_counts))
    parent_counts = np.bincount(child)
    has_excess = parent_counts > _MAX_PARENT_COUNT
    first_excess_keys = sorted_keys[compute_indptr(parent_counts)[:-1][has_excess] + _MAX_PARENT_COUNT]
    thresholds = np.zeros(len(parent_counts), np.int32)
    thresholds[has_excess] = _INT32_MAX - (first_excess_keys & _INT32_MAX)
    return paper_counts > thresholds[child]
