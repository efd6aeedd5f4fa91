"""A workspace of each format opens with all its data. scripts/store_workspace.py wrote the archives."""

import json

import pytest

from semlbd.api import Question, Workspace, to_json_value
from semlbd.corpus.manifest import FORMAT
from support.factories import unpack_stored_workspace, write_text


@pytest.mark.parametrize("format_number", range(1, FORMAT + 1))
def test_stored_workspace_returns_expected_results(format_number, tmp_path, neo4j_address):
    workspace = Workspace(unpack_stored_workspace(format_number, tmp_path), neo4j_address)
    expected = json.loads((tmp_path / "answers.json").read_text())
    a = expected["a"]
    b = expected["b"]
    c = expected["c"]

    def assert_answers_unchanged():
        candidates = workspace.discover(a, Question(ranker="importance", predicates="all"), top=0)
        assert to_json_value(candidates[["id", "score"]]) == expected["candidates"] != []
        assert to_json_value(workspace.evidence(a, b)[list(expected["evidence"][0])]) == expected["evidence"]
        assert to_json_value(workspace.hide()) == expected["hidden"]
        (star,) = workspace.stars().itertuples()
        assert (star.starts, star.id, star.note) == ([a], c, "A synthetic note, with an accént")
        assert star.question == Question(before=2025, ranker="ltc")

    assert to_json_value(workspace.status()).items() >= expected["status"].items()
    assert expected["status"]["scored"] == expected["status"]["statements"]
    assert len(workspace.rejected()) == 1
    corrections = [correction for advice in workspace.status().reload for correction in advice.corrections]
    assert ("the pairs that its filtered or rejected rows make known" in corrections) == (format_number < 3)
    assert_answers_unchanged()
    assert workspace.classifier.test(after=2020).auroc == pytest.approx(expected["auroc"])
    assert workspace.score(again=True).important == expected["status"]["important"]

    extra_path = write_text(tmp_path / "more.csv", "subject,predicate,object\nx,P,y")
    assert workspace.load(extra_path).triples == expected["status"]["triples"] + 1
    assert workspace.check(sample=5).mismatches == 0
    assert_answers_unchanged()
