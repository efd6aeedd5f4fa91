"""Pretraining of BERT on the triples of the background literature."""

import logging
from dataclasses import asdict, replace
from datetime import date

import numpy as np
import torch
from transformers import BertForMaskedLM

from ....corpus.errors import ClassifierError
from ....corpus.messages import Parameter
from ....corpus.progress import report_progress
from ....corpus.sql import DuckDbConnection
from ....corpus.tables import TRIPLE_KEY
from ...config import Settings
from ...data_scope import DataScope, format_iso_date
from ...model_store import PRETRAINED_PREFIX, ModelStore
from ...results import Pretrained
from . import masked_lm
from .language_model import SPECIAL_TOKENS, UNKNOWN_TOKEN_ID, LanguageModel, Vocabulary, build_bert_config
from .trainer import compute_checkpoint_name, run_training_loop

log = logging.getLogger(__name__)

DEFAULT_VOCABULARY_SIZE = 100_000
DEFAULT_LAYER_COUNT = 2
_DEFAULT_EPOCH_COUNT = 2
_MIN_STEP_COUNT = 50
_MAX_HELD_OUT_STATEMENT_COUNT = 5000
_IS_HELD_OUT_SQL = "hash(paper) % 100 = 0"

_TOKENS_SQL = f"""
    SELECT token FROM (SELECT unnest([{TRIPLE_KEY}]) AS token FROM background WHERE NOT {_IS_HELD_OUT_SQL})
    WHERE NOT list_contains($special_tokens, token) GROUP BY token ORDER BY count(*) DESC, token LIMIT $max_count
"""
_TRIPLE_COUNTS_SQL = f"""
    SELECT coalesce(s.token_id, {UNKNOWN_TOKEN_ID}), coalesce(p.token_id, {UNKNOWN_TOKEN_ID}),
        coalesce(o.token_id, {UNKNOWN_TOKEN_ID}), count(*)::INTEGER
    FROM background LEFT JOIN token_ids s ON s.token = subject LEFT JOIN token_ids p ON p.token = predicate
    LEFT JOIN token_ids o ON o.token = object WHERE NOT {_IS_HELD_OUT_SQL} GROUP BY ALL
"""
_HELD_OUT_STATEMENTS_SQL = f"""
    FROM background WHERE {_IS_HELD_OUT_SQL}
    ORDER BY hash(paper), paper, {TRIPLE_KEY} LIMIT {_MAX_HELD_OUT_STATEMENT_COUNT}
"""


def pretrain_language_model(
    db: DuckDbConnection, store: ModelStore, scope: DataScope, data_before: date | None, settings: Settings, seed: int
) -> tuple[LanguageModel, Pretrained]:
    """Pretrain a language model on the view `background`, and save it.

    Args:
        db: A connection on which `create_scope_tables` has run.
        store: The store that receives the model and its checkpoint.
        scope: The selection of papers, for the model's card.
        data_before: The result of `create_scope_tables`, for the model's card.
        settings: The hyperparameters `vocabulary`, `layers` and `epochs`.
        seed: The random seed.

    Returns:
        The model and its card.

    Raises:
        ClassifierError: There are no statements to train on.
    """
    max_vocabulary_size = settings.vocabulary or DEFAULT_VOCABULARY_SIZE
    layer_count = settings.layers or DEFAULT_LAYER_COUNT
    epoch_count = settings.epochs or _DEFAULT_EPOCH_COUNT
    vocabulary, triples, paper_counts, held_out_triples = encode_background_triples(db, max_vocabulary_size)
    statement_count = int(paper_counts.sum())
    name = store.find_next_name(PRETRAINED_PREFIX)
    torch.manual_seed(seed)
    network = BertForMaskedLM(build_bert_config(len(vocabulary), layer_count))
    step_count = max(_MIN_STEP_COUNT, epoch_count * statement_count // masked_lm.BATCH_SIZE)
    checkpoint_name = compute_checkpoint_name([triples, paper_counts], len(vocabulary), layer_count, step_count, seed)
    checkpoint_prefix = store.checkpoint_directory / checkpoint_name
    objective = masked_lm.MaskedTokenObjective(network, triples, paper_counts)
    run_training_loop(objective, step_count, masked_lm.LEARNING_RATE, seed, checkpoint_prefix, "Pretraining")
    card = Pretrained(
        name=name,
        data_before=format_iso_date(data_before),
        after=format_iso_date(scope.after),
        reference=None if scope.reference is None else str(scope.reference),
        seed=seed,
        statements=statement_count,
        most_words=max_vocabulary_size,
        vocabulary=len(vocabulary),
        layers=layer_count,
        epochs=epoch_count,
        held_out_loss=masked_lm.compute_held_out_loss(network, held_out_triples),
    )
    language_model = LanguageModel(vocabulary, network)
    if store.is_writable:
        with store.create_model_directory(card.name, asdict(card)) as directory:
            language_model.save(directory)
    return language_model, card


def load_or_pretrain_model(
    db: DuckDbConnection, store: ModelStore, scope: DataScope, data_before: date | None, settings: Settings, seed: int
) -> tuple[LanguageModel, Pretrained]:
    """Return the latest pretrained model and its card if it is compatible, and otherwise pretrain a new one.

    A compatible model has the `vocabulary` and `layers` of `settings`, and was trained only on papers before
    `data_before`. The parameters are those of `pretrain_language_model`, except that `settings.epochs` is ignored.
    """
    size_settings = Settings(vocabulary=settings.vocabulary, layers=settings.layers)
    if name := store.find_latest_name(PRETRAINED_PREFIX):
        directory, card_fields = store.open_model(name)
        card = Pretrained(**card_fields)
        may_leak = data_before is not None and (card.data_before or "9999") > data_before.isoformat()
        has_requested_layers = settings.layers in (None, card.layers)
        has_requested_vocabulary = settings.vocabulary in (None, card.most_words, card.vocabulary)
        if not may_leak and has_requested_layers and has_requested_vocabulary:
            return LanguageModel.load(directory), card
        reason = f"may have been trained on papers from {data_before} on" if may_leak else "has a different size"
        log.warning("The model %s %s, so a new one is pretrained.", name, reason)
        size_settings = replace(size_settings, layers=settings.layers or card.layers)
    return pretrain_language_model(db, store, scope, data_before, size_settings, seed)


def encode_background_triples(
    db: DuckDbConnection, max_vocabulary_size: int
) -> tuple[Vocabulary, np.ndarray, np.ndarray, np.ndarray]:
    """Build a vocabulary of at most `max_vocabulary_size` tokens, and encode the view `background` with it.

    The result takes 16 bytes per distinct triple. The statements themselves are never held in memory.

    Returns:
        The vocabulary; the distinct training triples as int32 token ids, of shape (triples, 3); the number of papers
        of each; and the token ids of the held-out papers' statements, of shape (statements, 3).

    Raises:
        ClassifierError: There are no statements to train on.
    """
    report_progress(log, "Counting tokens")
    parameters = {"special_tokens": list(SPECIAL_TOKENS), "max_count": max_vocabulary_size - len(SPECIAL_TOKENS)}
    tokens = db.sql(_TOKENS_SQL, params=parameters).to_arrow_table()
    if not tokens:
        raise ClassifierError(
            "There are no statements to pretrain on. With {before} or {after}, only dated statements are used.",
            before=Parameter("before"),
            after=Parameter("after"),
        )
    vocabulary = Vocabulary(tokens["token"].to_pylist())

    report_progress(log, "Encoding triples")
    token_ids = np.arange(len(SPECIAL_TOKENS), len(vocabulary), dtype=np.int32)
    db.register("token_ids", tokens.append_column("token_id", [token_ids]))
    db.execute(f"CREATE OR REPLACE TABLE triple_counts AS {_TRIPLE_COUNTS_SQL}")
    triple_counts = np.empty((len(db.table("triple_counts")), 4), np.int32)
    start = 0
    for batch in db.sql("FROM triple_counts ORDER BY ALL").to_arrow_reader():
        triple_counts[start : start + len(batch)] = np.column_stack(batch.columns)
        start += len(batch)
    db.execute("DROP TABLE triple_counts")
    held_out_triples = vocabulary.encode(db.sql(_HELD_OUT_STATEMENTS_SQL).to_arrow_table())
    return vocabulary, triple_counts[:, :3], triple_counts[:, 3], held_out_triples
