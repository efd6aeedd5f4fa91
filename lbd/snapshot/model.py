"""The snapshot: the graph as arrays, so that the sparse engine needs no server."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.io.checksummed_directory import FileStats
from ...corpus.manifest import Counts, Scoring
from ...corpus.revision_metadata import RevisionMetadata
from ...corpus.semantic_types import GROUP_NAMES, LABELS, get_group_label
from ..locked_property import locked_cached_property
from .hierarchy import Ancestors, HierarchyIndex
from .index import FirstDates, PairIndex, sort_by_pair
from .known_triples import KnownIndex, KnownTriples
from .paper_entities import PaperEntities
from .triples import Indices, Mask, Triples


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One revision of the graph. It is immutable, and threads may share it.

    Attributes:
        metadata: The revision's fingerprint, counts and scoring.
        concepts: The columns id, name, types, generic, papers and synonyms. Rows are sorted by id, so sorting by
            concept index is sorting by id. If any paper is anonymous, the further column `rows_without_paper` counts
            the anonymous ones among each concept's `papers`. If MeSH's pharmacological actions are loaded, the column
            `mesh_drug` says whether a concept has a drug's action, and is null for a concept that MeSH lacks.
        predicates: The names that `triples.predicate` indexes.
        triples: The triples, sorted by their lower concept index, then by their higher.
        first_dates: The earliest dates of each triple.
        index: The indexes by pair, concept and paper.
        ancestors: The vocabularies' hierarchies.
        hierarchy: Each concept's relatives, with no cut-off and no hidden triple.
        known_predicates: The names that `known_triples.predicate` indexes, sorted. They need not be in `predicates`.
        known_triples: The triples that are no link but make their pair known. Formats 1 and 2 have none.
        known_index: The known triples of each concept.
        paper_entities: The concepts that each paper names. Formats 1 and 2 and exports from Neo4j have none.
        anonymous: Shape (papers,). Whether each paper stands for an input row without a paper id. None if no paper
            does, and in format 1.
        source: The directory that the snapshot was read from, and the state of its files at that time.
    """

    metadata: RevisionMetadata
    concepts: pa.Table
    predicates: list[str]
    triples: Triples
    first_dates: FirstDates
    index: PairIndex
    ancestors: Ancestors
    hierarchy: HierarchyIndex
    known_predicates: list[str]
    known_triples: KnownTriples
    known_index: KnownIndex
    paper_entities: PaperEntities
    anonymous: Mask | None
    source: tuple[Path, FileStats] | None = None

    @classmethod
    def build(
        cls,
        metadata: RevisionMetadata,
        concepts: pa.Table,
        predicates: list[str],
        triples: Triples,
        ancestors: Ancestors,
        *,
        known_predicates: Sequence[str] = (),
        known_triples: KnownTriples | None = None,
        paper_entities: PaperEntities | None = None,
    ) -> Self:
        """Sort and index `triples`, whose arrays are reordered in place, and `known_triples`.

        The other arguments become attributes. The optional ones default to no rows.
        """
        triples, anonymous = sort_by_pair(triples)
        first_dates = FirstDates.build(triples, metadata.scoring.threshold)
        index = PairIndex.build(triples, first_dates, len(concepts), predicates)
        hierarchy = HierarchyIndex.build(ancestors, triples, index, triples.support[index.isa])
        known_triples = (known_triples or KnownTriples.create_empty()).sort()
        snapshot = cls(
            metadata=metadata,
            concepts=concepts,
            predicates=predicates,
            triples=triples,
            first_dates=first_dates,
            index=index,
            ancestors=ancestors,
            hierarchy=hierarchy,
            known_predicates=list(known_predicates),
            known_triples=known_triples,
            known_index=KnownIndex.build(known_triples, len(concepts)),
            paper_entities=paper_entities or PaperEntities.create_empty(len(concepts)),
            anonymous=None,
        )
        if not anonymous.any():
            return snapshot
        # An anonymous paper has one statement, so the counts of a concept's triples can be summed.
        row_counts = np.add.reduceat(anonymous[triples.statements.paper], triples.compute_offsets(), dtype=np.int32)
        by_concept = np.bincount(triples.subject, row_counts, len(concepts))
        by_concept += np.bincount(triples.object, row_counts * (triples.subject != triples.object), len(concepts))
        concepts = concepts.append_column("rows_without_paper", pa.array(by_concept.astype(np.int32)))
        return replace(snapshot, concepts=concepts, anonymous=anonymous)

    def is_anonymous(self, statements: Indices) -> Mask:
        """Return whether each of `statements` comes from an input row without a paper id."""
        if self.anonymous is None:
            return np.zeros(len(statements), bool)
        return self.anonymous[self.triples.statements.paper[statements]]

    @property
    def scoring(self) -> Scoring:
        """How the statements' importance was scored."""
        return self.metadata.scoring

    @property
    def counts(self) -> Counts:
        """The sizes of the corpus."""
        return self.metadata.counts

    @locked_cached_property
    def groups(self) -> Indices:
        """Each concept's semantic group, as an index into GROUP_NAMES."""
        # No type contains a semicolon, since that is their separator in input files.
        type_lists = pc.binary_join(self.concepts["types"], ";").fill_null("").combine_chunks().dictionary_encode()
        group_indices = [LABELS.index(get_group_label(types.split(";"))) for types in type_lists.dictionary.to_pylist()]
        return np.array(group_indices, np.int8)[type_lists.indices.to_numpy()]

    @locked_cached_property
    def types(self) -> list[str]:
        """The semantic types that at least one concept has, sorted."""
        return sorted(pc.unique(pc.list_flatten(self.concepts["types"])).to_pylist())

    def get_group_names(self, concept_indices: Indices) -> pa.Array:
        """Return the name of the semantic group of each of `concept_indices`."""
        return pa.array(GROUP_NAMES).take(self.groups[concept_indices])

    def find_triples(self, triples: Collection[tuple[str, str, str]]) -> Indices:
        """Return the indices of those `triples` that the graph has. Each is (subject id, predicate, object id)."""
        if not triples:
            return np.zeros(0, np.int64)
        subject_ids, predicates, object_ids = zip(*triples, strict=True)
        subjects = pc.index_in(pa.array(subject_ids), self.concepts["id"]).to_pylist()
        objects = pc.index_in(pa.array(object_ids), self.concepts["id"]).to_pylist()
        triple_indices = [
            triple
            for subject, predicate, object_ in zip(subjects, predicates, objects, strict=True)
            if subject is not None and object_ is not None
            for triple in self.index.find_triples(subject, object_)
            if self.triples.subject[triple] == subject and self.predicates[self.triples.predicate[triple]] == predicate
        ]
        return np.array(triple_indices, np.int64)
