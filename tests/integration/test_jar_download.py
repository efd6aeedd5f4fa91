"""Download and verification of Neo4j's jars."""

from dataclasses import replace

import pytest

from semlbd.api import DatabaseError
from semlbd.database.installer import fetch_jars, read_pinned_jars

(SMALL_JAR,) = (jar for jar in read_pinned_jars() if jar.artifact == "reactive-streams")


def test_truncated_jar_is_downloaded_again(tmp_path):
    (jar_path,) = fetch_jars([SMALL_JAR], tmp_path)
    expected_content = jar_path.read_bytes()
    download_directory = tmp_path / ".draft-0123abcd-partial"
    artifact_directory = download_directory / SMALL_JAR.group.replace(".", "/") / SMALL_JAR.artifact
    partial_path = artifact_directory / SMALL_JAR.version / SMALL_JAR.filename
    partial_path.parent.mkdir(parents=True)
    for truncated_path in (jar_path, partial_path):
        truncated_path.write_bytes(expected_content[:1000])
    assert fetch_jars([SMALL_JAR], tmp_path)[0].read_bytes() == expected_content
    assert not download_directory.exists()


def test_jar_with_wrong_checksum_is_rejected(tmp_path):
    with pytest.raises(DatabaseError, match="wrong checksum"):
        fetch_jars([replace(SMALL_JAR, sha256="0" * 64)], tmp_path)
    assert not list(tmp_path.glob("*.jar"))
