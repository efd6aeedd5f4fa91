"""The PubMed, PubTator3 and UMLS readers, on synthetic records."""

import gzip
from datetime import date

import pytest

from semlbd.api import InputError
from support.corpus import Corpus
from support.factories import write_text
from support.pubmed_files import write_article_set


def format_citation(pmid, date_xml, **headings):
    heading_elements = "".join(
        f'<MeshHeading><DescriptorName UI="{mesh_id}">{name}</DescriptorName></MeshHeading>'
        for mesh_id, name in headings.items()
    )
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
        <Journal><JournalIssue><PubDate>{date_xml}</PubDate></JournalIssue></Journal>
        <ArticleTitle>On <i>zorbex</i> {pmid}.</ArticleTitle></Article>
        <CommentsCorrectionsList><CommentsCorrections><PMID>999</PMID></CommentsCorrections></CommentsCorrectionsList>
        <MeshHeadingList>{heading_elements}</MeshHeadingList></MedlineCitation></PubmedArticle>"""


@pytest.fixture
def baseline_file(tmp_path):
    """The path of a PubMed XML file with two records."""
    first_record = format_citation(1, "<Year>2005</Year><Month>Sep</Month>", D3="Glimpox", D1="Zorbex", D2="Humans")
    second_record = format_citation(2, "<Year>2006</Year>", D3="Glimpox", D4="Salt")
    return write_article_set(tmp_path / "baseline.xml", first_record, second_record)


def test_xml_dates_and_titles_are_parsed(tmp_path, corpus):
    expected_periods = {
        "<Year>2005</Year><Month>09</Month>": (date(2005, 9, 1), date(2005, 9, 30)),
        "<Year>2005</Year><Month>Sep</Month><Day>31</Day>": (date(2005, 9, 1), date(2005, 9, 30)),
        "<Year>2005</Year><Month>09</Month><Day>31</Day>": (date(2005, 9, 1), date(2005, 9, 30)),
        "<MedlineDate>Summer 2017</MedlineDate>": (date(2017, 1, 1), date(2017, 12, 31)),
        "<MedlineDate>1990 May-Jun</MedlineDate>": (date(1990, 5, 1), date(1990, 6, 30)),
        "<MedlineDate>1998 Dec-1999 Jan</MedlineDate>": (date(1998, 12, 1), date(1999, 1, 31)),
        "<MedlineDate>2003 2nd Quart</MedlineDate>": (date(2003, 1, 1), date(2003, 12, 31)),
    }
    records = [format_citation(pmid, text, D1="A", D2="B") for pmid, text in enumerate([*expected_periods, ""])]
    corpus.load(write_article_set(tmp_path / "x", *records))
    periods = corpus.run_sql("SELECT first_day, last_day FROM source_dates ORDER BY paper")
    assert periods == list(expected_periods.values())
    assert corpus.run_sql("SELECT count(*), max(title) FROM source_titles") == [(8, "On zorbex 7.")]
    assert (corpus.counts.read, corpus.counts.rejected) == (0, 0)


def test_headings_are_paired_only_if_mesh_is_set(corpus, baseline_file, caplog):
    assert corpus.load(baseline_file).counts.triples == 0
    assert "set `mesh=True`" in caplog.text
    corpus.load(baseline_file, mesh=True).load(baseline_file)
    assert len(corpus.directory.read_manifest().sources) == 1
    assert corpus.run_sql("SELECT paper, subject, predicate, object, year(last_day) FROM statements") == [
        ("1", "D1", "COOCCURS_WITH", "D2", 2005),
        ("1", "D1", "COOCCURS_WITH", "D3", 2005),
        ("1", "D2", "COOCCURS_WITH", "D3", 2005),
        ("2", "D3", "COOCCURS_WITH", "D4", 2006),
    ]
    expected_concepts = [("Zorbex", False), ("Humans", True), ("Glimpox", False), ("Salt", False)]
    assert corpus.run_sql("SELECT name, generic FROM concepts") == expected_concepts


def test_deleted_citation_is_excluded_in_either_load_order(tmp_path, corpus, baseline_file):
    update = write_article_set(tmp_path / "update.xml", "<DeleteCitation><PMID>1</PMID></DeleteCitation>")
    corpus.load(baseline_file, mesh=True).load(update, mesh=True)
    assert corpus.run_sql("SELECT paper FROM statements") == [("2",)]
    assert corpus.read_tables() == Corpus(tmp_path / "w").load(update).load(baseline_file, mesh=True).read_tables()
    assert corpus.unload(update).counts.statements == 4


def test_medline_text_yields_headings_dates_and_titles(tmp_path, corpus):
    text = "PMID- 1\nDP  - 2005 Jul\nTI  - A long\n      title.\nAB  - Not\n      this.\nMH  - *Zorbex/*toxicity\n"
    (tmp_path / "t").write_bytes(f"\n{text}MH  - Glimpox, Acute\n\nPMID- 2\nTI  - Bare.".replace("\n", "\r\n").encode())
    corpus.load(tmp_path / "t", mesh=True)
    assert corpus.run_sql("SELECT subject, object, last_day FROM statements") == [
        ("Glimpox, Acute", "Zorbex", date(2005, 7, 31))
    ]
    assert corpus.run_sql("FROM source_titles ORDER BY 1") == [("1", "A long title."), ("2", "Bare.")]


def test_mesh_without_pubmed_file_raises_input_error(tmp_path, corpus):
    with pytest.raises(InputError, match="`mesh`: none"):
        corpus.load(write_text(tmp_path / "t", "subject,predicate,object\na,p,b"), mesh=True)


def test_pubtator3_takes_dates_and_names_from_other_files(tmp_path, corpus, baseline_file):
    relations = """
        1\ttreat\tChemical|MESH:D1\tDisease|MESH:D3
        2\tassociate\tDisease|MESH:D3\tGene|2641;77
        2\tcause\tDisease|MESH:D3\tDNAMutation|c|DEL|13_14|
        2\tinhibit\tChemical|-\tGene|77
        PMID\tRelation\tFirst\tSecond
    """
    entity_names = "1\tGene\t77;2641\tGLP|glucagon\tPubTator3\n1\tChemical\t-\tsalt\tPubTator3"
    corpus.load(write_text(tmp_path / "r", relations), write_text(tmp_path / "c", entity_names), baseline_file)
    assert corpus.rejected == [(4, "the subject is empty"), (5, "a concept is not Type|id")]
    assert corpus.counts.undated == 0
    assert corpus.run_sql("SELECT id, name, types[1] FROM concepts") == [
        ("D1", "Zorbex", "chem"),
        ("D3", "Glimpox", "dsyn"),
        ("NCBIGene:77+2641", "GLP", "gngm"),
        ("c|DEL|13_14|", "c|DEL|13_14|", "nusq"),
    ]


def write_umls_files(directory):
    terms = (
        'C0000001|ENG|P|L1|PF|S1|Y|A1|||D1|MSH|MH|D1|Zorbéx "forte"|0|N||\n'
        "C0000001|ENG|S|L2|PF|S2|Y|A2||||SNOMED|SY|7|Head Relief|0|N||\n"
        "C0000001|FRE|P|L3|PF|S3|Y|A3||||MSHFRE|MH|D1|Autre|3|N||\n"
        "C0000002|ENG|P|L4|PF|S4|Y"
    ).encode()
    directory.mkdir()
    split_offset = terms.index("é".encode()) + 1
    (directory / "MRCONSO.RRF.aa.gz").write_bytes(gzip.compress(terms[:split_offset]))
    (directory / "MRCONSO.RRF.ab.gz").write_bytes(gzip.compress(terms[split_offset:]))
    write_text(directory / "MRSTY.RRF", "C0000001|T121|A1|Drug|AT1||\nC0000001|T109|A1|Organic|AT2||")
    return directory


def test_split_umls_files_supply_names_and_types_for_cuis_and_mesh_ids(tmp_path, workspace):
    rows = write_text(tmp_path / "t", "subject,subject_type,predicate,object\nC0000001,dsyn,p,x\nD1,,p,x")
    status = workspace.load(rows, write_umls_files(tmp_path / "META"))
    assert [(file.others, file.rejected) for file in status.files[1:]] == [({"terms": 3}, 1), ({"types": 2}, 0)]
    concepts = workspace.search("relief HEAD")[["id", "name", "types"]].to_numpy().tolist()
    assert concepts == [["C0000001", 'Zorbéx "forte"', ["orch", "phsu"]]]
    assert workspace.ids("D1") == ["C0000001"]
    assert workspace.search("autre").empty
    workspace.unload(tmp_path / "META")
    assert workspace.search("C0000001")[["name", "types"]].to_numpy().tolist() == [["C0000001", ["dsyn"]]]


def test_pubmed_file_supports_discover_and_evidence_commands(run_cli, deferred_publication, baseline_file):
    assert run_cli("load", baseline_file, "--mesh", "--format", "json").json["triples"] == 4
    assert [row["name"] for row in run_cli("discover", "Zorbex", "--format", "json").json] == ["Salt"]
    assert run_cli("evidence", "Salt", "Glimpox", "--format", "json").json[0]["title"] == "On zorbex 2."
