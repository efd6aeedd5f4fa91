"""Long and signed patterns, the option `known` with a pattern, and empty results. All rows are synthetic."""

from itertools import combinations

import pytest

from semlbd.api import Pattern, Question, Workspace
from semlbd.corpus.errors import QuestionError
from support.assertions import get_tuples
from support.contracts.patterns import assert_pattern_matches_reference, iterate_references
from support.factories import write_rows, write_text

# Blocker lowers Pox, Booster raises it, Mixed is stated to do both, and Binder has no sign. Only Blocker is new to Pox.
MECHANISM_TABLE = """
    paper,date,subject,subject_type,predicate,object,object_type
    1,2001,Blocker,Drug,decreases activity of,Kinase,Protein
    2,2001,Booster,phsu,STIMULATES,Kinase,Protein
    3,2001,Mixed,phsu,INHIBITS,Kinase,Protein
    4,2001,Mixed,phsu,STIMULATES,Kinase,Protein
    5,2002,Mixed,phsu,STIMULATES,Kinase,Protein
    6,2001,Binder,phsu,INTERACTS_WITH,Kinase,Protein
    7,2001,Kinase,Protein,positively regulates,Growth,BiologicalProcess
    8,2001,Growth,BiologicalProcess,causes,Pox,Disease
    9,2001,Mixed,phsu,ASSOCIATED_WITH,Pox,Disease
"""
LATER_TABLE = """
    paper,date,subject,predicate,object
    10,2010,Blocker,TREATS,Pox
    11,2010,Booster,INHIBITS,Kinase
    12,2010,Booster,CAUSES,Pox
"""
MECHANISM = Question(pattern="mechanism")


@pytest.fixture
def mechanism_workspace(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "mechanism.csv", MECHANISM_TABLE))
    return workspace


def test_patterns_match_reference(workspace, tmp_path):
    for reference in iterate_references(workspace, tmp_path, seed=4, step_counts=[2, 3, 4, 4]):
        assert_pattern_matches_reference(workspace, reference, "sparse")
        pairs = reference.list_pairs()
        assert get_tuples(workspace.pairs(reference.question, top=4), "a", "c", "score") == pairs[:4]
        assert workspace.count_pairs(reference.question) == len(pairs)


@pytest.mark.parametrize(("steps", "path_count"), [(["third"], 4 * 3), (["third", "fourth"], 4 * 3 * 2)])
def test_path_visits_no_concept_twice(workspace, tmp_path, steps, path_count):
    """In a complete graph of six concepts, most walks repeat a concept, and every concept has the degree 5."""
    rows = [{"subject": x, "predicate": "INTERACTS_WITH", "object": y} for x, y in combinations("ABCDEF", 2)]
    workspace.load(write_rows(tmp_path / "complete.csv", rows))
    pattern = Pattern(**dict.fromkeys(["first", "second", *steps], "INTERACTS_WITH"), concludes="TREATS")
    for ranker, expected in [("ltc", path_count), ("resource-allocation", path_count / 5 ** (len(steps) + 1))]:
        scores = workspace.discover("A", Question(pattern=pattern, ranker=ranker))["score"]
        assert scores.tolist() == pytest.approx([expected] * 5)
    assert len(workspace.connect("A", "B", Question(pattern=pattern), top=0)) == path_count


def test_mechanism_requires_negative_product(mechanism_workspace):
    candidates = mechanism_workspace.discover("Pox", MECHANISM)
    assert sorted(get_tuples(candidates, "id", "hops")) == [("Blocker", 3), ("Mixed", 3)]
    assert mechanism_workspace.discover("Blocker", MECHANISM)["id"].tolist() == ["Pox"]
    rows = mechanism_workspace.connect("Mixed", "Pox", MECHANISM)
    assert get_tuples(rows, "a_b", "id", "d_id", "sign", "both_signs") == [("INHIBITS→", "Kinase", "Growth", -1, True)]


def test_later_rows_change_no_path_and_only_concluded_predicates_are_hits(mechanism_workspace, tmp_path):
    question = Question(pattern="mechanism", before=2005)
    expected = mechanism_workspace.discover("Pox", question)
    mechanism_workspace.load(write_text(tmp_path / "later.csv", LATER_TABLE))
    assert mechanism_workspace.discover("Pox", question).equals(expected)
    for known, pair_count in [(None, 2), ("any", 1)]:
        evaluation = mechanism_workspace.evaluate(2005, Question(pattern="mechanism", known=known))
        assert (evaluation.pairs, get_tuples(evaluation.gold, "size", "hits")[0]) == (pair_count, (1, 1))
    assert mechanism_workspace.replicate("Pox", "Blocker", 2005, MECHANISM).ranks.index[0] == "hybrid"


def test_given_known_overrides_conclusion(mechanism_workspace, caplog):
    question = Question(pattern="mechanism", known="any")
    assert mechanism_workspace.discover("Pox", question)["id"].tolist() == ["Blocker"]
    assert mechanism_workspace.discover("Mixed", question).empty
    assert "or without `known='any'`" in caplog.text
    assert Question.from_json(question.to_json()) == question
    assert Question.from_json({"pattern": "repurposing", "known": "any"}).known is None


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"fourth": ["CAUSES"]}, "fourth needs the key third"),
        ({"d_types": ["dsyn"]}, "d_types needs the key third"),
        ({"third": ["CAUSES"], "fourth_direction": "either"}, "fourth_direction needs the key fourth"),
        ({"third": []}, "third must be a list"),
        ({"sign": True}, "sign must be 1 or -1"),
        ({"sign": 0}, "sign must be 1 or -1"),
    ],
)
def test_invalid_pattern_is_rejected(fields, expected):
    with pytest.raises(QuestionError, match=expected):
        Pattern(first=["INHIBITS"], second=["CAUSES"], **fields)


def test_incompatible_options_are_rejected(mechanism_workspace):
    with pytest.raises(QuestionError, match="`hops=2` is less than the 3 steps"):
        mechanism_workspace.discover("Pox", Question(pattern="mechanism", hops=2))
    with pytest.raises(QuestionError, match=r"`ranker='fisher'` is not defined .* hybrid, ltc, adamic-adar"):
        mechanism_workspace.discover("Pox", Question(pattern="mechanism", ranker="fisher"))


def test_long_pattern_is_answered_after_question_with_two_hop_ranker(mechanism_workspace):
    question = Question(pattern="mechanism")
    mechanism_workspace.discover("Pox", Question(ranker="fisher"))
    candidates = mechanism_workspace.discover("Pox", question)["id"].tolist()
    assert "Blocker" in candidates
    assert candidates == Workspace(mechanism_workspace.path).discover("Pox", question)["id"].tolist()


def test_empty_result_names_cause(mechanism_workspace, caplog):
    lacking = "This corpus lacks predicates or types that `pattern` needs."
    cases = [
        (Question(pattern=Pattern(first="TREATS", second="CAUSES")), f"{lacking} No predicate here is in"),
        (Question(pattern=Pattern(first="CAUSES", second="CAUSES", b_types="cell")), f"{lacking} No concept here has"),
        (Question(pattern=Pattern(first="INTERACTS_WITH", second="CAUSES", sign=1)), f"{lacking} The pattern requires"),
        (Question(pattern=Pattern(first="CAUSES", second="CAUSES", a_types="phsu")), f"{lacking} No triple here with"),
        (Question(pattern="mechanism", exclude_via="Kinase"), "There would be some without `exclude_via`."),
        (Question(pattern="mechanism", max_via_degree=2), "There would be some without `max_via_degree`."),
        (Question(pattern="mechanism", exclude_types="Protein"), "There would be some without `exclude_types`."),
        (Question(hops=2, targets="Pox"), "There would be some without `targets`, or without the limit of two hops"),
    ]
    for question, expected in cases:
        caplog.clear()
        assert mechanism_workspace.discover("Blocker", question).empty
        assert f"No candidates. {expected}" in caplog.text
        assert ("would be some" in caplog.text) != (lacking in caplog.text)
