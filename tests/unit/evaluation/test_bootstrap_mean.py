"""The bootstrap interval of a mean."""

import numpy as np
import pytest

from semlbd.evaluation.metrics import bootstrap_mean


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "expected"),
    [([], np.nan), ([np.nan], np.nan), ([0.25], 0.25), ([np.nan, 0.25], 0.25), ([0, 0, 0], 0), ([0.1] * 50, 0.1)],
)
def test_degenerate_sample_gives_point_interval(values, expected):
    assert bootstrap_mean(np.array(values, float), 0) == pytest.approx([expected] * 3, nan_ok=True)


def test_interval_is_seeded_and_close_to_normal_approximation():
    values = np.random.default_rng(0).normal(size=400)
    margin = 1.96 * values.std() / np.sqrt(len(values))
    mean = values.mean()
    assert bootstrap_mean(values, 1) == pytest.approx([mean, mean - margin, mean + margin], abs=0.01)
    assert bootstrap_mean(values, 1) == bootstrap_mean(values, 1)
    assert bootstrap_mean(values, 1) != bootstrap_mean(values, 2)
