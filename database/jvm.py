"""Run Neo4j's two Java programs, the server and the admin tool, in a home directory."""

import os
import subprocess
from pathlib import Path

from ..corpus.errors import DatabaseError
from ..corpus.io.atomic_write import reserve_temporary_path
from . import installer
from .config import get_memory_budget_mb

_OPENED_PACKAGES = ["java.nio", "java.io", "sun.nio.ch", "java.util.concurrent"]
_MAX_ERROR_OUTPUT_LENGTH = 2000

JVM_FLAGS = [
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dfile.encoding=UTF-8",
    "-XX:+UseParallelGC",
]


def write_configuration(home: Path, settings: dict[str, str]) -> None:
    """Create the directories that Neo4j expects in `home`, and write `settings` as its neo4j.conf."""
    for directory_name in ["conf", "web", "import"]:
        (home / directory_name).mkdir(parents=True, exist_ok=True)
    (home / "conf" / "neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


def build_command(program: str, *arguments: str) -> list[str]:
    """Return the command line that runs Java with `arguments`. `program` names the class archive to use."""
    # When a program first exits, Java archives the classes that it loaded, which makes later starts much faster.
    archive = installer.claim_runtime_directory() / f"{program}.jsa"
    archive_flags = ["-XX:+AutoCreateSharedArchive", f"-XX:SharedArchiveFile={archive}", "-Xlog:cds*=off,aot*=off"]
    return [installer.get_java_path(), *JVM_FLAGS, *archive_flags, f"-Xmx{get_memory_budget_mb()}m", *arguments]


def build_environment(home: Path, *extra_jars: Path) -> dict[str, str]:
    """Return the environment for a Java program in `home`, with `extra_jars` after Neo4j's on the classpath.

    NEO4J_* variables are not inherited, since they could direct the admin tool to another installation of Neo4j.
    """
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    classpath = os.pathsep.join([installer.get_classpath(), *map(str, extra_jars)])
    # Java decodes file names by the locale. Under the C locale it cannot open a path with a non-ASCII character.
    return {**inherited, "NEO4J_HOME": str(home), "CLASSPATH": classpath, "LC_ALL": "C.UTF-8"}


def run_admin_tool(home: Path, *arguments: str) -> None:
    """Run the admin tool in `home`. `arguments` are passed in a file, which keeps a password out of the process list.

    Raises:
        DatabaseError: The tool exited with an error.
    """
    argument_lines = ["org.neo4j.cli.AdminTool", *map(_quote_argument, arguments)]
    with reserve_temporary_path(home / "arguments") as argument_file:
        argument_file.touch(mode=0o600)
        argument_file.write_text("\n".join(argument_lines) + "\n", encoding="utf-8")
        result = subprocess.run(
            # The importer's objects are short-lived, and a young generation that fits the CPU cache collects faster.
            build_command(arguments[0], "-Xmn128m", f"@{argument_file}"),
            env=build_environment(home),
            cwd=home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if result.returncode == 0:
        return
    if "No space left on device" in result.stderr + result.stdout:
        raise DatabaseError("The disk that holds {path} is full. Free some space on it.", path=home)
    output_lines = (result.stderr or result.stdout).splitlines()
    output = "\n".join(line for line in output_lines if not line.startswith("\tat "))  # Omit the stack frames.
    raise DatabaseError(
        "Neo4j's `{command}` failed:\n{output}",
        command=" ".join(arguments[:2]),
        output=output[:_MAX_ERROR_OUTPUT_LENGTH],
    )


def _quote_argument(argument: str) -> str:
    """Return `argument` in the syntax of a Java argument file."""
    escaped = argument.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
