"""The files of a snapshot: snapshot.json, concepts.arrow, and one .npy file per array, in a checksummed directory."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...corpus.errors import WorkspaceError
from ...corpus.io.checksummed_directory import create_checksummed_directory, read_file_stats, verify_checksums
from ...corpus.revision_metadata import RevisionMetadata
from .hierarchy import Ancestors, HierarchyIndex
from .index import FirstDates, PairIndex
from .known_triples import KnownIndex, KnownTriples
from .model import Snapshot
from .paper_entities import PaperEntities
from .triples import Triples, make_read_only

# Each array's file is named after its field, except these. All structures share one namespace, and the file names are
# part of the workspace format: after renaming a field, add it here.
_STORED_NAMES = {
    "pair_indptr": "pair_bounds",
    "triple_indptr": "triple_bounds",
    "concept_indptr": "concept_bounds",
    "paper_indptr": "paper_bounds",
    "relative_indptr": "kin_bounds",
    "neighbour": "other",
}
# The attributes that format 3 added. Their file names are the attribute's name, an underscore and the field's name.
_PREFIXED_STRUCTURES = {"known_triples": KnownTriples, "known_index": KnownIndex, "paper_entities": PaperEntities}


def write_snapshot(snapshot: Snapshot, directory: Path) -> None:
    """Write `snapshot` to `directory` atomically."""
    arrays = snapshot.triples.to_arrays()
    for structure in (snapshot.first_dates, snapshot.index, snapshot.ancestors, snapshot.hierarchy):
        arrays |= structure._asdict()
    for attribute in _PREFIXED_STRUCTURES:
        arrays |= {f"{attribute}_{name}": array for name, array in getattr(snapshot, attribute)._asdict().items()}
    if snapshot.anonymous is not None:
        arrays["anonymous"] = snapshot.anonymous

    with create_checksummed_directory(directory) as temporary_directory:
        header = [snapshot.metadata.to_properties(), snapshot.predicates, snapshot.known_predicates]
        (temporary_directory / "snapshot.json").write_text(json.dumps(header))
        with (
            pa.OSFile(str(temporary_directory / "concepts.arrow"), "w") as file,
            pa.ipc.new_file(file, snapshot.concepts.schema) as writer,
        ):
            writer.write_table(snapshot.concepts)
        for name, array in arrays.items():
            _write_array(temporary_directory / f"{_STORED_NAMES.get(name, name)}.npy", array)


def read_snapshot(directory: Path) -> Snapshot | None:
    """Memory-map the snapshot in `directory`. Return None if it is missing or damaged, since it can be rebuilt."""
    try:
        file_stats = verify_checksums(directory)
        properties, predicates, *format_3_header = json.loads((directory / "snapshot.json").read_text())
        concepts = pa.ipc.open_file(pa.memory_map(str(directory / "concepts.arrow"))).read_all()
        arrays = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in directory.glob("[!.]*.npy")}
        return Snapshot(
            metadata=RevisionMetadata.from_properties(properties),
            concepts=concepts,
            predicates=predicates,
            triples=Triples.from_arrays(arrays),
            first_dates=FirstDates(*_select_arrays(arrays, FirstDates._fields)),
            index=PairIndex(*_select_arrays(arrays, PairIndex._fields)),
            ancestors=Ancestors(**{name: arrays[name] for name in Ancestors._fields if name in arrays}),
            hierarchy=HierarchyIndex(*_select_arrays(arrays, HierarchyIndex._fields)),
            anonymous=arrays.get("anonymous"),
            source=(directory, file_stats),
            known_predicates=format_3_header[0] if format_3_header else [],
            **_select_prefixed_structures(arrays) if format_3_header else _create_empty_structures(len(concepts)),
        )
    except WorkspaceError, FileNotFoundError, KeyError:
        return None


def is_read_from(snapshot: Snapshot, directory: Path) -> bool:
    """Return whether `snapshot` was read from `directory`, and the files there are unchanged since."""
    try:
        return snapshot.source == (directory, read_file_stats(directory))
    except OSError:
        return False


def _select_arrays(arrays: dict[str, np.ndarray], field_names: tuple[str, ...]) -> list[np.ndarray]:
    """Return the array of each of `field_names`. The keys of `arrays` are file stems."""
    return [arrays[_STORED_NAMES.get(name, name)] for name in field_names]


def _select_prefixed_structures(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Return each of `_PREFIXED_STRUCTURES` by its attribute's name. The keys of `arrays` are file stems."""
    return {
        attribute: structure_type._make(arrays[f"{attribute}_{name}"] for name in structure_type._fields)
        for attribute, structure_type in _PREFIXED_STRUCTURES.items()
    }


def _create_empty_structures(concept_count: int) -> dict[str, Any]:
    """Return each of `_PREFIXED_STRUCTURES` without rows, for a snapshot of format 1 or 2."""
    known_triples = KnownTriples.create_empty()
    structures = {
        "known_triples": known_triples,
        "known_index": KnownIndex.build(known_triples, concept_count),
        "paper_entities": PaperEntities.create_empty(concept_count),
    }
    return {attribute: structure._make(map(make_read_only, structure)) for attribute, structure in structures.items()}


def _write_array(path: Path, array: np.ndarray) -> None:
    """Write `array` in the format of `np.save`, which itself reports a full disk without an errno."""
    array = np.ascontiguousarray(array)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.data)
