"""Export of the links as KGX's edge and node files, and loading them again."""

import csv

import pandas as pd
import pytest

from semlbd.api import InputError, Question, Workspace
from semlbd.corpus import statement_batches
from support.factories import write_rows

ODD_ID = 'semlbd:=a|b\t"c" 100%+é'
COLUMNS = ("paper", "date", "subject", "predicate", "object", "subject_name", "subject_type")
ROWS = [
    ("101", 2001, "D001241", "TREATS", "C0018681", "Aspirin", "phsu;orch"),
    ("PMC7", 2002, "D001241", "TREATS", "C0018681", "Aspirin", "phsu;orch"),
    ("10.1000/a(b)", 2003, "D001241", "TREATS", "C0018681", "Aspirin", "phsu;orch"),
    ("lab report 1", 2004, "D001241", "TREATS", "C0018681", "Aspirin", "phsu;orch"),
    ("109", 2009, "D001241", "TREATS", "C0018681", "Aspirin", "phsu;orch"),
    ("102", 2001, "D001241", "decreases^expression", "NCBIGene:5742", "Aspirin", "phsu;orch"),
    ("103", 2001, "rs671", "Association", "C0018681", '"Flush" variant', "nusq"),
    ("104", 2001, ODD_ID, "my relation", "CVCL_0030", "=1+1", "my type"),
    ("105", 2001, "NCBIGene:5742", "biolink:affects^increased", "MONDO:0005002", "PTGS1|COX1", "gngm"),
    (None, 2001, "NCBIGene:5742", "INHIBITS", "rs671", "PTGS1|COX1", "gngm"),
    ("106", 2001, "D001241", "NEG_CAUSES", "C0018681", "Aspirin", "phsu;orch"),
    ("107", 2010, "D001241", "CAUSES", "later", "Aspirin", "phsu;orch"),
]


@pytest.fixture
def source_file(workspace, tmp_path):
    (tmp_path / "data").mkdir()
    path = write_rows(tmp_path / "data/rows.csv", [dict(zip(COLUMNS, row, strict=True)) for row in ROWS])
    workspace.load(path)
    return path


def read_tsv(path):
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)


def test_export_has_biolink_terms_and_only_papers_before_date(workspace, source_file, tmp_path, monkeypatch):
    monkeypatch.setattr(statement_batches, "STATEMENT_BATCH_SIZE", 3)
    result = workspace.export(tmp_path / "kg_edges.tsv", Question(before=2005))
    assert result == {"links": 6, "concepts": 7, "node_file": str(tmp_path / "kg_nodes.tsv")}

    edges = read_tsv(tmp_path / "kg_edges.tsv").set_index("original_predicate")
    columns = ["subject", "predicate", "object", "object_aspect_qualifier", "object_direction_qualifier"]
    odd_curie = "semlbd:semlbd%3A%3Da%7Cb%09%22c%22%20100%25%2B%C3%A9"
    assert {name: " ".join(row).strip() for name, row in edges[columns].iterrows()} == {
        "SEMMEDDB:TREATS": "MESH:D001241 biolink:treats_or_applied_or_studied_to_treat UMLS:C0018681",
        "SEMMEDDB:INHIBITS": "NCBIGene:5742 biolink:affects DBSNP:rs671 activity_or_abundance decreased",
        "semlbd:decreases%5Eexpression": "MESH:D001241 biolink:affects NCBIGene:5742 expression decreased",
        "semlbd:Association": "DBSNP:rs671 biolink:associated_with UMLS:C0018681",
        "semlbd:my%20relation": f"{odd_curie} biolink:related_to Cellosaurus:CVCL_0030",
        "semlbd:biolink%3Aaffects%5Eincreased": "NCBIGene:5742 biolink:affects MONDO:0005002  increased",
    }
    evidence = edges.loc[["SEMMEDDB:TREATS", "SEMMEDDB:INHIBITS"], ["publications", "evidence_count"]]
    assert evidence.to_numpy().tolist() == [
        ["PMID:101|PMC:7|doi:10.1000/a%28b%29|semlbd:lab%20report%201", "4"],
        ["", "1"],
    ]
    assert edges["id"].is_unique
    assert set(edges["agent_type"]) == set(edges["knowledge_level"]) == {"not_provided"}

    nodes = read_tsv(tmp_path / "kg_nodes.tsv").set_index("id")
    assert set(nodes.index) == {*edges["subject"], *edges["object"]}
    assert set(nodes.loc["MESH:D001241", "category"].split("|")) == {"biolink:Drug", "biolink:SmallMolecule"}
    assert nodes.loc["NCBIGene:5742", ["name", "synonym"]].tolist() == ["PTGS1", "COX1"]
    assert nodes.loc[["DBSNP:rs671", odd_curie], ["category", "name"]].to_numpy().tolist() == [
        ["biolink:SequenceVariant", '\'"Flush" variant'],
        ["biolink:NamedThing", "'=1+1"],
    ]


def test_export_with_edited_columns_loads_as_same_links_and_is_skipped_in_directory(workspace, source_file, tmp_path):
    paths = [source_file.with_name(name) for name in ("edges.tsv", "nodes.tsv")]
    workspace.export(paths[0])
    for path in paths:
        edited_table = read_tsv(path).iloc[:, ::-1].assign(remarks="checked")
        edited_table.to_csv(path, sep="\t", quoting=csv.QUOTE_NONE, index=False)
    reloaded = Workspace(tmp_path / "reloaded")
    assert reloaded.load(*paths).rejected == 0
    link_tables = []
    for index, source in enumerate([workspace, reloaded]):
        source.export(tmp_path / f"{index}.parquet")
        link_tables.append(pd.read_parquet(tmp_path / f"{index}.parquet").drop(columns="date"))
    assert len(link_tables[0]) == 7
    pd.testing.assert_frame_equal(*link_tables)
    assert set(reloaded.evidence("Aspirin", "C0018681")["paper"]) == {row[0] for row in ROWS[:5]}

    loaded_files = Workspace(tmp_path / "from directory").load(source_file.parent).files
    assert [file.path for file in loaded_files] == [str(source_file)]


def test_export_overwrites_no_node_file_and_may_be_empty(workspace, source_file, tmp_path):
    (tmp_path / "my_nodes.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"my_nodes\.tsv exists already"):
        workspace.export(tmp_path / "my_edges.tsv")
    assert [(path.name, path.read_text()) for path in tmp_path.glob("*.tsv")] == [("my_nodes.tsv", "mine")]

    assert workspace.export(tmp_path / "edges.tsv", Question(before=1900))["links"] == 0
    assert read_tsv(tmp_path / "edges.tsv").empty
    assert read_tsv(tmp_path / "nodes.tsv").empty
