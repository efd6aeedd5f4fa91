"""The features of a statement."""

from datetime import date

import duckdb
import networkx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from semlbd.api import write_sample
from semlbd.classifier import data_scope
from semlbd.classifier.features import partitions
from semlbd.classifier.features.sections import SECTION_KIND_SQL
from semlbd.classifier.features.sentence_features import CUE_PATTERNS
from semlbd.classifier.features.textrank import compute_textrank
from semlbd.classifier.models.mlp_set import MlpSet
from support.classifier import extract_features
from support.corpus import Corpus
from support.factories import write_rows, write_text

COLUMNS = ("paper", "date", "subject", "predicate", "object", "section", "sentence_number", "sentence")

ROWS = [
    dict(zip(COLUMNS, row, strict=True))
    for row in [
        ("1", "2001", "zorbex", "TREATS", "glimpox", "abstract", 1, "Zorbex cures glimpox, we report."),
        ("1", "2001", "zorbex", "CAUSES", "hiccup", "abstract", 2, "Zorbex brings on hiccup."),
        ("1", "2001", "moth", "CAUSES", "glimpox", "1. Introduction", 1, "Moth is known to spread glimpox."),
        ("1", "2001", "zorbex", "TREATS", "glimpox", "Results", 2, "We found that zorbex soon reduced glimpox spread."),
        ("1", "2001", "zorbex", "TREATS", "glimpox", "Conclusions", 3, "Thus zorbex may help."),
        ("2", "2002", "zorbex", "TREATS", "glimpox", "body", None, None),
        ("3", "2002", "zorbex", "TREATS", "glimpox", "abstract", None, None),
        ("4", "2003", "zorbex", "TREATS", "glimpox", "body", None, None),
        ("5", None, "zorbex", "TREATS", "glimpox", "body", None, None),
    ]
]

MRCONSO_ROWS = """
    C0000001|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Zorbex "forte"|0|N||
    C0000001|FRE|P|L2|PF|S2|Y|A2||||MSHFRE|MH|D1|Azorbex|0|N||
    C0000001|ENG|S|L3|PF|S3|Y|A3||||MSH|ET|D1|AZ-1|0|N||
    C0000002|ENG|P|L4|PF|S4|Y|A4||||NCI|PT|N1|Glimpox|0|N||
    C0000002|ENG|P|L4|PF
"""

MRHIER_ROWS = """
    C0000001|A1|1|A9|MSH||A7.A8.A9|D01||
    C0000001|A1|2|A8|MSH||A7.A8|D02||
    C0000002|A4|1||NCI|||||
"""


FINDING_KEY = ("1", "zorbex", "TREATS", "glimpox")

BACKGROUND_KEY = ("1", "moth", "CAUSES", "glimpox")


@pytest.fixture(scope="module")
def example_corpus(tmp_path_factory):
    """A corpus with ROWS, which no test modifies."""
    directory = tmp_path_factory.mktemp("features")
    return Corpus(directory / "workspace").load(write_rows(directory / "rows.csv", ROWS))


@pytest.fixture(scope="module")
def features(example_corpus):
    """The features of the statements in ROWS."""
    return extract_features(example_corpus)


def assert_features(row, **expected):
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_count_section_and_textrank_features(features):
    finding = features.loc[FINDING_KEY]
    background = features.loc[BACKGROUND_KEY]
    assert_features(
        finding, mentions=2, paper_mentions=3, subject_papers=5, in_results=1, in_conclusion=1, in_introduction=0
    )
    assert_features(background, mentions=1, subject_papers=1, object_papers=5, in_results=0, in_introduction=1)
    # The second sentence shares words with both others, and the first shares more than the third.
    assert (finding["textrank"], background["textrank"]) == (0, 0.5)
    assert features.loc["2", ["textrank", "subject_depth"]].isna().all(axis=None)


def test_concept_paper_count_is_papers_in_scope_plus_current_paper(example_corpus):
    result = extract_features(example_corpus, scope=data_scope.DataScope(after=date(2002, 1, 1)))
    assert result.loc[FINDING_KEY]["subject_papers"] == 4
    assert result.loc["2", "zorbex", "TREATS", "glimpox"]["subject_papers"] == 3
    assert result.loc[BACKGROUND_KEY]["subject_papers"] == 1


def test_features_relative_to_paper(features):
    background = features.loc[BACKGROUND_KEY]
    assert_features(
        background, paper_triples=2, share_of_mentions=1 / 3, share_of_most_mentions=0.5, rank_by_mentions=2
    )
    assert_features(background, section_kinds=1, share_of_most_kinds=0.5, share_of_predicate=0.5)
    assert_features(
        background, lesser_concept_partners=1, greater_concept_partners=2, lesser_concept_mention_share=1 / 6
    )
    assert_features(
        background, lesser_concept_mention_rank=1, greater_concept_mention_rank=3, lesser_concept_relative_papers=0.2
    )
    assert_features(
        background, lesser_concept_papers=1, lesser_concept_sentence_share=1 / 3, last_position_above_paper_mean=-0.5
    )


def test_position_cue_and_text_features(features):
    finding = features.loc[FINDING_KEY]
    background = features.loc[BACKGROUND_KEY]
    assert_features(
        finding, first_position=0.5, last_position=1, mean_position=0.75, from_end=0, first_number=1, last_past_aim=1
    )
    assert_features(background, last_position=0, from_end=2, last_past_aim=-1, greater_concept_last_position=1)
    assert_features(
        finding, finding_cues=0.5, conclusion_cues=0.5, known_cues=0, stated_in_title=0, greater_concept_in_title=0
    )
    assert_features(background, finding_cues=0, known_cues=1, greater_concept_finding_cues=1 / 3)
    assert_features(finding, shared_sentences=1, gap=14, offset_in_sentence=14, gap_words=" soon reduced ")
    assert finding["near_words"] == " soon reduced "
    assert background["opening_words"] == "Moth is known to spread glimpox.\nMoth is known to spread glimpox."
    assert background["neighbour_words"].split("\n") == [
        " _it  is known",
        "to spread  _it .",
        "soon reduced  _it  spread.",
    ]
    assert "that  _one  soon reduced  _two  spread" in finding["sentence_words"]


def test_phrasing_features_tell_clause_from_modifier(tmp_path):
    sentences = [
        ("title", "Zorbex-induced glimpox"),
        ("abstract", "Patients with glimpox (zorbex receptor) are rare."),
        ("abstract", "We showed that zorbex greatly reduced glimpox levels."),
        ("abstract", "Thus nothing."),
    ]
    rows = [
        ROWS[0] | {"section": section, "sentence_number": number, "sentence": text}
        for number, (section, text) in enumerate(sentences)
    ]
    corpus = Corpus(tmp_path / "workspace").load(write_rows(tmp_path / "table", rows))
    row = extract_features(corpus, "files").iloc[0]
    assert_features(
        row, gap_modifier=1 / 3, gap_parenthesis=1 / 3, gap_verb=2 / 3, gap_change=1 / 3, gap_conjunction=1 / 3
    )
    assert_features(row, prefix_that=1 / 3, prefix_verb=1 / 3, suffix_verb=1 / 3, gap_in_title=9, gap_max=17)
    assert_features(row, first_shared_at=1 / 3, mean_shared_at=0.5, last_clause_at=2 / 3, early_shared_count=0)
    assert_features(row, last_shared_gap=17, last_shared_finding=1, last_shared_conclusion=0)
    concept_features = row.filter(like="greater_concept_").rename(lambda name: name.removeprefix("greater_concept_"))
    assert_features(
        concept_features, opens_sentence=1 / 3, after_population=2 / 3, after_verb=2 / 3, before_agent=1 / 3
    )
    assert_features(concept_features, occurrences=3, name_length=7, name_has_digit=0, title_offset=15 / 22)


def test_each_cue_pattern_matches_only_its_own_sentence(tmp_path):
    sentences = {
        "finding": "Here we show it.",
        "conclusion": "These data suggest so.",
        "novelty": "A novel thing.",
        "aim": "The purpose of it.",
        "known": "It has been said.",
        "method": "Rats were injected.",
        "numbers": "It rose (p < 0.05).",
        "change": "It attenuated that.",
        "hedge": "It might be.",
        "denial": "It did not.",
    }
    assert set(sentences) == set(CUE_PATTERNS)
    rows = [ROWS[2] | {"paper": cue, "sentence": text} for cue, text in sentences.items()]
    corpus = Corpus(tmp_path / "workspace").load(write_rows(tmp_path / "table", rows))
    result = extract_features(corpus).droplevel([1, 2, 3]).loc[list(sentences)]
    assert result[[f"{cue}_cues" for cue in sentences]].to_numpy().tolist() == np.eye(len(CUE_PATTERNS)).tolist()


def test_only_a_certainly_earlier_paper_makes_a_repeat(features):
    assert features.xs("TREATS", level="predicate")["is_repeat"].tolist() == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("section", "heading", "kind"),
    [
        ("title", None, "title"),
        ("abstract", None, "abstract"),
        (None, None, "abstract"),
        ("abstract", "AIMS", "objective"),
        ("abstract", "CONCLUSIONS", "conclusion"),
        ("data collection ::: methods", None, "methods"),
        ("3. results and discussion", None, "results"),
        ("body", "Discussion", "discussion"),
        ("fig. 2", None, "figure"),
        ("table 1", None, "table"),
        ("body", None, "other"),
    ],
)
def test_section_and_heading_map_to_section_kind(section, heading, kind):
    query = f"SELECT {SECTION_KIND_SQL} FROM (SELECT ?::TEXT AS section, ?::TEXT AS heading, NULL AS standard)"
    assert duckdb.execute(query, [section, heading]).fetchall() == [(kind,)]


def test_textrank_equals_pagerank_on_word_overlap_graph():
    incidence = (np.random.default_rng(0).random((12, 30)) < 0.3).astype(float)
    scale = np.log(2 + incidence.sum(axis=1)) ** -0.5
    graph = networkx.from_numpy_array((incidence @ incidence.T) * np.outer(scale, scale) * (1 - np.eye(12)))
    expected = list(networkx.pagerank(graph, tol=1e-12).values())
    assert compute_textrank(sparse.csr_array(incidence)) / 12 == pytest.approx(expected)


def test_mlp_inputs_encode_predicates_and_sources(tmp_path):
    table_path = write_text(
        tmp_path / "table", "paper,subject,predicate,object\n1,C0000001,p,C0000002\n1,C0000002,q,C0000003"
    )
    corpus = Corpus(tmp_path / "workspace").load(write_text(tmp_path / "concepts", MRCONSO_ROWS), table_path)
    rows = extract_features(corpus, "files").reset_index()
    inputs = MlpSet(["p"], ["MSH", "NCI"], {}).build_inputs(pa.Table.from_pandas(rows))
    assert inputs.filter(regex="predicate| in ").to_dict("list") == {
        "predicate p": [1, 0],
        "subject in MSH": [1, 0],
        "subject in NCI": [0, 1],
        "object in MSH": [0, 0],
        "object in NCI": [1, 0],
    }
    assert_features(inputs.loc[0], log_mentions=0, log_paper_mentions=np.log(2), in_abstract=1)


def test_mlp_inputs_take_vocabulary_from_id_without_umls(tmp_path):
    table_path = write_text(tmp_path / "table", "subject,predicate,object\nD008881,p,NCBIGene:1\nC0000001,p,D008881")
    rows = (
        extract_features(Corpus(tmp_path / "workspace").load(table_path), "files").reset_index().sort_values("subject")
    )
    source_type = pa.list_(pa.string())
    table = pa.Table.from_pandas(rows.drop(columns=["subject_sources", "object_sources"]))
    for name in ("subject_sources", "object_sources"):
        table = table.append_column(name, pa.array(rows[name], source_type))
    inputs = MlpSet([], ["MeSH descriptor ids", "MeSH supplement ids", "NCBI Gene ids"], {}).build_inputs(table)
    assert [row.index[row == 1].tolist() for _, row in inputs.filter(like=" in ").iterrows()] == [
        ["object in MeSH descriptor ids"],
        ["subject in MeSH descriptor ids", "object in NCBI Gene ids"],
    ]


def test_umls_files_provide_sources_depth_and_names(tmp_path):
    table_path = write_text(
        tmp_path / "table", "paper,subject,predicate,object\n1,C0000001,p,C0000002\n1,C0000001,p,C0000003"
    )
    corpus = Corpus(tmp_path / "workspace").load(
        write_text(tmp_path / "concepts", MRCONSO_ROWS), write_text(tmp_path / "hierarchy", MRHIER_ROWS), table_path
    )
    known, unknown = extract_features(corpus).to_dict("records")
    assert (list(known["subject_sources"]), list(known["object_sources"])) == (["MSH", "MSHFRE"], ["NCI"])
    assert (known["subject_depth"], known["object_depth"]) == (2, 0)
    assert pd.isna([unknown["object_depth"], unknown["object_sources"]]).all()
    assert corpus.run_sql("SELECT name FROM concepts") == [('Zorbex "forte"',), ("Glimpox",), ("C0000003",)]
    assert corpus.run_sql("SELECT line FROM source_rejected") == [(5,)]


@pytest.mark.parametrize(("source", "summary_sections"), [("abstract", ["title", "abstract"]), ("title", ["title"])])
def test_no_feature_leaks_label(tmp_path, source, summary_sections):
    """Removing `summary_sections`, which determine the labels, changes no feature of the other statements."""
    write_sample(tmp_path / "sample.csv", 3000)
    rows = pd.read_csv(tmp_path / "sample.csv", dtype=str)
    rows["sentence_number"] = rows.groupby("paper").cumcount()
    rows.to_csv(tmp_path / "full.csv", index=False)
    rows[~rows["section"].isin(summary_sections)].to_csv(tmp_path / "reduced.csv", index=False)

    def extract_comparable_features(name):
        corpus = Corpus(tmp_path / name).load(tmp_path / f"{name}.csv")
        # `is_repeat` and the features `*papers` count a paper regardless of which of its sections has the triple.
        return extract_features(corpus, source).filter(regex="^(?!.*papers$|is_repeat)")

    full_features = extract_comparable_features("full")
    reduced_features = extract_comparable_features("reduced")
    assert len(full_features) > len(reduced_features) > 200
    pd.testing.assert_frame_equal(full_features.loc[reduced_features.index], reduced_features, check_dtype=False)


def test_abstract_only_statement_gets_features_from_all_mentions_of_paper(features):
    abstract_only = features.loc["1", "zorbex", "CAUSES", "hiccup"]
    assert_features(abstract_only, mentions=1, paper_mentions=5, paper_triples=3, first_position=0.25)
    assert abstract_only.filter(regex="^in_").isna().all()


def test_features_do_not_depend_on_batch_size(features, example_corpus, monkeypatch):
    monkeypatch.setattr(partitions, "_PARTITION_STATEMENT_COUNT", 1)
    pd.testing.assert_frame_equal(extract_features(example_corpus), features)


def test_nlm_heading_map_sets_section_kind(tmp_path):
    table_path = write_text(
        tmp_path / "table", "paper,subject,predicate,object,section\n1,a,p,b,Take-home message\n1,a,p,b,Odd"
    )
    corpus = Corpus(tmp_path / "workspace").load(table_path)
    assert_features(extract_features(corpus).iloc[0], in_other=2, in_conclusion=0)
    corpus.load(write_text(tmp_path / "map", "TAKE-HOME MESSAGE|CONCLUSIONS|N|20131106"))
    assert_features(extract_features(corpus).iloc[0], in_other=1, in_conclusion=1)
