"""Training on the labels of another corpus. The abstracts here are synthetic."""

import io
import zipfile
from datetime import date, timedelta

import numpy as np
import pytest

from semlbd.api import ClassifierError, Question, Rules, ServiceError
from semlbd.lbd.leakage import LeakError
from support.classifier import create_classifier, read_scores
from support.factories import write_rows, write_text

BACKGROUND = "{0} is known to bind {1}."
FINDING = "We found that {2} reduced {3}."
ASIDE = "Cells with {4} or {5} were used."
ARCHIVE_PATH = "/pub/lu/BioRED/BIORED.zip"


def build_abstracts(first_paper, paper_count, *, has_labels=True):
    """Return PubTator text in which the genes 0 and 1 of each paper are background, and 2 and 3 are its finding."""
    lines = []
    for paper in range(first_paper, first_paper + paper_count):
        genes = [f"G{paper}x{index}" for index in range(6)]
        sentences = np.random.default_rng(paper).permutation([BACKGROUND, FINDING, ASIDE])
        abstract = " ".join(sentences).format(*genes)
        lines += [f"{paper}|t|A title", f"{paper}|a|{abstract}"]
        for index, gene in enumerate(genes):
            start = len("A title ") + abstract.index(gene)
            lines.append(f"{paper}\t{start}\t{start + len(gene)}\t{gene}\tGene\t{paper}{index}")
        for index, label in [(0, "\tNo"), (2, "\tNovel")]:
            lines.append(f"{paper}\tAssociation\t{paper}{index}\t{paper}{index + 1}{label * has_labels}")
    return "\n".join(lines) + "\n"


def build_table_rows(paper_count, year):
    """Return labelled rows with the sentences of `build_abstracts`, and with other ids and another predicate."""
    return [
        {"paper": f"t{paper}", "date": year, "subject": f"a{paper}x{label}", "predicate": "CAUSES"}
        | {"object": f"b{paper}x{label}", "importance": label, "section": "abstract"}
        | {"sentence": template.format(*[f"a{paper}x{label}", f"b{paper}x{label}"] * 2)}
        for paper in range(paper_count)
        for label, template in enumerate([BACKGROUND, FINDING])
    ]


def build_archive(**texts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for split, text in texts.items():
            archive.writestr(f"BioRED/{split}.PubTator", text)
    return buffer.getvalue()


def list_flagged_subjects(workspace):
    status = workspace.score()
    scores = read_scores(workspace)
    return sorted(scores[scores >= 100 * status.threshold].index.get_level_values("subject"))


@pytest.fixture
def labels_path(tmp_path):
    return write_text(tmp_path / "labels.pubtator", build_abstracts(100, 60))


@pytest.fixture
def abstracts_path(tmp_path):
    return write_text(tmp_path / "abstracts.pubtator", build_abstracts(900, 3, has_labels=False))


@pytest.mark.parametrize("co_mentions", [False, True])
def test_findings_are_flagged_among_relations_and_co_mentions(workspace, labels_path, abstracts_path, co_mentions):
    workspace.load(abstracts_path, co_mentions=co_mentions)
    with pytest.raises(ClassifierError, match=r"train\(labels_from='biored'\)"):
        workspace.classifier.train()
    card = workspace.classifier.train(labels_from=labels_path)
    assert card.coverage == {
        "predicates": ["COOCCURS_WITH"] * co_mentions + ["relation"],
        "field_sets": [["sentence", "abstract", "text", "entities"]],
    }
    expected = [f"NCBIGene:{paper}2" for paper in (900, 901, 902) for _ in range(1 + co_mentions)]
    assert list_flagged_subjects(workspace) == expected
    assert workspace.status().scored == 6 + 9 * co_mentions
    metrics = workspace.classifier.test()
    assert (metrics.auroc, metrics.examples + card.examples) == (1, 60 * (2 + 3 * co_mentions))
    assert workspace.classifier.reasons("NCBIGene:9002", "associate", "NCBIGene:9003").chance > 0.9


def test_rows_with_one_sentence_are_scored_and_others_are_counted(workspace, labels_path, tmp_path):
    rows = [row | {"importance": None} for row in build_table_rows(4, 2000)]
    rows[-1] |= {"sentence": None}
    rows[-3] |= {"section": "results"}
    workspace.load(write_rows(tmp_path / "rows.csv", rows))
    assert workspace.classifier.train(labels_from=labels_path).coverage["field_sets"] == [["sentence", "abstract"]]
    assert list_flagged_subjects(workspace) == ["a0x1", "a1x1"]
    assert workspace.score().unscored.to_numpy().tolist() == [
        ["it has no sentence", 1],
        ["it is not in its paper's title or abstract", 1],
    ]


def test_score_ignores_ids_predicates_other_triples_and_body(workspace, labels_path, tmp_path):
    finding = build_table_rows(1, None)[1] | {"importance": None, "sentence_number": 1}
    renamed = finding | {"paper": "renamed", "predicate": "TREATS", "subject": "NCBIGene:1002", "subject_name": "a0x1"}
    crowded = [finding | {"paper": "crowded", "predicate": f"P{index}"} for index in range(9)]
    body = finding | {"paper": "crowded", "predicate": "P0", "section": "methods", "sentence": "It is known."}
    workspace.load(write_rows(tmp_path / "rows.csv", [renamed, finding, *crowded, body]))
    workspace.classifier.train(labels_from=labels_path)
    triples = [("a0x1", "CAUSES"), ("a0x1", "P0"), ("NCBIGene:1002", "TREATS")]
    assert len({workspace.classifier.reasons(*triple, "b0x1").chance for triple in triples}) == 1


def test_leak_rules_follow_dates_of_label_corpus(workspace, labels_path, abstracts_path, tmp_path):
    workspace.load(abstracts_path, write_text(tmp_path / "dates.csv", "paper,date\n900,1990\n901,1990\n902,1990"))
    dated_path = write_rows(tmp_path / "dated.csv", build_table_rows(30, 2004))
    for path, first_safe_day in [(dated_path, date(2005, 1, 1)), (labels_path, None)]:
        workspace.classifier.train(labels_from=path)
        assert workspace.score().model_before == (first_safe_day and first_safe_day.isoformat())
        leaking_day = first_safe_day - timedelta(days=1) if first_safe_day else date(2100, 1, 1)
        with pytest.raises(LeakError):
            workspace.discover("NCBIGene:9002", Question(before=leaking_day, important=True))
    with pytest.raises(ClassifierError, match="have no dates"):
        workspace.classifier.train(labels_from=labels_path, before=2020)
    with pytest.raises(ClassifierError, match="no labelled statement"):
        workspace.classifier.train(labels_from=dated_path, before=2004)


def test_biored_is_downloaded_once(ncbi_server, abstracts_path, tmp_path):
    classifier = create_classifier(tmp_path / "workspace", abstracts_path)
    splits = {name: build_abstracts(start, 20) for name, start in [("Train", 100), ("Dev", 200), ("Test", 300)]}
    ncbi_server.files[ARCHIVE_PATH] = build_archive(Train=splits["Train"])
    with pytest.raises(ServiceError, match=r"lacks BioRED/Dev\.PubTator"):
        classifier.train(labels_from="biored")
    ncbi_server.files[ARCHIVE_PATH] = build_archive(**splits)
    ncbi_server.scripted_replies.append("cut")
    card = classifier.train(labels_from="biored")
    assert (card.labels_from, card.data_before) == ("biored", "2022-05-01")
    assert card.examples + classifier.test().examples == 120
    assert classifier.train(labels_from="BioRED", before=2023).data_before == "2022-05-01"
    assert len(ncbi_server.requests) == 3


def test_unusable_corpora_and_options_raise_errors(labels_path, abstracts_path, tmp_path):
    classifier = create_classifier(tmp_path / "workspace", abstracts_path)
    for options, expected in [
        ({"labels_from": tmp_path / "missing"}, "does not exist"),
        ({"labels_from": abstracts_path}, "no labelled statement"),
        ({"labels_from": labels_path, "model": "bert"}, "cannot be used with `model='bert'`"),
        ({"labels_from": labels_path, "rules": Rules(labels="title")}, "cannot be used with `labels`"),
    ]:
        with pytest.raises(ClassifierError, match=expected):
            classifier.train(**options)
    table_path = write_text(tmp_path / "bare.csv", "subject,predicate,object\na,p,b")
    with pytest.raises(ClassifierError, match="no statement here has a sentence"):
        create_classifier(tmp_path / "bare", table_path).train(labels_from="biored")
