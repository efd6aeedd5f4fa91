"""The readers, on files that other programs wrote."""

import gzip
import json
import math
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

from semlbd.api import InputError, write_semrep_input
from semlbd.classifier.embeddings import read_embeddings
from semlbd.corpus.io.input_file import InputFile
from support.corpus import Corpus


def test_glove_reader_returns_requested_vectors(real_data_directory):
    result = read_embeddings(real_data_directory / "vectors/test_glove.txt", {"the", "with", "ö", "absent"})
    assert {word: len(vector) for word, vector in result.items()} == {"the": 50, "with": 50, "ö": 50}
    assert math.isclose(result["the"][0], 0.418)


@pytest.mark.parametrize(
    ("name", "read_count", "rejected_count"),
    [
        ("semrep/Sample2.semrep.gz", 1_849, 5),
        ("semrep/sample1.semrep.gz", 424, 190),
        ("semrep/1.semrep.gz", 347, 0),
        ("semrep/test.ml.SDFy", 49, 0),
        ("biored/Train.PubTator.gz", 4_178, 0),
        ("biored/Dev.PubTator.gz", 1_162, 0),
        ("semmeddb/sample_semmed.csv.gz", 999, 0),
        ("tables/alzheimer-semmeddb.csv.gz", 7_732, 0),
    ],
)
def test_predication_files_load_with_expected_counts(real_data_directory, tmp_path, name, read_count, rejected_count):
    counts = Corpus(tmp_path).load(real_data_directory / name).counts
    assert (counts.read, counts.rejected) == (read_count, rejected_count)


def test_semrep_output_preserves_negations_genes_and_sentences(real_data_directory, tmp_path):
    result = (
        Corpus(tmp_path)
        .load(real_data_directory / "semrep/Sample2.semrep.gz")
        .run_sql("""
        SELECT count(*) FILTER (predicate ^@ 'NEG_'), count(*) FILTER (subject ^@ 'NCBIGene:' OR object ^@ 'NCBIGene:'),
            count(*) FILTER (contains(sentence, subject_text) AND contains(sentence, object_text))
        FROM mentions
    """)
    )
    # Of the 71 relations with a gene that has no CUI, 8 are about IFNL3, NFKBIA, PTH or TNF, which have one elsewhere.
    assert result == [(28, 63, 1_849)]


def test_pubmed_dates_are_joined_to_semrep_output(real_data_directory, tmp_path):
    corpus = Corpus(tmp_path).load(real_data_directory / "semrep/dates.csv", real_data_directory / "semrep/1.semrep.gz")
    assert corpus.counts.rejected == 0
    assert corpus.counts.undated < corpus.counts.papers / 2


@pytest.mark.parametrize(
    ("name", "expected_counts"),
    [
        ("umls/MRCONSO.RRF.gz", {"terms": 3_393}),
        ("umls/MRHIER.RRF", {"parents": 1_099}),
        ("umls/MRSTY.RRF", {"types": 4_436}),
        ("umls/SemGroups.txt", {"known types": 133}),
        ("umls/SemanticTypes_2018AB_revised.txt", {"known types": 136}),
        ("umls/SectionHeaderNormalization.txt", {"headings": 3_032}),
        ("semmeddb/semmedVER43_2020_R_GENERIC_CONCEPT.csv", {"concepts": 259}),
        ("cord19/metadata_random2000.csv.gz", {"papers": 2_000, "dates": 1_995}),
        ("pubmed/medline16n0902.xml.gz", {"records": 605, "terms": 860}),
        ("semrep/1.medline.txt", {"records": 195}),
    ],
)
def test_auxiliary_files_load_with_expected_counts(real_data_directory, corpus, name, expected_counts):
    (source,) = corpus.load(real_data_directory / name).directory.read_manifest().sources
    assert (source.others, source.rejected) == (expected_counts, 0)


def test_semrep_output_formats_produce_equal_tables(real_data_directory, tmp_path):
    plain, fielded, xml = (
        Corpus(tmp_path / suffix).load(real_data_directory / f"semrep/test.ml.SD{suffix}")
        for suffix in ("y", "Fy", "Xy")
    )
    assert plain.read_tables()[1:] == fielded.read_tables()[1:] == xml.read_tables()[1:]
    assert plain.counts == fielded.counts == xml.counts
    assert xml.run_sql("SELECT count(*), count(*) FILTER (predicate ^@ 'NEG_') FROM mentions") == [(49, 2)]


def test_semrep_directory_loads_every_predication(real_data_directory, corpus):
    sources = corpus.load(real_data_directory / "semrep").directory.read_manifest().sources
    assert (len(sources), corpus.counts.rejected) == (13, 195)
    for source in (source for source in sources if source.format == "semrep"):
        text = b"".join(InputFile(Path(source.path)).read_chunks())
        assert source.read == len(re.findall(rb"\d\|relation\||<Predication ", text))


def test_malformed_xml_error_names_line(real_data_directory, corpus):
    with pytest.raises(InputError, match=r"Sample1-malformed\.xml\.gz, line 2040: .*UTF-8"):
        corpus.load(real_data_directory / "pubmed/Sample1-malformed.xml.gz")


def test_mesh_pairs_and_online_dates_match_elementtree_result(real_data_directory, corpus):
    path = real_data_directory / "pubmed/medline16n0902.xml.gz"
    root = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
    concept_tags = ("DescriptorName", "NameOfSubstance", "SupplMeshName")
    expected = {
        (record.findtext("PMID"), *pair)
        for record in root.iter("MedlineCitation")
        for pair in combinations(sorted({name.get("UI") for name in record.iter() if name.tag in concept_tags}), 2)
    }
    assert len(expected) > 1000
    assert set(corpus.load(path, mesh=True).run_sql("SELECT paper, subject, object FROM statements")) == expected
    issue_years = {
        record.findtext("PMID"): int(record.find(".//PubDate")[0].text[:4]) for record in root.iter("MedlineCitation")
    }
    years = corpus.run_sql("SELECT paper, year(first_day) FROM paper_dates")
    assert sum(year < issue_years[paper] for paper, year in years) == 44


@pytest.mark.parametrize("parse", ["pmc", "pdf"])
def test_cord19_conversion_writes_every_paragraph(real_data_directory, tmp_path, parse):
    counts = write_semrep_input(real_data_directory / "cord19", tmp_path / "input", parse=parse, full_text_only=True)
    parse_paths = (real_data_directory / "cord19/document_parses" / f"{parse}_json").iterdir()
    paragraph_count = sum(
        bool(part["text"].strip()) for path in parse_paths for part in json.loads(path.read_bytes())["body_text"]
    )
    assert counts == {"papers": 25, "full_texts": 25, "paragraphs": paragraph_count}
    assert (tmp_path / "input").read_text("ascii").count("PMID- ") == 25 + paragraph_count
