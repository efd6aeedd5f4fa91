"""Train and test each model on BioRED and on proteins, and measure what the default model's flags do for discovery.

python benchmarks/importance.py DATA_DIRECTORY [--models best features bert]
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from semlbd.api import Metrics, ModelKind, Question, Workspace

PROTEINS_CUTOFF = 2013
RARE_DISEASES_CUTOFF = 2018


def print_metrics(corpus_name: str, model_name: str, metrics: Metrics) -> None:
    """Print a table row with the test `metrics` of a model."""
    auroc = metrics.intervals.loc["auroc"]
    cells = [
        corpus_name,
        model_name,
        f"{metrics.examples:,}",
        f"{auroc['value']:.3f} ({auroc['low']:.3f} to {auroc['high']:.3f})",
        f"{metrics.auroc_as_scored:.3f}",
        f"{metrics.accuracy:.3f}",
        f"{metrics.majority_accuracy:.3f}",
        f"{metrics.calibration_error:.3f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def print_flags(corpus_name: str, workspace: Workspace, cutoff: int, *, allow_leak: bool) -> None:
    """Score `workspace` by its latest model, and compare its flags with random ones in a backtest at `cutoff`."""
    scored = workspace.score()
    print(f"\n{corpus_name}: {scored.important:,} of {scored.scored:,} flagged from {scored.threshold}")
    print(f"In validation: {scored.validation_flagged_share:.1%}\n{scored.by_support}")
    question = Question(ranker="ltc", hops=2, allow_leak=allow_leak)
    filters = workspace.evaluate(cutoff, question, filters=True, rankers="ltc").filters
    assert filters is not None
    columns = ["triples", "pairs", "hits", "precision", "lift", "lift_low", "lift_high"]
    print(filters.loc[filters["gold"] == "all", columns].to_string(index=False), flush=True)


def main() -> None:
    """Compare the models on the files in the directory on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_directory", type=Path, help="the directory of real data")
    parser.add_argument("--models", nargs="+", choices=get_args(ModelKind), default=["best", "features"])
    arguments = parser.parse_args()
    data_directory = arguments.data_directory
    train_path = data_directory / "biored/Train.PubTator.gz"
    dev_path = data_directory / "biored/Dev.PubTator.gz"
    with tempfile.TemporaryDirectory() as temporary_directory, ExitStack() as stack:

        def load_workspace(path: Path) -> Workspace:
            workspace = stack.enter_context(Workspace(Path(temporary_directory, path.name)))
            workspace.load(path)
            return workspace

        biored = load_workspace(train_path)
        proteins = load_workspace(data_directory / "tables/proteins.csv.gz")
        rare_diseases = load_workspace(data_directory / "pubtator3/rare-diseases.jsonl.gz")
        alzheimer = load_workspace(data_directory / "tables/alzheimer-semmeddb.csv.gz")
        print("| data | model | examples | AUROC | as scored | accuracy | majority | calibration error |")
        # `best` comes last, since `score` uses the latest model.
        for model_kind in [*(kind for kind in arguments.models if kind != "best"), "best"]:
            biored.classifier.train(model=model_kind)
            print_metrics("BioRED", model_kind, biored.classifier.test(on=dev_path))
            proteins.classifier.train(model=model_kind, before=PROTEINS_CUTOFF)
            print_metrics("proteins", model_kind, proteins.classifier.test(after=PROTEINS_CUTOFF))
        for model_name, workspace in [("annotated abstracts", rare_diseases), ("single sentences", alzheimer)]:
            workspace.classifier.train(labels_from=train_path)
            print_metrics("BioRED", f"--labels-from, for {model_name}", workspace.classifier.test(on=dev_path))

        print_flags("proteins", proteins, PROTEINS_CUTOFF, allow_leak=False)
        print_flags("rare diseases", rare_diseases, RARE_DISEASES_CUTOFF, allow_leak=True)


if __name__ == "__main__":
    main()
