"""MeSH, gene_info and a user's vocabulary, on synthetic records with real tree numbers."""

import pytest

from semlbd.api import Question
from semlbd.corpus.errors import InputError
from support.assertions import get_marks
from support.corpus import Corpus
from support.factories import write_text

# Each record's id, terms, tree numbers or mapped headings, and actions.
DESCRIPTORS = [
    ("D000001", "Anemia, Sickle Cell|HbS Disease", "C15.378.420.155", ""),
    ("D000002", "Hemoglobin SC Disease", "C15.378.420.155.440", ""),
    ("D000003", "Hemic and Lymphatic Diseases", "C15", ""),
    ("D000004", "Acetaminophen|Tylenol|APAP", "D02.065.199", "D000009"),
    ("D000005", "Benzene", "D02.455.426", "D000010 D000011"),
    ("D000006", "Magnesium", "D01.268.552", "D999999"),
    ("D000007", "Pain|Ache", "C23.888.592.612 F02.830.816", ""),
    ("D000008", "Cats|Cat", "B01.050.150.900.649.313.750", ""),
    ("D000009", "Antipyretics", "D27.505.696.068", ""),
    ("D000010", "Carcinogens", "D27.888.569.100", ""),
    ("D000011", "Solvents", "D27.720.844", ""),
]
SUPPLEMENTARY_RECORDS = [("C000001", "zorbexamol|ZX-1", "*D000004 D000006", "D000009")]
GENE_INFO = """
    #tax_id\tGeneID\tSymbol\tSynonyms\tdescription\tOther_designations
    9606\t1\tTP53\tp53|APAP\ttumor protein p53\t-
    9606\t2\tCAT\tp53|ZZ\tcatalase\t-
    9606\t3\tZZ3\tZZ\t-\t-
    9606\t4\t2-Sep\t-\tseptin 2\t-
    9606\t5\tNEWENTRY\t-\tRecord to support submission\t-
"""


def format_list(path, values):
    """Return the list element that starts `path`, with the nested elements of the rest for each of `values`."""
    list_tag, *tags = path.split("/")
    start_tags = "".join(f"<{tag}>" for tag in tags)
    end_tags = "".join(f"</{tag}>" for tag in reversed(tags))
    return f"<{list_tag}>{''.join(start_tags + value + end_tags for value in values)}</{list_tag}>"


def write_mesh(path, record_tag, prefix, link_path, records):
    """Write `records` as MeSH's XML. `prefix` starts the tags of a record's id and name. Return `path`."""
    lines = [
        f"<{record_tag}><{prefix}UI>{id_}</{prefix}UI>"
        + format_list(f"{prefix}Name/String", terms.split("|")[:1])
        + format_list(link_path, links.split())
        + format_list(
            "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI", actions.split()
        )
        + format_list("ConceptList/Concept/TermList/Term/String", terms.split("|"))
        + f"</{record_tag}>"
        for id_, terms, links, actions in records
    ]
    return write_text(path, "\n".join([f"<{record_tag}Set>", *lines, f"</{record_tag}Set>"]))


@pytest.fixture
def vocabulary_paths(tmp_path):
    """The paths of the descriptors, the supplementary records and the genes."""
    heading_path = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"
    return [
        write_mesh(tmp_path / "desc.xml", "DescriptorRecord", "Descriptor", "TreeNumberList/TreeNumber", DESCRIPTORS),
        write_mesh(
            tmp_path / "supp.xml", "SupplementalRecord", "SupplementalRecord", heading_path, SUPPLEMENTARY_RECORDS
        ),
        write_text(tmp_path / "gene_info", GENE_INFO),
    ]


def get_concepts(corpus):
    """Return each concept's name, types and whether it is generic, as one string by id."""
    rows = corpus.run_sql("SELECT id, name, types, generic FROM concepts")
    return {id_: " ".join([name, *types, *["generic"] * generic]) for id_, name, types, generic in rows}


def test_names_and_types_follow_precedence_in_any_load_order(corpus, vocabulary_paths, tmp_path):
    table = """
        subject,subject_type,predicate,object
        D000006,elii,TREATS,MESH:D000001
        D000004,,TREATS,D000007
        D000005,,CAUSES,D000003
        C000001,,ISA,D000009
        D000002,,AFFECTS,Cats
        CAT,,AFFECTS,NCBIGene:1
    """
    paths = [
        write_text(tmp_path / "t.csv", table),
        write_text(tmp_path / "relations", "7\ttreat\tChemical|MESH:D000004\tDisease|MESH:D000007"),
        write_text(tmp_path / "own.csv", "id,name,type\nmesh:D000002,SC disease,cgab"),
        *vocabulary_paths,
    ]
    concepts = get_concepts(corpus.load(*paths))
    assert concepts == {
        "C000001": "zorbexamol chem orch phsu",
        "CAT": "CAT gngm",
        "Cats": "Cats mamm generic",
        "D000001": "Anemia, Sickle Cell dsyn",
        "D000002": "SC disease cgab",
        "D000003": "Hemic and Lymphatic Diseases dsyn generic",
        "D000004": "Acetaminophen chem orch phsu",
        "D000005": "Benzene chem hops orch",
        "D000006": "Magnesium elii phsu",
        "D000007": "Pain dsyn sosy",
        "D000009": "Antipyretics chvf",
        "NCBIGene:1": "TP53 gngm",
    }
    assert corpus.rejected == [(5, 'the Symbol "2-Sep" was converted to a date; load the file as NCBI publishes it')]
    reversed_corpus = Corpus(tmp_path / "reversed").load(*paths[:2:-1]).load(*paths[2::-1])
    assert get_concepts(reversed_corpus) == concepts
    umls_paths = [
        write_text(
            tmp_path / "MRCONSO.RRF", "C0000001|ENG|P|L1|PF|S1|Y|A1||M1|D000004|MSH|MH|D000004|Paracetamol|0|N||"
        ),
        write_text(tmp_path / "MRSTY.RRF", "C0000001|T109|A1|Organic Chemical|AT1||"),
    ]
    assert get_concepts(corpus.load(*umls_paths))["D000004"] == "Paracetamol orch"


def test_lookup_subtypes_and_marks_use_vocabularies(workspace, vocabulary_paths, tmp_path):
    table = """
        subject,subject_name,predicate,object
        NCBIGene:1,p53,CAUSES,D000001
        D000004,,INHIBITS,NCBIGene:1
        D000006,,INHIBITS,NCBIGene:1
        Own drug,,INHIBITS,NCBIGene:1
        D000004,,TREATS,D000002
        Own drug,,TREATS,Own subtype
        NCBIGene:2,,AFFECTS,NCBIGene:3
        X1,pain,AFFECTS,X2
        X2,"VEGF protein, human|VEGFA",AFFECTS,X3
        X3,Leukemia Myeloid Acute,AFFECTS,X1
    """
    own_vocabulary = write_text(tmp_path / "own.csv", "id,parents\nOwn subtype,D000002")
    workspace.load(write_text(tmp_path / "t.csv", table), own_vocabulary, *vocabulary_paths)
    assert get_marks(workspace.discover("sickle cell anemia", Question(hops=2))) == {
        "D000004": "subtype Hemoglobin SC Disease start MeSH",
        "D000006": "",
        "Own drug": "subtype Own subtype start vocabulary",
    }
    drugs = workspace.discover("hbs disease", Question(target_types=["phsu"]), subtypes=True)
    assert drugs["name"].tolist() == ["Magnesium"]
    assert workspace.search("tylenol")["id"].tolist() == ["D000004"]

    expected_ids = {
        "Tylenol": "D000004",
        "APAP": "D000004",
        "p53": "NCBIGene:1",
        "catalase": "NCBIGene:2",
        "ache": "X1",
        "VEGFA": "X2",
        "acute myeloid leukemia": "X3",
    }
    assert workspace.ids(list(expected_ids)) == list(expected_ids.values())
    targets = ["Tylenol", "ZZ", "Tylenoll", "magnesia", "Snake oil"]
    assert workspace.discover("D000001", Question(targets=targets)).attrs["unmatched"] == {
        "ZZ": "the name of several concepts (NCBIGene:2, NCBIGene:3)",
        "Tylenoll": "not in the graph. The nearest: Acetaminophen (D000004)",
        "magnesia": "not in the graph. The nearest: Magnesium (D000006)",
        "Snake oil": "not in the graph",
    }


def test_own_vocabulary_is_read_as_spreadsheet_saves_it(corpus, tmp_path, caplog):
    table = """
        My terms;;;;
        Code;Name;Synonyms;Types;Parents
        1.0;Sodium;"Na; Natrium";ELII;NA
        2;Salt, Table;"NaCl|salt; common";inch,food;1.0
        3;Brine;;;Salt, Table|entrez:7
        4;Mix;;;2, 3
        ;No id;;;
        1.2E+7;Rounded;;;
    """
    corpus.load(write_text(tmp_path / "own.csv", table), columns={"id": "Code"})
    assert corpus.run_sql("SELECT id, list(term ORDER BY term) FROM source_terms GROUP BY id ORDER BY id")[:2] == [
        ("1", ["Na", "Natrium", "Sodium"]),
        ("2", ["NaCl", "Salt, Table", "salt; common"]),
    ]
    types = corpus.run_sql("SELECT id, type FROM source_vocabulary_types ORDER BY ALL")
    assert types == [("1", "elii"), ("2", "food"), ("2", "inch")]
    parents = corpus.run_sql("SELECT id, atom[6:] FROM source_parents ORDER BY ALL")
    assert parents == [("2", "1"), ("3", "2"), ("3", "NCBIGene:7"), ("4", "2"), ("4", "3")]
    assert [(line, reason[:15]) for line, reason in corpus.rejected] == [(7, "the id is empty"), (8, 'the id "1.2E+7"')]

    corpus.load(write_text(tmp_path / "commas.csv", 'id,synonyms\n5,"Tylenol, Panadol"'))
    assert "line 2: 'Tylenol, Panadol' is read as one synonym" in caplog.text
    with pytest.raises(InputError, match="cannot tell the format"):
        corpus.load(write_text(tmp_path / "search.csv", "id,name,types,papers,generic\n1,Sodium,elii,3,False"))
