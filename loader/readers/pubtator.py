"""Read PubTator text: a title, an abstract, entities and relations. PubTator3, BioRED and BC5CDR use it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...corpus.io.input_file import InputFile
from .batch import Batch
from .document_batches import build_document_batches
from .documents import Document, EntityIndex, Mention, Passage
from .pubtator_entities import parse_annotated_entities, scope_entity

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
# A spreadsheet quotes a cell that has a comma or a quote.
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")*+)"(?![^\t])')


@dataclass
class _Record:
    """The lines of one paper.

    Attributes:
        paper: The paper's id.
        line: The number of its first line.
        passages: The title under "t", and the abstract under "a".
        annotations: Each entity's start offset, stop offset, text, type and identifier. Offsets index the
            concatenation of the title, one separator and the abstract.
        relations: Each relation's line number and its cells after the paper's id.
    """

    paper: str
    line: int
    passages: dict[str, str] = field(default_factory=dict)
    annotations: list[tuple[int, int, str, str, str]] = field(default_factory=list)
    relations: list[tuple[int, list[str]]] = field(default_factory=list)


def is_pubtator(file: InputFile) -> bool:
    """Return whether one of the first 50 lines of `file` is a PubTator title."""
    return file.has_line(r'\s*"?\d+\|t\|', line_limit=50)


def read_pubtator(file: InputFile) -> Iterator[Batch]:
    """Return the papers, entities and relations in `file`, and the co-mentions if `file.co_mentions`."""
    return build_document_batches(read_documents(file), co_mentions=file.co_mentions)


def read_documents(file: InputFile) -> Iterator[Document]:
    """Yield the papers in `file`, and one without an id for each invalid line."""
    record = _Record("", 0)
    with file.open_text() as stream:
        for line, raw_text in enumerate(stream, start=1):
            # Concatenated files have a byte order mark in the middle.
            text = raw_text.removeprefix("\ufeff").strip()
            if '"' in text:
                text = _QUOTED_CELL.sub(lambda match: match[1].replace('""', '"'), text)
            passage = _PASSAGE.match(text)
            cells = [cell.strip() for cell in text.split("\t")]
            paper = passage[1] if passage else cells[0]
            if not paper:
                continue
            is_entity = len(cells) >= 5 and all(cell.isdecimal() and len(cell) < 10 for cell in cells[1:3])
            if not (passage or is_entity or len(cells) in (4, 5)):
                yield Document("", line, problems=[(line, "it is no title, abstract, entity or relation of PubTator")])
                continue
            if paper != record.paper or (passage and passage[2] == "t" and "t" in record.passages):
                yield _convert_record(record)
                record = _Record(paper, line)
            if passage:
                record.passages[passage[2]] = passage[3]
            elif is_entity:
                identifier = cells[5] if len(cells) > 5 else ""
                record.annotations.append((int(cells[1]), int(cells[2]), cells[3], cells[4], identifier))
            else:
                record.relations.append((line, cells[1:]))
    yield _convert_record(record)


def _convert_record(record: _Record) -> Document:
    title = Passage("title", record.passages.get("t", ""), [])
    abstract = Passage("abstract", record.passages.get("a", ""), [])
    abstract_offset = len(title.text) + 1
    for start, stop, text, entity_type, identifier in record.annotations:
        passage, offset = (title, 0) if start < abstract_offset else (abstract, abstract_offset)
        passage.mentions += [
            Mention(scope_entity(entity, record.paper), text, start - offset, stop - offset)
            for entity in parse_annotated_entities(entity_type, identifier, None)
        ]
    document = Document(record.paper, record.line, [title, abstract])
    index = EntityIndex((entity_type, identifier) for *_, entity_type, identifier in record.annotations)
    for line, (predicate, first, second, *novelty) in record.relations:
        document.add_relation(
            line, predicate, index.resolve_identifier(first), index.resolve_identifier(second), *novelty
        )
    if not index.is_biored:
        document.derive_verbs()
    return document
