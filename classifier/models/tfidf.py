"""Logistic regression on TF-IDF features of a statement's sentences, its concepts' contexts, and its triple."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.preprocessing import normalize

from ..features.occurrences import concatenate_texts
from ..kernels import terms
from .base import Examples, FloatArray
from .linear import cross_validate_regression

_TEXT_COLUMNS = ("sentence_words", "gap_words", "near_words", "neighbour_words", "opening_words")
# Each field's terms are hashed into this many columns, so there is no vocabulary to store.
_HASH_BUCKET_COUNT = 2**20
# Cross-validation favours the weakest penalty on a few thousand examples, and the strongest on tens of thousands.
_L2_PENALTY_RANGE = (0.05, 0.5)
_L2_PENALTY_PER_EXAMPLE = 1 / 56_000


@dataclass(frozen=True)
class TfidfModel:
    """A linear model of hashed terms. The attribute names are the keys of its safetensors file.

    Attributes:
        columns: The sorted indices of the hash buckets that occur in at least two training examples.
        idf: The inverse document frequency of each of `columns`.
        weights: The coefficient of each of `columns`.
        offset: The intercept, of shape (1,).
    """

    columns: np.ndarray
    idf: FloatArray
    weights: FloatArray
    offset: FloatArray

    @classmethod
    def fit(cls, examples: Examples) -> tuple[Self, FloatArray]:
        """Return the model fitted on all `examples`, and each example's out-of-fold log odds."""
        labels = examples.labels
        all_buckets = np.arange(_HASH_BUCKET_COUNT, dtype=np.int32)
        blocks = [terms.count_hashed_terms(field, all_buckets) for field in _iterate_fields(examples.rows)]
        document_frequencies = np.concatenate([np.bincount(block.indices, None, len(all_buckets)) for block in blocks])
        columns = np.flatnonzero(document_frequencies > 1)
        idf = 1 + np.log(len(labels) / document_frequencies[columns])
        weighted_blocks = [
            _compute_tfidf(block[:, columns[span] % _HASH_BUCKET_COUNT], idf[span])
            for block, span in zip(blocks, _find_field_spans(columns), strict=True)
        ]
        features = sparse.csr_array(sparse.hstack(weighted_blocks, format="csr")).sorted_indices()
        l2_penalty = float(np.clip(_L2_PENALTY_PER_EXAMPLE * len(labels), *_L2_PENALTY_RANGE))
        weights, offset, held_out_logits = cross_validate_regression(features, examples, l2_penalty)
        return cls(columns, idf, weights, offset), held_out_logits

    def predict_logits(self, rows: pa.Table) -> FloatArray:
        """Return the uncalibrated log odds for each of `rows`, which hold extracted features."""
        logits = np.full(len(rows), self.offset)
        for field, (span, bucket_columns) in zip(_iterate_fields(rows), self._fields, strict=True):
            logits += (
                _compute_tfidf(terms.count_hashed_terms(field, bucket_columns), self.idf[span]) @ self.weights[span]
            )
        return logits

    @cached_property
    def _fields(self) -> list[tuple[slice, np.ndarray]]:
        """For each field, its span of `columns`, and each hash bucket's index in that span, or -1."""
        fields = []
        for span in _find_field_spans(self.columns):
            bucket_columns = np.full(_HASH_BUCKET_COUNT, -1, np.int32)
            bucket_columns[self.columns[span] % _HASH_BUCKET_COUNT] = np.arange(span.stop - span.start)
            fields.append((span, bucket_columns))
        return fields

    def save(self, path: Path) -> None:
        """Write the model to the safetensors file `path`."""
        save_file(asdict(self), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the model from the safetensors file `path`."""
        return cls(**load_file(path))


@cache
def _classify_characters() -> np.ndarray:
    r"""Return the character classes that give the tokens of the regular expression `\w+|[^\w\s]`."""
    characters = terms.list_characters()
    is_word = np.strings.isalnum(characters) | (characters == "_")
    return np.select([is_word, np.strings.isspace(characters)], [terms.WORD, terms.SEPARATOR], terms.SYMBOL).astype(
        "u1"
    )


def _iterate_fields(rows: pa.Table) -> Iterator[terms.Terms]:
    """Yield the unigrams and bigrams of each text field of `rows`, and last the terms of the triple."""
    for name in _TEXT_COLUMNS:
        yield terms.extract_terms(pc.utf8_lower(rows[name].combine_chunks()), _classify_characters(), bigrams=True)
    subjects, predicates, objects, types = (
        rows[name].cast(pa.large_string()).combine_chunks() for name in ("subject", "predicate", "object", "types")
    )
    predicates = concatenate_texts("\0", predicates)
    pairs = concatenate_texts(subjects, "\0", objects)
    yield terms.collect_terms([subjects, objects, predicates, pairs, concatenate_texts(predicates, "\0", types)])


def _find_field_spans(columns: np.ndarray) -> list[slice]:
    """Return the slice of the sorted `columns` that belongs to each field of `_iterate_fields`."""
    bounds = np.searchsorted(columns, _HASH_BUCKET_COUNT * np.arange(len(_TEXT_COLUMNS) + 2))
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def _compute_tfidf(term_counts: sparse.csr_array, idf: FloatArray) -> sparse.csr_array:
    """Replace one field's `term_counts` with sublinear term frequencies times `idf`, L2-normalized, and return them."""
    is_repeated = term_counts.data > 1
    term_counts.data[is_repeated] = 1 + np.log(term_counts.data[is_repeated])
    term_counts.data *= idf[term_counts.indices]
    if term_counts.shape[1]:
        normalize(term_counts, copy=False)
    return term_counts
