"""Consolidate a topic's responses into the two files that are loaded.

Their bytes depend only on the papers, not on how those were divided among responses. A resumed fetch therefore gives
the corpus the same fingerprint as an undisturbed one.
"""

import logging
import re
import tempfile
from collections.abc import Callable, Collection, Iterator
from http import HTTPStatus
from pathlib import Path

import msgspec
from isal import igzip
from lxml import etree

from ...corpus.io.atomic_write import remove_temporary_files, write_atomically
from ...corpus.io.input_file import InputFile
from ...corpus.manifest import compute_digest
from ...corpus.progress import report_progress
from ..readers.xml_records import parse_records
from .response_store import ResponseKind, ResponseStore, report_damaged_response
from .responses import decode_documents, parse_annotations

log = logging.getLogger(__name__)

ANNOTATIONS_FILE = "annotations.jsonl.gz"
_MAX_LABEL_LENGTH = 40

type _ResponseSplitter = Callable[[InputFile], Iterator[tuple[str, bytes]]]


class TopicFiles:
    """The files of one topic.

    Attributes:
        directory: Their directory.
        records: PubMed's records, as XML.
        annotations: PubTator3's documents, as BioC JSON lines.
    """

    def __init__(self, store: ResponseStore, query: str) -> None:
        """Refer to the files of the topic `query`, beside the responses in `store`."""
        self._store = store
        label = "-".join(re.findall("[a-z0-9]+", query.lower()))[:_MAX_LABEL_LENGTH].rstrip("-")
        self.directory = store.path / "topics" / f"{label or 'topic'}-{compute_digest(query)[:8]}"
        self.records = self.directory / "records.xml.gz"
        self.annotations = self.directory / ANNOTATIONS_FILE

    def write_files(self, pmids: Collection[str], annotation_kinds: tuple[ResponseKind, ...]) -> list[Path]:
        """Write the stored papers among `pmids` in numerical order, and return the files that have any.

        Args:
            pmids: The papers.
            annotation_kinds: The kinds of response to take annotations from, in order of preference.

        Raises:
            WorkspaceError: A stored response is damaged.
        """
        self.directory.mkdir(parents=True, exist_ok=True)
        remove_temporary_files(self.directory)
        paths = []
        if responses := self._store.locate_papers(annotation_kinds, pmids):
            _merge_responses(self.annotations, responses, _split_annotations)
            paths.append(self.annotations)
        if responses := self._store.locate_papers(["records"], pmids):
            _merge_responses(self.records, responses, _split_records, b"<PubmedArticleSet>\n", b"</PubmedArticleSet>\n")
            paths.append(self.records)
        return paths


def _merge_responses(
    target: Path, responses: dict[Path, set[str]], split: _ResponseSplitter, header: bytes = b"", footer: bytes = b""
) -> None:
    """Write the papers that `responses` selects from each file to `target`, each as a gzip member."""
    spans = []
    with tempfile.TemporaryFile(dir=target.parent) as spool, write_atomically(target) as temporary_path:
        for response_count, (path, pmids) in enumerate(responses.items(), start=1):
            with report_damaged_response(path):
                for pmid, content in split(InputFile(path)):
                    if pmid in pmids:
                        offset = spool.tell()
                        spans.append((int(pmid), offset, spool.write(_compress(content + b"\n"))))
            report_progress(log, f"Writing {target.name}", response_count, len(responses), "responses")
        with temporary_path.open("wb") as output:
            output.write(_compress(header))
            for _, offset, size in sorted(spans):
                spool.seek(offset)
                output.write(spool.read(size))
            output.write(_compress(footer))


def _compress(content: bytes) -> bytes:
    return igzip.compress(content, mtime=0)


def _split_records(file: InputFile) -> Iterator[tuple[str, bytes]]:
    for element in parse_records(file, file.read_chunks(), ("PubmedArticle", "PubmedBookArticle")):
        yield element.findtext("*/PMID", "").strip(), etree.tostring(element, encoding="utf-8", with_tail=False)


def _split_annotations(file: InputFile) -> Iterator[tuple[str, bytes]]:
    for document in decode_documents(b"".join(file.read_chunks())):
        line = msgspec.json.encode(document)
        (pmid,) = parse_annotations(HTTPStatus.OK, line).pmids
        yield pmid, line
