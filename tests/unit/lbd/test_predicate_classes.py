"""Predicate classes, and patterns on sources other than SemRep. All rows are synthetic."""

import pytest

from semlbd.api import Pattern, Question, QuestionError
from semlbd.corpus.identifiers import SEMREP_PREDICATES
from semlbd.corpus.predicate_classes import USER_FILE_NAME, read_predicate_classes
from support.signed_relations import write_signed_relations, write_typed_triples


def discover_ids(workspace, start="disease", **fields):
    return sorted(workspace.discover(start, Question(**fields))["id"])


def test_built_in_classes_leave_semrep_predicates_unchanged():
    classes = read_predicate_classes()
    assert all(classes.expand_names([name], SEMREP_PREDICATES) == (name,) for name in SEMREP_PREDICATES)
    predicates = ["Negative_Correlation", "biolink:affects^increased", "marker/mechanism", "increases^degradation"]
    assert [classes.get_sign(name) for name in predicates] == [-1, 1, 1, 0]


def test_patterns_and_predicates_select_members_of_classes(workspace, tmp_path, caplog):
    workspace.load(write_signed_relations(tmp_path / "relations.csv"))
    inhibitors = ["biolink_inhibitor", "biored_inhibitor", "ctd_inhibitor", "pubtator_inhibitor"]
    assert discover_ids(workspace, pattern="inhibits-a-cause") == inhibitors
    assert "(phsu) in `pattern` selects every chemical. To tell drugs apart, add MeSH" in caplog.text
    assert discover_ids(workspace, pattern="repurposing") == sorted([*inhibitors, "binder"])
    assert discover_ids(workspace, pattern="adverse-effect") == ["stimulator"]
    assert discover_ids(workspace, predicates="INHIBITS,causes", target_types="phsu") == inhibitors
    assert discover_ids(workspace, predicates="negative_correlate,CAUSES") == ["pubtator_inhibitor"]

    workspace.load(write_typed_triples(tmp_path / "drugs.csv", "ctd_inhibitor:phsu binds other:gngm"))
    assert discover_ids(workspace, pattern="inhibits-a-cause") == ["ctd_inhibitor"]


def test_concluding_class_includes_predicates_of_filtered_rows(workspace, tmp_path):
    workspace.load(write_signed_relations(tmp_path / "relations.csv"), predicates=["decreases^activity", "cause"])
    assert discover_ids(workspace, pattern="inhibits-a-cause") == ["ctd_inhibitor"]


def test_workspace_file_extends_classes(workspace, tmp_path):
    rows = ["drug:phsu Blocks_strongly gene:gngm", "gene:gngm CAUSES disease:dsyn", "other:phsu INHIBITS gene:gngm"]
    workspace.load(write_typed_triples(tmp_path / "rows.csv", *rows))
    pattern = Pattern(first=["LOWERS"], second=["CAUSES"])
    path = tmp_path / "workspace" / USER_FILE_NAME
    path.write_text('[inhibits]\nmembers = ["blocks*"]\n[LOWERS]\nsign = -1\nmembers = ["INHIBITS"]\n')
    assert discover_ids(workspace, pattern="inhibits-a-cause") == ["drug", "other"]
    assert discover_ids(workspace, pattern=pattern) == ["drug", "other"]
    assert read_predicate_classes(path.parent).get_sign("Blocks_strongly") == -1
    for text, message in [
        ("[TREATS", "is not TOML"),
        ('TREATS = ["cures"]', "class 'TREATS': it must be a table"),
        ('[TREATS]\nmember = ["cures"]', "no key 'member'"),
        ('[TREATS]\nmembers = "cures"', "members must be a list"),
        ("[TREATS]\nsign = true", "sign must be 1, -1 or 0"),
        ("[NEG_TREATS]", "cannot be called"),
    ]:
        path.write_text(text)
        with pytest.raises(QuestionError, match=f"{USER_FILE_NAME}.*{message}"):
            workspace.discover("disease")


def test_pattern_on_cooccurrences_constrains_only_types(workspace, tmp_path, caplog):
    pairs = ["gene:gngm drug:phsu", "disease:dsyn gene:gngm", "gene:gngm cell:cell", "known:phsu gene:gngm"]
    rows = [pair.replace(" ", " COOCCURS_WITH ") for pair in [*pairs, "disease:dsyn known:phsu"]]
    workspace.load(write_typed_triples(tmp_path / "rows.csv", *rows))
    assert discover_ids(workspace, pattern="repurposing") == ["drug"]
    assert "constrains only the semantic types, and any statement makes a pair known" in caplog.text


def test_empty_result_names_missing_types_and_predicates(workspace, tmp_path, caplog):
    workspace.load(write_typed_triples(tmp_path / "rows.csv", "drug: blocks gene:", "gene: CAUSES disease:"))
    assert discover_ids(workspace, pattern="inhibits-a-cause") == []
    assert "No concept here has a semantic type." in caplog.text
    assert "No predicate here is in the pattern's class INHIBITS." in caplog.text
    workspace.load(write_typed_triples(tmp_path / "typed.csv", "gene:gngm CAUSES disease:dsyn"))
    assert discover_ids(workspace, target_types="phsu") == []
    assert "No concept here has the type Pharmacologic Substance (phsu)." in caplog.text
