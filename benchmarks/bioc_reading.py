"""Time the BioC reader against the `bioc` package, and measure its memory on ten times the input.

    python benchmarks/bioc_reading.py rare-diseases.jsonl.gz fulltext/*.xml.gz

The first file has PubTator3's JSON, a document on each line. The others have its XML. Both libraries read the same
uncompressed copies, in one process and one thread.

`bioc` parses every field into its objects: JSON lines with `json.loads` and `parse_doc`, a JSON collection with
`biocjson.load`, and XML with the faster of `biocxml.load` and its streaming reader. semlbd's comparable step, "parse",
builds structs of the passages, annotations and relations, without the fields that it never uses, such as authors.
"normalize" adds ids, verbs and dates, and "batches" adds sentences and Arrow tables. `bioc` does neither.
"""

import argparse
import gzip
import json
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bioc import biocjson, biocxml
from bioc.biocjson.decoder import parse_doc
from measuring import time_fastest_call

from semlbd.corpus.io.input_file import InputFile
from semlbd.loader.readers.bioc_documents import convert_documents
from semlbd.loader.readers.bioc_json import parse_json_documents
from semlbd.loader.readers.bioc_xml import parse_xml_documents
from semlbd.loader.readers.document_batches import build_document_batches

SCALE_FACTOR = 10
JSON_HEADER = b'{"source": "PubTator", "date": "", "key": "BioC.key", "infons": {}, "documents": ['
XML_HEADER = b"<?xml version='1.0' encoding='UTF-8'?><collection><source>PubTator</source><date/><key>BioC.key</key>"


def write_collection(path: Path, documents: list[bytes], copy_count: int) -> None:
    """Write `copy_count` copies of `documents` to `path`, in the layout that its suffix names."""
    header, separator, footer = {
        ".jsonl": (b"", b"\n", b"\n"),
        ".json": (JSON_HEADER, b", ", b"]}"),
        ".xml": (XML_HEADER, b"", b"</collection>"),
    }[path.suffix]
    with path.open("wb") as file:
        for index in range(copy_count):
            file.write(separator if index else header)
            file.write(separator.join(documents))
        file.write(footer)


def count_items(items: Iterable[object]) -> int:
    """Return the number of `items`, without keeping them."""
    return sum(1 for _ in items)


def time_bioc_package(path: Path) -> tuple[int, float]:
    """Return the number of documents that the `bioc` package reads from `path`, and its shortest time."""

    def count_documents(read_documents: Callable[..., Iterable[object]]) -> int:
        with path.open("rb") as file:
            return count_items(read_documents(file))

    readers = {
        ".jsonl": [lambda file: (parse_doc(json.loads(line)) for line in file)],
        ".json": [lambda file: biocjson.load(file).documents],
        ".xml": [lambda file: biocxml.load(file).documents, biocxml.BioCXMLDocumentReader],
    }
    return min(time_fastest_call(partial(count_documents, reader)) for reader in readers[path.suffix])


def compare_readers(path: Path, documents: list[bytes]) -> None:
    """Print the times of both libraries for `documents`, written to `path`, and semlbd's peak memory."""
    parse = partial(parse_xml_documents if path.suffix == ".xml" else parse_json_documents, InputFile(path))
    steps = {
        "parse": parse,
        "normalize": lambda: convert_documents(parse()),
        "batches": lambda: build_document_batches(convert_documents(parse()), co_mentions=False),
    }
    write_collection(path, documents, 1)
    document_count, package_seconds = time_bioc_package(path)
    if {document_count, count_items(item for item in steps["normalize"]() if item.paper)} != {len(documents)}:
        raise SystemExit(f"The libraries read different numbers of documents from {path.name}.")
    print(f"{path.name}: {document_count:,} documents, {path.stat().st_size / 2**20:,.1f} MB")
    print(f"  bioc              {package_seconds:8.3f} s")
    for name, step in steps.items():
        _, seconds = time_fastest_call(lambda step=step: count_items(step()))
        print(f"  semlbd {name:10} {seconds:8.3f} s  {package_seconds / seconds:5.1f} times as fast")
    for copy_count in (1, SCALE_FACTOR):
        write_collection(path, documents, copy_count)
        tracemalloc.start()
        deque(steps["batches"](), maxlen=0)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        total_count = copy_count * document_count
        print(
            f"  {total_count:,} documents: {peak_bytes / 2**20:.1f} MB of Python's heap at most, "
            f"{peak_bytes / total_count:,.0f} bytes per document"
        )
    path.unlink()


def main() -> None:
    """Compare the readers on the files that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("json_lines", type=Path, help="gzipped JSON lines")
    parser.add_argument("xml", type=Path, nargs="+", help="gzipped XML collections")
    arguments = parser.parse_args()
    json_documents = gzip.decompress(arguments.json_lines.read_bytes()).splitlines()
    xml_documents = [
        b"<document>" + text.removesuffix(b"</collection>")
        for path in arguments.xml
        for text in gzip.decompress(path.read_bytes()).rstrip().split(b"<document>")[1:]
    ]
    with TemporaryDirectory() as directory:
        compare_readers(Path(directory, "lines.jsonl"), json_documents)
        compare_readers(Path(directory, "collection.json"), json_documents)
        compare_readers(Path(directory, "collection.xml"), xml_documents)


if __name__ == "__main__":
    main()
