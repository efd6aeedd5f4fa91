"""The only module that uses Neo4j's driver. The driver is imported lazily, since it imports pandas."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, LiteralString, Self, cast

lazy import neo4j
lazy from neo4j.exceptions import AuthError, DriverError, Neo4jError

from ..corpus.errors import DatabaseError
from .address import Address

Row = dict[str, Any]

MIN_NEO4J_VERSION = "5.26.4"

# What a query did, by the last part of Neo4j's status code.
_LIMIT_CAUSES = {
    "TransactionTimedOutClientConfiguration": "exceeded its timeout",
    "TransactionTimedOut": "exceeded the server's own timeout",
    "MemoryPoolOutOfMemoryError": "ran out of memory in Neo4j",
    "TransactionOutOfMemoryError": "ran out of memory in Neo4j",
    "TransactionMemoryLimit": "ran out of memory in Neo4j",
    "OutOfMemoryError": "ran out of memory in Neo4j",
}
_MAX_CAUSE_LENGTH = 300


class QueryLimitError(DatabaseError):
    """Neo4j ended a query, because it exceeded a limit on time or on memory."""


class Connection:
    """A pool of sessions with one database, as a context manager. Threads may share it.

    Each method raises DatabaseError if the server cannot be reached, refuses the login, or reports an error.

    Attributes:
        address: The server, the credentials and the database.
    """

    def __init__(self, address: Address) -> None:
        """Create the driver for `address`. It connects at the first query."""
        self.address = address
        with self._translate_errors():
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=10,
                connection_acquisition_timeout=15,
                max_transaction_retry_time=0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )

    def __enter__(self) -> Self:
        """Return this connection."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the driver."""
        self._driver.close()

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run `query` with `parameters` in read mode, and return its rows."""
        return self._run_query("READ", query, parameters)

    def read_with_timeout(self, seconds: float, query: str, /, **parameters: Any) -> list[Row]:
        """Run `query` as `read` does. The server cancels it after `seconds`, unless that is 0."""
        return self._run_query("READ", query, parameters, seconds or None)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run `query` with `parameters` in write mode, and return its rows."""
        return self._run_query("WRITE", query, parameters)

    def _run_query(
        self, mode: str, query: str, parameters: Mapping[str, Any], timeout: float | None = None
    ) -> list[Row]:
        timed_query = neo4j.Query(cast(LiteralString, query), timeout=timeout)
        with self._translate_errors(), ExitStack() as exit_stack:
            session = self._driver.session(
                database=self.address.database,
                default_access_mode=mode,
                fetch_size=-1,
                # In a cluster, the bookmarks make a read wait for what this connection has written.
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            )
            exit_stack.enter_context(session)
            try:
                # Record.data() would visit every element of a list column.
                return [dict(record) for record in session.run(timed_query, dict(parameters))]
            except KeyboardInterrupt:
                # Closing the session would wait for its query. Closing the driver, in `__exit__`, cancels the query.
                exit_stack.pop_all()
                raise

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Raise the driver's errors as DatabaseError."""
        uri = self.address.uri
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                "Neo4j at {uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.", uri=uri
            ) from error
        except Neo4jError as error:
            if cause := _LIMIT_CAUSES.get(str(error.code).rpartition(".")[2]):
                raise QueryLimitError("The Cypher query {cause}.", cause=cause) from error
            raise DatabaseError("Neo4j at {uri} reported an error: {cause}", uri=uri, cause=error.message) from error
        except (DriverError, ValueError) as error:
            cause = str(error).splitlines()[-1][:_MAX_CAUSE_LENGTH] if str(error) else type(error).__name__
            raise DatabaseError(
                "Neo4j at {uri} cannot be reached ({cause}). If it is your own server, check NEO4J_URI, that the "
                "server is running, and that it is version {version} or later.",
                uri=uri,
                cause=cause,
                version=MIN_NEO4J_VERSION,
            ) from error
