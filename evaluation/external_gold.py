"""Read the pairs of an external gold standard, from another workspace or from a table."""

import csv
import logging
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ..corpus.date_column import DateColumn
from ..corpus.dates import AmbiguousDateError
from ..corpus.errors import InputError
from ..corpus.identifiers import NEGATION_PREFIX, normalize_predicate
from ..corpus.io.atomic_write import compute_checksum
from ..corpus.io.parquet_limits import check_parquet_size
from ..corpus.messages import Parameter
from ..lbd import concept_lookup
from ..lbd.future_links import FutureLinks
from ..lbd.graph_view import GraphView
from ..lbd.kernels.flags import KNOWN
from ..lbd.pair_keys import PairKeys, decode_pairs, encode_pairs, is_in_sorted
from ..lbd.snapshot.model import Snapshot
from .pair_scope import PairScope

log = logging.getLogger(__name__)

_PAIR_COLUMNS = {"a", "c"}


class ExternalGold(NamedTuple):
    """The pairs of an external gold standard.

    Attributes:
        a: The concept index of each pair's A; int64, shape (pair_count,). An index of `concept_count` or more stands
            for a concept that the evaluated graph lacks.
        c: The same for each pair's C.
        fingerprint: A digest of the source's content.
    """

    a: np.ndarray
    c: np.ndarray
    fingerprint: str

    def find_new_pairs(self, view: GraphView, scope: PairScope) -> tuple[PairKeys, int]:
        """Find the distinct pairs of usable concepts that are in `scope`, and are not known in `view`.

        Returns:
            The sorted keys of those whose concepts are both in the graph, and the number of all of them.
        """
        # Indices beyond the graph are clipped to the appended element, so absent concepts count as usable.
        usable_mask = np.append(view.usable_mask, True)
        pair_mask = (self.a != self.c) & usable_mask.take(self.a, mode="clip") & usable_mask.take(self.c, mode="clip")
        pair_mask &= scope.contains(self.a, self.c)
        a = self.a[pair_mask]
        c = self.c[pair_mask]
        keys = encode_pairs(a, c) if view.criteria.is_ordered else encode_pairs(np.minimum(a, c), np.maximum(a, c))
        keys = np.sort(pd.unique(keys))
        known_keys = np.sort(encode_pairs(*view.find_flagged_pairs(KNOWN)))
        new_keys = keys[~is_in_sorted(keys, known_keys)]
        in_graph_mask = np.maximum(*decode_pairs(new_keys)) < view.concept_count
        return new_keys[in_graph_mask], len(new_keys)


def read_workspace_gold(view: GraphView, other: Snapshot, until: date | None) -> ExternalGold:
    """Return the pairs that another workspace states from the cut-off of `view` on.

    Args:
        view: The evaluated graph. Its concepts are matched by id.
        other: The snapshot of the other workspace.
        until: The exclusive end of the period, or None for no end.

    Raises:
        InputError: No paper in `other` has a date.
    """
    if other.counts.undated == other.counts.papers:
        raise InputError(
            "No paper in the {external} workspace has a date. Load its dates, or give a table of pairs.",
            external=Parameter("external"),
        )
    a, c = decode_pairs(FutureLinks(GraphView(other, view.criteria), until).find_pairs(include_known=True))
    graph_ids = pd.Index(view.snapshot.concepts["id"].to_pandas())
    concept_indices = graph_ids.get_indexer(other.concepts["id"].to_pandas())
    placeholder_indices = view.concept_count + np.arange(len(concept_indices))
    concept_indices = np.where(concept_indices < 0, placeholder_indices, concept_indices)
    return ExternalGold(concept_indices[a], concept_indices[c], other.metadata.fingerprint)


def read_table_gold(view: GraphView, path: Path, until: date | None) -> ExternalGold:
    """Return the pairs in a table with the columns a and c, or subject and object.

    If the table has a column `date` or `predicate`, its rows are filtered as statements would be.

    Args:
        view: The evaluated graph. Its concepts are matched by id or name.
        path: A Parquet file, or delimited text in UTF-8.
        until: The exclusive end of the period in which dated rows count, or None for no end.

    Raises:
        InputError: The table is malformed, a name matches several concepts, or no name matches any.
    """
    rows = _read_pair_table(path)
    criteria = view.criteria
    if "predicate" in rows:
        predicates = rows["predicate"].fillna("").map(normalize_predicate)
        is_affirmed = ~predicates.str.startswith(NEGATION_PREFIX)
        rows = rows[is_affirmed & predicates.isin(criteria.hit_predicates or predicates)]
    if "date" in rows:
        assert criteria.before
        rows = _filter_by_period(rows, path, criteria.before, until or date.max)
    name_codes, names = pd.factorize(pd.concat([rows["a"], rows["c"]]))
    concept_indices = _resolve_concept_names(view, names.tolist(), path)[name_codes]
    return ExternalGold(concept_indices[: len(rows)], concept_indices[len(rows) :], compute_checksum(path))


def _filter_by_period(rows: pd.DataFrame, path: Path, cutoff: date, until: date) -> pd.DataFrame:
    """Return the rows whose `date` is a period that starts on or after `cutoff` and ends before `until`."""
    date_texts = rows["date"].dropna().unique().tolist()
    date_column = DateColumn(None, lambda: date_texts)
    try:
        periods = {text: date_column.parse_date(text) for text in date_texts}
    except AmbiguousDateError as error:
        raise InputError("{path}: {cause} Write the dates as 2013-06-15.", path=path, cause=error.args[0]) from None
    except ValueError as error:
        raise InputError("{path}, in the column date: {cause}", path=path, cause=str(error)) from None
    selected_texts = [
        text for text, (first_day, last_day) in periods.items() if first_day >= cutoff and last_day < until
    ]
    return rows[rows["date"].isin(selected_texts)]


def _resolve_concept_names(view: GraphView, names: list[str], path: Path) -> np.ndarray:
    """Return the int64 concept index of each name. Each unmatched name gets its own index beyond the graph."""
    matches = concept_lookup.match_concepts(view.snapshot.concepts, names)
    if names and not any(matches):
        raise InputError("{path} names no concept of this workspace. Its first is '{name}'.", path=path, name=names[0])
    concept_indices = []
    unmatched_names = []
    for position, (name, matching_indices) in enumerate(zip(names, matches, strict=True)):
        if len(matching_indices) > 1:
            raise InputError("{path}: '{name}' names several concepts. Use ids.", path=path, name=name)
        if matching_indices:
            concept_indices.append(matching_indices[0])
        else:
            concept_indices.append(view.concept_count + position)
            unmatched_names.append(name)
    if unmatched_names:
        log.warning(
            "Concepts of %s that the graph lacks: %s, such as '%s'.",
            path.name,
            len(unmatched_names),
            unmatched_names[0],
        )
    return np.array(concept_indices, np.int64)


def _read_pair_table(path: Path) -> pd.DataFrame:
    """Return the non-empty rows as stripped text, with lower-case column names that include `a` and `c`."""
    rows = _read_text_cells(path)
    rows = pd.DataFrame({str(name).strip().lower(): cells.str.strip() for name, cells in rows.items()})
    rows = rows.mask(rows == "").dropna(how="all")
    if not _PAIR_COLUMNS.issubset(rows.columns):
        rows = rows.rename(columns={"subject": "a", "object": "c"})
    if not _PAIR_COLUMNS.issubset(rows.columns):
        raise InputError(
            "{path} needs the columns a and c, or subject and object. It has: {columns}.",
            path=path,
            columns=", ".join(rows.columns),
        )
    if rows[["a", "c"]].isna().any(axis=None):
        raise InputError("{path}: a row has only one concept.", path=path)
    return rows


def _read_text_cells(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(
            "{external}: {path} is neither a workspace nor a file.", external=Parameter("external"), path=path
        )
    try:
        if path.suffix == ".parquet":
            check_parquet_size(str(path), path, pq.read_schema(path).names)
            return pd.read_parquet(path).astype("str")
        lines = pd.read_csv(
            path, sep=None, engine="python", header=None, dtype="str", na_filter=False, encoding="utf-8-sig"
        )
        return lines[1:].set_axis(lines.iloc[0], axis=1)
    except (ValueError, EOFError, csv.Error) as error:
        raise InputError(
            "{path} is not a table in UTF-8 with its header on the first line: {cause}", path=path, cause=str(error)
        ) from None
