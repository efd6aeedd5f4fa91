"""The attributes and references of the errors and messages that answer a question."""

import pickle
from datetime import date

import pyarrow as pa
import pytest

from semlbd.corpus.hidden_items import HiddenItems
from semlbd.corpus.messages import Message, Parameter
from semlbd.lbd.concept_lookup import (
    AmbiguousConceptError,
    ConceptNotFoundError,
    ExcludedConceptError,
    resolve_concept_list,
    resolve_concepts,
)
from semlbd.lbd.empty_result import explain_empty_result
from semlbd.lbd.leakage import LeakError, decide_leak
from semlbd.lbd.question import Question
from semlbd.lbd.rankers.example_graph import build_example_snapshot
from semlbd.lbd.resolved_question import resolve_question

CONCEPTS = pa.table(
    {
        "id": ["C1", "C2", "C3"],
        "name": ["Cold", "Cold", "Migraine"],
        "types": [["dsyn"], ["npop"], ["dsyn"]],
        "generic": [False, False, True],
        "papers": [5, 2, 7],
        "synonyms": [["coryza"], [], []],
    }
)


def format_reference(reference):
    return f"<{reference.name}>"


def get_generic_reason(concept_index):
    return Message("generic. Set {remedy}", remedy=Parameter("include_generic", True)) if concept_index == 2 else None


def test_unknown_name_raises_error_with_suggestions():
    with pytest.raises(ConceptNotFoundError, match=r"C3  Migraine \(7 papers\)") as raised:
        resolve_concepts(CONCEPTS, ["Migrane"])
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.name == "Migrane"
    assert error.suggestions == [{"id": "C3", "name": "Migraine", "papers": 7}]


def test_ambiguous_name_raises_error_with_matches():
    with pytest.raises(AmbiguousConceptError) as raised:
        resolve_concepts(CONCEPTS, ["cold"])
    assert raised.value.name == "cold"
    assert raised.value.matches == [
        {"id": "C1", "name": "Cold", "papers": 5},
        {"id": "C2", "name": "Cold", "papers": 2},
    ]


def test_excluded_concept_raises_error_with_reason():
    with pytest.raises(ExcludedConceptError) as raised:
        resolve_concepts(CONCEPTS, ["Migraine"], get_generic_reason)
    assert raised.value.reason == get_generic_reason(2)
    assert raised.value.message.render(format_reference) == "'Migraine' is generic. Set <include_generic>."


def test_warning_for_skipped_concepts_keeps_references(caplog):
    indices, _ = resolve_concept_list(CONCEPTS, ["C1", "Migraine", "{x}"], "starts", get_generic_reason)
    assert indices == [0]
    assert caplog.records[-1].msg.render(format_reference).splitlines()[1:] == [
        "  Migraine: generic. Set <include_generic>",
        "  {x}: not in the graph",
    ]


def test_leak_error_has_cutoff_and_references():
    with pytest.raises(LeakError) as raised:
        decide_leak(build_example_snapshot(), Question(before=2005, important=True))
    assert raised.value.cutoff == date(2005, 1, 1)
    text = raised.value.message.render(format_reference)
    assert text.endswith("Refit with <classifier.train> and <score>. To use the scores anyway, set <allow_leak>.")


@pytest.mark.parametrize(
    ("has_results", "expected"),
    [
        (lambda criteria: criteria.min_papers == 1, "There would be some without <min_papers>."),
        (
            lambda criteria: criteria.min_papers == 1 or not criteria.abstracts,
            "There would be some without <abstracts>, or without <min_papers>.",
        ),
        (
            lambda criteria: criteria.min_papers == 1 and not criteria.abstracts,
            "There would be some without <abstracts> and <min_papers>.",
        ),
        (lambda criteria: False, "No filter is the cause."),
    ],
)
def test_empty_result_names_causal_filters(has_results, expected):
    snapshot = build_example_snapshot()
    criteria = resolve_question(Question(min_papers=2, abstracts=True), snapshot, HiddenItems())
    assert explain_empty_result(snapshot, criteria, has_results).render(format_reference) == expected
