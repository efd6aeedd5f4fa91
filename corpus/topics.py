"""The record of the topics that were fetched, and of the concepts for which the workspace has all papers.

An entry names the checksums of its files, and counts only while they are loaded. It is saved before they are, so the
record is true after an interrupted load and after an unload.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from .io.json_store import JsonStore
from .manifest import Manifest
from .workspace_directory import WorkspaceDirectory

MARKER_FILE = ".semlbd"
"""Distinguishes the directory of downloads from one of the user's with the same name."""


@dataclass(frozen=True)
class LinkingTerm:
    """A concept whose papers were fetched to expand a topic.

    Attributes:
        id: The concept's id.
        name: Its name in PubTator3.
        query: The PubMed query for its papers.
        support: The number of the topic's papers that relate it to the topic.
        matches: The number of papers that PubMed has for `query`.
        listed: The number of those that were requested.
        complete: Whether the workspace has all of them.
    """

    id: str
    name: str
    query: str
    support: int
    matches: int
    listed: int = 0
    complete: bool = False


@dataclass(frozen=True, kw_only=True)
class Topic:
    """A PubMed query that was fetched.

    Attributes:
        query: The query.
        searched: The ISO date on which PubMed listed its papers.
        matches: The number of papers that PubMed had for it.
        listed: The number of those that were requested.
        complete: Whether the workspace has all of them.
        concepts: The ids of the concepts that its papers are about, the most frequent first.
        covers: The ids or names of the concepts that `query` asks for without any restriction.
        linking_terms: The terms by which it was expanded.
        expand: The number of linking terms that was requested.
        max_papers: The cap on `listed`, or None.
        full_text: Whether full texts were requested.
        co_mentions: Whether entities that share a sentence were loaded as links.
        checksums: The SHA-256 sums of the files that hold its papers.
        vocabulary_checksums: Those of the vocabularies that were loaded with it.
    """

    query: str
    searched: str
    matches: int
    listed: int
    complete: bool
    concepts: tuple[str, ...]
    covers: tuple[str, ...]
    linking_terms: tuple[LinkingTerm, ...]
    expand: int
    max_papers: int | None
    full_text: bool
    co_mentions: bool
    checksums: tuple[str, ...]
    vocabulary_checksums: tuple[str, ...] = ()

    def list_complete_concepts(self) -> list[str]:
        """Return the ids or names of the concepts for which this topic provides all papers."""
        term_ids = [term.id for term in self.linking_terms if term.complete]
        return [*self.covers, *term_ids] if self.complete else term_ids


def _parse_topic(fields: dict[str, Any]) -> Topic:
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    values["linking_terms"] = tuple(LinkingTerm(**term) for term in values["linking_terms"])
    return Topic(**values)


_STORE = JsonStore[list[Topic]](
    name="topics",
    parse=lambda entries: [_parse_topic(dict(entry)) for entry in entries],
    serialize=lambda topics: [asdict(topic) for topic in topics],
    create_empty=list,
    expected="the list of fetched topics",
)


def list_topics(directory: WorkspaceDirectory, manifest: Manifest) -> list[Topic]:
    """Return the topics whose files are all loaded, without a filter, in the revision `manifest`.

    Raises:
        WorkspaceError: The record is damaged.
    """
    return _select_loaded_topics(_read_topics(directory), manifest)


def has_fetched_papers(directory: WorkspaceDirectory) -> bool:
    """Return whether any file of any topic is loaded in the current revision."""
    checksums = {checksum for topic in _read_topics(directory) for checksum in topic.checksums}
    if not (checksums and directory.exists()):
        return False
    return any(source.sha256 in checksums for source in directory.read_manifest().sources)


def save_topic(directory: WorkspaceDirectory, manifest: Manifest, topic: Topic) -> None:
    """Record `topic`, whose files are about to be added to the revision `manifest`.

    The entry that describes its query in `manifest` is retained, in case the load fails.
    """

    def append_topic(topics: list[Topic]) -> list[Topic]:
        earlier_entries = [entry for entry in topics if entry.query == topic.query and entry != topic]
        other_entries = [entry for entry in topics if entry.query != topic.query]
        return [*other_entries, *_select_loaded_topics(earlier_entries, manifest), topic]

    _STORE.update(directory.fetched, append_topic)


def _read_topics(directory: WorkspaceDirectory) -> list[Topic]:
    return _STORE.read(directory.fetched) if (directory.fetched / MARKER_FILE).exists() else []


def _select_loaded_topics(topics: Iterable[Topic], manifest: Manifest) -> list[Topic]:
    """Return the last of `topics` for each query, among those whose files are loaded."""
    loaded_checksums = {source.sha256 for source in manifest.sources if source.filter is None}
    topic_by_query = {topic.query: topic for topic in topics if loaded_checksums.issuperset(topic.checksums)}
    return list(topic_by_query.values())
