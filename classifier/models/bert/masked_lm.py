"""Masked language modelling on triples, with a sampled softmax at the masked position only."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import BertForMaskedLM

from .language_model import MASK_TOKEN_ID, UNKNOWN_TOKEN_ID, apply_token_dropout
from .trainer import Objective

BATCH_SIZE = 512
LEARNING_RATE = 1e-3
_EVALUATION_BATCH_SIZE = 256
_NEGATIVE_SAMPLE_COUNT = 1024
_TOKEN_DROPOUT_RATE = 0.02


class MaskedTokenObjective(Objective):
    """The loss of predicting one masked token per triple, among the batch's targets and sampled negatives.

    Subtracting each candidate's log inclusion probability makes this approximate the full softmax (Jean et al. 2015).
    """

    def __init__(self, network: BertForMaskedLM, triples: np.ndarray, paper_counts: np.ndarray) -> None:
        """Create the objective, and initialize the output bias of `network`.

        Args:
            network: The network to train.
            triples: Token ids, of shape (distinct triples, 3).
            paper_counts: The number of papers of each triple, in proportion to which it is sampled.
        """
        super().__init__()
        self.network = network
        self.word_embeddings = network.bert.embeddings.word_embeddings
        self._triples = triples
        self._cumulative_paper_counts = paper_counts.cumsum()
        vocabulary_size = network.config.vocab_size
        token_counts = sum(np.bincount(column, paper_counts, vocabulary_size) for column in triples.T)
        smoothed_counts = token_counts + np.full(vocabulary_size, 0.1)
        unigram_probabilities = smoothed_counts / smoothed_counts.sum()
        negative_probabilities = smoothed_counts**0.5 / (smoothed_counts**0.5).sum()
        self._negative_cdf = negative_probabilities.cumsum()
        log_not_target = BATCH_SIZE * np.log1p(-unigram_probabilities)
        log_not_negative = _NEGATIVE_SAMPLE_COUNT * np.log1p(-negative_probabilities)
        self._log_inclusion_probabilities = np.log(-np.expm1(log_not_target + log_not_negative)).astype(np.float32)
        # Start from the unigram distribution, which would otherwise take the first thousand steps to learn.
        network.cls.predictions.bias.data.copy_(torch.tensor(np.log(unigram_probabilities).astype(np.float32)))

    def sample_batch(self, generator: np.random.Generator) -> np.ndarray:
        """Sample a batch of triples, of shape (batch size, 3), with `generator`."""
        statement_indices = generator.integers(self._cumulative_paper_counts[-1], size=BATCH_SIZE)
        return self._triples[np.searchsorted(self._cumulative_paper_counts, statement_indices, side="right")]

    def forward(self, generator: np.random.Generator) -> Tensor:
        """Return the mean loss of a batch sampled with `generator`."""
        triples = self.sample_batch(generator)
        mask_positions = generator.integers(3, size=BATCH_SIZE)
        negative_ids = np.searchsorted(self._negative_cdf[:-1], generator.random(_NEGATIVE_SAMPLE_COUNT))
        target_ids = triples[np.arange(BATCH_SIZE), mask_positions]
        candidate_ids, candidate_indices = np.unique(np.concatenate([target_ids, negative_ids]), return_inverse=True)
        input_ids = apply_token_dropout(triples, _TOKEN_DROPOUT_RATE, generator)
        states = _compute_masked_states(self.network, input_ids, mask_positions)

        candidates = torch.as_tensor(candidate_ids, device=states.device)
        corrections = torch.as_tensor(self._log_inclusion_probabilities[candidate_ids], device=states.device)
        targets = torch.as_tensor(candidate_indices[:BATCH_SIZE], device=states.device)
        biases = self.network.cls.predictions.bias[candidates] - corrections
        logits = nn.functional.linear(states, self.word_embeddings(candidates), biases)
        return nn.functional.cross_entropy(logits, targets)


def compute_held_out_loss(network: BertForMaskedLM, triples: np.ndarray) -> float | None:
    """Compute the mean cross-entropy of masked tokens, by the full softmax.

    Args:
        network: The network to evaluate.
        triples: Token ids, of shape (rows, 3). Row `i` is masked at position `i % 3`.

    Returns:
        The mean over the masked tokens that are in the vocabulary, or None if there are none.
    """
    mask_positions = np.arange(len(triples)) % 3
    target_ids = triples[np.arange(len(triples)), mask_positions].astype(np.int64)
    known_indices = np.flatnonzero(target_ids != UNKNOWN_TOKEN_ID)
    if not len(known_indices):
        return None
    total_loss = 0.0
    with torch.no_grad():
        for start in range(0, len(known_indices), _EVALUATION_BATCH_SIZE):
            batch = known_indices[start : start + _EVALUATION_BATCH_SIZE]
            states = _compute_masked_states(network, triples[batch], mask_positions[batch])
            logits = network.cls.predictions.decoder(states)
            targets = torch.tensor(target_ids[batch]).to(logits.device)
            total_loss += nn.functional.cross_entropy(logits, targets, reduction="sum").item()
    return round(total_loss / len(known_indices), 4)


def _compute_masked_states(network: BertForMaskedLM, triples: np.ndarray, mask_positions: np.ndarray) -> Tensor:
    """Return the decoder's input at each triple's masked position, of shape (rows, hidden size)."""
    mask = np.arange(3) == mask_positions[:, None]
    hidden_states = network.bert(torch.tensor(np.where(mask, MASK_TOKEN_ID, triples), device=network.device).long())[0]
    return network.cls.predictions.transform(hidden_states[torch.tensor(mask, device=network.device)])
