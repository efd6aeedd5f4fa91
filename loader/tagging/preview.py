"""List what the tagger finds in files, without loading them."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ...corpus.errors import InputError
from ...corpus.progress import report_progress
from ...corpus.workspace_directory import WorkspaceDirectory
from ..file_discovery import find_files
from ..readers.documents import Document
from ..readers.registry import DetectedFile
from ..readers.tagged_input import TaggedInput
from ..reading import read_items, select_text_files
from .lexicon_store import prepare_lexicon
from .outputs import MENTION_SCHEMA, build_mention_tables
from .parallel import map_documents

log = logging.getLogger(__name__)


def list_mentions(directory: WorkspaceDirectory, inputs: Sequence[TaggedInput], format_name: str | None) -> pa.Table:
    """Return a table of MENTION_SCHEMA with the mentions of the workspace's vocabularies in `inputs`.

    Raises:
        InputError: If a file cannot be read or has no text, or the workspace has no vocabulary.
    """
    files = find_files(inputs, format_name, directory.path)
    with tempfile.TemporaryDirectory() as scratch_name:
        scratch_directory = Path(scratch_name)
        text_files = select_text_files(files, format_name, scratch_directory)
        lexicon_path = prepare_lexicon(directory, directory.read_manifest().sources if directory.exists() else ())
        documents = (
            document
            for detected_file in text_files
            for document in _read_documents(detected_file, format_name, scratch_directory)
        )
        tables = map_documents(build_mention_tables, documents, lexicon_path)
        return pa.concat_tables(
            [MENTION_SCHEMA.empty_table(), *(item for item in tables if isinstance(item, pa.Table))]
        )


def _read_documents(
    detected_file: DetectedFile, format_name: str | None, scratch_directory: Path
) -> Iterator[Document]:
    file = replace(detected_file.file)
    has_paper = False
    first_problem = None
    for item in read_items(file, detected_file.input_format, format_name, scratch_directory):
        report_progress(log, f"Tagging {file.path.name}", file.progress.fraction, 1)
        if isinstance(item, Document) and item.paper:
            has_paper = True
            yield item
        elif isinstance(item, Document) and item.problems:
            first_problem = first_problem or item.problems[0]
    if not has_paper:
        cause = f"Line {first_problem[0]}: {first_problem[1]}" if first_problem else "It has no paper with text"
        raise InputError("{path}: nothing can be tagged. {cause}.", path=str(file), cause=cause)
    if first_problem:
        log.warning("A part of %s is skipped. Line %d: %s.", file, *first_problem)
