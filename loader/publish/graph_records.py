"""The graph's nodes and relationships as Arrow tables. The Bolt writer and the import writer both publish these."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.semantic_types import get_group_label
from ...corpus.sql import DuckDbConnection
from ...corpus.statement_batches import TripleBatch

# The name of each property, and its type in the offline importer's notation.
CONCEPT_PROPERTIES = {"cui": "string", "name": "string", "types": "string[]", "generic": "boolean", "papers": "int"}
TRIPLE_PROPERTIES = {
    "paper": "string",
    "date": "date",
    "sentence": "string",
    "not_before": "date",
    "support": "int",
    "importance": "double",
    "important": "boolean",
    "important_date": "date",
    "abstract_date": "date",
    "papers": "string[]",
    "dates": "date[]",
    "spans": "int[]",
    "importances": "int[]",
    "in_abstract": "boolean[]",
}
STATEMENT_COLUMNS = ("paper", "first_day", "last_day", "in_abstract", "sentence", "importance")

# The day number of an unknown last day. Its negation is that of an unknown first day.
_MISSING_DAY = 2**31 - 1
_UNSCORED = -1


def fetch_ids(db: DuckDbConnection, id_query: str) -> list[str]:
    """Return the column `id` of the result of `id_query` in `db`."""
    return db.sql(id_query).to_arrow_table()["id"].to_pylist()


def build_concept_records(db: DuckDbConnection, source_table: str = "concepts") -> pa.Table:
    """Return CONCEPT_PROPERTIES and `label` for each concept in `source_table`, a table or subquery, sorted by id."""
    records = db.sql(f"SELECT id AS cui, name, types, generic, papers FROM {source_table} ORDER BY id").to_arrow_table()
    return records.append_column("label", pa.array(map(get_group_label, records["types"].to_pylist()), pa.string()))


def build_triple_records(triples: TripleBatch, threshold: int) -> pa.Table:
    """Aggregate statements into one relationship record per triple.

    Args:
        triples: The statements, with STATEMENT_COLUMNS. If they also have the boolean column `is_included`, the list
            properties hold only the statements for which it is true. The other properties always cover all of them.
        threshold: The lowest importance of an important statement, in percent.

    Returns:
        A row per triple, with `subject`, `predicate`, `object` and TRIPLE_PROPERTIES.
    """
    statements, offsets = triples
    first_day = triples.get_integer_column("first_day", -_MISSING_DAY)
    last_day = triples.get_integer_column("last_day", _MISSING_DAY)
    importance = triples.get_integer_column("importance", _UNSCORED)
    in_abstract = statements["in_abstract"]
    max_importance_values = np.maximum.reduceat(importance, offsets)
    max_importance = pa.array(max_importance_values, mask=max_importance_values < 0)
    if "is_included" in statements.column_names:
        is_included = statements["is_included"].to_numpy(zero_copy_only=False)
    else:
        is_included = np.ones(len(statements), bool)
    is_dated = last_day != _MISSING_DAY

    def build_list_columns(mask: np.ndarray, **columns: pa.Array) -> dict[str, pa.Array]:
        """Return each of `columns` as a list per triple, of the statements for which `mask` is true."""
        list_lengths = np.add.reduceat(mask, offsets, dtype=np.int32)
        list_offsets = pa.array(np.append(0, np.cumsum(list_lengths)), pa.int32())
        arrow_mask = pa.array(mask)
        return {
            name: pa.ListArray.from_arrays(list_offsets, values.filter(arrow_mask)) for name, values in columns.items()
        }

    def compute_earliest_dates(days: np.ndarray) -> pa.Array:
        """Return the minimum of `days` per triple, or null if that is a missing day."""
        earliest_days = np.minimum.reduceat(days, offsets)
        return pa.array(earliest_days, pa.date32(), mask=abs(earliest_days) == _MISSING_DAY)

    important_days = np.where(importance >= threshold, last_day, _MISSING_DAY)
    abstract_days = np.where(in_abstract.to_numpy(zero_copy_only=False), last_day, _MISSING_DAY)
    columns = {name: triples.get_first_values(name) for name in ("subject", "predicate", "object", "paper", "sentence")}
    columns |= {
        "date": triples.get_first_values("last_day"),
        "not_before": compute_earliest_dates(first_day),
        "support": triples.support,
        "importance": pc.divide(max_importance, 100.0),
        "important": pc.greater_equal(max_importance, threshold),
        "important_date": compute_earliest_dates(important_days),
        "abstract_date": compute_earliest_dates(abstract_days),
    }
    columns |= build_list_columns(
        is_included, papers=statements["paper"], importances=pa.array(importance), in_abstract=in_abstract
    )
    columns |= build_list_columns(
        is_included & is_dated, dates=statements["last_day"], spans=pa.array(last_day - first_day + 1)
    )
    return pa.table(columns)
