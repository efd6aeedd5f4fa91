"""Estimate the peak disk usage of a large load before it starts."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace

from ..corpus.errors import WorkspaceError
from ..corpus.messages import Parameter
from ..corpus.progress import report_progress
from ..corpus.workspace_directory import WorkspaceDirectory
from .readers.batch import Batch
from .readers.registry import DetectedFile
from .reading import read_batches

log = logging.getLogger(__name__)

# A predication is stored in the corpus, Neo4j's store and the snapshot. A sentence is compressed in the corpus, and
# some are in Neo4j's store too. The factors are fitted to samples with SemMedDB's distribution.
_DISK_BYTES_PER_PREDICATION = 165
_DISK_BYTES_PER_SENTENCE_BYTE = 0.8
_DISK_BYTES_PER_CELL_BYTE = 0.15
# Smaller loads are not estimated.
_MIN_ESTIMATED_BYTES = 2**24
_SAMPLE_BYTES_PER_FILE = 2**22
_MAX_SAMPLED_FILE_COUNT = 8
# No real file needs this many times its size, so the estimate is skipped if that much is free.
_MAX_EXPANSION_FACTOR = 100


def require_disk_space(
    directory: WorkspaceDirectory, files: Sequence[DetectedFile], format_name: str | None, *, is_filtered: bool
) -> None:
    """Check that the workspace's file system has enough free space to load `files`.

    Args:
        directory: The workspace directory.
        files: The files that will be read.
        format_name: The format that the user specified, if any.
        is_filtered: Whether the load has a filter. The filtered graph is assumed to be of negligible size.

    Raises:
        WorkspaceError: If the estimated peak usage exceeds the free space.
    """
    input_bytes = sum(file.size for file, _ in files)
    free_bytes = shutil.disk_usage(directory.path).free
    if input_bytes < _MIN_ESTIMATED_BYTES:
        return
    # The graph and the statements are written again while the old ones still exist.
    rewritten_directories = (directory.revisions, directory.neo4j / "data")
    rewritten_bytes = sum(path.stat().st_size for root in rewritten_directories for path in root.rglob("*"))
    if _MAX_EXPANSION_FACTOR * input_bytes + rewritten_bytes < free_bytes:
        return
    required_bytes = _estimate_load_bytes(directory, files, format_name, is_filtered) + rewritten_bytes
    report_progress(
        log, "Checking disk space", detail=f"about {required_bytes / 1e9:.1f} GB needed, {free_bytes / 1e9:.1f} GB free"
    )
    if required_bytes > free_bytes:
        raise WorkspaceError(
            "This load needs about {required_gigabytes:.1f} GB of disk at {path}, and {free_gigabytes:.1f} GB are "
            "free. Free disk space, set {workspace} to a directory on another disk, or load a subset with {years}, "
            "{predicates}, {types} or {papers}.",
            required_gigabytes=required_bytes / 1e9,
            path=str(directory.path),
            free_gigabytes=free_bytes / 1e9,
            workspace=Parameter("Workspace.path"),
            years=Parameter("years"),
            predicates=Parameter("predicates"),
            types=Parameter("types"),
            papers=Parameter("papers"),
        )


def _estimate_load_bytes(
    directory: WorkspaceDirectory, files: Sequence[DetectedFile], format_name: str | None, is_filtered: bool
) -> float:
    """Return the disk usage of all `files`, extrapolated from the largest of them."""
    sampled_files = sorted(files, key=lambda detected_file: -detected_file.file.size)[:_MAX_SAMPLED_FILE_COUNT]
    sampled_bytes = sum(_estimate_file_bytes(directory, file, format_name, is_filtered) for file in sampled_files)
    return sampled_bytes * sum(file.size for file, _ in files) / sum(file.size for file, _ in sampled_files)


def _estimate_file_bytes(
    directory: WorkspaceDirectory, detected_file: DetectedFile, format_name: str | None, is_filtered: bool
) -> float:
    """Return the disk usage of `detected_file`, extrapolated from its first _SAMPLE_BYTES_PER_FILE."""
    file = replace(detected_file.file)
    disk_bytes = 0.0
    sampled_fraction = 0.0
    with directory.create_scratch_directory() as scratch_directory:
        for batch in read_batches(file, detected_file.input_format, format_name, scratch_directory):
            # Several batches may come from one chunk of the file, so stop only when the fraction has advanced.
            if file.progress.fraction > sampled_fraction and sampled_fraction * file.size >= _SAMPLE_BYTES_PER_FILE:
                return disk_bytes / sampled_fraction
            sampled_fraction = file.progress.fraction
            disk_bytes += _DISK_BYTES_PER_CELL_BYTE * batch.table.nbytes
            if not is_filtered:
                disk_bytes += _estimate_graph_bytes(batch)
    return disk_bytes


def _estimate_graph_bytes(batch: Batch) -> float:
    table, mapping = batch
    kinds = [mapping.kind] * len(table) if mapping.kind else table["kind"].to_pylist()
    sentence_bytes = table["sentence"].nbytes if "sentence" in table.column_names else 0
    return _DISK_BYTES_PER_PREDICATION * kinds.count("predications") + _DISK_BYTES_PER_SENTENCE_BYTE * sentence_bytes
