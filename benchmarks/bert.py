"""Compare semlbd's BERT with stock transformers code, on a synthetic corpus.

    python benchmarks/bert.py speed 30000000      # rows; about this many are needed for a vocabulary of 100,000
    python benchmarks/bert.py memory 111000000    # about 100M statements

Both sides of a comparison have the same network, initial weights, batches of triples, learning rate and threads.
"""

import argparse
import copy
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import (
    BertForMaskedLM,
    BertForSequenceClassification,
    PreTrainedTokenizerFast,
    get_linear_schedule_with_warmup,
)

from semlbd.api import Workspace, write_sample
from semlbd.api.classifier import build_scored_revision
from semlbd.classifier.features.extractor import StatementFeatureExtractor
from semlbd.classifier.model_store import ModelStore
from semlbd.classifier.models.bert import masked_lm, pretrain
from semlbd.classifier.models.bert.language_model import MASK_TOKEN_ID, TRIPLE_COLUMNS, build_bert_config
from semlbd.classifier.models.bert.trainer import run_training_loop
from semlbd.classifier.score import compute_scores
from semlbd.classifier.trained_model import TrainedModel
from semlbd.corpus import sql
from semlbd.corpus.io.checksummed_directory import create_checksummed_directory
from semlbd.corpus.io.input_file import InputFile
from semlbd.corpus.tables import STATEMENT_KEY, open_corpus
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.loader.ingest import load_files

STOCK_STEP_COUNT = 100
MEMORY_STEP_COUNT = 200
SCORED_ROW_COUNT = 300_000
STOCK_SCORING_BATCH_SIZE = 512
# The label that transformers excludes from the loss.
IGNORED_LABEL = -100
# Stored scores are rounded to whole percentages.
SCORE_TOLERANCE = 0.51


def create_corpus(workspace_path: Path, row_count: int) -> WorkspaceDirectory:
    """Load `row_count` synthetic rows into a new workspace at `workspace_path`, without publishing a graph."""
    directory = WorkspaceDirectory(workspace_path)
    sample_path = workspace_path.with_suffix(".parquet")
    write_sample(sample_path, row_count)
    with directory.acquire_write_lock() as manifest:
        directory.commit(load_files(directory, manifest, [InputFile(sample_path)], None))
    return directory


def replace_statements(directory: WorkspaceDirectory, row_count: int) -> None:
    """Replace the statements in `directory` with those of `row_count` synthetic rows, which avoids a long load."""
    sample_path = directory.path.with_suffix(".parquet")
    sample_path.unlink()
    write_sample(sample_path, row_count)
    revision_path = directory.get_revision_path(1)
    with (
        sql.connect_with_spill(directory.spill) as db,
        create_checksummed_directory(revision_path) as staging_directory,
    ):
        shutil.copytree(revision_path, staging_directory, dirs_exist_ok=True)
        query = f"""
            SELECT *, NULL::DATE AS first_day, NULL::DATE AS last_day, true AS in_abstract, NULL::TEXT AS sentence,
                NULL::TINYINT AS given, NULL::TINYINT AS importance
            FROM (SELECT DISTINCT {STATEMENT_KEY} FROM {sql.build_parquet_scan([sample_path])})
        """
        statement_count = sql.write_parquet(db, query, staging_directory / "statements-0.parquet")
        print(f"{statement_count:,} statements", flush=True)


def time_call(function: Callable[[], object]) -> float:
    """Return the seconds that one call of `function` takes."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def build_objective(directory: WorkspaceDirectory) -> tuple[masked_lm.MaskedTokenObjective, np.ndarray]:
    """Return a pretraining objective with a new network for the corpus in `directory`, and the held-out triples."""
    with open_corpus(directory, directory.read_manifest()) as db:
        db.execute("CREATE VIEW background AS FROM statements")
        vocabulary, triples, papers, held_out = pretrain.encode_background_triples(db, pretrain.DEFAULT_VOCABULARY_SIZE)
    print(f"{len(vocabulary):,} tokens, {len(triples):,} distinct triples", flush=True)
    torch.manual_seed(0)
    network = BertForMaskedLM(build_bert_config(len(vocabulary), pretrain.DEFAULT_LAYER_COUNT))
    return masked_lm.MaskedTokenObjective(network, triples, papers), held_out


def run_stock_pretraining(objective: masked_lm.MaskedTokenObjective, step_count: int) -> None:
    """Train the network of `objective` for `step_count` steps, with the forward pass and loss of transformers."""
    network = objective.network.train()
    generator = np.random.default_rng(0)
    optimiser = torch.optim.AdamW(network.parameters(), masked_lm.LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, step_count // 20, step_count)
    for _ in range(step_count):
        triples = torch.tensor(objective.sample_batch(generator)).long()
        is_masked = torch.tensor(np.arange(3) == generator.integers(3, size=(len(triples), 1)))
        input_ids = triples.masked_fill(is_masked, MASK_TOKEN_ID)
        labels = triples.masked_fill(~is_masked, IGNORED_LABEL)
        network(input_ids, labels=labels).loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def run_semlbd_pretraining(
    directory: WorkspaceDirectory, objective: masked_lm.MaskedTokenObjective, step_count: int
) -> None:
    """Train the network of `objective` for `step_count` steps with semlbd's loop, with checkpoints in `directory`."""
    run_training_loop(objective, step_count, masked_lm.LEARNING_RATE, 0, directory.spill / "run", "Pretraining")


def compare_pretraining(directory: WorkspaceDirectory) -> None:
    """Print the speed and held-out loss of both training loops on the corpus in `directory`."""
    initial_objective, held_out = build_objective(directory)
    print(f"initial held-out loss: {masked_lm.compute_held_out_loss(initial_objective.network, held_out):.3f}")

    def print_run(label: str, step_count: int, train: Callable[[masked_lm.MaskedTokenObjective, int], None]) -> None:
        objective = copy.deepcopy(initial_objective)
        seconds = time_call(lambda: train(objective, step_count))
        loss = masked_lm.compute_held_out_loss(objective.network.eval(), held_out)
        triples_per_second = step_count * masked_lm.BATCH_SIZE / seconds
        print(f"| {label} | {step_count} | {seconds:.1f} | {triples_per_second:,.0f} | {loss:.3f} |", flush=True)

    print("| pretraining | steps | seconds | triples a second | held-out loss |")
    print_run("stock", STOCK_STEP_COUNT, run_stock_pretraining)
    for multiple in (1, 2, 5):
        print_run("ours", multiple * STOCK_STEP_COUNT, partial(run_semlbd_pretraining, directory))


def compare_scoring(directory: WorkspaceDirectory) -> None:
    """Train a classifier in `directory`, assert that both implementations give its scores, and print their times."""
    Workspace(directory.path).classifier.train(model="bert")
    model = TrainedModel.load_latest(ModelStore(directory.models))
    model_path = directory.models / model.card.name
    semlbd_scores = []
    network = BertForSequenceClassification.from_pretrained(model_path).eval()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(model_path / "tokenizer.json"))
    with open_corpus(directory, directory.read_manifest()) as db:
        statements = db.sql(f"SELECT {STATEMENT_KEY} FROM statements").df()
        semlbd_seconds = time_call(
            lambda: semlbd_scores.append(compute_scores(StatementFeatureExtractor(db), model, only_new=False))
        )
    stock_probabilities = []

    def run_stock_scoring() -> None:
        triples = statements[list(TRIPLE_COLUMNS)].to_numpy().tolist()
        with torch.inference_mode():
            for offset in range(0, len(triples), STOCK_SCORING_BATCH_SIZE):
                batch = triples[offset : offset + STOCK_SCORING_BATCH_SIZE]
                input_ids = tokenizer(batch, is_split_into_words=True, return_tensors="pt")["input_ids"]
                stock_probabilities.extend(network(input_ids).logits[:, 0].sigmoid().tolist())

    stock_seconds = time_call(run_stock_scoring)
    assert np.abs(100 * np.array(stock_probabilities) - semlbd_scores[0].to_numpy()).max() < SCORE_TOLERANCE
    print(
        f"scoring {len(statements):,} statements: stock {stock_seconds:.1f} s, ours {semlbd_seconds:.1f} s, "
        "with the same scores"
    )


def run_short_pretraining(directory: WorkspaceDirectory) -> None:
    """Pretrain for MEMORY_STEP_COUNT steps on the corpus in `directory`."""
    objective, _ = build_objective(directory)
    run_semlbd_pretraining(directory, objective, MEMORY_STEP_COUNT)


def score_statements(directory: WorkspaceDirectory) -> None:
    """Score the statements in `directory` with its latest model, without committing the revision."""
    with directory.acquire_write_lock() as manifest:
        scored_manifest = build_scored_revision(directory, manifest, None, from_files=False, again=False)
    print(f"{scored_manifest.counts.scored:,} statements scored")


def print_peak_memory(task: Callable[[WorkspaceDirectory], None], workspace_path: Path) -> None:
    """Run `task` on the workspace at `workspace_path`, and print its time and this process's peak resident memory."""
    seconds = time_call(lambda: task(WorkspaceDirectory(workspace_path)))
    status_lines = Path("/proc/self/status").read_text().splitlines()
    peak_line = next(line for line in status_lines if line.startswith("VmHWM"))
    peak_bytes = int(peak_line.split()[1]) * 1024
    print(f"{task.__name__}: {seconds:.0f} s, peak {peak_bytes / 1e9:.1f} GB", flush=True)


def measure_memory(small_directory: WorkspaceDirectory, large_directory: WorkspaceDirectory) -> None:
    """Print the peak memory of pretraining and scoring in `large_directory`, with a model from `small_directory`."""
    Workspace(small_directory.path).classifier.train(model="bert")
    small_directory.models.rename(large_directory.models)
    for task in (run_short_pretraining, score_statements):
        # A new process has its own peak.
        process = multiprocessing.get_context("spawn").Process(
            target=print_peak_memory, args=(task, large_directory.path)
        )
        process.start()
        process.join()


def main() -> None:
    """Run the benchmark that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=["speed", "memory"])
    parser.add_argument("rows", type=int, help="the row count of the large synthetic corpus")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        small_directory = create_corpus(Path(temporary_directory, "small"), SCORED_ROW_COUNT)
        large_directory = create_corpus(Path(temporary_directory, "large"), 100)
        replace_statements(large_directory, arguments.rows)
        if arguments.benchmark == "speed":
            compare_pretraining(large_directory)
            compare_scoring(small_directory)
        else:
            measure_memory(small_directory, large_directory)


if __name__ == "__main__":
    main()
