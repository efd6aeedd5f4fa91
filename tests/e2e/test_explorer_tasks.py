"""The start page, the import, the screen and the backtest, in a browser and by keyboard."""

import csv
import re

import pytest
from playwright.sync_api import expect

from semlbd.api import Question
from support.blocked_downloads import block_downloads
from support.browser import assert_accessible, run_explorer, wait_until_rendered
from support.synthetic_topics import TOPIC, create_paper, create_papers

WIDTHS = (390, 768, 1440)
MAX_TAB_COUNT = 80


def focus_by_keyboard(page, locator):
    """Press Tab until `locator` has the focus."""
    expect(locator).to_be_enabled()
    for _ in range(MAX_TAB_COUNT):
        if locator.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {locator}.")


def activate_by_keyboard(page, role, name):
    focus_by_keyboard(page, page.get_by_role(role, name=name).first)
    page.keyboard.press("Enter")


def type_by_keyboard(page, label, text):
    focus_by_keyboard(page, page.get_by_label(label, exact=True))
    page.keyboard.insert_text(text)


def assert_usable_at_each_width(page):
    initial_size = page.viewport_size
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        assert_accessible(page)
    page.set_viewport_size(initial_size)


@pytest.mark.parametrize("width", WIDTHS[:2])
def test_fetch_is_cancelled_and_resumed_and_leads_to_candidates(page, workspace, ncbi_server, width):
    ncbi_server.add_documents(create_papers())
    page.set_viewport_size({"width": width, "height": 800})
    with run_explorer(workspace) as url:
        with block_downloads(ncbi_server):
            page.goto(url)
            type_by_keyboard(page, "Topic", TOPIC)
            page.keyboard.press("Enter")
            expect(page.get_by_text("Downloading the topic's papers")).to_be_visible()
            page.reload()
            expect(page.get_by_role("heading", name=f"Fetching “{TOPIC}”")).to_be_visible()
            assert_usable_at_each_width(page)
            activate_by_keyboard(page, "button", "Cancel")
            expect(page.get_by_text("The collection is unchanged.")).to_be_visible()
            assert not workspace.exists()

        activate_by_keyboard(page, "button", "Try again")
        expect(page.get_by_text("holds 13 papers")).to_be_visible()
        assert_usable_at_each_width(page)
        activate_by_keyboard(page, "link", "See the candidates")
        expect(page.locator("#list")).to_contain_text("Luspatercept")

        ncbi_server.add_documents([create_paper(99, "Luspatercept", "Sickle Cell Anemia")])
        ncbi_server.requests.clear()
        activate_by_keyboard(page, "button", re.compile(r"^\d+ Luspatercept"))
        novelty = page.locator("#card-novelty")
        expect(novelty).to_contain_text("New in this collection")
        assert ncbi_server.requests == []
        activate_by_keyboard(page, "button", "Count them in PubMed")
        expect(novelty).to_contain_text("PubMed has 1 paper that names both.")
        activate_by_keyboard(page, "button", "List the linking terms")
        wait_until_rendered(page)
        expect(novelty).to_contain_text("PubMed has 1 paper that names both.")
        type_by_keyboard(page, "Papers before", "2020")
        page.keyboard.press("Enter")
        wait_until_rendered(page)
        activate_by_keyboard(page, "button", "Count them in PubMed")
        expect(novelty).to_contain_text("PubMed has 0 papers from before 2020 that name both.")


def test_upload_errors_are_settled_in_the_page(page, workspace):
    def load_table(text):
        payload = {"name": "my table.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")}
        page.get_by_label("Files (up to").set_input_files(payload)
        activate_by_keyboard(page, "button", "Load files")

    page.set_viewport_size({"width": 390, "height": 800})
    with run_explorer(workspace) as url:
        page.goto(url)
        page.route("**/api/uploads/*/0", lambda _: None)
        load_table("an upload that never ends")
        activate_by_keyboard(page, "button", "Cancel")
        expect(page.get_by_text("The collection is unchanged.")).to_be_visible()
        page.unroute_all()

        load_table("paper,date,drug,predicate,object\n1,03/04/2013,Café,CAUSES,B\n2,05/06/2014,B,CAUSES,C\n")
        subject_input = page.locator(".import-status").get_by_label("Subject")
        focus_by_keyboard(page, subject_input)
        assert_usable_at_each_width(page)
        page.keyboard.type("drug\n")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("^my table.csv, line 2: this is not utf-8 text"))
        activate_by_keyboard(page, "button", "Windows (cp1252)")
        expect(page.get_by_role("alert")).to_contain_text("Set “Day first” or “Month first”.")
        activate_by_keyboard(page, "button", "Day first")
        expect(page.get_by_text("holds 2 papers from 2013 to 2014")).to_be_visible()
        assert str(workspace.evidence("Café", "B")["date"][0]) == "2013-04-03"

        load_table("paper,date,subject,predicate,object\n3,2015,B,CAUSES,D\n")
        activate_by_keyboard(page, "button", "Keep both versions")
        expect(page.get_by_text("holds 3 papers from 2013 to 2015")).to_be_visible()


@pytest.mark.parametrize("width", WIDTHS[:2])
def test_screen_is_corrected_sorted_exported_and_opened(page, pox_workspace, width):
    page.set_viewport_size({"width": width, "height": 800})
    row_names = page.get_by_role("rowheader")
    with run_explorer(pox_workspace) as url:
        page.goto(url)
        activate_by_keyboard(page, "link", "Paste your lists")
        type_by_keyboard(page, "Rows: your list", "Member, Fresch, Salve, =cmd, Goat")
        type_by_keyboard(page, "Columns: what to test them against", "Pox\t1\nCowpox\t2")
        activate_by_keyboard(page, "button", re.compile("^Screen$"))
        expect(page.get_by_role("group", name="Names that were left out").get_by_role("listitem")).to_have_count(2)
        activate_by_keyboard(page, "button", "Fresh")
        expect(row_names).to_have_count(4)
        assert_usable_at_each_width(page)

        focus_by_keyboard(page, page.get_by_role("button", name="Your list"))
        page.keyboard.press("Enter")
        expect(row_names).to_have_text(["Fresh", "Goat", "Member", "Salve"])
        rank = pox_workspace.explain("Pox", "Fresh").rank
        expect(page.locator(".matrix td:nth-child(2)").first).to_have_text(f"Rank {rank} Candidate")
        expect(page.locator(".matrix td:nth-child(2)").nth(2)).to_have_text("Already reported")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.get_by_role("columnheader", name="Pox", exact=True)).to_have_attribute("aria-sort", "ascending")
        assert row_names.all_text_contents().index("Member") > row_names.all_text_contents().index("Fresh")

        with page.expect_download() as download:
            activate_by_keyboard(page, "button", "Download CSV")
        rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
        statuses = {row["name"]: row["status"] for row in rows if row["start_name"] == "Pox"}
        assert len(rows) == 10
        assert statuses.items() >= {"Fresh": "candidate", "Member": "known", "'=cmd": "unmatched"}.items()

        first_name = row_names.first.text_content()
        focus_by_keyboard(page, page.get_by_role("button", name="Pox", exact=True))
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(f"task=hypothesis&start=Pox&c={first_name}"))
        page.go_back()
        expect(row_names.first).to_have_text(first_name)


def test_backtest_proposes_a_date_and_states_its_result(page, workspace, sample_file):
    workspace.load(sample_file)
    start = workspace.search("").query("not generic").iloc[0]
    page.set_viewport_size({"width": 390, "height": 800})
    with run_explorer(workspace) as url:
        page.goto(url)
        type_by_keyboard(page, "Concept to find candidates for", start["id"])
        page.keyboard.press("Enter")
        activate_by_keyboard(page, "button", "Backtest")
        verdicts = page.locator(".verdict")
        expect(verdicts).to_have_text(
            [re.compile("The list for .* did .* chance"), re.compile("Across the collection")]
        )
        cutoff = re.search(r"from papers before (\d{4})", page.locator(".backtest").text_content())[1]
        hits = workspace.overview(start["id"], Question(before=cutoff)).hits.iloc[0]
        first_cell = page.get_by_role("row", name=f"First {hits['top']} ").first.get_by_role("cell").first
        expect(first_cell).to_have_text(str(hits["hits"]))
        assert_usable_at_each_width(page)


def test_plain_papers_are_tagged_after_the_vocabularies_are_downloaded(page, workspace, ncbi_server):
    text = b"A synthetic note.\n\nSickle cell anemia is caused by a variant of the gene HBB.\n"
    with run_explorer(workspace) as url:
        page.goto(url)
        page.get_by_label("Files (up to").set_input_files(
            {"name": "note.txt", "mimeType": "text/plain", "buffer": text}
        )
        for name in ["Load files", "Find concepts in plain text", "Download the vocabularies"]:
            activate_by_keyboard(page, "button", name)
        expect(page.get_by_text("holds 1 paper")).to_be_visible()
    assert len(workspace.evidence("D000755", "HBB")) == 1
