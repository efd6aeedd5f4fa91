"""Download Java and Neo4j's jars into the user's cache directory, unless they are already there."""

import logging
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
lazy import asyncio

from filelock import FileLock
from platformdirs import user_cache_path
lazy import rattler
lazy from jgo.maven import MavenContext

from ..corpus.errors import DatabaseError
from ..corpus.io.atomic_write import compute_checksum, remove_path, remove_temporary_files, reserve_temporary_path
from ..corpus.progress import report_progress
from .ownership import OWNER_FILE, claim_directory, is_claimable, is_owned

log = logging.getLogger(__name__)

JAVA_VERSION = 25

_JAR_LOCK_FILE = Path(__file__).with_name("jars.lock")
_DOWNLOAD_THREAD_COUNT = 8


@dataclass(frozen=True)
class Jar:
    """A Maven artifact, pinned by its checksum.

    Attributes:
        sha256: The file's SHA-256 checksum, in hexadecimal.
        group: The Maven group id.
        artifact: The Maven artifact id.
        version: The artifact's version.
        classifier: The Maven classifier, or "" for none.
    """

    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        """The file's name in a Maven repository, and in the cache."""
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    def matches_file(self, path: Path) -> bool:
        """Return whether `path` is a file with this jar's checksum."""
        return path.is_file() and compute_checksum(path) == self.sha256


def read_pinned_jars(lock_file: Path = _JAR_LOCK_FILE) -> list[Jar]:
    """Return the jars in `lock_file`, whose lines have the form `group:artifact:version[:classifier] sha256`."""
    lines = lock_file.read_text().splitlines()
    return [Jar(checksum, *coordinates.split(":")) for coordinates, checksum in map(str.split, lines)]


def get_cache_directory() -> Path:
    """Return SEMLBD_CACHE, or else the platform's cache directory for semlbd. It is created if it is missing."""
    directory = Path(os.environ.get("SEMLBD_CACHE") or user_cache_path("semlbd")).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def claim_cache_directory(name: str, has_semlbd_files: Callable[[Path], bool] = lambda _: False) -> Path:
    """Return semlbd's directory `name` in the cache. If the user has one of that name, it is `semlbd-<name>`.

    Args:
        name: The directory's default name.
        has_semlbd_files: As for `ownership.is_owned`.

    Raises:
        DatabaseError: Both directories hold files of the user's.
    """
    default = get_cache_directory() / name
    fallback = get_cache_directory() / f"semlbd-{name}"
    can_use_default = is_claimable(default, has_semlbd_files) and not is_owned(fallback, has_semlbd_files)
    directory = default if can_use_default else fallback
    if not is_claimable(directory, has_semlbd_files):
        raise DatabaseError(
            "{default} and {fallback} hold files that semlbd did not write. Set SEMLBD_CACHE to another directory.",
            default=default,
            fallback=fallback,
        )
    claim_directory(directory)
    return directory


def claim_runtime_directory() -> Path:
    """Return the directory for the files that semlbd builds to run Neo4j: class archives, the launcher and Browser."""
    return claim_cache_directory("runtime")


def _claim_jar_directory() -> Path:
    return claim_cache_directory("jars", lambda directory: (directory / "fetch.lock").is_file())


def fetch_all() -> None:
    """Download Java and the jars if they are missing. Raises DatabaseError if that fails."""
    get_java_path()
    get_classpath()


@cache
def get_classpath() -> str:
    """Return the classpath of the server, its admin tool and Browser: the jars in SEMLBD_JARS, or else the pinned ones.

    Raises:
        DatabaseError: SEMLBD_JARS holds no Neo4j jars, or a download failed.
    """
    if jar_directory := os.environ.get("SEMLBD_JARS"):
        if not any(Path(jar_directory).glob("neo4j-*.jar")):
            raise DatabaseError(
                "SEMLBD_JARS names {path}, which holds no Neo4j jars. Unset it to download them.", path=jar_directory
            )
        return os.pathsep.join(str(path.resolve()) for path in sorted(Path(jar_directory).glob("*.jar")))
    return os.pathsep.join(map(str, fetch_jars(read_pinned_jars(), _claim_jar_directory())))


def get_browser_jar() -> Path | None:
    """Return the path of Neo4j Browser's jar, or None if SEMLBD_JARS is set and does not include it."""
    if jar_directory := os.environ.get("SEMLBD_JARS"):
        return next(Path(jar_directory).glob("neo4j-browser*.jar"), None)
    browser_jars = [jar for jar in read_pinned_jars() if jar.artifact == "neo4j-browser"]
    return fetch_jars(browser_jars, _claim_jar_directory())[0]


def fetch_jars(jars: list[Jar], directory: Path) -> list[Path]:
    """Download each of `jars` that is missing from `directory` or has the wrong checksum, and return all their paths.

    Raises:
        DatabaseError: A download failed, or has the wrong checksum.
    """
    directory.mkdir(exist_ok=True)
    with (
        FileLock(directory / "fetch.lock"),
        reserve_temporary_path(directory / "partial") as download_directory,
        ThreadPoolExecutor(_DOWNLOAD_THREAD_COUNT) as pool,
    ):
        validity = pool.map(lambda jar: jar.matches_file(directory / jar.filename), jars)
        missing_jars = [jar for jar, is_valid in zip(jars, validity, strict=True) if not is_valid]
        remove_temporary_files(directory)
        downloads = pool.map(lambda jar: _download_jar(jar, download_directory, directory), missing_jars)
        for completed_count, _ in enumerate(downloads, 1):
            report_progress(log, "Downloading Neo4j (first use only)", completed_count, len(missing_jars), "files")
    return [directory / jar.filename for jar in jars]


def _download_jar(jar: Jar, download_directory: Path, output_directory: Path) -> None:
    context = MavenContext(repo_cache=download_directory, timeout=120)
    component = context.project(jar.group, jar.artifact).at_version(jar.version)
    try:
        download_path = component.artifact(classifier=jar.classifier).resolve()
    except (OSError, RuntimeError) as error:
        raise DatabaseError(
            "Could not download {filename} from Maven Central ({cause}). Try again to resume, "
            "or set SEMLBD_JARS to a directory of Neo4j's jars.",
            filename=jar.filename,
            cause=str(error),
        ) from error
    if not jar.matches_file(download_path):
        raise DatabaseError(
            "The download of {filename} has the wrong checksum and was not used. Try again.", filename=jar.filename
        )
    download_path.replace(output_directory / jar.filename)


@cache
def get_java_path() -> str:
    """Return the path of the `java` executable: SEMLBD_JAVA, or else the one in the cache, installed if it is missing.

    Raises:
        DatabaseError: SEMLBD_JAVA is not an executable, or the download failed.
    """
    if java_command := os.environ.get("SEMLBD_JAVA"):
        executable = shutil.which(java_command)
        if not executable:
            raise DatabaseError(
                "SEMLBD_JAVA names {path}, which is not an executable. Unset it to download Java.", path=java_command
            )
        return str(Path(executable).absolute())
    prefix = claim_cache_directory(f"java-{JAVA_VERSION}", _has_complete_java)
    # A conda environment cannot be moved, so it is installed at its final path, and a file marks it as complete.
    completion_marker = prefix / "complete"
    lock_path = prefix / "install.lock"
    with FileLock(lock_path):
        if not completion_marker.exists():
            for path in {*prefix.iterdir()} - {lock_path, prefix / OWNER_FILE}:
                remove_path(path)
            _install_java(prefix)
            completion_marker.touch()
    return str(prefix / ("Library/lib/jvm/bin/java.exe" if os.name == "nt" else "lib/jvm/bin/java"))


def _has_complete_java(prefix: Path) -> bool:
    return (prefix / "complete").is_file() and any(prefix.glob(f"conda-meta/openjdk-{JAVA_VERSION}*.json"))


def _install_java(prefix: Path) -> None:
    async def install_openjdk() -> None:
        virtual_packages = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [f"openjdk {JAVA_VERSION}.*"], virtual_packages=virtual_packages)
        await rattler.install(records, target_prefix=prefix, cache_dir=prefix / "packages", show_progress=False)

    report_progress(log, "Downloading Java (first use only)")
    try:
        # A separate thread is needed, since a notebook already runs an event loop on this one.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, install_openjdk()).result()
    except Exception as error:  # rattler's errors have no narrower base class
        raise DatabaseError(
            "Could not download Java from conda-forge ({cause}). Try again, "
            "or set SEMLBD_JAVA to your own Java {version}.",
            cause=str(error),
            version=JAVA_VERSION,
        ) from error
    shutil.rmtree(prefix / "packages")
