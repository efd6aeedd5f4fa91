"""A table as a sequence of Parquet files, each small enough to be built in memory."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import sql
from .sql import DuckDbConnection


class TableParts:
    """The files of the tables in one directory. A table without rows has none."""

    def __init__(self, directory: Path, counts: Mapping[str, int] | None = None) -> None:
        """Use the tables in `directory`. `counts` gives the number of files that each has so far."""
        self.directory = directory
        self.counts = Counter(counts)

    def list_paths(self, table: str) -> list[Path]:
        """Return the files of `table`, in order."""
        return [self._get_part_path(table, number) for number in range(self.counts[table])]

    def append_part(self, db: DuckDbConnection, table: str, query: str, **parameters: Any) -> int:
        """Append the result of `query`, run with `parameters`, to `table` as a new file. Return its number of rows."""
        path = self._get_part_path(table, self.counts[table])
        if row_count := sql.write_parquet(db, query, path, **parameters):
            self.counts[table] += 1
        else:
            path.unlink()
        return row_count

    def merge_parts(self, db: DuckDbConnection, table: str, query: str) -> None:
        """If `table` has several files, replace them with the result of `query`, in which `{rows}` is the table."""
        if len(paths := self.list_paths(table)) > 1:
            merged_path = self.directory / "merged.parquet"
            sql.write_parquet(db, query.format(rows=sql.build_parquet_scan(paths)), merged_path)
            for path in paths:
                path.unlink()
            merged_path.rename(paths[0])
            self.counts[table] = 1

    def _get_part_path(self, table: str, number: int) -> Path:
        return self.directory / f"{table}-{number}.parquet"
