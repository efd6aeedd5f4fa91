"""The features of a start's candidates. Memory per start is a few arrays with one row per concept.

Saved models depend on the order of the features. The first is the score of `hybrid`, which the model treats apart.
"""

import numpy as np
import pandas as pd

from ...kernels import propagation
from ...kernels.link_history import RECENCY_SMOOTHING, LinkAmounts, compute_link_amounts, compute_walk_weights
from ...kernels.similarity import compute_similarities
from ...snapshot.triples import Indices, get_row_entries
from ...walk_search import find_candidate_mask
from ...walks import StartFlows
from .history import count_co_mentions, count_shared_papers, merge_histories
from .walks import EPSILON, CandidateFeatureExtractor, Columns, take_rows

_THREE_HOP_WALKS = (
    "terms_any",
    "specific_even",
    "strong_walk",
    "strong_cosine",
    "recent_walk",
    "recent_cosine",
    "recent_new",
    "lowering",
    "raising",
)
_SHARED_PAPER_WALKS = ("terms_any", "recent_walk", "recent_cosine")
# A relative feature is a walk's value divided by its value at this rank among the start's unlinked concepts.
_REFERENCE_RANK = 20
# The pseudo-count with which a start's distribution of neighbour types is smoothed towards that of the graph.
_TYPE_PRIOR_WEIGHT = 3
# Candidates that share no paper with the start follow the others, in the order of `hybrid`.
_SHARED_PAPER_SMOOTHING = 0.01


class StartFeatures:
    """The walks from one start, from which the features of its candidates are computed.

    Attributes:
        candidates: The sorted concept indices of the start's candidates.
        hybrid_scores: Shape (concepts,). The scores of the ranker `hybrid`.
    """

    def __init__(self, extractor: CandidateFeatureExtractor, flows: StartFlows) -> None:
        """Run every walk of `extractor` for two hops from the start of `flows`, which must stay valid."""
        view = extractor.view
        members = flows.members
        self.candidates = np.flatnonzero(find_candidate_mask(view, flows)).astype(np.int32)
        self.hybrid_scores = extractor.hybrid.compute_scores(flows)
        self._extractor = extractor
        self._flows = flows
        self._members = members
        links = extractor.links
        entries = get_row_entries(links.indptr, members)
        entries = entries[~np.isin(links.indices[entries], members)]
        entries = entries[np.argsort(links.indices[entries], kind="stable")]
        self._neighbours, run_offsets = np.unique(links.indices[entries], return_index=True)
        self._history = merge_histories(extractor.histories[extractor.pairs[entries]], run_offsets)
        amounts = compute_link_amounts(self._history)
        totals = LinkAmounts(*(amount.sum() for amount in amounts))
        self._totals = totals._asdict()
        walks = compute_walk_weights(
            amounts, totals, LinkAmounts(**take_rows(extractor.concept_totals, self._neighbours))
        )
        self._first_hop_weights = np.column_stack([first_hop for first_hop, _ in walks])
        self._first_hop_weights[~view.via_mask[self._neighbours]] = 0
        self._two_hop_values = np.zeros((view.concept_count, len(walks)), np.float32)
        propagation.push_values(
            links, extractor.weights, self._neighbours, self._first_hop_weights, self._two_hop_values
        )
        self._two_hop_values[members] = 0
        self._shared_papers, self._recent_shared_papers = count_shared_papers(view, extractor.timeline, members)
        self._co_mentions = count_co_mentions(view, members)
        self._overlaps = {name: sets.compute_overlaps(members) for name, sets in extractor.concept_sets.items()}

    def select_shortlist(self, size: int) -> Indices:
        """Return the `size` candidates that rank highest by any of three cheap measures, sorted by concept index."""
        c = self.candidates
        if len(c) <= size:
            return c
        scores = self.hybrid_scores[c]
        specific_scores = scores / np.sqrt(self._extractor.view.weights.activity[c])
        paper_counts = np.maximum(self._shared_papers[c], self._co_mentions[c])
        measures = (scores, specific_scores, scores * (paper_counts + _SHARED_PAPER_SMOOTHING))
        # The rankings are merged round-robin.
        interleaved_indices = np.column_stack([_find_top_indices(measure, size) for measure in measures]).ravel()
        return c[np.sort(pd.unique(interleaved_indices)[:size])]

    def compute_features(self, c: Indices) -> Columns:
        """Return the features of the candidates `c`. Each column has shape (len(c),), and no value is negative."""
        extractor = self._extractor
        start_totals = self._totals
        candidate_totals = take_rows(extractor.concept_totals, c)
        start_features = _compute_concept_features(
            "start", "start_growth", start_totals, self._history.first_time.min(), self._history.last_time.max()
        )
        common_neighbours = self._two_hop_values[c, 0]

        def compute_expected_amount(name: str) -> np.ndarray:
            """Return the amount that the start and each candidate would share by chance."""
            return start_totals[name] * candidate_totals[name] / extractor.graph_totals[name]

        return {
            **self._compute_hybrid_features(c),
            "terms": self._flows.linking_terms[c],
            "terms_share": common_neighbours / candidate_totals["links"],
            "terms_overlap": common_neighbours
            / (candidate_totals["links"] + start_totals["links"] - common_neighbours),
            **self._compute_two_hop_features(c),
            **self._compute_three_hop_features(c),
            **self._compute_similarity_features(c),
            **self._compute_paper_features(c),
            **self._compute_overlap_features(c),
            **self._compute_predicate_features(c),
            **self._compute_type_features(c),
            **_compute_concept_features(
                "size", "growth", candidate_totals, extractor.first_times[c], extractor.last_times[c]
            ),
            **{f"size_{name}_expected": compute_expected_amount(name) for name in ("papers", "recent")},
            **{f"growth_{name}_expected": compute_expected_amount(name) for name in ("new", "latest")},
            **{name: np.full(len(c), value) for name, value in start_features.items()},
        }

    def _compute_hybrid_features(self, c: Indices) -> Columns:
        """Return the score of `hybrid` and its parts."""
        hybrid = self._extractor.hybrid
        weights = self._extractor.view.weights
        flows = self._flows
        scores = self.hybrid_scores[c]
        unlinked_scores = np.delete(self.hybrid_scores, self._neighbours)
        reference_score = _find_reference_values(unlinked_scores[unlinked_scores > 0])
        activity = weights.activity[c]
        return {
            "hybrid": scores,
            "hybrid_relative": scores / (reference_score + EPSILON),
            "hybrid_specific": scores / activity,
            "hybrid_two_hop": flows.two_hop[c],
            "hybrid_three_hop": flows.three_hop[c],
            "hybrid_three_hop_specific": flows.three_hop[c] / activity,
            "hybrid_factors": hybrid.compute_factors(flows)[c],
            "hybrid_mix": np.full(len(c), hybrid.compute_two_hop_weight(flows)),
            "hybrid_activity": activity,
            "hybrid_new_links": weights.new_links[c],
            "hybrid_growth": weights.new_links[c] / activity,
            "hybrid_start_activity": np.full(len(c), flows.neighbour_weights.sum()),
            "hybrid_start_new_links": np.full(len(c), weights.new_links[self._members].sum()),
        }

    def _compute_similarity_features(self, c: Indices) -> Columns:
        """Return the sum, the mean and the maximum of the similarities of each candidate's neighbours to the start."""
        extractor = self._extractor
        columns = ("cosine", "specific", "signs", "papers", "mentions", *self._overlaps)
        values = np.empty((extractor.view.concept_count, len(columns)), np.float32)
        norms = np.sqrt(extractor.concept_totals["links"] * self._totals["links"] + EPSILON)
        paper_counts = (self._shared_papers, self._co_mentions)
        overlaps = tuple(self._overlaps.values())
        compute_similarities(self._two_hop_values, norms, paper_counts, overlaps, extractor.view.via_mask, values)
        sums = np.zeros((len(c), len(columns)), np.float32)
        maxima = np.zeros_like(sums)
        propagation.pool_values(extractor.links, c, values, sums, maxima)
        features = {}
        for index, name in enumerate(columns):
            features[f"similar_{name}"] = sums[:, index]
            features[f"similar_{name}_mean"] = sums[:, index] / extractor.concept_totals["links"][c]
            features[f"similar_{name}_max"] = maxima[:, index]
        return features

    def _compute_two_hop_features(self, c: Indices) -> Columns:
        """Return each walk's value: absolute, and relative to the start's leading unlinked concepts."""
        unlinked_mask = self._two_hop_values[:, 0] > 0
        unlinked_mask[self._neighbours] = False
        values = self._two_hop_values[c]
        relative_values = values / (_find_reference_values(self._two_hop_values[unlinked_mask].T) + EPSILON)
        walk_names = self._extractor.walk_names
        relative_names = [f"{name}_relative" for name in walk_names]
        return dict(zip([*walk_names, *relative_names], [*values.T, *relative_values.T], strict=True))

    def _compute_three_hop_features(self, c: Indices) -> Columns:
        extractor = self._extractor
        sums = np.zeros((len(c), len(extractor.walk_names)), np.float32)
        propagation.pull_values(extractor.links, extractor.weights, c, self._two_hop_values, extractor.via_rows, sums)
        sums /= self._first_hop_weights.sum(axis=0) + EPSILON
        features = {}
        for name in _THREE_HOP_WALKS:
            values = sums[:, extractor.walk_names.index(name)]
            features[f"far_{name}"] = values
            features[f"far_{name}_scaled"] = values * extractor.concept_totals["links"][c]
        return features

    def _compute_paper_features(self, c: Indices) -> Columns:
        """Return the papers shared with the start, and walks of one hop from the concepts that share any."""
        extractor = self._extractor
        totals = extractor.concept_totals
        walk_names = extractor.walk_names
        sources = np.flatnonzero((self._shared_papers > 0) & extractor.view.via_mask)
        source_rows = np.full(extractor.view.concept_count, -1, np.int32)
        source_rows[sources] = np.arange(len(sources))
        weights = self._recent_shared_papers[sources] / np.sqrt(totals["links"][sources] + 1)
        source_values = np.empty((len(sources), len(walk_names)), np.float32)
        source_values[:] = weights[:, None] / (weights.sum() + 1e-6)
        # The links are read from the few candidates, and so backwards. Of _SHARED_PAPER_WALKS, only `recent_walk`
        # depends on the direction, by dividing by the total of the link's source.
        directed_column = walk_names.index("recent_walk")
        source_values[:, directed_column] /= totals["recent"][sources] + RECENCY_SMOOTHING
        values = np.zeros((len(c), len(walk_names)), np.float32)
        propagation.pull_values(extractor.links, extractor.weights, c, source_values, source_rows, values)
        values[:, directed_column] *= totals["recent"][c] + RECENCY_SMOOTHING
        return {
            "paper_shared": self._shared_papers[c],
            "paper_recent": self._recent_shared_papers[c],
            "paper_mentions": self._co_mentions[c],
            "paper_mentions_share": self._co_mentions[c] / totals["papers"][c],
            "paper_share": self._shared_papers[c] / totals["papers"][c],
            **{f"paper_{name}": values[:, walk_names.index(name)] for name in _SHARED_PAPER_WALKS},
        }

    def _compute_overlap_features(self, c: Indices) -> Columns:
        """Return each candidate's overlap with the start and with its neighbours, by papers and by the hierarchy."""
        view = self._extractor.view
        terms = self._flows.neighbours
        weights = self._flows.neighbour_weights * view.via_mask[terms]
        normalized_weights = weights / np.sqrt(view.weights.activity[terms] * weights.sum() + EPSILON)
        features = {}
        for name, sets in self._extractor.concept_sets.items():
            features[f"{name}_start"] = self._overlaps[name][c]
            features[f"{name}_terms"] = sets.compute_weighted_overlaps(terms, weights, c)
            features[f"{name}_specific_terms"] = sets.compute_weighted_overlaps(terms, normalized_weights, c)
        return features

    def _compute_predicate_features(self, c: Indices) -> Columns:
        """Return the links that the predicates of both ends lead one to expect, also relative to their degrees."""
        extractor = self._extractor
        expected_links = extractor.predicate_profiles.compute_expected_links(self._members, c)
        chance_links = self._totals["links"] * extractor.concept_totals["links"][c] / extractor.graph_totals["links"]
        return {"predicate_expected": expected_links, "predicate_lift": expected_links / chance_links}

    def _compute_type_features(self, c: Indices) -> Columns:
        types = self._extractor.type_codes
        graph_shares = self._extractor.type_shares
        neighbour_counts = np.bincount(types[self._neighbours], minlength=len(graph_shares))
        shares = (neighbour_counts + _TYPE_PRIOR_WEIGHT * graph_shares) / (neighbour_counts.sum() + _TYPE_PRIOR_WEIGHT)
        view = self._extractor.view
        start_groups = np.unique(view.snapshot.groups[self._members]).tolist()
        group_activity = np.sum([view.weights.get_group_activity(group)[c] for group in start_groups], axis=0)
        return {
            "group_activity": group_activity,
            "group_share": group_activity / view.weights.activity[c],
            "type_share": shares[types[c]],
            "type_lift": shares[types[c]] / graph_shares[types[c]],
            "type_same": np.isin(types[c], types[self._members]),
        }


def to_feature_matrix(features: Columns) -> np.ndarray:
    """Return `features` as a float32 array of shape (candidates, features)."""
    return np.array(list(features.values()), np.float32).T


def _compute_concept_features(
    size_prefix: str, growth_prefix: str, totals: Columns, first_times: np.ndarray, last_times: np.ndarray
) -> Columns:
    """Return the features of the size and the growth of concepts, whose names begin with the two prefixes."""
    link_counts = totals["links"] + 1e-6
    paper_counts = totals["papers"] + 1e-6
    return {
        **{f"{size_prefix}_{name}": totals[name] for name in ("links", "papers", "recent")},
        f"{size_prefix}_repeats": paper_counts / link_counts,
        f"{size_prefix}_importance": totals["importance"] / link_counts,
        **{f"{growth_prefix}_{name}": totals[name] for name in ("new", "newest")},
        **{f"{growth_prefix}_{name}_share": totals[name] / link_counts for name in ("new", "newest")},
        **{f"{growth_prefix}_{name}_share": totals[name] / paper_counts for name in ("recent", "latest")},
        f"{growth_prefix}_born": first_times,
        f"{growth_prefix}_seen": last_times,
    }


def _find_reference_values(values: np.ndarray) -> np.ndarray | float:
    """Return the value at _REFERENCE_RANK along the last axis of `values`, or the lowest of fewer, or 0 of none."""
    index = max(values.shape[-1] - _REFERENCE_RANK, 0)
    return np.partition(values, index)[..., index] if values.size else 0


def _find_top_indices(values: np.ndarray, count: int) -> Indices:
    """Return the indices of the `count` highest `values`, by descending value and then by index."""
    top_indices = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return top_indices[np.argsort(-values[top_indices], kind="stable")[:count]]
