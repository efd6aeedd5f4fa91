"""A changed file replaces its earlier version in the graph."""

from support.factories import write_text

HEADER = "subject,predicate,object,paper,date\n"

FIRST_VERSION = HEADER + "A,TREATS,B,1,2001\nB,TREATS,X,2,2002\nB,TREATS,D,3,2003"

SECOND_VERSION = HEADER + "A,TREATS,B,1,2001\nB,TREATS,C,2,2002\nB,TREATS,D,3,2013"


def test_changed_file_replaces_its_earlier_version(run_cli, neo4j_environment, tmp_path):
    path = write_text(tmp_path / "a.csv", FIRST_VERSION)
    run_cli("load", path)
    write_text(path, SECOND_VERSION + "\nE,TREATS,F,4,2004")
    assert "replaces its earlier version: 1 paper added; 2 papers changed" in run_cli("load", path).err
    assert [row["id"] for row in run_cli("discover", "A", "--before", "2010", "--format", "json").json] == ["C"]

    write_text(path, HEADER + "G,TREATS,H,5,2005")
    result = run_cli("load", path)
    assert result.code == 1
    assert all(part in result.err for part in ["lacks 4 papers", "--replace", "--keep-both"])
    assert run_cli("load", path, "--replace", "--keep-both").code == 1
    assert run_cli("load", path, "--keep-both", "--format", "json").json["statements"] == 5
    assert run_cli("load", path, "--format", "json").json["statements"] == 5
    assert run_cli("load", path, "--replace", "--format", "json").json["statements"] == 1
    assert run_cli("check", "--all").code == 0
