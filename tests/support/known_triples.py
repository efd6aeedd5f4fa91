"""Helpers for the tests of known triples in Neo4j."""

import re

from semlbd.lbd.snapshot.serialization import read_snapshot
from support.environment import PROJECT_ROOT
from support.graph import clear_graph
from support.user_data import dump_graph


def write_retractions(path, papers):
    """Write to `path` a synthetic MEDLINE record that marks each of `papers` as retracted. Return `path`."""
    records = [f"PMID- {paper}\nTI  - Synthetic record.\nPT  - Retracted Publication\n" for paper in papers]
    path.write_text("\n".join(records), encoding="utf-8")
    return path


def read_snapshot_known_triples(workspace):
    """Return the (subject id, predicate, object id, not_before) of each known triple in the snapshot of `workspace`."""
    (snapshot_directory,) = (workspace.path / "snapshots").iterdir()
    snapshot = read_snapshot(snapshot_directory)
    ids = snapshot.concepts["id"].to_pylist()
    return [
        (ids[subject], snapshot.known_predicates[predicate], ids[object_], not_before)
        for subject, predicate, object_, not_before in zip(*snapshot.known_triples, strict=True)
    ]


def read_novelty_recipe(start):
    """Return the manual's query for pairs that are not yet known, with the concept `start` in its first line."""
    manual = (PROJECT_ROOT / "docs/neo4j.md").read_text(encoding="utf-8")
    (recipe,) = [query for query in re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL) if "SemlbdKnown" in query]
    return f"MATCH (a:Concept {{name: '{start}'}})\n" + recipe.partition("\n")[2]


def assert_graph_equals_full_publication(workspace, address):
    """Check that the graph at `address` is unchanged by clearing it and publishing all of `workspace` again."""
    patched_graph = dump_graph(address)
    clear_graph(address)
    workspace.db.rebuild()
    assert dump_graph(address) == patched_graph
