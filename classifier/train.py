"""Training of a model on the labelled statements of the selected papers."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from ..corpus import sql
from ..corpus.errors import ClassifierError
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import STATEMENT_KEY
from .calibration import find_best_threshold, round_to_percent
from .config import ModelKind, Rules, Settings
from .coverage import measure_coverage
from .data_scope import DataScope, count_frequencies, create_scope_tables, format_iso_date
from .features.extractor import StatementFeatureExtractor
from .labels import label_statements
from .model_store import ModelStore
from .models.base import FOLD_COUNT, Examples, FitResult
from .results import Card, Labels
from .trained_model import TrainedModel
from .transfer import Transfer, build_training_rows, find_date_bound, label_other_corpus

log = logging.getLogger(__name__)

_MIN_EXAMPLES_PER_CLASS = 10
_AUROC_WARNING_THRESHOLD = 0.6
# Preiss (2023) fine-tunes on 50,000 examples. The other two models are small, and gain little from more than 200,000.
_MAX_EXAMPLE_COUNTS = {"best": 200_000, "features": 200_000, "bert": 50_000}

# Papers are stratified by the classes that they contain and assigned round-robin, so that each fold has both classes.
_FOLDS_SQL = f"""
    WITH strata AS (
        SELECT paper, paper_hash, bool_or(is_important)::INTEGER + bool_and(is_important)::INTEGER AS stratum
        FROM examples GROUP BY ALL
    ), folds AS (SELECT paper, row_number() OVER (ORDER BY stratum, paper_hash) % {FOLD_COUNT} AS fold FROM strata)
    SELECT is_important, fold FROM examples JOIN folds USING (paper) ORDER BY {STATEMENT_KEY}
"""


def train_model(
    extractor: StatementFeatureExtractor,
    store: ModelStore,
    scope: DataScope,
    rules: Rules,
    model_kind: ModelKind,
    settings: Settings,
    seed: int,
    fingerprint: str,
    transfer: Transfer | None = None,
) -> TrainedModel:
    """Label the selected papers, fit a model and select its threshold. The caller saves the result.

    Args:
        extractor: The feature extractor of the training corpus.
        store: The store that provides the model's name, pretrained models and checkpoints.
        scope: The selection of papers.
        rules: The labelling rules.
        model_kind: The kind of model to fit.
        settings: The hyperparameters.
        seed: The seed of the data split and of the fit.
        fingerprint: The corpus's fingerprint, for the model's card.
        transfer: If set, the training corpus is not the one to score, and `rules` is not used.

    Raises:
        ClassifierError: A class has too few examples.
    """
    db = extractor.db
    data_before = create_scope_tables(db, scope)
    if transfer:
        label_summary, transfer = label_other_corpus(db, transfer)
        data_before = find_date_bound(db, transfer)
    else:
        label_summary = label_statements(db, rules, has_reference=scope.reference is not None)
    # A tenth of the papers is held out for testing.
    create_examples_table(db, "paper_hash % 10 <> 0", seed, _MAX_EXAMPLE_COUNTS[model_kind])
    _require_enough_examples(db, label_summary)
    frequencies = count_frequencies(db)
    fold_columns = db.sql(_FOLDS_SQL).fetchnumpy()
    rows = extractor.extract_features("examples", model_kind, label_summary.source, frequencies)
    training_rows = build_training_rows(rows, transfer, seed) if transfer else rows
    examples = Examples(training_rows, np.asarray(fold_columns["is_important"]), np.asarray(fold_columns["fold"]))

    # Each model is imported on demand, because its libraries are slow to import or optional.
    fit_result: FitResult
    if model_kind == "best":
        from .models.ensemble import fit_ensemble

        fit_result = fit_ensemble(examples, seed)
    elif model_kind == "features":
        from .models.mlp_set import fit_mlp_set

        fit_result = fit_mlp_set(examples, settings, seed)
    else:
        from .models.bert.classifier import fine_tune_classifier
        from .models.bert.pretrain import load_or_pretrain_model

        language_model, pretrained_card = load_or_pretrain_model(db, store, scope, data_before, settings, seed)
        fit_result = fine_tune_classifier(examples, language_model, pretrained_card, settings, seed, store)

    validation_mask = ~np.isnan(fit_result.held_out_logits)
    probabilities = expit(fit_result.held_out_logits[validation_mask])
    validation_labels = examples.labels[validation_mask]
    (newest_day,) = sql.fetch_row(db, "SELECT max(last_day) FROM selected_papers")
    vector_paths = {
        "concept_vectors": _resolve_path(rules.concept_vectors),
        "word_vectors": _resolve_path(rules.word_vectors),
    }
    card = Card(
        name=store.find_next_name(),
        model=model_kind,
        before=format_iso_date(scope.before),
        after=format_iso_date(scope.after),
        reference=_resolve_path(scope.reference),
        data_before=format_iso_date(data_before),
        newest_paper=format_iso_date(newest_day),
        seed=seed,
        examples=len(rows),
        important=int(examples.labels.sum()),
        threshold=find_best_threshold(round_to_percent(probabilities), validation_labels) / 100,
        validation_auroc=cast(float, roc_auc_score(validation_labels, probabilities)),
        fingerprint=fingerprint,
        source=label_summary.source,
        rule=label_summary.rule,
        rules=asdict(rules) | vector_paths,
        settings=fit_result.settings,
        labels_from=transfer and transfer.labels_from,
        coverage=transfer.coverage if transfer else measure_coverage(db, model_kind),
    )
    if card.validation_auroc < _AUROC_WARNING_THRESHOLD:
        log.warning("With an AUROC of %.2f, this model's flags are little better than chance.", card.validation_auroc)
    model = TrainedModel(card, fit_result.predictor, frequencies, pa.table({"paper": rows["paper"].unique()}))
    is_flagged = model.compute_scores(rows.filter(validation_mask), probabilities) >= model.threshold
    return replace(model, card=replace(card, validation_flagged_share=float(is_flagged.mean())))


def create_examples_table(db: DuckDbConnection, condition: str, seed: int, max_count: int) -> None:
    """Create the table `examples`, with the statement key, `is_important` and `paper_hash`.

    Args:
        db: A connection with the table `labelled`.
        condition: An SQL condition that the examples must meet. It may refer to `paper_hash`.
        seed: The seed of `paper_hash`.
        max_count: The maximum number of examples, which are taken in order of `paper_hash`.
    """
    db.execute(
        f"""CREATE TABLE examples AS
        SELECT {STATEMENT_KEY}, outcome = 'important' AS is_important,
            md5_number_lower($seed || ':' || paper) AS paper_hash
        FROM labelled WHERE outcome LIKE '%important' AND {condition}
        ORDER BY paper_hash, {STATEMENT_KEY} LIMIT {max_count}""",
        {"seed": str(seed)},
    )


def _require_enough_examples(db: DuckDbConnection, label_summary: Labels) -> None:
    paper_counts = dict(db.sql("SELECT is_important, count(DISTINCT paper) FROM examples GROUP BY 1").fetchall())
    min_paper_count = min(paper_counts.get(True, 0), paper_counts.get(False, 0))
    min_example_count = min(label_summary.important, label_summary.unimportant)
    if min_example_count >= _MIN_EXAMPLES_PER_CLASS and min_paper_count >= FOLD_COUNT:
        return
    if label_summary.source == "transfer":
        remedy = Message("Set {labels_from} to a larger corpus.", labels_from=Parameter("labels_from"))
    elif label_summary.from_files:
        remedy = Message(
            "To compare bodies with abstracts instead, set {labels}.", labels=Parameter("labels", "abstract")
        )
    else:
        remedy = Message(
            "Examples come from papers with triples in both the abstract and the body (the column `section`), or with "
            "{labels} in both the title and the rest. With {before} or {after}, they come only from dated papers.",
            labels=Parameter("labels", "title"),
            before=Parameter("before"),
            after=Parameter("after"),
        )
    if label_summary.source != "transfer":
        remedy = Message(
            "{remedy} Run {label} to see which statements were excluded. A corpus with sentences needs no labels of "
            "its own: {train} learns from the relations that BioRED's curators marked as novel.",
            remedy=remedy,
            label=Operation("classifier.label"),
            train=Operation("classifier.train", (Parameter("labels_from", "biored"),)),
        )
    raise ClassifierError(
        "There are {important_count:,} important and {unimportant_count:,} unimportant examples, in {paper_count:,} "
        "papers. Training needs both classes: {min_examples} examples of each, in {min_papers} papers outside the "
        "test set. {remedy}",
        important_count=label_summary.important,
        unimportant_count=label_summary.unimportant,
        paper_count=label_summary.papers,
        min_examples=_MIN_EXAMPLES_PER_CLASS,
        min_papers=FOLD_COUNT,
        remedy=remedy,
    )


def _resolve_path(path: str | Path | None) -> str | None:
    return str(Path(path).expanduser().resolve()) if path else None
