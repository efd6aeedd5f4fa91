"""The parameters of labelling and training. This module imports no numerical library."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from ..corpus.errors import ClassifierError, require_choice
from ..corpus.messages import Parameter, join_messages

ModelKind = Literal["best", "features", "bert"]
LabelSource = Literal["auto", "files", "abstract", "title"]
TrainingSource = Literal[LabelSource, "transfer"]
"""The source of a trained model's labels. "transfer" stands for those of another corpus."""

_SETTING_RANGES = {
    "epochs": (1, 10_000),
    "depth": (1, 6),
    "dropout": (0, 0.9),
    "class_weight": (0.01, 100),
    "under_sampling": (0, 1000),
    "vocabulary": (10, 2_000_000),
    "layers": (1, 24),
}
_SETTINGS_BY_MODEL = {
    "best": (),
    "features": ("epochs", "depth", "dropout", "class_weight", "under_sampling", "search"),
    "bert": ("epochs", "vocabulary", "layers"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules that assign labels to statements.

    Attributes:
        labels: The source of labels. "files" uses the labels in the loaded files. "abstract" compares the body with
            the abstract. "title" compares the rest of a paper with its title and its abstract's conclusion. "auto"
            uses the files' labels where there are any, and otherwise the first of the other two that applies.
        concept_vectors: The path of concept embeddings, in cui2vec's CSV format or word2vec's text format.
        word_vectors: The path of embeddings for the words of predicates, in GloVe's text format.
        important_from: The minimum similarity of an important statement. Similarities are at most 3.
        unimportant_to: The maximum similarity of an unimportant statement.
        band: Whether to exclude the buffer band, the statements between the two thresholds. If False, they are
            labelled unimportant.

    Raises:
        InvalidParameterError: `labels` is not a valid choice.
        ClassifierError: A threshold is out of range, or is set without vectors.
    """

    labels: LabelSource = "auto"
    concept_vectors: str | Path | None = None
    word_vectors: str | Path | None = None
    important_from: float = 2.5
    unimportant_to: float = 1.5
    band: bool = True

    def __post_init__(self) -> None:
        """Validate the fields."""
        require_choice("labels", self.labels, LabelSource)
        if not 0 < self.important_from <= 3:
            raise ClassifierError(
                "{parameter} must be above 0 and at most 3, not {value}.",
                parameter=Parameter("important_from"),
                value=self.important_from,
            )
        if self.band and not self.unimportant_to <= self.important_from:
            raise ClassifierError(
                "{lower} must not be above {upper}, but they are {lower_value} and {upper_value}.",
                lower=Parameter("unimportant_to"),
                upper=Parameter("important_from"),
                lower_value=self.unimportant_to,
                upper_value=self.important_from,
            )
        thresholds = (self.important_from, self.unimportant_to)
        if not self.by_similarity and thresholds != (Rules.important_from, Rules.unimportant_to):
            raise ClassifierError(
                "Thresholds of similarity need vectors. Set {concept_vectors} or {word_vectors}.",
                concept_vectors=Parameter("concept_vectors"),
                word_vectors=Parameter("word_vectors"),
            )

    @property
    def by_similarity(self) -> bool:
        """Whether triples are compared by embedding similarity, instead of by exact match."""
        return bool(self.concept_vectors or self.word_vectors)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The hyperparameters of training. None selects the model's default, or leaves the value to the search.

    Attributes:
        epochs: The number of passes over the data. For `features`, it is the maximum.
        depth: The number of hidden layers of the `features` network.
        dropout: The dropout rate of the `features` network.
        class_weight: The loss weight of an important example. An unimportant example has the weight 1.
        under_sampling: The number of majority-class examples drawn per minority-class example. 0 keeps all.
        search: Whether to run a grid search over the settings above that are None.
        vocabulary: The maximum vocabulary size of `bert`.
        layers: The number of transformer layers of `bert`.

    Raises:
        ClassifierError: A value is out of range.
    """

    epochs: int | None = None
    depth: int | None = None
    dropout: float | None = None
    class_weight: float | None = None
    under_sampling: float | None = None
    search: bool | None = None
    vocabulary: int | None = None
    layers: int | None = None

    def __post_init__(self) -> None:
        """Validate the fields."""
        for name, (minimum, maximum) in _SETTING_RANGES.items():
            value = getattr(self, name)
            if value is not None and not minimum <= value <= maximum:
                raise ClassifierError(
                    "{parameter} must be from {minimum} to {maximum:,}, not {value}.",
                    parameter=Parameter(name),
                    minimum=minimum,
                    maximum=maximum,
                    value=value,
                )

    def require_for(self, model: ModelKind) -> None:
        """Raise ClassifierError if a setting that `model` would ignore is not None."""
        require_choice("model", model, ModelKind)
        for field in fields(self):
            if getattr(self, field.name) is None or field.name in _SETTINGS_BY_MODEL[model]:
                continue
            supporting_models = [
                Parameter("model", kind) for kind, names in _SETTINGS_BY_MODEL.items() if field.name in names
            ]
            raise ClassifierError(
                "{parameter} is for {supporting_models}, not {model}.",
                parameter=Parameter(field.name),
                supporting_models=join_messages(" or ", supporting_models),
                model=model,
            )
