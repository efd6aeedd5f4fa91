"""Read BioC XML one document at a time."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

import msgspec

from ...corpus.io.input_file import UTF_8, InputFile
from .bioc_documents import (
    BiocAnnotation,
    BiocDocument,
    BiocEntity,
    BiocLocation,
    BiocPassage,
    BiocPassageInfons,
    BiocRelation,
    BiocRelationInfons,
    ParsedDocument,
    read_utf8_chunks,
)
from .bioc_regular_xml import parse_regular_document
from .xml_records import MAX_RECORD_BYTES, Element, parse_records

_START_TAG = b"<document>"
_END_TAG = b"</document>"
_PLACEHOLDER_ATTRIBUTE = "semlbd-index"
_DECLARED_ENCODING = re.compile(rb"(<\?xml [^<>]{0,40})encoding=\S[\w.-]+\S")


def parse_xml_documents(file: InputFile) -> Iterator[ParsedDocument]:
    """Yield the documents in `file`.

    Raises:
        InputError: If the XML is malformed, or a document exceeds MAX_RECORD_BYTES.
    """
    chunks = read_utf8_chunks(file)
    if file.encoding != UTF_8:
        chunks = (_DECLARED_ENCODING.sub(rb"\1", chunk) for chunk in chunks)
    regular_documents = deque[tuple[str, BiocDocument]]()
    for element in parse_records(file, _replace_regular_documents(chunks, regular_documents), ("document",)):
        line = element.sourceline or 0
        if (index := element.get(_PLACEHOLDER_ATTRIBUTE)) is not None:
            # A placeholder inside a comment is not reported.
            while regular_documents and regular_documents[0][0] != index:
                regular_documents.popleft()
            if regular_documents:
                yield line, regular_documents.popleft()[1]
                continue
        try:
            yield line, _parse_document(element)
        except ValueError as error:
            yield line, f"an offset or a length is no number ({str(error)[:100]})"


def _replace_regular_documents(chunks: Iterable[bytes], documents: deque[tuple[str, BiocDocument]]) -> Iterator[bytes]:
    """Yield `chunks` with a placeholder of as many lines for each regular document, which is added to `documents`."""
    document_count = 0
    remainder = b""
    for chunk in chunks:
        *parts, remainder = (remainder + chunk).split(_END_TAG)
        for index, part in enumerate(parts):
            prefix, _, content = part.partition(_START_TAG)
            if document := parse_regular_document(content):
                document_count += 1
                documents.append((str(document_count), document))
                line_breaks = "\n" * content.count(b"\n") if b"\n" in content else ""
                parts[index] = prefix + f'<document {_PLACEHOLDER_ATTRIBUTE}="{document_count}">{line_breaks}'.encode()
        yield _END_TAG.join([*parts, b""])
        if len(remainder) > MAX_RECORD_BYTES:
            yield remainder
            remainder = b""
    yield remainder


def _parse_document(element: Element) -> BiocDocument:
    return BiocDocument(
        passages=list(map(_parse_passage, element.iterchildren("passage"))),
        id=element.findtext("id") or None,
        relations=list(map(_parse_relation, element.iterchildren("relation"))),
    )


def _parse_passage(element: Element) -> BiocPassage:
    return BiocPassage(
        offset=int(element.findtext("offset", "0")),
        infons=_parse_infons(element, BiocPassageInfons),
        text=element.findtext("text") or None,
        annotations=list(map(_parse_annotation, element.iterchildren("annotation"))),
        relations=list(map(_parse_relation, element.iterchildren("relation"))),
        sentences=list(map(_parse_passage, element.iterchildren("sentence"))),
    )


def _parse_annotation(element: Element) -> BiocAnnotation:
    locations = [
        BiocLocation(int(child.get("offset", "")), int(child.get("length", "")))
        for child in element.iterchildren("location")
    ]
    return BiocAnnotation(_parse_infons(element, BiocEntity), element.findtext("text") or None, locations)


def _parse_relation(element: Element) -> BiocRelation:
    return BiocRelation(_parse_infons(element, BiocRelationInfons))


def _parse_infons[Infons](element: Element, infons_type: type[Infons]) -> Infons:
    return msgspec.convert({child.get("key", ""): child.text for child in element.iterchildren("infon")}, infons_type)
