"""Statements that are unlike a model's training examples stay unscored. The rows here are synthetic."""

import pytest

from support.classifier import FAST_SETTINGS, read_scores
from support.factories import write_rows

TRAINING_MENTIONS = [
    ("key", "abstract", 1),
    ("key", "results", 2),
    *[(f"aside{n}", "results", 3 + n) for n in range(5)],
]


def build_row(paper, role, section="results", sentence_number=2, **changes):
    row = {"paper": paper, "subject": f"{role} {paper}", "predicate": "p", "object": "x", "section": section}
    return row | {"sentence_number": sentence_number, "sentence": f"The {role} {paper} binds x."} | changes


@pytest.fixture
def training_path(tmp_path):
    rows = [build_row(paper, *mention) for paper in range(60) for mention in TRAINING_MENTIONS]
    return write_rows(tmp_path / "training.csv", rows)


@pytest.mark.parametrize(
    ("model", "expected_papers"),
    [("best", ["no number", "no section", "no sentence", "predicate"]), ("features", ["no section", "predicate"])],
)
def test_unfamiliar_statements_lose_their_scores(workspace, training_path, tmp_path, caplog, model, expected_papers):
    rows = [
        build_row("no section", "key", None),
        build_row("no sentence", "key", sentence=None),
        build_row("no number", "key", sentence_number=None),
        build_row("predicate", "key", predicate="q"),
        build_row("one complete mention", "key"),
        build_row("one complete mention", "key", None),
    ]
    workspace.load(training_path, write_rows(tmp_path / "odd.csv", [row | {"importance": 0.9} for row in rows]))
    assert workspace.status().important == 5
    workspace.classifier.train(None, FAST_SETTINGS[model], model=model)
    status = workspace.score()
    scores = read_scores(workspace)
    assert scores[scores.isna()].index.get_level_values("paper").tolist() == expected_papers
    assert status.unscored["statements"].tolist() == [1] * len(expected_papers)
    assert workspace.score() == workspace.score(again=True) == status
    workspace.classifier.reasons("key predicate", "q", "x")
    assert "unreliable, because no training example has its predicate" in caplog.text


def test_score_warns_if_it_flags_twice_as_much_as_validation(workspace, training_path, tmp_path, caplog):
    workspace.load(training_path)
    workspace.classifier.train()
    status = workspace.score()
    assert status.flagged_share == status.validation_flagged_share == pytest.approx(1 / 6)
    assert "in validation" not in caplog.text
    workspace.load(write_rows(tmp_path / "more.csv", [build_row(paper, "key") for paper in range(100, 340)]))
    assert workspace.score().flagged_share == 0.5
    assert "flags 50% of the scored statements, but flagged 17% in validation" in caplog.text
    assert workspace.score(threshold=0.01).validation_flagged_share is None
