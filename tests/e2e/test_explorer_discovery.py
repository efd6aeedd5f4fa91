"""The explorer's tasks that start from concepts, at each width, by mouse and by keyboard."""

import re
from functools import partial

import pandas as pd
import pytest
from playwright.sync_api import expect

from semlbd.api import Question, Workspace
from support.browser import (
    assert_accessible,
    click_button,
    click_link,
    click_node,
    download_export,
    export_picture,
    get_node_names,
    run_explorer,
    wait_until_rendered,
)
from support.factories import write_rows, write_text
from support.publication import defer_publication

TYPES = {"dsyn": ["Pox", "Rash", "Ache"], "gngm": ["Gene1", "Gene2", "Gene3"]}
TRIPLES = [
    (2001, "Oldrug TREATS Pox"),
    *((2002, f"{drug} INHIBITS Gene{index}") for drug in ("Oldrug", "Newdrug") for index in (1, 2, 3)),
    (2003, "Gene1 CAUSES Pox"),
    (2004, "Newdrug NEG_INHIBITS Gene1"),
    (2004, "Toxin STIMULATES Gene1"),
    (2005, "Toxin CAUSES Rash"),
    (2005, "Toxin TREATS Ache"),
    (2005, "Newdrug TREATS Rash"),
    (2006, "Poison CAUSES Pox"),
    (2006, "Poison TREATS Ache"),
    (2006, "Loner INTERACTS_WITH Hermit"),
    (2012, "Newdrug TREATS Pox"),
]
FIRST_PMID = 1000
MAX_TAB_COUNT = 80
ENGINE_TERMS = re.compile(
    r"\b(?:gold|astride|fisher|ltc|dwpc|the start|neighbours?|triples?|predications?|corpus|hops?|[Tt]argets"
    r"|important|Came true|natural|phsu|dsyn|gngm|[A-Z]+_[A-Z]+|TREATS|CAUSES|INHIBITS|\d{4}-\d\d-\d\d)\b|--[a-z]+"
)


def build_row(index, year, triple):
    subject, predicate, object_ = triple.split()
    row = {"paper": FIRST_PMID + index, "date": year, "predicate": predicate}
    for role, name in [("subject", subject), ("object", object_)]:
        semantic_type = next((code for code, names in TYPES.items() if name in names), "phsu")
        row |= {role: f"id-{name}", f"{role}_name": name, f"{role}_type": semantic_type}
    return row | {"sentence": f"Synthetic: {subject} acts on {object_}."}


@pytest.fixture(scope="module")
def pox_workspace(tmp_path_factory):
    """A synthetic workspace of TRIPLES, in which Newdrug resembles Oldrug and is found to treat Pox in 2012."""
    directory = tmp_path_factory.mktemp("pox")
    workspace = Workspace(directory / "workspace")
    rows = [build_row(index, *row) for index, row in enumerate(TRIPLES)]
    titles = [{"paper": row["paper"], "date": row["date"], "title": f"Synthetic title {row['paper']}"} for row in rows]
    with defer_publication():
        workspace.load(write_rows(directory / "pox.csv", rows), write_rows(directory / "titles.csv", titles))
    return workspace


@pytest.fixture(scope="module")
def explorer_url(pox_workspace):
    with run_explorer(pox_workspace) as url:
        yield url


def focus_with_tab_key(page, locator):
    for _ in range(MAX_TAB_COUNT):
        if locator.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The Tab key does not reach {locator}.")


def activate_control(page, uses_keyboard, locator, text=None):
    """Click `locator` or, with `text`, type that into it and press Enter."""
    if uses_keyboard:
        focus_with_tab_key(page, locator)
    else:
        locator.click()
    if text:
        page.keyboard.type(text)
    if text or uses_keyboard:
        page.keyboard.press("Enter")
    wait_until_rendered(page)


@pytest.fixture(params=[(390, False), (390, True), (768, False), (1440, True)], ids=str)
def activate(request, page, explorer_url):
    """Open the start page at one width, and return a function that uses a control by mouse or by keyboard."""
    width, uses_keyboard = request.param
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(explorer_url)
    wait_until_rendered(page)
    return partial(activate_control, page, uses_keyboard)


def get_button(page, name):
    return page.get_by_role("button", name=name).first


def start_task(page, activate, task_label, *names):
    """Choose a task and its concepts, and rewind to 2010."""
    activate(page.get_by_role("navigation").get_by_role("link", name=task_label))
    for label, name in zip(["Starting concept", "Second concept"], names, strict=False):
        activate(page.get_by_role("combobox", name=label), name)
        expect(get_button(page, f"Remove {name}")).to_be_visible()
    activate(page.get_by_label("Papers before", exact=True), "2010")


def list_names(rows):
    return rows.locator("b.grow").all_text_contents()


def test_task_finds_candidates_for_concept(page, activate, pox_workspace):
    start_task(page, activate, "Find candidates", "Pox")
    expected = pox_workspace.discover("Pox", Question(before=2010))["name"].tolist()
    assert list_names(page.locator(".candidate")) == expected
    assert page.locator(".rank").all_text_contents() == [str(rank + 1) for rank in range(len(expected))]
    assert list_names(page.locator(".candidate", has_text="linked in 2012")) == ["Newdrug"]
    assert_accessible(page)

    activate(get_button(page, "Options"))
    activate(page.locator("summary", has_text="Kinds of candidate"))
    assert_accessible(page)
    page.locator("[data-option=target_types]").get_by_label("Disorders").press("Space")
    page.keyboard.press("Escape")
    expect(get_button(page, "Options")).to_be_focused()
    expect(page.locator(".candidate b.grow")).to_have_text([name for name in expected if name in TYPES["dsyn"]])
    activate(get_button(page, "Remove Kinds of candidate: Disorders"))

    row = page.locator(".candidate[data-key=id-Newdrug]")
    activate(row)
    expect(page.locator("#card")).to_be_focused()
    expect(page.locator(".card-summary")).to_contain_text(f"Rank{expected.index('Newdrug') + 1}of {len(expected)}")
    activate(get_button(page, "All candidates"))
    expect(row).to_be_focused()


def test_task_finds_drugs_and_lists_known_treatments_apart(page, activate, pox_workspace):
    start_task(page, activate, "Find drugs", "Pox")
    rows = pox_workspace.repurpose("Pox", Question(before=2010)).set_index("name")
    candidates = page.locator("#list > ol .candidate")
    assert list_names(candidates) == rows.query("status == 'candidate'").index.tolist()
    expect(candidates.first).to_contain_text(f"For benefit: {rows['evidence_for']['Newdrug']}")
    expect(candidates.first.locator(".benefit-value")).to_have_text(str(round(100 * rows["benefit"]["Newdrug"])))
    activate(page.locator("summary", has_text="Known treatments (1)"))
    assert list_names(page.locator("details[open] .candidate")) == ["Oldrug"]
    assert list_names(page.locator("details", has_text="May harm").locator(".candidate")) == ["Toxin"]
    assert_accessible(page)
    activate(page.locator(".row-terms").get_by_role("button", name="resembles"))
    expect(page.locator("#glossary")).to_contain_text("nothing of their chemical structure")
    page.keyboard.press("Escape")

    activate(candidates.first)
    expect(page.locator(".card-summary")).to_contain_text(f"{round(100 * rows['benefit']['Newdrug'])} of 100")
    expect(page.locator("#card-benefit")).to_contain_text("For benefit:")


def test_task_tests_hypothesis_down_to_copied_evidence(page, activate):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    start_task(page, activate, "Test a hypothesis", "Pox", "Newdrug")
    expect(page.locator("#card h3")).to_contain_text(
        ["Why", "Benefit or harm", "speaks against", "How new", "papers from 2010 on", "How often"]
    )
    expect(page.locator("#card-objections")).to_contain_text("Newdrug does not inhibit Gene1")
    expect(page.locator("#track-record p:not(.muted)")).to_be_visible()
    link = page.locator(".edge[data-source=id-Pox][data-target=id-Gene1]").first
    expect(link).to_have_class(re.compile("backward raises"))
    expect(page.locator(".edge.lowers.negated[data-source=id-Gene1][data-target=id-Newdrug]").first).to_be_visible()
    activate(page.get_by_role("button", name="Explain: Path"))
    expect(page.locator("#glossary")).to_contain_text("A chain of two or three links")
    assert_accessible(page)
    page.keyboard.press("Escape")

    activate(page.locator(".node[data-role=A]"))
    activate(page.locator("#panel").get_by_role("button", name="Gene1 causes Pox"))
    quote = page.locator("#panel blockquote")
    expect(quote.locator("mark")).to_have_text(["Gene1", "Pox"])
    activate(quote.get_by_role("button", name="Copy"))
    expect(quote).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
        "“Synthetic: Gene1 acts on Pox.”",
        "Synthetic title 1007",
        "2003",
        "PMID 1007",
        "https://pubmed.ncbi.nlm.nih.gov/1007/",
    ]
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(page.locator(".node[data-role=A]")).to_be_focused()


def open_view(page, url, fragment):
    page.goto(f"{url}#{fragment}")
    wait_until_rendered(page)


def test_bookmarks_without_task_open_their_views(page, explorer_url):
    """The keys are those of the released page."""
    pair = "start=id-Pox&before=2010&c=id-Newdrug"
    for fragment, selector, expected_text in [
        ("start=id-Pox&start=id-Rash&ranker=ltc&direction=stated", "#question", "Away from your concept"),
        ("start=id-Pox&group=Disorders&rows=30&drawn=3", "#list ol", "Ache"),
        ("start=id-Newdrug&before=2010&group=all&pattern=mediator&predicates=all&known=links", "#list ol", "Pox"),
        ("start=id-Pox&targets=Toxin&targets=Rash&via_types=GENE&min_papers=1", "#list ol", "Toxin"),
        (f"{pair}&tab=terms&terms=80", "#list", "Newdrug inhibits Gene1"),
        (f"{pair}&more_terms=id-Newdrug&more_candidates=id-Gene1&without=id-Gene2", ".picture", "Toxin"),
        (f"{pair}&panel=evidence&x=id-Pox&y=id-Gene1&sentences=40", "#panel", "Gene1 acts on Pox"),
        (f"{pair}&panel=evidence&x=id-Pox&y=id-Newdrug&all_time=true", "#panel", "Newdrug acts on Pox"),
        (f"{pair}&panel=node&node=id-Gene1&role=B", "#panel", "Remove from the picture"),
        ("start=id-Pox&before=2010&panel=backtest", "#panel", "too few concepts have enough links before 2010"),
        ("start=Pox&before=2010&c=newdrug", ".picture-hint", " paths. "),
        ("panel=stars", "#panel", "Nothing is starred"),
        ("panel=hidden", "#panel", "Nothing is hidden"),
    ]:
        page.goto("about:blank")
        open_view(page, explorer_url, fragment)
        expect(page.locator(selector).first).to_contain_text(expected_text)
        assert page.locator(".error").all_text_contents() == [], fragment


def test_rewind_separates_later_papers_and_exports_them(page, explorer_url):
    open_view(page, explorer_url, "start=id-Pox&before=2010&c=id-Newdrug")
    expect(page.locator("#card-novelty")).to_contain_text("before 2010")
    page.locator("#card-later").get_by_role("button", name="1 paper").click()
    expect(page.locator("#panel")).to_contain_text(re.compile("Later papers, from 2010 on.*Newdrug acts on Pox"))
    table = pd.read_csv(download_export(page, "All candidates"), index_col="name")
    assert table["later_paper_year"].dropna().to_dict() == {"Newdrug": 2012}
    assert pd.read_csv(download_export(page, "linking terms"))["name"].tolist() == ["Gene1"]
    svg, png = export_picture(page)
    assert png.startswith(b"\x89PNG")
    assert all(text in svg for text in ["Papers before 2010", "lowers or treats", "a paper denies it"])

    date_input = page.get_by_label("Papers before", exact=True)
    date_input.fill("2013")
    date_input.press("Enter")
    expect(page.locator("#panel")).to_contain_text("No paper from 2013 on relates these two.")
    page.go_back()
    expect(date_input).to_have_value("2010")
    open_view(page, explorer_url, "task=drugs&start=id-Pox&before=2010")
    drugs = pd.read_csv(download_export(page, "whole list"), index_col="name")
    assert (drugs["status"]["Oldrug"], drugs["later_paper_year"]["Newdrug"]) == ("known", 2012)


def test_picture_keeps_ends_in_view_and_is_operated_by_keyboard(page, explorer_url):
    page.set_viewport_size({"width": 1280, "height": 620})
    open_view(page, explorer_url, "start=id-Pox&before=2010&c=id-Newdrug&hops=3")
    click_link(page, "id-Gene1", "id-Newdrug")
    for role in "AC":
        expect(page.locator(f".node[data-role={role}] > span")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator(".edge:focus")).to_have_attribute("data-source", "id-Gene1")
    for key in ["ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_have_text("Gene1")
    click_button(page, "Remove from the picture")
    assert "Gene1" not in get_node_names(page, "B") + get_node_names(page, "D")
    expect(page.locator("#picture-section")).to_be_focused()


def test_double_click_opens_only_the_clicked_candidate(page, explorer_url):
    page.set_viewport_size({"width": 390, "height": 800})
    open_view(page, explorer_url, "start=id-Pox")
    history_length = page.evaluate("history.length")
    page.locator(".candidate[data-key=id-Toxin]").dblclick(delay=300)
    expect(page.locator("#card-title")).to_contain_text("Toxin")
    assert page.evaluate("history.length") == history_length + 1


def test_pasted_list_accounts_for_every_name(page, explorer_url):
    open_view(page, explorer_url, "start=id-Pox")
    click_button(page, "Options")
    page.locator("summary", has_text="Candidates from my list").click()
    page.get_by_label("Candidates from my list", exact=True).fill("Toxin, Oldrug, Loner, Unobtainium")
    click_button(page, "Apply")
    expect(page.locator("#options")).to_contain_text("Unobtainium is not in this collection")
    expect(page.locator(".candidate")).to_contain_text(["Toxin", "OldrugAlready reported", "LonerNo path"])

    page.get_by_label("Candidates from my list", exact=True).fill("Toxim\nOldrig")
    click_button(page, "Apply")
    report = page.get_by_role("group", name="Names that were left out")
    expect(report.get_by_role("button")).to_have_text(["Toxin", "Oldrug"])


def test_years_and_header_do_not_wrap(page, explorer_url, pox_workspace):
    pox_workspace.star("Pox", "Toxin")
    pox_workspace.hide("Loner")
    try:
        open_view(page, explorer_url, "start=id-Pox&before=2010&c=id-Toxin")
        for width in (390, 768, 900, 1100):
            page.set_viewport_size({"width": width, "height": 800})
            for selector in ["#rewind > span", "h1, #workspace-actions", ".card-actions button"]:
                assert count_lines(page.locator(selector)) == 1, (width, selector)
    finally:
        pox_workspace.unhide(everything=True)
        pox_workspace.unstar("Pox", "Toxin")


def count_lines(locator):
    """Return the number of lines that the visible text of the elements of `locator` occupies."""
    return locator.evaluate_all("""(elements) => {
        const boxes = elements.flatMap((element) => {
            const range = new Range();
            range.selectNodeContents(element);
            return [...range.getClientRects()];
        });
        const lineStarts = boxes.toSorted((x, y) => x.top - y.top)
            .filter((box, index, sorted) => !index || box.top >= sorted[index - 1].bottom);
        return lineStarts.length;
    }""")


def test_no_screen_shows_engine_terms(page, explorer_url, pox_workspace):
    pair = "start=id-Pox&before=2010&c=id-Newdrug"
    for fragment in [
        "",
        "task=drugs&start=id-Pox&before=2010",
        "task=screen&screen_starts=Pox&screen_targets=Toxin,Oldrug,Loner",
        "start=id-Pox&before=2010&panel=backtest",
        "start=id-Pox&c=id-Toxin&target_types=dsyn&direction=natural",
        f"{pair}&tab=terms&panel=evidence&x=id-Pox&y=id-Gene1",
        *(f"{pair}&ranker={ranker}" for ranker in ("hybrid", "fisher", "dwpc", "ltc")),
    ]:
        open_view(page, explorer_url, fragment)
        assert page.locator(".error").all_text_contents() == [], fragment
        # Unlike `inner_text`, this includes the folded sections and the options.
        text = page.evaluate("""() => {
            const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
            const texts = [];
            while (walker.nextNode()) texts.push(walker.currentNode.data);
            return texts.join(" ");
        }""")
        assert ENGINE_TERMS.findall(text) == [], fragment
    pox_workspace.star("Pox", "Newdrug", Question(before=2010, ranker="fisher", target_types="phsu"))
    try:
        dossier = download_export(page, "Dossier").read_text()
    finally:
        pox_workspace.unstar("Pox", "Newdrug")
    page.goto("about:blank")
    page.set_content(dossier)
    cards_text = page.locator("main").inner_text().partition("How to repeat it")[0]
    assert "Newdrug inhibits Gene1" in cards_text
    assert ENGINE_TERMS.findall(cards_text) == []


def test_nearly_known_candidate_names_the_shared_paper(page, workspace, deferred_publication, tmp_path):
    table = "subject,predicate,object,paper,date\nA,CAUSES,B,11,2001\nB,CAUSES,C,11,2001\nB,CAUSES,D,12,2002"
    workspace.load(write_text(tmp_path / "table.csv", table))
    with run_explorer(workspace, "A") as url:
        page.goto(url)
        expect(page.locator(".rank")).to_have_text(["1", "2"])
        page.locator(".candidate", has_text="nearly known").click()
        expect(page.locator("#card-novelty")).to_contain_text("both are named in PMID 11 of 2001.")


def test_star_shows_its_question_and_hidden_state(page, explorer_url, pox_workspace):
    pox_workspace.star("Pox", "Toxin", Question(before=2010, hops=2), note="A note")
    try:
        open_view(page, explorer_url, "start=id-Pox&c=id-Toxin&panel=stars")
        expect(page.locator(".star")).to_contain_text("Papers before 2010 · Longest path, in steps: 2")
        click_button(page, "Keep this question instead")
        expect(page.locator(".star")).to_contain_text("Papers of any date")
        assert pox_workspace.stars()[["note", "question"]].to_numpy().tolist() == [["A note", Question()]]
        assert_accessible(page)

        page.clock.install()
        click_button(page, "Hide")
        expect(page.locator(".toast")).to_contain_text("Toxin is hidden")
        page.clock.run_for(10_000)
        expect(page.locator(".toast")).to_have_count(0)
        click_button(page, "Starred (1)")
        expect(page.locator(".star .badge")).to_have_text("hidden")
        page.get_by_role("combobox", name="Starting concept").fill("Toxin")
        expect(page.get_by_role("listbox").locator(".badge")).to_have_text("hidden")
    finally:
        pox_workspace.unhide(everything=True)
        pox_workspace.unstar("Pox", "Toxin")


def test_no_response_is_requested_twice(page, explorer_url):
    requests = []
    page.on("request", lambda request: request.post_data and requests.append((request.url, request.post_data)))
    open_view(page, explorer_url, "start=id-Pox")
    for _ in range(2):
        page.locator(".candidate").first.click()
        click_node(page, "Pox")
        click_button(page, "Close")
        click_button(page, "← All candidates")
    assert len(requests) == len(set(requests)) > 3
