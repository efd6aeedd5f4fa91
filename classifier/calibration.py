"""Calibration of raw model outputs to probabilities, and selection of the decision threshold."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from .models.base import FloatArray


def fit_calibration(outputs: FloatArray, labels: NDArray[np.bool_]) -> tuple[FloatArray, float]:
    """Fit a linear map from model outputs to log odds (Platt 1999).

    Args:
        outputs: Out-of-fold outputs, of shape (examples, models).
        labels: Whether each example is important.

    Returns:
        Non-negative `weights`, of shape (models,), and an `offset`. `outputs @ weights + offset` are log odds.
    """
    # Platt's smoothed targets keep the weights finite when the classes are separable.
    positive_target = (labels.sum() + 1) / (labels.sum() + 2)
    negative_target = 1 / ((~labels).sum() + 2)
    targets = np.where(labels, positive_target, negative_target)
    design_matrix = np.column_stack([outputs, np.ones(len(labels))])

    def compute_loss_and_gradient(weights: FloatArray) -> tuple[float, FloatArray]:
        logits = design_matrix @ weights
        loss = np.mean(np.logaddexp(0, logits) - targets * logits)
        gradient = (expit(logits) - targets) @ design_matrix / len(labels)
        return loss, gradient

    bounds = [(0, None)] * outputs.shape[1] + [(None, None)]
    solution = minimize(compute_loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-12).x
    return solution[:-1], float(solution[-1])


def round_to_percent(probabilities: FloatArray) -> NDArray[np.int8]:
    """Return `probabilities` as integer percentages, the form in which scores are stored and thresholded."""
    return np.rint(100 * probabilities).astype(np.int8)


def find_best_threshold(scores: NDArray[np.int8], labels: NDArray[np.bool_]) -> int:
    """Return the threshold, from 1 to 100, at which the percentages `scores` predict `labels` with the highest F0.5.

    F0.5 weights precision twice as much as recall, because the flags filter a list that has far too many candidates.
    """
    flagged_counts = _count_scores_at_least(scores)
    true_positive_counts = _count_scores_at_least(scores[labels])
    f_scores = (true_positive_counts / (flagged_counts + 0.25 * labels.sum()))[1:]
    # If several thresholds tie, as in a gap between the classes, select the median one.
    best_indices = np.flatnonzero(f_scores == f_scores.max())
    return 1 + int(best_indices[len(best_indices) // 2])


def _count_scores_at_least(scores: NDArray[np.int8]) -> NDArray[np.int64]:
    """Return, for each threshold from 0 to 100, the number of `scores` that reach it."""
    return np.bincount(scores, minlength=101)[::-1].cumsum()[::-1]
