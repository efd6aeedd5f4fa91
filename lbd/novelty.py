"""Mark the candidates that no statement joins to the start, but that are nearly known by a relative or a paper."""

import numpy as np
import pandas as pd

from .concept_lookup import take_column
from .graph_view import GraphView
from .kernels.novelty import NO_CAUSE, find_novelty_causes
from .kernels.parallel import run_ranges_in_parallel
from .results import Candidates
from .snapshot.hierarchy import SOURCE_NAMES, Relation
from .snapshot.triples import CsrLists, Indices, Mask, compute_indptr

# This is indexed by a Relation, or from the end by SAME_PAPER (-2) and NO_CAUSE (-1).
_MARKS = pd.array([relation.name.partition("_")[2].lower() for relation in Relation] + ["paper", None], "str")
_SOURCES = pd.array([*SOURCE_NAMES, None], "str")
_ENDS = pd.array(["start", "candidate", None], "str")


def find_causes(view: GraphView, starts: CsrLists, candidates: Candidates) -> Indices:
    """Return why each candidate is not new: an entry of `view.hierarchy`, SAME_PAPER or NO_CAUSE.

    Args:
        view: The filtered graph.
        starts: The member concepts of each start.
        candidates: Sorted by `a`, which indexes `starts`.
    """
    snapshot = view.snapshot
    hierarchy = view.hierarchy
    joining_filter = view.joining_filter
    statements = (snapshot.triples.statements.paper, snapshot.triples.statements.first_day)
    candidate_counts = np.bincount(candidates.a, minlength=starts.row_count)
    candidates_by_start = CsrLists(compute_indptr(candidate_counts), candidates.c.astype(np.int32))
    causes = np.empty(len(candidates.c), np.int64)

    def mark_range(first: int, stop: int) -> None:
        scratch = np.zeros((4, view.concept_count, 2), np.int32)
        find_novelty_causes(
            snapshot.index,
            hierarchy,
            statements,
            snapshot.paper_entities,
            joining_filter,
            view.usable_mask,
            starts,
            candidates_by_start,
            (first, stop),
            causes,
            scratch,
        )

    entity_indptr = snapshot.paper_entities.concept_indptr
    paper_counts = entity_indptr[starts.indices + 1] - entity_indptr[starts.indices]
    paper_counts += snapshot.concepts["papers"].to_numpy()[starts.indices]
    cumulative_papers = compute_indptr(paper_counts)[starts.indptr]
    run_ranges_in_parallel(mark_range, cumulative_papers, steps_per_unit=200, stage="Marking what is not new")
    return causes


def is_new(causes: Indices) -> Mask:
    """Return whether each of `causes`, a result of `find_causes`, is NO_CAUSE."""
    return causes == NO_CAUSE


def build_mark_columns(view: GraphView, candidates: Indices, causes: Indices) -> pd.DataFrame:
    """Describe the `causes` that `find_causes` returned for the concepts `candidates`.

    Returns:
        A row per candidate. `mark` is "subtype", "parent", "paper" or missing. For the first two, `relative` is the
        relative's name, `relative_of` is "start" or "candidate", and `relative_by` is one of SOURCE_NAMES.
    """
    hierarchy = view.hierarchy
    has_relative = causes >= 0
    entries = causes[has_relative]
    mark_indices = causes.copy()
    mark_indices[has_relative] = hierarchy.relation[entries]
    source_indices = np.full(len(causes), -1)
    source_indices[has_relative] = hierarchy.find_sources(entries, view.snapshot.ancestors)
    relative_names = take_column(view.snapshot.concepts, "name", hierarchy.relative[entries])
    name_indices = np.where(has_relative, np.cumsum(has_relative) - 1, -1)
    indptr = hierarchy.relative_indptr
    is_relative_of_candidate = (indptr[candidates] <= causes) & (causes < indptr[candidates + 1])
    return pd.DataFrame(
        {
            "mark": _MARKS.take(mark_indices),
            "relative": relative_names.array.take(name_indices, allow_fill=True),
            "relative_of": _ENDS.take(np.where(has_relative, is_relative_of_candidate, -1)),
            "relative_by": _SOURCES.take(source_indices),
        }
    )
