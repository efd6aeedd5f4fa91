"""The readers of SemRep's output formats."""

import pytest

from support.corpus import Corpus
from support.factories import write_text
from support.semrep_samples import FIELDED_OUTPUT, format_negated_relation


def test_fielded_output_yields_relations_with_sentences(tmp_path):
    corpus = Corpus(tmp_path / "w").load(write_text(tmp_path / "out", FIELDED_OUTPUT))
    columns = "left(paper, 9), subject, predicate, object, section, heading, inference, sentence"
    assert corpus.run_sql(f"SELECT {columns} FROM mentions ORDER BY ordinal") == [
        ("5", "C01", "TREATS", "C02", "title", None, "SPEC", "Zorbex treats | cures glimpox."),
        ("5", "C01", "NEG_INHIBITS", "NCBIGene:99+1000", "abstract", "RESULTS", None, "No effect on ZZ."),
        ("anonymous", "C01", "same_as", "C02", "body", None, None, None),
    ]
    assert corpus.run_sql("SELECT line FROM source_rejected") == [(1,), (9,)]


def test_concept_has_most_frequent_type_unless_table_declares_types(tmp_path):
    corpus = Corpus(tmp_path / "w").load(write_text(tmp_path / "out", FIELDED_OUTPUT))
    concept_query = "SELECT name, types FROM concepts"
    assert corpus.run_sql(concept_query) == [("Zorbex", ["phsu"]), ("Glimpox", ["dsyn"]), ("ZZ1,ZZ2", ["gngm"])]
    corpus.load(write_text(tmp_path / "t", "subject,subject_type,predicate,object\nC01,horm;aapp,p,C02"))
    assert corpus.run_sql(concept_query)[0] == ("Zorbex", ["aapp", "horm"])


PLAIN_OUTPUT = """
    ----- Citation 5 -----
    5.ab.1 Zorbex spares       genes.
    5.ab.1|relation|C0000001|Zorbex|phsu|phsu|||NEG_TREATS|||gngm|gngm|22,7|BB,AA
    5.ab.1|coreference|C0000001|Zorbex|phsu|||COREF|C0000002|Drug|phsu||
    [2]: *** ERROR *** ERROR *** ERROR ***
"""

XML_OUTPUT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE SemRepAnnotation PUBLIC "-//NLM//DTD SemRep Output//EN" "absent.dtd">
<SemRepAnnotation><Document id="D5"><Utterance section="ab" number="1" text="Zorbex spares       genes.">
<Entity id="E1" cui="C0000001" name="Zorbex" text="Zorbex"/><Entity id="E2" entrezID="22,7" entrezName="BB,AA"/>
<Predication negated="true"><Subject entityID="E1" relSemType="phsu"/><Predicate type="TREATS"/>
<Object entityID="E2" relSemType="gngm"/></Predication></Utterance></Document></SemRepAnnotation>
"""


@pytest.mark.parametrize(
    ("text", "rejected_count"),
    [
        (f"SE|5||ab|1|text|0|20|Zorbex spares genes.\n{format_negated_relation()}", 0),
        (f"SE|5||ab|1|text|Zorbex spares genes.\n{format_negated_relation()}", 0),
        (f"SE|5||ab|1|text|0|20|Zorbex spares genes.\n{format_negated_relation()}|FACT|CERTAINTY|L3", 0),
        (
            f"SE|5||ab|1|text|0|20|Zorbex spares genes.\n{format_negated_relation(words='Zor|bex')}\n"
            f"{format_negated_relation()[:90]}{format_negated_relation()}",
            1,
        ),
        (PLAIN_OUTPUT, 1),
        (PLAIN_OUTPUT + "5.ab.1|relation|C0000001|Zorbex|phsu", 2),
        (XML_OUTPUT, 0),
        (XML_OUTPUT + "[2]: *** ERROR *** ERROR ***\n" + XML_OUTPUT.replace('entityID="E1"', 'entityID="E9"'), 2),
    ],
)
def test_each_output_format_yields_same_statement(tmp_path, corpus, text, rejected_count):
    corpus.load(write_text(tmp_path / "output", text))
    assert (corpus.counts.read, corpus.counts.rejected) == (1, rejected_count)
    assert corpus.run_sql("SELECT paper, subject, predicate, object, in_abstract, sentence FROM statements") == [
        ("5", "C0000001", "NEG_TREATS", "NCBIGene:7+22", True, "Zorbex spares genes.")
    ]
    assert corpus.run_sql("SELECT name, types FROM concepts") == [("Zorbex", ["phsu"]), ("BB,AA", ["gngm"])]


def test_paper_id_may_contain_dots_or_come_from_file_name(tmp_path, corpus):
    dotted_id_file = write_text(tmp_path / "plain", PLAIN_OUTPUT.replace("5.ab", "notes.ab.v2.tx"))
    corpus.load(
        dotted_id_file, write_text(tmp_path / "ab12cd34.txt.out", format_negated_relation(id="00000000", section="tx"))
    )
    assert corpus.run_sql("SELECT paper, section FROM mentions ORDER BY 1") == [
        ("ab12cd34", "body"),
        ("notes.ab.v2", "body"),
    ]
