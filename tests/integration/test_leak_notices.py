"""The leak notice in the output of every command."""

import csv
import io
import json

import pandas as pd
import pytest

from semlbd.api import Question, claims, to_json_value
from support.leakage import DATED_QUESTION, LEAK_ALLOWED_QUESTION, LEAK_NOTICE, SCORE_COMMANDS

pytestmark = pytest.mark.usefixtures("neo4j_environment")


def test_outputs_from_leaking_scores_have_notice(scored_workspace, run_cli):
    def read_output(command, output_format):
        command_line = f"{command.format(name=output_format)} --important --allow-leak --format {output_format}"
        return run_cli(*command_line.split()).out

    commands = [f"{command} --before 2005" for command in SCORE_COMMANDS]
    commands.append("discover A --since 2005 --before 2006")
    for command in commands:
        assert read_output(command, "table").count("Leak allowed") == 1, command
        csv_rows = csv.DictReader(io.StringIO(read_output(command, "csv")))
        assert {row["leak"] for row in csv_rows} == {LEAK_NOTICE}, command
        json_value = json.loads(read_output(command, "json"))
        records = json_value if isinstance(json_value, list) else [json_value]
        assert {record["leak"] for record in records} == {LEAK_NOTICE}, command

    leak_options = ("--before", "2005", "--important", "--allow-leak")
    for command in ["discover A", "connect A C"]:
        query = run_cli(*command.split(), *leak_options, "--show-cypher").out
        assert query.startswith(f"// {LEAK_NOTICE}\n")
    assert run_cli("discover", "D", *leak_options).out == f"{LEAK_NOTICE}\n"

    candidates = scored_workspace.discover("A", LEAK_ALLOWED_QUESTION)
    assert candidates[["id", "leak"]].to_numpy().tolist() == [["C", LEAK_NOTICE]]
    assert scored_workspace.explain("A", "C", LEAK_ALLOWED_QUESTION).leak == LEAK_NOTICE
    assert scored_workspace.paths("A", ["C"], LEAK_ALLOWED_QUESTION).leak == LEAK_NOTICE
    evidence = scored_workspace.evidence("A", "B", LEAK_ALLOWED_QUESTION)
    assert claims(evidence)[0].stated.best[0]["leak"] == LEAK_NOTICE


def test_outputs_without_leak_have_no_notice(scored_workspace, run_cli):
    # The last two commands, `replicate` and `evaluate`, always have a cut-off.
    for command in SCORE_COMMANDS[:-2]:
        result = run_cli(*command.format(name="undated").split(), "--important", "--allow-leak", "--format", "json")
        assert result.code == 0, command
        assert "leak" not in (result.out + result.err).lower(), command

    question_without_scores = Question(before=2005, allow_leak=True)
    pd.testing.assert_frame_equal(
        scored_workspace.discover("A", question_without_scores), scored_workspace.discover("A", DATED_QUESTION)
    )
    evaluation = scored_workspace.evaluate(2005, question_without_scores, ranking=True, rankers="ltc", min_neighbours=1)
    assert "leak" not in to_json_value(evaluation)
