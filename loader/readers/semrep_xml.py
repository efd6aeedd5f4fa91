"""Read SemRep's XML output."""

import re
from collections.abc import Iterator

from ...corpus.identifiers import NEGATION_PREFIX
from ...corpus.io.input_file import InputFile
from .batch import Batch, Row
from .paragraph_ids import SentenceLocation, resolve_location
from .semrep_rows import (
    FAILURE_MARKER,
    build_argument,
    build_failure_row,
    build_invalid_row,
    build_relation_row,
    build_semrep_batches,
    build_text_row,
    collapse_whitespace,
)
from .xml_records import Element, has_root_element, parse_records

_PROLOG = re.compile(rb"\xef\xbb\xbf|<\?xml [^>\n]*>|<!DOCTYPE [^>\[\n]*>")
_FAILURE_LINE = re.compile(rb"^[^<\n]*" + re.escape(FAILURE_MARKER).encode() + rb"[^<\n]*", re.MULTILINE)

_EntityAttributes = dict[str | None, dict[str, str]]
"""By entity id, the attributes of its element."""


def is_semrep_xml(file: InputFile) -> bool:
    """Return whether `file` starts like SemRep's XML output."""
    return has_root_element(file, "SemRepAnnotation")


def read_semrep_xml(file: InputFile) -> Iterator[Batch]:
    """Return the batches of sentences and predications in `file`."""
    return build_semrep_batches(_read_rows(file))


def _read_as_single_document(file: InputFile) -> Iterator[bytes]:
    """Yield `file` as one well-formed document.

    The outputs of several runs are often concatenated, each with its prolog, and NLM's batch system inserts a line of
    text for each failure.
    """
    yield b"<runs>"
    with file.open_text() as stream:
        while block := (stream.read(2**18) + stream.readline()).encode():
            block = _PROLOG.sub(b"", block)
            if FAILURE_MARKER.encode() in block:
                block = _FAILURE_LINE.sub(b"<Failure/>", block)
            yield block
    yield b"</runs>"


def _read_rows(file: InputFile) -> Iterator[Row]:
    # With coreference resolution, an argument may be an entity of an earlier sentence.
    entities: _EntityAttributes = {}
    for element in parse_records(file, _read_as_single_document(file), ("Utterance", "Document", "Failure")):
        if element.tag == "Document":
            entities = {}
        elif element.tag == "Failure":
            yield build_failure_row(element.sourceline or 0)
        else:
            entities |= {entity.get("id"): dict(entity.attrib) for entity in element.iter("Entity")}
            document_id = next((document.get("id", "") for document in element.iterancestors("Document")), "")
            location_fields = (element.get(name, "") for name in ("type", "section", "number"))
            location = resolve_location(file, document_id.removeprefix("D"), *location_fields)
            sentence = collapse_whitespace(element.get("text", ""))
            yield build_text_row(location, sentence, element.sourceline or 0)
            for predication in element.iter("Predication"):
                yield _parse_predication(predication, entities, location, sentence)


def _parse_predication(
    predication: Element, entities: _EntityAttributes, location: SentenceLocation, sentence: str
) -> Row:
    line = predication.sourceline or 0
    arguments = []
    for side in ("Subject", "Object"):
        argument_element = predication.find(side)
        if argument_element is None or (entity := entities.get(argument_element.get("entityID"))) is None:
            return build_invalid_row(line, f"its {side.lower()} is no entity of the document")
        cui, name, gene_ids, gene_names = (entity.get(key, "") for key in ("cui", "name", "entrezID", "entrezName"))
        used_type = argument_element.get("relSemType", "")
        arguments.append(build_argument(cui, name, used_type, gene_ids, gene_names, entity.get("text")))
    predicate_element = predication.find("Predicate")
    if predicate_element is None or not (predicate := predicate_element.get("type")):
        return build_invalid_row(line, "the predicate is empty")
    if predication.get("negated") == "true":
        predicate = NEGATION_PREFIX + predicate
    if predication.get("inferred") == "true":
        predicate += "(INFER)"
    indicator = predicate_element.get("indicatorType", "").replace("MOD_HEAD", "MOD/HEAD")
    return build_relation_row(location, sentence, indicator, predicate, arguments, line)
