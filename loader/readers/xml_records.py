"""Parse XML as a stream of small elements. No DTD is fetched, and no external entity is resolved."""

from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from lxml import etree

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from ...corpus.messages import Message

Element = etree._Element  # pyright: ignore[reportPrivateUsage]

# PubMed's longest records, with thousands of authors, have about 3 MB.
MAX_RECORD_BYTES = 16 * 2**20
MAX_DEPTH = 256
"""libxml2's limit on nesting."""
_DECLARATION_START = b"<?xml "


def has_root_element(file: InputFile, *tags: str) -> bool:
    """Return whether the first 50 lines of `file` are XML and open an element with one of `tags`."""
    return file.has_line(r"\s*<", line_limit=50) and file.has_line(rf".*<({'|'.join(tags)})[\s>]", line_limit=50)


def parse_records(file: InputFile, chunks: Iterable[bytes], tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield each complete element that has one of `tags`. It and its predecessors are freed when iteration resumes.

    Args:
        file: The file that error messages name.
        chunks: The bytes of a document, or of several concatenated ones that each start with an XML declaration.
            An element's `sourceline` counts from the start of the first.
        tags: The tags of the elements to yield.

    Raises:
        InputError: If the XML is malformed, or exceeds MAX_RECORD_BYTES or MAX_DEPTH.
    """
    line_offset = 0
    for _, indexed_chunks in groupby(_split_documents(chunks), key=itemgetter(0)):
        line_offset += yield from _parse_document(file, map(itemgetter(1), indexed_chunks), tags, line_offset)


def extract_text(element: Element | None) -> str:
    """Return the text of `element` and its descendants, such as italics, with whitespace collapsed. None gives ""."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _split_documents(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield the content of `chunks` in pieces, each with its document's index. A declaration starts the next one."""
    overlap_size = len(BOM_UTF8 + _DECLARATION_START) - 1
    document_index = 0
    overlap = b""
    for chunk in chunks:
        *document_ends, remainder = (overlap + chunk).split(_DECLARATION_START)
        for document_end in document_ends:
            yield document_index, document_end.removesuffix(BOM_UTF8)
            document_index += 1
            yield document_index, _DECLARATION_START
        yield document_index, remainder[:-overlap_size]
        overlap = remainder[-overlap_size:]
    yield document_index, overlap


def _parse_document(
    file: InputFile, chunks: Iterable[bytes], tags: tuple[str, ...], line_offset: int
) -> Generator[Element, None, int]:
    """Yield the records of a document that follows `line_offset` line breaks, and return its own number of those."""
    parser = _create_parser(tags, line_offset)
    line_break_count = 0
    pending_byte_count = 0
    is_blank = True
    try:
        for chunk in filter(None, chunks):
            parser.feed(chunk)
            line_break_count += chunk.count(b"\n")
            pending_byte_count += len(chunk)
            is_blank = is_blank and chunk.isspace()
            for _, element in parser.read_events():
                assert isinstance(element, Element)
                yield element
                pending_byte_count = 0
                _free_element(element)
            if pending_byte_count > MAX_RECORD_BYTES:
                raise InputError(
                    "{path} has a record of more than {max_megabytes} MB, which is the limit.",
                    path=str(file),
                    max_megabytes=MAX_RECORD_BYTES // 2**20,
                )
        if not is_blank:
            parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(
            "{path}, line {line}: {cause}",
            path=str(file),
            line=line_offset + (error.lineno or 0),
            cause=_describe_syntax_error(error),
        ) from error
    return line_break_count


def _create_parser(tags: tuple[str, ...], line_offset: int) -> etree.XMLPullParser:
    """Return a parser that reports the end of each of `tags`, and whose elements add `line_offset` to `sourceline`."""
    parser = etree.XMLPullParser(
        ("end",), tag=tags, resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True
    )
    if line_offset:
        # libxml2 stores an assigned line number in 16 bits, so the offset is added on access.
        class OffsetElement(etree.ElementBase):
            @property
            def sourceline(self) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
                return line_offset + (super().sourceline or 0)

        parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=OffsetElement))
    return parser


def _free_element(element: Element) -> None:
    """Clear `element`, and delete everything that precedes it in the document."""
    element.clear()
    for child in (element, *element.iterancestors()):
        if (parent := child.getparent()) is not None:
            del parent[: parent.index(child)]


def _describe_syntax_error(error: etree.XMLSyntaxError) -> Message:
    parser_message = str(error.msg).partition(", line ")[0].strip()
    if error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
        return Message("this is not text in the encoding that the file declares (by default UTF-8). Download it again.")
    if "depth" in parser_message:
        return Message("the XML is nested more than {max_depth} deep, which is the limit.", max_depth=MAX_DEPTH)
    return Message("the XML is damaged or unfinished ({cause}). Download the file again.", cause=parser_message)
