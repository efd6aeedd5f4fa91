"""Time the explorer in Chromium, from each action until its result is painted; then with twenty concurrent clients.

    python benchmarks/explorer.py [--starts N] WORKSPACE...

The starts are sampled in proportion to their number of papers. The slider moves to a random year, and then
to the year before.
"""

import argparse
import shutil
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import httpx
import numpy as np
from measuring import serve_explorer
from playwright.sync_api import sync_playwright

from semlbd.api import Workspace

CLIENT_COUNT = 20
REQUEST_TIMEOUT_SECONDS = 120

LIST_ACTION = "a list"
CARD_ACTION = "a card"
SLIDER_ACTION = "a move of the slider"
TARGET_SECONDS = {LIST_ACTION: 1, CARD_ACTION: 0.5, SLIDER_ACTION: 1}
"""The targets for the 95th percentile, on 27 million triples."""

TABLE_HEADER = "| action | times | median | 95% | target | 95%, with the picture |\n|---|---|---|---|---|---|"

type Concept = dict[Any, Any]
"""A row of `Workspace.search`, with at least `id` and `name`."""

# Performs one action, and returns the seconds until the element `part` is painted, and until the whole page is. The
# page's Content Security Policy forbids eval, so each kind of action is a branch.
TIME_ACTION_SCRIPT = """async ([kind, value, part]) => {
    const select = (selector) => document.querySelector(selector);
    const enterValue = (input) => {
        input.focus();
        input.value = value;
        input.dispatchEvent(new Event("input"));
    };
    const measureUntil = async (isFinished) => {
        while (!isFinished()) await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        return (performance.now() - startTime) / 1000;
    };
    const startTime = performance.now();
    if (kind === "type") enterValue(select("#start input"));
    if (kind === "slide") enterValue(select("#slider"));
    if (kind === "click") select(value).click();
    const partSeconds = await measureUntil(() =>
        kind === "type" ? select(part).dataset.text === value : select(part).ariaBusy !== "true");
    const pageSeconds = await measureUntil(() => document.body.dataset.ready === "true");
    if (select(".error")) throw new Error(select(".error").textContent);
    return [partSeconds, pageSeconds];
}"""


def time_browser_actions(url: str, starts: list[Concept], years: list[int]) -> dict[str, list[list[float]]]:
    """Explore each of `starts` in the page at `url`, and move the date slider among `years`, if there are any.

    Returns:
        By the action's label, a pair for each repetition: the seconds until its own part of the page is painted, and
        until the rest is too, which includes the picture.
    """
    durations = defaultdict(list)
    generator = np.random.default_rng(0)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        # A card's track record is a backtest that arrives later. It would run on into the following actions.
        page.route("**/api/track-record", lambda route: route.fulfill(json={"text": "", "band": None}))

        def time_action(label: str, kind: Literal["type", "slide", "click"], value: str | int, part: str) -> None:
            if kind == "click" and not page.locator(str(value)).count():
                return
            durations[label].append(page.evaluate(TIME_ACTION_SCRIPT, [kind, value, part]))

        for start in starts:
            page.goto(f"{url}#task=candidates")
            page.wait_for_selector(".intro")
            name = start["name"]
            misspelt_name = name[:2] + "q" + name[3:]
            for search_text in dict.fromkeys([name[:2], name[:5], misspelt_name, name, start["id"]]):
                time_action("search", "type", search_text, "#start ul")
            time_action(LIST_ACTION, "click", "[role=option]", "#list")
            time_action(CARD_ACTION, "click", ".candidate", "#stage")
            time_action("its linking terms", "click", "[data-key='List the linking terms']", "#list")
            time_action("a link's sentences", "click", ".term-link", "#panel > div")
            time_action("back to the list", "click", "#card header .link", "#list")
            if len(years) > 1:
                year = int(generator.choice(years[1:]))
                time_action(SLIDER_ACTION, "slide", year, "#list")
                time_action(SLIDER_ACTION, "slide", year - 1, "#list")
    return durations


def format_row(label: str, durations: list[list[float]]) -> str:
    """Return the table's row for the action `label`, with the median and the 95th percentile of `durations`."""
    (median, _), (percentile_95, page_percentile_95) = np.percentile(durations, [50, 95], axis=0)
    target = TARGET_SECONDS.get(label, "")
    return f"| {label} | {len(durations)} | {median:.2f} | {percentile_95:.2f} | {target} | {page_percentile_95:.2f} |"


def run_client_session(url: str, start: Concept, question: dict[str, Any]) -> list[int]:
    """Request what the page at `url` needs to explore `start` under `question`. Return the HTTP status codes."""
    body = {"starts": [start["id"]], "question": question}
    with httpx.Client(base_url=f"{url}api", timeout=REQUEST_TIMEOUT_SECONDS, trust_env=False) as client:
        search_response = client.get("search", params={"text": start["name"]})
        candidates_response = client.post("candidates", json=body)
        responses = [search_response, candidates_response]
        if candidates := candidates_response.json().get("new"):
            candidate_id = candidates[0]["id"]
            card_response = client.post("card", json=body | {"candidate": candidate_id})
            paths_response = client.post("paths", json=body | {"candidates": [candidate_id]})
            linked_id = paths_response.json()["links"][0]["target"]
            evidence_response = client.post("evidence", json={"x": start["id"], "y": linked_id})
            responses += [card_response, paths_response, evidence_response]
    return [response.status_code for response in responses]


def time_concurrent_clients(url: str, starts: list[Concept], years: list[int]) -> str:
    """Run CLIENT_COUNT sessions against `url`, cycling through `starts` and `years`, and return a summary."""

    def run_client(client_index: int) -> list[int]:
        question = {"before": years[-1 - client_index % len(years)]} if years else {}
        return run_client_session(url, starts[client_index % len(starts)], question)

    start_time = time.perf_counter()
    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        status_codes = [code for session_codes in pool.map(run_client, range(CLIENT_COUNT)) for code in session_codes]
    seconds = time.perf_counter() - start_time
    error_count = sum(code != httpx.codes.OK for code in status_codes)
    return (
        f"{CLIENT_COUNT} clients, each with its own date: "
        f"{len(status_codes)} requests in {seconds:.1f} s, {error_count} errors"
    )


def sample_starts(workspace: Workspace, start_count: int, seed: int) -> list[Concept]:
    """Return `start_count` distinct non-generic concepts of `workspace`, weighted by their papers, using `seed`."""
    concepts = workspace.search("", top=0).query("not generic")
    probabilities = concepts["papers"] / concepts["papers"].sum()
    indices = np.random.default_rng(seed).choice(len(concepts), start_count, replace=False, p=probabilities)
    return concepts.iloc[indices].to_dict("records")


def main() -> None:
    """Print a table for each workspace on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", nargs="+")
    parser.add_argument("--starts", type=int, default=40, help="the number of starts to sample")
    parser.add_argument("--seed", type=int, default=0, help="the seed of that sample")
    arguments = parser.parse_args()
    for workspace in map(Workspace, arguments.workspaces):
        starts = sample_starts(workspace, arguments.starts, arguments.seed)
        years = list(workspace.choices().years)
        print(f"\n{workspace.status().triples:,} triples; times in seconds\n{TABLE_HEADER}")
        with serve_explorer(workspace.path) as url:
            for label, durations in time_browser_actions(url, starts, years).items():
                print(format_row(label, durations), flush=True)
            print(time_concurrent_clients(url, starts, years), flush=True)


if __name__ == "__main__":
    main()
