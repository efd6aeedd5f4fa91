"""Time open discovery in both engines against a baseline query: one MATCH with NOT EXISTS.

    python benchmarks/engines.py WORKSPACE...

The question is the default one, ranked by ltc, since the baseline supports no other. The server and the Python process
are running already. The starts are the concepts with the 300th, the 3,000th and the 10,000th highest degree.
"""

import argparse

import numpy as np
from measuring import time_fastest_call

from semlbd.api import DatabaseError, Question, Workspace
from semlbd.api.query_context import QueryContext
from semlbd.database.connection import Connection
from semlbd.lbd.engines.cypher import CypherEngine
from semlbd.lbd.snapshot.triples import CsrLists

START_RANKS = (300, 3000, 10_000)
BASELINE_TIMEOUT_SECONDS = 120
WARM_UP_START_COUNT = 40
CANDIDATE_COUNT = 20

BASELINE_QUERY = """
    MATCH (a:Concept {{cui: $start}})-[first:{types}]-(b:Concept)-[second:{types}]-(c:Concept)
    WHERE NOT b.generic AND NOT c.generic AND a <> b AND b <> c AND a <> c
      AND ((startNode(first) = a OR type(first) IN $two_way) AND (startNode(second) = b OR type(second) IN $two_way)
        OR (endNode(first) = a OR type(first) IN $two_way) AND (endNode(second) = b OR type(second) IN $two_way))
      AND NOT EXISTS {{ (a)--(c) }}
    RETURN c.cui AS id, count(DISTINCT b) AS linking_terms ORDER BY linking_terms DESC, id LIMIT {limit}
"""


def run_baseline_query(connection: Connection, context: QueryContext, start_index: int) -> list[dict]:
    """Return the `id` and `linking_terms` of the top candidates for the concept at `start_index`.

    Raises:
        DatabaseError: The query failed, or exceeded BASELINE_TIMEOUT_SECONDS.
    """
    query = BASELINE_QUERY.format(types="|".join(context.criteria.predicates), limit=CANDIDATE_COUNT)
    start_id = context.take_column("id", [start_index])[0]
    return connection.read_with_timeout(
        BASELINE_TIMEOUT_SECONDS, query, start=start_id, two_way=context.criteria.symmetric_predicates
    )


def compare_engines(workspace: Workspace, connection: Connection, context: QueryContext, start_index: int) -> str:
    """Assert that both engines and the baseline agree on the concept at `start_index`, and return their times."""
    engine = CypherEngine(connection, context.snapshot)
    start_id = context.take_column("id", [start_index])[0]
    cypher_candidates, cypher_seconds = time_fastest_call(
        lambda: engine.discover(context.criteria, CsrLists.from_lists([[start_index]]), CANDIDATE_COUNT)
    )
    sparse_candidates, sparse_seconds = time_fastest_call(
        lambda: workspace.discover(start_id, context.question, top=CANDIDATE_COUNT)
    )
    assert sparse_candidates["id"].tolist() == context.take_column("id", cypher_candidates.c).tolist()
    assert sparse_candidates["linking_terms"].tolist() == cypher_candidates.linking_terms.tolist()
    try:
        baseline_rows, baseline_seconds = time_fastest_call(
            lambda: run_baseline_query(connection, context, start_index)
        )
    except DatabaseError:
        baseline_seconds = BASELINE_TIMEOUT_SECONDS
        baseline_time = f"over {baseline_seconds} s"
    else:
        assert baseline_rows == sparse_candidates[["id", "linking_terms"]].to_dict("records")
        baseline_time = f"{baseline_seconds:.3g} s"
    _, default_ranker_seconds = time_fastest_call(lambda: workspace.discover(start_id, engine="cypher", timeout=0))
    return (
        f"baseline {baseline_time}; "
        f"our query {cypher_seconds:.3g} s ({baseline_seconds / cypher_seconds:.1f} times); "
        f"sparse {sparse_seconds:.3g} s ({baseline_seconds / sparse_seconds:.0f} times); "
        f"Cypher with the default ranker {default_ranker_seconds:.3g} s"
    )


def warm_up_server(connection: Connection, context: QueryContext, start_indices: np.ndarray) -> None:
    """Run both queries from each concept in `start_indices`, so that the JVM compiles their hot paths."""
    engine = CypherEngine(connection, context.snapshot)
    engine.discover(context.criteria, CsrLists.from_singletons(start_indices), CANDIDATE_COUNT)
    for start_index in start_indices:
        run_baseline_query(connection, context, start_index)


def benchmark_workspace(workspace: Workspace) -> None:
    """Print the times for each of START_RANKS that `workspace` has enough linked concepts for."""
    context = workspace._create_context(Question(ranker="ltc"))
    degree = context.view.degree
    print(f"{workspace.path}: {workspace.status().triples:,} triples, {degree.sum() // 2:,} linked pairs", flush=True)
    indices_by_degree = np.argsort(-degree, kind="stable")[: np.count_nonzero(degree)]
    linked_count = len(indices_by_degree)
    with context.services.provider.connect() as connection:
        warm_up_server(connection, context, indices_by_degree[linked_count // 10 :][:WARM_UP_START_COUNT])
        for rank in START_RANKS:
            if rank < linked_count:
                start_index = indices_by_degree[rank - 1]
                comparison = compare_engines(workspace, connection, context, start_index)
                print(f"  {degree[start_index]:,} neighbours: {comparison}", flush=True)


def main() -> None:
    """Benchmark each workspace on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", nargs="+")
    for workspace_path in parser.parse_args().workspaces:
        with Workspace(workspace_path) as workspace:
            benchmark_workspace(workspace)


if __name__ == "__main__":
    main()
