"""The counts and settings that describe a workspace's current revision."""

import logging
from dataclasses import asdict, dataclass, field, fields, replace

lazy import pandas as pd

from ..classifier.model_store import ModelStore
from ..classifier.results import Card
from ..corpus.manifest import Counts, IdConflicts, Manifest, Scoring, Source
from ..corpus.topics import Topic, list_topics
from ..loader.reload_advice import ReloadAdvice, list_reload_advice
from .services import WorkspaceServices
from .type_aliases import DataFrame
lazy from ..classifier.coverage import count_unscored_statements
lazy from ..classifier.score import count_flagged_by_support
lazy from ..corpus.tables import open_corpus

log = logging.getLogger(__name__)

_MAX_FLAGGED_SHARE_RATIO = 2


@dataclass(frozen=True, kw_only=True)
class Status(Counts):
    """The contents of a workspace.

    `read`, `rejected` and `filtered` count rows, `undated` counts papers, and `scored` and `important` count
    statements. `papers` and `undated` exclude the `rows_without_paper`.

    Attributes:
        revision: The number of the current revision.
        threshold: The minimum score of a flagged statement, from 0 to 1, or None if nothing is scored.
        model: The name of the model that computed the scores. None if there are none, or they come from the files.
        model_before: The ISO date before which all of that model's papers were published, or None if it had no limit.
        files: The loaded files.
        id_conflicts: The ids that have several names, or that differ from each other only in spelling.
        publication_pending: Whether Neo4j has yet to receive this revision. It is published when Neo4j is next needed.
        hidden_papers: The ids of the hidden papers.
        topics: The topics that were fetched.
        reload: The files that an earlier release read, and that give a better corpus if they are loaded again.
    """

    revision: int
    threshold: float | None
    model: str | None
    model_before: str | None
    files: tuple[Source, ...]
    id_conflicts: IdConflicts
    publication_pending: bool = False
    hidden_papers: list[str] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    reload: list[ReloadAdvice] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Scored(Status):
    """The result of `Workspace.score`.

    Attributes:
        by_support: By number of `papers`: the number of `triples`, how many are `flagged`, and their `share`.
        unscored: The number of `statements` that are unlike the model's training examples, for each `reason`.
        flagged_share: The fraction of the scored statements that are flagged, or None if none is scored.
        validation_flagged_share: That fraction among the model's validation statements. None if the threshold is not
            the model's, or the model is from an earlier release.
    """

    by_support: DataFrame = field(compare=False)
    unscored: DataFrame = field(compare=False)
    flagged_share: float | None
    validation_flagged_share: float | None


def read_status(services: WorkspaceServices) -> Status:
    """Return the status of the current revision: from the manifest or, without a corpus, from the server's graph."""
    if not services.is_remote_only:
        return build_status(services, services.directory.read_manifest())
    metadata = services.provider.load_snapshot().metadata
    return _create_status(metadata.counts, metadata.revision, metadata.scoring, (), IdConflicts(), is_pending=False)


def build_status(services: WorkspaceServices, manifest: Manifest) -> Status:
    """Return the status of the revision that `manifest` describes."""
    status = _create_status(
        manifest.counts,
        manifest.revision,
        manifest.scoring,
        manifest.sources,
        manifest.id_conflicts,
        is_pending=services.backend.is_pending(manifest),
    )
    return replace(
        status,
        hidden_papers=manifest.hidden_papers,
        topics=list_topics(services.directory, manifest),
        reload=list_reload_advice(manifest.sources),
    )


def build_scored_status(services: WorkspaceServices, manifest: Manifest) -> Scored:
    """Return the status of `manifest`, with its flagged triples counted by number of papers."""
    status = build_status(services, manifest)
    card = Card(**ModelStore(services.directory.models).open_model(status.model)[1]) if status.model else None
    unscored = pd.DataFrame(columns=["reason", "statements"])
    with open_corpus(services.directory, manifest) as db:
        by_support = count_flagged_by_support(db, manifest.scoring.threshold)
        if card and status.scored < status.statements:
            unscored = count_unscored_statements(db, card)
    share = status.important / status.scored if status.scored else None
    validation_share = card.validation_flagged_share if card and card.threshold == status.threshold else None
    if share and validation_share and share > _MAX_FLAGGED_SHARE_RATIO * validation_share:
        log.warning(
            "The model flags %.0f%% of the scored statements, but flagged %.0f%% in validation. Many of them "
            "differ from its training examples, so their flags are less reliable than its test suggests.",
            100 * share,
            100 * validation_share,
        )
    status_fields = {status_field.name: getattr(status, status_field.name) for status_field in fields(status)}
    return Scored(
        **status_fields,
        by_support=by_support,
        unscored=unscored,
        flagged_share=share,
        validation_flagged_share=validation_share,
    )


def _create_status(
    counts: Counts,
    revision: int,
    scoring: Scoring,
    files: tuple[Source, ...],
    id_conflicts: IdConflicts,
    *,
    is_pending: bool,
) -> Status:
    count_fields = asdict(counts)
    count_fields["papers"] -= counts.rows_without_paper
    count_fields["undated"] -= counts.undated_rows
    return Status(
        **count_fields,
        revision=revision,
        threshold=scoring.threshold / 100 if counts.scored else None,
        model=scoring.model,
        model_before=scoring.before,
        files=files,
        id_conflicts=id_conflicts,
        publication_pending=is_pending,
    )
