"""Counts of undated papers, and of rows without a paper, in the explorer."""

from playwright.sync_api import expect

from support.browser import run_explorer
from support.factories import write_text


def test_explorer_shows_count_of_rows_without_paper(paperless_workspace, deferred_publication, page):
    with run_explorer(paperless_workspace) as url:
        page.goto(url)
        expect(page.get_by_text("1 paper and 4 rows without a paper")).to_be_visible()
        page.goto(f"{url}#start=A&c=C&tab=terms")
        expect(page.locator("#list").get_by_text("2 rows without a paper")).to_be_visible()


def test_rewind_reports_undated_papers(workspace, deferred_publication, page, tmp_path):
    table = "subject,predicate,object,paper,date\nA,CAUSES,B,1,2001\nB,CAUSES,C,2,\nB,CAUSES,D,3,"
    workspace.load(write_text(tmp_path / "undated.csv", table))
    with run_explorer(workspace, "A", "--before", "2005") as url:
        page.goto(url)
        expect(page.locator("#list h2")).to_have_text("0 candidates")
        expect(page.locator("#undated")).to_contain_text("the 2 papers without a date are not used")
        page.get_by_role("button", name="Remove Papers before 2005").click()
        expect(page.locator("#list h2")).to_have_text("2 candidates")
        expect(page.locator("#undated")).to_be_empty()
