"""The command that runs the whole pipeline on a small synthetic corpus."""

import os
import shlex
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from ...api import BACKGROUND_PREDICATES, Parameter, Question, Workspace, WorkspaceError, write_sample
from ..formatters import print_evaluations, print_evidence
from ..options import get_workspace_path
from ..output import Output

app = Typer()

_ROW_COUNT = 60_000
_CUTOFF = 2015
_SAMPLE_FILE_NAME = "synthetic-demo.csv"


@app.command("demo")
def run_demo(
    context: Context,
    workspace_path: Annotated[
        Path | None, Option("--workspace", "-w", metavar="DIR", help="By default ./semlbd-demo.")
    ] = None,
) -> None:
    """Run the whole method on a small synthetic corpus."""
    output = Output()
    default_directory = Path(os.environ.get("SEMLBD_WORKSPACE") or "semlbd-demo")
    directory = get_workspace_path(context, workspace_path) or default_directory
    # Synthetic triples are never published to an external server.
    workspace = Workspace(directory, managed=True)
    if workspace.exists() and any(Path(source.path).name != _SAMPLE_FILE_NAME for source in workspace.status().files):
        raise WorkspaceError(
            "{directory} holds your own data, which the demo would mix with its own. Choose another {option}.",
            directory=directory,
            option=Parameter("Workspace.path"),
        )
    output.print_text("Everything in this demo is synthetic: the names, papers and sentences are made up.")

    with workspace:
        _load_sample(workspace, output)
        _train_and_score(workspace, output)
        start_id, candidate_id = _discover_and_connect(workspace, output)
        output.print_text("\n5. Check that Cypher, the sparse engine and plain scipy agree")
        output.print_record(workspace.check(Question(before=_CUTOFF), sample=20))
    output.print_text(f"\n6. Count the candidates of {_CUTOFF} that were stated later, from all links")
    print_evaluations(output, [workspace.evaluate(_CUTOFF)])
    output.print_text("And from important links only")
    print_evaluations(output, [workspace.evaluate(_CUTOFF, Question(important=True))])
    _print_next_commands(output, directory, start_id, candidate_id)


def _load_sample(workspace: Workspace, output: Output) -> None:
    output.print_text("\n1. Load a corpus")
    with tempfile.TemporaryDirectory() as temporary_directory:
        sample_path = Path(temporary_directory, _SAMPLE_FILE_NAME)
        write_sample(sample_path, _ROW_COUNT)
        status = workspace.load(sample_path)
    output.print_text(f"{status.triples:,} triples about {status.concepts:,} concepts, from {status.papers:,} papers")


def _train_and_score(workspace: Workspace, output: Output) -> None:
    output.print_text(f"\n2. Learn from the papers before {_CUTOFF} which statements are a paper's own contribution")
    card = workspace.classifier.train(before=_CUTOFF)
    metrics = workspace.classifier.test(after=_CUTOFF)
    scored = workspace.score()
    output.print_text(f"Trained on {card.examples:,} examples; AUROC {metrics.auroc:.2f} on later papers")
    output.print_text(f"{scored.important:,} of {scored.statements:,} statements are flagged as important")


def _discover_and_connect(workspace: Workspace, output: Output) -> tuple[str, str]:
    """Print the candidates of the disease with the highest score, and one path. Return the ids of its A and C."""
    question = Question(before=_CUTOFF, target_types="CHEM")
    diseases = workspace.search("disease", top=0).set_index("id", drop=False)
    best_candidates = workspace.discover(diseases["id"].tolist(), question, top=1, each=True)
    a = diseases.loc[best_candidates.nlargest(1, "score")["start"]].iloc[0]
    output.print_text(f"\n3. Discover chemicals for {a['name']}, as of {_CUTOFF}")
    candidates = workspace.discover(a["id"], question, top=5, engine="cypher")
    output.print_rows(candidates[["id", "name", "score", "linking_terms", "why"]])

    c = candidates.iloc[0]
    path = workspace.connect(a["id"], c["id"], question).iloc[0]
    second_term = {"D": {"id": path["d_id"], "name": path["d_name"]}} if "d_id" in path else {}
    stops = {"A": a, "B": path, **second_term, "C": c}
    output.print_text(f"\n4. Follow one path: {' - '.join(f'{stop["name"]} ({role})' for role, stop in stops.items())}")
    for source, target in pairwise(stops.values()):
        mentions = workspace.evidence(source["id"], target["id"], question)
        predicates = mentions["predicate"]
        link_mentions = mentions[~predicates.isin(BACKGROUND_PREDICATES) & ~predicates.str.match("NEG_")]
        output.print_text(f"{source['name']} - {target['name']}: the first of {len(link_mentions)} mentions")
        print_evidence(output, link_mentions.head(1))
    return a["id"], c["id"]


def _print_next_commands(output: Output, directory: Path, start_id: str, candidate_id: str) -> None:
    program = shlex.quote(sys.argv[0])
    workspace_option = f"-w {shlex.quote(str(directory))}"
    output.print_text("Try next, with NEO4J_URI unset" if os.environ.get("NEO4J_URI") else "Try next")
    for arguments in [
        f"explore {start_id} {workspace_option}    # the same in your browser",
        f"discover {start_id} --target-types CHEM {workspace_option}",
        f"connect {start_id} {candidate_id} --before {_CUTOFF} {workspace_option}",
        f"db start {workspace_option}    # then look at the graph in Neo4j Browser",
        "load YOUR-FILE.csv    # a table headed subject, predicate, object, paper, date",
    ]:
        output.print_text(f"  {program} {arguments}")
