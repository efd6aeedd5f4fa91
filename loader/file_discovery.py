"""Expand the paths that a user passes into the files to read, and detect each file's format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..corpus.errors import InputError
from ..corpus.io.checksummed_directory import is_checksummed_directory
from ..corpus.io.input_file import InputFile
from ..corpus.messages import Parameter
from .paper_files import group_paper_files
from .readers import archives, kgx, registry, table, workbook
from .readers.registry import DetectedFile
from .readers.tagged_input import TaggedInput

# A full release of UMLS splits its files at a byte count, into MRCONSO.RRF.aa.gz, MRCONSO.RRF.ab.gz and so on.
_SPLIT_FILE_NAME = re.compile(r"(?P<base>.+\.RRF)\.[a-z]{2}(?P<extension>\.gz)?", re.IGNORECASE)


def find_files(input_files: Sequence[InputFile], format_name: str | None, workspace_path: Path) -> list[DetectedFile]:
    """Return the files that `input_files` refer to, without duplicate paths.

    A file inside a directory is skipped with a warning if its format is not supported. semlbd's exports are skipped
    unless all of `input_files` are exports.

    Args:
        input_files: Files, and directories to search recursively.
        format_name: The format of the files, or None to detect each file's.
        workspace_path: The resolved path of the workspace, which is not searched.

    Raises:
        InputError: If one of `input_files` does not exist or has no supported content, or its `columns` are invalid.
    """
    for input_file in input_files:
        if not input_file.path.exists():
            raise InputError("{path} does not exist.", path=str(input_file))
        if not (input_file.path.is_file() or input_file.path.is_dir()):
            raise InputError("{path} is not a regular file or a directory.", path=str(input_file))
    detected_by_path: dict[Path, DetectedFile] = {}
    unsupported_paths = []
    for input_file in input_files:
        if input_file.path.is_file():
            file = _resolve_split_file(input_file)
            # Detection gets a copy, since an InputFile caches its first lines.
            detected_by_path[file.path] = DetectedFile(file, registry.require_format(replace(file), format_name))
        else:
            detected_files, skipped_paths = _scan_directory(input_file, format_name, workspace_path)
            detected_by_path |= {detected.file.path: detected for detected in detected_files}
            unsupported_paths += skipped_paths
    files = _exclude_exports(list(detected_by_path.values()), input_files)
    if any(file.columns for file, _ in files):
        table.validate_user_columns(list(_iterate_tables(files)))
    registry.warn_about_unsupported_files(unsupported_paths)
    return group_paper_files(files, input_files)


def _iterate_tables(files: Sequence[DetectedFile]) -> Iterator[InputFile]:
    """Yield the files and sheets that may have a header. An archive's members are not known before it is read."""
    for file, input_format in files:
        if workbook.is_workbook(file):
            yield from workbook.open_sheets(file)
        elif input_format.is_text_only:
            continue
        elif input_format is not registry.ARCHIVE_FORMAT and not kgx.is_json_lines(replace(file)):
            yield file


def _scan_directory(
    input_directory: InputFile, format_name: str | None, workspace_path: Path
) -> tuple[list[DetectedFile], list[str]]:
    """Return the files under `input_directory` that have a supported format, and the paths of the others."""
    file_by_path = {}
    for path in _walk_files(input_directory.path, workspace_path):
        file = _resolve_split_file(replace(input_directory, path=path))
        file_by_path[file.path] = file
    detected_files = []
    unsupported_paths = []
    for path, file in file_by_path.items():
        # Detection gets a copy, since an InputFile caches its first lines.
        if input_format := registry.detect_format(replace(file), format_name):
            detected_files.append(DetectedFile(file, input_format))
        else:
            unsupported_paths.append(str(path))
    if not detected_files:
        if pdf_path := next((path for path in unsupported_paths if path.lower().endswith(".pdf")), None):
            raise registry.build_pdf_error(pdf_path)
        tagged_files = (TaggedInput(path, input_directory.encoding) for path in file_by_path)
        if any(registry.detect_format(file, format_name) for file in tagged_files):
            raise InputError(
                "{path} holds no predications in a supported format. If it holds papers, set {tag}. Otherwise pass "
                "the path of one file to see why it is not read.",
                path=str(input_directory),
                tag=Parameter("tag", True),
            )
        raise InputError(
            "{path} holds no file in a supported format. Pass the path of one file to see why it is not read.",
            path=str(input_directory),
        )
    return detected_files, unsupported_paths


def _exclude_exports(files: list[DetectedFile], input_files: Sequence[InputFile]) -> list[DetectedFile]:
    """Return `files` without semlbd's exports, unless every one of `input_files` is such an export."""
    export_paths = [file.path for file, input_format in files if input_format in registry.EXPORT_FORMATS]
    if not export_paths or all(input_file.path in export_paths for input_file in input_files):
        return files
    registry.warn_about_exports([str(path) for path in export_paths])
    other_files = [detected for detected in files if detected.input_format not in registry.EXPORT_FORMATS]
    if not other_files:
        raise InputError(
            "{path} holds only semlbd's own exports. To load one, pass it as the only path.", path=str(input_files[0])
        )
    return other_files


def _walk_files(directory: Path, workspace_path: Path) -> Iterator[Path]:
    """Yield the files under `directory` in sorted order, except hidden files and those that semlbd manages."""
    is_workspace = directory.resolve() == workspace_path or (directory / "writer.lock").exists()
    if is_workspace or is_checksummed_directory(directory):
        return
    for path in sorted(directory.iterdir()):
        if path.name.startswith(archives.IGNORED_NAME_PREFIXES):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk_files(path, workspace_path)


def _resolve_split_file(file: InputFile) -> InputFile:
    """Return an InputFile of all the parts if `file` is one part of a split file, and else `file`."""
    if not (match := _SPLIT_FILE_NAME.fullmatch(file.path.name)):
        return file
    first_path, *continuation_paths = (
        path
        for path in sorted(file.path.parent.iterdir())
        if (sibling_match := _SPLIT_FILE_NAME.fullmatch(path.name)) and sibling_match.groups() == match.groups()
    )
    return replace(file, path=first_path, continuation_paths=tuple(continuation_paths))
