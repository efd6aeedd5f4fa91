"""Writes preserve user files in the workspace directory."""

from semlbd.api import Workspace
from support.factories import write_text

HEADER = "subject,predicate,object,paper,date\n"

DIGEST = "0123456789abcdef01234567"

USER_FILES = [
    *("sources/new.csv", "sources/raw/a.txt", f"sources/{DIGEST}/a.parquet", "sources/.draft-notes"),
    *("revisions/notes.txt", "revisions/2024/manifest.json", "revisions/1/notes.txt", "revisions/3/notes.txt"),
    *("scratch/notes.txt", "scratch/tmp1/a.txt", "spill/99999999-notes.txt", "spill/2nd-try.txt"),
    *("snapshots/figure.png", f"snapshots/{DIGEST}/a.npy", "snapshots/.draft-notes", ".draft-old-manifest.json"),
]


def test_writes_preserve_user_files_in_workspace(tmp_path, neo4j_address):
    workspace = Workspace(tmp_path, neo4j_address)
    first_file = write_text(tmp_path / "a.csv", HEADER + "A,TREATS,B,1,2001")
    workspace.load(first_file)
    content = HEADER + "B,TREATS,C,2,2002\n"
    user_paths = [tmp_path / name for name in USER_FILES]
    for parent_name in ("sources", "snapshots"):
        user_paths += [directory / "notes.txt" for directory in (tmp_path / parent_name).iterdir()]
    for path in user_paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)

    workspace.load(tmp_path / "sources/new.csv")
    workspace.db.rebuild()
    workspace.unload(first_file)
    workspace.load(write_text(tmp_path / "b.csv", HEADER + "X,TREATS,Y,3,2003"))
    workspace.load(first_file)

    assert {path.read_text() for path in user_paths} == {content}
    assert workspace.discover("A")["id"].tolist() == ["C"]
    assert sorted(path.parent.name for path in tmp_path.glob("revisions/*/checksums.json")) == ["4", "5"]
    assert {path.name for path in (tmp_path / "revisions/1").iterdir()} == {"notes.txt"}
    assert len(list(tmp_path.glob("snapshots/*/checksums.json"))) == 1
