"""The result types of labelling, training, testing and explaining. This module imports no numerical library."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from .config import ModelKind, TrainingSource

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Labels:
    """The number of statements with each labelling outcome.

    Attributes:
        important: Statements labelled important.
        unimportant: Statements labelled unimportant.
        unlabelled: Statements excluded because their paper's summary has no triple to compare with.
        in_band: Statements excluded because their similarity is between the two thresholds.
        known: Statements excluded because the reference already has the triple.
        frequent: Statements excluded because they have one of the reference's 1% most frequent concepts.
        from_files: Important and unimportant statements whose label comes from a loaded file.
        papers: The number of papers with an important or unimportant statement.
        source: The source of labels, with "auto" resolved.
        rule: A description of the rules that were applied.
        examples: Up to three statements of each outcome.
    """

    important: int
    unimportant: int
    unlabelled: int
    in_band: int
    known: int
    frequent: int
    from_files: int
    papers: int
    source: TrainingSource
    rule: str
    examples: pd.DataFrame


class Coverage(TypedDict):
    """The kinds of statement that a model was trained on, and scores.

    Attributes:
        predicates: The predicates of the training examples.
        field_sets: The combinations of fields, such as `section` and `sentence`, that enough examples have, with the
            smallest first.
    """

    predicates: list[str]
    field_sets: list[list[str]]


@dataclass(frozen=True)
class Card:
    """The provenance of a trained model. Dates are in ISO 8601 format.

    Attributes:
        name: The name of the model's directory.
        model: The kind of model.
        before: The exclusive upper bound on the dates of the selected papers, if any.
        after: The inclusive lower bound on the dates of the selected papers, if any.
        reference: The absolute path of the reference workspace, if any.
        data_before: A date that every paper used in training, including the reference's, is known to precede. None
            if there is no such bound.
        newest_paper: The latest date of a selected paper.
        seed: The random seed.
        examples: The number of labelled statements in the training set.
        important: The number of those that are important.
        threshold: The score with the highest F0.5 on the validation papers. F0.5 weights precision twice as much as
            recall.
        validation_auroc: The AUROC on the validation papers.
        fingerprint: The fingerprint of the training corpus.
        source: The source of labels, with "auto" resolved.
        rule: A description of the labelling rules.
        rules: The fields of `Rules`.
        settings: The hyperparameters that were used, after defaults and any search, by model component.
        labels_from: "biored" or the absolute path of the corpus that gave the labels, if that is not the workspace's.
        validation_flagged_share: The fraction of the validation statements that `Workspace.score` would flag.
        coverage: The kinds of statement that the model scores. None, in a model of an earlier release, stands for all.
    """

    name: str
    model: ModelKind
    before: str | None
    after: str | None
    reference: str | None
    data_before: str | None
    newest_paper: str | None
    seed: int
    examples: int
    important: int
    threshold: float
    validation_auroc: float
    fingerprint: str
    source: TrainingSource
    rule: str
    rules: dict[str, Any]
    settings: dict[str, dict[str, Any]]
    labels_from: str | None = None
    validation_flagged_share: float | None = None
    coverage: Coverage | None = None


@dataclass(frozen=True)
class Pretrained:
    """The provenance of a pretrained language model of triples. Dates are in ISO 8601 format.

    Attributes:
        name: The name of the model's directory.
        data_before: A date that every paper used in pretraining is known to precede, or None.
        after: The inclusive lower bound on the dates of the selected papers, if any.
        reference: The path of the reference workspace, if any.
        seed: The random seed.
        statements: The number of statements in the training set.
        most_words: The requested maximum vocabulary size.
        vocabulary: The actual vocabulary size, which is below `most_words` for a small corpus.
        layers: The number of transformer layers.
        epochs: The number of passes over the data.
        held_out_loss: The mean cross-entropy of a masked token in held-out papers, by the full softmax. None if no
            held-out token is in the vocabulary.
    """

    name: str
    data_before: str | None
    after: str | None
    reference: str | None
    seed: int
    statements: int
    most_words: int
    vocabulary: int
    layers: int
    epochs: int
    held_out_loss: float | None


@dataclass(frozen=True)
class Metrics:
    """The performance of a model on labelled papers outside its training set.

    Attributes:
        examples: The number of labelled test statements.
        important: The number of those that are important.
        auroc: The area under the ROC curve of the predicted probabilities.
        accuracy: The fraction of examples classified correctly at `threshold`.
        balanced_accuracy: The mean of the two classes' recall.
        f1: The harmonic mean of `precision` and `recall`.
        precision: The fraction of flagged examples that are important.
        recall: The fraction of important examples that are flagged.
        calibration_error: The mean absolute difference between the predicted probability and the fraction of
            important examples, over ten probability bins.
        majority_accuracy: The accuracy of always predicting the majority class.
        threshold: The model's decision threshold.
        auroc_as_scored: The AUROC of the scores that `Workspace.score` stores. In those, `best` caps the scores of
            repeated triples, which the labels do not take into account.
        intervals: For each metric, its value, a 95% interval from resampling papers, and the majority-class baseline.
    """

    examples: int
    important: int
    auroc: float
    accuracy: float
    balanced_accuracy: float
    f1: float
    precision: float
    recall: float
    calibration_error: float
    majority_accuracy: float
    threshold: float
    auroc_as_scored: float
    intervals: pd.DataFrame


@dataclass(frozen=True)
class Explanation:
    """The importance of a model's features over a sample of statements.

    Attributes:
        statements: The sample size.
        plot: The path of the SHAP summary plot.
        features: Each feature with its mean absolute SHAP value in log odds, in descending order.
    """

    statements: int
    plot: str
    features: pd.DataFrame


@dataclass(frozen=True)
class Reasons:
    """The contribution of each feature to one statement's score.

    The log odds of `typical_chance` plus the sum of all effects equal the log odds of `chance`.

    Attributes:
        paper: The paper's id.
        subject: The subject's id.
        predicate: The predicate.
        object: The object's id.
        typical_chance: The SHAP base value, as a probability.
        chance: The predicted probability that the statement is important.
        earlier_papers: The number of earlier papers that state the triple, or None if the model does not use it.
        importance: The statement's score, from 0 to 1.
        reasons: Each feature with its value and its effect, a SHAP value in log odds, by descending absolute effect.
    """

    paper: str
    subject: str
    predicate: str
    object: str
    typical_chance: float
    chance: float
    earlier_papers: int | None
    importance: float
    reasons: pd.DataFrame
