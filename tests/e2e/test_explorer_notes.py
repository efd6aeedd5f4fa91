"""The explorer preserves saved notes and drafts across failures and conflicts."""

import pytest
from playwright.sync_api import expect

from support.assertions import get_notes
from support.browser import click_button, run_explorer, wait_until_rendered
from support.factories import write_text
from support.workspaces import REFUSED_QUESTION


@pytest.fixture
def stars_page(starred_workspace, page):
    """The explorer on the candidate D, with the Starred panel open."""
    with run_explorer(starred_workspace, "A") as url:
        page.goto(f"{url}&c=D&panel=stars")
        wait_until_rendered(page)
        yield page


def get_note_input(page):
    return page.get_by_label("Note", exact=True)


def save_note(page, button_name="Save"):
    click_button(page, button_name)
    expect(page.locator("#dialog")).to_be_hidden()


def test_unstar_is_undoable_after_other_toasts_failed_request_and_reload(starred_workspace, stars_page, tmp_path):
    page = stars_page
    panel = stars_page.locator("#panel")
    starred_workspace.star("A", "D", note="second")
    starred_workspace.hide("C")
    expect(page.locator("#hidden")).to_have_text("Hidden (1)")
    panel.get_by_role("button", name="Unstar").first.dblclick(delay=200)
    expect(page.locator("#stars")).to_have_text("Starred (1)")
    assert get_notes(starred_workspace) == {"D": "second"}
    panel.get_by_role("button", name="Unstar").click()
    expect(page.locator("#stars")).to_have_text("Starred")
    click_button(page, "Hide")
    expect(page.locator(".toast span")).to_contain_text(["D is hidden", "D is no longer", "C is no longer"])

    undo_button = page.locator(".toast", has_text="C is no longer").get_by_role("button", name="Undo")
    page.route("**/api/restore-star", lambda route: route.abort(), times=1)
    undo_button.click()
    expect(page.locator("#toasts")).to_contain_text("does not answer")
    undo_button.click()
    expect(page.locator("#stars")).to_have_text("Starred (1)")
    assert starred_workspace.stars()[["note", "question"]].to_numpy().tolist() == [["original", REFUSED_QUESTION]]

    starred_workspace.load(write_text(tmp_path / "other.csv", "subject,predicate,object\nx,P,y"))
    starred_workspace.unload(tmp_path / "table.csv")
    page.reload()
    click_button(page, "Starred (1)")
    click_button(page, "Restore")
    expect(page.locator("#stars")).to_have_text("Starred (2)")
    assert get_notes(starred_workspace) == {"C": "original", "D": "second"}
    expect(panel).not_to_contain_text("only in this browser")


def test_draft_persists_after_failed_save_escape_cancel_and_tab_close(starred_workspace, stars_page):
    page = stars_page
    click_button(page, "☆ Star")
    get_note_input(page).press_sequentially("draft")
    page.route("**/api/star", lambda route: route.abort(), times=1)
    click_button(page, "Save")
    expect(page.locator("#dialog")).to_contain_text("does not answer")
    for close_dialog in [lambda: page.keyboard.press("Escape"), lambda: click_button(page, "Cancel"), page.reload]:
        expect(get_note_input(page)).to_have_value("draft")
        close_dialog()
        click_button(page, "☆ Star")
    long_note = "x" * 10_001
    get_note_input(page).clear()
    page.keyboard.insert_text(long_note)
    click_button(page, "Save")
    expect(page.locator("#dialog")).to_contain_text("this one has 10,001")
    get_note_input(page).fill("final")

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    page.close()
    expect(other_tab.locator(".note")).to_have_text(["original", "final"])
    click_button(other_tab, "Edit the draft")
    save_note(other_tab)
    expect(other_tab.locator("#panel")).not_to_contain_text("only in this browser")
    assert get_notes(starred_workspace) == {"C": "original", "D": "final"}


def test_draft_is_kept_in_memory_if_local_storage_is_full(stars_page):
    page = stars_page
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('quota'); }; }")
    click_button(page, "Edit note")
    get_note_input(page).fill("draft")
    click_button(page, "Cancel")
    expect(page.locator(".note")).to_have_text(["original", "draft"])
    dispatch_beforeunload_js = "() => dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert not page.evaluate(dispatch_beforeunload_js)
    click_button(page, "Discard")
    expect(page.locator(".note")).to_have_text(["original"])
    assert page.evaluate(dispatch_beforeunload_js)


def test_concurrent_note_change_opens_conflict_dialog(starred_workspace, stars_page):
    page = stars_page
    saved_note_input = stars_page.get_by_label("The saved note")
    for resolution, expected in [("Keep both", "newer\n\nedited"), ("Replace the saved note", "edited")]:
        click_button(page, "Edit note")
        get_note_input(page).fill("edited")
        starred_workspace.star("A", "C", note="newer")
        click_button(page, "Save")
        expect(saved_note_input).to_have_value("newer")
        expect(get_note_input(page)).to_have_value("edited")
        assert get_notes(starred_workspace) == {"C": "newer"}
        save_note(page, resolution)
        expect(page.locator(".note")).to_have_text([expected])
        assert get_notes(starred_workspace) == {"C": expected}

    def change_note_first(route):
        starred_workspace.star("A", "C", note="newest")
        route.continue_()

    page.route("**/api/unstar", change_note_first, times=1)
    click_button(page, "Unstar")
    expect(saved_note_input).to_have_value("newest")
    expect(page.get_by_label("The note that this page had")).to_have_value("edited")
    assert get_notes(starred_workspace) == {"C": "newest"}
    click_button(page, "Unstar anyway")
    expect(page.locator("#stars")).to_have_text("Starred")

    starred_workspace.star("A", "C", note="starred again")
    click_button(page, "Undo")
    expect(saved_note_input).to_have_value("starred again")
    save_note(page, "Keep both")
    assert get_notes(starred_workspace) == {"C": "starred again\n\nnewest"}
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
