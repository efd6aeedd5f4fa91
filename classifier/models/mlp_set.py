"""The model `features`: a network per feature set. A statement is scored with the largest set available for it."""

import json
import re
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import torch
from safetensors.torch import load_file, save_file

from ..calibration import fit_calibration
from ..config import Settings
from ..features.statement import SECTION_COLUMNS
from . import mlp
from .base import FOLD_COUNT, Examples, FitResult, FloatArray, Predictor, find_most_frequent
from .mlp import Layers, Trial

# The first value of each hyperparameter is the best in Preiss (2023), and the default. The search tries them all.
_SEARCH_GRID: dict[str, tuple[Any, ...]] = {
    "depth": (4, 3, 2),
    "epochs": (200,),
    "dropout": (0.0, 0.2),
    "class_weight": (1, 2),
    "under_sampling": (1, 0),
}
_COUNT_COLUMNS = ["mentions", "paper_mentions", "subject_papers", "object_papers"]
# The first input columns, whose values may be missing.
_OPTIONAL_COLUMNS = ["textrank", "subject_depth", "object_depth"]
# The indices of the optional columns that each feature set requires, in order of preference.
_FEATURE_SETS = {"textrank and depth": [0, 1, 2], "textrank": [0], "depth": [1, 2], "basic": []}
_ROLES = ("subject", "object")
# The vocabulary that the spelling of an id shows. No loaded vocabulary has one of these names.
_ID_PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in [
        ("MeSH descriptor ids", r"D\d{6}(\d{3})?$"),
        ("MeSH supplement ids", r"C\d{6}(\d{3})?$"),
        ("NCBI Gene ids", "NCBIGene:"),
        ("NCBI Taxonomy ids", "NCBITaxon:"),
        ("OMIM ids", "OMIM:"),
        ("Cellosaurus ids", "CVCL_"),
        ("dbSNP ids", r"rs\d+$"),
        ("variant notation", r"[cgp][.|]"),
    ]
}
_MAX_PREDICATE_COUNT = 64
_MAX_SOURCE_COUNT = 32
_MIN_EXAMPLES_PER_CLASS_AND_FOLD = 10


@dataclass(frozen=True)
class _FoldEnsemble:
    """The networks of all folds for one feature set.

    Attributes:
        mean: The training mean of each input column.
        scale: The factor that standardizes each column, or 0 for an unused column.
        layers: The networks' parameters.
    """

    mean: torch.Tensor
    scale: torch.Tensor
    layers: Layers

    def standardize_inputs(self, inputs: np.ndarray) -> torch.Tensor:
        """Centre and scale `inputs`. A missing value, such as an unknown section, is imputed with the mean."""
        return ((torch.tensor(inputs).to(self.mean) - self.mean) * self.scale).nan_to_num()

    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the networks' mean logit for each row of `inputs`."""
        # In single precision, a row's rounding error depends on the rest of its batch, and can change its percentage.
        layers = [layer.double() for layer in self.layers]
        return mlp.predict_logits(layers, self.standardize_inputs(inputs).double()).mean(dim=0).numpy()


@dataclass(frozen=True)
class MlpSet(Predictor):
    """An ensemble of networks for each feature set that had enough training examples.

    Attributes:
        predicates: The predicates that have a one-hot column.
        sources: The source vocabularies that have indicator columns.
        ensembles: The ensemble of each feature set, in order of preference.
    """

    predicates: list[str]
    sources: list[str]
    ensembles: dict[str, _FoldEnsemble]

    def build_inputs(self, rows: pa.Table) -> pd.DataFrame:
        """Return the optional columns, log counts, and indicators of sections, predicates and sources for `rows`."""
        numeric_columns = [*_OPTIONAL_COLUMNS, *_COUNT_COLUMNS, *SECTION_COLUMNS]
        columns = {name: np.asarray(rows[name].cast(pa.float64())) for name in numeric_columns}
        columns |= {name: np.log(columns[name]) for name in _COUNT_COLUMNS}
        columns |= {name: np.minimum(columns[name], 1) for name in SECTION_COLUMNS}
        columns |= {f"predicate {name}": np.asarray(pc.equal(rows["predicate"], name)) for name in self.predicates}
        source_lists_by_role = {role: _list_sources(rows, role) for role in _ROLES}
        for role, source in product(_ROLES, self.sources):
            source_lists = source_lists_by_role[role]
            indicator = np.zeros(len(rows))
            indicator[pc.list_parent_indices(source_lists).filter(pc.equal(source_lists.flatten(), source))] = 1
            columns[f"{role} in {source}"] = indicator
        return pd.DataFrame(columns, dtype=np.float32).rename(columns={name: f"log_{name}" for name in _COUNT_COLUMNS})

    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the calibrated log odds for each row of `inputs`, from the first ensemble that applies to it."""
        logits = np.full(len(inputs), np.nan)
        for feature_set, ensemble in self.ensembles.items():
            row_mask = np.isnan(logits) & _has_required_features(inputs, feature_set)
            if row_mask.any():
                logits[row_mask] = ensemble.predict_logits(inputs[row_mask])
        return logits

    def save(self, directory: Path) -> None:
        """Write `networks.json`, and a safetensors file per feature set, to `directory`."""
        metadata = {"predicates": self.predicates, "sources": self.sources, "sets": list(self.ensembles)}
        (directory / "networks.json").write_text(json.dumps(metadata))
        for set_index, ensemble in enumerate(self.ensembles.values()):
            tensors = [ensemble.mean, ensemble.scale, *ensemble.layers]
            tensors_by_key = {f"{index:02}": tensor for index, tensor in enumerate(tensors)}
            save_file(tensors_by_key, directory / f"set-{set_index}.safetensors")

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the model that `save` wrote to `directory`."""
        metadata = json.loads((directory / "networks.json").read_text())
        ensembles = {}
        for set_index, feature_set in enumerate(metadata["sets"]):
            tensors_by_key = load_file(directory / f"set-{set_index}.safetensors")
            mean, scale, *layers = (tensors_by_key[key] for key in sorted(tensors_by_key))
            ensembles[feature_set] = _FoldEnsemble(mean, scale, layers)
        return cls(metadata["predicates"], metadata["sources"], ensembles)


def fit_mlp_set(examples: Examples, settings: Settings, seed: int) -> FitResult:
    """Fit a calibrated ensemble, with `settings` and `seed`, for each feature set that enough of `examples` have."""
    rows = examples.rows
    all_sources = pc.list_flatten(pa.chunked_array([_list_sources(rows, role) for role in _ROLES]))
    predicates = find_most_frequent(rows["predicate"], _MAX_PREDICATE_COUNT)
    sources = find_most_frequent(all_sources, _MAX_SOURCE_COUNT)
    predictor = MlpSet(predicates, sources, {})
    inputs = predictor.build_inputs(rows).to_numpy()
    held_out_logits = np.full(len(rows), np.nan)
    settings_by_set = {}
    for feature_set, required_indices in _FEATURE_SETS.items():
        row_mask = _has_required_features(inputs, feature_set)
        labels = examples.labels[row_mask]
        folds = examples.folds[row_mask]
        counts_by_fold_and_class = np.bincount(2 * folds + labels, minlength=2 * FOLD_COUNT)
        if required_indices and counts_by_fold_and_class.min() < _MIN_EXAMPLES_PER_CLASS_AND_FOLD:
            continue
        mean, scale = _fit_standardization(inputs[row_mask], required_indices)
        ensemble = _FoldEnsemble(mean, scale, [])
        standardized_inputs = ensemble.standardize_inputs(inputs[row_mask])
        results = (
            mlp.cross_validate(standardized_inputs, labels, folds, trials, seed)
            for trials in _build_trials_by_depth(settings)
        )
        best = max(results, key=lambda result: result.auroc)

        # The calibration is folded into the output layer.
        (slope,), offset = fit_calibration(best.held_out_logits[:, None], labels)
        calibrated_layers = [*best.layers[:-2], best.layers[-2] * slope, best.layers[-1] * slope + offset]
        predictor.ensembles[feature_set] = replace(ensemble, layers=calibrated_layers)
        settings_by_set[feature_set] = asdict(best.trial) | {"examples": len(labels)}
        previous_logits = held_out_logits[row_mask]
        calibrated_logits = best.held_out_logits * slope + offset
        held_out_logits[row_mask] = np.where(np.isnan(previous_logits), calibrated_logits, previous_logits)
    return FitResult(predictor, held_out_logits, settings_by_set)


def _list_sources(rows: pa.Table, role: str) -> pa.ListArray:
    """Return the vocabularies of each row's subject or object: those that have its terms, or else that of its id."""
    ids = pc.dictionary_encode(rows[role].combine_chunks())
    id_sources = [
        [name for name, pattern in _ID_PATTERNS.items() if pattern.match(concept_id)][:1]
        for concept_id in ids.dictionary.to_pylist()
    ]
    source_lists = rows[f"{role}_sources"].combine_chunks()
    return pc.coalesce(source_lists, pa.array(id_sources, source_lists.type).take(ids.indices))


def _has_required_features(inputs: np.ndarray, feature_set: str) -> np.ndarray:
    """Return, for each row of `inputs`, whether it has every optional column that `feature_set` requires."""
    return ~np.isnan(inputs[:, _FEATURE_SETS[feature_set]].sum(axis=1))


def _fit_standardization(inputs: np.ndarray, required_indices: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return each column's mean and scale. The scale of a constant column, or of an unused optional one, is 0."""
    frame = pd.DataFrame(inputs)
    # Counts and depths are scaled to unit variance. The lower bound keeps a rare 0/1 column from being amplified.
    scale = (frame.std() > 0) / frame.std().clip(lower=0.5).fillna(1)
    scale[[index for index in range(len(_OPTIONAL_COLUMNS)) if index not in required_indices]] = 0
    return torch.tensor(frame.mean().to_numpy()).float(), torch.tensor(scale.to_numpy()).float()


def _build_trials_by_depth(settings: Settings) -> list[list[Trial]]:
    grid = {name: values if settings.search else values[:1] for name, values in _SEARCH_GRID.items()}
    grid |= {name: (value,) for name, value in asdict(settings).items() if name in grid and value is not None}
    trials = [Trial(**dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    return [[trial for trial in trials if trial.depth == depth] for depth in grid["depth"]]
