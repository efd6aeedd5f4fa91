"""The installer's cache reuses its own directories, and preserves user directories that have the same names."""

import shutil

import pytest

from semlbd.api import DatabaseError
from semlbd.database import installer
from semlbd.database.ownership import OWNER_FILE
from support.assertions import read_tree
from support.factories import write_placeholder_files

JAVA_DIRECTORY = f"java-{installer.JAVA_VERSION}"

(SMALL_JAR,) = (jar for jar in installer.read_pinned_jars() if jar.artifact == "reactive-streams")


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """An empty SEMLBD_CACHE. Neo4j is one small jar, and installing Java writes one file."""

    def install_java(prefix):
        write_placeholder_files(prefix, "lib/jvm/bin/java")

    monkeypatch.setenv("SEMLBD_CACHE", str(tmp_path))
    monkeypatch.delenv("SEMLBD_JAVA", raising=False)
    monkeypatch.delenv("SEMLBD_JARS", raising=False)
    monkeypatch.setattr(installer, "_install_java", install_java)
    monkeypatch.setattr(installer, "read_pinned_jars", lambda: [SMALL_JAR])
    for name in ("get_java_path", "get_classpath"):
        monkeypatch.setattr(installer, name, getattr(installer, name).__wrapped__)
    return tmp_path


def test_cache_preserves_user_files(cache_directory):
    user_files = [
        f"{JAVA_DIRECTORY}/bin/java",
        "java.lock",
        "jars/partial/notes.txt",
        f"jars/{SMALL_JAR.filename}",
        "runtime/notes",
    ]
    write_placeholder_files(cache_directory, *user_files)
    expected = read_tree(cache_directory)
    assert installer.get_java_path().startswith(str(cache_directory / f"semlbd-{JAVA_DIRECTORY}"))
    assert installer.get_classpath() == str(cache_directory / "semlbd-jars" / SMALL_JAR.filename)
    assert installer.claim_runtime_directory() == cache_directory / "semlbd-runtime"
    assert read_tree(cache_directory).items() >= expected.items()

    shutil.rmtree(cache_directory / JAVA_DIRECTORY)
    assert installer.get_java_path().startswith(str(cache_directory / f"semlbd-{JAVA_DIRECTORY}"))


def test_installer_raises_if_default_and_fallback_directories_hold_user_files(cache_directory):
    write_placeholder_files(cache_directory, f"{JAVA_DIRECTORY}/bin/java", f"semlbd-{JAVA_DIRECTORY}/bin/java")
    expected = read_tree(cache_directory)
    with pytest.raises(DatabaseError, match="Set SEMLBD_CACHE"):
        installer.get_java_path()
    assert read_tree(cache_directory) == expected


def test_cache_without_owner_files_is_reused(cache_directory):
    write_placeholder_files(
        cache_directory / JAVA_DIRECTORY, "complete", f"conda-meta/openjdk-{installer.JAVA_VERSION}.0.1-0.json"
    )
    installer.fetch_jars([SMALL_JAR], cache_directory / "jars")
    write_placeholder_files(cache_directory, "jars/partial/notes.txt")
    expected = read_tree(cache_directory)
    assert installer.get_java_path().startswith(str(cache_directory / JAVA_DIRECTORY))
    assert not (cache_directory / JAVA_DIRECTORY / "lib").exists()
    assert installer.get_classpath() == str(cache_directory / "jars" / SMALL_JAR.filename)
    assert read_tree(cache_directory).items() >= expected.items()


def test_interrupted_java_installation_is_restarted(cache_directory):
    installer.get_java_path()
    (cache_directory / JAVA_DIRECTORY / "complete").rename(cache_directory / JAVA_DIRECTORY / "partial-file")
    installer.get_java_path()
    entry_names = {path.name for path in (cache_directory / JAVA_DIRECTORY).iterdir()}
    assert entry_names - {"install.lock"} == {OWNER_FILE, "complete", "lib"}
