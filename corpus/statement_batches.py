"""Read a revision's sorted statements in batches that never split a triple."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from .manifest import Manifest
from .tables import get_revision_parts
from .workspace_directory import WorkspaceDirectory

STATEMENT_BATCH_SIZE = 1_000_000
_TRIPLE_COLUMNS = ["subject", "object", "predicate"]


class TripleBatch(NamedTuple):
    """All statements of some triples, sorted by triple."""

    statements: pa.RecordBatch
    offsets: NDArray[np.int64]
    """(triples,): the index of each triple's first statement."""

    @property
    def support(self) -> NDArray[np.int32]:
        """(triples,): the number of statements of each triple."""
        return np.diff(self.offsets, append=len(self.statements)).astype(np.int32)

    def get_first_values(self, column: str) -> pa.Array:
        """Return the value of `column` in each triple's first statement."""
        return self.statements[column].take(self.offsets)

    def get_integer_column(self, column: str, missing: int) -> np.ndarray:
        """Return `column` as int32, with shape (statements,). Dates become days from 1970, and nulls `missing`."""
        return self.statements[column].cast(pa.int32()).fill_null(missing).to_numpy()


def read_statement_batches(
    directory: WorkspaceDirectory, manifest: Manifest, columns: Sequence[str]
) -> Iterator[pa.RecordBatch]:
    """Yield the statements of `manifest` in `directory`, in stored order, with their triple and the given `columns`."""
    for path in get_revision_parts(directory, manifest).list_paths("statements"):
        yield from pq.ParquetFile(path).iter_batches(STATEMENT_BATCH_SIZE, columns=[*_TRIPLE_COLUMNS, *columns])


def group_by_triple(statements: Iterable[pa.RecordBatch]) -> Iterator[TripleBatch]:
    """Regroup batches of sorted `statements`, so that each ends where a triple does."""
    last_triple = None
    for batch in filter(len, statements):
        batch = pa.concat_batches([last_triple, batch]) if last_triple else batch
        column_changes = (pc.not_equal(batch[name][1:], batch[name][:-1]).to_numpy(False) for name in _TRIPLE_COLUMNS)
        offsets = np.flatnonzero(np.concatenate([[True], np.logical_or.reduce([*column_changes])]))
        if len(offsets) > 1:
            yield TripleBatch(batch[: offsets[-1]], offsets[:-1])
        last_triple = batch[offsets[-1] :]
    if last_triple:
        yield TripleBatch(last_triple, np.zeros(1, np.int64))
