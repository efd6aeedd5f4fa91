"""The network of Preiss (2021): dense ReLU layers of halving width, one sigmoid output and binary cross-entropy.

One such network is too small to saturate a core, so the networks of all folds and trials train as one batched stack.
"""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from ...corpus.progress import report_progress
from .base import FOLD_COUNT, FloatArray

log = logging.getLogger(__name__)

_FIRST_LAYER_WIDTH = 64
_MAX_TRAINING_BATCH_SIZE = 256
_INFERENCE_BATCH_SIZE = 4096
_EARLY_STOPPING_EPOCHS = 10
_MIN_AUROC_IMPROVEMENT = 1e-4

Layers = list[Tensor]
"""Alternating weights, of shape (networks, inputs, outputs), and biases, of shape (networks, 1, outputs)."""


@dataclass(frozen=True)
class Trial:
    """One combination of hyperparameters. The fields are those of `Settings`, and are stored in the model's card."""

    depth: int
    epochs: int
    dropout: float
    class_weight: float
    under_sampling: float


@dataclass(frozen=True)
class TrialResult:
    """The state of a trial at its best epoch.

    Attributes:
        trial: The hyperparameters, with `epochs` set to that epoch.
        auroc: The AUROC of `held_out_logits`.
        layers: The parameters, with a network per fold.
        held_out_logits: Each example's output from the network that excluded its fold.
    """

    trial: Trial
    auroc: float
    layers: Layers
    held_out_logits: FloatArray


def predict_logits(layers: Layers, inputs: Tensor) -> Tensor:
    """Apply `layers` to `inputs`, of shape (rows, features), and return logits of shape (networks, rows)."""
    with torch.no_grad():
        return torch.cat([_run_forward_pass(layers, batch) for batch in inputs.split(_INFERENCE_BATCH_SIZE)], dim=1)


def cross_validate(
    inputs: Tensor, labels: np.ndarray, folds: np.ndarray, trials: list[Trial], seed: int
) -> TrialResult:
    """Train a network for each trial and fold, and return the trial and epoch with the highest held-out AUROC.

    Args:
        inputs: Standardized features, of shape (examples, features).
        labels: Whether each example is important.
        folds: The fold of each example.
        trials: The trials, which must all have the same `depth` and `epochs`.
        seed: The seed of initialization, shuffling, under-sampling and dropout.
    """
    generator = torch.Generator().manual_seed(seed)
    targets = torch.tensor(labels).float()
    example_count = len(labels)
    network_count = len(trials) * FOLD_COUNT
    depth = trials[0].depth
    layers = _initialize_layers(network_count, inputs.shape[1], depth, generator)
    optimiser = torch.optim.Adam(layers, fused=True)

    sampling_rates = _repeat_for_folds([compute_sampling_rates(labels, trial.under_sampling) for trial in trials])
    class_weights = _repeat_for_folds([[1, trial.class_weight] for trial in trials])
    dropout_rates = _repeat_for_folds([[trial.dropout] for trial in trials])[:, :, None]
    dropout = dropout_rates if dropout_rates.any() else None
    # Shape (networks, examples).
    training_mask = torch.tensor(folds) != (torch.arange(network_count) % FOLD_COUNT)[:, None]
    batch_size = min(_MAX_TRAINING_BATCH_SIZE, example_count // 16 + 1)
    best = None
    for epoch in range(1, trials[0].epochs + 1):
        for batch in torch.randperm(example_count, generator=generator).split(batch_size):
            classes = targets[batch].long()
            sample_mask = torch.rand(network_count, len(batch), generator=generator) < sampling_rates[:, classes]
            logits = _run_forward_pass(layers, inputs[batch], dropout, generator)
            weights = class_weights[:, classes] * (sample_mask & training_mask[:, batch])
            optimiser.zero_grad()
            loss = nn.functional.binary_cross_entropy_with_logits(logits, targets[batch].expand_as(logits), weights)
            loss.backward()
            optimiser.step()
        all_logits = predict_logits(layers, inputs).view(len(trials), FOLD_COUNT, -1).numpy()
        held_out_logits = all_logits[:, folds, np.arange(example_count)]
        for index, trial in enumerate(trials):
            auroc = cast(float, roc_auc_score(labels, held_out_logits[index]))
            if best is None or auroc > best.auroc + _MIN_AUROC_IMPROVEMENT:
                trial_networks = slice(index * FOLD_COUNT, (index + 1) * FOLD_COUNT)
                trial_layers = [layer.detach()[trial_networks].clone() for layer in layers]
                trial_logits = held_out_logits[index].astype(np.float64)
                best = TrialResult(replace(trial, epochs=epoch), auroc, trial_layers, trial_logits)
        assert best is not None
        report_progress(
            log, "Training networks", epoch, unit="epochs", detail=f"depth {depth}, best AUROC {best.auroc:.4f}"
        )
        if epoch - best.trial.epochs >= _EARLY_STOPPING_EPOCHS:
            break
    assert best is not None
    return best


def compute_sampling_rates(labels: np.ndarray, under_sampling: float) -> list[float]:
    """Return the fractions of the unimportant and of the important `labels` that an epoch draws at `under_sampling`."""
    if not under_sampling:
        return [1.0, 1.0]
    class_sizes = np.bincount(labels)
    return np.minimum(1, max(under_sampling, 1) * class_sizes.min() / class_sizes).tolist()


def _initialize_layers(network_count: int, input_width: int, depth: int, generator: torch.Generator) -> Layers:
    """Return He-initialized weights and zero biases for `depth` hidden layers and the output layer."""
    widths = [input_width, *(_FIRST_LAYER_WIDTH >> level for level in range(depth)), 1]
    layers: Layers = []
    for fan_in, fan_out in pairwise(widths):
        weights = torch.randn(network_count, fan_in, fan_out, generator=generator) * (2 / fan_in) ** 0.5
        layers += [nn.Parameter(weights), nn.Parameter(torch.zeros(network_count, 1, fan_out))]
    return layers


def _repeat_for_folds(trial_values: list[list[float]]) -> Tensor:
    """Expand a row per trial to a row per network."""
    return torch.tensor(trial_values).float().repeat_interleave(FOLD_COUNT, dim=0)


def _run_forward_pass(
    layers: Layers, inputs: Tensor, dropout: Tensor | None = None, generator: torch.Generator | None = None
) -> Tensor:
    activations = inputs.expand(len(layers[0]), -1, -1)
    for weights, biases in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        activations = torch.baddbmm(biases, activations, weights).relu()
        if dropout is not None:
            keep_mask = torch.rand(activations.shape[1:], generator=generator) >= dropout
            activations = activations * (keep_mask / (1 - dropout))
    return torch.baddbmm(layers[-1], activations, layers[-2]).squeeze(-1)
