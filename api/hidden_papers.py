"""Hide and unhide papers. Each change is a revision, in which a hidden paper's statements only make pairs known."""

import logging
from collections.abc import Sequence

from ..corpus.errors import QuestionError
from ..corpus.identifiers import normalize_paper_id
from ..corpus.manifest import Manifest
from ..corpus.messages import Operation
from .services import WorkspaceServices
lazy from ..corpus.revision_builder import build_revision
lazy from ..corpus.tables import open_corpus

log = logging.getLogger(__name__)

_LOADED_PAPERS_SQL = """
    SELECT paper FROM (
        SELECT paper FROM papers UNION ALL SELECT paper FROM excluded_statements
        UNION ALL SELECT paper FROM source_entities
    ) WHERE paper IN (SELECT unnest($papers::TEXT[]))
"""


def list_hidden_papers(services: WorkspaceServices) -> list[str]:
    """Return the sorted ids of the hidden papers. A workspace without a corpus has none."""
    return [] if services.is_remote_only else services.directory.require_manifest().hidden_papers


def hide_papers(services: WorkspaceServices, texts: Sequence[str]) -> None:
    """Hide the papers whose ids are `texts`.

    Raises:
        QuestionError: The workspace has no corpus, or a paper has neither statements nor entities in it.
    """
    if services.is_remote_only:
        raise QuestionError("A paper can be hidden only in the workspace that has the corpus and publishes the graph.")
    directory = services.directory
    directory.require_manifest()

    def add_papers(current: Manifest) -> Manifest:
        with open_corpus(directory, current) as db:
            rows = db.execute(_LOADED_PAPERS_SQL, {"papers": [*texts, *map(normalize_paper_id, texts)]}).fetchall()
        valid_ids = {*current.hidden_papers, *(paper for (paper,) in rows)}
        papers = [text if text in valid_ids else normalize_paper_id(text) for text in texts]
        if unknown_papers := [paper for paper in papers if paper not in valid_ids]:
            raise QuestionError(
                "No statement is from the paper '{paper}'. {evidence} shows the papers of a link.",
                paper=unknown_papers[0],
                evidence=Operation("evidence"),
            )
        return _build_if_changed(services, current, {*current.hidden_papers, *papers})

    services.writer.write_revision(add_papers)


def unhide_papers(services: WorkspaceServices, texts: Sequence[str]) -> None:
    """Unhide the papers whose ids are `texts`, and warn about those that are not hidden."""
    hidden_papers = set(list_hidden_papers(services))
    papers = {text if text in hidden_papers else normalize_paper_id(text) for text in texts}
    for paper in sorted(papers - hidden_papers):
        log.warning("The paper %s was not hidden.", paper)
    if papers & hidden_papers:
        services.writer.write_revision(
            lambda current: _build_if_changed(services, current, set(current.hidden_papers) - papers)
        )


def _build_if_changed(services: WorkspaceServices, current: Manifest, hidden_papers: set[str]) -> Manifest:
    if hidden_papers == set(current.hidden_papers):
        return current
    return build_revision(services.directory, current, current.sources, hidden_papers)
