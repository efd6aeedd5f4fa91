"""An external sort of candidate pairs, for results that do not fit in memory."""

import logging
from collections.abc import Iterator

import pyarrow as pa

from ..corpus.progress import report_progress
from ..corpus.tables import open_database
from ..corpus.workspace_directory import WorkspaceDirectory
from .candidate_pairs import iterate_pairs_from_each_end
from .graph_view import GraphView
from .results import Candidates

log = logging.getLogger(__name__)

_PAIR_BATCH_SIZE = 1_000_000
_DISTINCT_PAIRS_SQL = "SELECT a, c, max(score) AS score, max(linking_terms) FROM pairs GROUP BY a, c"


def iterate_sorted_pairs(view: GraphView, directory: WorkspaceDirectory) -> Iterator[Candidates]:
    """Yield all candidate pairs of `view` in blocks, by descending score, then by `a` and `c`.

    DuckDB sorts them, and spills to the workspace `directory`.
    """
    with open_database(directory) as db:
        db.execute("CREATE TABLE pairs (a INTEGER, c INTEGER, score DOUBLE, linking_terms INTEGER)")
        pair_count = 0
        for block in iterate_pairs_from_each_end(view):
            db.from_arrow(pa.table(block._asdict())).insert_into("pairs")
            pair_count += len(block.a)
            report_progress(log, "Finding pairs", pair_count, unit="pairs")
        distinct_pairs = _DISTINCT_PAIRS_SQL if view.criteria.needs_walk else "FROM pairs"
        for batch in db.sql(f"{distinct_pairs} ORDER BY score DESC, a, c").to_arrow_reader(_PAIR_BATCH_SIZE):
            yield Candidates(*(column.to_numpy() for column in batch.columns))
