"""A read-only workspace, a full disk and an oversized number give the answer or a clear error."""

import errno
import resource

import numpy as np
import pytest

from semlbd.api import InputError, Question, Workspace, write_sample
from semlbd.corpus.io.atomic_write import find_entries, write_json
from semlbd.corpus.manifest import DIGEST_PATTERN
from semlbd.lbd.snapshot.model import Snapshot
from semlbd.lbd.snapshot.serialization import read_snapshot, write_snapshot

LEARNED_QUESTION = Question(ranker="learned")


@pytest.fixture
def sample_workspace(workspace, tmp_path, monkeypatch):
    """A synthetic workspace of 20,000 rows, with reduced training for the learned ranker."""
    monkeypatch.setattr("semlbd.lbd.rankers.learned.training._START_COUNT", 150)
    monkeypatch.setattr("semlbd.lbd.rankers.learned.model._TREE_COUNT", 10)
    write_sample(tmp_path / "rows.parquet", 20_000)
    workspace.load(tmp_path / "rows.parquet")
    return workspace


def test_learned_ranker_works_on_read_only_filesystem(sample_workspace, monkeypatch):
    def fail_to_write(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    start = sample_workspace.pairs(top=1)["a"][0]
    monkeypatch.setattr("semlbd.lbd.rankers.learned.ranker.write_json", fail_to_write)
    uncached_result = sample_workspace.discover(start, LEARNED_QUESTION)

    cache_directory = sample_workspace.path / "models" / "rankers"
    stale_file = cache_directory / f"{'0' * 24}-{'0' * 24}.json"
    user_file = cache_directory / "notes.json"
    stale_file.touch()
    user_file.touch()
    monkeypatch.setattr("semlbd.lbd.rankers.learned.ranker.write_json", write_json)
    assert len(uncached_result) == 20
    assert Workspace(sample_workspace.path).discover(start, LEARNED_QUESTION).equals(uncached_result)
    assert (stale_file.exists(), user_file.exists()) == (False, True)


def test_snapshot_write_error_names_directory_and_leaves_no_files(sample_workspace, tmp_path):
    snapshot = read_snapshot(*find_entries(sample_workspace.path / "snapshots", DIGEST_PATTERN))
    small_snapshot = Snapshot(**vars(snapshot) | {"concepts": snapshot.concepts[:1]})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (snapshot.triples.subject.nbytes // 2, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large") as exception_info:
            write_snapshot(small_snapshot, tmp_path / "snapshot")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert exception_info.value.filename == str(tmp_path / "snapshot")
    assert not list(tmp_path.glob("*snapshot"))


def test_oversized_k_counts_all_candidates(sample_workspace):
    per_start = sample_workspace.evaluate(2015, ranking=True, rankers="ltc", sample=50, k=10**20).per_start
    assert per_start["reachable"].sum() > 0
    assert np.allclose(per_start["hits"], per_start["reachable"])


def test_oversized_sample_is_rejected(tmp_path):
    with pytest.raises(InputError, match="`rows` to a value from 1 to 10,000,000,000"):
        write_sample(tmp_path / "rows.csv", 10**20)
