"""The options that build the classifier's `Rules` and `Settings`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..api import LabelSource, Rules, Settings


def _declare_label_option(help_text: str, metavar: str | None = None) -> Any:
    return Option(help=help_text, metavar=metavar, rich_help_panel="Labels")


def _declare_training_option(help_text: str, *flags: str, metavar: str | None = "N") -> Any:
    return Option(*flags, help=help_text, metavar=metavar, rich_help_panel="Training")


EpochsOption = Annotated[
    int | None, _declare_training_option("Passes over the data: 2 for bert, and up to 200 for features.")
]
VocabularyOption = Annotated[int | None, _declare_training_option("bert: the maximum vocabulary size; 100,000.")]
LayersOption = Annotated[int | None, _declare_training_option("bert: transformer layers; 2.")]


def build_rules(
    labels: Annotated[
        LabelSource, _declare_label_option("The loaded files' labels, or similarity to the abstract or the title.")
    ] = Rules.labels,
    concept_vectors: Annotated[Path | None, _declare_label_option("cui2vec's CSV, or word2vec text.", "FILE")] = None,
    word_vectors: Annotated[Path | None, _declare_label_option("GloVe's text, for predicates.", "FILE")] = None,
    important_from: Annotated[
        float, _declare_label_option("The minimum similarity of an important statement.", "N")
    ] = Rules.important_from,
    unimportant_to: Annotated[
        float, _declare_label_option("The maximum similarity of an unimportant statement.", "N")
    ] = Rules.unimportant_to,
    band: Annotated[bool, _declare_label_option("Exclude the statements between the two thresholds.")] = True,
) -> Rules:
    """Return the Rules whose fields have the values of these options."""
    return Rules(
        labels=labels,
        concept_vectors=concept_vectors,
        word_vectors=word_vectors,
        important_from=important_from,
        unimportant_to=unimportant_to,
        band=band,
    )


def build_settings(
    epochs: EpochsOption = None,
    depth: Annotated[int | None, _declare_training_option("features: hidden layers; 4.")] = None,
    dropout: Annotated[float | None, _declare_training_option("features: the fraction of units dropped; 0.")] = None,
    class_weight: Annotated[
        float | None, _declare_training_option("features: the weight of an important example; 1.")
    ] = None,
    under_sampling: Annotated[
        float | None,
        _declare_training_option("features: examples of the larger class for each of the smaller; 1. 0 keeps all."),
    ] = None,
    search: Annotated[
        bool | None,
        _declare_training_option("features: try several values of each unset option.", "--search", metavar=None),
    ] = None,
    vocabulary: VocabularyOption = None,
    layers: LayersOption = None,
) -> Settings:
    """Return the Settings whose fields have the values of these options."""
    return Settings(
        epochs=epochs,
        depth=depth,
        dropout=dropout,
        class_weight=class_weight,
        under_sampling=under_sampling,
        search=search,
        vocabulary=vocabulary,
        layers=layers,
    )
