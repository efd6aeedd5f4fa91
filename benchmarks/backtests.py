"""Backtest the rankers on four real corpora, print the table of docs/results.md, and write a report for each.

    python benchmarks/backtests.py DATA_DIRECTORY OUTPUT_DIRECTORY [--earlier] [--corpora ctd rare] [--no-learned]

DATA_DIRECTORY has the files in CORPORA. A workspace that a previous run left in OUTPUT_DIRECTORY is reused, and one in
--workspaces is copied there. Settings must be chosen with --earlier, whose windows end at the cut-offs
of the default run.
"""

import argparse
import shutil
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from semlbd.api import Evaluation, Question, Workspace, write_report


class Corpus(NamedTuple):
    """A corpus and its time windows.

    Attributes:
        file_name: Its path in the data directory.
        test_cutoff: The year of the default run.
        horizon_years: The length of a window. The window of --earlier starts that long before `test_cutoff`.
    """

    file_name: str
    test_cutoff: int
    horizon_years: int


CORPORA = {
    "ctd": Corpus("tables/ctd.csv.gz", 2012, 5),
    "rare": Corpus("pubtator3/rare-diseases.jsonl.gz", 2018, 6),
    "proteins": Corpus("tables/proteins.csv.gz", 2013, 4),
    "migraine": Corpus("tables/migraine-mesh.csv.gz", 1983, 5),
}
CLASSIC_RANKERS = ["ltc", "adamic-adar", "resource-allocation", "min-jaccard", "dwpc", "fisher"]
START_COUNT = 1500
RESAMPLE_COUNT = 2000


class Backtest(NamedTuple):
    """The evaluations of one corpus in one window.

    Attributes:
        workspace: The corpus.
        cutoff: The year in which the window starts.
        horizon_years: Its length.
        output_directory: Where reports are written.
    """

    workspace: Workspace
    cutoff: int
    horizon_years: int
    output_directory: Path

    def evaluate_ranking(self, name: str, question: Question, **plan: Any) -> Evaluation:
        """Evaluate the rankers on START_COUNT starts, and publish the result as `name`. `plan` has further options."""
        start_time = time.perf_counter()
        evaluation = self.workspace.evaluate(
            self.cutoff, question, horizon=self.horizon_years, ranking=True, sample=START_COUNT, **plan
        )
        self.publish_evaluation(name, evaluation)
        print(f"{time.perf_counter() - start_time:.0f} s", flush=True)
        return evaluation

    def publish_evaluation(self, name: str, evaluation: Evaluation) -> None:
        """Print `evaluation` under the heading `name`, and write its report, which replaces that of an earlier run."""
        print(f"\n== {name}", evaluation.verdict, *evaluation.format_headline(), sep="\n")
        for table in evaluation.build_tables():
            print(f"\n{table.title}\n{table.rows.to_string(index=False)}")
        print("", *evaluation.notes, sep="\n", flush=True)
        report_path = self.output_directory / f"{name}-{self.cutoff}.html"
        report_path.unlink(missing_ok=True)
        write_report(evaluation, report_path)


def get_hits(evaluation: Evaluation, column: str = "hits") -> pd.DataFrame:
    """Return `column` of the per-start results, with a row for each start and a column for each ranker."""
    assert evaluation.per_start is not None
    return evaluation.per_start.pivot(index="start", columns="ranker", values=column)


def format_ratio(numerator: pd.Series, denominator: pd.Series) -> str:
    """Return the ratio of two sums of per-start hits, with a 95% paired bootstrap interval over the starts."""
    assert numerator.index.equals(denominator.index)
    start_count = len(numerator)
    resampled_indices = np.random.default_rng(0).integers(start_count, size=(RESAMPLE_COUNT, start_count))
    numerator_sums = numerator.to_numpy()[resampled_indices].sum(axis=1)
    denominator_sums = denominator.to_numpy()[resampled_indices].sum(axis=1)
    low, high = np.percentile(numerator_sums / denominator_sums, [2.5, 97.5])
    return f"{numerator.sum() / denominator.sum():.3f} ({low:.3f} to {high:.3f})"


def summarize_ranker(evaluation: Evaluation, ranker: str) -> dict[str, str]:
    """Return the precision of `ranker`, its hits over the stronger popularity baseline, and its lift."""
    assert evaluation.ranking is not None
    hits = get_hits(evaluation)
    return {
        f"{ranker}: precision at 20": f"{evaluation.ranking['precision'][ranker]:.4f}",
        f"{ranker} over popularity": f"{format_ratio(hits[ranker], hits[evaluation.baseline])}, {evaluation.baseline}",
        f"{ranker}: lift": format_ratio(hits[ranker], get_hits(evaluation, "expected_hits")[ranker]),
    }


def compare_with_classics(backtest: Backtest, name: str, hybrid: Evaluation, **plan: Any) -> str:
    """Return the hits of `hybrid` over those of the best classic ranker at two hops, in its better direction."""
    classic_hits = {}
    for direction in ("natural", "either"):
        question = Question(target_types=hybrid.recipe["question"]["target_types"], hops=2, direction=direction)
        hits = get_hits(backtest.evaluate_ranking(f"{name}-{direction}", question, rankers=CLASSIC_RANKERS, **plan))
        classic_hits |= {f"{ranker}, {direction}": hits[ranker] for ranker in CLASSIC_RANKERS}
    best_classic = max(classic_hits, key=lambda label: classic_hits[label].sum())
    return f"{format_ratio(get_hits(hybrid)['hybrid'], classic_hits[best_classic])}, {best_classic}"


def measure_typed_corpus(backtest: Backtest, untyped: Workspace, hybrid: Evaluation) -> dict[str, str]:
    """Measure ctd from chemicals to diseases, and compare `hybrid` with the same ranker on `untyped`."""
    name = "ctd-chemicals-to-diseases"
    to_diseases = backtest.evaluate_ranking(name, Question(target_types="dsyn"), rankers="hybrid", start_types="chem")
    over_classics = compare_with_classics(backtest, name, to_diseases, start_types="chem")
    without_types = backtest._replace(workspace=untyped).evaluate_ranking("ctd-untyped", Question(), rankers="hybrid")
    return {
        "hybrid over the best two-hop classic, chemicals to diseases": over_classics,
        "hybrid without types over hybrid": format_ratio(get_hits(without_types)["hybrid"], get_hits(hybrid)["hybrid"]),
    }


def measure_importance(backtest: Backtest, unscored: Evaluation, *, is_earlier: bool) -> dict[str, str]:
    """Score the corpus of `backtest` by a model of the papers before the cut-off, and measure what importance adds."""
    workspace = backtest.workspace
    workspace.classifier.train(before=backtest.cutoff)
    workspace.score()
    question = Question(ranker=unscored.recipe["question"]["ranker"])
    scored = backtest.evaluate_ranking("proteins-scored", question)
    # The filters of the papers' method count every later statement, which an earlier run must not see.
    horizon = backtest.horizon_years if is_earlier else None
    filters = workspace.evaluate(backtest.cutoff, question, horizon=horizon, filters=True)
    backtest.publish_evaluation("proteins-filters", filters)
    hits = get_hits(scored)
    results = {"importance over ltc": format_ratio(hits["importance"], hits["ltc"])}
    if question.ranker == "learned":
        results["learned with importance over learned"] = format_ratio(hits["learned"], get_hits(unscored)["learned"])
    return results


def open_workspace(name: str, arguments: argparse.Namespace) -> Workspace:
    """Return the workspace `name` in the output directory, after copying or loading it if it does not exist."""
    path = arguments.output_directory / name
    if not path.exists() and arguments.workspaces and (arguments.workspaces / name).is_dir():
        shutil.copytree(arguments.workspaces / name, path)
    if not path.exists():
        corpus_name = name.removesuffix("-untyped")
        source_path = arguments.data_directory / CORPORA[corpus_name].file_name
        if name != corpus_name:
            rows = pd.read_csv(source_path, dtype="str", na_filter=False)
            source_path = arguments.output_directory / f"{name}.csv"
            rows.drop(columns=["subject_type", "object_type"]).to_csv(source_path, index=False)
        with Workspace(path) as workspace:
            workspace.load(source_path)
    return Workspace(path)


def measure_corpus(name: str, arguments: argparse.Namespace) -> pd.Series:
    """Run all backtests of the corpus `name`, and return its column of the table."""
    _, test_cutoff, horizon_years = CORPORA[name]
    cutoff = test_cutoff - horizon_years if arguments.earlier else test_cutoff
    backtest = Backtest(open_workspace(name, arguments), cutoff, horizon_years, arguments.output_directory)
    evaluation = backtest.evaluate_ranking(name, Question(ranker="learned" if arguments.learned else "hybrid"))
    results = summarize_ranker(evaluation, "hybrid")
    results["hybrid over the best two-hop classic"] = compare_with_classics(backtest, name, evaluation)
    if arguments.learned:
        results |= summarize_ranker(evaluation, "learned")
    if name == "ctd":
        results |= measure_typed_corpus(backtest, open_workspace("ctd-untyped", arguments), evaluation)
    if name == "proteins" and arguments.importance:
        # Scoring changes a workspace, and the next run needs the unscored one.
        scored_path = arguments.output_directory / f"proteins-scored-{cutoff}"
        if not scored_path.exists():
            shutil.copytree(backtest.workspace.path, scored_path)
        with Workspace(scored_path) as scored_workspace:
            scored_backtest = backtest._replace(workspace=scored_workspace)
            results |= measure_importance(scored_backtest, evaluation, is_earlier=arguments.earlier)
    return pd.Series(results, name=f"{name}, {cutoff} + {horizon_years}")


def main() -> None:
    """Run the backtests that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_directory", type=Path, help="the directory of real data")
    parser.add_argument("output_directory", type=Path, help="the directory for the workspaces and reports")
    parser.add_argument("--workspaces", type=Path, help="a directory of loaded workspaces, each named as its corpus")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA), help="the corpora to measure")
    parser.add_argument("--earlier", action="store_true", help="use the cut-offs on which settings may be chosen")
    for flag, help_text in [
        ("--learned", "train and measure learned"),
        ("--importance", "score proteins, and compare"),
    ]:
        parser.add_argument(flag, action=argparse.BooleanOptionalAction, default=True, help=help_text)
    arguments = parser.parse_args()
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    table = pd.concat([measure_corpus(name, arguments) for name in arguments.corpora], axis=1)
    print(f"\n{table.fillna('').to_string()}")


if __name__ == "__main__":
    main()
