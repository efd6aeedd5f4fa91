"""The readers of PubTator3's formats, on real files."""

import gzip

from semlbd.api import Workspace
from semlbd.corpus.io.input_file import InputFile
from semlbd.loader.readers import bioc_xml
from support.corpus import Corpus


def test_all_relations_of_abstracts_are_read_with_sentences(real_data_directory, tmp_path):
    corpus = Corpus(tmp_path).load(real_data_directory / "pubtator3/rare-diseases.jsonl.gz")
    counts = corpus.counts
    assert (counts.read, counts.rejected, counts.papers, counts.undated, counts.scored) == (16_116, 0, 3_709, 1, 0)
    assert corpus.run_sql("""
        SELECT count(sentence), count(*) FILTER (contains(sentence, subject_text) AND contains(sentence, object_text)),
            count(*) FILTER (predicate = 'treat')
        FROM mentions
    """) == [(16_116, 16_094, 4_382)]


def test_co_mentions_of_full_texts_are_labelled_by_abstract(real_data_directory, tmp_path):
    path = tmp_path / "full-texts.xml"
    paths = sorted((real_data_directory / "pubtator3/fulltext").iterdir())
    path.write_bytes(b"".join(gzip.decompress(item.read_bytes()) for item in paths))
    corpus = Corpus(tmp_path / "w").load(path, co_mentions=True)
    assert corpus.run_sql("SELECT count(sentence) FROM mentions WHERE predicate <> 'COOCCURS_WITH'") == [(43,)]
    labels = Workspace(corpus.directory.path).classifier.label()
    assert (labels.source, labels.papers) == ("abstract", 12)
    assert [(labels.important, labels.unimportant)] == corpus.run_sql("""
        SELECT count(*) FILTER (is_repeated), count(*) FILTER (NOT is_repeated) FROM (
            SELECT bool_or(in_abstract) AS is_repeated FROM mentions
            GROUP BY paper, subject, predicate, object HAVING NOT bool_and(in_abstract)
        )
    """)


def test_regular_xml_parser_agrees_with_lxml(real_data_directory, monkeypatch):
    files = [InputFile(path) for path in (real_data_directory / "pubtator3/fulltext").iterdir()]
    monkeypatch.setattr(bioc_xml, "_parse_document", None)
    documents = [list(bioc_xml.parse_xml_documents(file)) for file in files]
    monkeypatch.undo()
    monkeypatch.setattr(bioc_xml, "parse_regular_document", lambda _: None)
    assert documents == [list(bioc_xml.parse_xml_documents(file)) for file in files]


def test_export_and_bulk_file_share_ids_and_types(real_data_directory, tmp_path):
    directory = real_data_directory / "cases/pubtator3-export"
    corpus = Corpus(tmp_path).load(directory / "export.pubtator", directory / "relation2pubtator3")
    assert corpus.run_sql("SELECT id, name, types FROM concepts ORDER BY id") == [
        ("D008687", "Metformin", ["chem"]),
        ("D011565", "psoriasis", ["dsyn"]),
        ("NCBIGene:3569", "IL6", ["gngm"]),
    ]
