"""The operations around the tagger: list its matches, and download the vocabularies that it needs."""

from collections.abc import Sequence
from pathlib import Path

from ..corpus.errors import InputError
from ..corpus.io.input_file import InputFile
from ..corpus.workspace_directory import WorkspaceDirectory
from ..loader.readers.tagged_input import TaggedInput
from .services import WorkspaceServices
from .status import Status, build_status
from .type_aliases import DataFrame
lazy from ..loader.fetch.client import NcbiClient
lazy from ..loader.ingest import load_files
lazy from ..loader.tagging.preview import list_mentions


def tag_files(
    directory: WorkspaceDirectory, paths: Sequence[str | Path], input_format: str | None, encoding: str
) -> DataFrame:
    """Return the result of `Workspace.tag`."""
    if not paths:
        raise InputError("Name a file to tag.")
    table = list_mentions(directory, [TaggedInput(Path(path).expanduser(), encoding) for path in paths], input_format)
    frame = table.to_pandas()
    frame["types"] = frame["types"].map(list)
    return frame


def fetch_vocabularies(services: WorkspaceServices) -> Status:
    """Return the result of `Workspace.fetch_vocabularies`. The write lock is held only while the files are loaded."""
    directory = services.directory
    directory.validate_path()
    with NcbiClient() as client:
        files = [InputFile(path) for path in client.download_vocabularies()]
    manifest = services.writer.write_revision(lambda current: load_files(directory, current, files, None))
    return build_status(services, manifest)
