"""Open discovery: resolve the starts, run an engine, and build the result's columns and warnings."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from ..corpus.errors import QuestionError
from ..corpus.messages import Message, Parameter
from ..lbd import concept_lookup, novelty, paths
from ..lbd.engines import cypher, sparse
from ..lbd.engines.base import DiscoveryEngine
from ..lbd.graph_view import GraphView
from ..lbd.open_discovery import compare_with_earlier, find_known_targets, find_new_candidates, merge_subtypes
from ..lbd.question import Engine
from ..lbd.reasons import find_reasons
from ..lbd.resolved_question import ResolvedQuestion
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists, Indices
from .leak_notices import mark_cypher, mark_frame
from .novelty_notice import warn_about_incomplete_starts
from .query_context import QueryContext
from .screen import complete_screen

log = logging.getLogger(__name__)

_MAX_NAMES_PER_WARNING = 20
_MAX_EXPLAINED_ROWS = 1000
# The reasons of each start cost a pass over its paths of two hops, so a long list has them for its first rows only.
_MAX_DESCRIBED_ROWS = 200
_MAX_DESCRIBED_BULK_ROWS = 20
_MAX_DESCRIBED_STARTS = 10


class OpenDiscovery:
    """Open discovery for one question and its starts.

    Attributes:
        starts: A row for each start, with the indices of the concepts that are merged into it.
    """

    def __init__(
        self, context: QueryContext, names: Sequence[str], *, each: bool, subtypes: bool, skip_unmatched: bool
    ) -> None:
        """Resolve the starts.

        Args:
            context: The question.
            names: The ids or names of concepts.
            each: Whether each concept is a separate start, instead of a member of one. It implies `skip_unmatched`.
            subtypes: Whether to merge each start with its subtypes.
            skip_unmatched: Whether a name that denotes no single usable concept is logged and skipped.

        Raises:
            QuestionError: `names` is empty, or a name that cannot be skipped does not resolve.
        """
        if not names:
            raise QuestionError(
                "Name a concept to start from, or pass a list of them as {starts}.", starts=Parameter("starts")
            )
        self._context = context
        self._merges_subtypes = subtypes
        self._unmatched_starts = {}
        if each or skip_unmatched:
            concept_indices, self._unmatched_starts = concept_lookup.resolve_concept_list(
                context.snapshot.concepts, names, "starts", context.get_exclusion_reason
            )
        else:
            concept_indices = context.resolve_endpoints(names)
        concept_indices = list(dict.fromkeys(concept_indices))
        ids = context.take_column("id", concept_indices)
        start_names = context.take_column("name", concept_indices)
        self._has_several_lists = each
        if each:
            self._start_columns = pd.DataFrame({"start": ids, "start_name": start_names})
            self._named_starts = [[concept_index] for concept_index in concept_indices]
        else:
            self._start_columns = pd.DataFrame({"start": [", ".join(ids)], "start_name": [" + ".join(start_names)]})
            self._named_starts = [concept_indices]
        self.starts = self._build_starts(context.criteria)
        if subtypes:
            subtype_names = context.take_column("name", np.setdiff1d(self.starts.indices, concept_indices)).tolist()
            log.warning("Subtypes merged: %s.", _format_names(subtype_names) or "none are known")
        warn_about_incomplete_starts(context, concept_indices)

    def list_candidates(
        self, top: int, engine: Engine, timeout: float, *, only_new: bool, since: date | None
    ) -> pd.DataFrame:
        """Return the result of `Workspace.discover`, which documents the parameters."""
        context = self._context
        if since:
            self._validate_since(since)
        with context.open_engine(engine, timeout) as discovery_engine:
            candidates = self._find_candidates(discovery_engine, context.criteria, self.starts, top, only_new=only_new)
            frame = self.build_frame(candidates)
            if since:
                earlier_criteria = replace(context.criteria, before=since)
                earlier_starts = self._build_starts(earlier_criteria)
                earlier = self._find_candidates(
                    discovery_engine, earlier_criteria, earlier_starts, 0, only_new=only_new
                )
                frame = frame.assign(**compare_with_earlier(candidates, earlier, top))
        self.report_known_targets()
        if frame.empty:
            self.report_no_candidates(only_new=only_new)
        return mark_frame(frame, context.leak)

    def list_all_pairs(self, engine: Engine, timeout: float) -> pd.DataFrame:
        """Return the result of `Workspace.discover` with `all_pairs`. Raises QuestionError if there are no targets."""
        context = self._context
        if context.criteria.targets is None:
            raise QuestionError(
                "{all_pairs} needs a list of {targets}.",
                all_pairs=Parameter("all_pairs", True),
                targets=Parameter("targets"),
            )
        with context.open_engine(engine, timeout) as discovery_engine:
            candidates = discovery_engine.discover(context.criteria, self.starts, 0)
        candidate_rows = self.build_frame(candidates)
        if "start_name" not in candidate_rows:
            candidate_rows.insert(1, "start_name", self._start_columns["start_name"].iloc[0])
        unmatched_starts = self._unmatched_starts if self._has_several_lists else {}
        rows = complete_screen(context, self.starts, self._start_columns, unmatched_starts, candidates, candidate_rows)
        return mark_frame(rows, context.leak)

    def build_frame(
        self, candidates: Candidates, causes: Indices | None = None, *, describes_paths: bool = True
    ) -> pd.DataFrame:
        """Return a row for each of `candidates`.

        Args:
            candidates: Sorted by start.
            causes: Their `novelty.find_causes`, if it is already computed.
            describes_paths: Whether the column `why` of the first rows has their reasons, if the ranker walks.
        """
        context = self._context
        criteria = context.criteria
        if causes is None:
            causes = novelty.find_causes(context.view, self.starts, candidates)
        start_column_names = ["start", "start_name"] if self._has_several_lists else ["start"]
        columns = {
            **{name: self._start_columns[name].array.take(candidates.a) for name in start_column_names},
            "id": context.take_column("id", candidates.c),
            "name": context.take_column("name", candidates.c),
            "score": candidates.score,
            "linking_terms": candidates.linking_terms.astype(np.int64),
            "hops": candidates.compute_hops(criteria.hops),
            **novelty.build_mark_columns(context.view, candidates.c, causes),
        }
        if criteria.concluding_predicates:
            columns["also"] = self._format_joining_predicates(context.view, candidates)
        if criteria.ranker_spec.is_trained:
            columns["why"] = self._explain_candidates(context.view, candidates)
        if describes_paths and criteria.needs_walk:
            columns["why"] = self._describe_paths(context.view, candidates, columns.get("why"))
        frame = pd.DataFrame(columns, copy=False)
        frame.attrs["unmatched"] = self._unmatched_starts | dict(criteria.unmatched_targets)
        return frame

    def render_queries(self, top: int, *, drawn: bool) -> str:
        """Return a Cypher query for each start. `Workspace.discover_cypher` documents the parameters."""
        context = self._context
        is_shared_server = context.services.uses_external_server
        queries = []
        for start_index in range(self.starts.row_count):
            ids = context.take_column("id", self.get_members(start_index)).tolist()
            query = cypher.render_discover_query(
                context.snapshot, context.criteria, ids, top, has_user_data=is_shared_server, drawn=drawn
            )
            queries.append(mark_cypher(query, context.leak))
        return ";\n\n".join(queries)

    def get_members(self, start_index: int) -> list[int]:
        """Return the indices of the concepts that are merged into the start at `start_index`."""
        return self.starts.get_row(start_index).tolist()

    def report_known_targets(self) -> None:
        """Log the targets that are absent because they are known, so that absence is not read as a low score."""
        context = self._context
        if context.criteria.targets is None:
            return
        known_targets = find_known_targets(context.view, self.starts)
        if len(known_targets):
            names = _format_names(context.take_column("name", known_targets).tolist())
            qualifier = "already" if self.starts.row_count == 1 else "with one start or another"
            log.warning("These concepts are known %s, and so are no candidates: %s.", qualifier, names)

    def report_no_candidates(self, *, only_new: bool) -> None:
        """Log which filter removed every candidate. `only_new` says whether marked candidates were removed."""
        if only_new and self._has_candidates(self._context.view):
            log.warning(
                Message("No candidates. There would be some without {only_new}.", only_new=Parameter("only_new"))
            )
        else:
            self._context.report_empty_result("candidates", self._has_candidates)

    def _has_candidates(self, view: GraphView) -> bool:
        return len(sparse.find_candidates(view, self.starts, 1).c) > 0

    def _validate_since(self, since: date) -> None:
        context = self._context
        before = context.criteria.before
        if before and since >= before:
            raise QuestionError(
                "{since} ({since_date}) must be earlier than {before} ({before_date}).",
                since=Parameter("since"),
                since_date=since,
                before=Parameter("before"),
                before_date=before,
            )
        counts = context.snapshot.counts
        if counts.undated == counts.papers:
            raise QuestionError(
                "No paper has a date, so {since} has nothing to compare with.", since=Parameter("since")
            )

    def _build_starts(self, criteria: ResolvedQuestion) -> CsrLists:
        """Return the starts under `criteria`, whose date determines which subtypes are known."""
        if self._merges_subtypes:
            return merge_subtypes(self._context.get_view(criteria), self._named_starts)
        return CsrLists.from_lists(self._named_starts)

    def _find_candidates(
        self, engine: DiscoveryEngine, criteria: ResolvedQuestion, starts: CsrLists, top: int, *, only_new: bool
    ) -> Candidates:
        if only_new:
            return find_new_candidates(engine, self._context.get_view(criteria), starts, top)
        return engine.discover(criteria, starts, top)

    def _explain_candidates(self, view: GraphView, candidates: Candidates) -> pd.Series:
        if len(candidates.c) > _MAX_EXPLAINED_ROWS:
            log.warning("Only the first %s rows say why they rank there.", f"{_MAX_EXPLAINED_ROWS:,}")
        first_rows = candidates.take(slice(_MAX_EXPLAINED_ROWS))
        reasons = view.get_learned_ranker().explain_candidates(self.starts, first_rows)
        return pd.Series(reasons, dtype="str").reindex(range(len(candidates.c)))

    def _describe_paths(self, view: GraphView, candidates: Candidates, model_reasons: pd.Series | None) -> pd.Series:
        """Return the reasons for the first `candidates`, each followed by its element of `model_reasons`, if given."""
        row_count = len(candidates.c)
        row_limit = _MAX_DESCRIBED_ROWS if row_count <= _MAX_EXPLAINED_ROWS else _MAX_DESCRIBED_BULK_ROWS
        texts = [
            reason.text
            for rows in candidates.take(slice(row_limit)).split_by_start()[:_MAX_DESCRIBED_STARTS]
            for reason in find_reasons(view, self.get_members(rows.a[0]), rows.c, rows.score)
        ]
        if len(texts) < row_count:
            log.warning("Only the first %s rows describe their paths.", f"{len(texts):,}")
        row_indices = np.arange(row_count)
        reasons = pd.Series(
            pd.array(texts, "str").take(np.where(row_indices < len(texts), row_indices, -1), allow_fill=True)
        )
        return reasons if model_reasons is None else (reasons + "; " + model_reasons).fillna(model_reasons)

    def _format_joining_predicates(self, view: GraphView, candidates: Candidates) -> pd.Series:
        """Return the predicates that join each pair although the pattern concludes none of them."""
        labels = []
        for start_candidates in candidates.split_by_start():
            members = self.get_members(start_candidates.a[0])
            for predicates in paths.find_joining_predicates(view, members, start_candidates.c):
                labels.append(paths.format_predicates(view, predicates) if predicates else None)
        return pd.Series(labels, dtype="str")


def _format_names(names: list[str]) -> str:
    text = "; ".join(names[:_MAX_NAMES_PER_WARNING])
    if len(names) > _MAX_NAMES_PER_WARNING:
        text += f"; and {len(names) - _MAX_NAMES_PER_WARNING:,} more"
    return text
