"""Time the count of all candidate pairs, and the top 100 of many starts, against other libraries.

    python benchmarks/libraries.py 200000 2000000 18000000    # synthetic graphs with these link counts
    python benchmarks/libraries.py WORKSPACE...

Each library starts from its own in-memory form of the graph, and may use all cores. The default is `--direction
either`, for which one matrix product is the whole result; `--direction stated` is the other. Results are compared.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pyarrow as pa
from graphblas_product import count_with_graphblas, import_matrix, initialize_graphblas
from measuring import time_fastest_call
from scipy.sparse import coo_array, csr_array, csr_matrix, eye_array, hstack, vstack
from sparse_dot_topn import sp_matmul_topn

from semlbd.api import Question
from semlbd.corpus.hidden_items import HiddenItems
from semlbd.corpus.revision_metadata import RevisionMetadata
from semlbd.lbd import candidate_pairs
from semlbd.lbd.engines import sparse
from semlbd.lbd.graph_view import GraphView
from semlbd.lbd.kernels.flags import KNOWN, LINK
from semlbd.lbd.kernels.parallel import get_thread_count
from semlbd.lbd.resolved_question import resolve_question
from semlbd.lbd.snapshot.hierarchy import Ancestors
from semlbd.lbd.snapshot.model import Snapshot
from semlbd.lbd.snapshot.serialization import read_snapshot, write_snapshot
from semlbd.lbd.snapshot.triples import CsrLists, Statements, Triples

ENTRIES_PER_BLOCK = 60_000_000
# A library is skipped for a graph with this many blocks or more.
SCIPY_BLOCK_LIMIT = 100
NETWORKX_BLOCK_LIMIT = 4
START_COUNT = 5000
CANDIDATE_COUNT = 100
RANK_OFFSET = 30
EXCLUSION_PENALTY = -(2**30)


def write_synthetic_snapshot(link_count: int, snapshot_path: Path) -> None:
    """Write a random graph with `link_count` links to `snapshot_path`.

    It has as many concepts as `sample` generates at this size. Each endpoint is drawn with a probability about
    proportional to 1 / (rank + RANK_OFFSET).
    """
    generator = np.random.default_rng(11)
    concept_count = int(340_000 * (link_count / 18e6) ** 0.65)
    concept_by_rank = generator.permutation(concept_count)
    # Twice as many are drawn, since loops and duplicates are dropped.
    quantiles = generator.random((2, 2 * link_count))
    ranks = (RANK_OFFSET * ((1 + concept_count / RANK_OFFSET) ** quantiles - 1)).astype(int)
    endpoints = concept_by_rank[ranks]
    pair_keys = endpoints.min(axis=0) * concept_count + endpoints.max(axis=0)
    pair_keys = np.sort(pair_keys[endpoints[0] != endpoints[1]])
    distinct_keys = pair_keys[np.diff(pair_keys, prepend=-1) > 0]
    link_keys = generator.permutation(distinct_keys)[:link_count]
    subjects, objects = generator.permuted(np.divmod(link_keys, concept_count), axis=0).astype(np.int32)

    statements = Statements(*(np.zeros(link_count, dtype) for dtype in (np.int32, np.int32, np.int8, bool, np.int32)))
    triples = Triples(subjects, np.zeros(link_count, np.int32), objects, np.ones(link_count, np.int32), statements)
    ids = [f"{index:07}" for index in range(concept_count)]
    concepts = pa.table(
        {"id": ids, "types": pa.nulls(concept_count, pa.list_(pa.string())), "generic": np.zeros(concept_count, bool)}
    )
    ancestors = Ancestors(*np.zeros((3, 0), np.int32))
    write_snapshot(Snapshot.build(RevisionMetadata(), concepts, ["AFFECTS"], triples, ancestors), snapshot_path)


def build_flag_matrix(view: GraphView, flag: int) -> csr_array:
    """Return a boolean matrix of shape (concepts, concepts) with the pairs of `view` that have `flag`."""
    rows, columns = view.find_flagged_pairs(flag)
    shape = (view.concept_count, view.concept_count)
    return coo_array((np.ones(len(rows), bool), (rows, columns)), shape=shape).tocsr()


def split_row_blocks(links: csr_array) -> list[range]:
    """Split the rows into ranges, each of which has at most about ENTRIES_PER_BLOCK entries in `links @ links`."""
    row_count = links.shape[0]
    path_counts = links @ np.diff(links.indptr).astype(np.int64)
    block_numbers = np.cumsum(np.minimum(path_counts, row_count)) // ENTRIES_PER_BLOCK
    boundaries = [0, *np.flatnonzero(np.diff(block_numbers)) + 1, row_count]
    return [range(start, stop) for start, stop in pairwise(boundaries)]


def count_with_scipy(links: csr_array, excluded: csr_array, is_symmetric: bool) -> int:
    """Count the entries of `links @ links` outside `excluded` in row blocks, as unordered pairs if `is_symmetric`."""
    entry_count = 0
    for rows in split_row_blocks(links):
        product = links[rows.start : rows.stop] @ links
        entry_count += product.nnz - int(product.multiply(excluded[rows.start : rows.stop]).count_nonzero())
    return entry_count // 2 if is_symmetric else entry_count


def count_with_networkx(graph: nx.DiGraph, excluded: csr_array, is_symmetric: bool) -> int:
    """Count as `count_with_scipy` does, but square the adjacency matrix of `graph` in one step, as in Preiss (2023)."""
    adjacency = nx.to_scipy_sparse_array(graph)
    product = adjacency @ adjacency
    entry_count = product.nnz - int(product.multiply(excluded).count_nonzero())
    return entry_count // 2 if is_symmetric else entry_count


def compare_pair_counts(view: GraphView, links: csr_array, excluded: csr_array) -> str:
    """Assert that each library counts as many pairs from `links` and `excluded` as `view` has, and return the times."""
    is_symmetric = not view.criteria.is_ordered
    row_blocks = split_row_blocks(links)
    graphblas_links = import_matrix(links)
    graphblas_excluded = import_matrix(excluded)
    counters = {
        "GraphBLAS": lambda: count_with_graphblas(graphblas_links, graphblas_excluded, row_blocks, is_symmetric)
    }
    if len(row_blocks) < SCIPY_BLOCK_LIMIT:
        counters["scipy"] = lambda: count_with_scipy(links, excluded, is_symmetric)
    if len(row_blocks) < NETWORKX_BLOCK_LIMIT:
        graph = nx.from_scipy_sparse_array(links.astype(np.int32), create_using=nx.DiGraph)
        counters["networkx"] = lambda: count_with_networkx(graph, excluded, is_symmetric)
    expected_count, semlbd_seconds = time_fastest_call(lambda: candidate_pairs.count_pairs(view))
    results = [f"{expected_count:,} pairs in {semlbd_seconds:.3g} s"]
    for library, count_pairs in counters.items():
        pair_count, seconds = time_fastest_call(count_pairs)
        assert pair_count == expected_count, f"{library} counts {pair_count:,} pairs, expected {expected_count:,}"
        results.append(f"{library} {seconds:.3g} s ({seconds / semlbd_seconds:.1f} times)")
    return "; ".join(results)


def compare_top_candidates(view: GraphView, links: csr_array, excluded: csr_array) -> str:
    """Assert that sparse_dot_topn finds the top scores of `view` from `links` and `excluded`, and return the times."""
    starts = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(view.degree))[:START_COUNT])
    # The extra blocks add EXCLUSION_PENALTY to each excluded pair within the product, so the threshold drops it.
    identity = eye_array(view.concept_count, format="csr")
    left = csr_matrix(hstack([links[starts], identity[starts]]), dtype=np.int32)
    right = csr_matrix(vstack([links, excluded * EXCLUSION_PENALTY]), dtype=np.int32)
    product, library_seconds = time_fastest_call(
        lambda: sp_matmul_topn(left, right, CANDIDATE_COUNT, threshold=0, sort=True, n_threads=get_thread_count())
    )
    candidates, semlbd_seconds = time_fastest_call(
        lambda: sparse.find_candidates(view, CsrLists.from_singletons(starts), CANDIDATE_COUNT)
    )
    assert np.array_equal(candidates.linking_terms, product.data), "sparse_dot_topn returns different scores"
    return (
        f"top {CANDIDATE_COUNT} of {len(starts):,} starts in {semlbd_seconds:.3g} s; "
        f"sparse_dot_topn {library_seconds:.3g} s ({library_seconds / semlbd_seconds:.1f} times)"
    )


COMPARISONS = {"count": compare_pair_counts, "top": compare_top_candidates}


@contextmanager
def open_view(graph: str, question: Question) -> Iterator[GraphView]:
    """Print the size of `graph`, which is a workspace or a synthetic link count, and yield its view for `question`."""
    with TemporaryDirectory() as temporary_directory:
        if graph.isdigit():
            snapshot_path = Path(temporary_directory, "snapshot")
            write_synthetic_snapshot(int(graph), snapshot_path)
        else:
            snapshot_path = next(Path(graph, "snapshots").iterdir())
        snapshot = read_snapshot(snapshot_path)
        assert snapshot, f"{snapshot_path} is not a readable snapshot"
        view = GraphView(snapshot, resolve_question(question, snapshot, HiddenItems()))
        print(f"{graph}: {view.degree.sum() // 2:,} linked pairs of {view.concept_count:,} concepts", flush=True)
        yield view


def run_comparisons(view: GraphView, comparison_names: list[str]) -> None:
    """Print the COMPARISONS in `comparison_names` on `view`."""
    links = build_flag_matrix(view, LINK)
    excluded = build_flag_matrix(view, KNOWN) + eye_array(view.concept_count, dtype=bool)
    for name in comparison_names:
        print(f"  {COMPARISONS[name](view, links, excluded)}", flush=True)


def main() -> None:
    """Benchmark each graph on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="+", help="workspaces, or link counts of synthetic graphs")
    parser.add_argument("--direction", default="either", choices=["either", "stated"])
    parser.add_argument("--only", choices=list(COMPARISONS), help="run only this comparison")
    arguments = parser.parse_args()
    question = Question(direction=arguments.direction, ranker="ltc")
    comparison_names = [arguments.only] if arguments.only else list(COMPARISONS)
    initialize_graphblas(get_thread_count())
    for graph in arguments.graphs:
        with open_view(graph, question) as view:
            run_comparisons(view, comparison_names)


if __name__ == "__main__":
    main()
