"""Run Neo4j's offline importer, which builds a new store from Parquet files."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from . import jvm
from .config import STORE_SETTINGS, get_memory_budget_mb

NODES_FILE = "nodes.parquet"
KNOWN_NODES_FILE = "known_nodes.parquet"
RELATIONSHIPS_FILE = "relationships.parquet"

_INPUT_OPTIONS = {NODES_FILE: "--nodes", KNOWN_NODES_FILE: "--nodes", RELATIONSHIPS_FILE: "--relationships"}


def import_store(directory: Path) -> Path:
    """Build a store from NODES_FILE and, if they exist, KNOWN_NODES_FILE and RELATIONSHIPS_FILE.

    Args:
        directory: A scratch directory that holds those files. It becomes the importer's home directory.

    Returns:
        The store's path, inside `directory`.

    Raises:
        DatabaseError: The importer failed.
    """
    _kill_orphaned_importers(directory.parent)
    jvm.write_configuration(directory, STORE_SETTINGS)
    # The importer splits its arguments at commas and reads them as patterns, so the paths are relative to `directory`.
    input_arguments = [f"{option}=./{name}" for name, option in _INPUT_OPTIONS.items() if (directory / name).exists()]
    jvm.run_admin_tool(
        directory,
        *["database", "import", "full", "neo4j"],
        "--input-type=parquet",
        # The ids ascend from 0 across the files without gaps, so they serve as record ids and need no lookup.
        "--id-type=actual",
        *input_arguments,
        "--strict=true",
        "--bad-tolerance=0",
        f"--max-off-heap-memory={get_memory_budget_mb()}m",
        "--report-file=./report",
    )
    return directory / "data" / "databases" / "neo4j"


def _kill_orphaned_importers(scratch_root: Path) -> None:
    """Kill each importer whose argument file is under `scratch_root`.

    An importer outlives a command that was killed, and would continue to use memory and disk space.
    """
    for process in psutil.process_iter(["cmdline"]):
        last_argument = (process.info["cmdline"] or [""])[-1]
        if last_argument.startswith(f"@{scratch_root}{os.sep}") and last_argument.endswith("arguments"):
            with suppress(psutil.Error):
                process.kill()
