"""Find why a candidate is not fully new: a relative of one end is joined to the other, or one paper names both."""

import numpy as np

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.hierarchy import HierarchyIndex, Relation
from ..snapshot.index import PairIndex
from ..snapshot.paper_entities import PaperEntities
from ..snapshot.triples import NEVER, CsrLists
from .known_filter import KnownFilter, is_counted

NO_CAUSE = -1
"""The cause of a candidate that is new."""
SAME_PAPER = -2
"""The cause of a candidate that occurs in a paper with the start."""

_RELATION_COUNT = len(Relation)
# The columns of a table of marks, which has a row per concept. A row is valid only if it has the current start's stamp,
# so the table is never cleared.
_STAMP = 0
_CAUSE = 1


@compile_inline
def _mark_known_neighbours(known: KnownFilter, concept: int, stamp: int, cause: int, marks: np.ndarray) -> None:
    """Give `stamp` and `cause` to each unmarked concept that a triple in `known` joins to `concept`."""
    for entry in range(known.entries.indptr[concept], known.entries.indptr[concept + 1]):
        neighbour = known.entries.neighbour[entry]
        if marks[neighbour, _STAMP] != stamp and is_counted(known, entry):
            marks[neighbour, _STAMP] = stamp
            marks[neighbour, _CAUSE] = cause


@compile_inline
def _mark_neighbours(
    index: PairIndex, known: KnownFilter, concept: int, stamp: int, cause: int, marks: np.ndarray
) -> None:
    """Give `stamp` and `cause` to each unmarked concept that may have been joined to `concept` before the cut-off."""
    cutoff_day = known.cutoff_day
    _mark_known_neighbours(known, concept, stamp, cause, marks)
    for entry in range(index.concept_indptr[concept], index.concept_indptr[concept + 1]):
        neighbour = index.neighbour[entry]
        if marks[neighbour, _STAMP] != stamp and (
            cutoff_day == NEVER or index.earliest[index.pair[entry]] < cutoff_day
        ):
            marks[neighbour, _STAMP] = stamp
            marks[neighbour, _CAUSE] = cause


@compile_inline
def _mark_cooccurring_concepts(
    index: PairIndex,
    statements: tuple[np.ndarray, np.ndarray],
    cutoff_day: int,
    concept: int,
    stamp: int,
    marks: np.ndarray,
) -> None:
    """Give `stamp` to each concept that has a statement in a paper of `concept` that may precede `cutoff_day`."""
    papers, first_days = statements
    for pair in index.pair[index.concept_indptr[concept] : index.concept_indptr[concept + 1]]:
        first_triple = index.pair_indptr[pair]
        stop_triple = index.pair_indptr[pair + 1]
        for statement in range(index.triple_indptr[first_triple], index.triple_indptr[stop_triple]):
            if first_days[statement] < cutoff_day:
                paper = papers[statement]
                for paper_pair in index.paper_pairs[index.paper_indptr[paper] : index.paper_indptr[paper + 1]]:
                    marks[index.low[paper_pair], _STAMP] = stamp
                    marks[index.high[paper_pair], _STAMP] = stamp


@compile_inline
def _mark_cooccurring_entities(
    entities: PaperEntities, cutoff_day: int, concept: int, stamp: int, marks: np.ndarray
) -> None:
    """Give `stamp` to each concept that a paper names with `concept`, if that paper may precede `cutoff_day`."""
    for paper in entities.papers[entities.concept_indptr[concept] : entities.concept_indptr[concept + 1]]:
        if entities.first_day[paper] < cutoff_day:
            for entity in entities.concepts[entities.paper_indptr[paper] : entities.paper_indptr[paper + 1]]:
                marks[entity, _STAMP] = stamp


@compile_kernel
def find_novelty_causes(
    index: PairIndex,
    hierarchy: HierarchyIndex,
    statements: tuple[np.ndarray, np.ndarray],
    entities: PaperEntities,
    known: KnownFilter,
    usable_mask: np.ndarray,
    starts: CsrLists,
    candidates: CsrLists,
    start_range: tuple[int, int],
    causes: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Write the cause of each candidate of a range of starts.

    The cause is the entry in `hierarchy` of the most reliable relative of one end that is joined to the other end. A
    candidate that is a relative of the start has its own entry as the cause. Otherwise it is SAME_PAPER or NO_CAUSE.
    The members of a merged start do not count as relatives.

    Args:
        index: The snapshot's index.
        hierarchy: The relatives under the question.
        statements: `Statements.paper` and `Statements.first_day`.
        entities: The concepts that each paper names.
        known: The known triples that join two concepts as a statement does, and the question's cut-off.
        usable_mask: Shape (concepts,). Only these concepts count as relatives.
        starts: The member concepts of each start.
        candidates: The candidates of each start.
        start_range: The first start and the one after the last.
        causes: Output, with one element per entry of `candidates`.
        scratch: Zeros, int32 with shape (4, concepts, 2).
    """
    start_marks = scratch[0]
    relative_marks = scratch[1]
    paper_marks = scratch[2]
    member_marks = scratch[3]
    for start in range(*start_range):
        if candidates.indptr[start] == candidates.indptr[start + 1]:
            continue
        members = starts.indices[starts.indptr[start] : starts.indptr[start + 1]]
        stamp = start + 1
        for member in members:
            member_marks[member, _STAMP] = stamp
        for relation in range(_RELATION_COUNT):
            for member in members:
                for entry in range(hierarchy.relative_indptr[member], hierarchy.relative_indptr[member + 1]):
                    relative = hierarchy.relative[entry]
                    is_member = member_marks[relative, _STAMP] == stamp
                    if hierarchy.relation[entry] == relation and usable_mask[relative] and not is_member:
                        _mark_neighbours(index, known, relative, stamp, entry, relative_marks)
                        relative_marks[relative, _STAMP] = stamp
                        relative_marks[relative, _CAUSE] = entry
        for member in members:
            _mark_neighbours(index, known, member, stamp, 0, start_marks)
            _mark_cooccurring_concepts(index, statements, known.cutoff_day, member, stamp, paper_marks)
            _mark_cooccurring_entities(entities, known.cutoff_day, member, stamp, paper_marks)
            _mark_known_neighbours(known, member, stamp, SAME_PAPER, paper_marks)
        for position in range(candidates.indptr[start], candidates.indptr[start + 1]):
            c = candidates.indices[position]
            cause = relative_marks[c, _CAUSE] if relative_marks[c, _STAMP] == stamp else NO_CAUSE
            for entry in range(hierarchy.relative_indptr[c], hierarchy.relative_indptr[c + 1]):
                if cause != NO_CAUSE and hierarchy.relation[entry] >= hierarchy.relation[cause]:
                    break
                relative = hierarchy.relative[entry]
                is_member = member_marks[relative, _STAMP] == stamp
                if start_marks[relative, _STAMP] == stamp and usable_mask[relative] and not is_member:
                    cause = entry
            causes[position] = SAME_PAPER if cause == NO_CAUSE and paper_marks[c, _STAMP] == stamp else cause
