"""TextRank (Mihalcea and Tarau 2004): PageRank over a document's sentences, with edges weighted by shared words."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy import sparse

from ..kernels import terms
from .documents import Sentences
from .groups import encode_values

_DAMPING_FACTOR = 0.85
_ITERATION_COUNT = 40
_MIN_WORD_LENGTH = 3
_STOP_WORDS = """the and for was were with that this are from these those has have had been not but which its their
    than also can may into between both our there when while after"""


def rank_sentences(sentences: Sentences) -> NDArray[np.float64]:
    """Return the percentile rank of each of `sentences`, from 0 (its document's best) to 1, or NaN without a text."""
    has_text = np.asarray(sentences.texts.is_valid())
    documents = sentences.documents.select_rows(has_text)
    word_hashes, offsets = _hash_words(sentences.texts.filter(has_text))
    is_kept = np.asarray(pc.is_in(word_hashes, pa.array(_hash_words(pa.array([_STOP_WORDS]))[0]))) == 0
    # A word's hash includes its document, so that sentences of different documents share no word.
    word_hashes += np.repeat(hash_array(documents.indices), np.diff(offsets))
    columns, words = encode_values(pa.array(word_hashes[is_kept]))
    offsets = np.concatenate([[0], np.cumsum(is_kept)])[offsets]
    incidence_matrix = sparse.csr_array(
        (np.ones(len(columns), bool), columns.astype(np.int32), offsets.astype(np.int32)),
        (len(offsets) - 1, len(words)),
    )
    incidence_matrix.sum_duplicates()
    scores = compute_textrank(incidence_matrix.astype(np.float64)).round(9)
    ranks = np.full(len(has_text), np.nan)
    ranks[has_text] = documents.count_greater(scores) / np.maximum(documents.sizes[documents.indices] - 1, 1)
    return ranks


@cache
def _classify_characters() -> np.ndarray:
    characters = terms.list_characters()
    is_word = np.strings.isalpha(characters) | ((characters >= "0") & (characters <= "9"))
    return np.where(is_word, terms.WORD, terms.SEPARATOR).astype(np.uint8)


def _hash_words(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash of each word of `texts`, and the index of each text's first word, of shape (texts + 1,)."""
    words = terms.extract_terms(pc.utf8_lower(texts), _classify_characters(), _MIN_WORD_LENGTH, bigrams=False)
    return terms.compute_wide_hashes(words), words.offsets


def compute_textrank(incidence_matrix: sparse.csr_array) -> NDArray[np.float64]:
    """Compute the TextRank score of each sentence.

    The weight of an edge is the number of shared words, divided by the geometric mean of the two sentences' log
    lengths. The original divides by their sum. With a product, the adjacency matrix factorizes, so each iteration is
    linear in the number of words instead of quadratic in the number of sentences.

    Args:
        incidence_matrix: A 0/1 matrix of shape (sentences, words), in which no two documents share a word.

    Returns:
        The scores, of shape (sentences,).
    """
    lengths = incidence_matrix.sum(axis=1)
    scale = 1 / np.sqrt(np.log(2 + lengths))

    # A word of a single sentence makes no edge.
    shared_matrix = incidence_matrix[:, np.flatnonzero(incidence_matrix.sum(axis=0) > 1)]
    transposed_matrix = shared_matrix.T
    self_loops = shared_matrix.sum(axis=1)

    def multiply_by_adjacency(values: NDArray[np.float64]) -> NDArray[np.float64]:
        values = scale * values
        return scale * (shared_matrix @ (transposed_matrix @ values) - self_loops * values)

    degrees = multiply_by_adjacency(np.ones(len(lengths)))
    inverse_degrees = np.divide(1, degrees, out=np.zeros(len(lengths)), where=degrees > 1e-9)
    scores = np.ones(len(lengths))
    for _ in range(_ITERATION_COUNT):
        scores = 1 - _DAMPING_FACTOR + _DAMPING_FACTOR * multiply_by_adjacency(scores * inverse_degrees)
    return scores
