"""Read CORD-19's full texts: the JSON files in pdf_json and pmc_json."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from . import cord19
from .documents import Document, Passage, name_body_section
from .tagged_input import TaggedInput

MAX_PARSE_LENGTH = 2**27

_EMPTY_BODY = re.compile(rb'"body_text"\s*:\s*\[\s*\]')


class _Span(msgspec.Struct):
    start: int | None = None
    end: int | None = None


class Paragraph(msgspec.Struct):
    """A paragraph. PMC lists nested sections from the innermost, as in `Data ::: Methods`."""

    text: str
    section: str | None = None
    cite_spans: list[_Span] = []

    @property
    def outermost_section(self) -> str:
        """The title of the outermost section, which may be empty."""
        return (self.section or "").rpartition(":::")[2].strip()


class _Metadata(msgspec.Struct):
    title: str | None = None


class Parse(msgspec.Struct):
    """A full text. Only the parse of a PDF has `abstract`."""

    body_text: list[Paragraph]
    paper_id: str = ""
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)
    abstract: list[Paragraph] = []


def is_parse(file: InputFile) -> bool:
    """Return whether `file` starts like one of CORD-19's full texts."""
    start = file.first_chunk
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"paper_id"' in start and b'"body_text"' in start


def decode_parse(file: InputFile) -> Parse:
    """Return the content of `file`. Raises InputError if it is damaged or longer than MAX_PARSE_LENGTH."""
    with file.open_text() as stream:
        text = stream.read(MAX_PARSE_LENGTH)
    try:
        return msgspec.json.decode(text, type=Parse)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            "{path} is damaged, or is not a CORD-19 full text ({cause}). Download it again.",
            path=str(file),
            cause=str(error),
        ) from error


def read_parse(file: TaggedInput) -> Iterator[Document]:
    """Yield the paper in `file`, without its references and back matter. Raises like `decode_parse`."""
    parse = decode_parse(file)
    passages = [Passage("title", parse.metadata.title or "", [])]
    passages += [Passage("abstract", _remove_citations(paragraph), []) for paragraph in parse.abstract]
    passages += [
        Passage(section, _remove_citations(paragraph), [])
        for paragraph in parse.body_text
        if (section := name_body_section(paragraph.outermost_section))
    ]
    passages = [passage for passage in passages if passage.section not in file.omitted_sections]
    yield Document(file.paper or parse.paper_id or get_parse_id(file), 1, passages)


def get_parse_id(file: InputFile) -> str:
    """Return the sha or the PMC id after which every release names the parse `file`."""
    return file.path.name.partition(".")[0]


def assign_papers(parses: Sequence[TaggedInput], metadata_files: Sequence[InputFile]) -> list[TaggedInput]:
    """Return one of `parses` for each paper in `metadata_files`, with that paper's id, and those of no such paper.

    PMC's parse is preferred to a PDF's, unless it is empty. The title and the abstract in the metadata take precedence.
    """
    unassigned = {get_parse_id(file): file for file in parses}
    assigned: dict[str, TaggedInput] = {}
    for row in (row for file in metadata_files for row in cord19.read_paper_rows(file)):
        candidates = [unassigned.pop(key) for key in cord19.list_parse_ids(row) if key in unassigned]
        paper = cord19.get_paper_id(row)
        if candidates and paper not in assigned:
            nonempty = (file for file in candidates[:-1] if not _EMPTY_BODY.search(replace(file).first_chunk))
            sections = tuple(name for name in ("title", "abstract") if row.get(name))
            assigned[paper] = replace(next(nonempty, candidates[-1]), paper=paper, omitted_sections=sections)
    return [*assigned.values(), *unassigned.values()]


def _remove_citations(paragraph: Paragraph) -> str:
    """Return the text without the citation numbers that were raised, and now join the word before them."""
    pieces = []
    offset = 0
    text = paragraph.text
    for span in paragraph.cite_spans:
        start = span.start or 0
        stop = span.end or 0
        is_attached = offset < start < stop <= len(text) and (text[start - 1].isalpha() or text[start - 1] == ".")
        if is_attached and text[start].isdigit():
            pieces.append(text[offset:start])
            offset = stop
    return "".join(pieces) + text[offset:]
