"""Tell for which starts a workspace of fetched topics may lack the papers that make a pair known."""

import logging
from collections.abc import Sequence

from ..corpus.messages import Message, Operation, Parameter
from ..corpus.topics import has_fetched_papers, list_topics
from ..lbd.concept_lookup import match_concepts
from .query_context import QueryContext

log = logging.getLogger(__name__)

_MAX_NAME_COUNT = 3


def find_incomplete_starts(context: QueryContext, starts: Sequence[int]) -> list[int]:
    """Return those of the concept indices `starts` that were not fetched completely, or none if nothing was fetched."""
    directory = context.services.directory
    if not has_fetched_papers(directory):
        return []
    topics = list_topics(directory, directory.read_manifest())
    complete_names = [name for topic in topics for name in topic.list_complete_concepts()]
    matches = match_concepts(context.snapshot.concepts, complete_names)
    complete_indices = {concept_indices[0] for concept_indices in matches if len(concept_indices) == 1}
    return [start for start in starts if start not in complete_indices]


def warn_about_incomplete_starts(context: QueryContext, starts: Sequence[int]) -> None:
    """Log that novelty is not assured for the result of `find_incomplete_starts`, unless that is empty."""
    incomplete_starts = find_incomplete_starts(context, starts)
    if not incomplete_starts:
        return
    names = context.take_column("name", incomplete_starts).tolist()
    listed_names = "; ".join(names[:_MAX_NAME_COUNT])
    if len(names) > _MAX_NAME_COUNT:
        listed_names += f" and {len(names) - _MAX_NAME_COUNT:,} more"
    pair = (Parameter("pubmed.a", names[0]), Parameter("pubmed.c", "CANDIDATE"))
    notice = Message(
        "Novelty is not assured: this workspace has only some of the papers on {names}, so a candidate may be "
        "published already. Add the others with {fetch}, or check one candidate with {pubmed}.",
        names=listed_names,
        fetch=Operation("fetch", (Parameter("fetch.query", names[0]),)),
        pubmed=Operation("pubmed", (*pair, Parameter("count", True))),
    )
    log.warning(notice)


def warn_about_incomplete_pairs(context: QueryContext) -> None:
    """Log that novelty is not assured for the pairs of the whole graph, if the workspace has fetched papers."""
    if has_fetched_papers(context.services.directory):
        log.warning(
            Message(
                "Novelty is not assured: this workspace has only some of the papers on any concept that was not "
                "fetched, so a pair may be published already. Check one with {pubmed}.",
                pubmed=Operation("pubmed", (Parameter("pubmed.a"), Parameter("pubmed.c"), Parameter("count", True))),
            )
        )
