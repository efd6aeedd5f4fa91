"""The engine that answers by querying Neo4j. cypher/templates/macros.cypher.j2 defines what a question means there."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.errors import DatabaseError, QuestionError
from ...corpus.messages import Message, Operation, Parameter
from ...corpus.progress import report_progress
from ...corpus.semantic_types import LABEL_OF_TYPE, LABELS, UNGROUPED
from ...cypher.inlining import inline_parameters, inline_relationship_types
from ...cypher.options import CypherRanker, QueryOptions
from ...cypher.renderer import render_query
from ...database.connection import Connection, QueryLimitError, Row
from ..concept_lookup import take_column
from ..link_weights import NEW_LINK_DECAY, PAPER_DECAY, find_reference_year
from ..pattern_paths import select_best_paths
from ..rankers import hybrid
from ..resolved_question import ResolvedQuestion
from ..results import Candidates, LinkingTerms, LongPaths, ThreeHopPaths
from ..snapshot.model import Snapshot
from ..snapshot.triples import CsrLists, to_day_number
from .base import DiscoveryEngine
from .cypher_patterns import build_pattern_options, build_pattern_parameters

log = logging.getLogger(__name__)

_DISCOVER_QUERY = "discovery/discover"
_CONNECT_QUERY = "discovery/connect"
_THREE_HOP_QUERY = "discovery/three_hop_paths"
_PATTERN_QUERY = "discovery/pattern_paths"
_MAX_LIMIT = 2**31 - 1


class CypherEngine(DiscoveryEngine):
    """Answers by querying Neo4j. The snapshot converts between ids and indices, and supplies dates and types."""

    def __init__(self, connection: Connection, snapshot: Snapshot, timeout: float = 0) -> None:
        """Create the engine.

        Args:
            connection: The connection to a graph that holds the revision of `snapshot`.
            snapshot: The snapshot whose concept indices the results use.
            timeout: The time limit of each query in seconds, or 0 for none.
        """
        self._connection = connection
        self._snapshot = snapshot
        self._concepts = snapshot.concepts
        self._timeout = timeout
        (counts,) = connection.read(render_query("discovery/relationships"))
        self._graph_options = QueryOptions(
            has_user_data=counts["relationships"] != snapshot.counts.triples,
            has_known_triples=snapshot.counts.known_triples > 0,
        )

    def run_query(self, name: str, criteria: ResolvedQuestion, **extra_parameters: Any) -> list[Row]:
        """Return the rows of the query `name` for `criteria`. The arguments are those of `build_query`.

        Raises:
            DatabaseError: The query failed, exceeded the timeout, or ran out of memory.
        """
        query, parameters = build_query(name, self._snapshot, criteria, self._graph_options, **extra_parameters)
        try:
            return self._connection.read_with_timeout(self._timeout, query, **parameters)
        except QueryLimitError as error:
            raise DatabaseError(
                "{cause} {remedies}", cause=error.message, remedies=_describe_remedies(criteria)
            ) from error

    def discover(self, criteria: ResolvedQuestion, starts: CsrLists, top: int) -> Candidates:
        """Implement `DiscoveryEngine.discover`, with one query for each row of `starts`."""
        start_ids = take_column(self._concepts, "id", starts.indices).tolist()
        rows = []
        for start_index in range(starts.row_count):
            report_progress(log, "Querying Neo4j", start_index + 1, starts.row_count, "starts")
            member_ids = start_ids[starts.indptr[start_index] : starts.indptr[start_index + 1]]
            rows += self.run_query(_DISCOVER_QUERY, criteria, starts=member_ids, top=_compute_limit(top))

        def concatenate_column(name: str) -> list[Any]:
            return [value for row in rows for value in row[name]]

        candidate_counts = [len(row["id"]) for row in rows]
        return Candidates(
            np.repeat(np.arange(starts.row_count, dtype=np.int32), candidate_counts),
            self._find_concept_indices(concatenate_column("id")),
            np.array(concatenate_column("score"), float),
            np.array(concatenate_column("linking_terms"), np.int32),
        )

    def connect(self, criteria: ResolvedQuestion, members: Sequence[int], c: int) -> LinkingTerms:
        """Implement `DiscoveryEngine.connect`, with one query."""
        *member_ids, candidate_id = take_column(self._concepts, "id", [*members, c])
        rows = self.run_query(_CONNECT_QUERY, criteria, starts=member_ids, c=candidate_id)
        term_indices = self._find_concept_indices([row["id"] for row in rows])
        return LinkingTerms(term_indices, np.array([row["score"] for row in rows], float))

    def find_three_hop_paths(
        self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int
    ) -> ThreeHopPaths:
        """Implement `DiscoveryEngine.find_three_hop_paths`, with one query."""
        *member_ids, candidate_id = take_column(self._concepts, "id", [*members, c])
        rows = self.run_query(_THREE_HOP_QUERY, criteria, starts=member_ids, c=candidate_id, top=_compute_limit(top))
        b, d = (self._find_concept_indices([row[column] for row in rows]) for column in ("b_id", "d_id"))
        return ThreeHopPaths(b, d, np.array([row["score"] for row in rows], float))

    def find_pattern_paths(self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int) -> LongPaths:
        """Implement `DiscoveryEngine.find_pattern_paths`, with one query."""
        *member_ids, candidate_id = take_column(self._concepts, "id", [*members, c])
        rows = self.run_query(_PATTERN_QUERY, criteria, starts=member_ids, c=candidate_id, top=_compute_limit(top))
        terms = self._find_concept_indices([term_id for row in rows for term_id in row["ids"]])
        flows = np.array([row["score"] for row in rows], float)
        return select_best_paths(terms.reshape(-1, criteria.hops - 1), flows, rows[0]["path_count"] if rows else 0, top)

    def _find_concept_indices(self, ids: list[str]) -> np.ndarray:
        """Return the snapshot's index of each of `ids`, as int32 of shape (len(ids),)."""
        requested_ids = pa.array(ids, pa.string())
        snapshot_ids = self._concepts["id"]
        # Both calls build a hash table of the few requested ids, which is faster than one of all the snapshot's.
        matching_indices = np.flatnonzero(pc.is_in(snapshot_ids, requested_ids).to_numpy()).astype(np.int32)
        positions = pc.index_in(requested_ids, snapshot_ids.take(matching_indices))
        if positions.null_count:
            raise DatabaseError(
                "The graph has concepts that semlbd did not write. Run {rebuild} to restore it.",
                rebuild=Operation("db.rebuild"),
            )
        return matching_indices[positions.to_numpy()]


def render_discover_query(
    snapshot: Snapshot,
    criteria: ResolvedQuestion,
    members: Sequence[str],
    top: int,
    *,
    has_user_data: bool,
    drawn: bool,
) -> str:
    """Return the open discovery query with its parameters inlined, for Neo4j Browser.

    Args:
        snapshot: The graph that the query is for.
        criteria: The question.
        members: The ids of the concepts that are merged into the start.
        top: The maximum number of candidates, or 0 for all.
        has_user_data: Whether the graph may hold relationships that semlbd did not write.
        drawn: Whether each row includes a few of its paths.

    Raises:
        QuestionError: The ranker is a trained model.
    """
    options = QueryOptions(has_user_data=has_user_data, has_known_triples=True, returns_rows=True, returns_paths=drawn)
    query, parameters = build_query(
        _DISCOVER_QUERY, snapshot, criteria, options, starts=list(members), top=_compute_limit(top)
    )
    return inline_parameters(query, parameters)


def render_connect_query(
    snapshot: Snapshot,
    criteria: ResolvedQuestion,
    members: Sequence[str],
    c: str,
    *,
    hops: int,
    top: int,
    has_user_data: bool,
    drawn: bool,
) -> str:
    """Return the closed discovery query with its parameters inlined, for Neo4j Browser.

    Args:
        snapshot: The graph that the query is for.
        criteria: The question.
        members: The ids of the concepts that are merged into the start.
        c: The id of the candidate.
        hops: 2 for the query of the linking terms, or 3 for that of the paths of three hops.
        top: The maximum number of longer paths, and if `drawn` of linking terms, or 0 for all.
        has_user_data: Whether the graph may hold relationships that semlbd did not write.
        drawn: Whether each row includes a few of its paths.
    """
    options = QueryOptions(has_user_data=has_user_data, returns_paths=drawn)
    name = _THREE_HOP_QUERY if hops == 3 else _CONNECT_QUERY
    if criteria.has_long_or_signed_pattern:
        name = _PATTERN_QUERY
    top = _compute_limit(top)
    query, parameters = build_query(name, snapshot, criteria, options, starts=list(members), c=c, top=top)
    return inline_parameters(query, parameters)


def build_query(
    name: str, snapshot: Snapshot, criteria: ResolvedQuestion, extra_options: QueryOptions, **extra_parameters: Any
) -> tuple[str, dict[str, Any]]:
    """Return the text and the parameters of a query for a question.

    Args:
        name: The query's name, as for `render_query`.
        snapshot: The graph that the query is for. Only its publication dates and semantic types are read.
        criteria: The question.
        extra_options: The options that do not depend on the question.
        **extra_parameters: The query parameters that do not depend on the question.

    Raises:
        QuestionError: The query ranks candidates, and the ranker is a trained model.
    """
    options = _build_filter_options(criteria) | extra_options
    if name == _DISCOVER_QUERY:
        options |= _build_ranker_options(snapshot, criteria)
    parameters = extra_parameters | _build_parameters(criteria) | _build_walk_parameters(snapshot, criteria)
    if criteria.has_long_or_signed_pattern:
        options |= build_pattern_options(criteria)
        parameters |= build_pattern_parameters(criteria)
    return inline_relationship_types(render_query(name, **options), parameters), parameters


def _build_parameters(criteria: ResolvedQuestion) -> dict[str, Any]:
    pattern = criteria.pattern
    first_hop = criteria.first_hop
    second_hop = criteria.second_hop
    return {
        "before": criteria.before,
        "min_papers": criteria.min_papers,
        "predicates": criteria.predicates,
        "concluding": criteria.concluding_predicates,
        "via_types": criteria.via_types,
        "target_types": criteria.target_types,
        "targets": criteria.targets,
        "exclude_via": criteria.exclude_via,
        "max_via_degree": criteria.max_via_degree,
        "exclude_types": criteria.exclude_types,
        "a_types": pattern.a_types if pattern else None,
        "b_types": pattern.b_types if pattern else None,
        "c_types": pattern.c_types if pattern else None,
        "first_hop_forward": first_hop.forward_predicates,
        "first_hop_reverse": first_hop.reverse_predicates,
        "second_hop_forward": second_hop.forward_predicates,
        "second_hop_reverse": second_hop.reverse_predicates,
        "hidden_concepts": sorted(criteria.hidden.concepts),
        "hidden_triples": sorted(criteria.hidden.triples),
    }


def _build_walk_parameters(snapshot: Snapshot, criteria: ResolvedQuestion) -> dict[str, Any]:
    return {
        # If no dated paper precedes the cut-off, every age is 0, whatever the year.
        "reference_year": find_reference_year(snapshot, to_day_number(criteria.before)) or 0,
        "group_by_type": {code: LABELS.index(LABEL_OF_TYPE[code]) for code in snapshot.types if code in LABEL_OF_TYPE},
        "ungrouped": LABELS.index(UNGROUPED),
        "paper_decay": PAPER_DECAY,
        "new_link_decay": NEW_LINK_DECAY,
        "min_two_hop_weight": hybrid.MIN_TWO_HOP_WEIGHT,
        "group_smoothing": hybrid.GROUP_SMOOTHING,
        "growth_smoothing": hybrid.GROWTH_SMOOTHING,
        "growth_exponent": hybrid.GROWTH_EXPONENT,
    }


def _build_filter_options(criteria: ResolvedQuestion) -> QueryOptions:
    pattern = criteria.pattern
    return QueryOptions(
        has_cutoff=criteria.before is not None,
        has_min_papers=criteria.min_papers > 1,
        requires_important=criteria.important,
        requires_abstract=criteria.abstracts,
        includes_generic=criteria.include_generic,
        has_hidden_concepts=bool(criteria.hidden.concepts),
        has_hidden_triples=bool(criteria.hidden.triples),
        has_via_types=criteria.via_types is not None,
        has_target_types=criteria.target_types is not None,
        has_targets=bool(criteria.targets),
        has_excluded_via=bool(criteria.exclude_via),
        has_max_via_degree=criteria.max_via_degree is not None,
        has_excluded_types=bool(criteria.exclude_types),
        has_three_hops=criteria.hops == 3,
        has_pattern=pattern is not None,
        has_a_types=bool(pattern and pattern.a_types),
        has_b_types=bool(pattern and pattern.b_types),
        has_c_types=bool(pattern and pattern.c_types),
        has_first_hop_forward=bool(criteria.first_hop.forward_predicates),
        has_first_hop_reverse=bool(criteria.first_hop.reverse_predicates),
        has_second_hop_reverse=bool(criteria.second_hop.reverse_predicates),
        is_symmetric=criteria.is_symmetric,
        is_forward_only=criteria.is_ordered or criteria.is_symmetric,
        has_concluding_predicates=bool(criteria.concluding_predicates),
        known_requires_link=criteria.known == "links",
        has_stated_direction=criteria.direction == "stated",
    )


def _build_ranker_options(snapshot: Snapshot, criteria: ResolvedQuestion) -> QueryOptions:
    if criteria.ranker_spec.is_trained:
        raise QuestionError(
            "{ranker} runs only in the sparse engine. For Cypher, choose another ranker.",
            ranker=Parameter("ranker", criteria.ranker),
        )
    if criteria.ranker_spec.kind == "walk":
        return QueryOptions(
            ranker=CypherRanker(criteria.ranker), has_several_groups=len(np.unique(snapshot.groups)) > 1
        )
    measure = criteria.ranker_spec.get_measure()
    return QueryOptions(
        ranker=CypherRanker(criteria.ranker),
        reads_term_degree=measure.term_weight is not None,
        reads_link_weights=measure.link_weight is not None,
    )


def _describe_remedies(criteria: ResolvedQuestion) -> Message:
    """Return the advice for a query under `criteria` that exceeded a limit on time or memory."""
    cheaper_options = Message("{ranker}, which needs no degrees or weights", ranker=Parameter("ranker", "ltc"))
    if criteria.hops == 3 and not criteria.pattern:
        cheaper_options = Message("{hops}, or {ranker}", hops=Parameter("hops", 2), ranker=cheaper_options)
    return Message(
        "Use {engine}, which gives the same answer much faster; use {cheaper_options}; set a filter such as "
        "{via_types}; or, if it timed out, increase {timeout}.",
        engine=Parameter("engine", "sparse"),
        cheaper_options=cheaper_options,
        via_types=Parameter("via_types"),
        timeout=Parameter("timeout"),
    )


def _compute_limit(top: int) -> int:
    """Return the value for LIMIT. A `top` of 0 means all rows."""
    return min(top or _MAX_LIMIT, _MAX_LIMIT)
