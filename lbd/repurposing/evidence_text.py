"""Word the evidence for and against each pair of a drug and a disease."""

from collections.abc import Sequence

import numpy as np

from ...corpus.semantic_types import LABELS
from ..concept_lookup import take_column
from ..graph_view import GraphView
from ..kernels.link_roles import Role
from ..phrases import describe_group_counts, format_count
from ..snapshot.triples import Indices
from .path_flows import PathFlows, split_into_blocks


def list_evidence_weights(paths: PathFlows, *, is_for_benefit: bool) -> list[float]:
    """Return the weight of each of `paths.kinds` as evidence for benefit if `is_for_benefit`, and else for harm."""
    if is_for_benefit:
        # A path that only adds to `benefit` is the reason if no path adds to the score.
        return [kind.score_weight or 1e-9 * (kind.sign > 0) for kind in paths.kinds]
    return [kind.weight * (kind.sign < 0) for kind in paths.kinds]


def describe_evidence(
    view: GraphView, paths: PathFlows, start_name: str, rows: Indices, flows: np.ndarray, *, is_for_benefit: bool
) -> list[str | None]:
    """Describe the best path and the drug's own record, for benefit or for harm.

    Args:
        view: The question.
        paths: The paths from the start.
        start_name: The start's name.
        rows: Indices into `paths.targets`.
        flows: Shape (kinds, rows). The flows that the rows were assessed by.
        is_for_benefit: Whether to describe the evidence for benefit, rather than for harm.

    Returns:
        For each of `rows`, a phrase whose subject is the drug, or None if there is no such evidence.
    """
    kind_weights = list_evidence_weights(paths, is_for_benefit=is_for_benefit)
    disease_names = [start_name] * len(rows)
    if paths.is_from_drug:
        disease_names = take_column(view.snapshot.concepts, "name", paths.targets[rows]).tolist()
    path_phrases = _describe_best_paths(view, paths, rows, flows * np.array(kind_weights)[:, None], disease_names)
    verb = "treats" if is_for_benefit else "causes or marks"
    disease_counts = _count_other_diseases(paths, Role.TREATS if is_for_benefit else Role.CAUSES, rows)
    record_phrases = [count and f"{verb} {format_count(count, 'other disease')}" for count in disease_counts.tolist()]
    return ["; ".join(filter(None, phrases)) or None for phrases in zip(path_phrases, record_phrases, strict=True)]


def _describe_best_paths(
    view: GraphView, paths: PathFlows, rows: Indices, weighted_flows: np.ndarray, disease_names: Sequence[str]
) -> list[str]:
    """Return a phrase for the kind of path with the greatest of `weighted_flows` to each of `rows`, or ""."""
    phrases = [""] * len(rows)
    best_kinds = np.where(weighted_flows.any(axis=0), weighted_flows.argmax(axis=0), -1)
    for kind_index in np.unique(best_kinds[best_kinds >= 0]).tolist():
        kind = paths.kinds[kind_index]
        for positions in split_into_blocks(np.flatnonzero(best_kinds == kind_index)):
            pivots = paths.find_pivots(kind, rows[positions])
            names = take_column(view.snapshot.concepts, "name", pivots.concepts).tolist()
            for row, (position, name) in enumerate(zip(positions.tolist(), names, strict=True)):
                shared = _describe_shared_concepts(view, pivots.shared.get_row(row), kind.shared_noun)
                phrases[position] = kind.template.format(via=name, shared=shared, disease=disease_names[position])
    return phrases


def _count_other_diseases(paths: PathFlows, role: Role, rows: Indices) -> Indices:
    """Return, for each of `rows`, the number of diseases besides its own to which its drug has a link with `role`."""
    if not paths.is_from_drug:
        return np.diff(paths.target_links.get_matrix(role).indptr)[rows]
    is_linked = paths.get_start_weights(role) > 0
    return np.count_nonzero(is_linked) - is_linked[paths.targets[rows]]


def _describe_shared_concepts(view: GraphView, concepts: Indices, noun: str) -> str:
    """Return the number of `concepts` with `noun`, or if that is empty with their semantic groups."""
    if noun or not len(concepts):
        return format_count(len(concepts), noun)
    return describe_group_counts([LABELS[group] for group in view.snapshot.groups[concepts].tolist()], "shared")
