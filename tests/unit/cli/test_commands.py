"""The output and the errors of the commands."""

import io

import pandas as pd

from support.cli import JSON_FORMAT


def test_load_and_status_report_same_counts(load_result, run_cli):
    expected_counts = {
        "read": 8,
        "rejected": 1,
        "statements": 8,
        "triples": 8,
        "concepts": 6,
        "papers": 6,
        "undated": 1,
    }
    assert (expected_counts | {"scored": 0, "important": 0}).items() <= load_result.json.items()
    assert run_cli("status", *JSON_FORMAT).json == load_result.json
    assert "t.csv, line 10: the subject is empty" in load_result.err
    assert "Writing the snapshot" in load_result.err
    assert [row["line"] for row in run_cli("rejected", *JSON_FORMAT).json] == [10]


def test_search_matches_prefixes_and_typos(load_result, run_cli):
    assert run_cli("search", "GLIM", *JSON_FORMAT).json == [
        {"id": "A", "name": "Glimpox", "types": ["dsyn"], "papers": 3, "generic": False}
    ]
    assert "Glimpox" in run_cli("search", "glimpocks").err
    for typo in ["glimpx", "gilmpox", "glimppox", "klimpox"]:
        assert [row["id"] for row in run_cli("search", typo, *JSON_FORMAT).json] == ["A"]
    assert run_cli("search", "(.*)+[", *JSON_FORMAT).json == []


def test_evidence_lists_statements_in_date_order(load_result, run_cli):
    rows = run_cli("evidence", "B1", "A", *JSON_FORMAT).json
    assert [(row["predicate"], row["paper"], row["date"], row["importance"]) for row in rows] == [
        ("CAUSES", "1", "2001", None),
        ("NEG_CAUSES", "4", "2004", None),
    ]
    assert run_cli("evidence", "A", "B1", "--before", "2004").out == (
        "Glimpox CAUSES Twin  (https://pubmed.ncbi.nlm.nih.gov/1/, 2001)\n    Glimpox causes [bold]one[/bold].\n"
    )
    assert run_cli("evidence", "B1", "A", "--paper", *JSON_FORMAT).json == []


def test_output_escapes_formulas_and_control_characters(load_result, run_cli):
    assert "A,D,'=1+1,1.0,1" in run_cli("discover", "A", "--ranker", "ltc", "--format", "csv").out
    assert "\x1b" not in run_cli("evidence", "B1", "D").out


def test_pairs_and_evaluate_return_expected_counts(load_result, run_cli):
    assert run_cli("pairs", "--count", "--before", "2010", *JSON_FORMAT).json == {"pairs": 2}
    ltc_options = ("--before", "2010", "--ranker", "ltc")
    pairs = pd.read_csv(io.StringIO(run_cli("pairs", *ltc_options, "--format", "csv").out))
    assert pairs[["a", "c", "score"]].to_numpy().tolist() == [["A", "C", 2], ["A", "D", 1]]
    for name in ["pairs.csv", "pairs.parquet"]:
        assert run_cli("pairs", *ltc_options, "--output", name, *JSON_FORMAT).json["pairs"] == 2
    assert pd.read_csv("pairs.csv", dtype={"score": float}).equals(pairs)
    assert pd.read_parquet("pairs.parquet")["c_name"].tolist() == ["Zorbex", "=1+1"]

    result = run_cli("evaluate", "--cutoff", "2010", *JSON_FORMAT).json
    assert result["pairs"] == 2
    assert result["gold"]["all"] == result["gold"]["abstract"]
    assert {"size": 1, "hits": 1, "precision": 0.5, "reach": 1}.items() <= result["gold"]["all"].items()
    assert run_cli("evaluate", "--cutoff", "1990", *JSON_FORMAT).json["gold"]["all"]["precision"] is None


def test_empty_result_names_responsible_filter(load_result, run_cli):
    for option in [("--min-papers", "2"), ("--via-types", "CHEM"), ("--before", "2001")]:
        result = run_cli("discover", "A", *option, *JSON_FORMAT)
        assert result.json == []
        assert f"without {option[0]}" in result.err


def test_errors_name_remedy(load_result, run_cli):
    expected_remedies = {
        ("discover", "Glimpocks"): "The nearest are:\n  A  Glimpox",
        ("discover", "twin"): "Use an id:\n  B1",
        ("discover", "Patients"): "--include-generic",
        ("discover",): "--starts",
        ("discover", "A", "--before", "soon"): "Expected a date, such as 2013",
        ("discover", "A", "--predicates", "treats,CURES"): "Invalid value 'CURES' for --predicates",
        ("discover", "A", "--via-types", "drugs"): "The groups are",
        ("discover", "A", "--important"): "semlbd score",
        ("discover", "A", "--top", "-1"): "for --top. Expected an integer of at least 0",
        ("discover", "A", "--targets", "missing.txt"): "missing.txt",
        ("connect", "A", "Glimpox"): "same concept",
        ("evaluate", "--cutoff", "2010", "--until", "2005"): "later than",
        ("pairs", "--output", "t.csv"): "exists already",
        ("score",): "classifier train",
        ("load", "missing.csv"): "does not exist",
        ("unload", "missing.csv"): "not loaded",
    }
    for arguments, remedy in expected_remedies.items():
        result = run_cli(*arguments)
        assert (result.code, result.out) == (1, ""), arguments
        assert remedy in result.err


def test_invalid_utf8_missing_file_and_version_print_expected_text(load_result, run_cli):
    assert "is not UTF-8 text" in run_cli("discover", "\udcff").err
    assert run_cli("discover", "--starts", "gone.txt").err == "Error: gone.txt: No such file or directory."
    assert run_cli("--version").out.startswith("semlbd 0.")


def test_commands_without_workspace_create_no_files(run_cli, tmp_path):
    for arguments in [("status",), ("discover", "A"), ("classifier", "train"), ("score",), ("check",)]:
        assert "There is no workspace" in run_cli(*arguments).err
    assert run_cli("db", "stop").code == 0
    assert not list(tmp_path.iterdir())


def test_demo_refuses_workspace_with_user_data(load_result, run_cli):
    assert "holds your own data" in run_cli("demo", "-w", "semlbd-workspace").err
