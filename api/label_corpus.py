"""Open a corpus other than the workspace's, for the classifier to train or test on."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from ..corpus.errors import ClassifierError
from ..corpus.io.input_file import InputFile
from ..corpus.manifest import Manifest
from ..corpus.messages import Parameter
from ..corpus.workspace_directory import WorkspaceDirectory
lazy from ..loader.fetch import biored
lazy from ..loader.fetch.client import NcbiClient
lazy from ..loader.file_discovery import find_files
lazy from ..loader.ingest import load_files
lazy from ..loader.readers.registry import CO_MENTION_FORMAT_NAMES

BIORED = "biored"


def resolve_label_corpus(labels_from: str | Path) -> str:
    """Return BIORED if `labels_from` is that string, in any letter case, and else its absolute path.

    Raises:
        ClassifierError: The path does not exist.
    """
    if isinstance(labels_from, str) and labels_from.lower() == BIORED:
        return BIORED
    path = Path(labels_from).expanduser()
    if not (labels_from and path.exists()):
        raise ClassifierError(
            "{path} does not exist. Set {labels_from} to a file of labelled statements, or use {biored}.",
            path=str(labels_from) or '""',
            labels_from=Parameter("labels_from"),
            biored=Parameter("labels_from", BIORED),
        )
    return str(path.resolve())


def get_publication_bound(labels_from: str) -> date | None:
    """Return a date that all papers of the corpus `labels_from` precede, if one is known without reading it."""
    return biored.PUBLISHED_BEFORE if labels_from == BIORED else None


def locate_label_corpus(labels_from: str) -> Path:
    """Return the path of `labels_from`, a result of `resolve_label_corpus`. BioRED is downloaded on first use."""
    if labels_from != BIORED:
        return Path(labels_from)
    with NcbiClient() as client:
        return client.download_biored()


@contextmanager
def load_temporary_corpus(path: Path, *, co_mentions: bool = False) -> Iterator[tuple[WorkspaceDirectory, Manifest]]:
    """Yield the directory and the manifest of a temporary workspace with the file or directory at `path`.

    With `co_mentions`, the entities that share a sentence are paired, in the formats that have entities.
    """
    with tempfile.TemporaryDirectory() as temporary_path:
        directory = WorkspaceDirectory(Path(temporary_path))
        co_mentions = co_mentions and any(
            input_format.name in CO_MENTION_FORMAT_NAMES
            for _, input_format in find_files([InputFile(path)], None, directory.path)
        )
        yield directory, load_files(directory, Manifest(id=""), [InputFile(path, co_mentions=co_mentions)], None)
