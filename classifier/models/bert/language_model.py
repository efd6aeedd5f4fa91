"""BERT over triples (Preiss 2023). Each triple is a sentence of three tokens, so a concept's id is never split."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import BertConfig, BertForMaskedLM, PreTrainedModel

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[MASK]")
UNKNOWN_TOKEN_ID = 1
MASK_TOKEN_ID = 2
TRIPLE_COLUMNS = ("subject", "predicate", "object")
_HIDDEN_SIZE = 128


def build_bert_config(vocabulary_size: int, layer_count: int) -> BertConfig:
    """Return the configuration of a BERT with `vocabulary_size` tokens and `layer_count` transformer layers."""
    return BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=_HIDDEN_SIZE,
        num_hidden_layers=layer_count,
        num_attention_heads=2,
        intermediate_size=4 * _HIDDEN_SIZE,
        max_position_embeddings=len(TRIPLE_COLUMNS),
        type_vocab_size=1,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )


class Vocabulary:
    """The mapping from concept ids and predicates to token ids. `SPECIAL_TOKENS` have the first ids."""

    def __init__(self, tokens: Sequence[str]) -> None:
        """Create the vocabulary from `tokens`, the concept ids and predicates in order of token id."""
        self._tokens = pa.array(tokens, pa.string())

    def __len__(self) -> int:
        """Return the number of tokens, including `SPECIAL_TOKENS`."""
        return len(SPECIAL_TOKENS) + len(self._tokens)

    def encode(self, rows: pa.Table | pa.RecordBatch) -> np.ndarray:
        """Return the int32 token ids of the triples in `rows`, of shape (rows, 3).

        The ids equal those of the saved tokenizer, but are computed a column at a time.
        """
        id_columns = [
            pc.add(pc.index_in(rows[column], self._tokens), len(SPECIAL_TOKENS)).fill_null(UNKNOWN_TOKEN_ID)
            for column in TRIPLE_COLUMNS
        ]
        return np.column_stack(id_columns).astype(np.int32)

    def save(self, directory: Path) -> None:
        """Write `tokenizer.json` to `directory`."""
        token_ids = {token: index for index, token in enumerate([*SPECIAL_TOKENS, *self._tokens.to_pylist()])}
        Tokenizer(WordLevel(token_ids, SPECIAL_TOKENS[UNKNOWN_TOKEN_ID])).save(str(directory / "tokenizer.json"))

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read `tokenizer.json` from `directory`."""
        token_ids = Tokenizer.from_file(str(directory / "tokenizer.json")).get_vocab()
        return cls(sorted(token_ids, key=token_ids.__getitem__)[len(SPECIAL_TOKENS) :])


@dataclass(frozen=True)
class LanguageModel:
    """A BERT `network` with its `vocabulary`, stored in the format of transformers."""

    vocabulary: Vocabulary
    network: PreTrainedModel

    def save(self, directory: Path) -> None:
        """Write the tokenizer, the configuration and the weights to `directory`."""
        self.vocabulary.save(directory)
        self.network.config.save_pretrained(directory)
        save_model(self.network, str(directory / "model.safetensors"), metadata={"format": "pt"})

    @classmethod
    def load(cls, directory: Path, network_class: type[PreTrainedModel] = BertForMaskedLM) -> Self:
        """Read the model in `directory` as an instance of `network_class`, in evaluation mode."""
        network = network_class(BertConfig.from_json_file(directory / "config.json"))
        load_model(network, directory / "model.safetensors")
        return cls(Vocabulary.load(directory), network.eval())


def apply_token_dropout(token_ids: np.ndarray, rate: float, generator: np.random.Generator) -> np.ndarray:
    """Return `token_ids` as int64, each replaced by the unknown token with the probability `rate`.

    This trains the embedding that out-of-vocabulary concepts get at inference.
    """
    return np.where(generator.random(token_ids.shape) < rate, UNKNOWN_TOKEN_ID, token_ids).astype(np.int64)
