"""Classification metrics with bootstrap confidence intervals."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .models.base import FloatArray

_RESAMPLE_COUNT = 500
_CALIBRATION_BIN_COUNT = 10


def compute_metric_table(
    labels: NDArray[np.bool_], probabilities: FloatArray, predictions: NDArray[np.bool_], paper_indices: np.ndarray
) -> pd.DataFrame:
    """Compute each metric with its 95% bootstrap interval and its baseline.

    The statements of a paper are correlated, so the bootstrap resamples whole papers.

    Args:
        labels: Whether each example is important.
        probabilities: The predicted probability of each example.
        predictions: Whether each example is flagged.
        paper_indices: The zero-based index of each example's paper.

    Returns:
        A table indexed by metric, with the columns `value`, `low`, `high` and `majority_class`.
    """
    ranks = np.unique(probabilities, return_inverse=True)[1]
    unit_weights = np.ones(len(labels))
    paper_count = paper_indices.max() + 1
    resample_weights = (
        np.bincount(generator.integers(paper_count, size=paper_count), minlength=paper_count)[paper_indices]
        for generator in np.random.default_rng(0).spawn(_RESAMPLE_COUNT)
    )
    resampled_metrics = pd.DataFrame(
        compute_weighted_metrics(labels, ranks, predictions, weights) for weights in resample_weights
    )
    majority_predictions = np.full(len(labels), labels.mean() > 0.5)
    return pd.DataFrame(
        {
            "value": compute_weighted_metrics(labels, ranks, predictions, unit_weights),
            "low": resampled_metrics.quantile(0.025),
            "high": resampled_metrics.quantile(0.975),
            "majority_class": compute_weighted_metrics(
                labels, np.zeros_like(ranks), majority_predictions, unit_weights
            ),
        }
    ).rename_axis("metric")


def compute_weighted_metrics(
    labels: np.ndarray, ranks: np.ndarray, predictions: np.ndarray, weights: np.ndarray
) -> dict[str, float]:
    """Compute the metrics of weighted examples, without the sort that scikit-learn would repeat for each resample.

    Args:
        labels: Whether each example is important.
        ranks: Non-negative integers that order the examples by score. Ties are equal.
        predictions: Whether each example is flagged.
        weights: The weight of each example.

    Returns:
        Each metric by name, or an empty dictionary if a class has no weight.
    """
    confusion_matrix = np.bincount(2 * labels + predictions, weights, minlength=4)
    true_negatives, false_positives, false_negatives, true_positives = confusion_matrix
    negatives = true_negatives + false_positives
    positives = false_negatives + true_positives
    if not (negatives and positives):
        return {}
    negatives_by_rank = np.bincount(ranks, weights * ~labels)
    positives_by_rank = np.bincount(ranks, weights * labels)
    concordant_pairs = (positives_by_rank * (negatives_by_rank.cumsum() - negatives_by_rank / 2)).sum()
    return {
        "auroc": float(concordant_pairs / (positives * negatives)),
        "accuracy": (true_negatives + true_positives) / (negatives + positives),
        "balanced_accuracy": (true_negatives / negatives + true_positives / positives) / 2,
        "f1": 2 * true_positives / (positives + true_positives + false_positives),
        "precision": true_positives / max(true_positives + false_positives, 1),
        "recall": true_positives / positives,
    }


def compute_calibration_error(labels: NDArray[np.bool_], probabilities: FloatArray) -> float:
    """Return the expected calibration error of `probabilities` for `labels`, over ten bins of equal width."""
    bin_indices = np.minimum(_CALIBRATION_BIN_COUNT * probabilities, _CALIBRATION_BIN_COUNT - 1).astype(int)
    return float(np.abs(np.bincount(bin_indices, probabilities - labels)).sum() / len(labels))
