"""One question, resolved against the current snapshot."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cached_property

import pandas as pd

from ..corpus.errors import InvalidParameterError, QuestionError, require_choice
from ..corpus.hidden_items import HiddenItems
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.predicate_classes import read_predicate_classes
from ..lbd import concept_lookup
from ..lbd.empty_result import explain_empty_result
from ..lbd.engines.base import DiscoveryEngine
from ..lbd.id_resolution import update_hidden_ids
from ..lbd.leakage import decide_leak
from ..lbd.question import Engine, Question
from ..lbd.rankers.registry import COUNTING_RANKER
from ..lbd.resolved_question import ResolvedQuestion, resolve_question
from ..lbd.snapshot.triples import Indices
from .services import WorkspaceServices
lazy from ..lbd.engines.cypher import CypherEngine
lazy from ..lbd.engines.sparse import SparseEngine
lazy from ..lbd.graph_view import GraphView

log = logging.getLogger(__name__)

_MAX_TIMEOUT_SECONDS = 1_000_000


class QueryContext:
    """The inputs that every operation on one question shares.

    Attributes:
        services: The workspace's components.
        question: The question as it was passed.
        snapshot: The revision that answers it.
        criteria: The question, resolved against `snapshot`.
        leak: How the output must treat importance scores.
    """

    def __init__(
        self,
        services: WorkspaceServices,
        question: Question | None,
        *,
        shows_scores: bool = False,
        since: date | None = None,
    ) -> None:
        """Load the current snapshot, and resolve `question`.

        Args:
            services: The workspace's components.
            question: The question, or None for the default one.
            shows_scores: Whether the output contains scores even if `question` does not read them.
            since: An earlier date at which the question is also answered.

        Raises:
            QuestionError: A name in `question` does not resolve, or it needs scores and there are none.
            LeakError: `question` reads leaking scores without `allow_leak`.
        """
        self.services = services
        self.question = question or Question()
        self.snapshot = services.provider.load_snapshot()
        hidden_items = update_hidden_ids(self.snapshot.concepts, HiddenItems.read(services.directory))
        classes = read_predicate_classes(services.directory.path)
        self.criteria = resolve_question(self.question, self.snapshot, hidden_items, classes)
        counts = self.snapshot.counts
        if self.criteria.important and not counts.scored:
            raise QuestionError(
                "{important} needs scores. Run {train}, then {score}.",
                important=Parameter("important"),
                train=Operation("classifier.train"),
                score=Operation("score"),
            )
        self.leak = decide_leak(self.snapshot, self.question, shows_scores=shows_scores, since=since)
        if self.question.reads_scores and counts.scored < counts.statements:
            log.warning(
                Message(
                    "{count:,} statements have no score. See {score}.",
                    count=counts.statements - counts.scored,
                    score=Operation("score"),
                )
            )

    @cached_property
    def view(self) -> GraphView:
        """The snapshot, filtered by `criteria`."""
        return self.get_view(self.criteria)

    def get_view(self, criteria: ResolvedQuestion) -> GraphView:
        """Return the snapshot filtered by `criteria`, from the workspace's cache."""
        return self.services.views.get_view(self.snapshot, criteria)

    @contextmanager
    def open_engine(self, engine: Engine, timeout: float) -> Iterator[DiscoveryEngine]:
        """Yield the engine named `engine`. `timeout` limits each Cypher query, in seconds, unless it is 0."""
        require_choice("engine", engine, Engine)
        if not 0 <= timeout <= _MAX_TIMEOUT_SECONDS:
            raise InvalidParameterError(
                "timeout", timeout, f"0 for no limit, or up to {_MAX_TIMEOUT_SECONDS:,} seconds"
            )
        if engine == "sparse":
            yield SparseEngine(self.get_view)
            return
        with self.services.provider.connect(self.snapshot) as connection:
            yield CypherEngine(connection, self.snapshot, timeout)

    def resolve_endpoints(self, names: Sequence[str]) -> list[int]:
        """Return the index of the concept that each of `names` denotes, and require that it can be an A or a C."""
        return concept_lookup.resolve_concepts(self.snapshot.concepts, names, self.get_exclusion_reason)

    def resolve_start_and_candidates(
        self, start_names: Sequence[str], candidate_names: Sequence[str]
    ) -> tuple[list[int], list[int]]:
        """Return the distinct concept indices of `start_names`, and the index of each of `candidate_names`.

        Raises:
            QuestionError: There is no start, a name does not resolve, or a candidate is a member of the start.
        """
        if not start_names:
            raise QuestionError("Name a concept to start from.")
        concept_indices = self.resolve_endpoints([*start_names, *candidate_names])
        members = concept_indices[: len(start_names)]
        candidates = concept_indices[len(start_names) :]
        for candidate_name, c in zip(candidate_names, candidates, strict=True):
            if c in members:
                raise QuestionError(
                    "'{start}' and '{candidate}' are the same concept. Name two different concepts.",
                    start=start_names[members.index(c)],
                    candidate=candidate_name,
                )
        return list(dict.fromkeys(members)), candidates

    def get_exclusion_reason(self, concept_index: int) -> Message | None:
        """Return why a concept cannot be an endpoint of a path, as a phrase that follows "is", or None if it can."""
        concepts = self.snapshot.concepts
        if concepts["id"][concept_index].as_py() in self.criteria.hidden.concepts:
            return Message("hidden. Bring it back with {unhide}", unhide=Operation("unhide"))
        if concepts["generic"][concept_index].as_py() and not self.criteria.include_generic:
            return Message(
                "a generic concept, and those are left out. Set {include_generic}",
                include_generic=Parameter("include_generic", True),
            )
        return None

    def take_column(self, name: str, concept_indices: Indices | Sequence[int]) -> pd.Series:
        """Return the column `name` of the concept table at `concept_indices`."""
        return concept_lookup.take_column(self.snapshot.concepts, name, concept_indices)

    def report_empty_result(self, item_name: str, has_results: Callable[[GraphView], bool]) -> None:
        """Log which filters made a result empty.

        Args:
            item_name: What the result lists, in the plural.
            has_results: Returns whether the result would be non-empty in a view with fewer filters.
        """
        criteria = replace(self.criteria, ranker=COUNTING_RANKER)
        cause = explain_empty_result(self.snapshot, criteria, lambda relaxed: has_results(self.get_view(relaxed)))
        log.warning(Message("No {item_name}. {cause}", item_name=item_name, cause=cause))
