"""Leaking scores in the explorer."""

import re
from dataclasses import replace

import pandas as pd
from playwright.sync_api import expect

from support.browser import (
    click_button,
    click_link,
    download_export,
    export_picture,
    get_node_names,
    open_options,
    run_explorer,
    wait_until_rendered,
)
from support.leakage import IMPORTANT_QUESTION, LEAK_ALLOWED_QUESTION, LEAK_NOTICE


def test_explorer_withholds_or_refuses_leaking_scores_until_allowed(scored_workspace, page):
    with run_explorer(scored_workspace, "A", "--before", "2005") as url:
        page.goto(f"{url}&c=C")
        click_link(page, "A", "B")
        expect(page.locator("#leak")).to_contain_text("Main findings are not marked")
        expect(page.locator("#panel blockquote p")).to_have_text(["Unflagged sentence.", "Flagged sentence."])
        assert not re.search("main finding|◆", page.locator("main").inner_text())

        open_options(page)
        page.get_by_role("checkbox", name="Main findings only").check()
        expect(page.locator("#stage")).to_contain_text(
            "To use the scores anyway, set “Allow the leak” (under Options)."
        )
        page.locator("#stage").get_by_role("button", name="Allow the leak").click()
        assert (get_node_names(page, "B"), "allow_leak=true" in page.url) == (["B"], True)
        expect(page.locator("#leak")).to_contain_text(LEAK_NOTICE)
        expect(page.locator("#panel blockquote p")).to_have_text(["Flagged sentence.", "Unflagged sentence."])
        assert pd.read_csv(download_export(page, "linking terms"))["leak"].tolist() == [LEAK_NOTICE]
        assert LEAK_NOTICE in export_picture(page)[0]

        click_button(page, "☆ Star")
        click_button(page, "Save")
        expect(page.locator("#stars")).to_have_text("Starred (1)")
        assert scored_workspace.stars()["question"][0] == replace(LEAK_ALLOWED_QUESTION, before="2005")

        click_button(page, "Disallow the leak")
        scored_workspace.star("A", "D", IMPORTANT_QUESTION)
        click_button(page, "Export")
        click_button(page, "Dossier of the starred (HTML)")
        expect(page.locator("#dialog")).to_contain_text("The star A - D reads scores")
        with page.expect_download() as download:
            click_button(page, "Allow the leak and export")
        assert download.value.path().read_text().count(LEAK_NOTICE) == 2


def test_allow_leak_option_sets_initial_state_of_control(scored_workspace, page):
    with run_explorer(scored_workspace, "A", "--before", "2005", "--important", "--allow-leak") as url:
        page.goto(url)
        wait_until_rendered(page)
        expect(page.locator("#leak")).to_contain_text(LEAK_NOTICE)
        open_options(page)
        page.get_by_role("checkbox", name="Allow the leak").uncheck()
        expect(page.locator("#list")).to_contain_text("set “Allow the leak”")
        expect(page.locator("#leak")).to_be_empty()
