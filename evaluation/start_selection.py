"""Choose the starts of a ranking evaluation, by what was known at the cut-off."""

from typing import NamedTuple

import numpy as np

from ..corpus.errors import QuestionError
from ..corpus.messages import Parameter
from ..corpus.name_resolution import resolve_types
from ..lbd.concept_lookup import resolve_concepts
from ..lbd.filtered_links import build_type_mask
from ..lbd.graph_view import GraphView
from ..lbd.question import to_string_list
from ..lbd.snapshot.triples import Indices
from .config import Plan
from .pair_scope import PairScope


class Starts(NamedTuple):
    """Sorted concept indices.

    Attributes:
        evaluated: The starts whose lists are measured.
        reference: The starts whose pairs give lift its hit rates.
    """

    evaluated: Indices
    reference: Indices


def select_starts(view: GraphView, plan: Plan) -> Starts:
    """Return the starts that `plan` names, or else a sample. With a pattern, a sampled start has the type of an end.

    A sample is its own reference. Named starts may be too few for that, so theirs is every linked concept.

    Raises:
        QuestionError: A name or a type is unknown, or no concept can be sampled.
    """
    snapshot = view.snapshot
    can_be_start = PairScope.for_starts(view).find_start_mask()
    if plan.starts is not None:
        named_starts = resolve_concepts(snapshot.concepts, plan.starts)
        return Starts(np.unique(named_starts), np.flatnonzero(can_be_start & (view.degree > 0)))
    if plan.start_types is not None:
        type_codes = resolve_types(to_string_list(plan.start_types), snapshot.types, "start_types")
        can_be_start &= build_type_mask(snapshot, tuple(type_codes))
        if not can_be_start.any():
            raise QuestionError(
                "No concept of {parameter} can be a start of this question.",
                parameter=Parameter("start_types", plan.start_types),
            )
    eligible_concepts = np.flatnonzero(can_be_start & (view.degree >= plan.min_neighbours))
    if not len(eligible_concepts):
        raise QuestionError(
            "No start has {count} neighbours at the cut-off. Lower {parameter}.",
            count=plan.min_neighbours,
            parameter=Parameter("min_neighbours"),
        )
    sample = np.sort(np.random.default_rng(plan.seed).permutation(eligible_concepts)[: plan.sample or None])
    return Starts(sample, sample)
