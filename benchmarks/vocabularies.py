"""Time `load` on synthetic MeSH XML of the real files' size, once and again, and its cost to a later small load.

    python benchmarks/vocabularies.py REAL_DATA_DIRECTORY

The corpus is PubTator3's sample of rare diseases. Its first load, which starts Neo4j, is not timed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import measure_command

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.mesh_xml import write_synthetic_mesh


def write_small_table(path: Path) -> Path:
    """Write a table of one predication, whose paper is named after `path`. Return `path`."""
    path.write_text(f"paper,subject,predicate,object\n{path.stem},D006918,TREATS,D000755\n", encoding="utf-8")
    return path


def main() -> None:
    """Print the time and the peak memory of each load."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real_data_directory", type=Path)
    parser.add_argument("--ids", nargs="+", help="write only these MeSH records, for a quick check")
    arguments = parser.parse_args()
    data_directory = arguments.real_data_directory.resolve()

    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        workspace_path = directory / "workspace"
        mesh_paths = write_synthetic_mesh(data_directory, directory, arguments.ids)
        loads = {
            "one row, before MeSH": [write_small_table(directory / "before.csv")],
            "MeSH": mesh_paths,
            "MeSH again": mesh_paths,
            "human genes": [data_directory / "vocabularies/Homo_sapiens.gene_info.gz"],
            "one row, after both": [write_small_table(directory / "after.csv")],
        }
        try:
            measure_command(workspace_path, "load", data_directory / "pubtator3/rare-diseases.jsonl.gz")
            for label, paths in loads.items():
                measurement = measure_command(workspace_path, "load", *paths)
                print(f"{label:<22}{measurement.seconds:6.1f} s{measurement.peak_memory_bytes / 2**20:8,.0f} MB")
        finally:
            measure_command(workspace_path, "db", "stop")


if __name__ == "__main__":
    main()
