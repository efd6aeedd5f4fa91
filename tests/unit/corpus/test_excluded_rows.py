"""Rows that are filtered, rejected, retracted or hidden are no links, and still make their pair known."""

import pyarrow as pa
import pytest

from semlbd.api import Question, QuestionError, claims
from semlbd.corpus.manifest import Scoring
from semlbd.corpus.revision_builder import build_revision
from semlbd.corpus.revisions import build_rescored_revision
from support.assertions import get_tuples
from support.factories import write_text

CHAIN = "subject,predicate,object,paper,date,importance\nA,TREATS,B,1,2001,\nB,TREATS,C,2,2002,\n"
RETRACTION = "PMID- 1\nDP  - 2001\nTI  - A synthetic paper.\nPT  - Retracted Publication"


def list_candidates(workspace, **fields):
    return workspace.discover("A", Question(hops=2, **fields))["id"].tolist()


@pytest.mark.parametrize(
    ("row", "options", "cause", "is_new_before_2005"),
    [
        ("A,PREVENTS,C,3,1999,", {"predicates": "TREATS"}, "a load filter left out (PREVENTS, paper 3)", False),
        ("C,PREVENTS,A,3,1999,", {"years": "2000-"}, "a load filter left out", False),
        ("A,PREVENTS,C,3,2010,", {"papers": [1, 2]}, "a load filter left out", True),
        ("A,PREVENTS,C,3,2010-02-30,", {}, "was rejected", False),
        ("A,PREVENTS,C,3,2010,high", {}, "was rejected", True),
        ("A,,C,,,", {}, "was rejected.", False),
    ],
)
def test_dropped_row_makes_pair_known(tmp_path, workspace, caplog, row, options, cause, is_new_before_2005):
    status = workspace.load(write_text(tmp_path / "rows.csv", CHAIN + row), **options)
    assert (status.triples, status.known_triples) == (2, 1)
    assert list_candidates(workspace) == []
    assert list_candidates(workspace, before=2005) == (["C"] if is_new_before_2005 else [])
    assert list_candidates(workspace, known="links") == ["C"]
    assert workspace.evidence("A", "C").empty
    assert cause in caplog.text


def test_retracted_paper_gives_no_link_and_is_marked(tmp_path, workspace):
    rows = write_text(tmp_path / "rows.csv", CHAIN + "A,TREATS,D,4,2001,\nD,TREATS,B,5,2001,\nD,TREATS,E,5,2001,")
    workspace.load(rows)
    assert sorted(list_candidates(workspace)) == ["C", "E"]
    retraction = write_text(tmp_path / "pubmed.txt", RETRACTION)
    status = workspace.load(retraction)
    assert (status.retracted, status.papers, status.statements) == (1, 3, 4)
    assert list_candidates(workspace) == list_candidates(workspace, before=2003) == ["E"]
    evidence = workspace.evidence("A", "B")
    assert get_tuples(evidence, "paper", "date", "retracted", "hidden") == [("1", "2001", True, False)]
    assert claims(evidence)[0].stated.papers == 0
    workspace.unload(retraction)
    assert sorted(list_candidates(workspace)) == ["C", "E"]


def test_hidden_paper_stays_hidden_until_unhidden(tmp_path, workspace, run_cli):
    workspace.load(write_text(tmp_path / "rows.csv", CHAIN))
    result = run_cli("hide", "--in-paper", "PMID:1", "-w", workspace.path, "--format", "json")
    assert [row["paper"] for row in result.json] == ["1"]
    assert list_candidates(workspace) == []
    assert get_tuples(workspace.evidence("A", "B"), "retracted", "hidden") == [(False, True)]
    workspace.load(write_text(tmp_path / "more.csv", "subject,predicate,object,paper\nA,P,D,1\nA,P,E,6\nE,P,B,7"))
    assert list_candidates(workspace) == []
    with pytest.raises(QuestionError, match="No statement is from the paper '99'"):
        workspace.hide("C", papers=[6, 99])
    assert workspace.status().hidden_papers == ["1"]
    assert workspace.unhide(everything=True).empty
    assert list_candidates(workspace) == ["C"]


def test_model_scores_survive_hiding_and_merging(tmp_path, corpus):
    corpus.load(write_text(tmp_path / "rows.csv", CHAIN + "D000002,P,A,3,2003,\nC0000002,P,B,4,2004,"))
    directory = corpus.directory
    scores = pa.array([10 * int(paper) for (paper,) in corpus.run_sql("SELECT paper FROM statements")], pa.int8())
    with directory.acquire_write_lock() as current:
        scoring = Scoring(model="synthetic")
        directory.commit(build_rescored_revision(directory, current, scoring, scores))
    for hidden_papers in (["1"], []):
        with directory.acquire_write_lock() as current:
            directory.commit(build_revision(directory, current, current.sources, hidden_papers))
        assert corpus.counts.statements == 4 - len(hidden_papers)
    corpus.load(
        write_text(tmp_path / "MRCONSO.RRF", "C0000002|ENG|P|L1|PF|S1|Y|A1||M1|D000002|MSH|MH|D000002|Two|0|N||")
    )
    expected = [("A", 10), ("B", 20), ("C0000002", 30), ("C0000002", 40)]
    assert corpus.run_sql("SELECT subject, importance FROM statements ORDER BY paper") == expected
