"""The model `best`: two boosted tree models, a linear model and a TF-IDF model, weighted by cross-validation."""

import json
import logging
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.progress import report_progress
from ..calibration import fit_calibration
from ..kernels.trees import Forest, build_forest, predict_raw_scores
from .base import FOLD_COUNT, Examples, FitResult, FloatArray, Predictor, find_most_frequent
from .linear import LinearModel
from .tfidf import TfidfModel

log = logging.getLogger(__name__)

# Random splits do better on small training sets, and optimized splits on large ones.
_BOOSTER_PARAMETERS = {
    "chosen_splits": {"learning_rate": 0.05, "num_leaves": 15},
    "random_splits": {"learning_rate": 0.05, "num_leaves": 16, "extra_trees": True},
}
_COMMON_PARAMETERS = {"objective": "binary", "lambda_l2": 30, "max_bin": 63, "verbose": -1}
_DETERMINISTIC_PARAMETERS = {"deterministic": True, "force_col_wise": True}
# Each tree draws this many features, or this fraction of them if that is fewer.
_MAX_TREE_FEATURE_COUNT = 30
_MAX_TREE_FEATURE_FRACTION = 0.3
_MAX_TREE_COUNT = 600
_EARLY_STOPPING_ROUNDS = 50
_MAX_CATEGORY_COUNT = 62
_METADATA_FILE_NAME = "blend.json"
_TFIDF_FILE_NAME = "wording.safetensors"


@dataclass(frozen=True)
class EnsemblePredictor(Predictor):
    """A weighted sum of the log odds of boosted trees, of a linear model of their inputs, and of a TF-IDF model.

    The inputs are the numeric columns, the category codes, and last `wording`, the TF-IDF model's log odds.

    Attributes:
        numeric_columns: The names of the numeric features.
        categories: The known values of each categorical feature. A value's code is its index.
        boosters: The weight and the model of each booster.
        tfidf_model: The model of the text features.
        tfidf_weight: The weight of `tfidf_model`.
        offset: The intercept.
        linear_models: The weight and the linear model, if it has any weight.
    """

    numeric_columns: list[str]
    categories: dict[str, list[str]]
    boosters: list[tuple[float, lightgbm.Booster]]
    tfidf_model: TfidfModel
    tfidf_weight: float
    offset: float
    linear_models: list[tuple[float, LinearModel]]

    @cached_property
    def _forests(self) -> list[tuple[float, Forest]]:
        return [(weight, build_forest(booster)) for weight, booster in self.boosters]

    def build_inputs(self, rows: pa.Table) -> pd.DataFrame:
        """Return the trees' inputs for `rows`, followed by the column `wording`."""
        tree_inputs = _build_tree_inputs(rows, self.numeric_columns, self.categories)
        return tree_inputs.assign(wording=self.tfidf_model.predict_logits(rows))

    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the calibrated log odds for each row of `inputs`."""
        tree_inputs = inputs[:, :-1].astype(np.float32, order="F")
        tree_logits = sum(weight * predict_raw_scores(forest, tree_inputs) for weight, forest in self._forests)
        linear_logits = sum(weight * model.predict_logits(tree_inputs) for weight, model in self.linear_models)
        return tree_logits + linear_logits + self.tfidf_weight * inputs[:, -1] + self.offset

    def compute_shap_values(self, inputs: np.ndarray, background: np.ndarray) -> FloatArray:
        """Return the exact SHAP values of `inputs`. `background` provides the means of the linear terms."""
        shap_values = np.zeros(inputs.shape)
        for weight, booster in self.boosters:
            # The last column of TreeSHAP's output is the booster's expected value.
            shap_values[:, :-1] += weight * _run_booster(booster, inputs[:, :-1], pred_contrib=True)[:, :-1]
        for weight, model in self.linear_models:
            terms, background_terms = (
                np.column_stack([*model.iterate_terms(rows[:, :-1])]) for rows in (inputs, background)
            )
            shap_values[:, :-1] += weight * (terms - background_terms.mean(axis=0))
        shap_values[:, -1] = self.tfidf_weight * (inputs[:, -1] - background[:, -1].mean())
        return shap_values

    def save(self, directory: Path) -> None:
        """Write the boosters and weights as JSON, and the TF-IDF model as safetensors, to `directory`."""
        metadata = {
            "numbers": self.numeric_columns,
            "categories": self.categories,
            "wording_weight": self.tfidf_weight,
            "offset": self.offset,
            "forests": [(weight, booster.model_to_string()) for weight, booster in self.boosters],
            "linear_models": [(weight, asdict(model)) for weight, model in self.linear_models],
        }
        (directory / _METADATA_FILE_NAME).write_text(json.dumps(metadata))
        self.tfidf_model.save(directory / _TFIDF_FILE_NAME)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the model that `save` wrote to `directory`."""
        metadata = json.loads((directory / _METADATA_FILE_NAME).read_text())
        return cls(
            numeric_columns=metadata["numbers"],
            categories=metadata["categories"],
            boosters=[(weight, lightgbm.Booster(model_str=text)) for weight, text in metadata["forests"]],
            tfidf_model=TfidfModel.load(directory / _TFIDF_FILE_NAME),
            tfidf_weight=metadata["wording_weight"],
            offset=metadata["offset"],
            linear_models=[(weight, LinearModel(**fields)) for weight, fields in metadata.get("linear_models", [])],
        )


def fit_ensemble(examples: Examples, seed: int) -> FitResult:
    """Cross-validate each component on `examples`, fit their weights, and refit on all examples with `seed`."""
    rows = examples.rows
    labels = examples.labels
    numeric_columns = _select_numeric_columns(rows)
    categories = {name: find_most_frequent(rows[name], _MAX_CATEGORY_COUNT) for name in ("predicate", "types")}
    inputs = _build_tree_inputs(rows, numeric_columns, categories).to_numpy()
    run_parameters = {
        "seed": seed % 2**31,
        "min_data_in_leaf": min(30, 1 + len(labels) // 30),
        "feature_fraction": min(_MAX_TREE_FEATURE_FRACTION, _MAX_TREE_FEATURE_COUNT / inputs.shape[1]),
    }
    base_parameters = _COMMON_PARAMETERS | _DETERMINISTIC_PARAMETERS | run_parameters
    first_category = len(numeric_columns)
    dataset = lightgbm.Dataset(
        inputs, labels, categorical_feature=[first_category, first_category + 1], params=base_parameters
    )
    splits = [
        (np.flatnonzero(examples.folds != fold), np.flatnonzero(examples.folds == fold)) for fold in range(FOLD_COUNT)
    ]

    # A column per booster, then one for the linear model and one for the TF-IDF model.
    held_out_outputs = np.zeros((len(labels), len(_BOOSTER_PARAMETERS) + 2))
    tree_counts = {}
    for column, (name, parameters) in enumerate(_BOOSTER_PARAMETERS.items()):
        report_progress(log, "Validating boosted trees", column, len(_BOOSTER_PARAMETERS), "models")
        early_stopping = lightgbm.early_stopping(_EARLY_STOPPING_ROUNDS, verbose=False, min_delta=1e-4)
        cv_result: Any = lightgbm.cv(
            base_parameters | parameters,
            dataset,
            _MAX_TREE_COUNT,
            splits,
            callbacks=[early_stopping],
            return_cvbooster=True,
        )
        tree_counts[name] = len(cv_result["valid binary_logloss-mean"])
        for booster, (_, validation_indices) in zip(cv_result["cvbooster"].boosters, splits, strict=True):
            held_out_outputs[validation_indices, column] = _run_booster(
                booster, inputs[validation_indices], raw_score=True, num_iteration=tree_counts[name]
            )
    report_progress(log, "Validating the linear models")
    linear_model, held_out_outputs[:, -2] = LinearModel.fit(inputs, list(map(len, categories.values())), examples)
    tfidf_model, held_out_outputs[:, -1] = TfidfModel.fit(examples)

    weights, offset = fit_calibration(held_out_outputs, labels)
    report_progress(log, "Training on all examples")
    boosters = [
        (float(weight), lightgbm.train(base_parameters | parameters, dataset, tree_counts[name]))
        for weight, (name, parameters) in zip(weights[:-2], _BOOSTER_PARAMETERS.items(), strict=True)
        if weight
    ]
    weights_by_name = dict(zip([*_BOOSTER_PARAMETERS, "linear", "wording"], weights.round(3).tolist(), strict=True))
    linear_models = [(float(weights[-2]), linear_model)] if weights[-2] else []
    predictor = EnsemblePredictor(
        numeric_columns, categories, boosters, tfidf_model, float(weights[-1]), offset, linear_models
    )
    return FitResult(predictor, held_out_outputs @ weights + offset, {"trees": tree_counts, "weights": weights_by_name})


def _select_numeric_columns(rows: pa.Table) -> list[str]:
    """Return the names of the numeric feature columns that are not constant in `rows`."""
    return [
        field.name
        for field in rows.schema
        if (pa.types.is_integer(field.type) or pa.types.is_floating(field.type))
        and pc.count_distinct(rows[field.name], mode="all").as_py() > 1
    ]


def _build_tree_inputs(rows: pa.Table, numeric_columns: list[str], categories: dict[str, list[str]]) -> pd.DataFrame:
    # The last bits of a mean depend on the order in which threads sum it, so round. Adding 0.0 normalizes -0.0.
    columns = {name: np.asarray(rows[name].cast(pa.float64())).round(6) + 0.0 for name in numeric_columns}
    for name, values in categories.items():
        columns[name] = np.asarray(pc.index_in(rows[name], pa.array(values, pa.string())).cast(pa.float64()))
    return pd.DataFrame(columns, dtype=np.float32)


def _run_booster(booster: lightgbm.Booster, inputs: np.ndarray, **options: Any) -> FloatArray:
    return np.asarray(booster.predict(inputs, **options))
