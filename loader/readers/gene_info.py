"""Read NCBI's gene_info, for any organism: each gene's symbol, synonyms and description."""

import re
from collections.abc import Iterator
from typing import Any

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from ...corpus.vocabularies import GENE
from .batch import Batch
from .delimited import Layout, read_delimited
from .headers import Header, find_header, read_columns
from .vocabulary_records import VocabularyRecord, build_vocabulary_batches, read_text_rows

_REQUIRED_COLUMNS = ("geneid", "symbol")
_SYNONYM_COLUMNS = (
    *("synonyms", "description", "symbol_from_nomenclature_authority", "full_name_from_nomenclature_authority"),
    "other_designations",
)
_COLUMNS = (*_REQUIRED_COLUMNS, *_SYNONYM_COLUMNS)
# `grep` for one organism's tax_id removes the header.
_HEADERLESS_ROW_PATTERN = r"\d+\t\d+(\t[^\t]+){12}\t\d{8}\t"
_COLUMN_COUNT = 16
_COLUMN_INDICES = dict(zip(_COLUMNS, (1, 2, 4, 8, 10, 11, 13), strict=True))
_NULL_MARKER = "-"
# The symbol of NCBI's placeholder for the genes that it has no record of.
_PLACEHOLDER_SYMBOL = "NEWENTRY"
# What Excel makes of symbols such as SEPT2 and MARCH1.
_DATE_PATTERN = re.compile(r"\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-0\d|\d+/\d+/\d+|\d{4}-\d\d-\d\d.*")


def is_gene_info(file: InputFile) -> bool:
    """Return whether `file` has gene_info's header, or starts with one of its rows."""
    names = set(_find_gene_header(file).names)
    has_header = names.issuperset(_REQUIRED_COLUMNS) and not names.isdisjoint(["#tax_id", "tax_id", "type_of_gene"])
    return has_header or _is_headerless(file)


def read_gene_info(file: InputFile) -> Iterator[Batch]:
    """Return the terms and the type of each gene in `file`. Raises InputError if it lacks GeneID or Symbol."""
    if _is_headerless(file):
        tables = read_delimited(file, Layout("\t", _COLUMN_COUNT, _COLUMN_INDICES, quote=None))
    else:
        header = _find_gene_header(file)
        if missing_names := [name for name in _REQUIRED_COLUMNS if name not in header.names]:
            raise InputError(
                "{path} is not NCBI's gene_info: it has no column {columns}.",
                path=str(file),
                columns=" or ".join(missing_names),
            )
        tables = read_columns(
            file, header, {name: header.names.index(name) for name in _COLUMNS if name in header.names}
        )
    rows = (row for row in read_text_rows(file, tables) if row["symbol"] != _PLACEHOLDER_SYMBOL)
    return build_vocabulary_batches(map(_parse_gene, rows), GENE)


def _find_gene_header(file: InputFile) -> Header:
    return find_header(file, _COLUMNS)


def _is_headerless(file: InputFile) -> bool:
    return file.has_line(_HEADERLESS_ROW_PATTERN, line_limit=1)


def _parse_gene(row: dict[str, Any]) -> VocabularyRecord:
    gene_id = row["geneid"] or ""
    symbol = row["symbol"]
    problem = row["problem"]
    if not (problem or gene_id.isdecimal()):
        problem = f'the GeneID "{gene_id[:60]}" is not a number'
    elif symbol and _DATE_PATTERN.fullmatch(symbol):
        problem = f'the Symbol "{symbol[:60]}" was converted to a date; load the file as NCBI publishes it'
    synonyms = [term for name in _SYNONYM_COLUMNS for term in (row.get(name) or "").split("|")]
    return VocabularyRecord(
        line=row["line"],
        id=f"NCBIGene:{gene_id}",
        name=symbol,
        synonyms=[term for term in synonyms if term and term != _NULL_MARKER],
        types=["gngm"],
        problem=problem,
    )
