"""Pretraining and fine-tuning of the BERT model."""

import numpy as np
import pyarrow as pa
import pytest
import torch
from torch.overrides import TorchFunctionMode
from transformers import AutoModelForMaskedLM, PreTrainedTokenizerFast

from semlbd.api import Settings
from semlbd.classifier.model_store import ModelStore
from semlbd.classifier.models.bert import masked_lm
from semlbd.classifier.models.bert.language_model import MASK_TOKEN_ID, UNKNOWN_TOKEN_ID, LanguageModel
from semlbd.classifier.trained_model import TrainedModel


def load_latest_model(workspace):
    return TrainedModel.load_latest(ModelStore(workspace.path / "models"))


def test_pretrained_model_fits_corpus_and_loads_in_transformers(labelled_workspace):
    card = labelled_workspace.classifier.pretrain(Settings(layers=1, epochs=120))
    assert (card.vocabulary, card.layers) == (3 + 61, 1)
    # A model that predicts token frequencies has a loss of (ln 30 + 0 + ln 30) / 3, or 2.3.
    assert card.held_out_loss < 0.5

    model_directory = labelled_workspace.path / "models/pretrained-1"
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(model_directory / "tokenizer.json"))
    token_ids = tokenizer(["drug 7", "TREATS", "never seen"], is_split_into_words=True)["input_ids"]
    rows = pa.table({"subject": ["drug 7"], "predicate": ["TREATS"], "object": ["never seen"]})
    assert LanguageModel.load(model_directory).vocabulary.encode(rows).tolist() == [token_ids]
    assert token_ids[2] == UNKNOWN_TOKEN_ID

    network = AutoModelForMaskedLM.from_pretrained(model_directory)
    masked_triple = torch.tensor([[*token_ids[:2], MASK_TOKEN_ID]])
    assert tokenizer.convert_ids_to_tokens(network(masked_triple).logits[0, 2].argmax().item()) == "d|7"

    triples = np.array([[*token_ids[:2], 9]] * 3)
    mask = torch.eye(3, dtype=bool)
    expected_loss = network(
        torch.tensor(triples).masked_fill(mask, MASK_TOKEN_ID),
        labels=torch.tensor(triples).masked_fill(~mask, -100),
    ).loss.item()
    assert masked_lm.compute_held_out_loss(network, triples) == pytest.approx(expected_loss, rel=1e-4)


def test_unseen_concepts_get_probability_near_base_rate(labelled_workspace):
    card = labelled_workspace.classifier.train(None, Settings(layers=1, vocabulary=100), model="bert")
    assert card.validation_auroc > 0.95
    rows = {"subject": ["drug 3", "drug 4", "new"], "predicate": ["TREATS"] * 3, "object": ["d|3", "d|4", "newer"]}
    important, unimportant, unseen = load_latest_model(labelled_workspace).predict_probabilities(pa.table(rows))
    assert unimportant < 0.1 < unseen < 0.6 < 0.9 < important


class Float64Recorder(TorchFunctionMode):
    """Records the calls that return float64, which Apple's GPUs lack, except on the result of `Tensor.cpu()`."""

    def __init__(self):
        super().__init__()
        self.function_names = set()
        self.cpu_tensor = None

    def __torch_function__(self, function, _types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if function is torch.Tensor.cpu:
            self.cpu_tensor = result
        elif getattr(result, "dtype", None) is torch.float64 and not (args and args[0] is self.cpu_tensor):
            self.function_names.add(function.__name__)
        return result


def test_no_device_tensor_is_float64(labelled_workspace):
    with Float64Recorder() as recorder:
        labelled_workspace.classifier.train(None, Settings(layers=1), model="bert")
        logits = load_latest_model(labelled_workspace).predictor.predict_logits(np.array([[3.0, 4.0, 5.0]]))
    assert logits.dtype == np.float64
    assert recorder.function_names == set()
