"""Time the top 100 of many starts by `hybrid` against other libraries' three matrix products.

    python benchmarks/three_hops.py 200000 2000000    # synthetic graphs with these link counts
    python benchmarks/three_hops.py WORKSPACE...      # also times the default `discover`

Each library starts from its own in-memory form of the weighted links, in float64, and uses all cores. It computes the
flows F2 and F3 of each start, and selects the best unknown concepts by F2 + F3; those results are compared. semlbd's
time is that of the whole ranker, which also counts linking terms and applies its factors.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from graphblas_product import import_weights, initialize_graphblas, multiply_by_dense
from libraries import build_flag_matrix, open_view
from measuring import time_fastest_call
from scipy.sparse import csr_array, csr_matrix, diags_array, eye_array, hstack, vstack
from sparse_dot_topn import sp_matmul_topn

from semlbd.api import Question, Workspace
from semlbd.lbd.engines import sparse
from semlbd.lbd.graph_view import GraphView
from semlbd.lbd.kernels.flags import KNOWN
from semlbd.lbd.kernels.parallel import get_thread_count
from semlbd.lbd.snapshot.triples import CsrLists
from semlbd.lbd.walk_search import iterate_walk_candidates
from semlbd.lbd.walks import gather_weighted_links

START_COUNT = 1000
CANDIDATE_COUNT = 100
BLOCK_SIZE = 32
DISCOVER_START_COUNT = 20
EXCLUSION_PENALTY = -1e9


class ProductInputs:
    """The matrices from which each library starts.

    Attributes:
        weights: W, with shape (concepts, concepts).
        transitions: W with each row divided by its sum.
        reverse_transitions: The transpose of `transitions`.
        excluded: The known pairs and the diagonal.
    """

    def __init__(self, view: GraphView) -> None:
        """Take the links of `view`."""
        links = gather_weighted_links(view)
        self.weights = csr_array((links.weights, links.neighbours.copy(), links.indptr.astype(np.int32)))
        self.weights.resize(view.concept_count, view.concept_count)
        self.transitions = csr_array(diags_array(view.weights.inverse_activity) @ self.weights)
        self.reverse_transitions = csr_array(self.transitions.T)
        self.excluded = csr_array(build_flag_matrix(view, KNOWN) + eye_array(view.concept_count, dtype=bool))


def rank_with_dense_product(
    inputs: ProductInputs, starts: np.ndarray, multiply: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return the best scores of one block of `starts`. `multiply` follows a hop from flows (concepts, starts)."""
    two_hop = (inputs.weights[starts] @ inputs.transitions).toarray()
    two_hop[np.arange(len(starts)), starts] = 0
    scores = two_hop + multiply(np.ascontiguousarray(two_hop.T)).T
    scores[inputs.excluded[starts].nonzero()] = 0
    return -np.sort(np.partition(-scores, CANDIDATE_COUNT)[:, :CANDIDATE_COUNT])


def rank_in_blocks(starts: np.ndarray, rank_block: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Return the rows of `rank_block` for all `starts`, with a block on each thread at a time."""
    with ThreadPoolExecutor(get_thread_count()) as executor:
        return np.concatenate(list(executor.map(rank_block, np.array_split(starts, -(-len(starts) // BLOCK_SIZE)))))


def create_library_rankers(inputs: ProductInputs) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    """Return, by library, a function from a block of starts to their best scores, with shape (starts, top)."""
    graphblas_transitions = import_weights(inputs.reverse_transitions)
    identity = eye_array(inputs.weights.shape[0], format="csr")
    stacked_transitions = csr_matrix(vstack([inputs.transitions, identity]))

    def rank_with_sparse_dot_topn(starts: np.ndarray) -> np.ndarray:
        two_hop = inputs.weights[starts] @ inputs.transitions
        two_hop -= two_hop.multiply(identity[starts])
        left = csr_matrix(hstack([two_hop, two_hop + inputs.excluded[starts] * EXCLUSION_PENALTY]))
        product = sp_matmul_topn(left, stacked_transitions, CANDIDATE_COUNT, threshold=0, sort=True)
        scores = np.zeros((len(starts), CANDIDATE_COUNT))
        scores[np.arange(CANDIDATE_COUNT) < np.diff(product.indptr)[:, None]] = product.data
        return scores

    return {
        "scipy": lambda starts: rank_with_dense_product(inputs, starts, inputs.reverse_transitions.__matmul__),
        "GraphBLAS": lambda starts: rank_with_dense_product(
            inputs, starts, lambda flows: multiply_by_dense(graphblas_transitions, flows)
        ),
        "sparse_dot_topn": rank_with_sparse_dot_topn,
    }


def compare_libraries(view: GraphView) -> None:
    """Print the time of the top candidates of START_COUNT starts of `view`, by semlbd and by each library."""
    starts = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(view.degree))[:START_COUNT])
    start_lists = CsrLists.from_singletons(starts)
    expected_scores = np.zeros((len(starts), CANDIDATE_COUNT))
    for block in iterate_walk_candidates(
        view, start_lists, CANDIDATE_COUNT, lambda walk: walk.two_hop + walk.three_hop
    ):
        expected_scores[block.a, block.compute_ranks()] = block.score
    _, semlbd_seconds = time_fastest_call(lambda: sparse.find_candidates(view, start_lists, CANDIDATE_COUNT))
    print(f"  top {CANDIDATE_COUNT} of {len(starts):,} starts in {semlbd_seconds:.3g} s", flush=True)
    for library, rank_block in create_library_rankers(ProductInputs(view)).items():
        scores, seconds = time_fastest_call(lambda rank_block=rank_block: rank_in_blocks(starts, rank_block))
        assert np.allclose(scores, expected_scores, atol=1e-8), f"{library} returns different scores"
        print(f"  {library} {seconds:.3g} s ({seconds / semlbd_seconds:.1f} times)", flush=True)


def time_default_discover(workspace: Workspace, view: GraphView) -> None:
    """Print the times of the default list and first screen in `workspace`, for starts drawn by their degree."""
    starts = np.random.default_rng(0).choice(
        view.concept_count, DISCOVER_START_COUNT, p=view.degree / view.degree.sum()
    )
    ids = view.snapshot.concepts["id"].take(starts).to_pylist()
    for name, run_query in [("discover", workspace.discover), ("overview", workspace.overview)]:
        durations = []
        for start_id in [ids[0], *ids]:
            start_time = time.perf_counter()
            run_query(start_id)
            durations.append(time.perf_counter() - start_time)
        first, *later = durations
        print(f"  {name}: first call {first:.2f} s, then median {np.median(later):.2f} s, at most {max(later):.2f} s")


def main() -> None:
    """Benchmark each graph on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="+", help="workspaces, or link counts of synthetic graphs")
    # The blocks run on a pool of threads, so each call has one.
    initialize_graphblas(1)
    for graph in parser.parse_args().graphs:
        with open_view(graph, Question()) as view:
            if not graph.isdigit():
                time_default_discover(Workspace(graph), view)
            compare_libraries(view)


if __name__ == "__main__":
    main()
