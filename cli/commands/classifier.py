"""Commands that label statements, and train, test, explain and apply the importance classifier."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from ...api import ModelKind, Rules, Settings, Workspace, is_first_process
from ..classifier_options import EpochsOption, LayersOption, VocabularyOption
from ..formatters import print_status
from ..options import SeedOption, add_shared_options
from ..output import Output

app = Typer()
classifier_app = Typer(no_args_is_help=True, help="Learn which statements are a paper's own contribution.")
app.add_typer(classifier_app, name="classifier")

_MAX_FEATURE_COUNT = 15

BeforeOption = Annotated[str | None, Option(metavar="DATE", help="Use only papers whose period ends before this date.")]
AfterOption = Annotated[
    str | None, Option(metavar="DATE", help="Use only papers whose period starts on or after this date.")
]
ReferenceOption = Annotated[Path | None, Option(metavar="WORKSPACE", help="Background literature, such as SemMedDB.")]


@classifier_app.command("label")
@add_shared_options
def label_statements(
    workspace: Workspace,
    output: Output,
    rules: Rules,
    before: BeforeOption = None,
    after: AfterOption = None,
    reference: ReferenceOption = None,
) -> None:
    """Count and show the examples that training with the same options would use.

    Example: semlbd classifier label --before 2013
    """
    labels = workspace.classifier.label(rules, before=before, after=after, reference=reference)
    output.print_record(labels)
    output.print_text()
    output.print_supplementary_table(labels.examples)


@classifier_app.command("pretrain")
@add_shared_options
def pretrain_model(
    workspace: Workspace,
    output: Output,
    before: BeforeOption = None,
    after: AfterOption = None,
    reference: ReferenceOption = None,
    epochs: EpochsOption = None,
    vocabulary: VocabularyOption = None,
    layers: LayersOption = None,
    seed: SeedOption = 0,
) -> None:
    """Pretrain bert on the triples of --reference, or else of this corpus. An interrupted run resumes.

    Example: semlbd classifier pretrain --reference semmeddb --before 2021
    """
    settings = Settings(epochs=epochs, vocabulary=vocabulary, layers=layers)
    card = workspace.classifier.pretrain(settings, before=before, after=after, reference=reference, seed=seed)
    if is_first_process():
        output.print_record(card)


@classifier_app.command("train")
@add_shared_options
def train_model(
    workspace: Workspace,
    output: Output,
    rules: Rules,
    settings: Settings,
    model: Annotated[
        ModelKind,
        Option(help="best: boosted trees and a text model. features: Preiss (2021). bert: Preiss (2023)."),
    ] = "best",
    before: BeforeOption = None,
    after: AfterOption = None,
    reference: ReferenceOption = None,
    seed: SeedOption = 0,
    labels_from: Annotated[
        str | None,
        Option(
            metavar="PATH|biored",
            help="Learn from another corpus's labels, such as BioRED's, which is downloaded once.",
            rich_help_panel="Labels",
        ),
    ] = None,
) -> None:
    """Train a model. The scores change only with `score`.

    Example: semlbd classifier train --before 2013
    """
    card = workspace.classifier.train(
        rules,
        settings,
        model=model,
        before=before,
        after=after,
        reference=reference,
        seed=seed,
        labels_from=labels_from,
    )
    if not is_first_process():
        return
    output.print_record(card)
    output.print_text()
    for component, values in card.settings.items():
        entries = [f"{name} {value}".replace("_", " ") for name, value in values.items() if value is not None]
        output.print_text(f"{component}: {', '.join(entries)}")
    output.print_text("\n`semlbd classifier test` evaluates this model, and `semlbd score` applies it.")


@classifier_app.command("test")
@add_shared_options
def evaluate_model(
    workspace: Workspace,
    output: Output,
    after: AfterOption = None,
    on: Annotated[Path | None, Option(metavar="FILE", help="Test on this file instead of the corpus.")] = None,
) -> None:
    """Test the latest model on papers that it was not trained on.

    Example: semlbd classifier test --after 2013
    """
    metrics = workspace.classifier.test(after=after, on=on)
    output.print_record(metrics, omitted_fields=metrics.intervals.index)
    output.print_text()
    output.print_supplementary_table(metrics.intervals.reset_index())


@classifier_app.command("explain")
@add_shared_options
def explain_model(
    workspace: Workspace,
    output: Output,
    triple: Annotated[
        list[str] | None,
        Argument(metavar="[SUBJECT PREDICATE OBJECT]", help="The statement to explain.", show_default=False),
    ] = None,
    paper: Annotated[str | None, Option(metavar="ID", help="The statement's paper. By default its first.")] = None,
    plot_path: Annotated[Path | None, Option("--output", metavar="FILE", help="A new .png, .svg or .pdf file.")] = None,
) -> None:
    """Draw the SHAP summary plot of the latest model, or list the SHAP values of one statement.

    Example: semlbd classifier explain P04637 INTERACTS_WITH Q00987
    """
    if triple and len(triple) == 3 and not plot_path:
        result = workspace.classifier.reasons(*triple, paper=paper)
        features = result.reasons
    elif not (triple or paper):
        result = workspace.classifier.explain(plot_path)
        features = result.features
    else:
        raise BadParameter("Give a subject, a predicate and an object for one statement, or none of them for the plot.")
    if output.format == "csv":
        output.print_rows(features)
        return
    output.print_record(result)
    output.print_text()
    output.print_supplementary_table(features[:_MAX_FEATURE_COUNT])
    if len(features) > _MAX_FEATURE_COUNT:
        output.print_text(f"\n--format csv lists all {len(features)} features.")


@app.command("score")
@add_shared_options
def score_statements(
    workspace: Workspace,
    output: Output,
    threshold: Annotated[
        float | None,
        Option(metavar="X", help="The minimum score of a flagged statement, 0 to 1. By default the model's."),
    ] = None,
    again: Annotated[bool, Option("--again", help="Also score what this model has scored already.")] = False,
    from_files: Annotated[bool, Option("--from-files", help="Use the loaded files' importance column.")] = False,
) -> None:
    """Score statements with the latest model, and store their importance and flags.

    Example: semlbd score --threshold 0.6
    """
    scored = workspace.score(threshold=threshold, again=again, from_files=from_files)
    print_status(output, scored)
    if len(scored.unscored):
        output.print_text("\nStatements that stay unscored, since the model was trained on none like them:")
        output.print_supplementary_table(scored.unscored)
    caveat = ", in which a row without a paper counts as one" if scored.rows_without_paper else ""
    output.print_text(f"\nTriples with a flag, by their number of papers{caveat}:")
    percentages = scored.by_support["share"].map("{:.1%}".format)
    output.print_supplementary_table(scored.by_support.assign(share=percentages))
