"""Recognize and read BioC, the format of PubTator3's annotated abstracts and full texts."""

import re
from collections.abc import Iterator

from ...corpus.io.input_file import InputFile
from .batch import Batch
from .bioc_documents import convert_documents
from .bioc_json import parse_json_documents
from .bioc_xml import parse_xml_documents
from .document_batches import build_document_batches
from .documents import Document
from .xml_records import has_root_element

_DETECTION_LINE_COUNT = 200
_DETECTION_LENGTH = 2**14
_JSON_START = re.compile(r"[\s\ufeff\[]*\{")
_JSON_MARKER = re.compile(r'"(?:PubTator3|passages)"\s*:\s*\[')


def is_bioc_json(file: InputFile) -> bool:
    """Return whether `file` is JSON that starts with PubTator3's wrapper or a document's passages."""
    text = "".join(file.first_lines[:_DETECTION_LINE_COUNT])[:_DETECTION_LENGTH]
    return bool(_JSON_START.match(text) and _JSON_MARKER.search(text))


def is_bioc_xml(file: InputFile) -> bool:
    """Return whether `file` starts like a BioC collection."""
    return has_root_element(file, "collection") and has_root_element(file, "source", "document")


def read_bioc_json(file: InputFile) -> Iterator[Batch]:
    """Return the papers, entities and relations in the JSON `file`, and the co-mentions if `file.co_mentions`."""
    return build_document_batches(read_json_text(file), co_mentions=file.co_mentions)


def read_bioc_xml(file: InputFile) -> Iterator[Batch]:
    """Return the papers, entities and relations in the XML `file`, and the co-mentions if `file.co_mentions`."""
    return build_document_batches(read_xml_text(file), co_mentions=file.co_mentions)


def read_json_text(file: InputFile) -> Iterator[Document]:
    """Return the papers in the JSON `file`."""
    return convert_documents(parse_json_documents(file))


def read_xml_text(file: InputFile) -> Iterator[Document]:
    """Return the papers in the XML `file`."""
    return convert_documents(parse_xml_documents(file))
