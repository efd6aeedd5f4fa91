"""The explorer's page, in Chromium."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from semlbd.api import QUESTION_FIELDS, Question, Workspace, write_sample
from support.browser import (
    assert_accessible,
    click_button,
    click_link,
    click_node,
    download_export,
    get_node_names,
    open_options,
    run_explorer,
    select_suggestion,
    wait_until_rendered,
)
from support.factories import write_rows
from support.publication import defer_publication

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>&amp;#'


@pytest.fixture(scope="module")
def sample_workspace(tmp_path_factory):
    """A synthetic workspace of 30,000 rows, whose publication is deferred."""
    directory = tmp_path_factory.mktemp("sample")
    write_sample(directory / "sample.csv", 30_000)
    workspace = Workspace(directory / "workspace")
    with defer_publication():
        workspace.load(directory / "sample.csv")
    return workspace


@pytest.fixture(scope="module")
def explorer_url(sample_workspace):
    """The URL of an explorer on `sample_workspace`."""
    with run_explorer(sample_workspace) as url:
        yield url


@pytest.fixture(scope="module")
def start_concept(sample_workspace):
    """The search result for the disease with the most candidates before 2010."""
    diseases = sample_workspace.search("disease").set_index("id", drop=False)
    return diseases.loc[
        sample_workspace.discover(diseases["id"], Question(before=2010), top=0, each=True)["start"].mode()[0]
    ]


@pytest.fixture
def explorer_page(page, explorer_url, sample_workspace, start_concept):
    """The explorer, opened on `start_concept`. Hidden items and stars are removed afterwards."""
    page.goto(f"{explorer_url}#start={start_concept['id']}")
    wait_until_rendered(page)
    yield page
    sample_workspace.unhide(everything=True)
    for star in sample_workspace.stars().itertuples():
        sample_workspace.unstar(star.starts, star.id)


def get_candidate_ids(page):
    wait_until_rendered(page)
    return page.locator(".candidate").evaluate_all("(rows) => rows.map((row) => row.dataset.key)")


def compute_expected_ids(workspace, starts, question=None):
    return workspace.discover(starts, question)["id"].tolist()


def select_option(page, name, value):
    open_options(page)
    page.locator(f"[name={name}]").select_option(value)


def unfold_option(page, name):
    open_options(page)
    field = page.locator(f"[data-option={name}]")
    field.locator("summary").first.click()
    return field


def test_workflow_from_search_to_dossier_matches_api(
    explorer_page, explorer_url, sample_workspace, start_concept, run_cli
):
    page = explorer_page
    a = start_concept["id"]
    page.goto(f"{explorer_url}#task=candidates&hops=2")
    page.get_by_role("combobox", name="Starting concept").fill(start_concept["name"].replace("disease", "diseese"))
    expect(page.locator("li[role=option]").first).to_contain_text(
        f"Disease or Syndrome · {start_concept['papers']} papers"
    )
    page.keyboard.press("Enter")
    expect(page.locator(".candidate").first).to_be_visible()
    candidates = sample_workspace.discover(a, Question(hops=2))
    assert get_candidate_ids(page) == candidates["id"].tolist()
    assert get_node_names(page, "A") == [start_concept["name"]]
    assert get_node_names(page, "C") == candidates["name"][:5].tolist()

    page.locator(".candidate").first.click()
    terms = sample_workspace.connect(a, candidates["id"][0], Question(hops=2))
    assert get_node_names(page, "B") == terms["name"][:3].tolist()
    click_link(page, a, terms["id"][0])
    mention = sample_workspace.evidence(a, terms["id"][0]).query("not predicate.str.startswith('NEG_')").iloc[0]
    quote = page.locator("#panel blockquote", has_text=mention["sentence"]).filter(has_text=mention["paper"]).first
    expect(quote.locator("mark")).to_have_text([mention["subject_name"], mention["object_name"]])
    expect(quote).to_contain_text(re.compile(f"{str(mention['date'])[:4]} · .* · {mention['section']}"))
    expect(page.locator("#panel .timeline")).to_be_visible()
    click_button(page, "Close")

    page.get_by_label("Rewind to a year").fill("2010")
    dated_question = Question(before=2010, hops=2)
    assert get_candidate_ids(page) == compute_expected_ids(sample_workspace, a, dated_question)
    hit_count = sample_workspace.overview(a, dated_question).hits["hits"].iloc[-1]
    expect(page.locator("#list")).to_contain_text(f"Later papers linked {hit_count} of them")

    hidden_id, c = get_candidate_ids(page)[1:3]
    page.locator(f".candidate[data-key={hidden_id}]").click()
    click_button(page, "Hide")
    expect(page.locator(f".candidate[data-key={hidden_id}]")).to_have_count(0)
    assert [item["id"] for item in run_cli("hide", "-w", sample_workspace.path, "--format", "json").json] == [hidden_id]
    click_button(page, "Undo")
    expect(page.locator(f".candidate[data-key={hidden_id}]")).to_have_count(1)

    page.locator(f".candidate[data-key={c}]").click()
    click_button(page, "☆ Star")
    page.get_by_label("Note", exact=True).fill("Worth an assay")
    assert_accessible(page)
    click_button(page, "Save")
    expect(page.locator("#stars")).to_have_text("Starred (1)")
    expect(page.get_by_role("button", name="★ Edit note")).to_be_focused()
    (star,) = run_cli("star", "-w", sample_workspace.path, "--format", "json").json
    assert (star["starts"], star["id"], star["note"]) == ([a], c, "Worth an assay")
    assert star["question"] == "before: 2010; hops: 2"
    assert "Worth an assay" in download_export(page, "Dossier").read_text()

    picture_text = page.locator(".picture").inner_text()
    page.reload()
    assert page.locator(".picture").inner_text() == picture_text
    page.go_back()
    assert len(get_node_names(page, "C")) == 5


def test_each_control_updates_question(explorer_page, sample_workspace, start_concept):
    page = explorer_page
    question_fields = {}
    second_start = sample_workspace.search("disease").iloc[1]
    select_suggestion(page, "Starting concept", second_start["id"])
    starts = [start_concept["id"], second_start["id"]]
    previous_lists = []
    options = page.locator("[data-option]").evaluate_all("(fields) => fields.map((field) => field.dataset.option)")
    assert {"before", *options} == QUESTION_FIELDS.keys()

    def assert_candidates_updated(**changed_fields):
        question_fields.update(changed_fields)
        expect(page.locator("#chips .chip")).to_have_count(len(question_fields))
        expected_ids = compute_expected_ids(sample_workspace, starts, Question(**question_fields))
        assert get_candidate_ids(page) == expected_ids not in [[], *previous_lists]
        previous_lists.append(expected_ids)

    assert_candidates_updated()
    click_button(page, "Show more")
    expect(page.locator(".candidate")).to_have_count(40)
    expect(page.get_by_role("button", name="Show more")).to_be_focused()
    select_option(page, "ranker", "ltc")
    assert_candidates_updated(ranker="ltc")
    unfold_option(page, "predicates").get_by_role("button", name="All kinds").click()
    assert_candidates_updated(predicates="all")
    page.get_by_role("spinbutton", name="Fewest papers for a link").fill("2")
    page.keyboard.press("Enter")
    assert_candidates_updated(min_papers=2)
    page.go_back()
    expect(page.locator("[name=min_papers]")).to_have_value("")
    del question_fields["min_papers"]
    for name in ["target_types", "via_types"]:
        unfold_option(page, name).get_by_label("Chemicals & Drugs").check()
        assert_candidates_updated(**{name: "CHEM"})

    click_button(page, "Remove all")
    question_fields.clear()
    select_option(page, "pattern", "mediator")
    assert_candidates_updated(pattern="mediator")
    groups = sample_workspace.overview(starts, Question(**question_fields)).groups
    page.get_by_label("Show one kind").select_option(groups.index[-1])
    page.get_by_label(re.compile("Skip the .* nearly known")).check()
    overview = sample_workspace.overview(starts, Question(**question_fields), group=groups.index[-1])
    assert get_candidate_ids(page) == overview.new["id"].tolist()


def test_picture_grows_and_shrinks(explorer_page, explorer_url, sample_workspace):
    page = explorer_page
    page.goto(f"{page.url}&ranker=ltc")
    initial_names = get_node_names(page, "C")
    term = get_node_names(page, "B")[0]
    click_node(page, term)
    click_button(page, "Draw more candidates through it")
    assert set(get_node_names(page, "C")) > set(initial_names)
    click_node(page, initial_names[1])
    click_button(page, "Remove from the picture")
    assert get_node_names(page, "C")[:4] == [initial_names[0], *initial_names[2:]]

    a, c = sample_workspace.pairs(Question(ranker="ltc", direction="either"), top=1).loc[0, ["a", "c"]]
    page.goto(f"{explorer_url}#start={a}&c={c}&ranker=ltc&direction=either")
    initial_terms = get_node_names(page, "B")
    click_node(page, initial_terms[0])
    click_button(page, "Remove from the picture")
    assert get_node_names(page, "B") == initial_terms[1:]
    click_button(page, "Draw more paths")
    term_count = len(get_node_names(page, "B"))
    assert term_count >= len(initial_terms)
    expect(page.locator(".picture-hint")).to_contain_text(f"{term_count} of ")
    expect(page.locator("#picture-section:focus-within")).to_be_visible()


def test_candidate_at_three_hops_shows_its_reason_paths_and_evidence(page, workspace, tmp_path):
    links = ["Old TREATS Pox", *(f"{drug} INHIBITS {gene}" for drug in ("Old", "New") for gene in ("G1", "G2", "G3"))]
    rows = [dict(zip(["subject", "predicate", "object"], link.split(), strict=True), sentence=link) for link in links]
    workspace.load(write_rows(tmp_path / "links.csv", rows))
    with run_explorer(workspace, "Pox") as url:
        page.goto(url)
        candidate = page.locator(".candidate[data-key=New]")
        expect(candidate).to_contain_text("Resembles Old (3 shared terms), which treats Pox")
        candidate.click()
        assert (get_node_names(page, "B"), get_node_names(page, "D")) == (["Old"], ["G1", "G2", "G3"])
        click_button(page, "List the linking terms")
        page.locator("#list").get_by_role("button", name="Old inhibits G2").click()
        expect(page.locator("#panel blockquote")).to_contain_text("Old INHIBITS G2")

        unfold_option(page, "exclude_via").get_by_role("textbox").fill("G1")
        click_button(page, "Apply")
        expect(page.locator("#chips")).to_contain_text("G1")
        assert get_node_names(page, "D") == ["G2", "G3"]
        select_option(page, "direction", "natural")
        assert get_node_names(page, "B") == []
        expect(page.locator("#card header")).to_contain_text("no path")


def test_handlers_do_not_cancel_unbound_keys(explorer_page):
    page = explorer_page
    page.locator(".candidate").first.click()
    click_button(page, "List the linking terms")
    page.locator(".term button").first.click()
    wait_until_rendered(page)
    expect(page.locator("#panel")).to_be_focused()
    cancelled_keys = page.evaluate("""() => [...document.body.querySelectorAll("*")].flatMap((element) =>
        [{key: "Tab"}, {key: "c", ctrlKey: true}, {key: " "}, {key: "PageDown"}, {key: "ArrowLeft", altKey: true}]
            .map((key) => new KeyboardEvent("keydown", {...key, bubbles: true, cancelable: true}))
            .filter((event) => !element.dispatchEvent(event))
            .map(({key}) => `${key} in ${element.id || element.tagName}`))""")
    assert cancelled_keys == []

    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_be_hidden()
    page.go_back()
    expect(page.locator("#panel blockquote").first).to_be_visible()
    page.evaluate("""() => {
        getSelection().selectAllChildren(document.querySelector("#panel h2"));
        addEventListener("copy", () => (window.copiedText = String(getSelection())));
    }""")
    page.keyboard.press("ControlOrMeta+c")
    assert page.evaluate("window.copiedText") == page.locator("#panel h2").inner_text()
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()


def test_stale_response_does_not_replace_newer_result(explorer_page, sample_workspace, start_concept):
    page = explorer_page
    delayed_routes = []
    # Simulate a response that has progressed too far to be aborted.
    page.evaluate("() => { const send = fetch; fetch = (url, options) => send(url, {...options, signal: null}); }")

    def delay_first_request(route):
        if delayed_routes:
            route.continue_()
        else:
            delayed_routes.append(route)

    page.route("**/api/candidates", delay_first_request)
    with page.expect_request("**/api/candidates"):
        select_option(page, "ranker", "popularity")
    select_option(page, "ranker", "dwpc")
    wait_until_rendered(page)
    with page.expect_response("**/api/candidates"):
        delayed_routes[0].continue_()
    page.get_by_label("Show one kind").hover()
    assert get_candidate_ids(page) == compute_expected_ids(
        sample_workspace, start_concept["id"], Question(ranker="dwpc")
    )


def test_empty_and_error_states_show_remedy(explorer_page, explorer_url, sample_workspace, start_concept):
    page = explorer_page
    start_url = f"{explorer_url}#start={start_concept['id']}"
    for fragment, expected_text in [
        ("min_papers=9999", "There would be some without “Fewest papers for a link” (under Options)"),
        ("before=soon", "Invalid value 'soon' for “Papers before”. Expected a date"),
        ("hops=9", "“Longest path, in steps” (under Options) is missing or has a value that cannot be used"),
    ]:
        page.goto(f"{start_url}&{fragment}")
        expect(page.locator("#list")).to_contain_text(expected_text)
    sample_workspace.hide(start_concept["id"])
    page.goto(start_url)
    page.reload()
    expect(page.locator("#list")).to_contain_text(
        f"“{start_concept['name']}” is hidden. Bring it back with the “Hidden”"
    )
    click_button(page, "Hidden (1)")
    click_button(page, "Unhide")
    click_button(page, "Close")
    expect(page.locator(".candidate").first).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    select_option(page, "ranker", "ltc")
    expect(page.locator("#list")).to_contain_text("Run `semlbd explore` again")
    page.unroute("**/api/**")
    expect(page.locator("#list")).to_contain_text("most shared linking terms")


def test_page_escapes_markup_and_reloads_on_new_revision(page, workspace, tmp_path):
    def build_row(subject, predicate, object_, importance=0.1):
        names = {"subject_name": f"={subject}{MARKUP}", "object_name": f"={object_}{MARKUP}"}
        triple = {"subject": subject + MARKUP, "predicate": predicate + MARKUP, "object": object_ + MARKUP}
        metadata = {"paper": f"javascript:{subject}{MARKUP}", "section": MARKUP, "subject_type": MARKUP, "date": 2001}
        return triple | names | metadata | {"sentence": f"={subject}{MARKUP} acts", "importance": importance}

    workspace.load(
        write_rows(
            tmp_path / "1.csv", [build_row("a", "P", "b", 0.9), build_row("b", "P", "c"), build_row("a", "NEG_P", "b")]
        )
    )
    with run_explorer(workspace) as url:
        page.goto(f"{url}#task=candidates")
        select_suggestion(page, "Starting concept", "=a<img")
        page.locator(".candidate").click()
        assert get_node_names(page, "B") == [f"=b{MARKUP}"]
        expect(page.locator(".picture-key")).to_contain_text(re.compile("a paper denies it.*a main finding"))
        click_link(page, f"a{MARKUP}", f"b{MARKUP}")
        expect(page.locator("#panel blockquote p")).to_have_text([f"=a{MARKUP} acts"] * 2)
        expect(page.locator("#panel blockquote").first).to_contain_text("main finding")
        expect(page.locator("#panel a")).to_have_count(0)
        click_button(page, "☆ Star")
        page.get_by_label("Note", exact=True).fill(MARKUP)
        click_button(page, "Save")
        click_button(page, "Starred (1)")
        expect(page.locator(".note")).to_have_text(MARKUP)
        expect(page.locator("body img[src=x], body script")).to_have_count(0)
        assert pd.read_csv(download_export(page, "linking terms"))["name"].tolist() == [f"'=b{MARKUP}"]
        dossier = download_export(page, "Dossier").read_text()

        workspace.load(write_rows(tmp_path / "2.csv", [build_row("b", "P", "d")]))
        expect(page.locator(".candidate")).to_have_count(2)
        open_options(page)
        page.get_by_role("checkbox", name="Main findings only").check()
        expect(page.locator("#list")).to_contain_text("There would be some without “Main findings only”")
        page.go_back()
        click_link(page, f"b{MARKUP}", f"c{MARKUP}")
        click_button(page, "Hide this link")
        expect(page.locator(".candidate")).to_have_count(1)
    page.goto("about:blank")
    page.set_content(dossier)
    expect(page.locator("body")).to_contain_text(f"=a{MARKUP} acts")
    expect(page.locator("img, script, a[href^=javascript]")).to_have_count(0)
