"""The HTTP API: its responses match its OpenAPI document, and the manual's example in R runs."""

import os
import re
import shutil
import subprocess

import pytest
from jsonschema import ValidationError

from semlbd.api import Workspace
from support.browser import assert_accessible, run_explorer
from support.environment import PROJECT_ROOT, require_resource
from support.factories import write_text
from support.http_api import open_client
from support.processes import wait_until
from support.publication import defer_publication
from support.synthetic_topics import TOPIC, create_papers
from support.workspaces import PAPERLESS_TABLE, POX_TABLE, SCORED_TABLE

DISEASE = "sickle cell anemia"
FOUR_STEP_PATTERN = {
    **{step: ["all"] for step in ("first", "second", "third", "fourth")},
    **{f"{step}_direction": "either" for step in ("first", "second", "third", "fourth")},
}


@pytest.fixture(scope="module")
def real_workspace(real_data_directory, tmp_path_factory):
    """A workspace with PubTator3's abstracts about rare diseases."""
    workspace = Workspace(tmp_path_factory.mktemp("rare-diseases") / "workspace")
    with defer_publication():
        workspace.load(real_data_directory / "pubtator3/rare-diseases.jsonl.gz")
    return workspace


def post_json(client, route, **body):
    response = client.post(route, json=body)
    assert response.is_success, response.text
    return response.json()


def request_hypothesis(client, start, question):
    """Call each route that reads about `start` and its first candidate. Return the rows of /api/discover."""
    request = {"starts": start, "question": question}
    rows = post_json(client, "discover", **request)["rows"]
    candidate = rows[0]["name"]
    pair = request | {"candidate": candidate}
    term = post_json(client, "connect", **pair)["rows"][0]["id"]
    post_json(client, "discover", **request, each=True)
    post_json(client, "candidates", **request)
    post_json(client, "paths", **request, candidates=candidate)
    post_json(client, "card", **pair)
    post_json(client, "screen", start_text=start, target_text=f"{candidate}\n{term}\n{start}x", question=question)
    dates = {name: question[name] for name in question.keys() & {"before", "allow_leak"}}
    assert post_json(client, "mentions", x=start, y=term, question=dates)["rows"]
    assert post_json(client, "evidence", x=start, y=term, **dates)["claims"]
    return rows


def test_responses_on_real_papers_match_the_document(real_workspace):
    with open_client(real_workspace) as client:
        for question in [{}, {"before": 2020, "hops": 3}, {"ranker": "ltc"}, {"pattern": FOUR_STEP_PATTERN}]:
            request_hypothesis(client, DISEASE, question)
        for question in [{}, {"before": 2020, "targets": ["Hydroxyurea", "Metformin", "Sirolimus", "Unknown"]}]:
            rows = post_json(client, "repurpose", starts=DISEASE, question=question, top=0)["rows"]
            post_json(client, "candidates", starts=DISEASE, question=question)
            for row in {row["status"]: row for row in rows}.values():
                post_json(client, "card", starts=DISEASE, candidate=row["id"], question=question, ranked_in="repurpose")
        assert post_json(client, "track-record", starts=DISEASE, candidate="Rituximab")["bands"]
        post_json(client, "backtest/start", starts=DISEASE)
        post_json(client, "backtest/corpus")
        assert client.get("examples").json()["hypotheses"]


def test_every_route_responds_as_documented(workspace, ncbi_server, tmp_path):
    ncbi_server.add_documents(create_papers())
    content = b"paper,date,subject,predicate,object\n1,2001,A,CAUSES,B\n2,2001,,CAUSES,B\n"

    def finish_job():
        wait_until(lambda: client.get("import").json()["job"]["state"] != "running")
        job = post_json(client, "import/cancel", id="another")["job"]
        assert job["state"] == "done"
        assert post_json(client, "import/dismiss", id=job["id"]) == {"job": None}

    with open_client(workspace) as client:
        assert not client.get("about").json()["has_corpus"]
        assert client.post("discover", json={"starts": "Pox"}).status_code == 503
        post_json(client, "import/fetch", query=TOPIC)
        finish_job()
        batch = post_json(client, "uploads", files=[{"name": "a.csv", "size": len(content)}])["batch"]
        client.put(f"uploads/{batch}/0", content=content)
        post_json(client, "import/load", batch=batch)
        finish_job()
        tables = {
            "pox": POX_TABLE,
            "scored": re.sub(r"(?m)^ +(?=\d)", r"\g<0>10", SCORED_TABLE),
            "rows": PAPERLESS_TABLE.replace(",7,", ",70,"),
        }
        workspace.load(*(write_text(tmp_path / f"{name}.csv", table) for name, table in tables.items()))

        assert {row["mark"] for row in request_hypothesis(client, "Pox", {})} == {None, "subtype", "parent", "paper"}
        assert "also" in request_hypothesis(client, "Fresh", {"pattern": "inhibits-a-cause"})[0]
        leaking_question = {"before": 2005, "important": True}
        assert client.post("discover", json={"starts": "A", "question": leaking_question}).json()["is_leak"]
        assert request_hypothesis(client, "A", leaking_question | {"allow_leak": True})[0]["leak"]
        request_hypothesis(client, "A", {"before": 2005})
        assert post_json(client, "mentions", paper=102, question={"before": 2005})["scores_withheld"]

        pair = {"starts": "Pox", "candidate": "Fresh"}
        post_json(client, "star", **pair, note="first")
        assert client.post("unstar", json=pair | {"expected_note": "other"}).json()["saved_note"] == "first"
        items = {"concepts": "Goat", "triples": [["Herb", "PRODUCES", "Member"]], "papers": 21}
        assert len(post_json(client, "hide", **items)["hidden"]) == 3
        for route in ["about", "state", "examples", "own-files", "import/choices", "import/rejected", "search?text=A"]:
            client.get(route)
        for route, body in {
            **dict.fromkeys(["table", "track-record", "pubmed-count", "unstar"], pair),
            "repurpose": {"starts": "Pox"},
            "backtest/start": {"starts": "Pox"},
            "restore-star": pair | {"question": {}, "note": ""},
            **{route: {} for route in ["dossier", "references", "backtest/corpus"]},
            "unhide": items,
            "names": {"ids": ["Pox"]},
            "match-names": {"text": "Pox\nPax"},
            "screen/csv": {"start_text": "Pox", "target_text": "Fresh"},
        }.items():
            response = client.post(route, json=body)
            assert response.is_success, response.text
        # It starts Neo4j, so test_cancelled_import.py calls it, with the same client.
        assert client.document["paths"].keys() - client.successful_paths == {"/api/browser"}

        del client.document["components"]["schemas"]["CandidateRow"]["properties"]["hops"]
        with pytest.raises(ValidationError, match="'hops' was unexpected"):
            post_json(client, "discover", starts="Pox")


def test_errors_and_remarks_name_json_fields_for_a_script(drug_workspace):
    with open_client(drug_workspace) as client:
        for body, status, expected_message in [
            ({"starts": "Drug", "before": 2005}, 422, "no field `before`. Put it in the object `question`"),
            ({"start": "Drug"}, 422, "no field `start`"),
            ({"starts": "Drug", "question": {"befor": 2005}}, 422, "no field `question.befor`"),
            ({"starts": "Drug", "question": {"ranker": "best"}}, 422, "`question.ranker` is invalid. Input should be"),
            ({"starts": "Drug", "question": {"min_papers": 0}}, 400, "0 for `min_papers`"),
            ({"starts": "Drag"}, 400, "The nearest are"),
        ]:
            response = client.post("discover", json=body)
            assert response.status_code == status
            assert expected_message in response.json()["error"]
        assert "Content-Type: application/json" in client.post("discover", data={"starts": "Drug"}).json()["error"]
        assert "/docs lists the routes" in client.get("discover").json()["error"]
        (remark,) = post_json(client, "discover", starts="Drug", question={"min_papers": 2})["remarks"]
        assert "`min_papers`" in remark


def test_page_shows_every_route_and_has_no_broken_link(workspace, page):
    with open_client(workspace) as client:
        page.goto(str(client.base_url.join("/docs")))
        headings = page.locator("h3 code").all_text_contents()
        assert {heading.split()[1] for heading in headings} == client.document["paths"].keys()
        assert "The maximum number of candidates per start" in page.locator("#discover_candidates").inner_text()
        assert "Whether the paper is retracted." in page.locator("#Citation").inner_text()
        assert not page.evaluate("""() => [...document.querySelectorAll("a[href^='#']")]
            .map((link) => link.hash).filter((hash) => !document.querySelector(hash))""")
        page.evaluate("document.body.dataset.ready = true")
        assert_accessible(page)


def test_r_example_prints_the_documented_output(real_workspace, tmp_path):
    require_resource(shutil.which("Rscript"), "Rscript is not on PATH")
    manual = (PROJECT_ROOT / "docs/http.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL)
    assert [language for language, _ in blocks] == ["r", "text"]
    (_, program), (_, expected_output) = blocks
    (tmp_path / "example.R").write_text(program, encoding="utf-8")
    with run_explorer(real_workspace) as url:
        environment = os.environ | {"SEMLBD_URL": url, "no_proxy": "localhost"}
        result = subprocess.run(["Rscript", tmp_path / "example.R"], env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr, result.returncode) == (expected_output, "", 0)
