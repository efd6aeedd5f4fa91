"""The supported input formats, and the detection of a file's format from its content."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from ...corpus.messages import Parameter
from . import (
    archives,
    bioc,
    cord19,
    cord19_parses,
    gene_info,
    jats,
    kgx,
    kgx_export,
    mesh,
    plain_text,
    pubmed_medline,
    pubmed_xml,
    pubtator,
    pubtator3,
    semmeddb_csv,
    semmeddb_sql,
    semrep,
    semrep_xml,
    table,
    umls,
    vocabulary,
    workbook,
)
from .batch import Batch
from .documents import Document
from .tagged_input import TaggedInput

log = logging.getLogger(__name__)

_MAX_LISTED_PATHS = 5
_PDF_ADVICE = "Convert each PDF with pdftotext, which is part of Poppler: `pdftotext paper.pdf` writes paper.txt."
# The container of .xls files, and of .xlsx files with a password.
_LEGACY_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class InputFormat:
    """One variant of an input format.

    Attributes:
        name: The value of `input_format` that selects it. The variants of a format share one name.
        description: A noun phrase for error messages.
        is_match: Returns whether a file's content is in this format.
        read_batches: Reads a file in this format.
        read_text: Replaces `read_batches` for a file that is tagged, if the format has text.
    """

    name: str
    description: str
    is_match: Callable[[InputFile], bool]
    read_batches: Callable[[InputFile], Iterator[Batch]]
    read_text: Callable[[TaggedInput], Iterator[Batch | Document]] | None = None

    @property
    def is_text_only(self) -> bool:
        """Whether the format has no rows unless it is tagged."""
        return self.read_batches is _refuse_untagged_text


class DetectedFile(NamedTuple):
    """A file to read, and its format."""

    file: InputFile
    input_format: InputFormat


def _refuse_untagged_text(file: InputFile) -> Iterator[Batch]:
    raise InputError(
        "{path} has text, and no predications. To find the concepts in it, set {tag}.",
        path=str(file),
        tag=Parameter("tag", True),
    )


def _build_umls_format(name: str, description: str, reader: umls.PipeDelimitedReader) -> InputFormat:
    return InputFormat(name, description, reader.is_match, reader.read_batches)


_TABLE_DESCRIPTION = "a table headed subject, predicate, object"
_SQL_DUMP_FORMAT = InputFormat("semmeddb", "SemMedDB's SQL dump", semmeddb_sql.is_semmeddb_dump, semmeddb_sql.read_dump)
CORD19_METADATA_FORMAT = InputFormat(
    "cord19", "CORD-19's metadata.csv", cord19.is_metadata, cord19.read_metadata, cord19.read_metadata_text
)
CORD19_PARSE_FORMAT = InputFormat(
    "cord19", "CORD-19's JSON", cord19_parses.is_parse, _refuse_untagged_text, cord19_parses.read_parse
)
_JATS_FORMAT = InputFormat("jats", "JATS", jats.is_jats, _refuse_untagged_text, jats.read_jats)
_TEXT_FORMAT = InputFormat("text", "plain text", plain_text.is_text, _refuse_untagged_text, plain_text.read_text)
_JSON_FORMATS = (
    InputFormat("bioc", "BioC's JSON", bioc.is_bioc_json, bioc.read_bioc_json, bioc.read_json_text),
    CORD19_PARSE_FORMAT,
    InputFormat("kgx", "KGX's edges", kgx.is_json_edges, kgx.read_kgx_edges),
    InputFormat("kgx", "KGX's nodes", kgx.is_json_nodes, kgx.read_kgx_nodes),
)
EXPORT_FORMATS = (
    InputFormat("table", _TABLE_DESCRIPTION, table.is_semlbd_export, table.read_predications),
    InputFormat("kgx", "KGX's edges", kgx_export.is_kgx_export, kgx_export.read_kgx_export),
)
"""The files that semlbd writes. They repeat statements of the files that they were made from."""
# Detection tries them in this order.
_FORMATS = (
    InputFormat("semrep", "SemRep's XML", semrep_xml.is_semrep_xml, semrep_xml.read_semrep_xml),
    InputFormat(
        "pubmed", "PubMed's XML", pubmed_xml.is_pubmed_xml, pubmed_xml.read_pubmed_xml, pubmed_xml.read_pubmed_xml_text
    ),
    InputFormat("mesh", "MeSH's XML", mesh.is_mesh_xml, mesh.read_mesh_xml),
    InputFormat("bioc", "BioC's XML", bioc.is_bioc_xml, bioc.read_bioc_xml, bioc.read_xml_text),
    _JATS_FORMAT,
    *_JSON_FORMATS,
    *EXPORT_FORMATS,
    InputFormat("kgx", "KGX's nodes", kgx.is_kgx_nodes, kgx.read_kgx_nodes),
    InputFormat("kgx", "KGX's edges", kgx.is_kgx_edges, kgx.read_kgx_edges),
    InputFormat("table", _TABLE_DESCRIPTION, table.has_triple_columns, table.read_predications),
    InputFormat("semrep", "SemRep's plain output", semrep.is_plain_output, semrep.read_plain_output),
    InputFormat("semrep", "SemRep's full-fielded output", semrep.is_fielded_output, semrep.read_fielded_output),
    _SQL_DUMP_FORMAT,
    InputFormat(
        "medline",
        "MEDLINE text",
        pubmed_medline.is_medline,
        pubmed_medline.read_medline,
        pubmed_medline.read_medline_text,
    ),
    InputFormat("pubtator", "PubTator text", pubtator.is_pubtator, pubtator.read_pubtator, pubtator.read_documents),
    InputFormat("pubtator3", "PubTator3's concepts", pubtator3.is_concept_file, pubtator3.read_concepts),
    InputFormat("pubtator3", "PubTator3's relations", pubtator3.is_relation_file, pubtator3.read_relations),
    InputFormat("gene-info", "NCBI's gene_info", gene_info.is_gene_info, gene_info.read_gene_info),
    _build_umls_format("mrconso", "UMLS's MRCONSO.RRF", umls.MRCONSO),
    _build_umls_format("mrsty", "UMLS's MRSTY.RRF", umls.MRSTY),
    _build_umls_format("mrhier", "UMLS's MRHIER.RRF", umls.MRHIER),
    _build_umls_format("headings", "NLM's map of section headers", umls.HEADINGS),
    _build_umls_format("semtypes", "UMLS's semantic groups", umls.SEMANTIC_GROUPS),
    _build_umls_format("semtypes", "UMLS's semantic types", umls.SEMANTIC_TYPES),
    CORD19_METADATA_FORMAT,
    InputFormat("vocabulary", "a table headed id, name", vocabulary.is_vocabulary, vocabulary.read_vocabulary),
    InputFormat("semmeddb", "a table of SemMedDB", semmeddb_csv.is_semmeddb, semmeddb_csv.read_semmeddb),
    InputFormat("table", _TABLE_DESCRIPTION, table.has_predication_columns, table.read_predications),
    InputFormat("dates", "a table headed paper, date", table.has_date_columns, table.read_dates),
    InputFormat("table", _TABLE_DESCRIPTION, table.has_positional_columns, table.read_predications),
    _TEXT_FORMAT,
)
FORMAT_NAMES = tuple(dict.fromkeys(input_format.name for input_format in _FORMATS))
ARCHIVE_FORMAT = InputFormat("archive", "an archive", archives.is_archive, lambda _: iter(()))
DIRECTORY_FORMAT = InputFormat("papers", "a directory of papers", lambda _: False, _refuse_untagged_text)
VOCABULARY_FORMAT_NAMES = ("mesh", "gene-info", "vocabulary", "mrconso", "mrsty")
MESH_FORMAT_NAMES = ("pubmed", "medline", ARCHIVE_FORMAT.name)
"""The formats that can contain MeSH headings."""
CO_MENTION_FORMAT_NAMES = ("bioc", "pubtator", ARCHIVE_FORMAT.name)
"""The formats that can contain entities with their positions in a text."""


def detect_format(file: InputFile, format_name: str | None = None) -> InputFormat | None:
    """Return the first format that matches the content of `file`, or None. A workbook has that of its first table.

    Args:
        file: The file to inspect.
        format_name: If not None, only archives and the variants of this format are tried.

    Raises:
        InputError: If `format_name` is not in FORMAT_NAMES.
    """
    if format_name not in (None, *FORMAT_NAMES):
        raise InputError(
            "{parameter}: '{value}' is unknown. The formats are: {format_names}.",
            parameter=Parameter("input_format"),
            value=format_name,
            format_names=", ".join(FORMAT_NAMES),
        )
    if workbook.is_workbook(file):
        return next(filter(None, (detect_format(sheet, format_name) for sheet in workbook.open_sheets(file))), None)
    # Few formats are JSON, and a CORD-19 release has hundreds of thousands of JSON files.
    variants = _JSON_FORMATS if re.match(rb'\s*\{\s*"', file.first_chunk) else _FORMATS
    candidates = [ARCHIVE_FORMAT, *(variant for variant in variants if format_name in (None, variant.name))]
    if not isinstance(file, TaggedInput):
        candidates = [candidate for candidate in candidates if not candidate.is_text_only]
    return next((candidate for candidate in candidates if candidate.is_match(file)), None)


def require_format(file: InputFile, format_name: str | None = None) -> InputFormat:
    """Return the format that `detect_format` finds for `file`, or else the last variant of `format_name`.

    Raises:
        InputError: If no format matches and `format_name` is None.
    """
    if input_format := detect_format(file, format_name):
        return input_format
    if file.starts_with(plain_text.PDF_MAGIC):
        raise build_pdf_error(str(file))
    if workbook.is_workbook(file):
        raise _build_unknown_format_error(_open_first_sheet(file))
    # In a dump, SemMedDB's tables may come after others.
    if format_name in (None, _SQL_DUMP_FORMAT.name) and semmeddb_sql.is_sql_dump(file):
        return _SQL_DUMP_FORMAT
    if format_name:
        return next(variant for variant in reversed(_FORMATS) if variant.name == format_name)
    # Without `tag`, reading one of these raises an error that names it.
    for text_format in (_JATS_FORMAT, CORD19_PARSE_FORMAT):
        if text_format.is_match(file):
            return text_format
    raise _build_unknown_format_error(file)


def build_pdf_error(path: str) -> InputError:
    """Return the error for the PDF file at `path`."""
    return InputError(
        "{path} is a PDF, which semlbd does not read. {advice} Then load the text with {tag}.",
        path=path,
        advice=_PDF_ADVICE,
        tag=Parameter("tag", True),
    )


def _build_unknown_format_error(file: InputFile) -> InputError:
    if file.starts_with(archives.ZIP_MAGIC) or file.starts_with(_LEGACY_OFFICE_MAGIC):
        return InputError(
            "{path} is a document, or a spreadsheet that is not .xlsx or has a password. Save its table as .xlsx "
            "without a password, or as CSV.",
            path=str(file),
        )
    with file.open_text() as stream:
        first_lines = stream.read(2**16).splitlines()
    for line, text in enumerate(first_lines, start=1):
        if text.strip():
            return InputError(
                "{path}, line {line}: cannot tell the format from {text!r}. If it is a table, map its columns with "
                "{columns}, or by their positions, from 1, if it has no header. If it is a paper, set {tag}. "
                "Otherwise set {input_format} to one of: {format_names}.",
                path=str(file),
                line=line,
                text=text.strip()[:80],
                columns=Parameter("columns", dict.fromkeys(table.TRIPLE_COLUMNS, "NAME")),
                tag=Parameter("tag", True),
                input_format=Parameter("input_format"),
                format_names=", ".join(FORMAT_NAMES),
            )
    return InputError("{path} is empty.", path=str(file))


def _open_first_sheet(file: InputFile) -> InputFile:
    """Return the first visible sheet of the workbook `file` that has a value. Raises InputError if there is none."""
    for sheet in workbook.open_sheets(file):
        return sheet
    raise InputError("{path} is empty, or all its sheets with values are hidden.", path=str(file))


def warn_about_unsupported_files(paths: Sequence[str]) -> None:
    """Log that `paths`, if there are any, were skipped because no format matches them."""
    if paths:
        log.warning("Skipped, since the format is not supported: %s.", _format_paths(paths))
    if any(path.lower().endswith(".pdf") for path in paths):
        log.warning(_PDF_ADVICE)


def warn_about_exports(paths: Sequence[str]) -> None:
    """Log that `paths`, if there are any, were skipped because they are in one of EXPORT_FORMATS."""
    if paths:
        log.warning(
            "Skipped as semlbd's own export, whose statements would count twice: %s. "
            "To load one, pass it as the only path.",
            _format_paths(paths),
        )


def _format_paths(paths: Sequence[str]) -> str:
    text = ", ".join(paths[:_MAX_LISTED_PATHS])
    if len(paths) > _MAX_LISTED_PATHS:
        text += f" and {len(paths) - _MAX_LISTED_PATHS:,} more"
    return text
