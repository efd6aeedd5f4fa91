"""Read BioC JSON one document at a time, however the documents are wrapped, concatenated or divided into lines."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

import msgspec
import numpy as np

from ...corpus.errors import InputError
from ...corpus.io.decompression import CHUNK_SIZE, ChunkStream
from ...corpus.io.input_file import InputFile
from .bioc_documents import BiocDocument, ParsedDocument, convert_documents, read_utf8_chunks
from .documents import Document

MAX_DOCUMENT_BYTES = 64 * 2**20

_MAX_DECODED_LINE_BYTES = 4 * 2**20
_DOCUMENT_DECODER = msgspec.json.Decoder(BiocDocument, strict=False)
_RESPONSE_DECODER = msgspec.json.Decoder(dict[str, list[BiocDocument]], strict=False)

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_FLAT_VALUE = rb"(?:%s|[\w.+-]++|[\[{](?:%s|[^\"\[\]{}]++)*+[\]}])" % (_STRING, _STRING)
_FLAT_MEMBER = rb"\s*%s\s*:\s*%s\s*" % (_STRING, _FLAT_VALUE)
# A collection's other members, such as `source` and `infons`, may precede or follow its list of documents.
_COLLECTION_START = re.compile(rb'\{(?:%s,)*?\s*"(?:PubTator3|documents)"\s*:\s*\[' % _FLAT_MEMBER)
_COLLECTION_END = re.compile(rb"\]\s*(?:,%s)*+\}" % _FLAT_MEMBER)
_LIST_START = re.compile(rb"\[")
_LIST_END = re.compile(rb"\]")
_SEPARATORS = re.compile(rb"(?:[\s,]|\xef\xbb\xbf)*+")
_MAX_CONTAINER_DEPTH = 16


def read_json_documents(file: InputFile) -> Iterator[Document]:
    """Yield the papers in `file`. Values that are no BioC documents are skipped.

    Raises:
        InputError: If the JSON is malformed, or a document exceeds MAX_DOCUMENT_BYTES.
    """
    return (document for document in convert_documents(parse_json_documents(file)) if document.paper)


def parse_json_documents(file: InputFile) -> Iterator[ParsedDocument]:
    """Yield the documents in `file`, and a reason for every other value. Raises like `read_json_documents`."""
    # The text stream's context reports the UnicodeError of `_decode_document`.
    with file.open_text(), io.BufferedReader(ChunkStream(read_utf8_chunks(file)), CHUNK_SIZE) as stream:
        # Lines that are each a document or a response take half the time, since they need no search for braces.
        for line, content in enumerate(iter(partial(stream.readline, _MAX_DECODED_LINE_BYTES), b""), start=1):
            if (documents := _decode_line(content)) is None:
                chunks = chain([content], iter(partial(stream.read, CHUNK_SIZE), b""))
                yield from (_decode_document(file, *item) for item in _DocumentSplitter(file, chunks, line))
                return
            for document in documents:
                yield line, document


def _decode_line(content: bytes) -> list[BiocDocument] | None:
    """Return the documents in the line `content`, or None unless it is blank, a valid document or a valid response."""
    try:
        if content.startswith(b'{"PubTator3"'):
            return _RESPONSE_DECODER.decode(content)["PubTator3"]
        return [] if content.isspace() else [_DOCUMENT_DECODER.decode(content)]
    except msgspec.DecodeError, RecursionError:
        return None


def _decode_document(file: InputFile, line: int, content: bytes) -> ParsedDocument:
    try:
        return line, _DOCUMENT_DECODER.decode(content)
    except msgspec.ValidationError as error:
        return line, f"it is no BioC document ({error})"
    except (msgspec.DecodeError, RecursionError) as error:
        # This raises UnicodeError if the encoding is the cause.
        content.decode()
        raise _build_syntax_error(file, line, str(error)) from error


class _DocumentSplitter:
    """Iterates over the line and the bytes of each object outside or directly inside a list of documents."""

    def __init__(self, file: InputFile, chunks: Iterator[bytes], first_line: int) -> None:
        self._file = file
        self._chunks = chunks
        self._buffer = b""
        self._offset = 0
        self._line = first_line
        self._brace_offsets, self._brace_depths = _index_braces(b"")

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        end_patterns: list[re.Pattern[bytes]] = []
        while True:
            self._consume_match(_SEPARATORS)
            if len(end_patterns) > _MAX_CONTAINER_DEPTH:
                raise _build_syntax_error(self._file, self._line, "lists are nested too deeply")
            if self._consume_match(_COLLECTION_START):
                end_patterns.append(_COLLECTION_END)
            elif stop := self._find_object_end():
                yield self._line, self._buffer[self._offset : stop]
                self._advance_to(stop)
            elif self._consume_match(_LIST_START):
                end_patterns.append(_LIST_END)
            elif end_patterns and self._consume_match(end_patterns[-1]):
                end_patterns.pop()
            elif not self._extend_buffer():
                break
        if excerpt := self._buffer[self._offset : self._offset + 40].decode(errors="replace"):
            raise _build_syntax_error(self._file, self._line, f"no complete document starts at {excerpt!r}")
        if end_patterns:
            raise _build_syntax_error(self._file, self._line, "the list of documents is not closed")

    def _consume_match(self, pattern: re.Pattern[bytes]) -> bool:
        if match := pattern.match(self._buffer, self._offset):
            self._advance_to(match.end())
        return match is not None

    def _advance_to(self, offset: int) -> None:
        if self._buffer.find(b"\n", self._offset, offset) >= 0:
            self._line += self._buffer.count(b"\n", self._offset, offset)
        self._offset = offset

    def _find_object_end(self) -> int | None:
        """Return the offset after the object at the current offset, or None if the buffer has no complete one."""
        if not self._buffer.startswith(b"{", self._offset):
            return None
        start_index = self._brace_offsets.searchsorted(self._offset)
        end_index = self._brace_depths.find((self._brace_depths[start_index] - 1) % 256, start_index)
        return self._brace_offsets.item(end_index) + 1 if end_index >= 0 else None

    def _extend_buffer(self) -> bool:
        """Drop the consumed bytes, and at least double the rest. Return False at the end of the file."""
        parts = [self._buffer[self._offset :]]
        # Three bytes may be the start of a byte order mark.
        if len(parts[0]) > 3 and not parts[0].startswith((b"{", b"]")):
            return False
        if len(parts[0]) > MAX_DOCUMENT_BYTES:
            raise InputError(
                "{path}, line {line}: a document is unfinished, or has more than {limit} MB, which is the limit.",
                path=str(self._file),
                line=self._line,
                limit=MAX_DOCUMENT_BYTES // 2**20,
            )
        added_byte_count = 0
        while added_byte_count <= len(parts[0]) and (chunk := next(self._chunks, b"")):
            parts.append(chunk)
            added_byte_count += len(chunk)
        self._buffer = b"".join(parts)
        self._offset = 0
        self._brace_offsets, self._brace_depths = _index_braces(self._buffer)
        return added_byte_count > 0


def _index_braces(content: bytes) -> tuple[np.ndarray, bytes]:
    """Return the offset of each brace outside strings in `content`, and the depth of nesting after it, modulo 256."""
    codes = np.frombuffer(content, np.uint8)
    # One mask is reused, since allocating it takes longer than filling it. Its length is a multiple of 64.
    mask = np.zeros(len(codes) // 64 * 64 + 64, np.bool)

    def find_character(character: str) -> np.ndarray:
        np.equal(codes, ord(character), out=mask[: len(codes)])
        return mask

    offsets = np.concatenate([np.flatnonzero(find_character(brace)) for brace in "{}"])
    offsets.sort(kind="stable")
    backslash_offsets = np.flatnonzero(find_character("\\"))
    # In a run of backslashes, the first, the third and so on escape the next character.
    run_starts = np.maximum.accumulate(backslash_offsets * (np.diff(backslash_offsets, prepend=-2) > 1))
    find_character('"')[backslash_offsets[(backslash_offsets - run_starts) % 2 == 0] + 1] = False
    # A brace is inside a string if an odd number of quotes precedes it. They are counted in words of 64 bits.
    words = np.packbits(mask, bitorder="little").view("<u8")
    counts_to_word_end = np.cumsum(np.bitwise_count(words), dtype=np.uint8)[offsets >> 6]
    counts_after_brace = np.bitwise_count(words[offsets >> 6] >> (offsets & 63).astype(np.uint64))
    offsets = offsets[(counts_to_word_end ^ counts_after_brace) & 1 == 0]
    # The code of "{" is 123, and that of "}" is 125.
    return offsets, np.cumsum(124 - codes[offsets], dtype=np.uint8).tobytes()


def _build_syntax_error(file: InputFile, line: int, cause: str) -> InputError:
    return InputError(
        "{path}, line {line}: the JSON is damaged or unfinished ({cause}). Download the file again.",
        path=str(file),
        line=line,
        cause=cause,
    )
