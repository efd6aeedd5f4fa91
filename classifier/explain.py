"""Explanation of a model by SHAP values (Lundberg and Lee 2017), for a sample of statements or a single one."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from ..corpus.errors import ClassifierError
from ..corpus.identifiers import normalize_paper_id
from ..corpus.io.atomic_write import create_atomically, write_atomically
from ..corpus.messages import Message, Operation
from ..corpus.progress import report_progress
from ..corpus.sql import DuckDbConnection, fetch_row
from ..corpus.tables import STATEMENT_KEY
from .coverage import create_unscored_table
from .data_scope import TRIPLE_HASH_SQL
from .features.extractor import StatementFeatureExtractor
from .features.sections import IN_SUMMARY_SQL
from .results import Explanation, Reasons
from .trained_model import TrainedModel

log = logging.getLogger(__name__)

_SAMPLE_SIZE = 400
_PLOTTED_FEATURE_COUNT = 20


def explain_model(
    extractor: StatementFeatureExtractor, model: TrainedModel, plot_path: Path, *, overwrite: bool
) -> Explanation:
    """Rank the features of `model` by mean absolute SHAP value, and write SHAP's summary plot.

    Args:
        extractor: The feature extractor of the corpus to sample.
        model: The model to explain.
        plot_path: The output file, whose suffix selects the image format.
        overwrite: Whether `plot_path` may exist already.

    Raises:
        ClassifierError: The corpus is empty, or every SHAP value is 0.
    """
    inputs = model.build_inputs(_sample_statements(extractor, model))
    report_progress(log, "Explaining statements", detail=f"sample of {len(inputs):,}")
    shap_values = model.predictor.compute_shap_values(inputs.to_numpy(), inputs.to_numpy())
    mean_effects = np.abs(shap_values).mean(axis=0)
    ranked_indices = np.argsort(-mean_effects, kind="stable")[: np.count_nonzero(mean_effects)]
    if not ranked_indices.size:
        raise ClassifierError(
            "The model predicts the same probability for every sampled statement, so there is nothing to explain."
        )
    open_output = write_atomically if overwrite else create_atomically
    with open_output(plot_path) as temporary_path:
        _write_summary_plot(shap_values[:, ranked_indices], inputs.iloc[:, ranked_indices], temporary_path)
    features = pd.DataFrame({"feature": inputs.columns[ranked_indices], "mean_effect": mean_effects[ranked_indices]})
    return Explanation(len(inputs), str(plot_path), features)


def explain_statement(
    extractor: StatementFeatureExtractor, model: TrainedModel, triple: list[str], paper: str | None
) -> Reasons:
    """Compute the SHAP values of one statement's score.

    Args:
        extractor: The feature extractor of the corpus that contains the statement.
        model: The model to explain.
        triple: The subject's id, the predicate and the object's id.
        paper: The paper's id, or None for the earliest paper that states `triple`.

    Raises:
        ClassifierError: There is no such statement.
    """
    db = extractor.db
    card = model.card
    db.execute(
        f"""CREATE TABLE requested_statement AS SELECT {STATEMENT_KEY} FROM statements
        WHERE (subject, predicate, object) = ($1, $2, $3) AND ($4 IS NULL OR paper IN ($4, $5))
        ORDER BY last_day, paper LIMIT 1""",
        [*triple, paper, paper and normalize_paper_id(paper)],
    )
    statement_keys = db.table("requested_statement").fetchall()
    if not statement_keys:
        raise ClassifierError(
            "{problem} {triple}. Run {evidence} to list the statements that link two concepts.",
            problem=Message("Paper {paper} does not state", paper=paper) if paper else "No paper states",
            triple=" ".join(triple),
            evidence=Operation("evidence"),
        )
    create_unscored_table(db, card, f"({STATEMENT_KEY}) IN (SELECT ({STATEMENT_KEY}) FROM requested_statement)")
    for (reason,) in db.sql("SELECT reason FROM unscored_statements").fetchall():
        log.warning("This statement stays unscored, and the figures below are unreliable, because %s.", reason)
    row = extractor.extract_features("requested_statement", card.model, card.source, model.frequencies)
    background_rows = _sample_statements(extractor, model)
    inputs = model.build_inputs(row)
    background = model.build_inputs(background_rows)
    (shap_values,) = model.predictor.compute_shap_values(inputs.to_numpy(), background.to_numpy())
    probabilities = model.predict_probabilities(row)

    # The model's inputs encode predicates and words as numbers, so display the values from before encoding.
    raw_features = row.to_pylist()[0] | {"wording": None}
    values = [_format_feature_value(raw_features.get(name, value)) for name, value in inputs.iloc[0].items()]
    table = pd.DataFrame({"feature": inputs.columns, "value": values, "effect": shap_values})
    base_logit = model.predictor.predict_logits(inputs.to_numpy())[0] - shap_values.sum()
    return Reasons(
        *statement_keys[0],
        typical_chance=float(expit(base_logit)),
        chance=float(probabilities[0]),
        earlier_papers=_count_earlier_papers(db) if model.has_repeat_cap else None,
        importance=int(model.compute_scores(row, probabilities)[0]) / 100,
        reasons=table[table["effect"] != 0].sort_values("effect", key=abs, ascending=False, ignore_index=True),
    )


def _count_earlier_papers(db: DuckDbConnection) -> int:
    """Return the number of papers that state the triple of `requested_statement`, and end before its paper begins."""
    return fetch_row(
        db,
        f"""SELECT count(DISTINCT paper) FROM statements JOIN (
            SELECT {TRIPLE_HASH_SQL} AS triple_hash, first_day AS requested_day
            FROM statements SEMI JOIN requested_statement USING ({STATEMENT_KEY})
        ) ON triple_hash = {TRIPLE_HASH_SQL} AND last_day < requested_day""",
    )[0]


def _sample_statements(extractor: StatementFeatureExtractor, model: TrainedModel) -> pa.Table:
    """Return the features of a deterministic sample of statements.

    The sample prefers statements outside the summary, like the training examples, and then those outside the
    training papers.
    """
    db = extractor.db
    card = model.card
    db.register("training_papers", model.training_papers)
    db.execute(f"""
        CREATE TABLE sampled_statements AS SELECT {STATEMENT_KEY} FROM (
            SELECT {STATEMENT_KEY},
                ({IN_SUMMARY_SQL[card.source]}, paper IN (FROM training_papers), hash(hash({STATEMENT_KEY})))
                AS sort_key
            FROM mentions ORDER BY sort_key LIMIT {20 * _SAMPLE_SIZE}
        ) GROUP BY ALL ORDER BY min(sort_key) LIMIT {_SAMPLE_SIZE}
    """)
    if not len(db.table("sampled_statements")):
        raise ClassifierError("There are no statements to explain. Run {load} first.", load=Operation("load"))
    return extractor.extract_features("sampled_statements", card.model, card.source, model.frequencies)


def _format_feature_value(value: object) -> str:
    if isinstance(value, str):
        return value
    if pd.isna([value])[0]:
        return ""
    return f"{value:.4g}"


def _write_summary_plot(shap_values: np.ndarray, inputs: pd.DataFrame, path: Path) -> None:
    # These imports are slow, and explaining a single statement with `best` needs neither library.
    import matplotlib
    import shap
    from matplotlib.figure import Figure

    feature_names = [name.replace("_", " ") for name in inputs.columns]
    explanation = shap.Explanation(shap_values, data=inputs.to_numpy(), feature_names=feature_names)
    height = 1.5 + 0.4 * min(_PLOTTED_FEATURE_COUNT, len(feature_names))
    # A predicate may contain dollar signs, which matplotlib would parse as mathtext.
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(10, height), layout="constrained")
        axes = figure.subplots()
        shap.plots.beeswarm(
            explanation, _PLOTTED_FEATURE_COUNT, ax=axes, plot_size=None, show=False, group_remaining_features=False
        )
        axes.set_xlabel("SHAP value: effect on the log odds of being important")
        figure.savefig(path, dpi=120)
