"""Start, stop and inspect the workspace's Neo4j server."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from ..corpus.errors import DatabaseError
from ..cypher.browser_kit import write_kit
from ..database.address import Address
from ..database.managed_server import ManagedServer
from ..loader.publish.backend import ExternalBackend
from .services import WorkspaceServices
from .user_files import validate_output_path

_DEFAULT_HTTP_PORT = 7474


@dataclass(frozen=True)
class ServerStatus:
    """The state of a Neo4j server. For a stopped managed server, the optional fields are None.

    Attributes:
        running: Whether the server is running.
        managed: False for an external server, which semlbd neither starts nor stops.
        bolt: Its Bolt URI.
        browser: The URL of Neo4j Browser for it.
        username: The user to log in as.
        password_file: The path of the file with a managed server's password.
    """

    running: bool
    managed: bool
    bolt: str | None = None
    browser: str | None = None
    username: str | None = None
    password_file: str | None = None

    def browser_with(self, query: str) -> str:
        """Return the URL that opens Neo4j Browser with `query` in its editor."""
        # Browser decodes the URL before it splits it at & and #. Cypher accepts these escapes at any position.
        escaped_query = query.replace("&", r"\u0026").replace("#", r"\u0023")
        # Browser finds its arguments in the fragment too, which is not sent to the server and so has no length limit.
        return f"{self.browser}#&cmd=edit&arg={quote(escaped_query)}"


class Database:
    """The workspace's Neo4j server, available as `Workspace.db`."""

    def __init__(self, services: WorkspaceServices) -> None:
        """Control the server of `services`. `Workspace` creates this object."""
        self._services = services
        self._backend = services.backend

    def status(self) -> ServerStatus:
        """Check the server, without starting it.

        Returns:
            Whether it is running, its addresses, and how to log in.
        """
        if isinstance(self._backend, ExternalBackend):
            return _probe_external_server(self._backend)
        return _get_managed_status(self._backend.server)

    def start(self, *, keep: bool = True) -> ServerStatus:
        """Start the managed server read-only, or connect to the external one. A pending revision is published first.

        Args:
            keep: Whether a managed server runs until `stop`. If False, and a corpus is loaded, it runs until the end of
                the workspace's `with` block.

        Returns:
            The server's status.

        Raises:
            DatabaseError: Neo4j cannot be downloaded, started or reached, or publication fails.
            WorkspaceError: Nothing is loaded yet, and another process is writing.
        """
        if isinstance(self._backend, ExternalBackend):
            self._connect_external_server(self._backend)
        else:
            self._start_managed_server(self._backend.server, keep=keep)
        return self.status()

    def stop(self) -> ServerStatus:
        """Stop the managed server, if it is running. An external server is never stopped.

        Returns:
            The status of the server that the workspace uses.
        """
        # It may have been started before an external server was configured.
        ManagedServer(self._services.directory.neo4j).stop()
        return self.status()

    def rebuild(self) -> None:
        """Publish the whole graph again from the corpus, and write a new snapshot.

        Raises:
            WorkspaceError: Nothing is loaded, or another process is writing.
            DatabaseError: Publication was refused or failed.
        """
        self._services.writer.rebuild()

    def write_kit(self, path: str | Path) -> Path:
        """Write Neo4j Browser's guide, style sheet and queries, for use with an external server.

        Args:
            path: The directory to create.

        Returns:
            `path`, with `~` expanded.

        Raises:
            InputError: `path` exists, or has no parent directory.
        """
        output_directory = validate_output_path(path, ("",))
        write_kit(output_directory)
        return output_directory

    def _connect_external_server(self, backend: ExternalBackend) -> None:
        directory = self._services.directory
        is_pending = directory.is_loaded() and backend.is_pending(directory.read_manifest())
        connect = self._services.provider.connect if is_pending else backend.connect
        with connect() as connection:
            connection.read("RETURN 1")

    def _start_managed_server(self, server: ManagedServer, *, keep: bool) -> None:
        directory = self._services.directory
        if directory.is_loaded():
            with server.acquire_lease():
                with self._services.provider.connect():  # Publishes the current revision, if that is pending.
                    pass
                if keep:
                    server.start_persistent()
            return
        with directory.acquire_write_lock():
            if not server.has_store():
                with server.open_writable():  # A read-only server cannot create its first store.
                    pass
            server.start_persistent()


def _probe_external_server(backend: ExternalBackend) -> ServerStatus:
    is_running = False
    with suppress(DatabaseError), backend.connect() as connection:
        is_running = bool(connection.read("RETURN 1"))
    address = backend.address
    return ServerStatus(
        running=is_running,
        managed=False,
        bolt=address.uri,
        browser=_build_browser_url(address),
        username=address.username,
    )


def _get_managed_status(server: ManagedServer) -> ServerStatus:
    process = server.find_process()
    if not process:
        return ServerStatus(running=False, managed=True)
    bolt_uri = f"bolt://localhost:{process.bolt_port}"
    return ServerStatus(
        running=True,
        managed=True,
        bolt=bolt_uri,
        browser=f"http://localhost:{process.http_port}/browser/?dbms={bolt_uri}",
        username="neo4j",
        password_file=str(server.password_file),
    )


def _build_browser_url(address: Address) -> str:
    host = urlsplit(address.uri).hostname or "localhost"
    if ":" in host:  # An IPv6 address.
        host = f"[{host}]"
    base_url = os.environ.get("SEMLBD_BROWSER") or f"http://{host}:{_DEFAULT_HTTP_PORT}/browser/"
    return f"{base_url}?dbms={address.uri}"
