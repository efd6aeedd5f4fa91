"""Read a user's vocabulary: a table with the column id, and any of name, synonyms, type and parents."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...corpus.concept_ids import normalize_concept_id
from ...corpus.io.input_file import InputFile
from ...corpus.semantic_types import parse_types
from ...corpus.vocabularies import USER
from .batch import Batch, ColumnMapping
from .table import TRIPLE_COLUMNS, VOCABULARY_COLUMNS, find_column_names, read_table
from .vocabulary_records import VocabularyRecord, build_vocabulary_batches, read_text_rows

log = logging.getLogger(__name__)

# The other number of each column's name, which is read too.
_ALTERNATIVE_NAMES = {"synonyms": "synonym", "type": "types", "parents": "parent"}
_KNOWN_NAMES = (*VOCABULARY_COLUMNS, *_ALTERNATIVE_NAMES.values())
# Case matters, since Na is sodium.
_NULL_MARKERS = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "none", "NaN", "nan", r"\N", "-"}
_ZERO_FRACTION_PATTERN = re.compile(r"(0|[1-9]\d*)[.,]00?")
_DECIMAL_CODE_PATTERN = re.compile(r"\d+\.\d*[1-9]\d*")
_ROUNDED_NUMBER_PATTERN = re.compile(r"[1-9]([.,]\d+)?[eE]\+\d\d?")
# Commas separate parents only if each part is an id: one word, with a digit.
_LISTED_ID_PATTERN = re.compile(r"(?=\D*\d)\S+")


def is_vocabulary(file: InputFile) -> bool:
    """Return whether the header of `file` is a vocabulary's.

    semlbd's own lists of concepts have id, name and types too. A table with other columns must therefore have
    synonyms, parents or type.
    """
    names = find_column_names(file) - {""}
    if "id" not in names or len(names) < 2 or not names.isdisjoint(TRIPLE_COLUMNS):
        return False
    return names.issubset(_KNOWN_NAMES) or not names.isdisjoint(["synonyms", "synonym", "parents", "parent", "type"])


def read_vocabulary(file: InputFile) -> Iterator[Batch]:
    """Return the terms, types and parents in `file`. Raises InputError if it lacks `id`, or repeats a column."""
    batches = read_table(file, ColumnMapping(), ["id"], _KNOWN_NAMES)
    records = [_parse_record(row) for row in read_text_rows(file, (batch.table for batch in batches))]
    _warn_about_commas(file, records)
    _resolve_ids(records)
    return build_vocabulary_batches(iter(records), USER)


def _parse_record(row: dict[str, Any]) -> VocabularyRecord:
    """Return the record of `row`, with its id and its parents as they are written."""

    def get_values(column: str) -> list[str]:
        return [value for name in (column, _ALTERNATIVE_NAMES[column]) for value in _split_cell(row.get(name))]

    name = row.get("name")
    problem = row["problem"]
    if _ROUNDED_NUMBER_PATTERN.fullmatch(row["id"] or ""):
        problem = f'the id "{row["id"]}" is a rounded number, so its digits are lost; export the column again as text'
    return VocabularyRecord(
        line=row["line"],
        id=row["id"],
        name=None if name in _NULL_MARKERS else name,
        synonyms=get_values("synonyms"),
        types=parse_types(";".join(get_values("type"))),
        parents=get_values("parents"),
        problem=problem,
    )


def _split_cell(cell: str | None) -> list[str]:
    """Split `cell` at line breaks, and at `|` if it has one and else at `;`. Names often contain commas."""
    if cell is None or cell in _NULL_MARKERS:
        return []
    values = re.split(r"[|\r\n]" if "|" in cell else r"[;\r\n]", cell)
    return list(filter(None, map(str.strip, values)))


def _warn_about_commas(file: InputFile, records: list[VocabularyRecord]) -> None:
    """Log a warning if the synonyms look as if commas separated them: some have a comma, and no cell has a list."""
    if any(len(record.synonyms) > 1 for record in records):
        return
    if record := next((record for record in records if any("," in term for term in record.synonyms)), None):
        log.warning(
            "%s, line %d: '%.80s' is read as one synonym. Separate synonyms with | or ;.",
            *(file, record.line, *record.synonyms),
        )


def _resolve_ids(records: list[VocabularyRecord]) -> None:
    """Standardize the ids and parents of `records` in place. A parent may also be the name of one record."""
    # Among codes such as ICD-9's 250.1, the ids 250.0 and 250 are different concepts.
    has_decimal_codes = any(_DECIMAL_CODE_PATTERN.fullmatch(record.id or "") for record in records)

    def standardize_id(text: str) -> str:
        match = None if has_decimal_codes else _ZERO_FRACTION_PATTERN.fullmatch(text)
        return match[1] if match else normalize_concept_id(unicodedata.normalize("NFC", text))

    ids_by_name = defaultdict(set)
    for record in records:
        if record.id:
            record.id = standardize_id(record.id)
            ids_by_name[record.name].add(record.id)
    ids = {record.id for record in records}

    def resolve_parent(text: str) -> list[str]:
        id_ = standardize_id(text)
        if id_ in ids:
            return [id_]
        if len(ids_by_name.get(text, ())) == 1:
            return list(ids_by_name[text])
        parts = [part.strip() for part in text.split(",")]
        if id_ == text and all(part in ids or _LISTED_ID_PATTERN.fullmatch(part) for part in parts):
            return list(map(standardize_id, parts))
        return [id_]

    for record in records:
        record.parents = dict.fromkeys(id_ for text in record.parents for id_ in resolve_parent(text))
