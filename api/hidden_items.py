"""Hide and unhide concepts, triples and papers."""

import logging
from collections.abc import Sequence

import pandas as pd

from ..corpus.errors import InvalidParameterError, QuestionError
from ..corpus.hidden_items import HiddenItems, update_hidden_items
from ..corpus.identifiers import normalize_predicate
from ..corpus.messages import Operation, Parameter
from ..lbd import concept_lookup
from ..lbd.id_resolution import CurrentIds, update_hidden_ids
from ..lbd.snapshot.model import Snapshot
from .hidden_papers import hide_papers, list_hidden_papers, unhide_papers
from .services import WorkspaceServices

log = logging.getLogger(__name__)

Triple = tuple[str, str, str]


def hide_items(
    services: WorkspaceServices, names: Sequence[str], triples: Sequence[Triple], papers: Sequence[str]
) -> pd.DataFrame:
    """Hide the concepts `names`, the `triples` and the `papers`, and return all hidden items.

    Raises:
        QuestionError: A name does not resolve, a triple is malformed, or a triple or a paper is not in the corpus.
    """
    snapshot = services.provider.load_snapshot()
    added = _resolve_items(snapshot, names, triples, HiddenItems())
    for triple in added.triples:
        if not len(snapshot.find_triples([triple])):
            raise QuestionError(
                "No paper states {triple}. {evidence} shows what joins the two.",
                triple=" ".join(triple),
                evidence=Operation("evidence"),
            )

    if papers:
        hide_papers(services, papers)

    def add_items(current: HiddenItems) -> HiddenItems:
        return HiddenItems(current.concepts | added.concepts, current.triples | added.triples)

    update_hidden_items(services.directory, add_items)
    return list_hidden_items(services)


def unhide_items(
    services: WorkspaceServices,
    names: Sequence[str],
    triples: Sequence[Triple],
    papers: Sequence[str],
    *,
    everything: bool,
) -> pd.DataFrame:
    """Unhide the concepts `names`, the `triples` and the `papers`, or `everything`. Return what is still hidden.

    Raises:
        QuestionError: No item is specified, a name does not resolve, or a triple is malformed.
    """
    if not (names or triples or papers or everything):
        raise QuestionError(
            "Name a concept to unhide, or set {triples}, {papers} or {everything}.",
            triples=Parameter("triples"),
            papers=Parameter("unhide.papers"),
            everything=Parameter("everything", True),
        )
    snapshot = services.provider.load_snapshot()

    def remove_items(stored: HiddenItems) -> HiddenItems:
        current = update_hidden_ids(snapshot.concepts, stored)
        removed = current if everything else _resolve_items(snapshot, names, triples, current)
        for label in [*removed.concepts - current.concepts, *map(" ".join, removed.triples - current.triples)]:
            log.warning("%s was not hidden.", label)
        # The remaining items keep their stored ids, which apply again if a merge is undone.
        current_ids = CurrentIds(snapshot.concepts, stored.list_concept_ids())
        return HiddenItems(
            frozenset(concept for concept in stored.concepts if current_ids[concept] not in removed.concepts),
            frozenset(triple for triple in stored.triples if current_ids.map_triple(triple) not in removed.triples),
        )

    update_hidden_items(services.directory, remove_items)
    unhide_papers(services, list_hidden_papers(services) if everything else papers)
    return list_hidden_items(services)


def list_hidden_items(services: WorkspaceServices) -> pd.DataFrame:
    """Return the hidden items of the workspace of `services`, as `Workspace.hide` describes them."""
    concepts = services.provider.load_snapshot().concepts
    items = update_hidden_ids(concepts, HiddenItems.read(services.directory))
    papers = list_hidden_papers(services)
    rows = [
        *({"id": concept_id} for concept_id in sorted(items.concepts)),
        *(dict(zip(("id", "predicate", "object"), triple, strict=True)) for triple in sorted(items.triples)),
        *({"paper": paper} for paper in papers),
    ]
    frame = pd.DataFrame(rows, columns=["id", "predicate", "object", "paper"], dtype="str")
    frame = frame.assign(
        name=concept_lookup.get_names(concepts, frame["id"]),
        object_name=concept_lookup.get_names(concepts, frame["object"]),
    )
    columns = ["id", "name", "predicate", "object", "object_name"]
    return frame[[*columns, "paper"] if papers else columns]


def _resolve_items(
    snapshot: Snapshot, names: Sequence[str], triples: Sequence[Triple], current: HiddenItems
) -> HiddenItems:
    """Resolve `names` and `triples` to ids. An id in `current` resolves even if its concept has been unloaded."""
    for triple in triples:
        if isinstance(triple, str) or len(triple) != 3:
            raise InvalidParameterError("triples", triple, "each triple as (subject, predicate, object)")
    all_names = [*names, *(name for subject, _, object_ in triples for name in (subject, object_))]
    hidden_ids = set(current.list_concept_ids())
    id_by_name = dict(zip(all_names, concept_lookup.resolve_ids(snapshot.concepts, all_names, hidden_ids), strict=True))
    # A workspace of format 1 may store a predicate in a spelling that is not normalized.
    stored_predicates = {*snapshot.predicates, *(predicate for _, predicate, _ in current.triples)}
    resolved_triples = set()
    for subject, predicate, object_ in triples:
        stored_predicate = predicate if predicate in stored_predicates else normalize_predicate(predicate)
        resolved_triples.add((id_by_name[subject], stored_predicate, id_by_name[object_]))
    return HiddenItems(frozenset(id_by_name[name] for name in names), frozenset(resolved_triples))
