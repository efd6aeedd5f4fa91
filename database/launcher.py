"""A Java main class that runs Neo4j for as long as a file exists.

Windows has no SIGTERM, and `terminate` there skips Neo4j's shutdown hook. Deleting a file works on every platform.
"""

import logging
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from ..corpus.io.atomic_write import write_atomically
from ..corpus.manifest import compute_digest
from . import installer

log = logging.getLogger(__name__)

MAIN_CLASS = "SemlbdLauncher"
RUN_FILE_OPTION = "-Dsemlbd.run_file="

_JAVA_SOURCE = """
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

public class SemlbdLauncher {
    /** The first argument is Neo4j's main class, and the others are its arguments. */
    public static void main(String[] arguments) throws Exception {
        Path runFile = Path.of(System.getProperty("semlbd.run_file"));
        Thread.ofPlatform().daemon().start(() -> {
            while (!Files.notExists(runFile)) {
                LockSupport.parkNanos(20_000_000);
            }
            // Neo4j's own handler of SIGTERM makes this same call.
            System.exit(0);
        });
        Object rest = Arrays.copyOfRange(arguments, 1, arguments.length);
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, rest);
    }
}
"""


def build_launcher() -> Path | None:
    """Return the path of the launcher's jar in the cache, which is compiled if it is missing.

    Returns None if compilation fails, as it does on a Java runtime without a compiler.
    """
    digest = compute_digest(_JAVA_SOURCE, installer.get_java_path())
    jar = installer.claim_runtime_directory() / f"launcher-{digest}.jar"
    if jar.exists():
        return jar
    with TemporaryDirectory() as directory:
        source = Path(directory, f"{MAIN_CLASS}.java")
        source.write_text(_JAVA_SOURCE, encoding="utf-8")
        command = [
            installer.get_java_path(),
            "--module",
            "jdk.compiler/com.sun.tools.javac.Main",
            "-proc:none",
            source.name,
        ]
        result = subprocess.run(command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True)
        if result.returncode:
            log.debug("Could not compile %s: %r", source.name, result.stderr or result.stdout)
            return None
        # Java archives the classes of a program only if its classpath has no directories.
        with write_atomically(jar) as temporary_path, ZipFile(temporary_path, "w") as archive:
            archive.write(source.with_suffix(".class"), f"{MAIN_CLASS}.class")
    return jar
