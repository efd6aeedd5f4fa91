"""The probability of a hit: logistic regression on the features' logarithms, plus boosted trees for its residuals.

A corpus grows, so counts at prediction time exceed those seen in training. Trees are constant beyond their training
range, whereas the linear part extrapolates. The first feature, the score of `hybrid`, is exempt from the penalty, so
the fewer hits there are to learn from, the closer the model stays to that ranker.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy import lightgbm
lazy from sklearn.linear_model import LogisticRegression
lazy from threadpoolctl import threadpool_limits

from ...kernels.parallel import get_thread_count

NEGATIVE_SAMPLING_FACTOR = 5
"""Most candidates are not hits, and training uses only one in this many of those."""

_L2_PENALTY = 200
# A column that is multiplied by this factor is in effect exempt from the penalty.
_UNPENALIZED_SCALE = 100
_TREE_COUNT = 200
_EXAMPLES_PER_THREAD = 100_000
_LIGHTGBM_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 16,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.3,
    "lambda_l2": 50,
    # Random thresholds overfit less on a corpus with few hits.
    "extra_trees": True,
    "max_bin": 63,
    # With these two, the model does not depend on the number of threads.
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbosity": -1,
}


@dataclass(frozen=True)
class RankingModel:
    """A trained model. Its methods take `features` of shape (candidates, features), with no negative value.

    Attributes:
        scales: The 10th percentile of each feature's positive values, by which it is divided before the logarithm.
        means: The mean of each transformed feature.
        weights: The linear coefficient of each transformed feature.
        intercept: The intercept of the linear part.
        trees: The boosted trees, whose output is added to the linear part's log-odds.
    """

    scales: np.ndarray
    means: np.ndarray
    weights: np.ndarray
    intercept: float
    trees: lightgbm.Booster

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, slice_indices: np.ndarray) -> Self:
        """Return the model fitted to `features` and the boolean `labels`, which must include both classes.

        Each time slice in `slice_indices` has an intercept of its own, since an earlier one has longer to gain hits.
        The model keeps the mean of those intercepts over the examples.
        """
        scales = np.array(
            [np.percentile(column[column > 0], 10) if column.any() else 1 for column in features.T], float
        )
        log_features = np.log1p(features / scales)
        means = log_features.mean(axis=0)
        deviations = log_features.std(axis=0) + 1e-6
        deviations[0] /= _UNPENALIZED_SCALE
        log_features -= means
        log_features /= deviations
        slice_columns = slice_indices[:, None] == np.unique(slice_indices)[1:]
        predictors = np.hstack([log_features, (slice_columns - slice_columns.mean(axis=0)) * _UNPENALIZED_SCALE])
        del log_features
        # The lazy import is resolved first, because the thread limit applies only to libraries that are loaded.
        regression: Any = LogisticRegression(alpha=_L2_PENALTY, solver="newton-cholesky")
        with threadpool_limits(1):
            regression.fit(predictors, labels)
            linear_log_odds = regression.decision_function(predictors)
        thread_count = min(get_thread_count(), len(labels) // _EXAMPLES_PER_THREAD + 1)
        parameters = _LIGHTGBM_PARAMETERS | {"num_threads": thread_count}
        dataset = lightgbm.Dataset(features, labels, init_score=linear_log_odds, params=parameters)
        trees = lightgbm.train(parameters, dataset, _TREE_COUNT)
        weights = regression.coef_[0, : len(means)] / deviations
        return cls(scales, means, weights, float(regression.intercept_[0]), trees)

    def transform_features(self, features: np.ndarray) -> np.ndarray:
        """Return ln(1 + `features` / scales), the input of the linear part."""
        return np.log1p(features / self.scales)

    def predict_log_odds(self, features: np.ndarray) -> np.ndarray:
        """Return the log-odds of a hit for each row of `features`, without the correction for negative sampling."""
        tree_log_odds = np.asarray(self.trees.predict(features, raw_score=True, num_threads=1))
        linear_terms = (self.transform_features(features) - self.means) * self.weights
        return self.intercept + linear_terms.sum(axis=1) + tree_log_odds

    def predict_probabilities(self, features: np.ndarray) -> np.ndarray:
        """Return the probability of a hit for each row of `features`, corrected for negative sampling."""
        return 1 / (1 + NEGATIVE_SAMPLING_FACTOR * np.exp(-np.maximum(self.predict_log_odds(features), -100)))

    def to_json(self) -> list[Any]:
        """Return the stored form: a list of the attributes, in order."""
        return [
            self.scales.tolist(),
            self.means.tolist(),
            self.weights.tolist(),
            self.intercept,
            self.trees.model_to_string(),
        ]

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        """Return the model whose `to_json` gave `values`."""
        scales, means, weights, intercept, trees = values
        return cls(np.array(scales), np.array(means), np.array(weights), intercept, lightgbm.Booster(model_str=trees))
