"""Compare long and signed patterns with `PatternReference`, in either engine."""

import math
from dataclasses import replace
from random import Random

import pytest

from support.assertions import get_tuples, hide_random_items, load_random_excluded_rows
from support.factories import write_rows
from support.pattern_reference import SIGNS, PatternReference, generate_pattern_question
from support.random_data import generate_rows


def iterate_references(workspace, tmp_path, seed, step_counts):
    """Load the random corpus of `seed`, and yield for each of `step_counts` a reference that has candidates."""
    random = Random(seed)
    rows = generate_rows(random, 130)
    workspace.load(write_rows(tmp_path / "rows.csv", rows))
    hidden_items = hide_random_items(workspace, random, rows) if seed % 2 else ((), ())
    excluded_rows = load_random_excluded_rows(workspace, tmp_path, seed, rows)
    for step_count in step_counts:
        questions = (replace(generate_pattern_question(random, rows, step_count), allow_leak=True) for _ in range(50))
        references = (PatternReference(rows, question, *hidden_items, excluded_rows) for question in questions)
        yield next(reference for reference in references if len(reference.list_pairs()) >= 3)


def assert_pattern_matches_reference(workspace, reference, engine):
    """Check `discover` and `connect` in `engine` against `reference`, with single and merged starts."""
    question = reference.question
    starts = sorted(reference.concepts)
    expected = [(start, *row) for start in starts for row in reference.discover([start])]
    candidates = workspace.discover(starts, question, top=0, each=True, engine=engine)
    assert get_tuples(candidates, "start", "id", "score", "linking_terms") == expected
    assert set(candidates["hops"]) == {len(reference.steps)}

    a, c = max((row[:2] for row in expected), key=lambda pair: len(reference.list_paths(pair[:1], pair[1])))
    members = [a, next(concept for concept in starts if concept not in (a, c))]
    candidates = workspace.discover(members, question, top=2, engine=engine)
    assert get_tuples(candidates, "id", "score", "linking_terms") == reference.discover(members)[:2]
    for start, top in [([a], 0), ([a], 1), (members, 3)]:
        rows = workspace.connect(start, c, question, top=top, engine=engine)
        expected_paths = reference.rank_paths(start, c)[: top if top and len(reference.steps) > 2 else None]
        term_columns = ["id", "d_id", "e_id"][: len(reference.steps) - 1]
        assert get_tuples(rows, *term_columns) == [terms for terms, _ in expected_paths]
        assert rows["score"].tolist() == pytest.approx([flow for _, flow in expected_paths])
        for sign, *labels in get_tuples(rows, "sign", *rows.filter(regex="^[abde]_[bcde]$")):
            assert sign == math.prod(SIGNS.get(label.split()[0].strip("←→"), 0) for label in labels)
            assert question.pattern.sign in (None, sign)
