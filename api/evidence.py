"""Look up the mentions that join two concepts, or that are in one paper."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from ..corpus.errors import QuestionError
from ..corpus.identifiers import normalize_paper_id
from ..corpus.manifest import Manifest, Scoring
from ..corpus.messages import Message, Parameter, join_messages
from ..corpus.sql import DuckDbConnection
from ..lbd import concept_lookup, evidence
from ..lbd.empty_result import explain_empty_result
from ..lbd.pubmed import build_paper_url
from ..lbd.resolved_question import ResolvedQuestion
from .leak_notices import mark_frame
from .providers import GraphChangedError
from .query_context import QueryContext
from .serialization import to_records

log = logging.getLogger(__name__)

_TRIPLE_COLUMNS = ["subject", "predicate", "object"]


def find_evidence(context: QueryContext, names: Sequence[str], paper: str | None) -> pd.DataFrame:
    """Return the result of `Workspace.evidence`.

    Args:
        context: The question, which filters the mentions.
        names: The ids or names of two concepts, or none to list a whole paper.
        paper: The id of the paper that the mentions must be in, or None.

    Raises:
        QuestionError: There are neither two `names` nor a `paper`, or a name does not resolve.
        GraphChangedError: A writer replaced the scores or the graph during the call.
    """
    if len(names) == 1 or not (names or paper):
        raise QuestionError(
            "Name two concepts, or set {paper} to look up one paper.", paper=Parameter("evidence.paper")
        )
    if not names and context.criteria.min_papers > 1:
        raise QuestionError(
            "{min_papers} needs two concepts. Omit it to look up a paper.", min_papers=Parameter("min_papers")
        )
    snapshot = context.snapshot
    ids = context.take_column("id", concept_lookup.resolve_concepts(snapshot.concepts, names)).tolist()
    lookup_keys = dict(zip("xy", ids, strict=True)) if ids else {"paper": str(paper)}
    mentions, scoring = _read_rows(context, [lookup_keys], lambda db: evidence.read_corpus_mentions(db, lookup_keys))
    # A table's PMIDs are stored without a prefix, except in formats 1 and 2.
    if paper is not None and paper not in mentions["paper"].to_pylist() and normalize_paper_id(paper) != paper:
        return find_evidence(context, names, normalize_paper_id(paper))
    # The default predicates only filter candidates. They never exclude evidence.
    any_predicate = not context.question.predicates

    def filter_mentions(criteria: ResolvedQuestion) -> pd.DataFrame:
        rows = evidence.filter_evidence(
            mentions, lookup_keys.get("x"), criteria, scoring.threshold, any_predicate=any_predicate
        )
        return rows if paper is None else rows[rows["paper"] == paper].reset_index(drop=True)

    rows = filter_mentions(context.criteria)
    if rows.empty:
        # A pattern selects paths, and not statements.
        criteria = replace(context.criteria, pattern=None)
        cause = explain_empty_result(snapshot, criteria, lambda relaxed: not filter_mentions(relaxed).empty)
        if paper is None:
            cause = join_messages(" ", filter(None, [_describe_known_pair(context, lookup_keys), cause]))
            log.warning(Message("No statements join them. {cause}", cause=cause))
        else:
            log.warning(Message("No statements are from the paper '{paper}'. {cause}", paper=paper, cause=cause))
    if context.leak.withholds_scores:
        rows = rows.assign(importance=float("nan"), important=pd.Series(pd.NA, rows.index, "boolean"))
        rows.attrs["scores_withheld"] = True
    return mark_frame(_add_display_columns(context, rows), context.leak)


def find_first_statements(
    context: QueryContext, triples: Collection[tuple[str, str, str]]
) -> dict[tuple[str, str, str], dict[str, Any]]:
    """Return the oldest statement that the question counts of each of `triples`, preferring those with a sentence.

    Each has the keys `paper`, `link`, `date`, `sentence` and `title`. Raises GraphChangedError like `find_evidence`.
    """
    if not triples:
        return {}
    pairs = {(min(subject, object_), max(subject, object_)) for subject, _, object_ in triples}
    table, scoring = _read_rows(
        context, [{"x": x, "y": y} for x, y in pairs], lambda db: evidence.read_corpus_statements(db, pairs)
    )
    rows = evidence.filter_evidence(table, None, context.criteria, scoring.threshold, any_predicate=True)
    rows = rows.sort_values("sentence", key=pd.Series.isna, kind="stable").drop_duplicates(_TRIPLE_COLUMNS)
    rows = _add_display_columns(context, rows.reset_index(drop=True))
    keys = rows[_TRIPLE_COLUMNS].itertuples(index=False, name=None)
    return dict(zip(keys, to_records(rows[["paper", "link", "date", "sentence", "title"]]), strict=True))


def read_current_manifest(context: QueryContext) -> Manifest:
    """Return the manifest to read evidence from. Raises GraphChangedError if its scores may leak into `context`."""
    snapshot = context.snapshot
    manifest = context.services.directory.require_manifest()
    # `context.leak` is valid for the snapshot's scores, and a running writer may have committed others.
    is_rescored = manifest.scoring != snapshot.scoring or (manifest.counts.scored and not snapshot.counts.scored)
    if context.criteria.before and is_rescored:
        raise GraphChangedError("The scores changed while they were being read. Try again.")
    return manifest


def _read_rows(
    context: QueryContext, selectors: list[dict[str, str]], read_corpus: Callable[[DuckDbConnection], pa.Table]
) -> tuple[pa.Table, Scoring]:
    """Return the result of `read_corpus` or, without a corpus, the graph's rows for `selectors`; and their scoring."""
    services = context.services
    snapshot = context.snapshot
    if services.is_remote_only:
        with services.provider.connect(snapshot) as connection:
            tables = [evidence.read_graph_statements(connection, selector) for selector in selectors]
        return pa.concat_tables(tables), snapshot.scoring
    manifest = read_current_manifest(context)
    with services.corpus.open_corpus(manifest) as db:
        return read_corpus(db), manifest.scoring


def _describe_known_pair(context: QueryContext, lookup_keys: dict[str, str]) -> str | None:
    services = context.services
    if services.is_remote_only or not context.snapshot.counts.known_triples:
        return None
    with services.corpus.open_corpus(services.directory.require_manifest()) as db:
        return evidence.describe_known_pair(db, lookup_keys, context.criteria.before)


def _add_display_columns(context: QueryContext, rows: pd.DataFrame) -> pd.DataFrame:
    concepts = context.snapshot.concepts
    hidden_items = context.criteria.hidden
    triples = zip(rows["subject"].tolist(), rows["predicate"].tolist(), rows["object"].tolist(), strict=True)
    is_hidden_triple = pd.Series([triple in hidden_items.triples for triple in triples], dtype=bool)
    exclusions = rows.pop("exclusion")
    return rows.assign(
        subject_name=concept_lookup.get_names(concepts, rows["subject"]),
        object_name=concept_lookup.get_names(concepts, rows["object"]),
        link=rows["paper"].map(build_paper_url, na_action="ignore").astype("str"),
        hidden=is_hidden_triple | (exclusions == "hidden"),
        retracted=exclusions == "retracted",
    )
