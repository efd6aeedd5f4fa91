"""The workspace's model directory. Each model has a numbered subdirectory, with checksums in its `card.json`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..corpus.errors import ClassifierError
from ..corpus.io.atomic_write import compute_checksum, create_directory_atomically, remove_temporary_files
from ..corpus.messages import Operation

PRETRAINED_PREFIX = "pretrained-"


def is_first_process() -> bool:
    """Return whether this process writes and reports: it has rank 0 in distributed training, or is the only one."""
    return "LOCAL_RANK" not in os.environ or os.environ.get("RANK", "0") == "0"


class ModelStore:
    """The stored models of a workspace. A model's name is a prefix, which may be empty, and a sequence number.

    Attributes:
        path: The model directory.
        checkpoint_directory: The directory of training checkpoints.
        is_writable: Whether this process may store models.
    """

    def __init__(self, path: Path) -> None:
        """Refer to the store at `path`, which need not exist."""
        self.path = path
        self.checkpoint_directory = path / "checkpoints"
        self.is_writable = is_first_process()

    def find_latest_name(self, prefix: str = "") -> str | None:
        """Return the name of the latest model with `prefix`, or None if there is none."""
        number = self._find_highest_number(prefix)
        return f"{prefix}{number}" if number else None

    def find_next_name(self, prefix: str = "") -> str:
        """Return the name for the next model with `prefix`."""
        return f"{prefix}{self._find_highest_number(prefix) + 1}"

    @contextmanager
    def acquire_training_lock(self) -> Iterator[None]:
        """Hold the exclusive training lock. It is separate from the write lock, so training does not block loading.

        Raises:
            ClassifierError: Another process holds the lock.
        """
        if not self.is_writable:
            yield
            return
        self.checkpoint_directory.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / "trainer.lock", timeout=0):
                remove_temporary_files(self.path)
                remove_temporary_files(self.checkpoint_directory)
                yield
        except Timeout:
            raise ClassifierError(
                "Another model is being trained in {path}. Try again when it has finished.", path=self.path
            ) from None

    @contextmanager
    def create_model_directory(self, name: str, card: dict[str, Any]) -> Iterator[Path]:
        """Yield a temporary directory for a model's files, then add `card` and commit it atomically as `name`."""
        with create_directory_atomically(self.path / name) as directory:
            yield directory
            checksums = {file.name: compute_checksum(file) for file in sorted(directory.iterdir())}
            (directory / "card.json").write_text(json.dumps({"card": card, "files": checksums}, indent=2))

    def open_model(self, name: str) -> tuple[Path, dict[str, Any]]:
        """Verify the checksums of the model `name`, and return its directory and its card's fields.

        Raises:
            ClassifierError: A file is missing or corrupt.
        """
        directory = self.path / name
        try:
            metadata = json.loads((directory / "card.json").read_text())
            if all(compute_checksum(directory / file) == expected for file, expected in metadata["files"].items()):
                return directory, metadata["card"]
        except (OSError, ValueError, KeyError):
            pass
        is_pretrained = name.startswith(PRETRAINED_PREFIX)
        raise ClassifierError(
            "The model in {path} is damaged. Run {operation}.",
            path=directory,
            operation=Operation("classifier.pretrain") if is_pretrained else Operation("classifier.train"),
        )

    def _find_highest_number(self, prefix: str) -> int:
        suffixes = (path.name.removeprefix(prefix) for path in self.path.glob(f"{prefix}*"))
        return max((int(suffix) for suffix in suffixes if suffix.isdecimal()), default=0)
