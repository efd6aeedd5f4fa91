"""The sparse engine and the evaluation against the reference implementation, on random corpora."""

from random import Random

import pytest

from support.assertions import (
    assert_later_rows_change_no_answer,
    assert_patterns_match_reference,
    assert_rankers_match_reference,
    generate_leaking_question,
    get_tuples,
    hide_random_items,
    load_random_excluded_rows,
)
from support.factories import write_rows
from support.random_data import CUTOFFS, generate_rows
from support.reference import Reference

SEEDS = range(8)


@pytest.mark.parametrize("seed", SEEDS)
def test_evaluation_matches_reference(workspace, tmp_path, seed):
    random = Random(seed)
    rows = generate_rows(random)
    workspace.load(write_rows(tmp_path / "rows.csv", rows))
    hidden_items = hide_random_items(workspace, random, rows) if seed % 2 else ()
    excluded_rows = load_random_excluded_rows(workspace, tmp_path, seed, rows)
    for _ in range(10):
        question = generate_leaking_question(random, rows, before=random.choice(CUTOFFS))
        until = random.choice([None, "2013-06"])
        reference = Reference(rows, question, *hidden_items, excluded_rows=excluded_rows)
        pairs = {row[:2] for row in reference.with_two_hop_defaults().list_pairs()}
        result = workspace.evaluate(question.before, question, until=until, allow_leak=True)
        assert result.pairs == len(pairs)
        expected = [(len(gold), len(gold & pairs)) for gold in reference.build_gold_standards(until).values()]
        assert get_tuples(result.gold, "size", "hits") == expected
        assert result.papers["before"] == sum(last < reference.cutoff for _, last in reference.dates.values())
        assert result.papers["after"] == sum(first >= reference.cutoff for first, _ in reference.dates.values())
        assert sum(result.papers.values()) == len({row["paper"] for row in rows})


@pytest.mark.parametrize("seed", SEEDS)
def test_sparse_engine_matches_reference(workspace, tmp_path, seed):
    assert_rankers_match_reference(workspace, tmp_path, seed, ["sparse"])


@pytest.mark.parametrize("seed", range(3))
def test_patterns_match_reference(workspace, tmp_path, seed):
    assert_patterns_match_reference(workspace, tmp_path, seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_statements_after_cutoff_change_no_candidate(workspace, tmp_path, seed):
    assert_later_rows_change_no_answer(workspace, tmp_path, seed, ["sparse"])
