"""Time every command, with its Python call, its route and its MCP tool, and measure the command's peak memory.

    python benchmarks/commands.py 100000 1000000 10000000     # synthetic corpora with these row counts
    python benchmarks/commands.py proteins.csv.gz             # a file whose dates reach past 2013
    python benchmarks/commands.py WORKSPACE                   # only the questions, on what is loaded already

A is the concept with the 300th most papers, and `repurpose` takes the disease with the 50th most. A command's time
includes start-up, and is that of a second run if the first took under three seconds. A Python call is timed in a
running process, on a new Workspace. The HTTP and MCP servers keep running, so they reuse the filtered links of earlier
rows. A command that takes over a minute is not repeated from Python.

Writes go to a stopped server, so their publication is deferred. Its time is the difference between a `db start` row
that publishes and the plain one. No Cypher row includes a publication.
"""

import argparse
import logging
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from measuring import measure_command, serve_explorer, serve_mcp, time_call

from semlbd.api import Question, Settings, Workspace, write_sample

SEED = 21
INCREMENT_ROW_COUNT = 1000
START_RANK = 300
DISEASE_RANK = 50
RERUN_THRESHOLD_SECONDS = 3
MAX_REPEATABLE_SECONDS = 60
MAX_CHECKED_TRIPLES = 1_000_000

type Action = Callable[[Workspace], object]


class Route(NamedTuple):
    """A request to the explorer's API: a POST of the JSON `body` to `path`, or a GET if `body` is None."""

    path: str
    body: dict[str, Any] | None = None


class Tool(NamedTuple):
    """A call of the MCP server's tool `name`."""

    name: str
    arguments: dict[str, Any]


class Clients(NamedTuple):
    """The connections to a workspace's two servers."""

    http: httpx.Client
    call_tool: Callable[[str, dict[str, Any]], None]


def skip_action(_: Workspace) -> None:
    """Do nothing. This is the default for the actions of a Step."""


@dataclass(frozen=True)
class Step:
    """One row of the results.

    Attributes:
        command_line: The arguments of `semlbd`; or, if there is no such command, a description in parentheses.
        call: The equivalent Python call. If None, the command cannot be repeated, and runs exactly once.
        route: The equivalent request to the explorer, if there is one.
        tool: The equivalent call of the MCP server, if there is one.
        undo: Restores the initial state before each repetition.
        set_up: Runs once before the step, untimed.
        tear_down: Runs once after the step, untimed, even if it failed.
    """

    command_line: str
    call: Action | None
    route: Route | None = None
    tool: Tool | None = None
    undo: Action = skip_action
    set_up: Action = skip_action
    tear_down: Action = skip_action


def publish_pending_revision(workspace: Workspace) -> None:
    """Publish the current revision of `workspace` if that is pending, without leaving a server running."""
    if workspace.status().publication_pending:
        with workspace:
            workspace.db.start(keep=False)


def require_pending_publication(workspace: Workspace) -> None:
    """Raise SystemExit unless `workspace` has a pending publication."""
    if not workspace.status().publication_pending:
        raise SystemExit(f"{workspace.path} has no pending publication to time.")


def build_publication_step(change: str) -> Step:
    """Return a `db start` that publishes the preceding write, which `change` describes."""
    return Step(f"db start # publishes {change}", None, set_up=require_pending_publication, tear_down=stop_server)


def start_server(workspace: Workspace) -> None:
    """Start the server of `workspace`."""
    workspace.db.start()


def stop_server(workspace: Workspace) -> None:
    """Stop the server of `workspace`."""
    workspace.db.stop()


def generate_write_steps(corpus_path: Path, workspace_path: Path, temporary_directory: Path) -> Iterator[Step]:
    """Yield the steps that load `corpus_path` into `workspace_path`, train and score. Run each before the next."""
    increment_path = temporary_directory / "more.csv"
    write_sample(increment_path, INCREMENT_ROW_COUNT, SEED + 1)

    def load_increment(workspace: Workspace) -> None:
        workspace.load(increment_path)

    def unload_increment(workspace: Workspace) -> None:
        workspace.unload(increment_path)

    yield Step(f"load {corpus_path}", lambda _: Workspace(temporary_directory / "second").load(corpus_path))
    yield Step(f"load {increment_path}", load_increment, undo=unload_increment)
    yield build_publication_step(f"the {INCREMENT_ROW_COUNT:,} rows")
    yield Step(f"unload {increment_path}", unload_increment, undo=load_increment)
    yield Step("db rebuild", lambda workspace: workspace.db.rebuild())
    yield Step("classifier label", lambda workspace: workspace.classifier.label())
    early_year = list(Workspace(workspace_path).choices().years)[4]
    yield Step(
        f"classifier pretrain --before {early_year} --epochs 1",
        lambda workspace: workspace.classifier.pretrain(Settings(epochs=1), before=early_year),
    )
    yield Step("classifier train --before 2013", lambda workspace: workspace.classifier.train(before=2013))
    yield Step("classifier test --after 2013", lambda workspace: workspace.classifier.test(after=2013))
    yield Step("classifier explain", lambda workspace: workspace.classifier.explain())
    yield Step("score --again", lambda workspace: workspace.score(again=True))
    yield build_publication_step("the scores")
    yield Step("db start", start_server, undo=stop_server)
    yield Step("db stop", stop_server, undo=start_server)


def build_output_step(command_line: str, output_path: Path, write_output: Callable[[Workspace, Path], object]) -> Step:
    """Return a step that writes `output_path`, which is the last argument of `command_line` and of `write_output`."""
    return Step(
        f"{command_line} {output_path}",
        lambda workspace: write_output(workspace, output_path),
        undo=lambda _: output_path.unlink(),
    )


def generate_question_steps(workspace: Workspace, temporary_directory: Path) -> Iterator[Step]:
    """Yield the steps that query the loaded `workspace`. Their files are in `temporary_directory`."""
    concepts = workspace.search("", top=0).query("not generic")
    a, start_name = concepts[["id", "name"]].iloc[START_RANK - 1]
    c = workspace.discover(a)["id"].iloc[0]
    b = workspace.connect(a, c)["id"].iloc[0]
    disease_ids = concepts["id"][concepts["types"].map(lambda types: "dsyn" in types)]
    longest_word = max(start_name.split(), key=len)
    misspelt_word = longest_word[:2] + "q" + longest_word[3:]

    def write_id_sample(path: Path, id_count: int) -> list[str]:
        ids = concepts["id"][:20_000].sample(id_count, random_state=id_count, replace=True).tolist()
        path.write_text("\n".join(ids))
        return ids

    short_list_path = temporary_directory / "few"
    long_list_path = temporary_directory / "many"
    short_list = write_id_sample(short_list_path, 20)
    long_list = write_id_sample(long_list_path, 2000)
    start_body = {"starts": [a]}
    pair_body = {"starts": [a], "candidate": c}
    filters = {"before": "2013", "min_papers": 2, "target_types": "CHEM"}

    yield Step("status", lambda workspace: workspace.status(), Route("about"))
    yield Step("rejected", lambda workspace: workspace.rejected())
    yield Step("db status", lambda workspace: workspace.db.status())
    yield Step(
        f"search {misspelt_word}",
        lambda workspace: workspace.search(misspelt_word),
        Route(f"search?text={misspelt_word}"),
        Tool("search", {"text": misspelt_word}),
    )
    yield Step(
        f"discover {a}",
        lambda workspace: workspace.discover(a),
        Route("discover", start_body),
        Tool("discover", {"start": a}),
    )
    yield Step(
        f"discover {a} --before 2013 --min-papers 2 --target-types CHEM",
        lambda workspace: workspace.discover(a, Question(**filters)),
        Route("discover", start_body | {"question": filters}),
        Tool("discover", {"start": a, "filters": filters | {"target_types": ["CHEM"]}}),
    )
    if len(disease_ids) >= DISEASE_RANK:
        disease = disease_ids.iloc[DISEASE_RANK - 1]
        yield Step(
            f"repurpose {disease}",
            lambda workspace: workspace.repurpose(disease),
            Route("repurpose", {"starts": [disease]}),
            Tool("repurpose", {"start": disease}),
        )
    yield Step(
        f"discover {a} --pattern repurposing",
        lambda workspace: workspace.discover(a, Question(pattern="repurposing")),
        Route("discover", start_body | {"question": {"pattern": "repurposing"}}),
    )
    yield Step(
        f"discover {a} --top 0 --format csv", lambda workspace: workspace.discover(a, top=0), Route("table", start_body)
    )
    yield Step(
        f"discover --starts {short_list_path} --each --targets {long_list_path} --top 0 --format csv",
        lambda workspace: workspace.discover(short_list, Question(targets=long_list), each=True, top=0),
    )
    yield Step(
        f"discover --starts {long_list_path} --each --top 100 --format csv",
        lambda workspace: workspace.discover(long_list, each=True, top=100),
    )

    ranker_directory = workspace.path / "models" / "rankers"
    shutil.rmtree(ranker_directory, ignore_errors=True)
    learned_step = Step(
        f"discover {a} --ranker learned", lambda workspace: workspace.discover(a, Question(ranker="learned"))
    )
    yield replace(
        learned_step,
        command_line=f"{learned_step.command_line} # first use",
        undo=lambda _: shutil.rmtree(ranker_directory),
    )
    yield replace(learned_step, route=Route("discover", start_body | {"question": {"ranker": "learned"}}))

    yield Step(
        f"connect {a} {c}",
        lambda workspace: workspace.connect(a, c),
        Route("connect", pair_body),
    )
    yield Step(
        "(a hypothesis's card)",
        lambda workspace: workspace.build_card(a, c),
        Route("card", pair_body),
        Tool("connect", {"start": a, "candidate": c}),
    )
    yield Step(
        f"evidence {a} {b}",
        lambda workspace: workspace.evidence(a, b),
        Route("mentions", {"x": a, "y": b}),
        Tool("evidence", {"x": a, "y": b}),
    )
    yield Step(f"pubmed {a} {c}", lambda workspace: workspace.pubmed(a, c))
    yield Step(f"hide {b}", lambda workspace: workspace.hide(b), Route("hide", {"concepts": [b]}))
    yield Step(f"unhide {b}", lambda workspace: workspace.unhide(b), Route("unhide", {"concepts": [b]}))
    yield Step(f"star {a} {c}", lambda workspace: workspace.star(a, c), Route("star", pair_body))
    dossier_step = build_output_step("dossier", temporary_directory / "stars.html", Workspace.dossier)
    yield replace(dossier_step, route=Route("dossier", {}))
    yield Step(
        f"unstar {a} {c}",
        lambda workspace: workspace.unstar(a, c),
        Route("unstar", pair_body),
        undo=lambda workspace: workspace.star(a, c),
    )

    yield Step("pairs --count", lambda workspace: workspace.count_pairs())
    yield Step("pairs --top 100", lambda workspace: workspace.pairs(top=100))
    yield build_output_step(
        "pairs --top 1000000 --ranker ltc --output",
        temporary_directory / "pairs.csv",
        lambda workspace, output_path: workspace.write_pairs(output_path, Question(ranker="ltc"), top=10**6),
    )
    yield build_output_step("export", temporary_directory / "links.parquet", Workspace.export)
    yield Step("evaluate --cutoff 2013", lambda workspace: workspace.evaluate(2013))
    yield Step(
        "evaluate --cutoff 2012 --rankers hybrid --sample 200",
        lambda workspace: workspace.evaluate(2012, ranking=True, rankers="hybrid", sample=200),
    )
    yield Step(
        "(one start's backtest)",
        lambda workspace: workspace.tasks.backtest_start([a], Question(before=2012)),
        Route("backtest/start", start_body | {"question": {"before": "2012"}}),
        Tool("backtest", {"start": a, "filters": {"before": "2012"}}),
    )
    yield Step(f"replicate {a} {c} --cutoff 2013", lambda workspace: workspace.replicate(a, c, 2013))

    yield Step(
        f"discover {a} --engine cypher",
        lambda workspace: workspace.discover(a, engine="cypher"),
        set_up=publish_pending_revision,
    )
    if workspace.status().triples < MAX_CHECKED_TRIPLES:
        yield Step("check", lambda workspace: workspace.check(), set_up=publish_pending_revision)
    yield Step(
        "(open in Neo4j Browser)",
        lambda workspace: workspace.discover_cypher(a, drawn=True),
        Route("browser", start_body),
        set_up=publish_pending_revision,
    )


def measure_step(step: Step, workspace_path: Path, clients: Clients | None) -> list[str]:
    """Run `step` on the workspace at `workspace_path`, and its route and tool through `clients` if given.

    Returns:
        Five table cells: the seconds of the command, the call, the route and the tool, and the command's peak memory
        in GB. A cell that was not measured is empty.
    """
    command_cell = ""
    call_cell = ""
    route_cell = ""
    tool_cell = ""
    memory_cell = ""
    call = step.call
    if not step.command_line.startswith("("):
        arguments = shlex.split(step.command_line, comments=True)
        measurement = measure_command(workspace_path, *arguments)
        if call is not None and measurement.seconds < RERUN_THRESHOLD_SECONDS:
            step.undo(Workspace(workspace_path))
            measurement = measure_command(workspace_path, *arguments)
        command_cell = f"{measurement.seconds:.1f}"
        memory_cell = f"{measurement.peak_memory_bytes / 1e9:.1f}"
        if measurement.seconds >= MAX_REPEATABLE_SECONDS:
            call = None
    if call is not None:
        step.undo(Workspace(workspace_path))
        call_seconds = time_call(lambda: call(Workspace(workspace_path)))
        call_cell = f"{call_seconds:.2f}"
    if step.route and clients:
        route_path, body = step.route
        method = "GET" if body is None else "POST"
        step.undo(Workspace(workspace_path))
        route_seconds = time_call(lambda: clients.http.request(method, route_path, json=body).raise_for_status())
        route_cell = f"{route_seconds:.2f}"
    if (tool := step.tool) and clients:
        tool_cell = f"{time_call(lambda: clients.call_tool(*tool)):.2f}"
    return [command_cell, call_cell, route_cell, tool_cell, memory_cell]


def run_step(step: Step, workspace_path: Path, temporary_directory: Path, clients: Clients | None = None) -> None:
    """Set up, measure and tear down `step`, and print its table row with paths relative to `temporary_directory`."""
    step.set_up(Workspace(workspace_path))
    try:
        cells = measure_step(step, workspace_path, clients)
    finally:
        step.tear_down(Workspace(workspace_path))
    label = step.command_line.replace(f"{temporary_directory}/", "")
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def benchmark_corpus(corpus: str, temporary_directory: Path, skip_pattern: str | None) -> None:
    """Print the table for `corpus`: a row count, an input file or a workspace. Omit rows that match `skip_pattern`."""

    def select_steps(steps: Iterator[Step]) -> Iterator[Step]:
        return (step for step in steps if not (skip_pattern and re.search(skip_pattern, step.command_line)))

    print(f"\n{corpus}\n| command | seconds | from Python | as a route | by MCP | peak GB |\n|---|---|---|---|---|---|")
    corpus_path = Path(corpus)
    if corpus_path.is_dir():
        workspace_path = corpus_path
    else:
        workspace_path = temporary_directory / "workspace"
        if corpus.isdigit():
            corpus_path = temporary_directory / "sample.csv"
            measurement = measure_command(None, "sample", corpus_path, "--rows", corpus, "--seed", str(SEED))
            print(f"| sample | {measurement.seconds:.1f} | | | | {measurement.peak_memory_bytes / 1e9:.1f} |")
        for step in select_steps(generate_write_steps(corpus_path, workspace_path, temporary_directory)):
            run_step(step, workspace_path, temporary_directory)
    workspace = Workspace(workspace_path)
    with (
        serve_explorer(workspace_path) as url,
        httpx.Client(base_url=f"{url}api", timeout=None, trust_env=False) as http_client,
        serve_mcp(workspace_path) as call_tool,
    ):
        for step in select_steps(generate_question_steps(workspace, temporary_directory)):
            run_step(step, workspace_path, temporary_directory, Clients(http_client, call_tool))
    print(f"{workspace.status().triples:,} triples")


def main() -> None:
    """Print a table for each corpus on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", help="synthetic row counts, input files, or copies of workspaces")
    parser.add_argument("--skip", help="a regular expression for the rows to omit")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as temporary_directory:
            benchmark_corpus(corpus, Path(temporary_directory), arguments.skip)


if __name__ == "__main__":
    main()
