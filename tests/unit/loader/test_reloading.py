"""Loading a file again: copies, changed content, other options, and semlbd's own exports."""

import shutil
from datetime import date

import pytest

from semlbd.api import InputError, Workspace, write_sample
from support.corpus import Corpus
from support.factories import unpack_stored_workspace, write_text

HEADER = "subject,predicate,object,paper,date\n"

FIRST_VERSION = HEADER + "A,TREATS,B,1,2001\nB,TREATS,X,2,2002\nB,TREATS,D,3,2003"

SECOND_VERSION = HEADER + "A,TREATS,B,1,2001\nB,TREATS,C,2,2002\nB,TREATS,D,3,2013"


def list_objects(corpus):
    return [concept for (concept,) in corpus.run_sql("SELECT object FROM statements ORDER BY 1")]


@pytest.fixture
def duplicate_directories(tmp_path):
    """Two directories, each with a file a.csv of the same content."""
    for name in ("v1", "v2"):
        (tmp_path / name).mkdir()
        write_text(tmp_path / name / "a.csv", FIRST_VERSION)
    return tmp_path / "v1", tmp_path / "v2"


@pytest.mark.parametrize("is_single_load", [False, True])
@pytest.mark.parametrize("unloaded_index", [0, 1])
def test_unloading_one_copy_keeps_other_copy(corpus, duplicate_directories, is_single_load, unloaded_index):
    if is_single_load:
        corpus.load(*duplicate_directories)
    else:
        corpus.load(duplicate_directories[0]).load(duplicate_directories[1])
    assert corpus.counts.read == 3
    unloaded_path = duplicate_directories[unloaded_index] / "a.csv"
    assert corpus.unload(unloaded_path).unload(unloaded_path).counts.statements == 3
    assert corpus.unload(duplicate_directories[1 - unloaded_index]).counts.statements == 0


def test_unloading_copy_that_was_never_loaded_raises_input_error(corpus, duplicate_directories):
    with pytest.raises(InputError, match="is not loaded"):
        corpus.load(duplicate_directories[0]).unload(duplicate_directories[1] / "a.csv")
    assert corpus.counts.statements == 3


def test_moved_file_is_unloaded_by_checksum(corpus, tmp_path):
    path = write_text(tmp_path / "a.csv", FIRST_VERSION)
    assert corpus.load(path).unload(path.rename(tmp_path / "b.csv")).counts.statements == 0


def test_changing_one_copy_keeps_other_copy(corpus, duplicate_directories):
    corpus.load(*duplicate_directories)
    write_text(duplicate_directories[0] / "a.csv", HEADER + "E,TREATS,F,9,2009")
    assert list_objects(corpus.load(duplicate_directories[0])) == ["B", "D", "F", "X"]
    assert list_objects(corpus.unload(duplicate_directories[1])) == ["F"]


@pytest.mark.parametrize(
    ("old_text", "new_text", "keep", "expected"),
    [
        (FIRST_VERSION, FIRST_VERSION.replace("2003", "someday"), None, "lacks 1 paper of"),
        (FIRST_VERSION, SECOND_VERSION, {"years": "-2010"}, "lacks 1 paper of"),
        (HEADER + "A,TREATS,B,,\nB,TREATS,X,,", HEADER + "A,TREATS,B,,", None, "lacks 1 row without a paper of"),
        ("paper,date\n1,2001\n2,2002", "paper,date\n1,2001", None, "lacks 1 paper of"),
    ],
)
def test_replacement_that_drops_papers_raises_and_keeps_manifest(corpus, tmp_path, old_text, new_text, keep, expected):
    path = write_text(tmp_path / "a.csv", old_text)
    manifest = corpus.load(path).directory.read_manifest()
    with pytest.raises(InputError, match=expected):
        corpus.load(write_text(path, new_text), keep=keep)
    assert corpus.directory.read_manifest() == manifest


def test_filter_ignores_dates_of_replaced_version(corpus, tmp_path):
    path = write_text(tmp_path / "a.csv", FIRST_VERSION)
    corpus.load(path).load(write_text(path, SECOND_VERSION), keep={"years": "-2010"}, on_change="replace")
    assert list_objects(corpus) == ["B", "C"]


@pytest.mark.parametrize(
    ("wrong_options", "corrected_options"),
    [
        ({"date_order": "dmy"}, {"date_order": "mdy"}),
        ({"encoding": "latin-1"}, {"encoding": "utf-8"}),
        ({"columns": {"paper": "row"}}, {"columns": {"paper": "pmid"}}),
    ],
)
def test_changed_options_cause_file_to_be_read_again(corpus, tmp_path, caplog, wrong_options, corrected_options):
    path = write_text(tmp_path / "a.csv", "subject,predicate,object,row,pmid,date\ncafé,TREATS,B,1,77,03/04/2013")
    options = {"date_order": "mdy", "columns": {"paper": "pmid"}}
    corpus.load(path, **options | wrong_options).load(path, **options | corrected_options)
    assert corpus.run_sql("SELECT subject, paper, last_day FROM statements") == [("café", "77", date(2013, 3, 4))]
    assert "was read again" in caplog.text


def test_source_of_format_1_workspace_is_read_again_once(tmp_path, caplog):
    corpus = Corpus(unpack_stored_workspace(1, tmp_path))
    (stored_source,) = corpus.directory.read_manifest().sources
    counts = corpus.counts
    path = tmp_path / "synthetic.csv"
    write_sample(path, 2_500, seed=1)
    with path.open("a") as file:
        file.write("a,broken,row\n")
    (source,) = corpus.load(path).directory.read_manifest().sources
    assert (source.sha256, corpus.counts) == (stored_source.sha256, counts)
    assert "was read again: no paper changed" in caplog.text
    assert corpus.load(path).directory.read_manifest().sources == (source,)


@pytest.mark.parametrize("path_kind", ["directory", "archive", "files"])
def test_load_skips_semlbd_exports(run_cli, deferred_publication, tmp_path, path_kind):
    data_directory = tmp_path / "data"
    data_directory.mkdir()
    workspace = Workspace()
    workspace.load(write_text(data_directory / "a.csv", FIRST_VERSION))
    workspace.export(data_directory / "links.csv")
    workspace.export(data_directory / "links.parquet")
    (data_directory / "evidence.csv").write_text(run_cli("evidence", "A", "B", "--format", "csv").out)
    (data_directory / "hidden.csv").write_text(run_cli("hide", "--triple", "B", "TREATS", "X", "--format", "csv").out)
    paths = {
        "directory": [data_directory],
        "archive": [shutil.make_archive("data", "zip", data_directory)],
        "files": [*data_directory.iterdir()],
    }

    result = run_cli("load", *paths[path_kind], "--format", "json")
    assert (result.json["papers"], result.json["statements"]) == (3, 3)
    assert "semlbd's own export" in result.err
    assert Corpus(tmp_path / "other").load(data_directory / "links.csv").counts.triples == 3
