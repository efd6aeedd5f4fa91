"""Write tests/stored/format-N.zip: a tiny synthetic workspace, with its current answers.

Run it once for each new format, and never again for a released one: later versions must open the old file unchanged.
Neo4j's store is omitted, since it is large and can be published again from the corpus.
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from semlbd.api import Question, Workspace, to_json_value, write_sample
from semlbd.corpus.manifest import FORMAT

ARCHIVE_DIRECTORY = Path(__file__).resolve().parent.parent / "tests" / "stored"

# These depend on the sample's path, on Neo4j's store and on the version that opens the archive.
OMITTED_STATUS_KEYS = {"files", "publication_pending", "reload"}


def populate_workspace(workspace: Workspace, sample_path: Path) -> tuple[str, str, str]:
    """Give `workspace` every kind of stored data: a corpus, a rejected row, scores, hidden items and a star.

    Args:
        workspace: An empty workspace.
        sample_path: Where to write the synthetic input file.

    Returns:
        The ids of A, B and C of the starred hypothesis.
    """
    write_sample(sample_path, 2_500, seed=1)
    with sample_path.open("a") as sample_file:
        sample_file.write("a,broken,row\n")
    workspace.load(sample_path)
    workspace.hide(papers=pd.read_csv(sample_path, nrows=1, dtype=str)["paper"])
    workspace.classifier.train(before=2020)
    workspace.score()
    a, c = workspace.pairs(Question(ranker="ltc"), top=1)[["a", "c"]].iloc[0]
    b = workspace.connect(a, c)["id"].iloc[-1]
    subject, predicate, object_ = workspace.evidence(a, b)[["subject", "predicate", "object"]].iloc[0]
    last_candidate = workspace.discover(a)["id"].iloc[-1]
    workspace.hide(last_candidate, triples=[(subject, predicate, object_)])
    workspace.star(a, c, Question(before=2025, ranker="ltc"), note="A synthetic note, with an accént")
    # While a publication is pending, the workspace also keeps the tables of the published revision.
    workspace.db.start()
    workspace.db.stop()
    return a, b, c


def collect_answers(workspace: Workspace, a: str, b: str, c: str) -> dict[str, Any]:
    """Return, as JSON values, the results for `a`, `b` and `c` that later versions must reproduce from `workspace`."""
    status = to_json_value(workspace.status())
    candidates = workspace.discover(a, Question(ranker="importance", predicates="all"), top=0)
    answers = {
        "a": a,
        "b": b,
        "c": c,
        "status": {key: value for key, value in status.items() if key not in OMITTED_STATUS_KEYS},
        "hidden": workspace.hide(),
        "candidates": candidates[["id", "score"]],
        "evidence": workspace.evidence(a, b)[["paper", "date", "section", "importance", "sentence", "hidden"]],
        "auroc": workspace.classifier.test(after=2020).auroc,
    }
    return to_json_value(answers)


def remove_machine_state(workspace_path: Path, sample_path: Path) -> None:
    """Remove Neo4j's store, the lock files and the absolute `sample_path` from the workspace at `workspace_path`."""
    shutil.rmtree(workspace_path / "neo4j")
    for manifest_path in workspace_path.rglob("manifest.json"):
        manifest_path.write_text(manifest_path.read_text().replace(str(sample_path.resolve()), "/synthetic.csv"))
    for lock_path in [*workspace_path.rglob("*.lock"), workspace_path / "writer.pid"]:
        lock_path.unlink()


def main() -> None:
    """Write the archive for the current format."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        archive_root = Path(temporary_directory, "stored")
        sample_path = Path(temporary_directory, "synthetic.csv")
        with Workspace(archive_root / "workspace") as workspace:
            a, b, c = populate_workspace(workspace, sample_path)
            answers = collect_answers(workspace, a, b, c)
        (archive_root / "answers.json").write_text(json.dumps(answers, indent=2))
        remove_machine_state(workspace.path, sample_path)
        shutil.make_archive(str(ARCHIVE_DIRECTORY / f"format-{FORMAT}"), "zip", archive_root)


if __name__ == "__main__":
    main()
