"""The classifier's kernels against the libraries whose results they must equal."""

import re

import lightgbm
import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer

from semlbd.classifier.kernels import strings, terms, trees
from semlbd.classifier.models import tfidf

TEXTS = st.text("ab_1 -.\n\t\u00a0\u00e9\u03b2\u2013\u4e2d\U0001d6fc", max_size=40)
ALL_BUCKETS = np.arange(2**10, dtype=np.int32)


@given(st.lists(TEXTS, min_size=1, max_size=5))
def test_term_counts_equal_those_of_scikit_learn(texts):
    options = {"n_features": len(ALL_BUCKETS), "alternate_sign": False}
    vectorizer = HashingVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", norm=None, **options)
    tokens = terms.extract_terms(pa.array(texts), tfidf._classify_characters(), bigrams=True)
    assert (terms.count_hashed_terms(tokens, ALL_BUCKETS) != vectorizer.transform(texts)).nnz == 0

    whole_terms = terms.collect_terms([pa.array(texts), pa.array(texts[::-1])])
    expected = FeatureHasher(input_type="string", **options).transform(zip(texts, texts[::-1], strict=True))
    assert (terms.count_hashed_terms(whole_terms, ALL_BUCKETS) != expected).nnz == 0


@given(st.one_of(TEXTS, st.text("ab -", max_size=40)), st.integers(0, 45), st.integers(0, 45))
def test_string_functions_equal_those_of_python(text, start, stop):
    texts = pa.array(["skipped", text, None])[1:]
    assert strings.slice_characters(texts, np.full(2, start), np.full(2, stop)).to_pylist() == [text[start:stop], None]
    first_tokens = re.match(r"(\s*(\w+|[^\w\s])){0,2}", text, re.ASCII)[0]
    assert strings.take_first_tokens(texts, 2).to_pylist() == [first_tokens, None]
    last_tokens = re.search(r"((\w+|[^\w\s])\s*){0,2}\Z", text, re.ASCII)[0]
    assert strings.take_last_tokens(texts, 2).to_pylist() == [last_tokens, None]
    pattern = text[start:stop]
    positions = strings.find_substrings(texts, pa.array([pattern, pattern]))
    np.testing.assert_equal(positions, [text.find(pattern), np.nan])


def test_forest_predicts_exactly_as_lightgbm():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3000, 4)).astype(np.float32)
    inputs[:, 3] = rng.integers(trees.MAX_CATEGORY_COUNT, size=len(inputs))
    labels = inputs[:, 0] + inputs[:, 1] * inputs[:, 2] + inputs[:, 3] % 3 + rng.normal(size=len(inputs)) > 1
    # The first feature is missing in training too, and the others only afterwards.
    inputs[labels & (rng.random(len(inputs)) < 0.2), 0] = np.nan
    parameters = {"objective": "binary", "num_leaves": trees.MAX_LEAF_COUNT, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(inputs, labels, categorical_feature=[3]), 20)
    inputs[rng.random(inputs.shape) < 0.1] = np.nan
    scores = trees.predict_raw_scores(trees.build_forest(booster), inputs)
    np.testing.assert_array_equal(scores, booster.predict(inputs, raw_score=True))
