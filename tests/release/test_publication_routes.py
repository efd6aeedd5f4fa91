"""The bulk importer and Bolt publish the same graph."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from semlbd.api import DatabaseError, Question, Workspace
from semlbd.corpus import revision_builder
from semlbd.lbd.snapshot.serialization import read_snapshot
from support.corpus import toggle_files
from support.factories import write_rows
from support.graph import get_address, read_graph_content, run_cypher
from support.random_data import generate_rows, write_overlapping_files


def read_snapshot_content(workspace):
    """Return the snapshot's statements by triple, and its concepts, in a form that does not depend on numbering."""
    snapshot = read_snapshot(next((workspace.path / "snapshots").iterdir()))
    triples = snapshot.triples
    indptr = snapshot.index.triple_indptr
    keys = [*zip(triples.subject, np.take(snapshot.predicates, triples.predicate), triples.object, strict=True)]
    # The builder and the export number papers differently, so a paper is identified by its triples.
    triples_by_paper = pd.Series(keys).repeat(triples.support).groupby(triples.statements.paper)
    papers = triples_by_paper.transform(lambda paper_triples: str(sorted(paper_triples)))
    columns = vars(triples.statements) | {"paper": papers.to_numpy()}
    content_by_triple = {
        key: (
            [days[index] for days in snapshot.first_dates],
            [column[indptr[index] : indptr[index + 1]].tolist() for column in columns.values()],
        )
        for index, key in enumerate(keys)
    }
    graph_columns = [name for name in snapshot.concepts.column_names if name not in {"synonyms", "aliases"}]
    return content_by_triple, snapshot.concepts.select(graph_columns).to_pylist()


def test_patched_imported_and_exported_graphs_are_equal(external_workspace, neo4j_address, tmp_path, monkeypatch):
    monkeypatch.setattr(revision_builder, "_MAX_INCREMENTAL_FRACTION", 10)
    monkeypatch.setattr("semlbd.loader.publish.bolt_writer.STATEMENT_BATCH_SIZE", 3)
    monkeypatch.setattr("semlbd.corpus.statement_batches.STATEMENT_BATCH_SIZE", 4)
    random = Random(0)
    loaded_paths = toggle_files(
        external_workspace,
        write_overlapping_files(tmp_path, random),
        [*random.sample(range(5), 5), *random.sample(range(5), 2)],
    )
    imported = Workspace(tmp_path / "imported")
    remote_only = Workspace(tmp_path / "remote", neo4j_address)
    imported.load(*loaded_paths)
    try:
        assert read_graph_content(get_address(imported.db.start())) == read_graph_content(neo4j_address)
    finally:
        imported.db.stop()
    remote_only.status()
    assert (
        read_snapshot_content(external_workspace)
        == read_snapshot_content(imported)
        == read_snapshot_content(remote_only)
    )


def test_running_managed_server_is_patched_and_stays_read_only(external_workspace, neo4j_address, tmp_path, caplog):
    caplog.set_level("INFO", "semlbd")
    first_path, second_path = (write_rows(tmp_path / f"{seed}.csv", generate_rows(Random(seed))) for seed in (1, 2))
    managed = Workspace(tmp_path / "é, [odd]* name")
    try:
        managed.load(first_path)
        assert "Importing" in caplog.text
        external_workspace.load(first_path)
        address = get_address(managed.db.start())
        assert read_graph_content(address) == read_graph_content(neo4j_address)

        caplog.clear()
        managed.load(second_path)
        assert "Importing" not in caplog.text
        external_workspace.load(second_path)
        external_workspace.db.rebuild()
        assert read_graph_content(address) == read_graph_content(neo4j_address)
        assert managed.check(Question(predicates="all"), sample=0).mismatches == 0
        with pytest.raises(DatabaseError, match="read"):
            run_cypher(address, "CREATE (:Note)")
        with pytest.raises(DatabaseError, match="the right to write"):
            Workspace(managed.path, address).unload(second_path)
        assert len(managed.status().files) == 2
    finally:
        managed.db.stop()
