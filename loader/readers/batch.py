"""The output type of every reader: batches of text cells, each row with its line number."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from ...corpus.dates import DateOrder, Period, parse_period

SIDES = ("subject", "object")

# Small enough that a batch's cells stay in the CPU cache.
BATCH_ROW_COUNT = 2_000

Row = list[Any]
"""A row's cells, then its line number, then the reason why it is rejected or None."""


@dataclass(frozen=True)
class ColumnMapping:
    """The mapping from a reader's columns to the cells that `validation` accepts. By default it is the identity.

    Attributes:
        kind: The kind of every row, or None if the column `kind` gives each row's.
        cell_expressions: By cell name, a SQL expression over the columns. Any other cell is the column of its name.
        date_parser: The function that parses the cell `date`.
        is_directed: Whether the subject is known to be the agent.
        is_user_table: Whether the user chose the paper ids, which another table may then use for other papers.
    """

    kind: str | None = "predications"
    cell_expressions: Mapping[str, str] = field(default_factory=dict)
    date_parser: Callable[[str, DateOrder | None], Period] = parse_period
    is_directed: bool = True
    is_user_table: bool = False


class Batch(NamedTuple):
    """Rows of one input file that share a column mapping.

    Attributes:
        table: The reader's columns, and the int64 column `line`.
        mapping: The mapping from the columns to cells.
    """

    table: pa.Table
    mapping: ColumnMapping


def build_rejected_row(cell_count: int, line: int, reason: str) -> Row:
    """Return a Row of `cell_count` nulls, which records that the input at `line` is rejected for `reason`."""
    return [*[None] * cell_count, line, reason]


def build_tables(rows: Iterator[Row], column_names: Sequence[str]) -> Iterator[pa.Table]:
    """Yield `rows` as tables with the string columns `column_names`, the int64 `line` and the string `problem`."""
    names = [*column_names, "line", "problem"]
    while cells := list(chain.from_iterable(islice(rows, BATCH_ROW_COUNT))):
        yield pa.table(
            {
                name: pa.array(cells[index :: len(names)], pa.int64() if name == "line" else pa.string())
                for index, name in enumerate(names)
            }
        )


def build_batches(tables: Iterable[pa.Table], mapping: ColumnMapping) -> Iterator[Batch]:
    """Return an iterator that pairs each of `tables` with `mapping`."""
    return (Batch(table, mapping) for table in tables)
