"""Grouping of evidence into claims."""

from semlbd.api import claims
from support.factories import write_text


def test_claims_group_negations_with_triple_and_sort_flagged_sentences_first(workspace, tmp_path):
    table = """
        paper,date,subject,predicate,object,importance
        1,2001,a,ISA,b,0.1
        2,2002,a,TREATS,b,0.1
        3,2003,a,TREATS,b,0.9
        4,2004,a,NEG_TREATS,b,0.1
        5,2005,b,NEG_TREATS,a,0.1
    """
    workspace.load(write_text(tmp_path / "t.csv", table))
    result = claims(workspace.evidence("a", "b"), top=1)
    assert [(claim.triple, claim.stated.papers, claim.negated.papers) for claim in result] == [
        (("a", "TREATS", "b"), 2, 1),
        (("b", "TREATS", "a"), 0, 1),
        (("a", "ISA", "b"), 1, 0),
    ]
    assert [row["paper"] for row in result[0].stated.best] == ["3"]
