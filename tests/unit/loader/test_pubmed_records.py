"""Retractions, first publication and supplementary concepts in synthetic PubMed XML and MEDLINE text."""

from semlbd.corpus.dates import Period
from support.factories import write_text
from support.pubmed_files import format_article, format_article_set, format_date, write_article_set


def read_periods(corpus):
    return {paper: str(Period(*days)) for paper, *days in corpus.run_sql("FROM papers")}


def read_paper_ids(corpus):
    return [paper for (paper,) in corpus.run_sql("SELECT paper FROM statements")]


def format_link(link_type, pmid):
    return f'<CommentsCorrections RefType="{link_type}"><PMID>{pmid}</PMID></CommentsCorrections>'


def test_retracted_papers_are_excluded_and_notices_are_not(tmp_path, corpus):
    xml_by_pmid = {
        1: "<PublicationType>Retracted Publication</PublicationType>",
        2: format_link("RetractionIn", 90),
        3: format_link("RetractedandRepublishedIn", 91),
        4: "<PublicationType>Retraction of Publication</PublicationType>" + format_link("RetractionOf", 5),
        5: "",
        6: format_link("RetractedandRepublishedFrom", 7),
        7: "",
        8: format_link("PartialRetractionIn", 92) + format_link("ExpressionOfConcernIn", 93),
        9: format_link("PartialRetractionOf", 8),
    }
    fields_by_pmid = {
        11: "PT  - Retracted Publication",
        12: "RIN - J Test. 2009;1:1. PMID: 94",
        13: "PT  - Retraction of Publication\nROF - J Test. 2009;1:1. PMID:\n      14",
        14: "PT  - Journal Article",
        15: "PRIN- J Test. 2009;1:1. PMID: 96",
    }
    articles = [format_article(pmid, "AB", xml=xml) for pmid, xml in xml_by_pmid.items()]
    text = "".join(f"\ufeffPMID- {pmid}\n{fields}\nMH  - A\nMH  - B\n" for pmid, fields in fields_by_pmid.items())
    (tmp_path / "t").write_text(text)
    corpus.load(write_article_set(tmp_path / "x", *articles), tmp_path / "t", mesh=True)
    assert corpus.run_sql("SELECT list(paper::INT ORDER BY paper::INT) FROM excluded_papers") == [
        ([1, 2, 3, 5, 7, 11, 12, 14],)
    ]
    assert sorted(map(int, read_paper_ids(corpus))) == [4, 6, 8, 9, 13, 15]


def test_paper_is_dated_by_its_first_publication(tmp_path, corpus):
    articles = [
        format_article(1, "AB", issue="2013 Mar", xml=format_date("ArticleDate", "2012 06 14")),
        format_article(2, "AB", issue="2012", xml=format_date("ArticleDate", "2012 12 20")),
        format_article(3, "AB", issue="1998 Feb", xml=format_date("ArticleDate", "2011 05 02")),
        format_article(4, "AB", issue="2013 Mar", history={"accepted": "2012 1 5", "entrez": "2012 12 9"}),
        format_article(5, "AB", issue="1985 Jun", history={"pubmed": "1985 1 1", "entrez": "1985 6 1"}),
        format_article(6, "AB", issue="2012"),
    ]
    text = """
        PMID- 7\nDP  - 2006 Mar 1\nDEP - 20051223\nPHST- 2005/06/17 [received]\nMH  - A\nMH  - B
        PMID- 8\nDP  - 2006 Mar\nPHST- 2006/01/10 00:00 [aheadofprint]\nEDAT- 2006/01/13 09:00\nMH  - A\nMH  - B
    """
    corpus.load(
        write_article_set(tmp_path / "x", *articles),
        write_text(tmp_path / "t", text),
        write_text(tmp_path / "d", "paper,date\n2,2012-12-20\n6,2012-12-31"),
        mesh=True,
    )
    assert read_periods(corpus) == {
        "1": "2012-06-14",
        "2": "2012-01-01/2012-12-20",
        "3": "1998-02",
        "4": "2012-12-09",
        "5": "1985-06",
        "6": "2012-12-31",
        "7": "2005-12-23",
        "8": "2006-01-10",
    }


def test_substances_and_supplementary_concepts_are_typed_and_shared_by_both_formats(tmp_path, corpus):
    lists = """<ChemicalList><Chemical><NameOfSubstance UI="C000001">zorbex (oral)</NameOfSubstance></Chemical>
        </ChemicalList><SupplMeshList><SupplMeshName Type="Disease" UI="C000002">Pox (type 2)</SupplMeshName>
        <SupplMeshName Type="Protocol" UI="C000003">ZG protocol</SupplMeshName></SupplMeshList>"""
    text = (
        "PMID- 2\nRN  - 0 (zorbex\n      (oral))\nRN  - EC 3.4.- (Glimpase)\nRN  - Pox (type 2)\nMH  - Glimpase/blood"
    )
    xml_path = write_article_set(tmp_path / "x", format_article(1, ["D000001"], xml=lists))
    (tmp_path / "t").write_text(text)
    corpus.load(xml_path, tmp_path / "t", mesh=True)
    assert corpus.run_sql("SELECT id, name, types, papers FROM concepts") == [
        ("C000001", "zorbex (oral)", ["chem"], 2),
        ("C000002", "Pox (type 2)", ["dsyn"], 2),
        ("C000003", "ZG protocol", ["topp"], 1),
        ("D000001", "Name of D000001", [], 1),
        ("Glimpase", "Glimpase", ["chem"], 1),
    ]
    assert (corpus.counts.statements, corpus.counts.triples) == (9, 8)


def test_concatenated_responses_are_read_and_an_error_response_is_rejected(tmp_path, corpus):
    error_response = '<?xml version="1.0" ?>\n<eFetchResult><ERROR>Unable to obtain query</ERROR></eFetchResult>'
    responses = [format_article_set(format_article(pmid, "AB")) for pmid in (1, 2)]
    corpus.load(write_text(tmp_path / "x", f"\n{error_response}\n".join(responses)), mesh=True)
    assert read_paper_ids(corpus) == ["1", "2"]
    expected_reason = 'NCBI sent ERROR "Unable to obtain query" in place of records; download them again'
    assert corpus.rejected == [(8, expected_reason)]
