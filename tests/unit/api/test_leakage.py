"""Scores that may depend on papers from a question's date on are refused, withheld, or used with a notice."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import load_npz

from semlbd.api import DatabaseError, LeakError, claims
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.lbd.snapshot.model import Snapshot
from support.leakage import (
    DATED_QUESTION,
    IMPORTANT_QUESTION,
    LEAK_ALLOWED_QUESTION,
    LEAK_NOTICE,
    SCORE_COMMANDS,
    WITHHELD_NOTICE,
)

DOSSIER_WITHHELD_NOTICE = "Main findings are not marked"


def test_all_commands_refuse_leaking_scores_with_same_message(scored_workspace, run_cli, tmp_path):
    expected = run_cli("evaluate", "--cutoff", "2005", "--important").err
    assert all(remedy in expected for remedy in ["classifier train --before 2005-01-01", "--allow-leak"])
    for option in ["--important", "--ranker importance"]:
        commands = [*SCORE_COMMANDS, "discover A --show-cypher", "connect A C --show-cypher"]
        commands = [f"{command} --before 2005" for command in commands]
        for command in [*commands, "discover A --since 2005", "discover A --since 2005 --before 2010"]:
            result = run_cli(*f"{command} {option}".format(name="refused").split())
            assert (result.code, result.out, result.err) == (1, "", expected), command
    assert not list(tmp_path.glob("refused*"))
    for run_query in [
        lambda: scored_workspace.explain("A", "C", IMPORTANT_QUESTION),
        lambda: scored_workspace.paths("A", ["C"], IMPORTANT_QUESTION),
    ]:
        with pytest.raises(LeakError, match="set `allow_leak=True`"):
            run_query()


def test_scores_leak_only_before_model_cutoff(scored_workspace, monkeypatch):
    scoring = replace(
        WorkspaceDirectory(scored_workspace.path).require_manifest().scoring, model="1", before="2005-01-01"
    )
    monkeypatch.setattr(Snapshot, "scoring", scoring)
    assert scored_workspace.discover("A", IMPORTANT_QUESTION)["id"].tolist() == ["C"]
    assert scored_workspace.paths("A", ["C"], DATED_QUESTION).links["important"].tolist() == [True, True]
    assert "leak" not in scored_workspace.discover("A", LEAK_ALLOWED_QUESTION, top=0)
    with pytest.raises(LeakError, match="2004-12-31"):
        scored_workspace.discover("A", IMPORTANT_QUESTION, since="2004-12-31")
    # Evidence is read from the corpus, whose scores still come from the file, as during a `score --from-files`.
    with pytest.raises(DatabaseError, match="The scores changed"):
        scored_workspace.evidence("A", "B", DATED_QUESTION)


def test_dated_question_does_not_show_or_sort_by_leaking_scores(scored_workspace, run_cli, tmp_path):
    result = run_cli("evidence", "A", "B", "--before", "2005", "--format", "json")
    assert [(row["importance"], row["important"]) for row in result.json] == [(None, None)] * 2
    assert (result.err, list(result.json[0])) == (f"{WITHHELD_NOTICE}\n", list(scored_workspace.evidence("A", "B")))
    assert scored_workspace.paths("A", ["C"], DATED_QUESTION).links["important"].isna().tolist() == [True, True]
    scored_workspace.export(tmp_path / "links.parquet", DATED_QUESTION)
    assert pd.read_parquet(tmp_path / "links.parquet")["importance"].isna().tolist() == [True] * 3
    scored_workspace.export(tmp_path / "links.graphml", DATED_QUESTION)
    assert "importance" not in nx.read_graphml(tmp_path / "links.graphml").edges["A", "B"]

    for question, expected in [
        (DATED_QUESTION, [("1", None), ("2", None)]),
        (replace(DATED_QUESTION, allow_leak=True), [("2", 0.9), ("1", 0.1)]),
    ]:
        (claim,) = claims(scored_workspace.evidence("A", "B", question))
        assert [(row["paper"], row["importance"]) for row in claim.stated.best] == expected


def test_output_files_contain_leak_notice(scored_workspace, tmp_path):
    for suffix, read_table in [(".csv", pd.read_csv), (".parquet", pd.read_parquet)]:
        for write_file in (scored_workspace.export, scored_workspace.write_pairs):
            marked, unmarked = (tmp_path / f"{write_file.__name__}-{name}{suffix}" for name in ("marked", "unmarked"))
            write_file(marked, LEAK_ALLOWED_QUESTION)
            write_file(unmarked, DATED_QUESTION)
            assert list(read_table(marked)) == [*read_table(unmarked), "leak"]
            assert set(read_table(marked)["leak"]) == {LEAK_NOTICE}
    scored_workspace.evaluate(2005, LEAK_ALLOWED_QUESTION, undiscovered=tmp_path / "undiscovered.csv")
    assert list(pd.read_csv(tmp_path / "undiscovered.csv"))[-1] == "leak"
    scored_workspace.export(tmp_path / "links.graphml", LEAK_ALLOWED_QUESTION)
    graph = nx.read_graphml(tmp_path / "links.graphml")
    assert (graph.graph["leak"], graph.edges["A", "B"]["importance"]) == (LEAK_NOTICE, 0.9)
    scored_workspace.export(tmp_path / "links.npz", LEAK_ALLOWED_QUESTION)
    with np.load(tmp_path / "links.npz") as arrays:
        assert arrays["leak"].tolist() == [LEAK_NOTICE]
    assert load_npz(tmp_path / "links.npz").nnz == 2


def test_allow_leak_is_read_from_argument_question_or_saved_recipe(scored_workspace, run_cli, tmp_path):
    assert (
        scored_workspace.evaluate(2005, IMPORTANT_QUESTION, allow_leak=True).leak
        == scored_workspace.evaluate(2005, LEAK_ALLOWED_QUESTION).leak
        == LEAK_NOTICE
    )
    assert "importance" in scored_workspace.replicate("A", "C", 2005, allow_leak=True).ranks.index
    assert "importance" not in scored_workspace.replicate("A", "C", 2005).ranks.index

    saved_evaluation = run_cli("evaluate", "--cutoff", "2005", "--important", "--allow-leak", "--format", "json").json
    del saved_evaluation["recipe"]["question"]["allow_leak"]
    (tmp_path / "allowed.json").write_text(json.dumps(saved_evaluation))
    assert run_cli("evaluate", "--rerun", "allowed.json", "--format", "json").json["leak"] == LEAK_NOTICE
    saved_evaluation["recipe"]["plan"]["allow_leak"] = False
    (tmp_path / "refused.json").write_text(json.dumps(saved_evaluation))
    assert "set --allow-leak" in run_cli("evaluate", "--rerun", "refused.json").err
    assert (
        run_cli("evaluate", "--rerun", "refused.json", "--allow-leak", "--format", "json").json["leak"] == LEAK_NOTICE
    )


def test_dossier_withholds_refuses_or_marks_leaking_scores(scored_workspace, run_cli, tmp_path):
    scored_workspace.star("A", "D", DATED_QUESTION)
    assert run_cli("dossier", "withheld.html").err.count(WITHHELD_NOTICE) == 1
    html = (tmp_path / "withheld.html").read_text()
    assert DOSSIER_WITHHELD_NOTICE in html
    assert "its main finding" not in html

    scored_workspace.star("A", "C", IMPORTANT_QUESTION)
    refused = run_cli("dossier", "refused.html")
    assert (refused.code, "The star A - C reads scores" in refused.err) == (1, True)
    assert not (tmp_path / "refused.html").exists()
    assert run_cli("dossier", "allowed.html", "--allow-leak").code == 0
    assert (tmp_path / "allowed.html").read_text().count(LEAK_NOTICE) == 2

    run_cli("star", "A", "C", "--allow-leak")
    assert scored_workspace.stars()["question"][1] == LEAK_ALLOWED_QUESTION
    html = scored_workspace.dossier()
    assert (html.count(LEAK_NOTICE), html.count(DOSSIER_WITHHELD_NOTICE), "its main finding" in html) == (1, 1, True)
