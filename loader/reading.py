"""Read a detected file with its format's reader: member by member if it has members, and tagged if that is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ..corpus.errors import InputError
from ..corpus.io.input_file import InputFile
from .readers import archives, workbook
from .readers.batch import Batch
from .readers.documents import Document
from .readers.registry import (
    ARCHIVE_FORMAT,
    CORD19_PARSE_FORMAT,
    DIRECTORY_FORMAT,
    EXPORT_FORMATS,
    DetectedFile,
    InputFormat,
    detect_format,
    require_format,
    warn_about_exports,
    warn_about_unsupported_files,
)
from .readers.tagged_input import TaggedInput, get_file_stem
lazy from .tagging.outputs import build_tagged_batches
lazy from .tagging.parallel import map_documents


def read_batches(
    file: InputFile, input_format: InputFormat, format_name: str | None, scratch_directory: Path
) -> Iterator[Batch]:
    """Yield the batches of `file`. Those of an archive or a workbook name their member or sheet in `member`.

    Args:
        file: The file to read.
        input_format: Its format.
        format_name: The format that the user specified, if any. It restricts detection for an archive's members.
        scratch_directory: The directory into which members are extracted.
    """
    items = read_items(file, input_format, format_name, scratch_directory)
    if isinstance(file, TaggedInput) and file.lexicon:
        return map_documents(build_tagged_batches, items, file.lexicon)
    return (item for item in items if isinstance(item, Batch))


def read_items(
    file: InputFile, input_format: InputFormat, format_name: str | None, scratch_directory: Path
) -> Iterator[Batch | Document]:
    """Yield the batches of `file` and, if it is a TaggedInput, its untagged papers. See `read_batches`."""
    if isinstance(file, TaggedInput) and file.members:
        for index, member in enumerate(map(replace, file.members)):
            file.progress.fraction = index / len(file.members)
            yield from _read_file(member, require_format(member, format_name))
    elif input_format is ARCHIVE_FORMAT or workbook.is_workbook(file):
        yield from _read_members(file, input_format, format_name, scratch_directory)
    else:
        yield from _read_file(file, input_format)


def select_text_files(
    files: Sequence[DetectedFile], format_name: str | None, scratch_directory: Path
) -> list[DetectedFile]:
    """Return those of `files` that have text to tag. An archive is read as far as its first such member.

    Raises:
        InputError: If there are none.
    """

    def is_text_member(member: InputFile) -> bool:
        member_format = detect_format(member, format_name)
        return member_format is not None and member_format.read_text is not None

    def has_text(file: InputFile, input_format: InputFormat) -> bool:
        if input_format is ARCHIVE_FORMAT:
            return any(archives.extract_members(replace(file), scratch_directory, is_text_member))
        return input_format is DIRECTORY_FORMAT or input_format.read_text is not None

    if text_files := [detected_file for detected_file in files if has_text(*detected_file)]:
        return text_files
    raise InputError(
        "None of the files has text to tag. That is PubMed's records, JATS, CORD-19, BioC, PubTator text or plain text."
    )


def _read_file(file: InputFile, input_format: InputFormat) -> Iterator[Batch | Document]:
    if isinstance(file, TaggedInput) and input_format.read_text:
        return input_format.read_text(file)
    return input_format.read_batches(file)


def _read_members(
    file: InputFile, input_format: InputFormat, format_name: str | None, scratch_directory: Path
) -> Iterator[Batch | Document]:
    """Yield the items of the members of an archive, or of the sheets of a workbook."""
    unsupported_paths = []
    member_stems: set[str] = set()
    # An export is read only if it is all that the user passed.
    is_export = input_format in EXPORT_FORMATS

    def is_loadable(member: InputFile) -> bool:
        member_format = detect_format(member, format_name)
        if member_format in EXPORT_FORMATS and not is_export:
            warn_about_exports([str(member)])
            return False
        if member_format is CORD19_PARSE_FORMAT:
            raise InputError(
                "{path} holds CORD-19's full texts. Extract it, and pass only their directory and metadata.csv.",
                path=str(file),
            )
        if member_format in (None, ARCHIVE_FORMAT):
            unsupported_paths.append(str(member))
            return False
        return True

    def iterate_sheets(workbook_file: InputFile) -> Iterator[InputFile]:
        return filter(is_loadable, workbook.open_sheets(workbook_file, warns_if_hidden=True))

    members = [file] if workbook.is_workbook(file) else archives.extract_members(file, scratch_directory, is_loadable)
    for member in members:
        for table_file in iterate_sheets(member) if workbook.is_workbook(member) else [member]:
            member_name = str(table_file).removeprefix(f"{file}/")
            if isinstance(table_file, TaggedInput):
                table_file = _name_member(table_file, member_name, member_stems)
            for item in _read_file(table_file, require_format(table_file, format_name)):
                if isinstance(item, Batch):
                    rows, mapping = item
                    item = Batch(rows.append_column("member", pa.repeat(member_name, len(rows))), mapping)
                yield item
    warn_about_unsupported_files(unsupported_paths)


def _name_member(member: TaggedInput, member_name: str, used_stems: set[str]) -> TaggedInput:
    """Return `member` with its path as its paper's id if its stem is in `used_stems`, and else add the stem."""
    stem = get_file_stem(member)
    if stem in used_stems:
        return replace(member, paper=member_name)
    used_stems.add(stem)
    return member
