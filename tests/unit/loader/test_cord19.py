"""The CORD-19 reader and the SemRep input writer, on synthetic papers in the layouts of CORD-19's releases."""

import json
import re
from datetime import date

import pytest

from semlbd.api import InputError, write_semrep_input
from support.factories import write_rows, write_text
from support.semrep_samples import format_negated_relation


def test_date_spellings_of_early_and_resaved_releases_are_parsed(tmp_path, corpus):
    expected_periods = {
        "2020-12-31": "2020-01-01 2020-12-31",
        "2020": "2020-01-01 2020-12-31",
        "2019 Feb 30": "2019-02-01 2019-02-28",
        "2006 Jun-Dec": "2006-06-01 2006-12-31",
        "2011 Spring": "2011-01-01 2011-12-31",
        "2011 May 10 Jul-Sep": "2011-05-01 2011-09-30",
        "['2020-02-05', '2020-02']": "2020-02-05 2020-02-05",
    }
    rows = [
        {"cord_uid": f"u{index}", "publish_time": text, "has_full_text": True}
        for index, text in enumerate(expected_periods)
    ]
    rows += [{"cord_uid": "twice", "pubmed_id": "17.0", "publish_time": day} for day in ("2021", "2020-03-01", "")]
    first_release = write_text(tmp_path / "old.csv", "sha,title,pubmed_id,publish_time\nabc; def,One,,2003")
    corpus.load(write_rows(tmp_path / "metadata.csv", rows), first_release)
    periods = corpus.run_sql(
        "SELECT first_day || ' ' || last_day FROM source_dates WHERE paper LIKE 'u%' ORDER BY paper"
    )
    assert [text for (text,) in periods] == list(expected_periods.values())
    corpus.load(write_text(tmp_path / "t", "paper,subject,predicate,object\ntwice,a,p,b\n17,a,p,b\ndef,a,p,b"))
    expected_days = [("17", date(2020, 3, 1)), ("def", date(2003, 12, 31)), ("twice", date(2020, 3, 1))]
    assert corpus.run_sql("SELECT paper, last_day FROM papers ORDER BY 1") == expected_days


@pytest.fixture
def release_directory(tmp_path):
    """A CORD-19 release with two papers, one of which has a PDF parse and a PMC parse."""
    bodies = {
        "comm_use_subset/pdf_json/abc.json": [("", "From the PDF.")],
        "comm_use_subset/pmc_json/PMC1.xml.json": [
            ("Data ::: Materials & Methods", "TNF-\u03b1 | na\u00efve\nPMID- 3"),
            ("Abstract", "Again."),
        ],
    }
    for name, body in bodies.items():
        path = tmp_path / "release" / name
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"body_text": [{"section": section, "text": text} for section, text in body]}))
    rows = [
        {"cord_uid": "one", "sha": "gone; abc", "pmcid": "", "title": "First", "abstract": "", "publish_time": "2020"},
        {"cord_uid": "two", "title": "Second"},
        {"cord_uid": "one", "pmcid": "PMC1", "title": "Other", "abstract": "Its abstract."},
    ]
    return write_rows(tmp_path / "release" / "all_sources_metadata_2020.csv", rows).parent


def test_semrep_input_ids_preserve_paper_and_section(run_cli, release_directory, tmp_path, corpus):
    counts = run_cli("cord19", release_directory, "input.txt", "--format", "json").json
    assert counts == {"papers": 2, "full_texts": 1, "paragraphs": 2}
    text = (tmp_path / "input.txt").read_text("ascii")
    assert text.split("\n\n")[:2] == [
        "PMID- one\nTI  - First\nAB  - Its abstract.",
        "PMID- one__1__materials_methods\nTI  - TNF-alpha naive PMID- 3",
    ]
    output = "\n".join(
        format_negated_relation(id=id_, section="ti") for id_ in re.findall(r"^PMID- (.*)", text, re.MULTILINE)
    )
    corpus.load(write_text(tmp_path / "output", output), release_directory)
    columns = "paper, section, m.in_abstract, sentence_number, year(last_day)"
    assert corpus.run_sql(f"SELECT {columns} FROM mentions m JOIN papers USING (paper) ORDER BY ordinal") == [
        ("one", "title", True, 1, 2020),
        ("one", "materials methods", False, 1001, 2020),
        ("one", "body", False, 2001, 2020),
        ("two", "title", True, 1, None),
    ]


def test_write_semrep_input_selects_parse_and_rejects_invalid_paths(release_directory, tmp_path):
    assert write_semrep_input(release_directory, tmp_path / "pdf.txt", parse="pdf", full_text_only=True)["papers"] == 1
    assert "From the PDF." in (tmp_path / "pdf.txt").read_text()
    with pytest.raises(InputError, match="exists already"):
        write_semrep_input(release_directory, tmp_path / "pdf.txt")
    with pytest.raises(InputError, match="neither CORD-19's"):
        write_semrep_input(tmp_path, tmp_path / "new.txt")
    next(release_directory.rglob("PMC1*")).write_text("{")
    with pytest.raises(InputError, match=r"PMC1\.xml\.json is damaged"):
        write_semrep_input(release_directory, tmp_path / "new.txt")
    assert not (tmp_path / "new.txt").exists()
