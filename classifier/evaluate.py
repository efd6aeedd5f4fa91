"""Evaluation of a model on labelled papers outside its training set."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from ..corpus.errors import ClassifierError
from ..corpus.messages import Parameter
from ..corpus.tables import STATEMENT_KEY
from .calibration import round_to_percent
from .config import Rules
from .data_scope import DataScope, create_scope_tables
from .features.extractor import StatementFeatureExtractor
from .labels import label_statements
from .metrics import compute_calibration_error, compute_metric_table, compute_weighted_metrics
from .results import Metrics
from .train import create_examples_table
from .trained_model import TrainedModel
from .transfer import Transfer, label_other_corpus

_MAX_EXAMPLE_COUNT = 300_000


def evaluate_model(extractor: StatementFeatureExtractor, model: TrainedModel, after: date | None) -> Metrics:
    """Label the test papers by the rules that `model` was trained with, and compare its predictions with the labels.

    Args:
        extractor: The feature extractor of the corpus to test on.
        model: The model. Its training papers are excluded.
        after: If set, use only papers from this date on.

    Raises:
        ClassifierError: The test examples do not include both classes.
    """
    db = extractor.db
    card = model.card
    reference = Path(card.reference) if card.reference else None
    create_scope_tables(db, DataScope(after=after, reference=reference))
    if card.labels_from and card.coverage:
        label_summary, _ = label_other_corpus(db, Transfer("The test corpus", card.coverage))
    else:
        label_summary = label_statements(
            db, Rules(**card.rules), has_reference=bool(card.reference), training_source=card.source
        )
    db.register("training_papers", model.training_papers)
    create_examples_table(db, "paper NOT IN (FROM training_papers)", card.seed, _MAX_EXAMPLE_COUNT)
    label_query = f"SELECT is_important FROM examples ORDER BY {STATEMENT_KEY}"
    labels = np.asarray(db.sql(label_query).fetchnumpy()["is_important"])
    if len(set(labels)) < 2:
        raise ClassifierError(
            "The papers outside the model's training set have {important_count} important examples of "
            "{example_count}, and a test needs both classes. Set {after} to an earlier date, or {on} to another file.",
            important_count=int(labels.sum()),
            example_count=len(labels),
            after=Parameter("after"),
            on=Parameter("on"),
        )

    rows = extractor.extract_features("examples", card.model, label_summary.source, model.frequencies)
    probabilities = model.predict_probabilities(rows)
    predictions = round_to_percent(probabilities) >= model.threshold
    paper_indices = pd.factorize(rows["paper"].to_pandas())[0]
    metric_table = compute_metric_table(labels, probabilities, predictions, paper_indices)
    scores = model.compute_scores(rows, probabilities)
    return Metrics(
        examples=len(labels),
        important=int(labels.sum()),
        **{str(name): float(value) for name, value in metric_table["value"].items()},
        calibration_error=compute_calibration_error(labels, probabilities),
        majority_accuracy=float(metric_table["majority_class"]["accuracy"]),
        threshold=card.threshold,
        auroc_as_scored=compute_weighted_metrics(labels, scores, labels, np.ones(len(labels)))["auroc"],
        intervals=metric_table,
    )
