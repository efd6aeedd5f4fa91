"""Time `load` on a synthetic corpus in SemMedDB's CSV format, against Neo4j's bare tools and a baseline script.

    python benchmarks/loading.py 10000000 --peer
    python benchmarks/loading.py 130000000 --folder /a/large/disk

The sample has 1% more rows than requested. Those are added after the full load, while the server is stopped, so their
publication is deferred. Its time is the difference between `db start` with the publication pending and without.
"""

import argparse
import csv
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from isal import igzip
from measuring import Measurement, compute_directory_size, measure_command, time_call

from semlbd.api import Workspace, write_sample
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.cypher.renderer import render_query
from semlbd.database import bulk_importer
from semlbd.database.connection import Connection
from semlbd.database.managed_server import ManagedServer
from semlbd.loader.publish import import_writer

PREDICATION_FILE = "synthetic_PREDICATION.csv.gz"
CITATIONS_FILE = "synthetic_CITATIONS.csv.gz"
CORPUS_DIRECTORY = "whole"
INCREMENT_FILE = "more.csv.gz"

COPY_BATCH_ROWS = 100_000
EXPORT_BATCH_TRIPLES = 30_000
EXPORT_THREAD_COUNT = 2
BASELINE_BATCH_ROWS = 10_000

# The names of the PREDICATION columns that the baseline reads, by column index.
BASELINE_COLUMNS = {
    2: "pmid",
    3: "predicate",
    4: "subject",
    5: "subject_name",
    6: "subject_type",
    8: "object",
    9: "object_name",
    10: "object_type",
}
BASELINE_QUERY = """
    UNWIND $rows AS row
    MERGE (s:Concept {cui: row.subject}) ON CREATE SET s.name = row.subject_name, s.type = row.subject_type
    MERGE (o:Concept {cui: row.object}) ON CREATE SET o.name = row.object_name, o.type = row.object_type
    CREATE (s)-[:$(row.predicate) {pmid: row.pmid, year: row.year}]->(o)
"""


def write_sample_files(sample_directory: Path, row_count: int, has_sentences: bool) -> None:
    """Create `sample_directory`, with `row_count` predications in CORPUS_DIRECTORY and 1% more in INCREMENT_FILE."""
    sample_directory.mkdir()
    corpus_directory = sample_directory / CORPUS_DIRECTORY
    increment_row_count = row_count // 100
    write_sample(corpus_directory, row_count + increment_row_count, seed=11, semmeddb=True, sentences=has_sentences)
    unsplit_path = (corpus_directory / PREDICATION_FILE).rename(sample_directory / "unsplit.gz")
    row_counts = {
        corpus_directory / PREDICATION_FILE: row_count,
        sample_directory / INCREMENT_FILE: increment_row_count,
    }
    with igzip.IGzipFile(unsplit_path, "rb") as lines:
        for output_path, output_row_count in row_counts.items():
            with igzip.IGzipFile(output_path, "wb") as output_file:
                for offset in range(0, output_row_count, COPY_BATCH_ROWS):
                    batch = islice(lines, min(COPY_BATCH_ROWS, output_row_count - offset))
                    output_file.write(b"".join(batch))
    unsplit_path.unlink()


def print_measurement(title: str, measurement: Measurement) -> None:
    """Print the totals of `measurement` after `title`, and then the seconds of each stage."""
    print(
        f"\n{title}: {measurement.seconds:.1f} s, {measurement.peak_memory_bytes / 1e9:.1f} GB of memory, "
        f"{measurement.peak_disk_bytes / 1e9:.1f} GB of disk"
    )
    for stage, seconds in measurement.stage_seconds.items():
        print(f"  {seconds:7.1f}  {stage}", flush=True)


def time_bare_export(workspace_path: Path) -> float:
    """Return the seconds to fetch and discard each edge's endpoints, type and lists, excluding server start-up."""
    server = ManagedServer(WorkspaceDirectory(workspace_path).neo4j)
    with server.open_read_only() as address, Connection(address) as connection:

        def fetch_batch(subject_ids: np.ndarray) -> None:
            connection.read(render_query("export/triples", omits_papers=True), subjects=subject_ids.tolist())

        start_time = time.perf_counter()
        concepts = connection.read(render_query("export/concepts"))[0]
        batch_numbers = np.cumsum(concepts["triples"]) // EXPORT_BATCH_TRIPLES
        batches = np.split(concepts["id"], np.flatnonzero(np.diff(batch_numbers)) + 1)
        with ThreadPoolExecutor(EXPORT_THREAD_COUNT) as pool:
            list(pool.map(fetch_batch, batches))
        return time.perf_counter() - start_time


def time_bare_import(workspace_path: Path, import_directory: Path) -> float:
    """Return the seconds of Neo4j's importer alone, on import files written temporarily to `import_directory`."""
    directory = WorkspaceDirectory(workspace_path)
    import_directory.mkdir()
    import_writer.write_import_files(directory, directory.read_manifest(), import_directory)
    seconds = time_call(lambda: bulk_importer.import_store(import_directory))
    shutil.rmtree(import_directory)
    return seconds


def time_baseline_script(corpus_directory: Path, neo4j_home: Path) -> float:
    """Return the seconds to read `corpus_directory` with pandas and create one relationship for each predication.

    A new server runs in `neo4j_home`. Its start-up is not counted.
    """
    with ManagedServer(neo4j_home).open_writable() as address, Connection(address) as connection:
        start_time = time.perf_counter()
        connection.write("CREATE CONSTRAINT FOR (c:Concept) REQUIRE c.cui IS UNIQUE")
        dialect = {"header": None, "escapechar": "\\", "quoting": csv.QUOTE_MINIMAL, "encoding": "latin-1"}
        predications = pd.read_csv(corpus_directory / PREDICATION_FILE, usecols=list(BASELINE_COLUMNS), **dialect)
        predications = predications.rename(columns=BASELINE_COLUMNS)
        year_by_pmid = pd.read_csv(corpus_directory / CITATIONS_FILE, usecols=[0, 4], index_col=0, **dialect)[4]
        predications["year"] = predications["pmid"].map(year_by_pmid).fillna(0).astype(int)
        for offset in range(0, len(predications), BASELINE_BATCH_ROWS):
            batch = predications[offset : offset + BASELINE_BATCH_ROWS]
            connection.write(BASELINE_QUERY, rows=batch.to_dict("records"))
        return time.perf_counter() - start_time


def measure_server_start(workspace_path: Path) -> Measurement:
    """Measure `db start` on the workspace at `workspace_path`, and stop the server again."""
    try:
        return measure_command(workspace_path, "db", "start")
    finally:
        Workspace(workspace_path).db.stop()


def benchmark_increment(workspace_path: Path, increment_path: Path, full_load_seconds: float) -> None:
    """Print the time to load `increment_path` and to publish it later, relative to `full_load_seconds`."""
    increment = measure_command(workspace_path, "load", increment_path)
    print_measurement("Adding 1%", increment)
    print(f"That is {increment.seconds / full_load_seconds:.2f} of the full load", flush=True)

    if not Workspace(workspace_path).status().publication_pending:
        raise SystemExit(f"Loading {increment_path} left no publication pending, so there is none to time.")
    publishing_start = measure_server_start(workspace_path)
    print_measurement("db start, with the publication pending", publishing_start)
    plain_start = measure_server_start(workspace_path)
    print_measurement("db start, with nothing pending", plain_start)

    deferred_seconds = publishing_start.seconds - plain_start.seconds
    total_seconds = increment.seconds + deferred_seconds
    print(f"\nThe deferred publication takes {deferred_seconds:.1f} s")
    print(
        f"Adding and publishing 1% takes {total_seconds:.1f} s: "
        f"{total_seconds / full_load_seconds:.2f} of the full load",
        flush=True,
    )


def parse_arguments() -> argparse.Namespace:
    """Return the command-line arguments."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=int, help="the number of predications in the full load")
    parser.add_argument("--sentences", action="store_true", help="load SENTENCE too")
    parser.add_argument("--peer", action="store_true", help="also time the baseline script")
    parser.add_argument("--skip-bare", action="store_true", help="omit the bare import and export")
    parser.add_argument(
        "--folder", dest="work_directory", help="the directory for temporary files; the sample stays there for reuse"
    )
    return parser.parse_args()


def main() -> None:
    """Run the benchmark and print its results."""
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(dir=arguments.work_directory) as temporary_name:
        temporary_directory = Path(temporary_name)
        workspace_path = temporary_directory / "workspace"
        sample_name = f"sample-{arguments.rows}"
        if arguments.sentences:
            sample_name += "-sentences"
        sample_directory = Path(arguments.work_directory or temporary_directory, sample_name)
        if not sample_directory.exists():
            # The rename keeps an interrupted run from leaving a partial sample for the next.
            write_sample_files(temporary_directory / "sample", arguments.rows, arguments.sentences)
            (temporary_directory / "sample").rename(sample_directory)

        full_load = measure_command(workspace_path, "load", sample_directory / CORPUS_DIRECTORY)
        print_measurement("Full load", full_load)
        status = Workspace(workspace_path).status()
        workspace_bytes = compute_directory_size(workspace_path)
        print(f"{status.read:,} predications, {status.triples:,} triples, {workspace_bytes / 1e9:.1f} GB stored")

        if not arguments.skip_bare:
            export_seconds = time_bare_export(workspace_path)
            import_seconds = time_bare_import(workspace_path, temporary_directory / "bare")
            ratio = full_load.seconds / (import_seconds + export_seconds)
            print(f"\nBare import {import_seconds:.1f} s, bare export {export_seconds:.1f} s")
            print(f"The full load takes {ratio:.2f} times as long", flush=True)

        benchmark_increment(workspace_path, sample_directory / INCREMENT_FILE, full_load.seconds)

        if arguments.peer:
            baseline_seconds = time_baseline_script(sample_directory / CORPUS_DIRECTORY, temporary_directory / "peer")
            ratio = baseline_seconds / full_load.seconds
            print(f"\nThe baseline script takes {baseline_seconds:.1f} s: {ratio:.1f} times as long as the full load")


if __name__ == "__main__":
    main()
