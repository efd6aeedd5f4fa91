"""The interface and the data types that the three kinds of model share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..config import ModelKind
from ..neural_extra import require_libraries

FOLD_COUNT = 5
FloatArray = NDArray[np.float64]

# The module and the class name of each kind of predictor.
_PREDICTOR_CLASSES = {
    "best": (".ensemble", "EnsemblePredictor"),
    "features": (".mlp_set", "MlpSet"),
    "bert": (".bert.classifier", "BertPredictor"),
}
_MAX_BACKGROUND_ROW_COUNT = 25


@dataclass(frozen=True)
class Examples:
    """A training set.

    Attributes:
        rows: The extracted features, with a row per statement.
        labels: Whether each statement is important.
        folds: Each statement's cross-validation fold, from 0 to `FOLD_COUNT` - 1. All statements of a paper are in one
            fold, and each fold has both classes.
    """

    rows: pa.Table
    labels: NDArray[np.bool_]
    folds: NDArray[np.int64]


class Predictor(ABC):
    """A fitted model that maps extracted features to calibrated log odds."""

    @abstractmethod
    def build_inputs(self, rows: pa.Table) -> pd.DataFrame:
        """Encode the extracted features in `rows` as numbers, with a named column per model input."""

    @abstractmethod
    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the calibrated log odds of importance for each row of `inputs`, of shape (rows, features)."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Write the model's files to `directory`."""

    @classmethod
    @abstractmethod
    def load(cls, directory: Path) -> Self:
        """Read the model that `save` wrote to `directory`."""

    def compute_shap_values(self, inputs: np.ndarray, background: np.ndarray) -> FloatArray:
        """Compute SHAP values with the permutation explainer.

        Args:
            inputs: The rows to explain, of shape (rows, features).
            background: The rows that provide the values of masked features, with the same columns.

        Returns:
            SHAP values in log odds, with the shape of `inputs`.
        """
        from shap import PermutationExplainer
        from shap.maskers import Independent

        masker = Independent(background, max_samples=_MAX_BACKGROUND_ROW_COUNT)
        explainer = PermutationExplainer(self.predict_logits, masker, seed=0)
        explanation: Any = explainer(inputs, max_evals=max(20, 4 * inputs.shape[1] + 2), batch_size=1000, silent=True)
        return explanation.values.round(9)


@dataclass(frozen=True)
class FitResult:
    """A fitted model with its validation outputs.

    Attributes:
        predictor: The model.
        held_out_logits: For each example, the log odds from a fit that excluded its paper, or NaN if there was none.
        settings: The hyperparameters that were used, by model component.
    """

    predictor: Predictor
    held_out_logits: FloatArray
    settings: dict[str, dict[str, Any]]


def import_predictor_class(model_kind: ModelKind) -> type[Predictor]:
    """Import the class of `model_kind`. The import is deferred because torch and transformers take seconds to load.

    Raises:
        ClassifierError: The model's libraries are not installed.
    """
    require_libraries(model_kind)
    module_name, class_name = _PREDICTOR_CLASSES[model_kind]
    return getattr(import_module(module_name, __package__), class_name)


def find_most_frequent(column: pa.ChunkedArray, max_count: int) -> list[str]:
    """Return the `max_count` most frequent values of `column`, by descending frequency and then by value."""
    counts = pd.Series(column.to_pandas()).value_counts().sort_index()
    return counts.sort_values(ascending=False, kind="stable").index[:max_count].tolist()
