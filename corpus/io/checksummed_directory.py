"""Directories that are written once, with checksums that later show whether they are intact.

Parquet may read damaged pages without an error, and the kernels check no bounds. Reading gigabytes for each command
would be too slow, so only a file whose size or time has changed is read again, as after a copy of the workspace.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isal.isal_zlib import crc32

from ..errors import WorkspaceError
from ..manifest import MANIFEST_FILE
from ..messages import Operation
from .atomic_write import flush_to_disk, remove_temporary_files, reserve_temporary_path, write_json

_CHECKSUM_FILE = "checksums.json"

FileStats = dict[str, list[int]]
"""Maps a file's name to its size and its modification time in nanoseconds."""


@contextmanager
def create_checksummed_directory(target: Path) -> Iterator[Path]:
    """Yield an empty directory whose files, with their checksums, replace semlbd's files in `target` on success."""
    with reserve_temporary_path(target) as temporary_directory:
        temporary_directory.mkdir(parents=True)
        yield temporary_directory
        file_stats = read_file_stats(temporary_directory)
        write_json(
            temporary_directory / _CHECKSUM_FILE,
            {"stamps": file_stats, "sums": {name: _compute_crc32(temporary_directory / name) for name in file_stats}},
        )
        flush_to_disk(temporary_directory)
        remove_checksummed_directory(target)
        if not target.exists():
            temporary_directory.rename(target)
            return
        # `target` holds other files, which stay. The record moves last, since it marks the directory as complete.
        for path in sorted(temporary_directory.iterdir(), key=lambda path: path.name == _CHECKSUM_FILE):
            path.replace(target / path.name)


def is_checksummed_directory(directory: Path) -> bool:
    """Return whether `create_checksummed_directory` wrote `directory`."""
    return _read_recorded_names(directory) is not None


def remove_checksummed_directory(directory: Path) -> None:
    """Delete the files that `create_checksummed_directory` wrote in `directory`, and then that, if it is empty."""
    if (names := _read_recorded_names(directory)) is None:
        return
    remove_temporary_files(directory)
    # Windows cannot delete a file that a reader has mapped. The record then stays, and the next writer tries again.
    with suppress(OSError):
        for path in list(directory.iterdir()):
            if path.name in names or path.name == MANIFEST_FILE:
                path.unlink()
        (directory / _CHECKSUM_FILE).unlink()
        directory.rmdir()


def _read_recorded_names(directory: Path) -> set[str] | None:
    try:
        record = json.loads((directory / _CHECKSUM_FILE).read_bytes())
        return set(record["sums"]) & set(record["stamps"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def read_file_stats(directory: Path) -> FileStats:
    """Return the size and time of each data file in `directory`."""
    files = (path for path in directory.glob("[!.]*") if path.name not in (_CHECKSUM_FILE, MANIFEST_FILE))
    return {path.name: [(stat := path.stat()).st_size, stat.st_mtime_ns] for path in files}


def verify_checksums(directory: Path) -> FileStats:
    """Return `read_file_stats(directory)`. Raises WorkspaceError if a recorded file is missing or has changed."""
    try:
        record = json.loads((directory / _CHECKSUM_FILE).read_bytes())
        file_stats = read_file_stats(directory)
        modified_names = [name for name in record["sums"] if file_stats[name] != record["stamps"][name]]
        is_intact = all(_compute_crc32(directory / name) == record["sums"][name] for name in modified_names)
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise _create_damage_error(directory) from error
    if not is_intact:
        raise _create_damage_error(directory)
    if modified_names:
        with suppress(OSError):
            write_json(directory / _CHECKSUM_FILE, record | {"stamps": file_stats})
    return file_stats


def _create_damage_error(directory: Path) -> WorkspaceError:
    return WorkspaceError(
        "A file in {path} is damaged or missing. Restore that directory from a backup. Or load your files into a new "
        "workspace, and copy `models`, hidden.json and starred.json over: {status} lists the files.",
        path=directory,
        status=Operation("status"),
    )


def _compute_crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = crc32(chunk, checksum)
    return checksum
