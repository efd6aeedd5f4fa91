"""The model `bert`: the pretrained language model, fine-tuned on labelled triples, which are its only input."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from accelerate import PartialState
from torch import Tensor, nn
from transformers import BertForSequenceClassification

from ...calibration import fit_calibration
from ...config import Settings
from ...model_store import ModelStore
from ...results import Pretrained
from ..base import Examples, FitResult, FloatArray, Predictor
from .language_model import TRIPLE_COLUMNS, LanguageModel, apply_token_dropout, build_bert_config
from .trainer import Objective, compute_checkpoint_name, run_training_loop

_DEFAULT_EPOCH_COUNT = 2
_TRAINING_BATCH_SIZE = 64
_INFERENCE_BATCH_SIZE = 512
_LEARNING_RATE = 5e-4
_MIN_STEP_COUNT = 100
_TOKEN_DROPOUT_RATE = 0.15


@dataclass(frozen=True)
class BertPredictor(Predictor):
    """A BERT sequence classifier with one output.

    Attributes:
        language_model: The vocabulary and the fine-tuned network.
    """

    language_model: LanguageModel

    def build_inputs(self, rows: pa.Table) -> pd.DataFrame:
        """Return the token ids of the subject, predicate and object of each of `rows`."""
        return pd.DataFrame(self.language_model.vocabulary.encode(rows), columns=list(TRIPLE_COLUMNS))

    def predict_logits(self, inputs: np.ndarray) -> FloatArray:
        """Return the calibrated log odds for the token ids `inputs`, of shape (rows, 3)."""
        network = self.language_model.network
        with torch.inference_mode():
            # Apple's GPUs have no float64, so both conversions happen on the CPU. SHAP passes float64 `inputs`.
            batches = torch.tensor(inputs.astype(np.int64), device=network.device).split(_INFERENCE_BATCH_SIZE)
            return torch.cat([network(batch).logits[:, 0] for batch in batches]).cpu().double().numpy()

    def save(self, directory: Path) -> None:
        """Write the model to `directory`, in the format of transformers."""
        self.language_model.save(directory)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the model in `directory` onto the device that accelerate selects."""
        language_model = LanguageModel.load(directory, BertForSequenceClassification)
        nn.Module.to(language_model.network, PartialState().device)
        return cls(language_model)


class _ClassificationObjective(Objective):
    """The binary cross-entropy of a random batch of labelled triples."""

    def __init__(self, network: BertForSequenceClassification, triples: np.ndarray, labels: np.ndarray) -> None:
        super().__init__()
        self.network = network
        self.word_embeddings = network.bert.embeddings.word_embeddings
        self._triples = triples
        self._labels = labels

    def forward(self, generator: np.random.Generator) -> Tensor:
        indices = generator.integers(len(self._labels), size=_TRAINING_BATCH_SIZE)
        token_ids = apply_token_dropout(self._triples[indices], _TOKEN_DROPOUT_RATE, generator)
        logits = self.network(torch.tensor(token_ids, device=self.network.device)).logits
        targets = torch.tensor(self._labels[indices]).to(logits)
        return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], targets)


def fine_tune_classifier(
    examples: Examples,
    language_model: LanguageModel,
    pretrained_card: Pretrained,
    settings: Settings,
    seed: int,
    store: ModelStore,
) -> FitResult:
    """Fine-tune a copy of `language_model` on folds 1 to 4, and calibrate it on fold 0.

    Args:
        examples: The training set.
        language_model: The pretrained model.
        pretrained_card: The provenance of `language_model`.
        settings: The hyperparameters, of which only `epochs` is used.
        seed: The random seed.
        store: The store that holds the checkpoint.
    """
    torch.manual_seed(seed)
    config = build_bert_config(len(language_model.vocabulary), pretrained_card.layers)
    config.num_labels = 1
    network = BertForSequenceClassification(config)
    network.bert.load_state_dict(language_model.network.base_model.state_dict(), strict=False)
    predictor = BertPredictor(LanguageModel(language_model.vocabulary, network))

    triples = language_model.vocabulary.encode(examples.rows)
    labels = examples.labels
    validation_mask = examples.folds == 0
    training_mask = ~validation_mask
    epoch_count = settings.epochs or _DEFAULT_EPOCH_COUNT
    step_count = max(_MIN_STEP_COUNT, epoch_count * int(training_mask.sum()) // _TRAINING_BATCH_SIZE)
    checkpoint_name = compute_checkpoint_name(
        [triples, labels, validation_mask], asdict(pretrained_card), step_count, seed
    )
    checkpoint_prefix = store.checkpoint_directory / checkpoint_name
    objective = _ClassificationObjective(network, triples[training_mask], labels[training_mask])
    run_training_loop(objective, step_count, _LEARNING_RATE, seed, checkpoint_prefix, "Fine-tuning")

    # The calibration is folded into the output layer.
    raw_logits = predictor.predict_logits(triples[validation_mask])
    (slope,), offset = fit_calibration(raw_logits[:, None], labels[validation_mask])
    network.classifier.weight.data.mul_(float(slope))
    network.classifier.bias.data.mul_(float(slope)).add_(offset)
    held_out_logits = np.full(len(labels), np.nan)
    held_out_logits[validation_mask] = predictor.predict_logits(triples[validation_mask])
    used_settings = {"fine-tuning": {"epochs": epoch_count}, "pretrained": asdict(pretrained_card)}
    return FitResult(predictor, held_out_logits, used_settings)
