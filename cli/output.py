"""Print results to stdout as a table, CSV or JSON."""

import json
import sys
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Literal

lazy import pandas as pd
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Column, Table
lazy from rich.text import Text

from ..api import format_command_reference, render_text, to_json_value, write_csv
from .escaping import escape_control_characters
from .progress import clear_progress_bar

OutputFormat = Literal["table", "csv", "json"]

# Rich lays out about a thousand rows a second, so longer tables get plain columns.
_MAX_RICH_ROW_COUNT = 300


@dataclass(frozen=True)
class Output:
    """Prints a command's results in one format. Messages in them are rendered in command syntax.

    Attributes:
        format: The value of `--format`.
    """

    format: OutputFormat = "table"
    _printed_leak_notices: set[str] = field(default_factory=set, init=False, compare=False)

    def print_rows(self, frame: pd.DataFrame) -> None:
        """Print `frame` as the command's result."""
        if self.format == "json":
            _print_json(frame, indent=None)
        elif self.format == "csv":
            _print_csv(frame)
        else:
            self.print_leak_notice(frame.attrs.get("leak"))
            _print_table(frame.drop(columns="leak", errors="ignore"))

    def print_record(self, result: Any, omitted_fields: Container[str] = ()) -> None:
        """Print one result with named fields.

        Args:
            result: A dataclass or a dict. JSON has all of its fields, and the other formats only the scalar ones.
            omitted_fields: The fields that the table format leaves out, since the caller prints them separately.
        """
        if self.format == "json":
            _print_json(result, indent=2)
            return
        record = to_json_value(result, format_command_reference)
        scalars = {name: value for name, value in record.items() if not isinstance(value, list | dict)}
        if self.format == "csv":
            _print_csv(pd.DataFrame([scalars]))
            return
        self.print_leak_notice(scalars.pop("leak", None))
        visible_fields = {name: value for name, value in scalars.items() if name not in omitted_fields}
        label_width = max(map(len, visible_fields))
        for name, value in visible_fields.items():
            if value is not None:
                print_line(f"{name.replace('_', ' '):{label_width}}  {_format_cell(value)}")

    def print_json_records(self, results: list[Any]) -> None:
        """Print `results` as a JSON array."""
        _print_json(results, indent=2)

    def print_text(self, text: str = "") -> None:
        """Print `text`, which may be a Message, in the table format only."""
        if self.format == "table":
            print_line(text)

    def print_leak_notice(self, notice: str | None) -> None:
        """Print a result's `leak` notice once, in the table format only. CSV and JSON have it as a column or a key."""
        if notice and notice not in self._printed_leak_notices:
            self._printed_leak_notices.add(notice)
            self.print_text(notice)

    def print_supplementary_table(self, frame: pd.DataFrame) -> None:
        """Print `frame` in the table format only."""
        if self.format == "table":
            _print_table(frame)


def print_line(text: str) -> None:
    """Print `text`, which may be a Message, in command syntax and with control characters escaped."""
    clear_progress_bar()
    print(escape_control_characters(render_text(text, format_command_reference)))


def _print_json(value: Any, *, indent: int | None) -> None:
    clear_progress_bar()
    print(json.dumps(to_json_value(value, format_command_reference), indent=indent))


def _print_csv(frame: pd.DataFrame) -> None:
    clear_progress_bar()
    write_csv(frame, sys.stdout)


def _print_table(frame: pd.DataFrame) -> None:
    """Print the columns of `frame` that have any value. Text wraps, and no cell is truncated."""
    frame = frame.dropna(axis="columns", how="all")
    if frame.empty:
        return
    headers = [str(name).replace("_", " ") for name in frame.columns]
    records = to_json_value(frame, format_command_reference)
    rows = [[_format_cell(value) for value in record.values()] for record in records]
    numeric_mask = [dtype.kind in "iuf" for dtype in frame.dtypes]
    clear_progress_bar()
    if len(rows) > _MAX_RICH_ROW_COUNT or not sys.stdout.isatty():
        _print_plain_table(headers, rows, numeric_mask)
    else:
        _print_rich_table(headers, rows, numeric_mask)


def _print_plain_table(headers: list[str], rows: list[list[str]], numeric_mask: list[bool]) -> None:
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    alignments = [">" if is_numeric else "<" for is_numeric in numeric_mask]
    row_template = "  ".join(f"{{:{alignment}{width}}}" for alignment, width in zip(alignments, widths, strict=True))
    print("\n".join(row_template.format(*row).rstrip() for row in [headers, *rows]))


def _print_rich_table(headers: list[str], rows: list[list[str]], numeric_mask: list[bool]) -> None:
    columns = [
        Column(header, justify="right" if is_numeric else "left", overflow="fold")
        for header, is_numeric in zip(headers, numeric_mask, strict=True)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


def _format_cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if value.is_integer() else f"{value:.4g}"
        case list():
            return escape_control_characters(";".join(value))
        case _:
            return escape_control_characters(str(value)).replace("\n", " ")
