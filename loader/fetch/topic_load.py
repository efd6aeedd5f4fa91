"""Add a downloaded topic to the corpus, with the vocabularies if those are not loaded yet."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from ...corpus.errors import ServiceError
from ...corpus.io.atomic_write import compute_checksum
from ...corpus.io.input_file import InputFile
from ...corpus.manifest import Manifest, Source
from ...corpus.messages import Message, Operation
from ...corpus.topics import Topic, list_topics, save_topic
from ...corpus.workspace_directory import WorkspaceDirectory
from ..ingest import load_files
from ..versions import assign_paths
from .client import NcbiClient
from .topic_files import ANNOTATIONS_FILE

log = logging.getLogger(__name__)

# fetched/topics/NAME/FILE
_TOPIC_PATH_DEPTH = 4


def download_missing_vocabularies(client: NcbiClient, directory: WorkspaceDirectory) -> list[Path]:
    """Return the vocabularies' files in the cache, or none if an earlier fetch has loaded them into `directory`.

    A failed download is only logged, since the papers are of use without the vocabularies.
    """
    if directory.exists() and _find_loaded_vocabularies(directory, directory.read_manifest()):
        return []
    try:
        return client.download_vocabularies()
    except ServiceError as error:
        log.warning(
            Message(
                "{cause}\nThe papers are loaded without the vocabularies, so there are no synonyms, and no chemical is "
                "known to be a drug. Run {fetch} again to add them.",
                cause=error.message,
                fetch=Operation("fetch"),
            )
        )
        return []


def load_topic(
    directory: WorkspaceDirectory,
    current_manifest: Manifest,
    topic: Topic,
    paths: Sequence[Path],
    vocabulary_paths: Sequence[Path],
) -> Manifest:
    """Record `topic`, and build the revision that has its files. The caller holds the write lock and commits.

    Args:
        directory: The workspace directory.
        current_manifest: The manifest of the current revision.
        topic: The topic.
        paths: Its files, which replace their loaded versions.
        vocabulary_paths: The result of `download_missing_vocabularies`.

    Returns:
        The manifest of the new revision, or `current_manifest` if all the files are loaded already.
    """
    vocabulary_by_checksum = {compute_checksum(path): path for path in vocabulary_paths}
    vocabulary_checksums = tuple(vocabulary_by_checksum) or _find_loaded_vocabularies(directory, current_manifest)
    save_topic(directory, current_manifest, replace(topic, vocabulary_checksums=vocabulary_checksums))

    sources = tuple(_relocate_source(source, paths) for source in current_manifest.sources)
    loaded_checksums = {source.sha256 for source in sources}
    pending_files = [
        InputFile(path) for checksum, path in vocabulary_by_checksum.items() if checksum not in loaded_checksums
    ]
    for path, checksum in zip(paths, topic.checksums, strict=True):
        file = InputFile(path, co_mentions=topic.co_mentions and path.name == ANNOTATIONS_FILE)
        if not any(source.sha256 == checksum and _has_rows_of(source, file) for source in sources):
            pending_files.append(file)
    if not pending_files:
        return current_manifest
    return load_files(directory, replace(current_manifest, sources=sources), pending_files, None, on_change="replace")


def _find_loaded_vocabularies(directory: WorkspaceDirectory, manifest: Manifest) -> tuple[str, ...]:
    """Return the checksums of the vocabularies that came with a topic, if they are all still loaded."""
    loaded_checksums = {source.sha256 for source in manifest.sources}
    for topic in list_topics(directory, manifest):
        if topic.vocabulary_checksums and loaded_checksums.issuperset(topic.vocabulary_checksums):
            return topic.vocabulary_checksums
    return ()


def _relocate_source(source: Source, paths: Sequence[Path]) -> Source:
    """Return `source` with one of `paths` in place of the path that this file had before the workspace was moved."""
    path_by_parts = {path.parts[-_TOPIC_PATH_DEPTH:]: str(path) for path in paths}
    return assign_paths(
        source, {path_by_parts.get(PurePath(path).parts[-_TOPIC_PATH_DEPTH:], path) for path in source.paths}
    )


def _has_rows_of(source: Source, file: InputFile) -> bool:
    return str(file.path) in source.paths and source.filter is None and source.co_mentions >= file.co_mentions
