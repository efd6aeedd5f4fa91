"""Weight a question's links in several ways. A walk is the propagation of values under one such weighting."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.compute as pc

from ...adjacency import Adjacency
from ...graph_view import GraphView
from ...kernels.link_history import LinkAmounts, Walks, sum_link_amounts, weigh_entries
from ...kernels.parallel import run_ranges_in_parallel
from ...snapshot.triples import CsrLists, Indices
from ..hybrid import HybridScorer
from .concept_sets import ConceptSets
from .history import PublicationTimeline, compute_link_histories
from .predicate_profiles import PredicateProfiles

EPSILON = np.float32(1e-20)
"""Added to denominators that may be 0."""

Columns = dict[str, np.ndarray]
"""Arrays of equal length, by name."""


class CandidateFeatureExtractor:
    """The data that the features of all starts share: the links of one question, weighted for each walk.

    Attributes:
        view: The question.
        timeline: The time scale of its papers.
        hybrid: The scorer of the ranker `hybrid`.
        predicate_profiles: The predicates of each concept's links.
        concept_sets: The concepts of each paper and those under each parent, by the prefix of their features.
        histories: A row of `LinkHistory` for each pair.
        links: The neighbours of each concept. Each linked pair has an entry in both directions.
        pairs: The pair of each entry of `links`.
        via_rows: Shape (concepts,). The index of each concept that may be a linking term, and -1 for the others.
        walk_names: The names of the walks.
        weights: The weight of each entry of `links` as a later hop, with shape (entries, walks).
        concept_totals: Each link amount, summed by concept, with shape (concepts,).
        graph_totals: Each link amount, summed over all entries.
        first_times: The time of each concept's earliest link paper, or 1 if it has no link.
        last_times: The time of each concept's latest link paper, or 0 if it has no link.
        type_codes: An integer code for each concept's first semantic type.
        type_shares: For each type code, the share of the entries whose source has it.
    """

    def __init__(self, view: GraphView, *, with_importance: bool) -> None:
        """Weight the links of `view`. Unless `with_importance`, every importance is 0."""
        concept_count = view.concept_count
        self.view = view
        self.timeline = PublicationTimeline(view)
        self.hybrid = HybridScorer(view)
        self.histories, is_link = compute_link_histories(view, self.timeline, with_importance=with_importance)
        with ThreadPoolExecutor(1) as executor:
            predicate_profiles = executor.submit(PredicateProfiles, view, is_link)
            self.concept_sets = {
                "co_stated": ConceptSets.from_papers(view, self.timeline, is_link),
                "relatives": ConceptSets.from_hierarchy(view),
            }
            self.predicate_profiles = predicate_profiles.result()
        adjacency = Adjacency(view, np.arange(concept_count), weighted=True)
        self.links = CsrLists(adjacency.indptr, adjacency.neighbours)
        self.pairs = adjacency.pairs
        self.via_rows = np.where(view.via_mask, np.arange(concept_count, dtype=np.int32), -1)
        self.walk_names = Walks._fields
        self.weights = np.empty((len(self.pairs), len(self.walk_names)), np.float32)
        totals = np.zeros((concept_count, len(LinkAmounts._fields)))
        time_ranges = np.empty((concept_count, 2), np.float32)

        def sum_range(first: int, stop: int) -> None:
            sum_link_amounts(adjacency.indptr, self.pairs, self.histories, (first, stop), totals, time_ranges)

        def weigh_range(first: int, stop: int) -> None:
            weigh_entries(self.links, self.pairs, self.histories, totals, (first, stop), self.weights)

        for process_range in (sum_range, weigh_range):
            run_ranges_in_parallel(process_range, adjacency.indptr, steps_per_unit=20)
        self.concept_totals = dict(zip(LinkAmounts._fields, totals.T.astype(np.float32, order="C"), strict=True))
        self.graph_totals = dict(zip(LinkAmounts._fields, totals.sum(axis=0) + EPSILON, strict=True))
        self.first_times, self.last_times = time_ranges.T

        joined_types = pc.binary_join(view.snapshot.concepts["types"], ";").fill_null("")
        self.type_codes = (
            pc.list_element(pc.split_pattern(joined_types, ";"), 0)
            .combine_chunks()
            .dictionary_encode()
            .indices.to_numpy()
        )
        links_by_type = np.bincount(self.type_codes, self.concept_totals["links"].astype(float))
        self.type_shares = links_by_type / max(len(self.pairs), 1)


def take_rows(columns: Columns, row_indices: Indices) -> Columns:
    """Return the rows of `columns` at `row_indices`."""
    return {name: column[row_indices] for name, column in columns.items()}
