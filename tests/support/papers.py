"""Synthetic papers and a small vocabulary for the tests of the tagger. The MeSH ids are made up."""

import json

from support.factories import write_rows

VOCABULARY = "id,name,synonyms,type\nZ,Zorbex,,phsu\nP,Pox,,dsyn\nL,Liver,,bpoc\nF,Fever,,sosy\n"

JATS = """<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) Journal Publishing DTD v1.2//EN" "JATS-journalpublishing1.dtd">
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmc">77</article-id><article-id pub-id-type="pmid">7</article-id>
<title-group><article-title>Zorbex for <italic>pox</italic></article-title></title-group>
<pub-date pub-type="collection"><year>2012</year></pub-date>
<pub-date pub-type="pmc-release"><day>1</day><month>1</month><year>2020</year></pub-date>
<pub-date pub-type="epub"><day>14</day><month>6</month><year>2012</year></pub-date>
<abstract><sec><title>Results</title><p>Zorbex lowered&nbsp;fever.</p></sec></abstract>
<abstract abstract-type="teaser"><p>Liver and pox!</p></abstract>
</article-meta></front>
<body><sec><title>Results</title><sec><title>Abstract findings</title>
<p>Pox<xref ref-type="bibr">12</xref> harms the liver.<fig><caption><p>Fever in pox.</p></caption></fig> It heals.</p>
<table-wrap><table><tr><td><p>Zorbex, liver</p></td></tr></table></table-wrap></sec></sec>
<sec><title>Acknowledgements</title><p>Zorbex and liver were gifts.</p></sec></body>
<back><ref-list><ref><mixed-citation>Zorbex and the liver.</mixed-citation></ref></ref-list></back></article>
"""
PLAIN_TEXT = """Zorbex for pox

The Liver and Fever Institute

Abstract
Zorbex lowered
fever.

3. Results
Pox harms the liver. It heals.

References
1. Zorbex and the liver.
"""


def format_parse(paper_id, body, abstract=None):
    """Return CORD-19's JSON with one paragraph in Results, and the keys of a PDF's parse if there is an `abstract`."""
    paragraphs = [{"text": body, "section": "Data ::: Results", "cite_spans": []}] if body else []
    parse = {"paper_id": paper_id, "metadata": {"title": "Parsed"}, "body_text": paragraphs, "bib_entries": {}}
    return json.dumps(parse | ({"abstract": [{"text": abstract}]} if abstract else {}))


def write_cord19_release(directory):
    """Write a release of three papers: one with both parses, one with an empty PMC parse, and one with none."""
    parses = {
        "pmc_json/PMC1.xml.json": format_parse("PMC1", "Pox harms the liver."),
        "pdf_json/aaa.json": format_parse("aaa", "Zorbex harms the liver.", "Fever and pox."),
        "pmc_json/PMC2.xml.json": format_parse("PMC2", None),
        "pdf_json/bbb.json": format_parse("bbb", "Fever harms the liver.", "Fever and pox."),
    }
    for name, text in parses.items():
        path = directory / "document_parses" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    columns = ("cord_uid", "sha", "pmcid", "title", "abstract", "publish_time")
    rows = [
        ("u1", "aaa", "PMC1", "One", "Zorbex cures pox.", "2020-03-01"),
        ("u1", "aaa", "PMC1", "One", "Zorbex cures pox.", "2020-03-01"),
        ("u2", "ccc; bbb", "PMC2", "Two", "", "2021"),
        ("u3", "", "", "Zorbex and fever", "", "2019"),
    ]
    write_rows(directory / "metadata.csv", [dict(zip(columns, row, strict=True)) for row in rows])
    return directory
