"""Read SemRep's two text outputs, full-fielded and plain. Both write a relation as one pipe-delimited line."""

import re
from collections.abc import Iterator

from ...corpus.identifiers import NEGATION_PREFIX
from ...corpus.io.input_file import InputFile
from .batch import Batch, Row
from .paragraph_ids import resolve_location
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

_FIELDED_LINE_PATTERN = r"SE\|[^|]*\|[^|]*\|[^|]*\|\d+\|(text|entity|relation)\|"
_SUBJECT_FIELD_INDEX = 6
_ARGUMENT_FIELD_COUNT = 15
_RELATION_FIELD_COUNT = 41
# The fields are the indicator, predicate, negation, start offset and end offset.
_PREDICATE_FIELDS = re.compile(r"[A-Za-z/_]+\|[A-Za-z_()]*\|[A-Za-z]*\|-?\d+\|-?\d+")
_CITATION_LINE = re.compile(r"-+ Citation .* -+")
_PLAIN_LINE = re.compile(r"([^|]+?)\.(ti|ab|tx)\.(\d+)(?:\|(\w+)\||\s|$)(.*)", re.IGNORECASE)
_PLAIN_FIELD_COUNT = 15


def is_fielded_output(file: InputFile) -> bool:
    """Return whether `file` starts like SemRep's full-fielded output."""
    return file.has_line(_FIELDED_LINE_PATTERN)


def is_plain_output(file: InputFile) -> bool:
    """Return whether `file` starts like SemRep's plain output."""
    return file.has_line(rf"{_CITATION_LINE.pattern}|[^|]+\.(ti|ab|tx)\.\d+\|relation\|")


def read_fielded_output(file: InputFile) -> Iterator[Batch]:
    """Return the batches of sentences and predications in the full-fielded output `file`."""
    return build_semrep_batches(_read_fielded_rows(file))


def read_plain_output(file: InputFile) -> Iterator[Batch]:
    """Return the batches of sentences and predications in the plain output `file`."""
    return build_semrep_batches(_read_plain_rows(file))


def _read_fielded_rows(file: InputFile) -> Iterator[Row]:
    sentence_key = None
    sentence = None
    with file.open_text() as stream:
        for line, text in enumerate(stream, start=1):
            fields = text.strip().split("|", 6)
            kind = fields[5] if len(fields) == 7 and fields[0] == "SE" else None
            if kind and "SE|" in fields[6] and (embedded_line := re.search(_FIELDED_LINE_PATTERN, fields[6])):
                if "relation" in (kind, embedded_line[1]):
                    yield build_invalid_row(line, "a line breaks off, and the next runs on from it")
            elif kind == "text":
                sentence_key = fields[1:5]
                # Older versions write no offsets before the sentence.
                sentence = collapse_whitespace(re.sub(r"^\d+\|\d+\|", "", fields[6]))
                yield build_text_row(resolve_location(file, *sentence_key), sentence, line)
            elif kind == "relation":
                relation_sentence = sentence if fields[1:5] == sentence_key else None
                yield _parse_fielded_relation(file, text.strip().split("|"), relation_sentence, line)
            elif kind is None:
                yield from _reject_unknown_line(text, line, "full-fielded")


def _parse_fielded_relation(file: InputFile, fields: list[str], sentence: str | None, line: int) -> Row:
    # The predicate's index varies: SemRep's options add fields, and so does a pipe in the mention text.
    for index in range(_SUBJECT_FIELD_INDEX + _ARGUMENT_FIELD_COUNT, len(fields) - _ARGUMENT_FIELD_COUNT - 4):
        if _PREDICATE_FIELDS.fullmatch("|".join(fields[index : index + 5])):
            indicator, predicate, negation = fields[index : index + 3]
            if negation and predicate and not predicate.upper().startswith(NEGATION_PREFIX):
                predicate = NEGATION_PREFIX + predicate
            arguments = [
                build_argument(*fields[start + 2 : start + 4], *fields[start + 5 : start + 9])
                for start in (_SUBJECT_FIELD_INDEX, index + 5)
            ]
            location = resolve_location(file, *fields[1:5])
            return build_relation_row(location, sentence, indicator, predicate, arguments, line)
    if len(fields) < _RELATION_FIELD_COUNT:
        return build_invalid_row(line, f"a relation has {_RELATION_FIELD_COUNT} fields, and this has {len(fields)}")
    return build_invalid_row(line, "its fields are not those of one relation")


def _read_plain_rows(file: InputFile) -> Iterator[Row]:
    sentence_location = None
    sentence = None
    with file.open_text() as stream:
        for line, text in enumerate(stream, start=1):
            if not (match := _PLAIN_LINE.match(text.strip())):
                if not _CITATION_LINE.match(text):
                    yield from _reject_unknown_line(text, line, "plain")
                continue
            citation_id, section, sentence_number, kind, remainder = match.groups()
            location = resolve_location(file, citation_id, "", section, sentence_number)
            if kind is None:
                sentence_location = location
                sentence = collapse_whitespace(remainder)
                yield build_text_row(location, sentence, line)
            elif kind == "relation" and remainder.count("|") + 3 < _PLAIN_FIELD_COUNT:
                yield build_invalid_row(line, f"a relation has {_PLAIN_FIELD_COUNT} fields, and this has fewer")
            elif kind == "relation":
                fields = remainder.split("|")
                arguments = [
                    build_argument(*fields[start : start + 2], *fields[start + 3 : start + 6], mention_text=None)
                    for start in (0, 7)
                ]
                relation_sentence = sentence if location == sentence_location else None
                yield build_relation_row(location, relation_sentence, None, fields[6], arguments, line)


def _reject_unknown_line(text: str, line: int, output_name: str) -> Iterator[Row]:
    """Yield a rejected row for `text`, unless it has only pipes and whitespace."""
    if FAILURE_MARKER in text:
        yield build_failure_row(line)
    elif text.strip("| \t\r\n"):
        yield build_invalid_row(line, f"it is not a line of SemRep's {output_name} output")
