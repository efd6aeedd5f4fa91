"""DuckDB connections and SQL helpers, with the settings that all of semlbd's tables share."""

import glob
import os
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import duckdb

DuckDbConnection = duckdb.DuckDBPyConnection

# With small row groups, a search for some subjects in a sorted file reads little else. The rest is for speed.
_PARQUET_OPTIONS = """
    FORMAT parquet, PARQUET_VERSION V2, ROW_GROUP_SIZE 32768, DICTIONARY_SIZE_LIMIT 1000, WRITE_BLOOM_FILTER false
"""
_HIDE_PROGRESS_SQL = "SET enable_progress_bar = false"


def connect_with_spill(spill_directory: Path) -> DuckDbConnection:
    """Return an in-memory database that spills to `spill_directory` above `get_memory_limit()`."""
    # In a read-only workspace, only a query that has to spill fails.
    with suppress(OSError):
        spill_directory.mkdir(exist_ok=True)
    return connect_in_memory(
        memory_limit=f"{get_memory_limit()}B", temp_directory=str(make_spill_path(spill_directory))
    )


@contextmanager
def interrupt_on_signal(db: DuckDbConnection) -> Iterator[None]:
    """Interrupt the query in `db` on SIGINT or SIGTERM. DuckDB would otherwise wait for its threads to finish."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if is_main_thread}
    handlers = {number: handler for number, handler in handlers.items() if callable(handler)}

    def interrupt_query(number: int, frame: FrameType | None) -> None:
        try:
            handlers[signal.Signals(number)](number, frame)
        except BaseException:
            with suppress(duckdb.Error):
                db.interrupt()
            raise

    for number in handlers:
        signal.signal(number, interrupt_query)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def get_memory_limit() -> int:
    """Return the bytes that a query on the corpus may use: a quarter of the total."""
    return get_total_memory() // 4


@cache
def get_total_memory() -> int:
    """Return the bytes of memory of the machine, container or Slurm job. DuckDB's default limit is 80% of that."""
    with connect_in_memory() as db:
        return fetch_row(db, "SELECT parse_formatted_bytes(current_setting('memory_limit'))")[0] * 5 // 4


def connect_in_memory(**settings: str) -> DuckDbConnection:
    """Return an in-memory database with the given `settings` that downloads and prints nothing."""
    db = duckdb.connect(config={**settings, "autoinstall_known_extensions": False})
    db.execute(_HIDE_PROGRESS_SQL)
    return db


def create_cursor(db: DuckDbConnection) -> DuckDbConnection:
    """Return another connection to the database of `db`, for one thread. It prints nothing."""
    cursor = db.cursor()
    cursor.execute(_HIDE_PROGRESS_SQL)
    return cursor


def make_spill_path(spill_directory: Path) -> Path:
    """Return an unused path in `spill_directory`. It starts with the pid, so it can be deleted if the process dies."""
    return spill_directory / f"{os.getpid()}-{uuid.uuid4().hex}"


def quote_literal(text: str | Path) -> str:
    """Return `text` as an SQL string literal, for clauses that accept no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def build_parquet_scan(paths: Iterable[Path]) -> str:
    """Return SQL that reads the Parquet files `paths`, without treating their names as patterns or partitions."""
    files = ", ".join(quote_literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"


def write_parquet(db: DuckDbConnection, query: str, path: Path, compression: str = "lz4", **parameters: Any) -> int:
    """Write the result of `query`, run with `parameters`, to `path` with `compression`. Return the row count."""
    statement = f"COPY ({query}) TO {quote_literal(path)} ({_PARQUET_OPTIONS}, COMPRESSION {compression})"
    return db.execute(statement, parameters).fetchall()[0][0]


def fetch_row(db: DuckDbConnection, query: str, **parameters: Any) -> tuple[Any, ...]:
    """Return the first row of `query`, run with `parameters`."""
    return db.execute(query, parameters).fetchall()[0]


def build_difference_query(old_query: str, new_query: str, key: str) -> str:
    """Return SQL for the values of the columns `key` whose rows differ between `old_query` and `new_query`."""
    # A row's hash mixes its columns too weakly to be summed, so it is hashed again.
    signed_rows = "SELECT {key}, {sign} * hash(hash(*COLUMNS(*)))::HUGEINT AS signed_hash FROM ({rows})"
    all_rows = " UNION ALL ".join(
        signed_rows.format(key=key, sign=sign, rows=rows) for sign, rows in [(-1, old_query), (1, new_query)]
    )
    return f"SELECT {key} FROM ({all_rows}) GROUP BY {key} HAVING sum(signed_hash) <> 0"
