"""The BioC reader, and its agreement with PubTator3's other formats, on synthetic papers."""

import json
import tarfile
import tracemalloc
from collections import deque
from datetime import date

import pytest

from semlbd.api import InputError
from semlbd.corpus.io import decompression
from semlbd.corpus.io.input_file import UTF_8, InputFile
from semlbd.loader.readers import bioc_json, document_batches
from semlbd.loader.readers.bioc_dates import infer_publication_date
from semlbd.loader.readers.bioc_documents import convert_documents
from semlbd.loader.readers.bioc_json import parse_json_documents, read_json_documents
from semlbd.loader.readers.bioc_xml import parse_xml_documents
from semlbd.loader.readers.registry import detect_format
from support.bioc import ABSTRACT, TITLE, build_json_document, build_passage, format_xml_collection

DOCUMENTS = [build_json_document(7), build_json_document(8)]
FIRST_SENTENCE = ABSTRACT.partition(" RESULTS")[0]
JSON_LINES = "".join(json.dumps(document, ensure_ascii=False) + "\r\n" for document in DOCUMENTS)
COLLECTION = {"source": "a [b]", "infons": {"k": "}"}, "documents": DOCUMENTS, "version": 1.0, "keys": ["k"]}
XML = format_xml_collection(DOCUMENTS)


def create_file(tmp_path, text, encoding=UTF_8):
    path = tmp_path / "input"
    path.write_bytes(text.encode("utf-8" if encoding == UTF_8 else encoding))
    return InputFile(path, encoding)


@pytest.mark.parametrize("chunk_size", [7, 2**18])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JSON_LINES, UTF_8),
        (JSON_LINES, "cp1252"),
        ("\ufeff" + JSON_LINES.replace("\n", "\n\n\ufeff"), UTF_8),
        (json.dumps({"PubTator3": DOCUMENTS}), UTF_8),
        (json.dumps({"PubTator3": DOCUMENTS}, indent=2), "utf-16"),
        ("".join(json.dumps({"PubTator3": [document]}) for document in DOCUMENTS), UTF_8),
        (json.dumps(DOCUMENTS), UTF_8),
        (json.dumps([COLLECTION, {"documents": []}], indent=1), UTF_8),
        (XML, UTF_8),
        (XML, "utf-16"),
        (XML.replace("'UTF-8'", "'ISO-8859-1'"), "latin-1"),
        ("\ufeff" + format_xml_collection(DOCUMENTS, pretty_print=True).replace("\n", "\r\n"), UTF_8),
        ("".join(format_xml_collection([document]) for document in DOCUMENTS), UTF_8),
        (XML.replace("é", "&#233;", 1).replace("</source>", "</source><!--<document><id>9</id></document>-->"), UTF_8),
    ],
    ids=lambda value: value[:6],
)
def test_every_layout_gives_same_documents(tmp_path, monkeypatch, text, encoding, chunk_size):
    monkeypatch.setattr(bioc_json, "CHUNK_SIZE", chunk_size)
    file = create_file(tmp_path, text, encoding)
    input_format = detect_format(file)
    assert input_format is not None
    assert input_format.name == "bioc"
    monkeypatch.setattr(decompression, "CHUNK_SIZE", chunk_size)
    documents = list(convert_documents((parse_xml_documents if "<?xml" in text else parse_json_documents)(file)))
    assert [document.paper for document in documents] == ["7", "8"]
    for document in documents:
        assert (document.date, document.title, document.passages[1].text) == ("2001-12", TITLE, ABSTRACT)
        assert [ABSTRACT[mention.start : mention.stop] for mention in document.passages[1].mentions] == [
            *("zx", "glimpox", "mice", "ZZ1 & ZZ2", "V6E")
        ]
        assert [(relation.subject.id, relation.predicate, relation.object.id) for relation in document.relations] == [
            ("D900001", "treat", "D900002"),
            ("D900002", "cause", "rs55"),
            ("NCBIGene:92", "stimulate", "D900002"),
        ]


def test_relations_have_names_dates_sentences_and_no_importance(corpus, tmp_path):
    unrelated_document = build_json_document(8) | {"relations": [{"infons": {"type": "Bind"}}]}
    text = "\n".join(map(json.dumps, [DOCUMENTS[0], {"detail": "Not found"}, unrelated_document]))
    corpus.load(create_file(tmp_path, text).path)
    assert corpus.run_sql(
        "SELECT subject, predicate, object, subject_text, object_text, section, heading, sentence_number, given"
        " FROM mentions ORDER BY ALL"
    ) == [
        ("D900001", "treat", "D900002", "Zorbex", "glimpox", "title", None, 1, None),
        ("D900002", "stimulate", "NCBIGene:92", "glimpox", "ZZ1 & ZZ2", "abstract", "RESULTS", 2, None),
        ("rs55", "cause", "D900002", "V6E", "glimpox", "abstract", "RESULTS", 3, None),
    ]
    assert corpus.run_sql("SELECT sentence, first_day, last_day FROM statements WHERE predicate = 'cause'") == [
        (f"{FIRST_SENTENCE} [...] It had V6E.", date(2001, 12, 1), date(2001, 12, 31))
    ]
    assert corpus.run_sql("SELECT id, name, types FROM concepts ORDER BY id") == [
        ("D900001", "Zorbexamide", ["chem"]),
        ("D900002", "Glimpox", ["dsyn"]),
        ("NCBIGene:92", "ZZ1", ["gngm"]),
        ("rs55", "p.V6E", ["nusq"]),
    ]
    assert corpus.run_sql("SELECT paper, count(*) FROM paper_entities GROUP BY ALL ORDER BY ALL") == [
        ("7", 4),
        ("8", 4),
    ]
    assert corpus.rejected == [
        (2, "it is no BioC document (Object missing required field `passages`)"),
        (3, "a relation in paper 8 lacks one of the infons type, role1 and role2"),
    ]
    assert corpus.directory.read_manifest().sources[0].two_way == ["stimulate"]


def test_one_relation_is_one_statement_by_every_route(corpus, tmp_path):
    members = {
        "a.json": JSON_LINES.splitlines()[0],
        "b.xml": format_xml_collection(DOCUMENTS[:1]),
        "c.pubtator": f"7|t|{TITLE}\n7\t0\t6\tZorbex\tChemical\tMESH:D900001\n"
        "7\t11\t18\tglimpox\tDisease\tMESH:D900002\n"
        "7\tNegative_Correlation\tMESH:D900002\tMESH:D900001\n7\tPositive_Correlation\tMESH:D900002\t92\n"
        "7\tPositive_Correlation\tMESH:D900002\tRS#:55;CorrespondingGene:92\n",
        "relation2pubtator3": "7\ttreat\tChemical|MESH:D900001\tDisease|MESH:D900002\n"
        "7\tcause\tDisease|MESH:D900002\tProteinMutation|RS#:55\n7\tstimulate\tDisease|MESH:D900002\tGene|92\n",
    }
    with tarfile.open(tmp_path / "bulk.tar.gz", "w:gz") as archive:
        for name, text in members.items():
            archive.add(create_file(tmp_path, text).path, name)
    counts = corpus.load(tmp_path / "bulk.tar.gz").counts
    assert (counts.read, counts.statements, counts.concepts) == (12, 3, 4)


def test_co_mentions_of_full_text_have_sections_and_skip_references(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(document_batches, "MAX_SENTENCE_ENTITY_COUNT", 2)
    passages = [
        build_passage(TITLE, 0, section_type="TITLE", **{"article-id_pmid": "7", "article-id_pmc": "33"}),
        build_passage(ABSTRACT, 20, section_type="ABSTRACT"),
        build_passage("See V6E. In Fig. 2 mice got zx.", 200, section_type="CONCL"),
        build_passage("V6E\tzx", 300, section_type="TABLE", type="table"),
        build_passage("V6E and glimpox.", 400, section_type="REF"),
    ]
    file = create_file(tmp_path, format_xml_collection([{"id": "33", "passages": passages, "relations": []}]))
    corpus.load(file.path, co_mentions=True)
    assert corpus.run_sql(
        "SELECT paper, subject, predicate, object, subject_text, section, sentence_number, sentence"
        " FROM mentions ORDER BY ALL"
    ) == [
        ("7", "D900001", "COOCCURS_WITH", "D900002", "Zorbex", "title", 1, TITLE),
        ("7", "D900001", "COOCCURS_WITH", "NCBITaxon:10090", "zx", "conclusion", 2, "In Fig. 2 mice got zx."),
    ]
    assert corpus.run_sql("SELECT name FROM concepts WHERE generic") == [("Mice",)]
    assert corpus.rejected == [
        (2, "a sentence of paper 7 gives no co-mentions, since it has more than 2 entities or 5,000 characters")
    ]


def test_biored_relations_keep_type_and_label(tmp_path):
    annotations = [
        {"infons": {"type": entity_type, "identifier": identifier}, "locations": [{"offset": 0, "length": 1}]}
        for entity_type, identifier in [("ChemicalEntity", "D900001"), ("GeneOrGeneProduct", "92")]
    ]
    relation = {"infons": {"entity1": "92", "entity2": "D900001", "type": "Bind", "novel": "Novel"}}
    document = {"id": "7", "passages": [{"text": TITLE, "annotations": annotations}], "relations": [relation]}
    ((result,),) = [item.relations for item in read_json_documents(create_file(tmp_path, json.dumps(document)))]
    assert (result.subject.id, result.predicate, result.importance) == ("NCBIGene:92", "Bind", "1")
    assert (result.object.id, result.object.type) == ("D900001", "chem")


def test_pmc_number_without_pmid_is_not_read_as_pmid(tmp_path):
    document = {"id": "33", "passages": [build_passage(TITLE, 0, **{"article-id_pmc": "33"})]}
    assert [item.paper for item in read_json_documents(create_file(tmp_path, json.dumps(document)))] == ["PMC33"]


@pytest.mark.parametrize(
    ("citation", "timestamp", "year", "expected"),
    [
        ("J (1902). 1977 May;125(5):483-4.", "1977-05-01", "1977", "1977-05"),
        ("J. 1992;151 Suppl 1:S32-8.", "1992-01-01", "1992", "1992"),
        ("J. 1992 May 1;89(9):4187-91.", "1992-05-01", "1992", "1992-05-01"),
        ("J. 2001 Spring;106(1):102-14.", "2001-04-01", "2001", "2001"),
        ("J. 1976 Mar-Apr;271(2):211-4.", "1976-03-01", "1976", "1976-03/1976-04"),
        ("J. 2006 Feb;21(2):503-11. Epub 2005 Nov 10.", "2006-02-01", "2006", "2005-11-10"),
        ("J. 2002 Nov 15;298:1415-8. Epub 2002 ", "2002-11-15", "2002", "2002-01-01/2002-11-15"),
        ("J. 2007 Feb;7(1-2):147-50. Epub ", "2007-02-01", "2007", "2006-01/2007-02"),
        ("J. 2010 Oct;138(10):1319-25. Epub 2011 Jan 10.", "2010-10-01", "2010", "2010-10"),
        ("J. 2023 Jun;36(3):679-684. doi: ", "2021-10-20", "2023", "2021-10-20"),
        ("J;2023Apr18. doi:10.1016/j.2023.04.001", "2023-08-01", "2023", "2023-04-18"),
        ("J;2023Apr 12. doi:10.1/2", "", "2023", "2023-04"),
        ("", "2012-03-19", "2012", "2012-03-19"),
        ("", "", "2018", "2018"),
        ("", "", "", None),
    ],
)
def test_date_is_earliest_publication_at_its_true_precision(citation, timestamp, year, expected):
    assert infer_publication_date(citation, timestamp and f"{timestamp}T00:00:00Z", year) == expected


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (JSON_LINES[:-40].encode(), "line 2: the JSON is damaged or unfinished"),
        (json.dumps({"PubTator3": DOCUMENTS})[:-2].encode(), "the list of documents is not closed"),
        (f"{JSON_LINES}<html>Bad gateway".encode(), "line 3: .* starts at '<html>Bad gateway'"),
        (JSON_LINES.encode("cp1252"), "line 1: this is not utf-8 text"),
        (b'{"passages": ["' + b"x" * 2**23, "more than 1 MB, which is the limit"),
        (b"[" * 100, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_json_is_refused(tmp_path, monkeypatch, content, expected_message):
    monkeypatch.setattr(bioc_json, "MAX_DOCUMENT_BYTES", 2**20)
    (tmp_path / "input").write_bytes(content)
    with pytest.raises(InputError, match=expected_message):
        list(read_json_documents(InputFile(tmp_path / "input")))


def test_single_line_json_is_streamed(tmp_path):
    document = {"id": "7", "passages": [{"text": "x" * 100_000}]}
    peak_byte_counts = []
    for document_count in (100, 300):
        file = create_file(tmp_path, json.dumps({"PubTator3": [document] * document_count}))
        tracemalloc.start()
        deque(read_json_documents(file), maxlen=0)
        peak_byte_counts.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peak_byte_counts[1] < 1.2 * peak_byte_counts[0]


def test_cord19_json_is_not_bioc(tmp_path):
    text = json.dumps({"paper_id": "a", "body_text": [{"text": 'The "passages": [1] of cells'}]})
    assert detect_format(create_file(tmp_path, text)) is None
