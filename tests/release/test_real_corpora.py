"""Results on real corpora. The expected values were computed with SciPy, independently of semlbd."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from semlbd.api import Question, Workspace
from support.browser import click_link, run_explorer, select_suggestion, wait_until_rendered
from support.publication import defer_publication

MIGRAINE = "D008881"
MAGNESIUM = "D008274"
ANTIOXIDANTS = "C0003402"
ALZHEIMER_DISEASE = "C0002395"

LTC_QUESTION = Question(ranker="ltc")


def create_corpus_fixture(name):
    """Return a fixture with a workspace of the real table `name`. Its server starts at the first Cypher query."""

    @pytest.fixture(scope="module")
    def load_workspace(real_data_directory, tmp_path_factory):
        workspace = Workspace(tmp_path_factory.mktemp(name))
        with defer_publication():
            workspace.load(real_data_directory / "tables" / f"{name}.csv.gz")
        with workspace:
            yield workspace

    return load_workspace


proteins = create_corpus_fixture("proteins")
migraine = create_corpus_fixture("migraine-mesh")
malaria = create_corpus_fixture("malaria-semmeddb")
alzheimer = create_corpus_fixture("alzheimer-semmeddb")

parametrize_engines = pytest.mark.parametrize("engine", ["sparse", "cypher"])


def test_protein_corpus_has_expected_counts(proteins):
    status = proteins.status()
    assert (status.read, status.rejected, status.papers, status.concepts) == (547_069, 0, 61_177, 11_111)
    assert (status.statements, status.triples) == (196_981, 114_140)


@pytest.mark.parametrize(
    ("question", "expected_pairs", "expected_hits"),
    [
        (Question(), 2_274_492, 34_252),
        (Question(abstracts=True), 841_110, 23_666),
        (Question(min_papers=3), 54_079, 7_071),
    ],
)
def test_protein_backtest_has_expected_pairs_and_hits(proteins, question, expected_pairs, expected_hits):
    result = proteins.evaluate(2013, question)
    assert (result.pairs, result.gold.loc["all", "hits"]) == (expected_pairs, expected_hits)


# This precedes the other Cypher tests on proteins, so that the graph is imported only once, with its scores.
def test_classifier_pipeline_on_proteins_trains_scores_and_filters(proteins):
    labels = proteins.classifier.label(before=2013)
    for model, min_auroc in [("bert", 0.5), ("features", 0.75), ("best", 0.77)]:
        assert proteins.classifier.train(model=model, before=2013).examples < labels.important + labels.unimportant
        assert proteins.classifier.test(after=2013).auroc > min_auroc
    status = proteins.score()
    assert 0 < status.important < status.scored == status.statements
    assert status.by_support["share"].max() < 0.3

    important = Question(important=True)
    sparse_candidates = proteins.discover("P04637", important, top=0, engine="sparse")
    cypher_candidates = proteins.discover("P04637", important, top=0, engine="cypher")
    assert 0 < len(sparse_candidates) < len(proteins.discover("P04637", top=0))
    pd.testing.assert_frame_equal(sparse_candidates, cypher_candidates, atol=1e-8)
    assert proteins.check(important).mismatches == 0
    result = proteins.evaluate(2013, important)
    assert 0 < result.gold.loc["important", "hits"] < result.pairs < 2_274_492 / 10


def test_cypher_engine_returns_all_candidates_of_hub_within_memory_limit(proteins):
    candidates = proteins.discover("P04637", top=0, engine="cypher")
    assert candidates["id"].tolist() == proteins.discover("P04637", top=0)["id"].tolist()


@parametrize_engines
def test_p53_has_expected_candidates(proteins, engine):
    candidates = proteins.discover("P04637", Question(before=2013, ranker="ltc"), top=0, engine=engine)
    assert len(candidates) == 2_195
    assert candidates[["id", "score"]][:3].to_numpy().tolist() == [["P01375", 25], ["Q86UG4", 24], ["O15553", 23]]
    candidates = proteins.discover("P04637", Question(before=2013, ranker="adamic-adar"), top=2, engine=engine)
    assert candidates[["id", "score"]].round(4).to_numpy().tolist() == [["P01375", 6.0835], ["Q86UG4", 5.7747]]


@pytest.mark.parametrize(("model", "min_auroc"), [("features", 0.7), ("best", 0.8)])
def test_classifier_exceeds_minimum_auroc_on_biored(workspace, real_data_directory, model, min_auroc):
    assert workspace.load(real_data_directory / "biored/Train.PubTator.gz").important == 2_838
    assert workspace.classifier.train(model=model).source == "files"
    result = workspace.classifier.test(on=real_data_directory / "biored/Dev.PubTator.gz")
    assert result.examples == 1_162
    assert result.auroc > min_auroc
    status = workspace.score()
    assert (status.model, status.scored) == ("1", 4_178)


def test_rows_without_sections_stay_unscored_in_mixed_corpus(workspace, real_data_directory):
    semrep_paths = sorted((real_data_directory / "semrep").glob("*.semrep.gz"))
    for path in [*semrep_paths, real_data_directory / "tables/alzheimer-semmeddb.csv.gz"]:
        workspace.load(path)
    workspace.classifier.train()
    status = workspace.score()
    assert status.unscored.iloc[0].tolist() == ["it has no section", 5_484]
    assert status.scored + status.unscored["statements"].sum() == status.statements == 7_659
    assert 0.05 < status.flagged_share < 2 * status.validation_flagged_share < 0.4
    assert status.by_support["flagged"].iloc[-1] == 0


def test_migraine_corpus_has_expected_counts(migraine):
    status = migraine.status()
    assert (status.read, status.papers, status.concepts, status.triples) == (843_611, 10_332, 5_524, 226_338)
    result = migraine.evaluate(1983)
    assert (result.pairs, result.gold.loc["all", "hits"]) == (7_267_341, 75_805)


@parametrize_engines
def test_migraine_candidates_include_magnesium(migraine, engine):
    candidates = migraine.discover("Migraine Disorders", LTC_QUESTION, top=0, engine=engine)
    assert len(candidates) == 4_127
    assert candidates.loc[58, ["start", "id", "linking_terms"]].tolist() == [MIGRAINE, MAGNESIUM, 150]
    elements_question = Question(target_types="elii", ranker="ltc")
    assert migraine.discover(MIGRAINE, elements_question, engine=engine).loc[0, "name"] == "Magnesium"
    terms = migraine.connect(MIGRAINE, MAGNESIUM, engine=engine)
    assert (len(terms), terms.loc[0, "name"]) == (150, "Cortical Spreading Depression")


def test_default_commands_rank_magnesium_second(migraine, run_cli):
    commands = [
        ("search", "migraine"),
        ("discover", "Migraine Disorders", "--target-types", "elii"),
        ("connect", "Migraine Disorders", "Magnesium"),
    ]
    search_output, discover_output, connect_output = (
        run_cli(*command, "-w", migraine.path).out for command in commands
    )
    assert search_output.splitlines()[1].startswith(f"{MIGRAINE}  Migraine Disorders")
    assert re.findall(r"\[(D\d+)\]", discover_output)[1] == MAGNESIUM
    for term in [
        "Cortical Spreading Depression",
        "Type A Personality",
        "Serotonin",
        "Calcium Channel Blockers",
        "Platelet Aggregation",
    ]:
        assert term in connect_output


def test_candidates_linked_to_malaria_subtype_are_marked(malaria):
    candidates = malaria.discover("Malaria", Question(target_types="phsu", ranker="ltc")).set_index("id")
    assert candidates.loc["Aspirin", ["mark", "relative"]].tolist() == ["subtype", "Malaria, Cerebral"]
    assert (candidates["mark"] == "subtype").sum() >= 16
    assert "Fever" not in set(malaria.discover("Malaria", top=0)["relative"])


@pytest.mark.parametrize("options", [{}, {"pattern": "repurposing"}, {"via_types": "GENE"}, {"direction": "stated"}])
def test_default_ranker_assigns_distinct_scores(malaria, options):
    for start in ("Malaria", "Chloroquine"):
        assert malaria.discover(start, Question(**options))["score"].nunique() == 20


@pytest.mark.parametrize(
    ("question", "expected_pairs"),
    [
        (Question(), 360_117),
        (Question(predicates="all"), 385_814),
        (Question(direction="either"), 376_843),
        (Question.paper(), 746_544),
    ],
)
def test_malaria_corpus_has_expected_pair_count(malaria, question, expected_pairs):
    assert (malaria.status().triples, malaria.status().concepts) == (318_105, 1_038)
    assert malaria.count_pairs(question) == expected_pairs


@parametrize_engines
def test_chloroquine_has_expected_candidates(malaria, engine):
    candidates = malaria.discover("Chloroquine", LTC_QUESTION, top=0, engine=engine)
    assert len(candidates) == 651
    assert candidates[["id", "score"]][:2].to_numpy().tolist() == [
        ["Cardiovascular Diseases", 197],
        ["Kidney Diseases", 197],
    ]
    for direction, expected_count in [("stated", 604), ("either", 663)]:
        candidates = malaria.discover("Chloroquine", Question(direction=direction, ranker="ltc"), top=0, engine=engine)
        assert len(candidates) == expected_count


def test_explorer_marks_future_links_after_cutoff_year(migraine, page):
    with run_explorer(migraine) as url:
        page.goto(f"{url}#task=candidates")
        select_suggestion(page, "Starting concept", "migraine disorders")
        expect(page.locator("#list")).to_contain_text("4,127 candidates")
        expect(page.locator(".badge.benefit")).to_have_count(0)
        page.get_by_label("Rewind to a year").fill("1983")
        wait_until_rendered(page)
        earlier_ids = set(migraine.discover(MIGRAINE, Question(before=1983), top=0)["id"])
        later_ids = set(migraine.discover(MIGRAINE, Question(before=1988), top=0)["id"])
        expect(page.locator("#list")).to_contain_text(f"{len(earlier_ids):,} candidates")
        expect(page.locator("#list")).to_contain_text(f"linked {len(earlier_ids - later_ids)} of them")
        hit = page.locator(".candidate", has=page.locator(".badge.benefit")).first
        first_date = migraine.evidence(MIGRAINE, hit.get_attribute("data-key"))["date"][0]
        expect(hit.locator(".badge.benefit")).to_have_text(f"linked in {first_date}")

        page.go_back()
        page.get_by_role("link", name="Test a hypothesis").click()
        select_suggestion(page, "Second concept", "magnesium")
        expect(page.locator("#list h2")).to_have_text("150 linking terms")
        # The page's order discounts hubs, and this corpus was collected around Swanson's linking terms.
        expect(page.locator(".term h4").nth(2)).to_have_text("Cortical Spreading Depression")


def test_explorer_highlights_concepts_in_evidence_sentences(alzheimer, page):
    c = next(
        candidate
        for candidate in alzheimer.discover(ANTIOXIDANTS)["id"]
        if ALZHEIMER_DISEASE in set(alzheimer.connect(ANTIOXIDANTS, candidate)["id"])
    )
    with run_explorer(alzheimer) as url:
        page.goto(f"{url}#start={ANTIOXIDANTS}&c={c}")
        click_link(page, ANTIOXIDANTS, ALZHEIMER_DISEASE)
        sentence = page.locator("#panel blockquote", has_text="Deregulation of GRX1 and TRX1")
        for _ in range(2):
            page.locator("#panel").get_by_role("button", name="more").first.click()
            wait_until_rendered(page)
            if sentence.count():
                break
        expect(sentence.locator("mark")).to_have_text(["antioxidant", "AD"])
        expect(sentence.get_by_role("link")).to_have_attribute("href", "https://pubmed.ncbi.nlm.nih.gov/16311508/")
