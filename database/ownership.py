"""Distinguish the directories that semlbd created from a user's directories of the same name."""

import os
from collections.abc import Callable
from pathlib import Path

OWNER_FILE = ".semlbd-owned"


def is_owned(directory: Path, has_semlbd_files: Callable[[Path], bool]) -> bool:
    """Return whether semlbd created `directory`.

    Args:
        directory: The directory, which need not exist.
        has_semlbd_files: Recognises a directory that version 0.1 wrote, which has no OWNER_FILE.
    """
    return (directory / OWNER_FILE).is_file() or has_semlbd_files(directory)


def is_claimable(directory: Path, has_semlbd_files: Callable[[Path], bool]) -> bool:
    """Return whether `directory` is missing, empty or owned. See `is_owned` for `has_semlbd_files`."""
    is_unused = not os.path.lexists(directory) or (directory.is_dir() and not any(directory.iterdir()))
    return is_unused or is_owned(directory, has_semlbd_files)


def claim_directory(directory: Path, mode: int = 0o777) -> None:
    """Create `directory` with `mode` if it is missing, and mark it as owned. It must be claimable."""
    directory.mkdir(mode, parents=True, exist_ok=True)
    if not (directory / OWNER_FILE).exists():
        (directory / OWNER_FILE).touch()
