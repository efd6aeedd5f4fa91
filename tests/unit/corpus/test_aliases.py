"""One entity is one concept, however its sources spell its id. All rows are synthetic."""

import pytest

from semlbd.api import Question
from semlbd.corpus import revision_builder, sql
from semlbd.corpus.concept_ids import build_normalized_id_sql, normalize_concept_id
from support.assertions import get_tuples
from support.corpus import Corpus
from support.factories import write_text

HEADER = "subject,predicate,object,paper,date"
METFORMIN = ("C0025598", "Metformin")
INFLAMMATION = ("C0021368", "Inflammation")
DEMENTIA = ("C0002395", "Dementia")


def write_predications(path, *rows):
    """Write SemMedDB's PREDICATION for `rows` of (paper, subject, predicate, object). A concept is (ids, names)."""
    lines = [
        f'"{paper}","{paper}","{paper}","{predicate}","{subject[0]}","{subject[1]}","gngm","1",'
        f'"{object_[0]}","{object_[1]}","gngm","1",\\N,\\N,\\N'
        for paper, subject, predicate, object_ in rows
    ]
    return write_text(path, "\n".join(lines))


def test_python_and_sql_give_standard_spellings():
    expected_ids = {
        "MESH:D011565": "D011565",
        "MeSH:C000657245": "C000657245",
        "UMLS:C0025598": "C0025598",
        "ncbigene:673": "NCBIGene:673",
        "NCBITaxon_9606": "NCBITaxon:9606",
        "MIM:603903": "OMIM:603903",
        "CVCL:C9MU": "CVCL_C9MU",
        "RS#:786204572(Expired);HGVS:p.P181T;CorrespondingGene:443": "rs786204572",
        "tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:113488022": "rs113488022",
    }
    expected_ids |= {text: text for text in ("673", "MESH:aspirin", "MESH:C0025598", "CHEBI:15365", "x MESH:D011565")}
    assert {text: normalize_concept_id(text) for text in expected_ids} == expected_ids
    with sql.connect_in_memory() as db:
        query = f"SELECT id, {build_normalized_id_sql('id')} FROM (SELECT unnest($ids) AS id)"
        assert dict(db.execute(query, {"ids": list(expected_ids)}).fetchall()) == expected_ids


def test_gene_with_and_without_cui_is_one_concept(tmp_path, workspace):
    path = write_predications(
        tmp_path / "PREDICATION.csv",
        (101, METFORMIN, "INHIBITS", ("C1332714|920", "CD4 gene|CD4")),
        (102, ("920", "CD4"), "CAUSES", DEMENTIA),
        (103, METFORMIN, "INHIBITS", INFLAMMATION),
        (104, INFLAMMATION, "STIMULATES", ("920", "CD4")),
    )
    status = workspace.load(path)
    assert (status.concepts, status.merged_ids) == (4, 1)
    assert workspace.discover("Metformin")["name"].tolist() == ["Dementia"]
    assert workspace.ids(["NCBIGene:920", "920", "UMLS:C1332714"]) == ["C1332714"] * 3
    assert workspace.evidence("920", "Dementia")["paper"].tolist() == ["102"]


def test_unmerged_cuis_of_one_gene_share_known_pairs(tmp_path, workspace):
    family = ("C0041368|7124", "Tumor Necrosis Factors|TNF")
    protein = ("C1448177|7124", "TNF protein, human|TNF")
    path = write_predications(
        tmp_path / "PREDICATION.csv",
        (101, METFORMIN, "INHIBITS", ("7124", "TNF")),
        (102, METFORMIN, "INHIBITS", INFLAMMATION),
        (103, INFLAMMATION, "STIMULATES", family),
        (104, INFLAMMATION, "STIMULATES", protein),
        (105, INFLAMMATION, "STIMULATES", ("C0027895|594857", "Neuropeptides|NPS")),
        (106, DEMENTIA, "AFFECTS", ("594857", "NPS")),
    )
    workspace.load(path)
    assert workspace.ids(["7124", "C0041368", "594857"]) == ["C1448177", "C0041368", "NCBIGene:594857"]
    assert workspace.discover("Metformin")["name"].tolist() == ["Neuropeptides"]


def test_hidden_items_and_stars_follow_a_merge_and_its_reversal(tmp_path, workspace):
    gene = ("920", "CD4")
    workspace.load(
        write_predications(
            tmp_path / "bare.csv",
            (101, METFORMIN, "INHIBITS", INFLAMMATION),
            (102, INFLAMMATION, "STIMULATES", gene),
            (103, INFLAMMATION, "CAUSES", DEMENTIA),
        )
    )
    workspace.star("Metformin", "CD4", note="kept")
    workspace.hide("CD4")
    linking_path = write_predications(tmp_path / "cui.csv", (104, ("C1332714|920", "CD4 gene|CD4"), "CAUSES", DEMENTIA))
    for change, expected_id in [(workspace.load, "C1332714"), (workspace.unload, "NCBIGene:920")]:
        change(linking_path)
        assert workspace.discover("Metformin")["name"].tolist() == ["Dementia"]
        assert workspace.hide()["id"].tolist() == [expected_id]
        assert get_tuples(workspace.stars(), "id", "note") == [(expected_id, "kept")]
    workspace.load(linking_path)
    assert workspace.unhide("C1332714").empty
    assert workspace.unstar("Metformin", "NCBIGene:920").empty


@pytest.mark.parametrize("max_incremental_fraction", [0, 10])
def test_merges_do_not_depend_on_load_order(tmp_path, corpus, monkeypatch, max_incremental_fraction):
    monkeypatch.setattr(revision_builder, "_MAX_INCREMENTAL_FRACTION", max_incremental_fraction)
    prefixed = write_text(
        tmp_path / "a.csv", f"{HEADER}\nD000002,COOCCURS_WITH,MESH:D000001,1,2001\nx,P,D000002,2,2002"
    )
    bare = write_text(tmp_path / "b.csv", f"{HEADER}\nD000001,COOCCURS_WITH,D000002,1,2001\nC0000002,P,y,3,2003")
    terms = write_text(tmp_path / "MRCONSO.RRF", "C0000002|ENG|P|L1|PF|S1|Y|A1||M1|D000002|MSH|MH|D000002|Two|0|N||")
    corpus.load(prefixed).load(bare)
    query = "SELECT paper, subject, object FROM statements ORDER BY paper"
    assert corpus.run_sql(query) == [("1", "D000001", "D000002"), ("2", "x", "D000002"), ("3", "C0000002", "y")]
    unmerged_tables = corpus.read_tables()
    assert corpus.load(terms).run_sql(query) == [
        ("1", "C0000002", "D000001"),
        ("2", "x", "C0000002"),
        ("3", "C0000002", "y"),
    ]
    assert corpus.read_tables() == Corpus(tmp_path / "expected").load(terms, bare, prefixed).read_tables()
    assert corpus.unload(terms).read_tables() == unmerged_tables


def test_type_filter_of_load_follows_aliases(tmp_path, workspace):
    rows = "subject,subject_type,predicate,object,object_type\nMESH:D000001,,P,b,dsyn\nD000001,dsyn,P,c,\nb,,P,e,dsyn"
    assert workspace.load(write_text(tmp_path / "a.csv", rows), types="dsyn").triples == 2
    assert workspace.discover("MESH:D000001", Question(ranker="ltc"))["id"].tolist() == ["e"]
