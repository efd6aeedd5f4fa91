"""The structured relations of a link correspond to the words of its display string."""

from types import SimpleNamespace

from semlbd.lbd.path_graph import list_relations
from semlbd.lbd.paths import DirectedPredicate, format_predicates


def test_relations_match_display_string():
    symmetric_predicates = ("COEXISTS_WITH",)
    view = SimpleNamespace(criteria=SimpleNamespace(symmetric_predicates=symmetric_predicates))
    predicates = [
        DirectedPredicate("TREATS", True),
        DirectedPredicate("COEXISTS_WITH", False),
        DirectedPredicate("TREATS", False),
        DirectedPredicate("COEXISTS_WITH", True),
        DirectedPredicate("TREATS", True),
        DirectedPredicate("NEG_COEXISTS_WITH", True),
    ]
    assert format_predicates(view, predicates) == "TREATS→ COEXISTS_WITH ←TREATS NEG_COEXISTS_WITH"
    assert list_relations(predicates, symmetric_predicates) == [
        {"predicate": "TREATS", "direction": "forward"},
        {"predicate": "COEXISTS_WITH", "direction": "both"},
        {"predicate": "TREATS", "direction": "backward"},
        {"predicate": "NEG_COEXISTS_WITH", "direction": "both"},
    ]
