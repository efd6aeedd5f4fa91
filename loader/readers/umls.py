"""Read UMLS's RRF files, and NLM's lists of semantic types and section headers. None has a header or quoting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...corpus.io.input_file import InputFile
from ...corpus.semantic_types import GROUPS, LABEL_OF_TYPE
from ...corpus.type_names import TYPE_OF_TUI
from .batch import Batch, ColumnMapping, build_batches
from .delimited import Layout, read_delimited


@dataclass(frozen=True)
class PipeDelimitedReader:
    """A reader for one pipe-delimited format.

    Attributes:
        line_pattern: A regular expression that matches the start of the format's lines.
        layout: The columns to read.
        mapping: The mapping from those columns to cells.
    """

    line_pattern: str
    layout: Layout
    mapping: ColumnMapping

    def is_match(self, file: InputFile) -> bool:
        """Return whether one of the first 50 lines of `file` matches `line_pattern`."""
        return file.has_line(self.line_pattern, line_limit=50)

    def read_batches(self, file: InputFile) -> Iterator[Batch]:
        """Return the batches of `file`."""
        return build_batches(read_delimited(file, self.layout), self.mapping)


def _build_layout(column_count: int, **column_indices: int) -> Layout:
    return Layout("|", column_count, column_indices, quote=None)


def _build_membership_check(value_sql: str, valid_values: Iterable[str], reason_sql: str) -> dict[str, str]:
    """Return the cell expression that rejects a row with `reason_sql` if `value_sql` is not in `valid_values`."""
    return {"problem": f"coalesce(problem, CASE WHEN {value_sql} NOT IN {tuple(valid_values)} THEN {reason_sql} END)"}


# An RRF line ends with a pipe, so the column counts include an empty last cell.
MRCONSO = PipeDelimitedReader(
    r"C\w{7}\|[A-Z]{3}\|[PS]\|",
    _build_layout(19, concept=0, language=1, ts=2, stt=4, ispref=6, atom=7, sdui=10, vocabulary=11, tty=12, term=14),
    ColumnMapping(
        "terms",
        {
            "preferred": "((ts, stt, ispref) = ('P', 'PF', 'Y'))::TEXT",
            "mesh_id": "CASE WHEN vocabulary = 'MSH' AND tty IN ('MH', 'NM') THEN sdui END",
        },
    ),
)
MRSTY = PipeDelimitedReader(
    r"C\w{7}\|T\d{3}\|",
    _build_layout(7, concept=0, tui=1),
    ColumnMapping("types", {"type": f"coalesce((MAP {TYPE_OF_TUI})[tui], tui)"}),
)
MRHIER = PipeDelimitedReader(
    r"C\w{7}\|A\d+\|\d+\|",
    _build_layout(10, concept=0, atom=3, path=6),
    ColumnMapping("parents", {"depth": "coalesce(len(string_split(path, '.')), 0)::TEXT"}),
)
HEADINGS = PipeDelimitedReader(
    r"[^|]+\|(BACKGROUND|OBJECTIVE|METHODS|RESULTS|CONCLUSIONS)\|[YN]\|\d{8}",
    _build_layout(4, term=0, heading=1),
    ColumnMapping("headings"),
)

# semlbd includes the content of these two files. Reading one reports, as rejected rows, where a newer release differs.
SEMANTIC_TYPES = PipeDelimitedReader(
    r"[a-z]{4}\|T\d{3}\|",
    _build_layout(3, type=0),
    ColumnMapping(
        "known types",
        _build_membership_check("type", LABEL_OF_TYPE, "'semlbd has no group for the type ' || quote_cell(type)"),
    ),
)
SEMANTIC_GROUPS = PipeDelimitedReader(
    r"[A-Z]{4}\|[^|]+\|T\d{3}\|",
    _build_layout(4, semantic_group=0, type=2),
    ColumnMapping(
        "known types",
        _build_membership_check(
            "semantic_group || type",
            (group.code + tui for group in GROUPS for tui, code in TYPE_OF_TUI.items() if code in group.types),
            "'semlbd does not count ' || quote_cell(type) || ' to the group ' || quote_cell(semantic_group)",
        ),
    ),
)
