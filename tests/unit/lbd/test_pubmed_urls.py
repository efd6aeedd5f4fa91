"""PubMed searches and the URLs of papers."""

from urllib.parse import parse_qs, urlparse

from semlbd.lbd.pubmed import build_paper_url, build_search


def test_search_query_and_url_escape_special_characters():
    search = build_search(['5" [pin]* & #1', "HBB gene|HBB"], None)
    first_clause = '("5 pin & #1"[tiab] OR "5 pin & #1"[mh])'
    assert search.query == f'{first_clause} AND ("HBB gene"[tiab] OR "HBB gene"[mh] OR "HBB"[tiab] OR "HBB"[mh])'
    assert parse_qs(urlparse(search.url).query) == {"term": [search.query]}


def test_paper_url_is_built_only_for_recognized_id_formats():
    assert [*map(build_paper_url, ["PMC12", "10.1000/a<b>#c", "007", "ug7v899j"])] == [
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC12/",
        "https://doi.org/10.1000/a%3Cb%3E%23c",
        None,
        None,
    ]
