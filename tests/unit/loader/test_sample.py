"""The generator of synthetic corpora."""

import pandas as pd
import pytest

from semlbd.api import InputError, write_sample
from support.corpus import Corpus


def test_seed_determines_rows(tmp_path):
    for name, seed in [("a.csv", 1), ("b.csv", 1), ("c.csv", 2)]:
        write_sample(tmp_path / name, 500, seed)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert (tmp_path / "a.csv").read_bytes() != (tmp_path / "c.csv").read_bytes()


@pytest.mark.parametrize(("name", "row_count"), [("s.csv", 1), ("s.csv.gz", 77), ("s.parquet", 3_000)])
def test_sample_of_any_size_loads_without_rejected_rows(tmp_path, name, row_count):
    write_sample(tmp_path / name, row_count)
    counts = Corpus(tmp_path / "w").load(tmp_path / name).counts
    assert (counts.read, counts.rejected) == (row_count, 0)


def test_sample_has_semmeddb_distribution_and_is_labelled_synthetic(tmp_path):
    write_sample(tmp_path / "s.parquet", 700_000)
    rows = pd.read_parquet(tmp_path / "s.parquet")
    mention_counts = rows.groupby(["subject", "predicate", "object"]).size()
    assert (mention_counts.median(), mention_counts.quantile(0.75)) == (1, 2)
    assert mention_counts.mean() == pytest.approx(5, abs=0.7)
    assert rows.groupby("paper").size().mean() == pytest.approx(5.4, abs=0.3)
    assert (rows["subject_generic"] | rows["object_generic"]).mean() == pytest.approx(0.29, abs=0.03)
    assert (rows["predicate"] == "PROCESS_OF").mean() == pytest.approx(0.206, abs=0.03)
    assert rows["subject_name"].str.startswith("Synthetic").all()
    assert rows["sentence"].str.startswith("Made-up").all()


def test_existing_output_file_is_not_overwritten(tmp_path):
    (tmp_path / "existing.csv").write_text("user content")
    with pytest.raises(InputError, match="exists already"):
        write_sample(tmp_path / "existing.csv")
    assert (tmp_path / "existing.csv").read_text() == "user content"
