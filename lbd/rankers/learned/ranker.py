"""Rank and explain candidates with a trained model, which is cached on disk for each corpus and question."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....corpus.io.atomic_write import find_entries, remove_path, write_json
from ....corpus.manifest import DIGEST_PATTERN, compute_digest
from ...graph_view import GraphView
from ...leakage import find_leak_reason
from ...results import Candidates
from ...snapshot.triples import CsrLists, Indices
from ...walk_search import find_candidate_mask, iterate_walk_candidates
from ...walks import StartFlows
from .explanation import explain_shortlist
from .features import StartFeatures, to_feature_matrix
from .model import RankingModel
from .training import map_starts, train_model
from .walks import CandidateFeatureExtractor, Columns

_METHOD_VERSION = 4
"""Increment it with each change to the features or the training, to invalidate cached models."""
_SHORTLIST_SIZE = 400
_MIN_SHORTLIST_SCORE = 1e-4
_POPULARITY_EXPONENT = 0.1


class _Shortlist(NamedTuple):
    """The shortlisted `candidates` of the start `members`, and their `features`."""

    members: Indices
    candidates: Indices
    features: Columns


def _build_shortlist(members: Indices, start: StartFeatures) -> _Shortlist:
    candidates = start.select_shortlist(_SHORTLIST_SIZE)
    return _Shortlist(members.copy(), candidates, start.compute_features(candidates))


class LearnedRanker:
    """The ranker `learned`: the chance that a candidate is stated later, discounted by how much it is studied.

        score(A, C) = 0.0001 + 0.9999 p / (1 + s(C))^0.1    if C is among the 400 shortlisted candidates of A
        score(A, C) = 0.0001 / (1 + ln(1 + 1 / h))          otherwise
        p = 1 / (1 + 5 exp(-z))
        z = intercept + sum of weight_i (ln(1 + x_i / scale_i) - mean_i) + trees(x)

    x holds the features of the pair, h is its score by `hybrid`, s is the activity of `LinkWeights`, and the factor 5
    corrects for negative sampling. docs/ranking.md describes the features and the training.

    Examples:
        The graph in `example_graph` is too small to train on, but its features can be checked by hand. For the
        candidates C1 and C2 of A, `terms_share` is the linking-term count divided by k(C), and `specific_share` is the
        sum of 1 / k(b).

        >>> from semlbd.lbd.rankers.example_graph import build_example_view
        >>> from semlbd.lbd.walks import iterate_flows
        >>> view = build_example_view("learned")
        >>> (flows,) = next(iterate_flows(view, CsrLists.from_lists([[0]])))
        >>> start = StartFeatures(CandidateFeatureExtractor(view, with_importance=True), flows)
        >>> features = start.compute_features(c=np.array([3, 4], np.int32))
        >>> features["terms_share"].tolist()
        [1.0, 1.0]
        >>> features["specific_share"].astype(float).round(3).tolist()
        [0.833, 0.333]
        >>> LearnedRanker(view, None)  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        semlbd.corpus.errors.QuestionError: `ranker='learned'` needs more history ... it has 5 dated papers, ...
    """

    def __init__(self, view: GraphView, model_directory: Path | None) -> None:
        """Load the model for `view` from `model_directory`, or train it. If the directory is None, nothing is cached.

        Importance is a feature only if the scores cannot leak papers from the cut-off on.

        Raises:
            QuestionError: The corpus has too little history to train on.
        """
        cutoff = view.criteria.before
        has_leak = cutoff is not None and find_leak_reason(view.snapshot, cutoff) is not None
        with_importance = view.snapshot.counts.scored > 0 and not has_leak
        training_view = view.replace_criteria(target_types=None, targets=None, unmatched_targets=())
        model_json = _load_or_train_model(training_view, with_importance, model_directory)
        # The first kernel imports SciPy, as LightGBM does, and two threads must not import it at once.
        _ = view.weights
        with ThreadPoolExecutor(1) as executor:
            # Importing LightGBM takes a second, in which the kernels can run.
            model = executor.submit(RankingModel.from_json, model_json)
            self._extractor = CandidateFeatureExtractor(view, with_importance=with_importance)
            self._model = model.result()
        self._last_shortlist: _Shortlist | None = None

    def iterate_candidates(self, starts: CsrLists, top: int) -> Iterator[Candidates]:
        """Yield the `top` candidates of each of `starts`, or all if `top` is 0, by start and by descending score."""
        return iterate_walk_candidates(self._extractor.view, starts, top, self._compute_scores)

    def explain_candidates(self, starts: CsrLists, candidates: Candidates) -> list[str]:
        """Return the text of the column `why` for each row of `candidates`, whose `a` indexes `starts`."""
        start_indices = np.unique(candidates.a)

        def explain_start(row: int, shortlist: _Shortlist) -> dict[tuple[int, int], str]:
            texts = explain_shortlist(self._model, shortlist.features)
            return {(start_indices[row], c): text for c, text in zip(shortlist.candidates, texts, strict=True)}

        explained_starts = starts.take(start_indices)
        last = self._last_shortlist
        if last and explained_starts.row_count == 1 and np.array_equal(explained_starts.indices, last.members):
            text_by_pair = explain_start(0, last)
        else:
            text_by_pair = {}
            for start_texts in map_starts(
                self._extractor,
                explained_starts,
                lambda row, start: explain_start(row, _build_shortlist(explained_starts.get_row(row), start)),
            ):
                text_by_pair |= start_texts
        return [text_by_pair.get(pair, "not on the shortlist") for pair in zip(candidates.a, candidates.c, strict=True)]

    def _compute_scores(self, flows: StartFlows) -> np.ndarray:
        """Return the score of every concept as a candidate of the start of `flows`, with shape (concepts,)."""
        view = self._extractor.view
        scores = np.zeros(view.concept_count)
        if not find_candidate_mask(view, flows).any():
            return scores
        start = StartFeatures(self._extractor, flows)
        hybrid_scores = start.hybrid_scores[start.candidates]
        scores[start.candidates] = _MIN_SHORTLIST_SCORE / (1 + np.log1p(1 / hybrid_scores))
        shortlist = _build_shortlist(flows.members, start)
        self._last_shortlist = shortlist
        probabilities = self._model.predict_probabilities(to_feature_matrix(shortlist.features))
        discounts = (1 + view.weights.activity[shortlist.candidates]) ** -_POPULARITY_EXPONENT
        scores[shortlist.candidates] = _MIN_SHORTLIST_SCORE + (1 - _MIN_SHORTLIST_SCORE) * probabilities * discounts
        return scores


def _load_or_train_model(view: GraphView, with_importance: bool, model_directory: Path | None) -> list[Any]:
    """Return the cached model's JSON if it is intact. Otherwise train and cache it, and delete other corpora's."""
    if model_directory is None:
        return train_model(view, with_importance=with_importance).to_json()
    fingerprint = view.snapshot.metadata.fingerprint
    # The hidden items are sets, whose repr has no stable order.
    stable_criteria = replace(view.criteria, hidden=[*view.criteria.hidden.to_json().values()])
    question_digest = compute_digest(repr(stable_criteria), version("semlbd"), _METHOD_VERSION)
    path = model_directory / f"{fingerprint}-{question_digest}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        cache_entry = json.loads(path.read_bytes())
        if compute_digest(cache_entry["model"]) == cache_entry["digest"]:
            return cache_entry["model"]
    model_json = train_model(view, with_importance=with_importance).to_json()
    # The file is only a cache: in a read-only or full workspace, each command trains again.
    with suppress(OSError):
        model_directory.mkdir(parents=True, exist_ok=True)
        for cached_path in find_entries(model_directory, rf"{DIGEST_PATTERN}-{DIGEST_PATTERN}\.json"):
            if not cached_path.name.startswith(fingerprint):
                remove_path(cached_path)
        write_json(path, {"digest": compute_digest(model_json), "model": model_json})
    return model_json
