"""Backtests, external gold standards and replication."""

import json
import math
from collections import defaultdict
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest

from semlbd.api import InputError, Question, QuestionError, Workspace
from semlbd.evaluation.metrics import compute_ranking_metrics
from support.cli import JSON_FORMAT
from support.factories import write_rows, write_text
from support.random_data import CUTOFFS, RANKERS, generate_question, generate_rows
from support.reference import Reference


@pytest.fixture
def loaded_rows(default_workspace, tmp_path):
    """90 random rows, which are loaded into the default workspace."""
    rows = generate_rows(Random(3), 90)
    default_workspace.load(write_rows(tmp_path / "rows.csv", rows))
    return rows


def count_expected_hits(scored_pairs, length, gold):
    """Return the hits in the first `length` of `scored_pairs`, averaged over the orders of a tie at the boundary.

    `scored_pairs` is a list of (pair, score) in descending order of score.
    """
    boundary_score = scored_pairs[length - 1][1]
    hits_above = [pair in gold for pair, score in scored_pairs if score > boundary_score]
    hits_tied = [pair in gold for pair, score in scored_pairs if score == boundary_score]
    return sum(hits_above) + (length - len(hits_above)) * sum(hits_tied) / len(hits_tied)


def build_reference(rows, question, **overrides):
    return Reference(rows, Question(**vars(question) | overrides))


def compute_cell_rates(reference, pairs, get_cell, gold):
    """Return, for each of `pairs` that is not known, the share of hits among those in the same cell."""
    unlinked_pairs = [(a, c) for a, c in pairs if a != c and not reference.is_known(a, c)]
    hits_by_cell = defaultdict(list)
    for pair in unlinked_pairs:
        hits_by_cell[get_cell(*pair)].append(reference.get_pair_key(*pair) in gold)
    return {pair: np.mean(hits_by_cell[get_cell(*pair)]) for pair in unlinked_pairs}


def assert_filter_table_matches_reference(result, rows, question):
    statement_counts = defaultdict(int)
    for (subject, _, object_), paper_count in Reference(rows, question).links.items():
        statement_counts[subject] += paper_count
        statement_counts[object_] += paper_count

    def get_cell(a, c):
        return statement_counts[a].bit_length(), statement_counts[c].bit_length()

    for name, overrides in [("all", {}), ("abstract", {"abstracts": True}), ("important", {"important": True})]:
        reference = build_reference(rows, question, **overrides).with_two_hop_defaults()
        pairs = {row[:2] for row in reference.list_pairs()}
        scope = [pair for pair in product(statement_counts, repeat=2) if reference.can_return_pair(*pair)]
        table = result.filters[result.filters["triples"] == name]
        for row, gold in zip(table.itertuples(), reference.build_gold_standards(None).values(), strict=True):
            hit_count = len(gold & pairs)
            assert (row.links, row.pairs, row.size, row.hits) == (
                len(reference.links),
                len(pairs),
                len(gold),
                hit_count,
            )
            rates = compute_cell_rates(reference, scope, get_cell, gold)
            expected_hits = sum(rates[pair] for pair in pairs)
            assert row.lift == pytest.approx(hit_count / expected_hits if expected_hits else np.nan, nan_ok=True)


def assert_ranking_matches_reference(result, reference, name):
    """Compare the rows of the ranker `name` in `result.per_start` and `ranking` with the lists of `reference`."""
    gold = reference.build_gold_standards(None)["all"]
    linked_concepts = [a for a in reference.concepts if reference.count_neighbours(a)]
    activity = {
        x: round(sum(math.log1p(sum(0.8**age for age in reference.list_paper_ages(x, y))) for y in linked_concepts), 9)
        for x in linked_concepts
    }
    per_start = result.per_start[result.per_start["ranker"] == name].set_index("start")
    assert reference.pattern or set(per_start.index) == set(linked_concepts)
    rates = compute_cell_rates(
        reference,
        [pair for pair in product(per_start.index, linked_concepts) if reference.can_return(*pair)],
        lambda a, c: (reference.count_neighbours(a).bit_length(), math.floor(2 * math.log2(activity[c]))),
        gold,
    )
    for a, row in per_start.iterrows():
        later = {c for c in reference.concepts if reference.get_pair_key(a, c) in gold and reference.can_return(a, c)}
        score_by_id = {
            c: {"recent-activity": activity[c], "chance": 0}.get(name, score) for c, score, _ in reference.discover([a])
        }
        candidates = sorted(score_by_id, key=score_by_id.get, reverse=True)
        scores = np.array([score_by_id[c] for c in candidates], float)
        metrics = compute_ranking_metrics(scores, np.array([c in later for c in candidates], bool), 2, len(later))
        # A candidate's share of the first two rows is its probability of being there, over the orders of its tie.
        shares = [np.clip((2 - (scores > score).sum()) / (scores == score).sum(), 0, 1) for score in scores]
        expected_hits = sum(share * rates[a, c] for share, c in zip(shares, candidates, strict=True))
        expected = [len(later), len(later & set(candidates)), *metrics, expected_hits]
        assert row.tolist()[1:] == pytest.approx(expected, nan_ok=True)
    assert result.ranking.loc[name, "precision"] == pytest.approx(per_start["precision"].mean())
    if expected_hits := per_start["expected_hits"].sum():
        assert result.ranking.loc[name, "lift"] == pytest.approx(per_start["hits"].sum() / expected_hits)


def test_filters_and_rankings_match_reference(workspace, tmp_path):
    random = Random(0)
    rows = generate_rows(random, 80)
    workspace.load(write_rows(tmp_path / "rows.csv", rows))
    fixed_fields = {"min_papers": 1, "important": False, "abstracts": False}
    plan = {"filters": True, "ranking": True, "k": 2, "min_neighbours": 1, "allow_leak": True}
    compared_hit_count = 0
    for _ in range(8):
        question = generate_question(random, rows, before=random.choice(CUTOFFS[2:]), **fixed_fields)
        result = workspace.evaluate(question.before, question, **plan)
        assert_filter_table_matches_reference(result, rows, question)
        assert set(result.ranking.index) == {*RANKERS, "recent-activity", "chance"}
        ranking_hops = None if question.pattern else question.hops or 3
        for name in result.ranking.index:
            reference = build_reference(rows, question, ranker=name if name in RANKERS else "ltc", hops=ranking_hops)
            assert_ranking_matches_reference(result, reference, name)
        assert (result.ranking_hops, result.ranking_direction) == (reference.hops, reference.direction)
        for ranker, list_rows in result.equal_length[result.equal_length["list"].isin(RANKERS)].groupby("list"):
            reference = build_reference(rows, question, ranker=ranker).with_two_hop_defaults()
            scored_pairs = [((a, c), float(score)) for a, c, score in reference.list_pairs()]
            gold_standards = reference.build_gold_standards(None)
            for row in list_rows.itertuples():
                assert row.hits == pytest.approx(count_expected_hits(scored_pairs, row.pairs, gold_standards[row.gold]))
                compared_hit_count += row.hits
    assert compared_hit_count > 0


def test_random_flags_match_important_count_and_depend_on_seed(workspace, tmp_path):
    rows = [
        {
            "paper": n,
            "date": 2000 + n // 400,
            "subject": n % 41,
            "predicate": "p",
            "object": 100 + n % 43,
            "importance": int(n % 5 == 0),
        }
        for n in range(800)
    ]
    workspace.load(write_rows(tmp_path / "rows.csv", rows))

    def compute_filter_sizes(seed):
        question = Question(direction="either")
        result = workspace.evaluate(2001, question, filters=True, rankers="ltc", allow_leak=True, seed=seed)
        return result.filters.groupby("triples")[["links", "pairs"]].first()

    sizes = compute_filter_sizes(0)
    assert sizes["links"]["random flags"] == sizes["links"]["important"] == 80
    assert sizes.equals(compute_filter_sizes(0))
    assert not sizes.equals(compute_filter_sizes(1))


def test_horizon_sets_end_date_of_each_cutoff(loaded_rows, run_cli):
    results = run_cli(
        "evaluate", "--cutoff", "2010,2010-06-15", "--cutoff", "2011", "--horizon", "18m", *JSON_FORMAT
    ).json
    assert [result["until"] for result in results] == ["2011-07-01", "2011-12-15", "2012-07-01"]
    assert (
        results[2]["gold"] == run_cli("evaluate", "--cutoff", "2011", "--until", "2012-07", *JSON_FORMAT).json["gold"]
    )
    table = run_cli(
        "evaluate", "--cutoff", "2010,2011", "--horizon", "4", "--ranking", "--min-neighbours", "1", "--format", "csv"
    ).out
    for expected in ["2010-01-01", "2011-01-01", "adamic-adar"]:
        assert expected in table
    for options, remedy in [(["--horizon", "soon"], "6m"), (["--horizon", "4", "--until", "2020"], "not both")]:
        assert remedy in run_cli("evaluate", "--cutoff", "2010", *options).err


def test_leaking_scores_are_rejected_or_omitted_unless_allowed(loaded_rows, run_cli):
    for options in (["--important"], ["--ranker", "importance"], ["--rankers", "ltc,importance"]):
        result = run_cli("evaluate", "--cutoff", "2011", *options)
        assert result.code == 1
        assert "semlbd classifier train --before 2011-01-01" in result.err
    assert "--allow-leak" in run_cli("replicate", "Z", "NA", "--cutoff", "2011", "--important", "--include-generic").err

    command = ("evaluate", "--cutoff", "2011", "--filters", "--ranking", "--min-neighbours", "1", *JSON_FORMAT)
    default_result = run_cli(*command).json
    assert "importance" not in default_result["ranking"]
    assert {row["triples"] for row in default_result["filters"]} == {"all", "abstract"}
    assert "left out" in default_result["notes"][0]
    leaking_result = run_cli(*command, "--allow-leak").json
    assert "importance" in leaking_result["ranking"]
    assert "Leak allowed" in leaking_result["notes"][0]


def test_rerun_reproduces_json_output_and_reports_changed_corpus(loaded_rows, run_cli, tmp_path):
    write_text(tmp_path / "targets", "Z\nNA\n007\né")
    options = ["--targets", "targets", "--pattern", "collider", "--ranker", "dwpc", "--seed", "4", "--sample", "3"]
    original = run_cli(
        "evaluate", "--cutoff", "2010,2011", "--ranking", "--filters", "--min-neighbours", "1", *options, *JSON_FORMAT
    )
    (tmp_path / "saved.json").write_text(original.out)
    (tmp_path / "targets").unlink()
    assert run_cli("evaluate", "--rerun", "saved.json", *JSON_FORMAT).json == original.json
    assert {"version", "fingerprint"} <= original.json[0]["recipe"].keys()
    run_cli("load", write_text(tmp_path / "more.csv", "subject,predicate,object\nx,CAUSES,y"))
    assert "Changed since saved.json was written: the corpus" in run_cli("evaluate", "--rerun", "saved.json").out
    assert "more.csv is not the JSON output of `semlbd evaluate`" in run_cli("evaluate", "--rerun", "more.csv").err


CHAINS_TABLE = """
    paper,date,subject,subject_name,predicate,object
    1,2000,a,Alpha,CAUSES,b
    2,2000,b,,CAUSES,c1
    2,2000,b,,CAUSES,c2
    2,2000,b,,CAUSES,c3
    3,2000,a,Alpha,CAUSES,b2
    3,2000,b2,,CAUSES,c3
    4,2012-03,c1,,TREATS,a
"""

EXTERNAL_TABLE = """
    subject,predicate,object,date
    c2,TREATS,a,2015
    a,TREATS,b,2015
    a,TREATS,unheard of,2015
    a,NEG_TREATS,c3,2015
    a,TREATS,c3,2004
    a,CAUSES,c3,2021
"""


def test_external_gold_sources_give_same_hits_and_undiscovered_pairs(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "chains.csv", CHAINS_TABLE))
    gold_workspace = Workspace(tmp_path / "gold")
    gold_workspace.load(write_text(tmp_path / "external.csv", EXTERNAL_TABLE))
    (tmp_path / "pairs.csv").write_bytes(b"\xef\xbb\xbfA;C\r\nalpha;c2\r\nc2;a\r\na;b\r\n007;a\r\n")
    for index, source in enumerate([gold_workspace.path, tmp_path / "external.csv", tmp_path / "pairs.csv"]):
        output_path = tmp_path / f"undiscovered-{index}.csv"
        result = workspace.evaluate(2010, horizon=10, external=source, undiscovered=output_path)
        assert result.gold.loc["external", ["size", "hits", "reach"]].tolist() == [2, 1, 0.5]
        assert pd.read_csv(output_path)[["a", "c"]].to_numpy().tolist() == [["a", "c3"]]
    for text, message in [
        ("x,y\n1,2", "needs the columns"),
        ("a,c\nno,such", "names no concept"),
        ("a,c,date\na,b,soon", "date"),
    ]:
        with pytest.raises(InputError, match=message):
            workspace.evaluate(2010, external=write_text(tmp_path / "invalid.csv", text))
    with pytest.raises(QuestionError, match="`gold='external'` needs `external`"):
        workspace.evaluate(2010, gold="external")


def test_replicate_reports_rank_of_candidate_or_known_pair(deferred_publication, run_cli, tmp_path):
    run_cli("load", write_text(tmp_path / "chains.csv", CHAINS_TABLE))
    result = run_cli("replicate", "Alpha", "c1", "--cutoff", "2010", *JSON_FORMAT).json
    assert (result["hops"], result["direction"], result["pair_hops"]) == (3, "either", 2)
    assert result["ranks"]["ltc"] == {"rank": 2, "best": 2, "worst": 3, "score": 1}
    assert result["candidates"] == 3
    assert result["first_stated"] == "2012-03-31"
    assert [term["id"] for term in result["terms"]] == ["b"]
    assert "c1 was among the 3 candidates of Alpha" in run_cli("replicate", "a", "c1", "--before", "2010").out
    known_result = run_cli("replicate", "a", "c1", "--cutoff", "2013", *JSON_FORMAT).json
    assert (known_result["known"], known_result["ranks"]) == (True, {})


# From a, c is two hops away. d and e are three, by a link that points backwards. x is linked only after the cut-off.
THREE_HOP_TABLE = """
    paper,date,subject,subject_type,predicate,object,object_type
    1,2000,a,phsu,CAUSES,b,gngm
    2,2000,b,gngm,CAUSES,c,dsyn
    3,2000,d,dsyn,CAUSES,c,dsyn
    4,2000,e,gngm,CAUSES,c,dsyn
    5,2012,a,phsu,TREATS,c,dsyn
    6,2012,a,phsu,TREATS,d,dsyn
    7,2012,a,phsu,TREATS,x,gngm
"""


@pytest.fixture
def three_hop_workspace(default_workspace, tmp_path):
    default_workspace.load(write_text(tmp_path / "three-hops.csv", THREE_HOP_TABLE))
    return default_workspace


@pytest.mark.parametrize(
    ("options", "expected_count", "expected_ranking"),
    [
        ([], (2, "natural", 1), (3, "either", 2)),
        (["--ranker", "ltc"], (2, "natural", 1), (3, "either", 2)),
        (["--rankers", "ltc"], (2, "natural", 1), (2, "natural", 1)),
        (["--hops", "3", "--rankers", "ltc"], (3, "either", 2), (3, "either", 2)),
        (["--direction", "natural"], (2, "natural", 1), (3, "natural", 1)),
        (["--paper"], (2, "stated", 1), (2, "stated", 1)),
    ],
)
def test_count_and_ranking_choose_their_own_hops(
    three_hop_workspace, run_cli, options, expected_count, expected_ranking
):
    result = run_cli("evaluate", "--cutoff", "2010", "--start", "a", *options, *JSON_FORMAT).json
    assert (result["hops"], result["direction"], result["gold"]["all"]["hits"]) == expected_count
    ranking_hits = {row["hits"] for row in result["ranking"].values()}
    assert (result["ranking_hops"], result["ranking_direction"], *ranking_hits) == expected_ranking
    three_hop_count = 2 if result["ranking_direction"] == "either" else 1
    assert result["reach"] == {"later": 3, "two_hops": 1, "three_hops": three_hop_count}


def test_named_starts_and_start_types_select_the_starts(three_hop_workspace, run_cli):
    output = run_cli("evaluate", "--cutoff", "2010", "--start", "a", "--start", "x", "--start", "a").out
    assert output.startswith("There are too few hits to judge hybrid: it has 2 hits in the top 20 of 2 starts")
    assert "no link before the cut-off, and so no candidates: x." in output
    assert "(2 hops, direction natural)" in output
    assert "(3 hops, direction either)" in output
    result = three_hop_workspace.evaluate(2010, start_types="dsyn", min_neighbours=1)
    assert set(result.per_start["start"]) == {"c", "d"}
    assert "--start or --start-types" in run_cli("evaluate", "--cutoff", "2010", "--start=a", "--start-types=dsyn").err
    with pytest.raises(QuestionError, match="one or more names"):
        three_hop_workspace.evaluate(2010, starts=[])


def test_reach_and_chance_are_of_the_pairs_that_the_question_could_return(three_hop_workspace, tmp_path):
    external_path = write_text(tmp_path / "pairs.csv", "a,c\na,c\na,e\na,absent\nc,absent")
    gold = three_hop_workspace.evaluate(2010, Question(target_types="dsyn"), external=external_path).gold
    # The unlinked pairs with a disease are a-c, a-d, b-d and d-e.
    assert gold.loc["all", ["size", "hits", "reach", "chance"]].tolist() == [2, 1, 0.5, 0.5]
    assert gold.loc["external", ["size", "hits"]].tolist() == [2, 1]


def test_recipe_without_hops_reruns_at_two_hops(three_hop_workspace, tmp_path):
    question = {"ranker": "fisher", "direction": "natural"}
    recipe = {"cutoff": "2010-01-01", "question": question, "plan": {"ranking": True, "min_neighbours": 1}}
    (result,) = three_hop_workspace.rerun(write_text(tmp_path / "saved.json", json.dumps({"recipe": recipe})))
    assert (result.ranking_hops, result.ranking_direction) == (2, "natural")
    assert result.ranking.loc["fisher", "hits"] == 2
    assert "fisher" in result.verdict


def test_replicate_ranks_a_pair_that_only_three_hops_join(three_hop_workspace, run_cli):
    result = three_hop_workspace.replicate("a", "d", 2010)
    assert (result.candidates, result.pair_hops) == (3, 3)
    assert result.ranks.loc["ltc"].tolist() == [2, 2, 3, 0]
    assert result.ranks.loc["hybrid", "score"] > 0
    assert "d was not among the 1 candidates" in run_cli("replicate", "a", "d", "--cutoff", "2010", "--hops", "2").out
