"""Write files so that a crash leaves the old content or the new, never a part."""

import errno
import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def reserve_temporary_path(target: Path) -> Iterator[Path]:
    """Yield an unused path beside `target`, and delete whatever is at that path on exit."""
    temporary_path = target.with_name(f".draft-{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        yield temporary_path
    except OSError as error:
        # A failed write() names no file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and not error.filename:
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
        raise
    finally:
        remove_path(temporary_path)


def remove_temporary_files(directory: Path, target_name: str | None = None) -> None:
    """Delete what killed processes left of `reserve_temporary_path` in `directory`: all, or only for `target_name`.

    The caller must be the only writer of those files.
    """
    target_pattern = re.escape(target_name) if target_name else "(?s:.+)"
    for path in find_entries(directory, rf"\.draft-[0-9a-f]{{8}}-{target_pattern}"):
        remove_path(path)


def find_entries(directory: Path, name_pattern: str) -> list[Path]:
    """List the entries of `directory` whose whole name matches `name_pattern`, except symbolic links."""
    return [path for path in directory.glob("*") if re.fullmatch(name_pattern, path.name) and not path.is_symlink()]


def flush_to_disk(temporary_path: Path) -> None:
    """Call fsync on the file `temporary_path`, or on every file under it."""
    for path in filter(Path.is_file, [temporary_path, *temporary_path.rglob("*")]):
        with path.open("r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def write_atomically(target: Path) -> Iterator[Path]:
    """Yield a path for a file that atomically replaces `target` on success. Only for files that semlbd owns."""
    with reserve_temporary_path(target) as temporary_path:
        yield temporary_path
        flush_to_disk(temporary_path)
        temporary_path.replace(target)


@contextmanager
def create_atomically(target: Path) -> Iterator[Path]:
    """Yield a path for a file or directory that becomes `target` on success. Fails if `target` exists by then."""
    with reserve_temporary_path(target) as temporary_path:
        yield temporary_path
        flush_to_disk(temporary_path)
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "It exists already, and was not overwritten", str(target))
        temporary_path.rename(target)


@contextmanager
def create_directory_atomically(target: Path) -> Iterator[Path]:
    """Yield an empty directory that becomes `target` on success. Fails if `target` exists by then."""
    with create_atomically(target) as temporary_path:
        temporary_path.mkdir(parents=True)
        yield temporary_path


def create_text_file(target: Path, text: str) -> None:
    """Atomically create the UTF-8 file `target` with `text`. Raises FileExistsError if it exists."""
    with create_atomically(target) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def write_json(target: Path, content: Any) -> None:
    """Atomically replace `target` with `content` as JSON."""
    with write_atomically(target) as temporary_path:
        temporary_path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def compute_checksum(*paths: Path) -> str:
    """Return the SHA-256 sum of the concatenated files `paths`, in hexadecimal."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def remove_path(path: Path) -> None:
    """Delete the file or directory tree at `path`, if it exists."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
