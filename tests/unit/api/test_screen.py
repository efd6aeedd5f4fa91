"""A screen has a row for every start and target."""

import pytest

from semlbd.api import Question, QuestionError
from support.factories import write_text

ROWS = "subject,predicate,object\nA,P,B\nB,P,C\nC,P,D\nD,P,E\nA,TREATS,K\nH,P,B"


def test_all_pairs_gives_each_pair_a_status(tmp_path, workspace, run_cli):
    workspace.load(write_text(tmp_path / "rows.csv", ROWS))
    workspace.hide("H")
    targets = write_text(tmp_path / "targets.txt", "K\nE\nD\nC\nH\nzzzz")
    arguments = ["A", "E", "yyyy", "--each", "--targets", targets, "--all-pairs", "--format", "json"]
    rows = run_cli("discover", *arguments, "-w", workspace.path).json
    statuses = {(row["start_name"], row["name"]): (row["status"], row["hops"]) for row in rows}
    assert len(rows) == len(statuses) == 18
    assert [statuses["A", name] for name in ("C", "D", "E", "K", "H", "zzzz")] == [
        ("candidate", 2),
        ("candidate", 3),
        ("no_path", None),
        ("known", None),
        ("unmatched", None),
        ("unmatched", None),
    ]
    assert [statuses["E", name][0] for name in "CDEK"] == ["candidate", "known", "known", "no_path"]
    assert {row["status"] for row in rows[12:]} == {"unmatched"}
    assert rows[2]["reason"] == "joined by TREATS→"
    assert "hidden. Bring it back with `semlbd unhide`" in rows[4]["reason"]
    assert run_cli("discover", "A", "--targets", targets, "--all-pairs", "-w", workspace.path).code == 0


def test_all_pairs_needs_targets_and_every_candidate(tmp_path, workspace):
    workspace.load(write_text(tmp_path / "rows.csv", ROWS))
    with pytest.raises(QuestionError, match="needs a list of `targets`"):
        workspace.discover("A", all_pairs=True)
    with pytest.raises(QuestionError, match="Omit `only_new=True`"):
        workspace.discover("A", Question(targets="C"), all_pairs=True, only_new=True)
    assert workspace.discover("A", Question(targets="K"), all_pairs=True)["status"].tolist() == ["known"]
