"""Caches of the objects that are expensive to derive from a snapshot and a question. Threads may share them."""

import threading
from dataclasses import fields
from pathlib import Path

lazy from .graph_view import GraphView
lazy from .rankers.learned.ranker import LearnedRanker
lazy from .resolved_question import ResolvedQuestion
lazy from .snapshot.model import Snapshot

_MAX_VIEW_COUNT = 12
# A learned ranker takes far more memory than its view.
_MAX_RANKER_COUNT = 2
# Training takes gigabytes of memory, so only one thread in the process trains at a time.
_TRAINING_LOCK = threading.Lock()


class LearnedRankerCache:
    """The most recently used learned rankers of one snapshot."""

    def __init__(self, model_directory: Path | None = None) -> None:
        """Store trained models in `model_directory`, or nowhere if it is None."""
        self._model_directory = model_directory
        self._rankers: dict[ResolvedQuestion, LearnedRanker] = {}

    def get_ranker(self, view: GraphView) -> LearnedRanker:
        """Return the ranker for `view`, after loading or training its model if necessary.

        Raises:
            QuestionError: The corpus has too little history to train on.
        """
        with _TRAINING_LOCK:
            ranker = self._rankers.pop(view.criteria, None) or LearnedRanker(view, self._model_directory)
            self._rankers = dict([*self._rankers.items(), (view.criteria, ranker)][-_MAX_RANKER_COUNT:])
            return ranker

    def clear(self) -> None:
        """Release the rankers. Each refers to its view, which refers to this cache, so they form reference cycles."""
        self._rankers = {}


class GraphViewCache:
    """The most recently used views of the current snapshot. Each has made a pass over all triples."""

    def __init__(self, model_directory: Path) -> None:
        """Store the models of learned rankers in `model_directory`."""
        self._model_directory = model_directory
        self._views: list[GraphView] = []
        self._lock = threading.Lock()

    def get_view(self, snapshot: Snapshot, criteria: ResolvedQuestion) -> GraphView:
        """Return the view of `snapshot` under `criteria`. A view of another snapshot empties the cache."""
        with self._lock:
            if self._views and self._views[0].snapshot is not snapshot:
                self._views[0].learned_rankers.clear()
                self._views = []
            view = self._find_view(criteria) or self._create_view(snapshot, criteria)
            self._views = [view, *(other for other in self._views if other is not view)][:_MAX_VIEW_COUNT]
            return view

    def _find_view(self, criteria: ResolvedQuestion) -> GraphView | None:
        return next((view for view in self._views if view.criteria == criteria), None)

    def _create_view(self, snapshot: Snapshot, criteria: ResolvedQuestion) -> GraphView:
        for view in self._views:
            if view.has_same_links(criteria):
                return view.replace_criteria(
                    **{field.name: getattr(criteria, field.name) for field in fields(criteria)}
                )
        learned_rankers = self._views[0].learned_rankers if self._views else LearnedRankerCache(self._model_directory)
        return GraphView(snapshot, criteria, learned_rankers)
