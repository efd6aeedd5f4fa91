"""The revision that each Neo4j server last received, so that a pending publication is known without a connection.

The record only saves work. The `(:Semlbd)` node decides whether a graph is current, and is read on every connection.
"""

import json
from pathlib import Path

from .io.atomic_write import write_json

MANAGED_SERVER = "managed"
"""The key of the workspace's managed server."""


class PublicationRecord:
    """A JSON file that maps a server's key to a revision number. Only the workspace's writer may change it."""

    def __init__(self, path: Path) -> None:
        """Use the file at `path`, which need not exist."""
        self._path = path

    def read_revision(self, server_key: str) -> int | None:
        """Return the revision that the server `server_key` holds.

        Returns:
            The revision number; 0 if the server received none or the file is damaged; or None if there is no file.
            Format 1 has no file, since it published every revision at once.
        """
        return self._read_revisions().get(server_key, 0) if self._path.exists() else None

    def write_revision(self, server_key: str, revision: int) -> None:
        """Record that the server `server_key` holds `revision`."""
        write_json(self._path, self._read_revisions() | {server_key: revision})

    def _read_revisions(self) -> dict[str, int]:
        try:
            return {key: int(revision) for key, revision in json.loads(self._path.read_bytes()).items()}
        except (FileNotFoundError, ValueError, TypeError, AttributeError, RecursionError, OverflowError):
            return {}
