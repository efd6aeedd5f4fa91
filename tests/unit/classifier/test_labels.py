"""Labelling rules and vector files."""

import gzip

import pytest

from semlbd.api import ClassifierError, InputError, Rules, Workspace
from semlbd.classifier import data_scope
from semlbd.classifier.embeddings import read_embeddings
from semlbd.classifier.labels import label_statements
from semlbd.corpus.tables import open_corpus
from support.corpus import Corpus
from support.factories import write_text

HEADER = "paper,date,subject,predicate,object,section,heading,importance"

# cos(a, near) = 0.8 and cos(a, b) = 0. Of the predicates' words, cos(treats, prevents) = 0.6.
CONCEPT_VECTORS = '"","V1","V2","V3"\n"a",2,0,0\n"near",0.8,0,0.6\n"b",0,1,0\n"zero",0,0,0\n'

WORD_VECTORS = "treats 1 0\nprevents 0.6 0.8\ninteracts 0 1\n. . . 5 5\nwith 0 1\n"


@pytest.fixture
def create_corpus(tmp_path):
    """A function that loads rows without a header or trailing cells into a new corpus."""

    def load_rows(rows, name="corpus"):
        lines = [line.strip() + "," * (7 - line.count(",")) for line in rows.strip().splitlines()]
        return Corpus(tmp_path / name).load(write_text(tmp_path / f"{name}.csv", "\n".join([HEADER, *lines])))

    return load_rows


@pytest.fixture
def vector_files(tmp_path):
    """The paths of the concept and word vectors, as arguments of `Rules`."""
    return {
        "concept_vectors": write_text(tmp_path / "concepts", CONCEPT_VECTORS),
        "word_vectors": write_text(tmp_path / "words", WORD_VECTORS),
    }


def compute_labels(corpus, column="outcome", reference=None, before=None, **rules):
    """Label `corpus` with `Rules(**rules)`, and return `column` of each statement by its space-separated key."""
    reference_path = reference.directory.path if reference else None
    with open_corpus(corpus.directory, corpus.directory.read_manifest()) as db:
        data_scope.create_scope_tables(db, data_scope.DataScope(before, None, reference_path))
        label_statements(db, Rules(**rules), has_reference=bool(reference))
        return dict(
            db.sql(f"SELECT concat_ws(' ', paper, subject, predicate, object), {column} FROM labelled").fetchall()
        )


def test_labels_without_vectors_use_exact_matches(create_corpus):
    corpus = create_corpus("""
        1,2001,a,TREATS,b,abstract
        1,2001,a,TREATS,b,Results
        1,2001,b,TREATS,a,results
        1,2001,a,TREATS,c,results
        1,2001,a,NEG_TREATS,b,results
        1,2001,c,INTERACTS_WITH,d,title
        1,2001,d,INTERACTS_WITH,c,1. Introduction
        2,2002,a,TREATS,b,body
    """)
    assert compute_labels(corpus) == {
        "1 a TREATS b": "important",
        "1 d INTERACTS_WITH c": "important",
        "1 b TREATS a": "unimportant",
        "1 a TREATS c": "unimportant",
        "1 a NEG_TREATS b": "unimportant",
        "2 a TREATS b": "unlabelled",
    }
    classifier = Workspace(corpus.directory.path).classifier
    labels = classifier.label()
    assert (labels.important, labels.unimportant, labels.unlabelled, labels.papers) == (2, 3, 1, 1)
    assert "exact matches label" in labels.rule
    assert labels.examples["outcome"].value_counts().to_dict() == {"important": 2, "unimportant": 3, "unlabelled": 1}
    results = [classifier.label(before=2002), classifier.label(after=2002), classifier.label(before="2001-12-31")]
    assert [(result.unimportant, result.unlabelled) for result in results] == [(3, 0), (0, 1), (0, 0)]


SIMILAR_ROWS = """
    1,,a,TREATS,b,abstract
    1,,x,CAUSES,zero,abstract
    1,,a,TREATS,b,body
    1,,near,TREATS,b,body
    1,,near,PREVENTS,b,body
    1,,b,TREATS,a,body
    1,,a,NEG_TREATS,b,body
    1,,x,CAUSES,y,body
    1,,b,INTERACTS_WITH,near,body
    2,,a,NEG_TREATS,zero,abstract
    2,,a,NEG_PREVENTS,zero,body
"""


def test_similarity_is_maximum_sum_of_three_cosines(create_corpus, vector_files):
    assert compute_labels(create_corpus(SIMILAR_ROWS), "similarity", **vector_files) == {
        "1 a TREATS b": 3,
        "1 near TREATS b": 2.8,
        "1 near PREVENTS b": 2.4,
        "1 b TREATS a": 1,
        "1 a NEG_TREATS b": 0,
        "1 x CAUSES y": 2,
        "1 b INTERACTS_WITH near": 1.8,
        "2 a NEG_PREVENTS zero": 2.6,
    }


@pytest.mark.parametrize(
    ("rules", "expected_counts"),
    [
        ({}, (3, 2, 3)),
        ({"band": False}, (3, 5, 0)),
        ({"important_from": 3, "unimportant_to": 2}, (1, 4, 3)),
        ({"important_from": 2, "band": False}, (5, 3, 0)),
    ],
)
def test_thresholds_and_band_determine_class_counts(create_corpus, vector_files, rules, expected_counts):
    labels = Workspace(create_corpus(SIMILAR_ROWS).directory.path).classifier.label(Rules(**vector_files, **rules))
    assert (labels.important, labels.unimportant, labels.in_band) == expected_counts
    assert "3 of 6 concepts and 5 of 6 predicates have a vector" in labels.rule


def test_reference_excludes_known_triples_and_frequent_concepts(create_corpus):
    hub_rows = "\n".join(f"r{n},1990,hub,CAUSES,rare{n}" for n in range(100))
    reference = create_corpus(
        f"""{hub_rows}
        r1,1990,a,TREATS,old
        r2,1990,old,INTERACTS_WITH,a
        r-late,2020,a,TREATS,later
        1,2001,a,TREATS,own
        """,
        "reference",
    )
    predicate_objects = ["TREATS,old", "INTERACTS_WITH,old", "TREATS,later", "TREATS,own", "TREATS,hub", "CAUSES,old"]
    body_rows = [f"1,2001,a,{cells},body" for cells in predicate_objects]
    corpus = create_corpus("\n".join(["1,2001,a,TREATS,own,abstract", *body_rows]))
    assert compute_labels(corpus, reference=reference) == {
        "1 a TREATS old": "known",
        "1 a INTERACTS_WITH old": "known",
        "1 a TREATS hub": "frequent",
        "1 a TREATS own": "important",
        "1 a TREATS later": "unimportant",
        "1 a CAUSES old": "unimportant",
    }
    classifier = Workspace(corpus.directory.path).classifier
    labels = classifier.label(reference=reference.directory.path)
    assert (labels.known, labels.frequent) == (2, 1)
    with pytest.raises(ClassifierError, match="no statements before 1980"):
        classifier.label(reference=reference.directory.path, before=1980)


def test_corpus_without_bodies_is_labelled_by_title_and_conclusion(create_corpus):
    corpus = create_corpus("""
        0,1990,a,TREATS,old,ab
        1,2001,a,TREATS,b,ti
        1,2001,a,TREATS,old,ti
        1,2001,a,TREATS,c,ab,CONCLUSIONS
        1,2001,a,TREATS,b,ab
        1,2001,a,TREATS,c,ab,RESULTS
        1,2001,a,TREATS,d,ab,BACKGROUND
        1,2001,a,TREATS,old,ab
    """)
    assert compute_labels(corpus) == {
        "0 a TREATS old": "unlabelled",
        "1 a TREATS b": "important",
        "1 a TREATS c": "important",
        "1 a TREATS d": "unimportant",
        "1 a TREATS old": "known",
    }
    assert "stand in" in Workspace(corpus.directory.path).classifier.label().rule
    assert compute_labels(corpus, labels="abstract") == {}


def test_binary_file_labels_take_precedence_and_fractional_scores_are_ignored(create_corpus):
    rows = """
        1,,a,TREATS,b,abstract,,0
        1,,a,TREATS,b,body,,0
        1,,a,TREATS,c,body,,{}
        2,,a,TREATS,b,abstract
        2,,a,TREATS,b,body
    """
    rule_labels = {"1 a TREATS b": "important", "1 a TREATS c": "unimportant", "2 a TREATS b": "important"}
    file_labels = {"1 a TREATS b": "unimportant", "1 a TREATS c": "important"}
    labelled_corpus = create_corpus(rows.format(1), "labelled")
    scored_corpus = create_corpus(rows.format(0.9), "scored")
    assert compute_labels(labelled_corpus) == rule_labels | file_labels
    assert compute_labels(labelled_corpus, labels="files") == file_labels
    assert compute_labels(labelled_corpus, labels="abstract") == compute_labels(scored_corpus) == rule_labels
    with pytest.raises(ClassifierError, match="only 0 and 1"):
        compute_labels(scored_corpus, labels="files")


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2"\n"C1",1.5,-2e-1\n"C2",0,1\n',
        "\ufeffcui,V1,V2\r\nC1,1.5,-0.2\r\n,,\r\nC2,0,1\r\n",
        ",0,1\nC1,1.5,-0.2\n",
        "C1, 1.5, -0.2,\n",
        ";V1;V2\nC1;1,5;-0,2\n",
        "C1\t1.5\t-0.2\n",
        "2 2\nC2 0 1 \nC1 1.5 -0.2 \n",
        ", 3 4\nat name@example.org 1 1\n  7 7\nC1 1.5 -0.2\n\n",
    ],
)
def test_read_embeddings_accepts_common_formats(tmp_path, text):
    (tmp_path / "vectors").write_bytes(gzip.compress(text.encode()))
    vectors = read_embeddings(tmp_path / "vectors", {"C1", "C9"})
    assert {key: vector.tolist() for key, vector in vectors.items()} == {"C1": [1.5, -0.2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2: this is not a key and 2 numbers"),
        (b"a 1 2\nb 1 2 3\n", "line 2: this is not a key and 2 numbers"),
        (b"a 1 2\nb 1 two\n", "line 2: not every value is a number"),
        (b"a 1 nan\n", "line 1: not every value is a number"),
        (b"3 2\na 1 2\n", "ends after 1 vectors of 3"),
        (b"words\n", "ends after 0"),
        (b"", "ends after 0"),
        (b"PK\x03\x04", "Unpack it"),
        (b"2 2\na \xff\xfe\x80", "not utf-8"),
    ],
)
def test_malformed_vector_file_raises_input_error(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "vectors", {"a"})


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"important_from": 2}, "need vectors"),
        ({"word_vectors": "w", "important_from": 3.5}, "at most 3"),
        ({"word_vectors": "w", "important_from": 1}, "must not be above"),
    ],
)
def test_invalid_rules_raise_classifier_error(rules, message):
    with pytest.raises(ClassifierError, match=message):
        Rules(**rules)
