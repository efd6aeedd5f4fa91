"""Extract the members of a tar or zip archive, one at a time."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from ...corpus.errors import InputError
from ...corpus.io.decompression import CHUNK_SIZE, ChunkStream, check_decompressed_size
from ...corpus.io.input_file import InputFile

ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ENCRYPTED_FLAG = 1
_OFFICE_DOCUMENT_MEMBERS = ("[Content_Types].xml", "mimetype")
IGNORED_NAME_PREFIXES = (".", "__MACOSX", "~$")
"""The prefixes of hidden files, of macOS's metadata, and of the lock file of a workbook that is open in Excel."""


def is_archive(file: InputFile) -> bool:
    """Return whether `file` is a tar or zip archive. Spreadsheets and documents, which are zip files too, are not."""
    if file.starts_with(ZIP_MAGIC):
        return list_zip_names(file).isdisjoint(_OFFICE_DOCUMENT_MEMBERS)
    return file.first_chunk[257:262] == b"ustar"


def list_zip_names(file: InputFile) -> set[str]:
    """Return the names of the members of `file`, or an empty set if it is not an intact zip file."""
    if file.starts_with(ZIP_MAGIC):
        with suppress(zipfile.BadZipFile, NotImplementedError, UnicodeError), zipfile.ZipFile(file.path) as zip_file:
            return set(zip_file.namelist())
    return set()


def extract_members(
    archive: InputFile, scratch_directory: Path, is_loadable: Callable[[InputFile], bool]
) -> Iterator[InputFile]:
    """Yield the regular, non-hidden members of `archive` that `is_loadable` accepts.

    Every member is copied to the same file in `scratch_directory`, so its name is never used as a path, and it is
    valid only until the next is requested. `is_loadable` sees only the start of a member, unless that is Parquet or
    a zip file, such as a workbook.

    Raises:
        InputError: If `archive` is damaged, encrypted or too highly compressed.
    """
    try:
        entries = _open_zip_entries(archive) if archive.starts_with(ZIP_MAGIC) else _open_tar_entries(archive)
        for name, stream in entries:
            if any(part.startswith(IGNORED_NAME_PREFIXES) and part != ".." for part in PurePosixPath(name).parts):
                continue
            member = replace(
                archive, path=scratch_directory / "member", continuation_paths=(), name=f"{archive}/{name}"
            )
            first_bytes = stream.read(4 * CHUNK_SIZE)
            member.path.write_bytes(first_bytes)
            # The first bytes identify any other format, but these two have their table of contents at the end.
            has_footer = first_bytes.startswith((b"PAR1", ZIP_MAGIC))
            if has_footer or is_loadable(member):
                with member.path.open("ab") as output:
                    shutil.copyfileobj(stream, output)
                if not has_footer or is_loadable(member):
                    yield member
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise InputError(
            "{path} is a damaged or unfinished archive ({cause}). Download it again.",
            path=str(archive),
            cause=str(error),
        ) from error


def _open_tar_entries(archive: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=ChunkStream(archive.read_chunks()), mode="r|", bufsize=CHUNK_SIZE) as tar_file:
        while entry := tar_file.next():
            if entry.isreg() and not entry.issparse() and (stream := tar_file.extractfile(entry)):
                yield entry.name, stream


def _open_zip_entries(archive: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(archive.path) as zip_file:
        check_decompressed_size(str(archive), archive.size, sum(entry.file_size for entry in zip_file.infolist()))
        for entry in zip_file.infolist():
            if not 0 <= entry.header_offset < archive.size:
                raise zipfile.BadZipFile("an entry's offset is outside the file")
            if entry.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise InputError("{path} needs a password. Extract it, and load its files.", path=str(archive))
            archive.progress.fraction = entry.header_offset / archive.size
            if not entry.is_dir():
                with zip_file.open(entry) as stream:
                    yield entry.filename, stream
