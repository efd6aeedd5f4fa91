"""Keep the lexicon of a workspace's vocabularies on disk, so that it is built once."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ...corpus.errors import InputError, WorkspaceError
from ...corpus.io.atomic_write import find_entries, remove_temporary_files
from ...corpus.io.checksummed_directory import (
    create_checksummed_directory,
    remove_checksummed_directory,
    verify_checksums,
)
from ...corpus.manifest import DIGEST_PATTERN, Source, compute_digest
from ...corpus.messages import Operation
from ...corpus.progress import report_progress
from ...corpus.workspace_directory import WorkspaceDirectory
lazy from .lexicon_builder import build_lexicon

log = logging.getLogger(__name__)

# Increase it with any change to the rules that gives other matches.
_RULES_VERSION = 1
_VOCABULARY_TABLES = ("terms", "types")


def compute_lexicon_id(sources: Iterable[Source]) -> str:
    """Return a digest of the vocabularies among `sources`, and of the tagger's rules."""
    return compute_digest(_RULES_VERSION, sorted({source.id for source in _select_vocabularies(sources)}))


def prepare_lexicon(directory: WorkspaceDirectory, sources: Sequence[Source]) -> Path:
    """Return the directory of the lexicon of the vocabularies among `sources`. It is built if missing or damaged.

    Raises:
        InputError: If none of `sources` is a vocabulary.
    """
    vocabularies = _select_vocabularies(sources)
    if not any("terms" in source.others for source in vocabularies):
        raise InputError(
            "{path} has no vocabulary, so there are no terms to find. Run {fetch} to download and load MeSH and the "
            "human genes, or pass the files of a vocabulary to {load}.",
            path=directory.path,
            fetch=Operation("fetch_vocabularies"),
            load=Operation("load"),
        )
    path = directory.path / "lexicons" / compute_lexicon_id(sources)
    with suppress(WorkspaceError):
        verify_checksums(path)
        return path
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.parent / "build.lock"):
        with suppress(WorkspaceError):
            verify_checksums(path)
            return path
        report_progress(log, "Indexing the vocabularies' terms (first use only)")
        remove_temporary_files(path.parent)
        # Another process may still be tagging with the newest.
        for other_path in sorted(find_entries(path.parent, DIGEST_PATTERN), key=os.path.getmtime)[:-1]:
            remove_checksummed_directory(other_path)
        with create_checksummed_directory(path) as temporary_directory:
            build_lexicon(directory, vocabularies).save(temporary_directory)
    return path


def _select_vocabularies(sources: Iterable[Source]) -> list[Source]:
    """Return the vocabularies. PubMed's records have terms too, but only the headings that they happen to use."""
    return [
        source
        for source in sources
        if any(table in source.others for table in _VOCABULARY_TABLES)
        and "records" not in source.others
        and not source.lexicon
    ]
