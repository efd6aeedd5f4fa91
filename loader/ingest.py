"""Add files to the corpus and remove them. Each call applies to all of its files or to none."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..corpus.errors import InputError
from ..corpus.io.atomic_write import compute_checksum
from ..corpus.io.input_file import InputFile
from ..corpus.manifest import FORMAT, Manifest, Source, compute_digest
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.revision_builder import build_revision
from ..corpus.tables import list_source_files, verify_sources
from ..corpus.workspace_directory import WorkspaceDirectory
from .date_conflicts import require_consistent_dates
from .disk_estimate import require_disk_space
from .file_discovery import find_files
from .filters import LoadFilter, filter_sources
from .paper_files import require_cord19_metadata
from .readers.registry import (
    CO_MENTION_FORMAT_NAMES,
    MESH_FORMAT_NAMES,
    VOCABULARY_FORMAT_NAMES,
    DetectedFile,
)
from .readers.tagged_input import TaggedInput
from .reading import select_text_files
from .source_writer import store_source
from .tagging.lexicon_store import compute_lexicon_id, prepare_lexicon
from .versions import ChangePolicy, ReplacementPlan, assign_paths, is_loaded

log = logging.getLogger(__name__)

_MAX_LOGGED_REJECTED_ROWS = 5
_NO_FILTER = LoadFilter()


def load_files(
    directory: WorkspaceDirectory,
    current_manifest: Manifest,
    input_files: Sequence[InputFile],
    format_name: str | None,
    load_filter: LoadFilter = _NO_FILTER,
    on_change: ChangePolicy = None,
) -> Manifest:
    """Read `input_files`, and build the revision that contains them. The caller holds the write lock and commits.

    Args:
        directory: The workspace directory.
        current_manifest: The manifest of the current revision.
        input_files: One or more files or directories, all with the same options. Those of a TaggedInput are tagged.
        format_name: The format of the files, or None to detect each file's.
        load_filter: The conditions on the mentions to load.
        on_change: What to do if a changed file lacks papers of its loaded version.

    Returns:
        The manifest of the new revision, or `current_manifest` if all the files are loaded already.

    Raises:
        InputError: If a file cannot be read, or conflicts with the options or with a loaded source.
        WorkspaceError: If the estimated disk usage exceeds the free space.
    """
    files = find_files(input_files, format_name, directory.path)
    _validate_pairing_options(input_files, files)
    sources = current_manifest.sources
    replacement_notes: list[str] = []
    if isinstance(input_files[0], TaggedInput):
        require_cord19_metadata(files)
        with directory.create_scratch_directory() as scratch_directory:
            text_paths = {file.path for file, _ in select_text_files(files, format_name, scratch_directory)}
        # The vocabularies are read first. A filter may need any other file's dates, so it applies to all at once.
        early_paths = {
            file.path
            for file, input_format in files
            if input_format.name in VOCABULARY_FORMAT_NAMES
            or not (file.path in text_paths or load_filter.build_label())
        }
        early_files = [detected_file for detected_file in files if detected_file.file.path in early_paths]
        sources, replacement_notes = _add_files(directory, sources, early_files, format_name, _NO_FILTER, on_change)
        lexicon_path = prepare_lexicon(directory, sources)
        files = [
            DetectedFile(replace(file, lexicon=lexicon_path) if file.path in text_paths else file, input_format)
            for file, input_format in files
            if file.path not in early_paths
        ]
    sources, notes = _add_files(directory, sources, files, format_name, load_filter, on_change)
    if sources == current_manifest.sources:
        return current_manifest
    current_ids = {source.id for source in current_manifest.sources}
    added_sources = [source for source in sources if source.id not in current_ids]
    require_consistent_dates(directory, sources, added_sources)
    manifest = build_revision(directory, current_manifest, sources)
    for note in replacement_notes + notes:
        log.warning("%s", note)
    _warn_about_outdated_tags(current_manifest.sources, sources)
    if not manifest.counts.statements:
        _warn_about_empty_corpus(added_sources)
    return manifest


def _add_files(
    directory: WorkspaceDirectory,
    loaded_sources: tuple[Source, ...],
    files: Sequence[DetectedFile],
    format_name: str | None,
    load_filter: LoadFilter,
    on_change: ChangePolicy,
) -> tuple[tuple[Source, ...], list[str]]:
    """Read those of `files` that are not loaded. Return all sources, and a description of each replacement."""
    planned_sources = [_plan_source(detected_file) for detected_file in files]
    planned_checksums = {source.sha256 for source in planned_sources}
    filter_label = load_filter.build_label()
    # Stored as `Source.filter`, so its format must not change.
    file_set_label = f"{filter_label}; with files {compute_digest(sorted(planned_checksums))[:8]}"

    pending_by_checksum: dict[str, tuple[DetectedFile, Source]] = {}
    for detected_file, source in zip(files, planned_sources, strict=True):
        is_duplicate = source.sha256 in pending_by_checksum
        if is_duplicate or is_loaded(loaded_sources, source, filter_label, file_set_label):
            log.warning("%s is loaded already.", detected_file.file)
        else:
            pending_by_checksum[source.sha256] = (detected_file, source)
    pending = list(pending_by_checksum.values())
    plan = ReplacementPlan(loaded_sources, planned_sources, pending_by_checksum.keys(), on_change)

    pending_files = [detected_file for detected_file, _ in pending]
    require_disk_space(directory, pending_files, format_name, is_filtered=bool(filter_label))
    added_sources = [_read_source(directory, detected_file, format_name, source) for detected_file, source in pending]
    if filter_label and added_sources:
        sibling_sources = [
            source
            for source in plan.unaffected_sources
            if source.filter in (None, filter_label) and source.sha256 in planned_checksums
        ]
        added_sources = filter_sources(
            directory, added_sources, plan.unaffected_sources, sibling_sources, load_filter, file_set_label
        )
    return plan.select_sources(directory, added_sources)


def unload_files(directory: WorkspaceDirectory, current_manifest: Manifest, paths: Sequence[Path]) -> Manifest:
    """Build the revision without the sources that were loaded from `paths`, which are files or directories.

    A source that was also loaded from another path remains.

    Returns:
        The manifest of the new revision, or `current_manifest` if all of `paths` are unloaded already.

    Raises:
        InputError: If nothing was loaded from one of `paths`.
    """
    previous_manifest = directory.read_previous_manifest(current_manifest) or current_manifest
    unloaded_files = {
        entry for path in paths for entry in _find_loaded_files(path, current_manifest, previous_manifest)
    }
    if not unloaded_files:
        return current_manifest
    remaining_sources = []
    for source in current_manifest.sources:
        if remaining_paths := [path for path in source.paths if (source.sha256, path) not in unloaded_files]:
            remaining_sources.append(assign_paths(source, remaining_paths))
            for path in sorted(set(source.paths) - set(remaining_paths)):
                log.warning("The rows of %s stay, since the same content is loaded from %s.", path, remaining_paths[0])
    _warn_about_outdated_tags(current_manifest.sources, remaining_sources)
    return build_revision(directory, current_manifest, tuple(remaining_sources))


def read_rejected_rows(directory: WorkspaceDirectory, manifest: Manifest) -> pd.DataFrame:
    """Return the rejected rows of the sources in `manifest`, with the columns `file`, `line` and `reason`."""
    verify_sources(directory, manifest.sources)
    schema = pa.schema({"file": pa.string(), "line": pa.int64(), "reason": pa.string()})
    tables = [schema.empty_table()]
    for source in manifest.sources:
        for path in list_source_files(directory, [source], "rejected"):
            rows = pq.ParquetFile(path).read()
            tables.append(rows.add_column(0, "file", pa.repeat(source.path, len(rows))).cast(schema))
    return pa.concat_tables(tables).to_pandas()


def _plan_source(detected_file: DetectedFile) -> Source:
    """Return the source that reading `detected_file` will produce, without its counts."""
    file, input_format = detected_file
    sha256 = compute_checksum(*file.paths)
    mesh = file.mesh and input_format.name in MESH_FORMAT_NAMES
    lexicon_id = file.lexicon.name if isinstance(file, TaggedInput) and file.lexicon else None
    co_mentions = (file.co_mentions or lexicon_id is not None) and input_format.name in CO_MENTION_FORMAT_NAMES
    options = compute_digest(input_format.name, file.encoding, file.date_order, sorted(file.columns.items()))
    if isinstance(file, TaggedInput) and input_format.is_text_only:
        options = compute_digest(options, [(paper.paper, paper.omitted_sections) for paper in file.members or [file]])
    return Source(
        id=compute_digest(sha256, mesh, co_mentions, options, FORMAT, *filter(None, [lexicon_id])),
        sha256=sha256,
        path=str(file.path.resolve()),
        format=input_format.name,
        mesh=mesh,
        options=options,
        co_mentions=co_mentions,
        reader_version=FORMAT,
        lexicon=lexicon_id,
    )


def _validate_pairing_options(input_files: Sequence[InputFile], files: Sequence[DetectedFile]) -> None:
    format_names = {input_format.name for _, input_format in files}
    if any(file.mesh for file in input_files) and format_names.isdisjoint(MESH_FORMAT_NAMES):
        raise InputError("{parameter}: none of the files is PubMed's XML or MEDLINE text.", parameter=Parameter("mesh"))
    asks_for_co_mentions = any(file.co_mentions and not isinstance(file, TaggedInput) for file in input_files)
    if asks_for_co_mentions and format_names.isdisjoint(CO_MENTION_FORMAT_NAMES):
        raise InputError("{parameter}: none of the files is BioC or PubTator text.", parameter=Parameter("co_mentions"))


def _warn_about_outdated_tags(old_sources: Sequence[Source], sources: Sequence[Source]) -> None:
    lexicon_id = compute_lexicon_id(sources)
    paths = [source.path for source in sources if source.lexicon not in (None, lexicon_id)]
    if paths and lexicon_id != compute_lexicon_id(old_sources):
        log.warning(
            Message(
                "Files that keep the tags of the earlier vocabularies: {count:,}, such as {path}. To tag them anew, "
                "run {load} on them again.",
                count=len(paths),
                path=paths[0],
                load=Operation("load", (Parameter("tag", True),)),
            )
        )


def _read_source(
    directory: WorkspaceDirectory, detected_file: DetectedFile, format_name: str | None, planned_source: Source
) -> Source:
    """Store `planned_source`, log its first rejected rows, and return it with its counts."""
    file, input_format = detected_file
    source = store_source(directory, replace(file), input_format, format_name, planned_source)
    if source.rejected:
        first_part = pq.ParquetFile(list_source_files(directory, [source], "rejected")[0])
        first_rows = next(first_part.iter_batches(_MAX_LOGGED_REJECTED_ROWS)).to_pylist()
        log.warning(
            Message(
                "Rejected rows in {path}: {row_count}. Run {operation} to list them all.{first_rows}",
                path=str(file),
                row_count=source.rejected,
                operation=Operation("rejected"),
                first_rows="".join(f"\n  {file}, line {row['line']}: {row['reason']}" for row in first_rows),
            )
        )
    return source


def _warn_about_empty_corpus(added_sources: Sequence[Source]) -> None:
    if any(source.format in MESH_FORMAT_NAMES and not source.lexicon for source in added_sources):
        log.warning(
            Message(
                "No predications are loaded yet. To pair PubMed's MeSH headings, set {mesh}. To pair the concepts in "
                "the abstracts, set {tag}.",
                mesh=Parameter("mesh", True),
                tag=Parameter("tag", True),
            )
        )
    else:
        log.warning("No predications are loaded yet.")


def _list_loaded_files(manifest: Manifest) -> set[tuple[str, str]]:
    """Return the SHA-256 sum and the recorded path of each file in `manifest`."""
    return {(source.sha256, recorded_path) for source in manifest.sources for recorded_path in source.paths}


def _find_loaded_files(path: Path, current_manifest: Manifest, previous_manifest: Manifest) -> set[tuple[str, str]]:
    """Return the SHA-256 sum and the recorded path of each loaded file that `path` refers to."""
    resolved_path = path.resolve()
    current_files = _list_loaded_files(current_manifest)
    previous_files = _list_loaded_files(previous_manifest)
    matching_files = {
        (sha256, recorded_path)
        for sha256, recorded_path in current_files
        if Path(recorded_path).is_relative_to(resolved_path)
    }
    if matching_files:
        return matching_files
    # A loaded file may have been moved to `path`.
    checksum = compute_checksum(path) if path.is_file() else None
    moved_files = {
        (sha256, recorded_path)
        for sha256, recorded_path in current_files | previous_files
        if sha256 == checksum and not Path(recorded_path).exists()
    }
    # Repeating an interrupted call must succeed, so a file that only the previous revision has is not an error.
    was_loaded = any(Path(recorded_path).is_relative_to(resolved_path) for _, recorded_path in previous_files)
    if moved_files - current_files or was_loaded:
        log.warning("%s is unloaded already.", path)
        return set()
    if not moved_files:
        raise InputError(
            "{path} is not loaded. Run {operation} to list the loaded files.",
            path=str(path),
            operation=Operation("status"),
        )
    return moved_files
