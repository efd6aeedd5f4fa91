"""Pasted lists, and the screen of two of them."""

import pytest

from semlbd.api import Question, QuestionError
from support.factories import write_text

NAMED_TABLE = """
    paper,subject,subject_name,predicate,object,object_name,object_generic
    1,D1,Aspirin,TREATS,D2,"Anemia, Sickle Cell",
    2,D3,"2,4-Dinitrophenol",CAUSES,D4,Anemia,
    3,D5,Insulin,AFFECTS,2,A2M,
    4,D6,Twin,AFFECTS,D7,Twin,
    5,D8,Heparin,AFFECTS,D9,Patients,true
"""


@pytest.fixture
def named_workspace(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "named.csv", NAMED_TABLE))
    return workspace


def test_list_is_read_as_people_paste_it(named_workspace):
    for text, expected_ids, expected_unmatched, expected_ignored_columns in [
        ("\ufeffAspirin\r\n\r\n insulin\xa0\r\nASPIRIN", ["D1", "D5"], [], []),
        ("Aspirin,Insulin; Heparin,", ["D1", "D5", "D8"], [], []),
        ("Aspirin, Anemia, Sickle Cell, 2,4-Dinitrophenol, Anemia", ["D1", "D2", "D3", "D4"], [], []),
        ('"Anemia, Sickle Cell",Insulin', ["D2", "D5"], [], []),
        ("Anemia, Sickle Cell\n2,4-Dinitrophenol", ["D2", "D3"], [], []),
        ("Aspirin\nAnemia, Sickel Cell", ["D1"], ["Anemia, Sickel Cell"], []),
        ("Aspirin, 2,4-Dinitrofenol", ["D1"], ["2,4-Dinitrofenol"], []),
        ("Aspirin\tInsulin", ["D1", "D5"], [], []),
        ("D1\tAspirin\nD5\tinsulin (human)\nD99\tWarfarin\nD8\tHeparin", ["D1", "D5", "D8"], ["Warfarin"], []),
        ("1\tAspirin\tgood\n2\tAnemia, Sickle Cell\tbad", ["D1", "D2"], [], [1, 3]),
        ("Aspirin,2\nInsulin,2\nWarfarin,10", ["D1", "D5"], ["Warfarin"], [2]),
        ("Aspirin\tHeparin\nInsulin\t", ["D1", "D8", "D5"], [], []),
        ("2\nD1", ["2", "D1"], [], []),
        (" \n", [], [], []),
    ]:
        names = named_workspace.tasks.match_names(text, Question())
        ids = [concept["id"] for concept in names.concepts]
        unmatched = [name.text for name in names.unmatched]
        assert (ids, unmatched, names.ignored_columns) == (expected_ids, expected_unmatched, expected_ignored_columns)


def test_each_unusable_name_is_reported_once_with_its_reason(named_workspace):
    named_workspace.hide("Heparin")
    names = named_workspace.tasks.match_names("Asprin\nasprin\nTwin\nHeparin\nPatients\nInsuline", Question())
    assert names.concepts == []
    assert [(name.text, name.reason, [concept["id"] for concept in name.suggestions]) for name in names.unmatched] == [
        ("Asprin", "not_found", ["D1"]),
        ("Twin", "ambiguous", ["D6", "D7"]),
        ("Heparin", "hidden", []),
        ("Patients", "generic", []),
        ("Insuline", "not_found", ["D5"]),
    ]


def test_lists_past_the_limits_are_refused(named_workspace):
    def create_list(name_count):
        return "\n".join(f"name {index}" for index in range(name_count))

    for start_count, target_count, expected_message in [
        (1001, 1, "limit is 1,000"),
        (10_001, 1, "more than 10,000 entries"),
        (101, 100, "limit of 10,000 pairs"),
    ]:
        with pytest.raises(QuestionError, match=expected_message):
            named_workspace.tasks.screen(create_list(start_count), create_list(target_count), Question())


def test_screen_has_the_statuses_of_discover_and_the_ranks_of_explain(pox_workspace):
    starts = ["Fresh", "Member", "Salve", "Pox", "Missing"]
    targets = ["Pox", "Cowpox", "Goat", "Absent"]
    pairs = pox_workspace.tasks.screen(", ".join(starts), "\n".join(targets), Question()).pairs
    expected = pox_workspace.discover(starts, Question(targets=targets), each=True, all_pairs=True)
    columns = ["start_name", "name", "status", "score"]
    assert pairs[columns].equals(expected[columns])
    assert set(pairs["status"]) == {"candidate", "known", "no_path", "unmatched"}
    for row in pairs.query("status == 'candidate'").itertuples():
        standing = pox_workspace.explain(row.start, row.id)
        assert (row.rank, row.candidates) == (standing.rank, standing.candidates)


def test_examples_have_results(pox_workspace):
    examples = pox_workspace.tasks.select_examples()
    assert examples.candidates[0]["id"] == "Pox"
    assert examples.drugs
    for disease in examples.drugs:
        assert "candidate" in set(pox_workspace.repurpose(disease["id"])["status"])
    for start, candidate in examples.hypotheses:
        standing = pox_workspace.explain(start["id"], candidate["id"])
        assert standing.rank and not standing.nearly_known
