"""Logistic regression, and its use on the same inputs as the boosted trees.

On a few thousand examples, a strongly regularized sum of many weak features complements trees, which use few at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from .base import FOLD_COUNT, Examples, FloatArray

_L2_PENALTY = 400
# The lower bound keeps a rare 0/1 column from being amplified.
_MIN_SCALE = 0.2
_MAX_DEVIATIONS = 3


@dataclass(frozen=True)
class LinearModel:
    """A linear model of numeric columns, followed by columns of category codes. The attributes are stored as JSON.

    Attributes:
        numeric_terms: For each numeric column, its mean, the greatest deviation from it that counts, and its weight.
        category_weights: For each categorical column, the weight of each code.
        offset: The intercept.
    """

    numeric_terms: list[list[float]]
    category_weights: list[list[float]]
    offset: float

    @classmethod
    def fit(cls, inputs: np.ndarray, category_counts: list[int], examples: Examples) -> tuple[Self, FloatArray]:
        """Return the model fitted on all `examples`, and each example's out-of-fold log odds.

        Args:
            inputs: Shape (examples, columns), with NaN for a missing value or an unknown category.
            category_counts: The number of codes of each of the last columns.
            examples: The labels and the folds.
        """
        numeric_count = inputs.shape[1] - len(category_counts)
        numbers = inputs[:, :numeric_count]
        means = np.nanmean(numbers, axis=0, dtype=np.float64)
        scales = np.maximum(np.nanstd(numbers, axis=0, dtype=np.float64), _MIN_SCALE)
        blocks = [np.nan_to_num((numbers - means) / scales, copy=False).clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)]
        for codes, count in zip(inputs.T[numeric_count:], category_counts, strict=True):
            blocks.append((codes[:, None] == np.arange(count)) / (2 * _MIN_SCALE))
        weights, offset, held_out_logits = cross_validate_regression(np.hstack(blocks), examples, _L2_PENALTY)
        numeric_weights, *category_weights = np.split(weights, np.cumsum([block.shape[1] for block in blocks[:-1]]))
        model = cls(
            numeric_terms=np.column_stack([means, _MAX_DEVIATIONS * scales, numeric_weights / scales]).tolist(),
            category_weights=[(values / (2 * _MIN_SCALE)).tolist() for values in category_weights],
            offset=float(offset[0]),
        )
        return model, held_out_logits

    def iterate_terms(self, inputs: np.ndarray) -> Iterator[FloatArray]:
        """Yield the contribution of each column of `inputs` to the log odds of each row. A missing value adds 0."""
        for values, (mean, max_deviation, weight) in zip(inputs.T, self.numeric_terms, strict=False):
            deviations = np.subtract(values, mean, dtype=np.float64)
            deviations[np.isnan(values)] = 0
            deviations.clip(-max_deviation, max_deviation, out=deviations)
            deviations *= weight
            yield deviations
        for codes, weights in zip(inputs.T[len(self.numeric_terms) :], self.category_weights, strict=True):
            yield np.array([*weights, 0])[np.nan_to_num(codes, nan=-1).astype(int)]

    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the uncalibrated log odds for each row of `inputs`."""
        logits = np.full(len(inputs), self.offset)
        for term in self.iterate_terms(inputs):
            logits += term
        return logits


def cross_validate_regression(
    features: np.ndarray | sparse.csr_array, examples: Examples, l2_penalty: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Fit logistic regression with `l2_penalty` to `features`, which have a row for each of `examples`.

    Returns:
        The weights and the intercept, of shape (1,), from all examples; and each example's out-of-fold log odds.
    """

    def fit_regression(mask: np.ndarray) -> tuple[FloatArray, FloatArray]:
        regression: Any = LogisticRegression(alpha=l2_penalty, solver="newton-cg", tol=1e-6)
        regression.fit(features[mask], examples.labels[mask])
        return regression.coef_[0], np.asarray(regression.intercept_)

    held_out_logits = np.zeros(len(examples.labels))
    # With one BLAS thread, the weights do not depend on the number of cores.
    with threadpool_limits(1):
        for fold in range(FOLD_COUNT):
            validation_mask = examples.folds == fold
            weights, offset = fit_regression(~validation_mask)
            held_out_logits[validation_mask] = features[validation_mask] @ weights + offset
        return *fit_regression(np.ones(len(held_out_logits), bool)), held_out_logits
