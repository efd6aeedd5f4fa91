"""The managed server refuses a home directory that holds a user's files."""

import pytest

from semlbd.api import DatabaseError, Workspace
from semlbd.database.ownership import OWNER_FILE
from support.assertions import read_tree
from support.corpus import Corpus
from support.factories import write_placeholder_files, write_text


@pytest.mark.parametrize(
    "names",
    [
        ["conf/neo4j.conf", "data/databases/neo4j/neostore", "data/databases/system/neostore", "data/dbms/auth.ini"],
        ["conf/neo4j.conf"],
        ["server.json", "users/notes.txt"],
        [OWNER_FILE, "data/databases/neo4j/neostore", "data/transactions/neo4j/neostore.transaction.db.0"],
    ],
)
def test_managed_server_rejects_home_directory_with_user_files(tmp_path, names):
    rows_file = write_text(tmp_path / "rows.csv", "subject,predicate,object\na,CAUSES,b")
    additional_file = write_text(tmp_path / "more.csv", "subject,predicate,object\nb,CAUSES,c")
    workspace = Workspace(Corpus(tmp_path).load(rows_file).directory.path)
    write_placeholder_files(tmp_path / "neo4j", *names)
    expected = read_tree(tmp_path / "neo4j")
    for run_operation in [
        lambda: workspace.load(additional_file),
        lambda: workspace.unload(rows_file),
        lambda: workspace.discover("a", engine="cypher"),
        workspace.db.rebuild,
        workspace.db.start,
    ]:
        with pytest.raises(DatabaseError, match="neo4j holds files that semlbd did not write"):
            run_operation()
    assert not workspace.db.stop().running
    assert workspace.status().revision == 1
    assert read_tree(tmp_path / "neo4j") == expected
