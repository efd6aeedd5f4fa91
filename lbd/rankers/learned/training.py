"""Train on earlier time slices: compute the features of each slice's candidates, and label those stated later."""

import logging
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

import numpy as np

from ....corpus.errors import QuestionError
from ....corpus.messages import Parameter
from ....corpus.progress import report_progress
from ...future_links import find_first_future_days
from ...graph_view import GraphView
from ...kernels.parallel import map_ranges_in_parallel
from ...snapshot.triples import CsrLists, to_day_number
from ...walk_search import find_candidate_mask
from ...walks import StartFlows, iterate_flows
from .features import StartFeatures, to_feature_matrix
from .history import PublicationTimeline
from .model import NEGATIVE_SAMPLING_FACTOR, RankingModel
from .walks import CandidateFeatureExtractor

log = logging.getLogger(__name__)

# Each slice ends where this share of the papers had been published, and is labelled by the remaining papers.
_SLICE_SHARES = (0.78, 0.6, 0.45, 0.33)
_START_COUNT = 2000
# A start costs a pass over all links and several over all concepts, so a large slice has fewer starts. Each has more
# hits there.
_MAX_SLICE_COST = 5_000_000_000
_CONCEPT_COST_IN_LINKS = 10
_MIN_START_COUNT = 500
_SHORTLIST_SIZE = 300
_RANDOM_CANDIDATE_COUNT = 20
_MIN_PREFERRED_DEGREE = 3
_MIN_HIT_COUNT = 20
_STEPS_PER_START = 10_000_000

_Examples = tuple[np.ndarray, np.ndarray]
"""A feature matrix of shape (examples, features), and boolean labels of shape (examples,)."""


def train_model(view: GraphView, *, with_importance: bool) -> RankingModel:
    """Return a model trained on the papers before the cut-off of `view`, and on their scores if `with_importance`.

    Raises:
        QuestionError: There are too few dated papers or hits, or there are only hits.
    """
    timeline = PublicationTimeline(view)
    if not timeline.has_history:
        reason = f"it has {timeline.paper_count:,} dated papers, of {timeline.date_count:,} different dates"
        raise _build_history_error(view, reason)
    examples = []
    slice_sizes = []
    cutoffs = dict.fromkeys(map(timeline.find_cutoff, _SLICE_SHARES))
    for index, cutoff in enumerate(cutoffs):
        report_progress(log, "Collecting training examples", index, len(cutoffs), "slices", detail=f"cut-off {cutoff}")
        slice_examples = _collect_examples(view.replace_criteria(before=cutoff), view.criteria.before, with_importance)
        slice_sizes.append(sum(len(labels) for _, labels in slice_examples))
        examples += slice_examples
    hit_count = sum(int(labels.sum()) for _, labels in examples)
    if hit_count < _MIN_HIT_COUNT:
        reason = f"only {hit_count} of its earlier candidates came true, and {_MIN_HIT_COUNT} are needed"
        raise _build_history_error(view, reason)
    if all(labels.all() for _, labels in examples):
        raise _build_history_error(
            view, "nearly all of its earlier candidates came true, which leaves nothing to learn"
        )
    report_progress(log, "Fitting the ranker")
    features, labels = map(np.concatenate, zip(*examples, strict=True))
    examples.clear()
    return RankingModel.fit(features, labels, np.repeat(np.arange(len(slice_sizes)), slice_sizes))


def map_starts[T](
    extractor: CandidateFeatureExtractor, starts: CsrLists, function: Callable[[int, StartFeatures], T]
) -> Iterator[T]:
    """Yield `function(row index, features)` for each row of `starts` that has candidates, computed in parallel."""

    def process_range(block: list[StartFlows], first: int, stop: int) -> list[T]:
        return [
            function(flows.start_index, StartFeatures(extractor, flows))
            for flows in block[first:stop]
            if find_candidate_mask(extractor.view, flows).any()
        ]

    for block in iterate_flows(extractor.view, starts):
        for results in map_ranges_in_parallel(
            partial(process_range, block), np.arange(len(block) + 1), _STEPS_PER_START
        ):
            yield from results


def _collect_examples(slice_view: GraphView, until: date | None, with_importance: bool) -> list[_Examples]:
    """Return the examples of each sampled start, labelled by the statements from the slice's cut-off to `until`.

    A slice without a hit has none.
    """
    extractor = CandidateFeatureExtractor(slice_view, with_importance=with_importance)
    shuffled_concepts = np.random.default_rng(0).permutation(np.flatnonzero(slice_view.degree))
    # Starts of low degree seldom have a hit, so they are sampled last.
    has_low_degree = slice_view.degree[shuffled_concepts] < _MIN_PREFERRED_DEGREE
    start_cost = slice_view.degree.sum() // 2 + _CONCEPT_COST_IN_LINKS * len(shuffled_concepts)
    start_count = min(_START_COUNT, max(_MAX_SLICE_COST // (start_cost + 1), _MIN_START_COUNT))
    starts = np.sort(shuffled_concepts[np.argsort(has_low_degree, kind="stable")][:start_count])

    def sample_examples(start_index: int, start: StartFeatures) -> _Examples:
        generator = np.random.default_rng(start_index)
        # Random candidates are added, since a question that restricts the targets shortlists lower-ranked ones.
        random_candidates = generator.choice(start.candidates, _RANDOM_CANDIDATE_COUNT)
        c = np.union1d(start.select_shortlist(_SHORTLIST_SIZE), random_candidates)
        labels = find_first_future_days(slice_view, starts[[start_index]])[c] < to_day_number(until)
        is_sampled = labels | (generator.integers(NEGATIVE_SAMPLING_FACTOR, size=len(labels)) == 0)
        return to_feature_matrix(start.compute_features(c[is_sampled])), labels[is_sampled]

    examples = list(map_starts(extractor, CsrLists.from_singletons(starts), sample_examples))
    return examples if any(labels.any() for _, labels in examples) else []


def _build_history_error(view: GraphView, reason: str) -> QuestionError:
    return QuestionError(
        "{ranker} needs more history than this question has{period}: {reason}. "
        "Load more papers with their dates, relax the filters, or choose another ranker.",
        ranker=Parameter("ranker", view.criteria.ranker),
        period=f" before {view.criteria.before}" if view.criteria.before else "",
        reason=reason,
    )
