"""Weigh benefit against harm for each target of a start, and score it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..graph_view import GraphView
from ..kernels.link_roles import Role
from ..link_weights import NEW_LINK_DECAY, find_reference_year
from ..rankers.hybrid import GROWTH_EXPONENT, GROWTH_SMOOTHING
from ..snapshot.triples import Indices, get_row_entries, to_years
from .path_flows import PathFlows

# A logistic regression on CTD's pairs of 2007 to 2011, from the papers before 2007, gave these four.
INTERCEPT = 0.3
DRUG_COEFFICIENT = 0.7
DISEASE_COEFFICIENT = 0.45
PATH_COEFFICIENT = 1.2

RECORD_SMOOTHING = 0.5
FLOW_SMOOTHING = 0.001
CLINICAL_USE_SMOOTHING = 6
ACTIVITY_EXPONENT = 0.4

# Leaving a link out is a subtraction, whose remainder can be a rounding error.
_DECIMALS = 12


class Assessment(NamedTuple):
    """The evidence for each target of a start.

    Attributes:
        flows: Shape (kinds, targets). The flow of each kind of path.
        benefit: Shape (targets,). The estimated probability that a link would be a treatment rather than a cause.
        score: Shape (targets,). The order of the list.
    """

    flows: np.ndarray
    benefit: np.ndarray
    score: np.ndarray


class RepurposingScorer:
    """Scores the targets of one start. docs/ranking.md has the formulas.

    Attributes:
        assessment: The evidence from all links.
    """

    def __init__(self, view: GraphView, paths: PathFlows, members: Indices) -> None:
        """Assess the targets of `paths`, whose start is merged from `members`."""
        self._paths = paths
        drug_roles = [Role.TREATS, Role.CAUSES]
        disease_roles = [Role.TREATED_BY, Role.CAUSED_BY]
        start_roles, target_roles = (drug_roles, disease_roles) if paths.is_from_drug else (disease_roles, drug_roles)
        self._start_weights = np.array([paths.get_start_weights(role) for role in start_roles])
        self._start_record = self._start_weights.sum(axis=1)
        target_matrices = [paths.target_links.get_matrix(role) for role in target_roles]
        self._target_records = np.array([matrix.sum(axis=1) for matrix in target_matrices])

        activity = paths.activity[paths.targets]
        new_links = _count_other_new_links(view, members)[paths.targets]
        growth = (new_links + GROWTH_SMOOTHING) / (activity + GROWTH_SMOOTHING)
        self._factors = growth**GROWTH_EXPONENT / (activity + 1) ** ACTIVITY_EXPONENT
        if not paths.is_from_drug:
            # Adverse effects are reported of what patients take, and seldom of an experimental compound.
            effect_counts = np.diff(target_matrices[1].indptr) + 1
            self._factors *= effect_counts / (effect_counts + CLINICAL_USE_SMOOTHING)
        self.assessment = self._assess_targets(paths.compute_flows(), self._start_record)

    @property
    def has_signed_evidence(self) -> bool:
        """Whether any link tells benefit from harm. If none does, `benefit` is only the model's intercept."""
        is_signed = [kind.sign != 0 for kind in self._paths.kinds]
        return any(map(np.any, (self._start_record, self._target_records, self.assessment.flows[is_signed])))

    def iterate_held_out(self, concepts: Indices) -> Iterator[Assessment]:
        """Yield, for each of `concepts`, the assessment of all targets without the links between it and the start."""
        for concept, link_flows in zip(concepts, self._paths.iterate_link_flows(concepts), strict=True):
            start_record = self._start_record - self._start_weights[:, concept]
            yield self._assess_targets(self.assessment.flows - link_flows, start_record)

    def _assess_targets(self, flows: np.ndarray, start_record: np.ndarray) -> Assessment:
        paths = self._paths
        flows = flows.round(_DECIMALS).clip(0)
        path_weights = [[kind.weight * (kind.sign == sign) for kind in paths.kinds] for sign in (1, -1)]
        records = [start_record, self._target_records]
        drug_record, disease_record = records if paths.is_from_drug else reversed(records)
        benefit = expit(
            INTERCEPT
            + DRUG_COEFFICIENT * _compute_log_ratio(drug_record, RECORD_SMOOTHING)
            + DISEASE_COEFFICIENT * _compute_log_ratio(disease_record, RECORD_SMOOTHING)
            + PATH_COEFFICIENT * _compute_log_ratio(np.array(path_weights) @ flows, FLOW_SMOOTHING)
        )
        score = np.array([kind.score_weight for kind in paths.kinds]) @ flows * benefit * self._factors
        return Assessment(flows, benefit.round(_DECIMALS), score.round(_DECIMALS))


def _compute_log_ratio(evidence: np.ndarray, smoothing: float) -> np.ndarray:
    """Return the smoothed logarithm of `evidence[0]`, for benefit, over `evidence[1]`, for harm."""
    return np.log((evidence[0] + smoothing) / (evidence[1] + smoothing))


def _count_other_new_links(view: GraphView, members: Indices) -> np.ndarray:
    """Return `LinkWeights.new_links` without the links to `members`."""
    snapshot = view.snapshot
    index = snapshot.index
    entries = get_row_entries(index.concept_indptr, members)
    entries = entries[view.weights.pair[index.pair[entries]] > 0]
    link_weights = np.ones(len(entries))
    reference_year = find_reference_year(snapshot, view.cutoff_day)
    if reference_year is not None:
        pairs = index.pair[entries]
        triples = get_row_entries(index.pair_indptr, pairs)
        triple_entries = np.repeat(np.arange(len(pairs)), index.pair_indptr[pairs + 1] - index.pair_indptr[pairs])
        ages = np.maximum(reference_year - to_years(snapshot.first_dates.date[triples]), 0)
        np.minimum.at(link_weights, triple_entries, NEW_LINK_DECAY ** (ages * (view.count_papers(triples) > 0)))
    return view.weights.new_links - np.bincount(index.neighbour[entries], link_weights, view.concept_count)
