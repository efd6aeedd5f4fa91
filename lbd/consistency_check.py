"""Compare three answers to one question: those of the Cypher engine, the sparse engine and a SciPy matrix product."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..corpus.errors import QuestionError
from ..corpus.messages import Operation, Parameter
from ..corpus.progress import report_progress
from ..corpus.semantic_types import LABELS, get_group_label
from ..cypher.known_nodes import read_known_counts
from ..database.connection import Connection
from .engines import sparse
from .engines.cypher import CypherEngine
from .graph_view import GraphView
from .hybrid_reference import compute_hybrid_scores
from .kernels.flags import FIRST_HOP, KNOWN, SECOND_HOP
from .leakage import LeakMarked
from .link_weights import NEW_LINK_DECAY
from .rankers.registry import COUNTING_RANKER
from .resolved_question import ResolvedQuestion
from .results import Candidates
from .snapshot.triples import CsrLists, Indices

log = logging.getLogger(__name__)

_START_BATCH_SIZE = 50
_MAX_DIFFERENCES_PER_START = 5
_MAX_DEGREE_MISMATCH_COUNT = 20
# Scores are compared for few starts, because Cypher is slow to compute the degrees that most rankers need.
_SCORED_START_COUNT = 3
_SCORE_TOLERANCE = 1e-6
# Flows are small, so they may differ only by their rounding to nine decimals.
_FLOW_TOLERANCE = 2e-9
_ANSWER_COLUMNS = ["cypher", "sparse", "scipy"]


@dataclass(frozen=True)
class Check(LeakMarked):
    """The result of comparing the Cypher engine, the sparse engine and a SciPy matrix product."""

    starts: int
    """The number of starts that were compared."""
    mismatches: int
    """The number of starts for which the three answers are not the same."""
    differences: pd.DataFrame
    """A few candidates of each such start: start, id, and its linking terms or score by cypher, sparse and scipy.

    A method that lacks the candidate has 0, or with three hops a missing value.
    """


class ScipyReference:
    """Computes A² and A³ of the matrices that Neo4j exports. It shares no code with the sparse engine.

    Attributes:
        ids: The concept id of each row and column, in the order of the export.
        first_hops: The 0/1 adjacency matrix from A to B.
        second_hops: The 0/1 adjacency matrix from B to C.
        known_pairs: The 0/1 matrix of known pairs.
        via_indices: The rows of the concepts that may be linking terms.
    """

    def __init__(self, engine: CypherEngine, criteria: ResolvedQuestion, known_node_ids: Iterable[str]) -> None:
        """Export through `engine` the links under `criteria`, and the known triples of `known_node_ids`."""
        report_progress(log, "Exporting the links from Neo4j")
        self._engine = engine
        self._criteria = criteria
        rows = engine.run_query("export/matrix", criteria)
        self.ids = pd.Index([row["id"] for row in rows], dtype="str")
        self.first_hops = self._build_matrix([row["first"] for row in rows])
        known_ids = {row["id"]: row["known"] for row in rows}
        if criteria.known == "any":
            ids = [concept_id for concept_id in known_node_ids if concept_id in known_ids]
            for row in engine.run_query("export/known_matrix", criteria, ids=ids):
                known_ids[row["id"]] += [other for other in row["known"] if other in known_ids and other != row["id"]]
        self.known_pairs = self._build_matrix(list(known_ids.values()))
        self.second_hops = self._build_matrix([row["second"] for row in rows]) if criteria.pattern else self.first_hops
        self.via_indices = np.flatnonzero([row["via"] for row in rows])
        self._via_mask = np.array([row["via"] for row in rows], bool)
        self._target_mask = np.array([row["target"] for row in rows], bool)
        self._signed_products = [(1, self.first_hops, self.second_hops)]
        if not criteria.is_ordered:
            # With no pattern, L² + (Lᵀ)² - (L ∧ Lᵀ)²: a linking term on paths in both directions counts once.
            # The same holds for the cubes.
            reverse_first_hops = self.second_hops.T.tocsr()
            reverse_second_hops = self.first_hops.T.tocsr()
            two_way_first_hops = self.first_hops.multiply(reverse_first_hops).tocsr()
            two_way_second_hops = self.second_hops.multiply(reverse_second_hops).tocsr()
            self._signed_products.append((1, reverse_first_hops, reverse_second_hops))
            self._signed_products.append((-1, two_way_first_hops, two_way_second_hops))

    def count_linking_terms(self, start_ids: Sequence[str]) -> pd.Series:
        """Return the linking-term count of each candidate of `start_ids`, indexed by start id and candidate id."""
        rows = self._find_rows(start_ids)
        return self._select_candidates(rows, self._sum_walks(rows)[0])

    def compute_hybrid_scores(self, start_ids: Sequence[str]) -> pd.Series:
        """Return the score of `hybrid` for each candidate of `start_ids`, indexed by start id and candidate id."""
        concepts = self._engine.run_query("export/weights", self._criteria, ids=self.ids.tolist())
        weights = self._build_matrix([row["neighbours"] for row in concepts], [row["weights"] for row in concepts])
        new_links = np.array([sum(NEW_LINK_DECAY**age for age in row["ages"]) for row in concepts])
        groups = np.array([LABELS.index(get_group_label(row["types"])) for row in concepts])
        rows = self._find_rows(start_ids)
        flows = self._sum_walks(rows, weights)
        scores = np.zeros_like(flows[0])
        for index, row in enumerate(rows):
            scores[index] = compute_hybrid_scores(weights, new_links, groups, row, [flow[index] for flow in flows])
        return self._select_candidates(rows, scores)

    def _find_rows(self, start_ids: Sequence[str]) -> Indices:
        rows = self.ids.get_indexer(pd.Index(start_ids))
        return rows[rows >= 0]

    def _sum_walks(self, rows: Indices, weights: csr_array | None = None) -> list[np.ndarray]:
        """Return the `rows` of A², and of A³ if the question has three hops, without the walks that pass the start.

        With `weights`, an entry is the flow of its walks, and not their number. Each array has shape (rows, concepts).
        """
        via_scale = self._via_mask.astype(float)
        if weights is not None:
            activity = weights.sum(axis=1)
            via_scale /= np.where(activity > 0, activity, 1)
        totals = [np.zeros((len(rows), len(self.ids))) for _ in range(self._criteria.hops - 1)]
        for sign, *matrices in self._signed_products:
            first_hops, later_hops = (matrix if weights is None else matrix.multiply(weights) for matrix in matrices)
            walks = csr_array(first_hops)[rows]
            for total in totals:
                walks = csr_array(walks.multiply(via_scale)) @ later_hops
                walks.data[walks.indices == np.repeat(rows, np.diff(walks.indptr))] = 0
                total += sign * walks.toarray()
        return totals

    def _select_candidates(self, rows: Indices, values: np.ndarray) -> pd.Series:
        """Return the entries of `values`, with shape (rows, concepts), that belong to a candidate of their row."""
        is_reached = np.any(self._sum_walks(rows), axis=0)
        a, c = (is_reached & (self.known_pairs[rows].toarray() == 0) & self._target_mask).nonzero()
        return pd.Series(values[a, c], pd.MultiIndex.from_arrays([self.ids[rows[a]], self.ids[c]]))

    def _build_matrix(self, rows: list[list[str]], values: list[list[float]] | None = None) -> csr_array:
        """Return the matrix with an entry for each concept id in each of `rows`. It holds `values`, or else ones."""
        columns = self.ids.get_indexer(pd.Index([concept_id for row in rows for concept_id in row], dtype="str"))
        indptr = np.cumsum([0, *map(len, rows)])
        if values is not None:
            return csr_array((np.concatenate(values), columns, indptr), shape=(len(rows), len(rows)))
        matrix = csr_array((np.ones(len(columns), bool), columns, indptr), shape=(len(rows), len(rows)))
        matrix.sum_duplicates()
        return matrix.astype(np.int32)


def check_consistency(connection: Connection, view: GraphView, sample: int, seed: int) -> Check:
    """Compare the candidates and linking-term counts of a sample of starts and, if they agree, the scores of a few.

    Args:
        connection: The database, at the revision of the view's snapshot.
        view: The question.
        sample: The number of starts to draw, or 0 for all.
        seed: The seed of the sample.
    """
    if view.criteria.has_long_or_signed_pattern:
        raise QuestionError(
            "{check} compares with powers of a matrix, which cannot express a {pattern} with a sign or more than two "
            "steps. Compare {discover} with and without {engine} instead.",
            check=Operation("check"),
            pattern=Parameter("pattern"),
            discover=Operation("discover"),
            engine=Parameter("engine", "cypher"),
        )
    counting_view = view.replace_criteria(ranker=COUNTING_RANKER)
    engine = CypherEngine(connection, view.snapshot)
    reference = ScipyReference(engine, counting_view.criteria, read_known_counts(connection))
    ids = pd.Index(view.snapshot.concepts["id"].to_pandas())
    starts = _select_starts(view, reference, ids, sample, seed)
    differences = []
    for offset in range(0, len(starts), _START_BATCH_SIZE):
        report_progress(log, "Checking starts", offset, len(starts), "starts")
        batch = starts[offset : offset + _START_BATCH_SIZE]
        answers = _run_engines(engine, counting_view, ids, batch)
        answers.append(reference.count_linking_terms(ids[batch].tolist()))
        differences += _find_differences(answers, view.criteria)
    has_other_scores = view.criteria != counting_view.criteria and not view.criteria.ranker_spec.is_trained
    if not differences and len(starts) and has_other_scores:
        batch = starts[:_SCORED_START_COUNT]
        answers = _run_engines(engine, view, ids, batch)
        if view.criteria.ranker == "hybrid":
            answers.append(reference.compute_hybrid_scores(ids[batch].tolist()))
        differences += _find_differences(answers, view.criteria)
    table = pd.concat([pd.DataFrame(columns=["start", "id", *_ANSWER_COLUMNS]), *differences], ignore_index=True)
    return Check(len(starts), table["start"].nunique(), table)


def _run_engines(engine: CypherEngine, view: GraphView, ids: pd.Index, starts: Indices) -> list[pd.Series]:
    """Return the scores by Cypher and by the sparse engine, each indexed by start id and candidate id."""

    def index_by_ids(candidates: Candidates) -> pd.Series:
        return pd.Series(candidates.score, pd.MultiIndex.from_arrays([ids[starts[candidates.a]], ids[candidates.c]]))

    start_lists = CsrLists.from_singletons(starts)
    return [
        index_by_ids(engine.discover(view.criteria, start_lists, 0)),
        index_by_ids(sparse.find_candidates(view, start_lists, 0)),
    ]


def _find_differences(answers: list[pd.Series], criteria: ResolvedQuestion) -> list[pd.DataFrame]:
    """Return one frame with a few differing candidates per start, or an empty list if the `answers` agree."""
    table = pd.concat(answers, axis=1, keys=_ANSWER_COLUMNS[: len(answers)]).rename_axis(["start", "id"])
    tolerance = _FLOW_TOLERANCE if criteria.ranker_spec.kind == "walk" else _SCORE_TOLERANCE
    is_different = table.isna().any(axis=1) | (table.max(axis=1) - table.min(axis=1) > tolerance)
    # A candidate that is three hops away has no linking terms, so there 0 cannot stand for a missing one.
    if criteria.hops == 2:
        table = table.fillna(0)
    differences = table[is_different].sort_index().groupby("start").head(_MAX_DIFFERENCES_PER_START)
    return [differences.reset_index()] if len(differences) else []


def _select_starts(view: GraphView, reference: ScipyReference, ids: pd.Index, sample: int, seed: int) -> Indices:
    """Return a uniform sample of linked concepts, plus a few whose degrees differ, which a sample would miss."""
    if not sample:
        return np.flatnonzero(view.usable_mask)
    out_degrees = np.bincount(view.find_flagged_pairs(FIRST_HOP)[0], minlength=len(ids))
    in_degrees = np.bincount(view.find_flagged_pairs(SECOND_HOP)[1], minlength=len(ids))
    known_counts = np.bincount(view.find_flagged_pairs(KNOWN)[0], minlength=len(ids))
    linked_concepts = np.flatnonzero(out_degrees if view.criteria.is_ordered else out_degrees + in_degrees)
    sampled_concepts = np.random.default_rng(seed).permutation(linked_concepts)[:sample]

    via_indicator = np.isin(np.arange(len(reference.ids)), reference.via_indices).astype(np.int32)
    has_mismatch = np.zeros(len(ids), bool)
    for snapshot_counts, exported_counts in [
        (out_degrees, reference.first_hops @ via_indicator),
        (in_degrees, reference.second_hops.T @ via_indicator),
        (known_counts, reference.known_pairs.sum(axis=1)),
    ]:
        aligned_counts = pd.Series(exported_counts, reference.ids).reindex(ids, fill_value=-1).to_numpy()
        has_mismatch |= view.usable_mask & (snapshot_counts != aligned_counts)
    return np.union1d(sampled_concepts, np.flatnonzero(has_mismatch)[:_MAX_DEGREE_MISMATCH_COUNT])
