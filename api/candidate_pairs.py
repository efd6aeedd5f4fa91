"""List, count or write the candidate pairs of the whole graph."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..lbd import candidate_pairs
from ..lbd.dictionary_arrays import build_dictionary_array, decode_dictionary_columns
from ..lbd.engines.sparse import find_candidates
from ..lbd.graph_view import GraphView
from ..lbd.pair_keys import PairKeys, encode_pairs, is_in_sorted
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists
from .leak_notices import mark_frame
from .query_context import QueryContext
from .table_writer import write_table
lazy from ..lbd.pair_sort import iterate_sorted_pairs

_PROBED_START_COUNT = 256


def list_top_pairs(context: QueryContext, top: int) -> pd.DataFrame:
    """Return the best `top` candidate pairs, or all if `top` is 0."""
    pairs = candidate_pairs.find_top_pairs(context.view, top)
    if not len(pairs.a):
        report_no_pairs(context)
    frame = decode_dictionary_columns(_build_pair_table(context, pairs)).to_pandas()
    return mark_frame(frame, context.leak)


def count_candidate_pairs(context: QueryContext) -> int:
    """Return the number of candidate pairs for the question of `context`."""
    pair_count = candidate_pairs.count_pairs(context.view)
    if not pair_count:
        report_no_pairs(context)
    return pair_count


def write_candidate_pairs(context: QueryContext, path: Path, top: int, excluded_pairs: PairKeys | None = None) -> int:
    """Write candidate pairs, best first, and return the number of rows written.

    Args:
        context: The question.
        path: The .csv or .parquet file to create.
        top: The maximum number of pairs, or 0 for all.
        excluded_pairs: The sorted keys of pairs to omit. If it is passed, an empty result is not reported.
    """
    if top:
        blocks = [candidate_pairs.find_top_pairs(context.view, top)]
    else:
        blocks = iterate_sorted_pairs(context.view, context.services.directory)
    if excluded_pairs is not None:
        blocks = (block.take(~is_in_sorted(encode_pairs(block.a, block.c), excluded_pairs)) for block in blocks)
    tables = (_build_pair_table(context, block) for block in blocks)
    row_count = write_table(path, _build_pair_table(context, Candidates.concatenate([])), tables, context.leak)
    if not row_count and excluded_pairs is None:
        report_no_pairs(context)
    return row_count


def report_no_pairs(context: QueryContext) -> None:
    """Log which filters of `context` removed every candidate pair."""

    def has_pairs(view: GraphView) -> bool:
        if view.criteria.hops <= context.criteria.hops:
            return candidate_pairs.count_pairs(view) > 0
        # A count within three hops walks from every concept, which is too slow for a question of two hops.
        starts = CsrLists.from_singletons(np.argsort(-view.degree)[:_PROBED_START_COUNT])
        return len(find_candidates(view, starts, 1).c) > 0

    context.report_empty_result("pairs", has_pairs)


def _build_pair_table(context: QueryContext, pairs: Candidates) -> pa.Table:
    concepts = context.snapshot.concepts
    table = pa.table(
        {
            "a": build_dictionary_array(concepts["id"], pairs.a),
            "c": build_dictionary_array(concepts["id"], pairs.c),
            "score": pairs.score,
            "a_name": build_dictionary_array(concepts["name"], pairs.a),
            "c_name": build_dictionary_array(concepts["name"], pairs.c),
            "linking_terms": pairs.linking_terms,
        }
    )
    if context.criteria.hops == 2:
        return table
    return table.append_column("hops", pa.array(pairs.compute_hops(context.criteria.hops)))
