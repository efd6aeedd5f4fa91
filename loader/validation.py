"""Validate and standardize a batch's cells in DuckDB, identically for every input format."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pyarrow as pa

from ..corpus import sql
from ..corpus.date_column import DateColumn
from ..corpus.dates import AmbiguousDateError, Period
from ..corpus.errors import InputError
from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX, normalize_predicate, normalize_section
from ..corpus.io.input_file import InputFile
from ..corpus.messages import join_messages
from ..corpus.semantic_types import parse_types
from ..corpus.sql import DuckDbConnection
from .id_normalization import DistinctValueReader, IdNormalizer
from .readers.batch import SIDES, Batch, ColumnMapping
from .rejection_rules import build_reason_sql

_CELL_NAMES = (
    *("kind", "problem", "member", "paper", "aliases", "date", "title", "predicate", "importance"),
    *("section", "heading", "sentence", "sentence_number", "entities", "indicator", "inference"),
    *(f"{side}{suffix}" for side in SIDES for suffix in ("", "_name", "_type", "_used_type", "_generic", "_text")),
    *("predication_id", "sentence_id", "concept", "concept_name", "concept_generic"),
    *("atom", "vocabulary", "term", "language", "preferred", "mesh_id", "depth", "type"),
    *("version", "revised", "deleted", "concepts", "concept_used_type"),
    *(f"{side}{suffix}" for side in SIDES for suffix in ("_gene", "_symbol")),
)

_MACROS_SQL = r"""
    CREATE MACRO parse_number(cell) AS CASE WHEN cell IS NOT NULL THEN coalesce(
        try_cast(replace(cell, ',', '.') AS DOUBLE),
        try_cast(cell AS BOOLEAN)::DOUBLE,
        try_cast(replace(regexp_extract(cell, '^(.*)%$', 1), ',', '.') AS DOUBLE) / 100
    ) END;
    CREATE MACRO quote_cell(cell) AS '"' || left(cell, 60) || '"';
"""
# A row without a paper gets an id from its content. SemRep writes 00000000 for a missing id.
_PAPER_ID_SQL = f"""coalesce(
    nullif(paper, '00000000'),
    '{ANONYMOUS_PAPER_PREFIX}'
        || md5(to_json([subject, standard_predicate, object, first_day::TEXT, last_day::TEXT, sentence]))
)"""
_STANDARD_VALUE_SQL = {
    "paper": _PAPER_ID_SQL,
    "predicate": "standard_predicate",
    "section": "standard_section",
    **{name: f"try_cast({name} AS BIGINT)" for name in ("predication_id", "sentence_id")},
}
# A cell, the lookup table that is joined on it, and the columns that replace the join if a batch lacks the cell.
_LOOKUP_JOINS = [
    ("predicate", "predicate_lookup", "NULL::TEXT AS standard_predicate"),
    ("section", "section_lookup", "NULL::TEXT AS standard_section"),
    ("date", "date_lookup", "NULL::DATE AS first_day, NULL::DATE AS last_day"),
]


class BatchValidator:
    """Exposes each batch of one file as DuckDB views.

    The views have every cell, and `line`, `ordinal`, `first_day`, `last_day` and `reason`. `validated_rows` has all
    rows, `accepted_rows` those whose `reason` is null, and `accepted_rows_by_subject` the same sorted by subject.
    """

    def __init__(self, db: DuckDbConnection, file: InputFile, read_distinct_values: DistinctValueReader) -> None:
        """Create the SQL macros in `db`. `read_distinct_values` is called only if a date or an id is ambiguous."""
        self._db = db
        self._file = file
        self._date_column = DateColumn(file.date_order, lambda: read_distinct_values(["date"]))
        self._id_normalizer = IdNormalizer(db, read_distinct_values)
        self._row_count = 0
        self._period_cache: dict[tuple[object, str], Period | None] = {}
        db.execute(_MACROS_SQL)

    def validate_batch(self, batch: Batch) -> set[str]:
        """Replace the views by those of `batch`, and return the names of its cells. Any other cell is always null.

        Raises:
            InputError: If a date is ambiguous.
        """
        cell_names = self._create_cells_view(batch)
        self._register_lookup("predicate", cell_names & {"predicate"}, normalize_predicate, pa.string())
        self._register_lookup("section", cell_names & {"section"}, normalize_section, pa.string())
        self._register_lookup("types", cell_names & {"subject_type", "object_type"}, parse_types, pa.list_(pa.string()))
        self._register_date_lookup(batch.mapping, has_dates="date" in cell_names)
        self._create_row_views(batch.mapping, cell_names)
        return cell_names

    def _create_cells_view(self, batch: Batch) -> set[str]:
        """Create the view `cells` from the mapped columns of `batch`, with normalized ids. Return the cells' names."""
        table, mapping = batch
        self._db.register("batch", table.append_column("ordinal", pa.array(self._row_count + np.arange(len(table)))))
        self._row_count += len(table)
        expressions = {name: name for name in table.column_names if name in _CELL_NAMES}
        expressions.update(mapping.cell_expressions)
        if mapping.kind:
            expressions["kind"] = sql.quote_literal(mapping.kind)
        columns = ", ".join(f'({expressions.get(name, "NULL")})::TEXT AS "{name}"' for name in _CELL_NAMES)
        self._db.execute(f"CREATE OR REPLACE VIEW raw_cells AS SELECT line, ordinal, {columns} FROM batch")
        # REPLACE needs at least one entry.
        replacements = ", ".join(["line AS line", *self._id_normalizer.build_replacements("raw_cells", expressions)])
        self._db.execute(f"CREATE OR REPLACE VIEW cells AS SELECT * REPLACE ({replacements}) FROM raw_cells")
        return set(expressions)

    def _create_row_views(self, mapping: ColumnMapping, cell_names: set[str]) -> None:
        joins = " ".join(
            f"LEFT JOIN {lookup} USING ({name})" if name in cell_names else f"CROSS JOIN (SELECT {null_columns})"
            for name, lookup, null_columns in _LOOKUP_JOINS
        )
        # A column of nulls takes as much memory as any other, so absent cells exist only in the views.
        stored_names = {*cell_names, "paper"} - {"problem"}
        stored_columns = ", ".join(f'{_STANDARD_VALUE_SQL.get(name, name)} AS "{name}"' for name in stored_names)
        absent_columns = "".join(f'NULL::TEXT AS "{name}", ' for name in set(_CELL_NAMES) - stored_names)
        reason_sql = build_reason_sql(mapping.kind, cell_names)
        order_clause = "ORDER BY subject" if "subject" in stored_names else ""
        self._db.execute(f"""
            CREATE OR REPLACE TABLE materialized_rows AS
            SELECT line, ordinal, first_day, last_day, {reason_sql} AS reason, {stored_columns} FROM cells {joins};
            CREATE OR REPLACE VIEW validated_rows AS SELECT {absent_columns} * FROM materialized_rows;
            CREATE OR REPLACE VIEW accepted_rows AS FROM validated_rows WHERE reason IS NULL;
            CREATE OR REPLACE VIEW accepted_rows_by_subject AS
            SELECT {absent_columns} * FROM (FROM materialized_rows WHERE reason IS NULL {order_clause})
        """)

    def _register_lookup(
        self, name: str, cell_names: Collection[str], standardize_text: Callable[[str], Any], data_type: pa.DataType
    ) -> None:
        """Register `<name>_lookup`, with each distinct text of `cell_names` as `<name>`, and its `standard_<name>`."""
        distinct_texts = set()
        for cell_name in cell_names:
            rows = self._db.execute(f"SELECT DISTINCT {cell_name} FROM cells").fetchall()
            distinct_texts.update(text for (text,) in rows if text)
        texts = list(distinct_texts)
        standard_values = pa.array(map(standardize_text, texts), data_type)
        lookup = pa.table({name: pa.array(texts, pa.string()), f"standard_{name}": standard_values})
        self._db.register(f"{name}_lookup", lookup)

    def _register_date_lookup(self, mapping: ColumnMapping, *, has_dates: bool) -> None:
        """Register `date_lookup`, with the first and the last day of each distinct valid date."""
        query = "SELECT date, min(line) FROM cells WHERE date IS NOT NULL GROUP BY 1 ORDER BY 2"
        first_occurrences = self._db.execute(query).fetchall() if has_dates else []
        rows = [
            {"date": text, "first_day": period.first, "last_day": period.last}
            for text, line in first_occurrences
            if (period := self._parse_date(mapping, text, line))
        ]
        schema = pa.schema({"date": pa.string(), "first_day": pa.date32(), "last_day": pa.date32()})
        self._db.register("date_lookup", pa.Table.from_pylist(rows, schema))

    def _parse_date(self, mapping: ColumnMapping, text: str, line: int) -> Period | None:
        """Return the period of `text`, or None if it is not a date."""
        cache_key = (mapping.date_parser, text)
        if cache_key not in self._period_cache:
            try:
                self._period_cache[cache_key] = self._date_column.parse_date(text, mapping.date_parser)
            except AmbiguousDateError as error:
                raise InputError(
                    "{path}, line {line}: {cause}",
                    path=str(self._file),
                    line=line,
                    cause=join_messages(" ", error.args),
                ) from None
            except ValueError:
                self._period_cache[cache_key] = None
        return self._period_cache[cache_key]
