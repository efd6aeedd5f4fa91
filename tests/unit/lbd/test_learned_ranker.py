"""The learned ranker, and the independence of every ranker from data after the cutoff."""

import logging
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from semlbd.api import Pattern, Question, QuestionError, Workspace, write_sample
from semlbd.lbd.graph_view import GraphView
from semlbd.lbd.rankers.learned.features import CandidateFeatureExtractor, StartFeatures
from semlbd.lbd.rankers.learned.model import RankingModel
from semlbd.lbd.snapshot.hierarchy import Ancestors
from semlbd.lbd.snapshot.paper_entities import PaperEntities
from semlbd.lbd.snapshot.triples import EARLIEST, CsrLists
from semlbd.lbd.walks import iterate_flows
from support.random_data import RANKERS

CUTOFF = 2015

LEARNED_QUESTION = Question(before=CUTOFF, ranker="learned")

UNFILTERED_QUESTION = Question(direction="either", predicates="all", ranker="learned")


@pytest.fixture(autouse=True)
def _reduce_training(monkeypatch):
    """Train on fewer starts, with fewer trees, a shorter shortlist and fewer papers."""
    monkeypatch.setattr("semlbd.lbd.rankers.learned.training._START_COUNT", 150)
    monkeypatch.setattr("semlbd.lbd.rankers.learned.model._TREE_COUNT", 40)
    monkeypatch.setattr("semlbd.lbd.rankers.learned.ranker._SHORTLIST_SIZE", 40)
    monkeypatch.setattr("semlbd.lbd.rankers.learned.concept_sets._MAX_STATEMENT_COUNT", 5000)


@pytest.fixture(scope="module")
def split_rows(tmp_path_factory):
    """The synthetic rows that may be dated before CUTOFF, and those that are certainly not."""
    path = tmp_path_factory.mktemp("sample") / "rows.parquet"
    write_sample(path, 30_000)
    rows = pd.read_parquet(path)
    is_later = rows["date"] >= str(CUTOFF)
    return rows[~is_later], rows[is_later]


@pytest.fixture
def sample_workspace(default_workspace, split_rows, tmp_path):
    """The default workspace with all of `split_rows`."""
    default_workspace.load(write_parquet(tmp_path / "rows.parquet", pd.concat(split_rows)))
    return default_workspace


def write_parquet(path, rows):
    rows.to_parquet(path)
    return path


def select_starts(rows):
    """Return every 15th of the 300 most frequent subjects of `rows`."""
    return rows["subject"].value_counts().index[:300:15].tolist()


def multiply_odds_factors(explanation):
    return np.prod([float(factor) for factor in re.findall(r"odds x([0-9.]+)", explanation)])


def test_model_is_trained_once_and_only_for_ranking(sample_workspace, split_rows, run_cli, caplog):
    caplog.set_level(logging.INFO, "semlbd")
    start = select_starts(split_rows[0])[0]
    model_directory = sample_workspace.path / "models/rankers"
    assert (
        sample_workspace.count_pairs(LEARNED_QUESTION) == sample_workspace.evaluate(CUTOFF, LEARNED_QUESTION).pairs > 0
    )
    assert "--ranker learned" in run_cli("discover", start).out
    assert not model_directory.exists()

    candidates = sample_workspace.discover(start, LEARNED_QUESTION, top=0)
    hybrid_candidates = sample_workspace.discover(start, Question(before=CUTOFF), top=0).set_index("id")
    assert dict(candidates[["id", "hops"]].to_numpy()) == hybrid_candidates["hops"].to_dict()
    assert set(candidates["hops"]) == {2, 3}
    hybrid_scores = hybrid_candidates["score"][candidates["id"][40:100]].to_numpy()
    expected_scores = 1e-4 / (1 + np.log1p(1 / hybrid_scores))
    assert candidates["score"][40:100].tolist() == pytest.approx(expected_scores, abs=1e-9)
    assert candidates["score"].is_monotonic_decreasing
    is_on_shortlist = ~candidates["why"].str.endswith("not on the shortlist")
    assert is_on_shortlist.tolist() == [True] * 40 + [False] * (len(candidates) - 40)
    first_odds, last_odds = map(multiply_odds_factors, candidates["why"][[0, 39]])
    assert 100 > first_odds > 1 > last_odds > 0.01
    assert Workspace(sample_workspace.path).discover(start, LEARNED_QUESTION, top=5).equals(candidates[:5])
    assert (
        "why: " in run_cli("discover", start, "--before", CUTOFF, "--ranker", "learned", "--target-types", "phsu").out
    )
    assert caplog.text.count("Fitting the ranker") == 1

    # A corrupted model file must not change the result.
    (model_path,) = model_directory.iterdir()
    model_path.write_text(model_path.read_text().replace("leaf_value=", "leaf_value=1", 1))
    assert Workspace(sample_workspace.path).discover(start, LEARNED_QUESTION, top=5).equals(candidates[:5])


def test_features_use_signs_predicates_papers_and_hierarchy_before_cutoff(workspace, tmp_path):
    rows = [
        ("1", "2000", "A", "INHIBITS", "B"),
        ("2", "2000", "D", "INHIBITS", "B"),
        ("2", "2000", "D", "TREATS", "C"),
        ("3", "2000", "D", "CAUSES", "E"),
        ("4", "2000", "D", "INHIBITS", "F"),
        ("5", "2020", "G", "INHIBITS", "E"),
    ]
    columns = ["paper", "date", "subject", "predicate", "object"]
    workspace.load(write_parquet(tmp_path / "rows.parquet", pd.DataFrame(rows, columns=columns)))
    context = workspace._create_context(LEARNED_QUESTION)
    a, b, c, _, e, f, g = range(7)
    # F is a child of B. E and B are children of G, which only a later paper names.
    ancestors = Ancestors(*np.array([(b, b, 0), (f, b, 1), (e, g, 1), (b, g, 1)], np.int32).T)
    # A is named with C in 1970, with E after the cut-off, and with F in an undated paper.
    first_days = np.repeat([0, 20_000, EARLIEST], 2)
    entities = PaperEntities.build(np.repeat([0, 1, 2], 2), np.array([a, c, a, e, a, f]), first_days, 7)
    view = GraphView(replace(context.snapshot, ancestors=ancestors, paper_entities=entities), context.criteria)
    (flows,) = next(iterate_flows(view, CsrLists.from_lists([[a]])))
    start = StartFeatures(CandidateFeatureExtractor(view, with_importance=False), flows)
    features = start.compute_features(np.array([c, e, f], np.int32))

    link_weight = np.log(2)
    expected = {
        "far_lowering": [8**-0.5 / 2, 0, 8**-0.5 / 2],
        "far_raising": [0, 0, 0],
        "predicate_expected": [0, 0, 1 / 3],
        "similar_cosine_max": [1 / 4, 1 / 4, 1 / 4],
        "paper_mentions": [1, 0, 0],
        "co_stated_terms": [link_weight / 3 / np.sqrt(3 * 2), 0, 0],
        "relatives_terms": [0, 0, link_weight / 2 / np.sqrt(2 * 2)],
    }
    assert {name: features[name].tolist() for name in expected} == {
        name: pytest.approx(values) for name, values in expected.items()
    }


def test_model_with_few_hits_follows_first_feature():
    generator = np.random.default_rng(0)
    features = generator.lognormal(size=(2000, 30)).astype(np.float32)
    labels = generator.random(2000) < features[:, 0] / 100
    model = RankingModel.fit(features, labels, np.arange(2000) % 4)
    assert 20 < labels.sum() < 50
    assert np.corrcoef(model.predict_log_odds(features), model.transform_features(features)[:, 0])[0, 1] > 0.95


def test_candidates_of_pattern_equal_those_of_hybrid(sample_workspace, split_rows, monkeypatch):
    monkeypatch.setattr("semlbd.lbd.rankers.learned.training._SLICE_SHARES", (0.5,))
    pattern = Pattern(first=["all"], second=["all"], third=["all"])
    options = {"pattern": pattern, "max_via_degree": 200, "direction": "either"}
    starts = select_starts(split_rows[0])[:3]
    learned_pairs, hybrid_pairs = (
        sample_workspace.discover(starts, Question(ranker=ranker, **options), top=0, each=True)
        .set_index(["start", "id"])["linking_terms"]
        .to_dict()
        for ranker in ("learned", "hybrid")
    )
    assert learned_pairs == hybrid_pairs != {}


def test_pair_score_is_maximum_of_both_directions(sample_workspace):
    question = Question(before=CUTOFF, ranker="learned", hops=2)
    ids = sample_workspace.search("", top=0).query("not generic")["id"].tolist()
    candidates = sample_workspace.discover(ids, question, top=0, each=True)
    sorted_ends = np.sort(candidates[["start", "id"]].to_numpy(), axis=1)
    expected = candidates["score"].groupby([sorted_ends[:, 0], sorted_ends[:, 1]]).max()
    all_pairs = sample_workspace.pairs(question, top=0)
    assert all_pairs.set_index(["a", "c"])["score"].to_dict() == expected.to_dict()
    assert sample_workspace.pairs(question, top=50).equals(all_pairs[:50])


def test_ranker_trained_on_months_of_history_beats_chance(workspace, split_rows, tmp_path):
    rows = pd.concat(split_rows).dropna(subset="date")
    day_offsets = (rows["date"].str[:4].astype(int) - 1970) * 3
    dates = (pd.Timestamp("2020") + pd.to_timedelta(day_offsets, "D")).dt.date
    workspace.load(write_parquet(tmp_path / "rows.parquet", rows.assign(date=dates)))
    ranking = workspace.evaluate("2020-05-15", UNFILTERED_QUESTION, ranking=True, rankers="learned", sample=150).ranking
    assert ranking.loc["learned", "precision_low"] > ranking.loc["chance", "precision_high"]


def test_insufficient_history_raises_error_with_reason(workspace, split_rows, tmp_path):
    rows = split_rows[0][:600].assign(date=lambda rows: np.where(rows.index < 300, "2000", "2001"))
    workspace.load(write_parquet(tmp_path / "rows.parquet", rows))
    start = rows["subject"].mode()[0]
    for options, reason in [({"before": 2001}, "1 different dates"), ({"min_papers": 50}, "only 0 of its earlier")]:
        with pytest.raises(QuestionError, match=f"needs more history.*{reason}"):
            workspace.discover(start, Question(ranker="learned", **options))


def test_rows_after_cutoff_change_no_candidate_or_score(workspace, split_rows, tmp_path, monkeypatch):
    earlier_rows, later_rows = split_rows
    # Semantic types and generic flags have no date, so the later rows omit those columns.
    later_rows = later_rows[["paper", "date", "subject", "predicate", "object", "section", "sentence"]]
    generator = np.random.default_rng(0)
    shuffled_rows = later_rows.sample(frac=0.6, random_state=0)
    shuffled_rows = shuffled_rows.assign(object=generator.permutation(shuffled_rows["object"]))
    repeated_rows = earlier_rows[later_rows.columns].sample(2000, random_state=0)
    repeated_rows = repeated_rows.assign(paper="echo " + repeated_rows["paper"], date="2015-01-01")
    new_concept_rows = later_rows[:500].assign(subject=lambda rows: rows["subject"] + " anew", predicate="AAA")
    starts = select_starts(earlier_rows)
    questions = [Question(before=CUTOFF, important=True)]
    questions += [Question(before=CUTOFF, ranker=ranker) for ranker in [*RANKERS, "learned"]]

    def compute_results():
        workspace.classifier.train(before=CUTOFF)
        workspace.score()
        frames = []
        for question in questions:
            frames.append(workspace.discover(starts, question, top=0, each=True))
            frames.append(workspace.discover(starts[:3], question))
        return pd.concat([*frames, workspace.pairs(LEARNED_QUESTION, top=200)])

    later_path = write_parquet(tmp_path / "later.parquet", later_rows)
    workspace.load(write_parquet(tmp_path / "earlier.parquet", earlier_rows), later_path)
    expected = compute_results()
    assert expected["why"].str.contains("odds").any()
    workspace.unload(later_path)
    workspace.load(
        write_parquet(tmp_path / "other.parquet", pd.concat([shuffled_rows, repeated_rows, new_concept_rows]))
    )
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 1)
    pd.testing.assert_frame_equal(compute_results(), expected, check_exact=True)


def test_leaking_scores_do_not_change_learned_ranking(workspace, split_rows, tmp_path):
    rows = split_rows[0]
    question = Question(before=CUTOFF, ranker="learned", allow_leak=True)
    starts = select_starts(rows)[:3]
    workspace.load(write_parquet(tmp_path / "unscored.parquet", rows))
    expected = workspace.discover(starts, question)
    assert len(expected) > 0
    workspace.unload(tmp_path / "unscored.parquet")
    scored_path = write_parquet(tmp_path / "scored.parquet", rows.assign(importance=rows.index % 100 / 100))
    assert workspace.load(scored_path).scored
    pd.testing.assert_frame_equal(workspace.discover(starts, question), expected, check_exact=True)


def test_no_ranker_beats_chance_on_random_later_pairs(workspace, split_rows, tmp_path):
    earlier_rows = split_rows[0].assign(importance=lambda rows: rows.index % 100 / 100)
    concepts = pd.concat([earlier_rows["subject"], earlier_rows["object"]]).unique()
    subjects, objects = np.random.default_rng(0).choice(concepts, (2, 30_000))
    later_rows = pd.DataFrame(
        {"paper": "later", "date": "2020", "subject": subjects, "predicate": "TREATS", "object": objects}
    )
    workspace.load(
        write_parquet(tmp_path / "earlier.parquet", earlier_rows), write_parquet(tmp_path / "later.parquet", later_rows)
    )
    ranking = workspace.evaluate(CUTOFF, UNFILTERED_QUESTION, ranking=True, allow_leak=True).ranking
    assert set(ranking.index) == {*RANKERS, "learned", "recent-activity", "chance"}
    assert ranking["hits"].min() > 100
    assert ranking["precision_low"].max() < ranking.loc["chance", "precision_high"]
    assert ranking["auroc"].sub(0.5).abs().max() < 0.02


def test_explanation_of_one_start_does_not_depend_on_the_last_ranked_start(sample_workspace, split_rows):
    starts = select_starts(split_rows[0])[:2]
    together = sample_workspace.discover(starts, LEARNED_QUESTION, top=5, each=True)
    for start in starts:
        expected = together.loc[together["start"] == start, "why"].tolist()
        assert expected
        assert sample_workspace.discover(start, LEARNED_QUESTION, top=5)["why"].tolist() == expected
    # An overview reuses its ranking, so the ranker has last seen another start when it explains that again.
    first_overview = sample_workspace.overview([starts[0]], LEARNED_QUESTION)
    sample_workspace.overview([starts[1]], LEARNED_QUESTION)
    pd.testing.assert_frame_equal(sample_workspace.overview([starts[0]], LEARNED_QUESTION).new, first_overview.new)
