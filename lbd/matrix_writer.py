"""Write the links of a question as a sparse adjacency matrix, in scipy's .npz format."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib.format import write_array
from scipy.sparse import coo_array, save_npz

from ..corpus.io.atomic_write import create_atomically
from .graph_view import GraphView
from .kernels.flags import LINK
from .snapshot.triples import Indices


def write_matrix(view: GraphView, concept_indices: Indices, path: Path, leak_notice: str | None) -> None:
    """Write a CSR matrix that `scipy.sparse.load_npz` reads, with the arrays `ids` and `names` for `numpy.load`.

    Args:
        view: The question. An entry is 1 if a link leads from its row to its column.
        concept_indices: The concepts of the rows and columns, in order. It must include every linked concept.
        path: The file to create.
        leak_notice: The text of the additional array `leak`, or None to omit that array.
    """
    size = len(concept_indices)
    row_by_concept = np.zeros(view.concept_count, np.int32)
    row_by_concept[concept_indices] = np.arange(size)
    sources, targets = view.find_flagged_pairs(LINK)
    coordinates = (row_by_concept[sources], row_by_concept[targets])
    matrix = coo_array((np.ones(len(sources), np.int32), coordinates), shape=(size, size)).tocsr()
    concepts = view.snapshot.concepts
    label_arrays = {
        "ids": np.array(concepts["id"].take(concept_indices).to_pylist(), str),
        "names": np.array(concepts["name"].take(concept_indices).to_pylist(), str),
    }
    if leak_notice:
        label_arrays["leak"] = np.array([leak_notice])
    with create_atomically(path) as temporary_path:
        # Given a path, save_npz would append ".npz" to it.
        with temporary_path.open("wb") as file:
            save_npz(file, matrix)
        with ZipFile(temporary_path, "a", ZIP_DEFLATED) as archive:
            for name, array in label_arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    write_array(member, array, allow_pickle=False)
