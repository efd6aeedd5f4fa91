"""Tests that both discovery engines must pass. The importing module supplies the fixture `engine`."""

import json

import pytest

from semlbd.api import Question, QuestionError
from support.assertions import get_marks
from support.cli import JSON_FORMAT
from support.factories import write_rows, write_text


def test_discover_returns_novelty_marks(pox_workspace, engine):
    assert get_marks(pox_workspace.discover("Pox", engine=engine)) == {
        "Goat": "paper",
        "Fresh": "",
        "Late": "",
        "Herb": "",
        "ForSubtype": "subtype Cowpox start ISA",
        "ForParent": "parent Rash start ISA",
        "Class": "subtype Member candidate ISA",
        "Together": "paper",
    }
    assert get_marks(pox_workspace.discover("ForSubtype", engine=engine))["Pox"] == "subtype Cowpox candidate ISA"
    assert set(get_marks(pox_workspace.discover("Pox", Question(before=2004), engine=engine)).values()) == {""}
    unmarked_ids = pox_workspace.discover("Pox", top=0, engine=engine).query("mark.isna()")["id"].tolist()
    for top in (0, 1, 2, 5):
        candidates = pox_workspace.discover("Pox", top=top, only_new=True, engine=engine)
        assert candidates["id"].tolist() == unmarked_ids[: top or None]


def test_discover_command_prints_grouped_overview(pox_workspace, run_cli, engine):
    assert run_cli("discover", "pox", "--ranker", "ltc", "--before", "2009", "--engine", engine).out == (
        """\
Pox: 6 candidates, ranked by ltc; 4 of them are nearly known.
After each linking term: its predicate with the start, then with the candidate.

Chemicals & Drugs (1 of 1)
  Fresh  score 1, 1 linking term
      via Enzyme (←CAUSES, ←INHIBITS; negated)

Living Beings (1 of 1)
  Herb  score 1, 1 linking term
      via Member (←TREATS, ←PRODUCES)

Nearly known (4 of 4)
  Class  score 1, 1 linking term
      the start is joined to Member, a subtype of the candidate by ISA
      via Enzyme (←CAUSES, ←INHIBITS)
  ForParent  score 1, 1 linking term
      joined to Rash, a parent of the start by ISA
      via Enzyme (←CAUSES, ←INHIBITS)
  ForSubtype  score 1, 1 linking term
      joined to Cowpox, a subtype of the start by ISA
      via Enzyme (←CAUSES, ←INHIBITS)
  Together  score 1, 1 linking term
      they share a paper
      via Enzyme (←CAUSES, ←INHIBITS)

For one ranked list add --top 50, and for one group or type, --target-types.
To follow a candidate: semlbd connect Pox Fresh
"""
    )
    assert "Together" not in run_cli("discover", "Pox", "--only-new").out
    assert "they share a paper" in run_cli("discover", "Pox", "--top", "9").out
    empty_result = run_cli("discover", "Pox", "--target-types", "GENE")
    assert empty_result.out == ""
    assert "without --target-types" in empty_result.err


def test_built_in_patterns_select_expected_paths(default_workspace, tmp_path, engine):
    table = """
        subject,subject_type,predicate,object,object_type
        drug,phsu,INHIBITS,cause,gngm
        tried,phsu,INHIBITS,cause,gngm
        gene,gngm,INHIBITS,cause,gngm
        cause,gngm,INTERACTS_WITH,binder,phsu
        poison,phsu,STIMULATES,cause,gngm
        cause,gngm,CAUSES,disease,dsyn
        tried,phsu,NEG_TREATS,disease,dsyn
        drug,phsu,COEXISTS_WITH,disease,dsyn
        age,orga,AFFECTS,gene,gngm
        age,orga,PREDISPOSES,disease,dsyn
        disease,dsyn,CAUSES,stay,hlca
        gene,gngm,AFFECTS,stay,hlca
    """
    default_workspace.load(write_text(tmp_path / "table.csv", table))

    def find_candidates(start, pattern):
        candidates = default_workspace.discover(start, Question(pattern=pattern), engine=engine)
        return dict(zip(candidates["id"], candidates["also"].fillna(""), strict=True))

    def find_linking_terms(a, c, pattern):
        return default_workspace.connect(a, c, Question(pattern=pattern), engine=engine)["id"].tolist()

    assert find_candidates("disease", "inhibits a cause") == {"drug": "COEXISTS_WITH"}
    assert find_candidates("drug", "inhibits-a-cause") == {"disease": "COEXISTS_WITH"}
    assert find_candidates("disease", "repurposing") == {"drug": "COEXISTS_WITH", "binder": ""}
    assert find_candidates("disease", "adverse-effect") == {"poison": ""}
    for pattern, expected_forward, expected_reverse in [
        ("mediator", ["cause"], []),
        ("confounder", ["age"], ["age"]),
        ("collider", ["stay"], ["stay"]),
    ]:
        assert find_linking_terms("gene", "disease", pattern) == expected_forward
        assert find_linking_terms("disease", "gene", pattern) == expected_reverse


def test_since_reports_new_and_entered_candidates(default_workspace, tmp_path, engine):
    second_hops = [(2000, "b1", "first"), (2000, "b1", "rising"), (2010, "b2", "rising"), (2010, "b2", "arrived")]
    rows = [{"date": 2000, "subject": "a", "predicate": "p", "object": b} for b in ("b1", "b2")]
    rows += [{"date": year, "subject": b, "predicate": "p", "object": c} for year, b, c in second_hops]
    default_workspace.load(write_rows(tmp_path / "table.csv", rows))

    def find_changes(top):
        candidates = default_workspace.discover("a", Question(ranker="ltc"), top=top, since=2005, engine=engine)
        changes = candidates[["id", "change", "earlier_rank", "earlier_linking_terms"]]
        return json.loads(changes.to_json(orient="values"))

    assert find_changes(1) == [["rising", "entered", 2, 1]]
    assert find_changes(0) == [["rising", None, 2, 1], ["arrived", "new", None, None], ["first", None, 1, 1]]
    with pytest.raises(QuestionError, match=r"`since` \(2005-01-01\) must be earlier than `before` \(2005-01-01\)"):
        default_workspace.discover("a", Question(before=2005), since=2005)


def test_discover_and_connect_commands_print_expected_rows(load_result, run_cli, engine, tmp_path):
    options = ("--before", "2010", "--engine", engine, "--ranker", "ltc")
    assert run_cli("discover", "glimpox", "--top", "5", *options).out == (
        "id  name    score  linking terms  hops\n"
        "C   Zorbex      2              2     2\n"
        "D   =1+1        1              1     2\n"
    )
    assert run_cli("discover", "A", "--target-types", "Genes & Molecular Sequences", *options, *JSON_FORMAT).json == [
        {"start": "A", "id": "D", "name": "=1+1", "score": 1, "linking_terms": 1, "hops": 2}
        | dict.fromkeys(["mark", "relative", "relative_of", "relative_by"])
    ]
    (tmp_path / "starts").write_bytes(b"\xef\xbb\xbfZorbex\r\n\r\nA\r\n")
    per_start_rows = run_cli("discover", "--starts", "starts", "--each", "--top", "1", *options, *JSON_FORMAT).json
    assert [(row["start"], row["id"]) for row in per_start_rows] == [("C", "A"), ("A", "C")]
    assert [row["id"] for row in run_cli("discover", "A", "--paper", *options, *JSON_FORMAT).json] == ["C", "D"]
    assert run_cli("discover", "C", "--paper", *options, *JSON_FORMAT).json == []

    linking_terms = run_cli("connect", "A", "C", *options, *JSON_FORMAT).json
    assert [(row["id"], row["name"], row["score"]) for row in linking_terms] == [
        ("B2", "Twin", 0.333333333),
        ("B1", "Twin", 0.25),
    ]
    assert "already known" in run_cli("connect", "A", "C", "--engine", engine).err


def test_pubtator3_predicates_are_symmetric_only_if_that_format_is_loaded(default_workspace, tmp_path, engine):
    default_workspace.load(write_text(tmp_path / "table", "subject,predicate,object\nD1,cotreat,D3\nD2,cotreat,D3"))
    question = Question(direction="natural")
    assert default_workspace.discover("D1", question, engine=engine).empty
    default_workspace.load(write_text(tmp_path / "relations", "1\tcotreat\tChemical|MESH:D4\tChemical|MESH:D3"))
    assert default_workspace.discover("D4", question, engine=engine)["id"].tolist() == ["D1", "D2"]
    # `treat` is directed, so two treatments of one disease have no natural path.
    treatments = "2\ttreat\tChemical|MESH:D5\tDisease|MESH:D7\n3\ttreat\tChemical|MESH:D6\tDisease|MESH:D7"
    default_workspace.load(write_text(tmp_path / "treatments", treatments))
    assert default_workspace.discover("D5", question, engine=engine).empty
    assert default_workspace.discover("D5", engine=engine)["id"].tolist() == ["D6"]
