"""semlbd deletes and overwrites only the files that it wrote."""

import uuid

import pytest

from semlbd.api import InputError, WorkspaceError, write_sample
from semlbd.corpus.io.atomic_write import create_atomically, create_directory_atomically
from support.corpus import Corpus
from support.factories import write_text

HEADER = "subject,predicate,object,paper,date\n"


def test_load_removes_temporary_files_of_killed_writer(tmp_path, corpus):
    path = write_text(tmp_path / "a.csv", HEADER + "A,TREATS,B,1,2001")
    root = corpus.load(path).directory.path
    stale_directories = [root / name / ".draft-0123abcd-2" for name in ("sources", "revisions", "snapshots", "scratch")]
    stale_directories.append(root / "spill" / f"99999999-{uuid.uuid4().hex}")
    stale_directories.append(root / ".draft-0123abcd-manifest.json")
    temporary_stars_file = root / ".draft-0123abcd-starred.json"
    temporary_stars_file.touch()
    for directory in stale_directories:
        directory.mkdir(parents=True)
        (directory / "part").touch()
    corpus.load(path)
    assert not any(directory.exists() for directory in stale_directories)
    assert temporary_stars_file.exists()


@pytest.mark.parametrize("name", ["writer.pid", "writer.lock", "starred.lock"])
def test_new_workspace_does_not_overwrite_file_with_reserved_name(tmp_path, name):
    (tmp_path / name).write_text("user content")
    with pytest.raises(WorkspaceError, match=f"holds '{name}'"):
        Corpus(tmp_path).load(write_text(tmp_path / "a.csv", HEADER + "A,TREATS,B,1,2001"))
    assert (tmp_path / name).read_text() == "user content"


def test_loading_sources_directory_skips_stored_tables(tmp_path):
    corpus = Corpus(tmp_path).load(write_text(tmp_path / "a.csv", "subject,predicate,object\nA,TREATS,B"))
    write_text(tmp_path / "sources" / "new.csv", HEADER + "B,TREATS,C,2,2002")
    assert corpus.load(tmp_path / "sources").counts.read == 2


def test_concurrently_created_output_is_not_overwritten(tmp_path):
    with pytest.raises(FileExistsError), create_atomically(tmp_path / "links.csv") as temporary_path:
        temporary_path.write_text("semlbd content")
        (tmp_path / "links.csv").write_text("user content")
    with pytest.raises(FileExistsError), create_directory_atomically(tmp_path / "kit"):
        (tmp_path / "kit").mkdir()
        (tmp_path / "kit" / "notes.txt").write_text("user content")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["user content", "user content"]


def test_output_does_not_replace_dangling_symlink(tmp_path):
    (tmp_path / "sample.csv").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match="exists already"):
        write_sample(tmp_path / "sample.csv", 10)
