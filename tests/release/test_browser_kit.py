"""The Browser kit's queries return the same results as the API, and Neo4j Browser renders them."""

import html
import re
import zipfile
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from semlbd.api import Question, Workspace, write_sample
from semlbd.corpus.semantic_types import COLOURS
from semlbd.cypher.browser_kit import render_kit_queries
from support.browser import click_button, log_in, run_explorer, wait_until_rendered
from support.factories import write_text
from support.graph import get_address, run_cypher
from support.processes import find_server_processes, wait_until

SPECIAL_CHARACTER_ID = 'R&D #1 + "50%" \\u0022'


@pytest.fixture(scope="module")
def served_workspace(tmp_path_factory):
    """A scored synthetic workspace whose managed server is running."""
    directory = tmp_path_factory.mktemp("kit, with an accént")
    write_sample(directory / "sample.csv", 30_000)
    rows = pd.read_csv(directory / "sample.csv", dtype=str).replace("SYN0000100", SPECIAL_CHARACTER_ID)
    rows.assign(importance=rows.index % 10 / 10).to_csv(directory / "scored.csv", index=False)
    workspace = Workspace(directory / "workspace")
    pattern_table = "subject,subject_type,predicate,object,object_type\ndrug,phsu,INHIBITS,gene,\ngene,,CAUSES,pox,dsyn"
    workspace.load(directory / "scored.csv", write_text(directory / "pattern.csv", pattern_table))
    workspace.db.start()
    yield workspace
    workspace.db.stop()


def run_kit_query(workspace, name, **variables):
    """Run the kit's query `name` with its empty string `variables` replaced, and return the rows."""
    query = render_kit_queries(has_user_data=False)[name]
    for variable, text in variables.items():
        query = query.replace(f"'' AS {variable}", f"'{text}' AS {variable}")
    return run_cypher(get_address(workspace.db.status()), query)


@pytest.mark.parametrize("name", render_kit_queries())
def test_kit_query_returns_rows_without_modification(served_workspace, name):
    assert run_kit_query(served_workspace, name)


@pytest.mark.parametrize(
    ("name", "options"), [("open", {}), ("important", {"important": True}), ("time-slice", {"before": 2013})]
)
def test_open_discovery_query_matches_discover(served_workspace, name, options):
    for start in served_workspace.search("disease")["name"][:3]:
        candidates = served_workspace.discover(start, Question(ranker="ltc", **options), top=8)
        rows = [[row["c"]["cui"], row["linking_terms"]] for row in run_kit_query(served_workspace, name, start=start)]
        assert rows == candidates[["id", "linking_terms"]].to_numpy().tolist()


def test_closed_discovery_and_papers_queries_match_connect_and_evidence(served_workspace):
    a = served_workspace.search("disease")["name"][5]
    c = served_workspace.discover(a, Question(ranker="fisher"))["name"][0]
    terms = served_workspace.connect(a, c, Question(hops=2))["name"]
    assert {row["linking_term"] for row in run_kit_query(served_workspace, "closed", start=a, finish=c)} == set(terms)
    papers = {row["paper"] for row in run_kit_query(served_workspace, "papers", one=a, other=terms[0])}
    assert papers == set(served_workspace.evidence(a, terms[0])["paper"])


def test_browser_opens_guide_and_renders_named_nodes_in_group_colour(served_workspace, page):
    status = served_workspace.db.status()
    log_in(page, status.browser, status)
    page.get_by_test_id("guideNextSlide").click()
    page.locator("pre.runnable", has_text="linking_terms").click()
    page.get_by_test_id("editor-Run").click()
    start = run_kit_query(served_workspace, "open")[0]["a"]
    node = page.locator("g.node", has_text=re.compile(start["name"].replace(" ", r"\s*") + "$"))
    (label,) = run_cypher(get_address(status), "MATCH (c {cui: $id}) RETURN labels(c) AS all", id=start["cui"])
    (group,) = set(label["all"]) - {"Concept"}
    expect(node.locator("circle.b-outline")).to_have_attribute("fill", COLOURS[group])
    assert page.locator("g.relationship").count() >= 8


def test_browser_url_preserves_special_characters_in_concept_id(served_workspace, page):
    status = served_workspace.db.status()
    c = served_workspace.discover(SPECIAL_CHARACTER_ID, Question(ranker="fisher"))["id"][0]
    log_in(page, status.browser_with(served_workspace.connect_cypher(SPECIAL_CHARACTER_ID, c, drawn=True)), status)
    page.get_by_test_id("editor-Run").click()
    expect(page.locator("g.node")).to_have_count(2 + len(served_workspace.connect(SPECIAL_CHARACTER_ID, c)))


def test_exported_kit_matches_managed_server_kit(served_workspace, run_cli, tmp_path):
    assert run_cli("db", "kit").code == 0
    kit_directory = tmp_path / "browser-kit"
    guide = (kit_directory / "semlbd.html").read_text()
    assert zipfile.ZipFile(kit_directory / "web/neo4j-browser.zip").read("browser/semlbd.html").decode() == guide
    for name in render_kit_queries():
        rows = run_cypher(get_address(served_workspace.db.status()), (kit_directory / f"{name}.cypher").read_text())
        # The driver's nodes are equal only within one result.
        assert repr(rows) == repr(run_kit_query(served_workspace, name))
    guide_queries = [html.unescape(text) + "\n" for text in re.findall(r"runnable\">(.*?)</pre>", guide, re.DOTALL)]
    assert sorted(guide_queries) == sorted(path.read_text() for path in kit_directory.glob("*.cypher"))
    assert "exists already" in run_cli("db", "kit").err


def test_explorer_starts_server_and_links_to_its_question_in_browser(served_workspace, page):
    """This stops the module's server, so it comes last."""
    served_workspace.db.stop()
    question = Question(before=2010)
    start = served_workspace.pairs(question, top=1).loc[0, "a"]
    with run_explorer(served_workspace) as url:
        page.goto(f"{url}#{urlencode({'start': start})}")
        wait_until_rendered(page)
        page.get_by_label("Rewind to a year").fill("2010")
        click_button(page, "Export")
        click_button(page, "Open in Neo4j Browser")
        expect(page.locator("#dialog")).to_contain_text("only the first 8 rows")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        click_button(page, "Copy the query")
        expect(page.locator("#dialog")).to_contain_text("Copied")
        log_in(page, page.get_by_role("link", name="Open Browser").get_attribute("href"), served_workspace.db.status())
        page.get_by_test_id("editor-Run").click()
        page.get_by_test_id("cypherFrameSidebarVisualization").wait_for()
        page.get_by_test_id("cypherFrameSidebarTable").first.click()
        ids = served_workspace.discover(start, question, top=8)["id"]
        assert len(ids) == 8
        expect(page.locator("tbody tr td:nth-child(2)")).to_have_text([f'"{candidate_id}"' for candidate_id in ids])
    wait_until(lambda: not find_server_processes(served_workspace.path))
