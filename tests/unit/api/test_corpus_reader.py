"""The database that the queries for evidence share."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from semlbd.api import WorkspaceError
from support.factories import write_text

HEADER = "subject,predicate,object,paper,date\n"


def list_papers(workspace, x="a", y="b"):
    return workspace.evidence(x, y)["paper"].tolist()


def test_evidence_follows_each_revision(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "first.csv", f"{HEADER}a,CAUSES,b,1,2001\n"))
    assert list_papers(workspace) == ["1"]
    workspace.load(write_text(tmp_path / "second.csv", f"{HEADER}a,CAUSES,b,2,2002\n"))
    assert list_papers(workspace) == ["1", "2"]
    workspace.unload(tmp_path / "first.csv")
    assert list_papers(workspace) == ["2"]


def test_damage_after_the_first_query_is_reported(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "rows.csv", f"{HEADER}a,CAUSES,b,1,2001\n"))
    assert list_papers(workspace) == ["1"]
    (path,) = workspace.path.glob("revisions/1/statements-*.parquet")
    path.write_bytes(path.read_bytes()[::-1])
    with pytest.raises(WorkspaceError, match="damaged"):
        list_papers(workspace)


def test_threads_get_their_own_rows(workspace, tmp_path):
    numbers = list(map(str, range(1, 25)))
    rows = "".join(f"a,CAUSES,b{number},{number},2001\n" for number in numbers)
    workspace.load(write_text(tmp_path / "rows.csv", HEADER + rows))
    with ThreadPoolExecutor(8) as pool:
        paper_lists = list(pool.map(lambda number: list_papers(workspace, "a", f"b{number}"), numbers))
    assert paper_lists == [[number] for number in numbers]
