"""Time hypothesis cards and the dossier, through the Python interface.

    python benchmarks/cards.py WORKSPACE

The starts are the concept with the most papers, and a sample in proportion to the number of papers. Each is listed as
the explorer does, and then three cards are opened: of its first candidate, and of two random rows. The card of one
random pair is opened without a list. Drugs
are timed apart, for four diseases. The dossier's stars are saved in a hard-linked copy beside WORKSPACE.
"""

import argparse
import logging
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from semlbd.api import Workspace

STARS_PER_START = 3
STARRED_START_COUNT = 3
DISEASE_POSITIONS = [0, 10, 100, 1000]


class Timings:
    """The elapsed and the CPU seconds of each repetition of some actions."""

    def __init__(self) -> None:
        """Start with no action."""
        self.seconds: dict[str, list[np.ndarray]] = defaultdict(list)

    @contextmanager
    def measure_action(self, label: str, unit_count: int = 1) -> Iterator[None]:
        """Record the block's time, divided by `unit_count`, under `label`."""
        start_times = np.array([time.perf_counter(), time.process_time()])
        yield
        seconds = (np.array([time.perf_counter(), time.process_time()]) - start_times) / unit_count
        self.seconds[label].append(seconds)

    def print_table(self) -> None:
        """Print a row for each action."""
        print("| action | times | median | 95% | maximum | CPU, 95% |\n|---|---|---|---|---|---|")
        for label, repetitions in self.seconds.items():
            elapsed, cpu = np.transpose(repetitions)
            figures = [*np.percentile(elapsed, [50, 95, 100]), np.percentile(cpu, 95)]
            print(f"| {label} | {len(elapsed)} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


def sample_starts(workspace: Workspace, count: int, generator: np.random.Generator) -> list[str]:
    """Return the ids of the concept of `workspace` with most papers, and of `count` - 1 weighted by their papers."""
    concepts = workspace.search("", top=0).query("not generic").sort_values("papers", ascending=False)
    hub, *ids = concepts["id"]
    weights = concepts["papers"].to_numpy()[1:]
    return [hub, *map(str, generator.choice(ids, count - 1, replace=False, p=weights / weights.sum()))]


def time_cards(workspace: Workspace, timings: Timings, start_count: int, seed: int) -> list[tuple[str, str]]:
    """Time the cards of `start_count` starts, sampled with `seed`, and return the pairs that were opened from lists."""
    generator = np.random.default_rng(seed)
    *starts, warm_up_start = sample_starts(workspace, 2 * start_count + 1, generator)
    for candidate in workspace.overview(warm_up_start).new["id"][:5]:
        workspace.build_card(warm_up_start, candidate)
    pairs = []
    for start, unlisted_start in zip(starts[:start_count], starts[start_count:], strict=True):
        overview = workspace.overview(start)
        candidates = [*overview.new["id"], *overview.marked["id"]]
        for candidate in [*candidates[:1], *map(str, generator.permutation(candidates[1:])[: STARS_PER_START - 1])]:
            with timings.measure_action("a card from a list"):
                workspace.build_card(start, candidate)
            pairs.append((start, candidate))
        with timings.measure_action("a card without a list"):
            workspace.build_card(unlisted_start, start)
    return pairs


def time_drug_cards(workspace: Workspace, timings: Timings) -> None:
    """Time the cards of drugs for some diseases of `workspace`, from the one with the most papers down."""
    concepts = workspace.search("", top=0).query("not generic").sort_values("papers", ascending=False)
    diseases = concepts["id"][["dsyn" in types for types in concepts["types"]]].iloc[DISEASE_POSITIONS].tolist()
    listed_pairs = []
    for disease in diseases:
        for drug in workspace.repurpose(disease, top=STARS_PER_START).query("status == 'candidate'")["id"]:
            with timings.measure_action("a card from the list of drugs"):
                workspace.build_card(disease, drug, ranked_in="repurpose")
            listed_pairs.append((disease, drug))
    for disease, drug in listed_pairs[::STARS_PER_START]:
        with timings.measure_action("a drug's card without a list"):
            workspace.build_card(disease, drug)


def time_dossier(path: Path, timings: Timings, pairs: list[tuple[str, str]]) -> None:
    """Time the dossier of `pairs` in a copy of the workspace at `path`, each time with empty caches."""
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        copy_path = Path(directory, "workspace")
        ignored_files = shutil.ignore_patterns("starred.*", "writer.*", "neo4j")
        shutil.copytree(path, copy_path, copy_function=os.link, ignore=ignored_files)
        workspace = Workspace(copy_path)
        for start, candidate in pairs:
            workspace.star(start, candidate)
        for label, track_record in [("with track records", True), ("without", False)]:
            with timings.measure_action(f"a dossier of {len(pairs)} stars, {label}, per star", len(pairs)):
                Workspace(copy_path).dossier(track_record=track_record)


def main() -> None:
    """Print the table for the workspace on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--starts", type=int, default=15, help="the number of starts to sample")
    parser.add_argument("--seed", type=int, default=0, help="the seed of that sample")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    timings = Timings()
    workspace = Workspace(arguments.workspace)
    pairs = time_cards(workspace, timings, arguments.starts, arguments.seed)
    time_drug_cards(workspace, timings)
    time_dossier(arguments.workspace.resolve(), timings, pairs[: STARS_PER_START * STARRED_START_COUNT])
    timings.print_table()


if __name__ == "__main__":
    main()
