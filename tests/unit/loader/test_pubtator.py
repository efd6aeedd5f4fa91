"""The reader of PubTator files."""

import pytest

from semlbd.api import Question
from semlbd.loader.readers.pubtator_entities import parse_annotated_entities, scope_entity
from semlbd.loader.readers.pubtator_verbs import derive_verb
from support.classifier import extract_features
from support.corpus import Corpus
from support.factories import write_text

PUBTATOR_TEXT = """
    7|t|Zorbex in glimpox.
    7|a|AIM: Rats vs. Mice get glimpox. RESULTS: Zorbex eased it. ZZ1 rose.
    7\t0\t6\tZorbex\tChemicalEntity\tD1
    7\t10\t17\tglimpox\tDiseaseOrPhenotypicFeature\tD2
    7\t42\t49\tglimpox\tDiseaseOrPhenotypicFeature\tD2,D3
    7\t60\t66\tZorbex\tChemicalEntity\tD1
    7\t77\t80\tZZ1\tSequenceVariant\tc|DEL|1|
    7\tNegative_Correlation\tD1\tD2\tNovel
    7\tAssociation\tc|DEL|1|\tD1\tNo
    7\tAssociation\tD3\tD2\tMaybe
    7\tBind
"""


def test_relations_have_labels_and_nearest_sentences(tmp_path):
    corpus = Corpus(tmp_path / "w").load(write_text(tmp_path / "t", PUBTATOR_TEXT))
    assert corpus.run_sql(
        "SELECT subject, object, section, heading, sentence, given FROM mentions ORDER BY ordinal"
    ) == [
        ("D1", "D2", "title", None, "Zorbex in glimpox.", 100),
        ("c|DEL|1|", "D1", "abstract", "RESULTS", "RESULTS: Zorbex eased it. [...] ZZ1 rose.", 0),
    ]
    assert corpus.run_sql("SELECT line FROM source_rejected") == [(10,), (11,)]
    assert corpus.run_sql("SELECT name, types FROM concepts") == [
        ("Zorbex", ["chem"]),
        ("glimpox", ["dsyn"]),
        ("ZZ1", ["nusq"]),
    ]
    features = extract_features(corpus, "files")
    assert features[["stated_in_title", "shared_sentences", "from_end", "types"]].to_numpy().tolist() == [
        [1, 1, 3, "chem dsyn"],
        [0, 0, 0, "chem nusq"],
    ]


def test_cells_that_spreadsheet_quoted_are_read(corpus, tmp_path):
    text = '"7|t|Zorbex, ""zx""."\t\t\r\n7\t0\t6\tZorbex\tChemical\t"D1,D2"\r\n7\tComparison\tD2\tD1\t\t\r\n'
    (tmp_path / "t").write_text(text)
    assert corpus.load(tmp_path / "t").run_sql("SELECT paper, subject, predicate, object, sentence FROM mentions") == [
        ("7", "D1", "compare", "D2", 'Zorbex, "zx".')
    ]


def test_classifier_counts_each_sentence_with_both_concepts_as_mention(tmp_path):
    corpus = Corpus(tmp_path / "w").load(write_text(tmp_path / "t", PUBTATOR_TEXT + "7\t73\t75\tit\tDisease\tD2"))
    assert corpus.counts.read == 2
    assert extract_features(corpus, "files")[["mentions", "in_title", "in_results"]].to_numpy().tolist()[0] == [2, 1, 1]


def test_relations_are_undirected_by_default(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "t", PUBTATOR_TEXT.replace("c|DEL|1|\tD1", "D1\tc|DEL|1|")))
    assert workspace.discover("D2")["name"].tolist() == ["ZZ1"]
    assert workspace.discover("D2", Question(direction="stated")).empty


@pytest.mark.parametrize(
    ("entity_type", "identifier", "expected_ids"),
    [
        ("Disease", "MESH:D011565", ["D011565"]),
        ("Disease", "D002318|D012131", ["D002318", "D012131"]),
        ("DiseaseOrPhenotypicFeature", "OMIM:608033", ["OMIM:608033"]),
        ("Chemical", "-1", []),
        ("Chromosome", "17", []),
        ("GeneOrGeneProduct", "673,7", ["NCBIGene:673", "NCBIGene:7"]),
        ("Gene", "673(Tax:9606);7", ["NCBIGene:7+673"]),
        ("OrganismTaxon", "9606", ["NCBITaxon:9606"]),
        ("CellLine", "CVCL:1724", ["CVCL_1724"]),
        ("SequenceVariant", "rs113488022", ["rs113488022"]),
        ("Variant", "tmVar:p|SUB|V|600|E;HGVS:p.V600E;CorrespondingGene:673;RS#:113488022;CA#:1", ["rs113488022"]),
        ("DNAMutation", "tmVar:c|DEL|185|AG;HGVS:c.185delAG;CorrespondingGene:672", ["c.185delAG@NCBIGene:672"]),
        ("Variant", "HGVS:g.3243A>G", ["g.3243A>G"]),
        ("Variant", "HGVS:c.76A>G", ["c.76A>G@paper:7"]),
        ("Variant", "CorrespondingGene:45;VariantGroup:1;tmVar:c|SUB|A||G", ["c|SUB|A||G@NCBIGene:45@paper:7"]),
    ],
)
def test_entity_ids_have_standard_spelling(entity_type, identifier, expected_ids):
    entities = parse_annotated_entities(entity_type, identifier, None)
    assert [scope_entity(entity, "7").id for entity in entities] == expected_ids


@pytest.mark.parametrize(
    ("relation_type", "first_type", "second_type", "expected_verb"),
    [
        ("Negative_Correlation", "dsyn", "nusq", "prevent"),
        ("Negative_Correlation", "chem", "nusq", "inhibit"),
        ("Negative_Correlation", "chem", "gngm", "negative_correlate"),
        ("Positive_Correlation", "chem", "dsyn", "cause"),
        ("Bind", "gngm", "gngm", "interact"),
        ("CID", "chem", "dsyn", "cause"),
        ("Phosphorylates", "gngm", "gngm", "Phosphorylates"),
    ],
)
def test_verb_follows_from_relation_type_and_entity_types(relation_type, first_type, second_type, expected_verb):
    assert derive_verb(relation_type, first_type, second_type) == expected_verb


def test_variant_without_gene_is_one_concept_per_paper_in_text_and_bulk_file(corpus, tmp_path):
    text = """
        7|t|A76G in glimpox.
        7\t0\t4\tA76G\tDNAMutation\ttmVar:c|SUB|A|76|G;HGVS:c.76A>G;VariantGroup:0
        7\t8\t15\tglimpox\tDisease\tMESH:D2
        7\tAssociation\tHGVS:c.76A>G\tMESH:D2
    """
    relations = "".join(f"{paper}\tassociate\tDisease|MESH:D2\tDNAMutation|HGVS:c.76A>G\n" for paper in (7, 8))
    corpus.load(write_text(tmp_path / "t", text), co_mentions=True).load(write_text(tmp_path / "r", relations))
    assert corpus.run_sql("SELECT paper, subject, predicate, object FROM statements ORDER BY ALL") == [
        ("7", "D2", "COOCCURS_WITH", "c.76A>G@paper:7"),
        ("7", "D2", "associate", "c.76A>G@paper:7"),
        ("8", "D2", "associate", "c.76A>G@paper:8"),
    ]
