"""Any sequence of loads and unloads yields the same corpus as a single load of the remaining files."""

import tempfile
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semlbd.corpus import revision_builder
from support.corpus import Corpus, toggle_files
from support.random_data import write_overlapping_files


@settings(max_examples=8)
@given(st.integers(0, 1000), st.lists(st.integers(0, 4), min_size=3, max_size=7), st.sampled_from([0.3, 10]))
def test_incremental_loads_and_unloads_equal_single_load(seed, steps, max_incremental_fraction):
    with tempfile.TemporaryDirectory() as directory, pytest.MonkeyPatch.context() as patch:
        patch.setattr(revision_builder, "_MAX_INCREMENTAL_FRACTION", max_incremental_fraction)
        patch.setattr(revision_builder, "MENTION_BATCH_SIZE", 25)
        incremental_corpus = Corpus(Path(directory, "incremental"))
        files = write_overlapping_files(directory, Random(seed))
        loaded_paths = toggle_files(incremental_corpus, files, steps)
        if not loaded_paths:
            assert incremental_corpus.read_tables() == [[]] * 4
            return
        expected_corpus = Corpus(Path(directory, "expected")).load(*loaded_paths)
        assert incremental_corpus.read_tables() == expected_corpus.read_tables()
        assert incremental_corpus.counts == expected_corpus.counts
        expected_fingerprint = expected_corpus.directory.read_manifest().fingerprint
        assert incremental_corpus.directory.read_manifest().fingerprint == expected_fingerprint
