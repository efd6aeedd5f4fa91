"""Store the files that the explorer receives in the workspace's directory `uploaded`.

A file keeps its name, so that a corrected file has the path of its earlier version, and replaces it as in any load.
A record of checksums tells uploads from a user's own files there, which are never moved, overwritten or deleted.
"""

import os
import re
import shutil
import unicodedata
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from ..corpus.errors import InputError
from ..corpus.io.atomic_write import compute_checksum, find_entries, remove_path
from ..corpus.io.json_store import JsonStore
from ..corpus.workspace_directory import WorkspaceDirectory

MAX_FILE_COUNT = 200
MAX_TOTAL_BYTES = 2_000_000_000

_MAX_NAME_BYTES = 200
# A name must be one visible path component on every system. Windows reserves the device names, with any suffix.
_INVALID_NAME = re.compile(
    r'(?i)[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|(com|lpt)\d)(\.|$)'
)
_STAGING_PATTERN = r"\.incoming-[0-9]{1,9}-[0-9a-f]{32}"
_CHECKSUMS = JsonStore[set[str]](".semlbd-uploads", set, sorted, set, "a list of checksums")


class UploadBatch:
    """The files of one load. They arrive in a staging directory, and are moved to `directory` for the load.

    Attributes:
        id: A random identifier.
        directory: The directory from which the files are loaded.
        names: The files' names.
        sizes: Their sizes in bytes.
    """

    def __init__(self, workspace: WorkspaceDirectory, files: list[tuple[str, int]]) -> None:
        """Create the staging directory for `files`, each a name and a size in bytes.

        Raises:
            InputError: A name is invalid or repeated, or the files exceed a limit or the free disk space.
            WorkspaceError: `workspace` cannot become a workspace.
        """
        self.id = uuid.uuid4().hex
        self.directory = workspace.path / "uploaded"
        self.names = [unicodedata.normalize("NFC", name) for name, _ in files]
        self.sizes = [size for _, size in files]
        self._workspace = workspace
        self._staging_directory = self.directory / f".incoming-{os.getpid()}-{self.id}"
        self._earlier_paths: dict[str, Path] = {}
        self._installed_names: list[str] = []
        self._initial_sources: set[tuple[str, str]] = set()
        self._validate_files()
        workspace.validate_path()
        self._remove_stale_staging_directories()
        self._staging_directory.mkdir(mode=0o700, parents=True)
        if sum(self.sizes) > (free_bytes := shutil.disk_usage(self.directory).free):
            self.discard()
            raise InputError("The files do not fit on the disk, which has {size:,.0f} MB free.", size=free_bytes / 1e6)

    def get_staging_path(self, index: int) -> Path:
        """Return the path to which the caller writes the file at `index`."""
        return self._staging_directory / self.names[index]

    def install_files(self) -> list[Path]:
        """Move the files to `directory`, and return their paths. Call `finish_load` afterwards, even if this raises.

        Raises:
            InputError: A file has not arrived in full, or a file of the user's has its name.
        """
        self._initial_sources = self._list_loaded_sources()
        for index, name in enumerate(self.names):
            path = self.directory / name
            staging_path = self.get_staging_path(index)
            is_staged = staging_path.exists()
            source_path = staging_path if is_staged else path
            if not source_path.is_file() or source_path.stat().st_size != self.sizes[index]:
                raise InputError("{name} did not arrive in full. Choose the files again.", name=name)
            if is_staged:
                self._record_checksum(compute_checksum(staging_path))
                if os.path.lexists(path):
                    self._move_earlier_version(path)
                staging_path.rename(path)
                self._installed_names.append(name)
        return [self.directory / name for name in self.names]

    def finish_load(self, *, has_succeeded: bool) -> None:
        """Keep the installed files if the load committed them. Otherwise stage them again, and restore the earlier."""
        loaded_sources = self._list_loaded_sources()
        installed_paths = {str((self.directory / name).resolve()) for name in self._installed_names}
        is_committed = has_succeeded or any(
            path in installed_paths for _, path in loaded_sources - self._initial_sources
        )
        if not is_committed:
            for name in self._installed_names:
                (self.directory / name).rename(self._staging_directory / name)
        loaded_checksums = {checksum for checksum, _ in loaded_sources}
        for name, earlier_path in self._earlier_paths.items():
            if not is_committed:
                earlier_path.rename(self.directory / name)
            elif (checksum := earlier_path.parent.name) not in loaded_checksums or (
                checksum == compute_checksum(self.directory / name)
            ):
                earlier_path.unlink()
            with suppress(OSError):
                earlier_path.parent.rmdir()
                earlier_path.parent.parent.rmdir()
        self._earlier_paths = {}
        self._installed_names = []

    def discard(self) -> None:
        """Delete the files that were not loaded."""
        remove_path(self._staging_directory)
        with suppress(OSError):
            self.directory.rmdir()

    def _validate_files(self) -> None:
        if not 0 < len(self.names) <= MAX_FILE_COUNT or sum(self.sizes) > MAX_TOTAL_BYTES:
            raise InputError(
                "Choose 1 to {count} files of at most {gigabytes:.0f} GB in all. Load others afterwards, or compress "
                "them as .gz or .zip.",
                count=MAX_FILE_COUNT,
                gigabytes=MAX_TOTAL_BYTES / 1e9,
            )
        keys = [name.casefold() for name in self.names]
        for name in self.names:
            if not name or _INVALID_NAME.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
                raise InputError("The file name {name!r:.80} cannot be stored. Rename the file.", name=name)
            if keys.count(name.casefold()) > 1:
                raise InputError("Two files are named {name}. Rename one.", name=name)

    def _move_earlier_version(self, path: Path) -> None:
        checksum = compute_checksum(path) if path.is_file() and not path.is_symlink() else None
        if checksum is None or checksum not in _CHECKSUMS.read(self.directory):
            raise InputError(
                "The workspace has a file uploaded/{name} that was edited or put there by hand, so it was not "
                "replaced. Rename your file, and choose it again.",
                name=path.name,
            )
        earlier_path = self.directory / ".earlier" / checksum / path.name
        earlier_path.parent.mkdir(parents=True, exist_ok=True)
        self._earlier_paths[path.name] = path.replace(earlier_path)

    def _record_checksum(self, checksum: str) -> None:
        _CHECKSUMS.update(self.directory, lambda checksums: checksums | {checksum})

    def _list_loaded_sources(self) -> set[tuple[str, str]]:
        sources = self._workspace.read_manifest().sources if self._workspace.exists() else ()
        return {(source.sha256, path) for source in sources for path in source.paths}

    def _remove_stale_staging_directories(self) -> None:
        for path in find_entries(self.directory, _STAGING_PATTERN):
            if not psutil.pid_exists(int(path.name.split("-")[1])):
                remove_path(path)
