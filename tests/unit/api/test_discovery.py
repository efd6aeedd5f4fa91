"""Open and closed discovery: novelty marks, subtypes, patterns, lists of names and hidden items."""

import pytest

from semlbd.api import Pattern, Question, QuestionError, WorkspaceError
from support.assertions import get_marks
from support.cli import JSON_FORMAT
from support.factories import write_rows, write_text


def test_only_new_finds_candidate_ranked_below_many_marked_ones(workspace, tmp_path):
    rows = [{"paper": "one", "subject": "b", "predicate": "CAUSES", "object": f"c{n:03}"} for n in range(200)]
    rows += [
        {"paper": paper, "subject": a, "predicate": "CAUSES", "object": "b"} for paper, a in [("one", "a"), (2, "x")]
    ]
    rows += [{"paper": 3, "subject": "b", "predicate": "CAUSES", "object": "z"}]
    workspace.load(write_rows(tmp_path / "t.csv", rows))
    candidates = workspace.discover(["a", "x"], Question(ranker="fisher"), top=2, each=True, only_new=True)
    assert candidates[["start", "id"]].to_numpy().tolist() == [["a", "z"], ["x", "c000"], ["x", "c001"]]


def test_umls_hierarchy_takes_precedence_over_isa_triples(workspace, tmp_path):
    names = {1: "Pox", 2: "Unloaded", 3: "Cowpox", 4: "Fever", 5: "Symptom", 6: "Drug", 7: "Other drug", 8: "Enzyme"}
    terms = [f"C000000{n}|ENG|P|L1|PF|S1|Y|A{n}||||MSH|PT|x|{name}|0|N||" for n, name in names.items()]
    terms.append("C0000001|ENG|S|L2|VO|S2|N|A9||||MSH|ET|x|Variola, Lesser|0|N||")
    parents = [f"C000000{child}|A{child}|1|A{parent}|MSH||A{parent}|||" for child, parent in [(2, 1), (3, 2), (4, 5)]]
    triples = ["8,CAUSES,1", "6,INHIBITS,8", "7,INHIBITS,8", "6,TREATS,3", "7,TREATS,4", "4,ISA,1", "3,PRODUCES,8"]
    rows = "\n".join(f"C000000{triple[:-1]}C000000{triple[-1]}" for triple in triples)
    workspace.load(
        write_text(tmp_path / "MRCONSO.RRF", "\n".join(terms)),
        write_text(tmp_path / "MRHIER.RRF", "\n".join(parents)),
        write_text(tmp_path / "t.csv", f"subject,predicate,object\n{rows}"),
    )
    umls_mark = "subtype Cowpox start UMLS"
    assert get_marks(workspace.discover("variola, lesser")) == {
        "C0000006": umls_mark,
        "C0000007": "",
        "C0000003": umls_mark,
    }
    assert workspace.discover("Pox", subtypes=True)["name"].tolist() == ["Other drug"]
    for text in ["LESSER variola", "varoila", "lesser variolla"]:
        assert workspace.search(text)["name"].tolist() == ["Pox"]


def test_subtypes_are_merged_with_start(pox_workspace, caplog):
    merged = pox_workspace.discover("Pox", subtypes=True)
    assert "Subtypes merged: Cowpox." in caplog.text
    assert merged.drop(columns="start").equals(pox_workspace.discover(["Pox", "Cowpox"]).drop(columns="start"))
    assert {"Salve", "ForSubtype"} & set(merged["id"]) == {"Salve"}
    pox_workspace.hide(triples=[("Cowpox", "isa", "Pox")])
    assert pox_workspace.discover("Pox", subtypes=True).equals(pox_workspace.discover("Pox"))
    assert get_marks(pox_workspace.discover("Pox"))["ForSubtype"] == ""


def test_connect_reports_predicates_and_negations_of_each_link(pox_workspace, run_cli):
    (term,) = run_cli("connect", "Fresh", "Pox", *JSON_FORMAT).json
    assert (term["group"], term["a_b"], term["b_c"], term["negated"]) == (
        "Chemicals & Drugs",
        "INHIBITS→",
        "CAUSES→",
        "A - B",
    )
    assert pox_workspace.connect("Pox", "Fresh")["negated"].tolist() == ["B - C"]
    assert pox_workspace.connect("Pox", "Fresh", Question(before=2007))["negated"].isna().all()
    output = run_cli("connect", "Pox", "ForSubtype").out
    for part in ["Chemicals & Drugs (1)", "Nearly known: joined to Cowpox", "https://pubmed.ncbi.nlm.nih.gov/?term="]:
        assert part in output


def test_pubmed_query_ends_before_cutoff(pox_workspace, run_cli):
    assert run_cli("pubmed", "pox", "fresh", "--before", "1988", *JSON_FORMAT).json["query"].endswith(":1987/12/31[dp]")


def test_pattern_file_is_applied_and_validated(pox_workspace, run_cli, tmp_path):
    pattern_path = tmp_path / "custom.toml"
    pattern_path.write_bytes(
        b'\xef\xbb\xbffirst = "isa"\r\nfirst_direction = "backward"\r\nsecond = ["TREATS"]\r\nordered = true\r\n'
    )
    assert [row["id"] for row in run_cli("discover", "Class", "--pattern", pattern_path, *JSON_FORMAT).json] == ["Pox"]
    assert Pattern.named(pattern_path) == Pattern(
        first=["isa"], first_direction="backward", second="TREATS", ordered=True
    )
    expected_errors = {
        "first = ['TREATS']": "second must be a list",
        "first = 1\nsecond = 'TREATS'": "first must be a list",
        "frist = 'TREATS'": "has no 'frist'",
        "first = TREATS": "line 1",
        "first = 'CURES'\nsecond = 'TREATS'": "Invalid value 'CURES' for --pattern",
        "first = 'TREATS'\nsecond = 'TREATS'\na_types = 'drugs'": "a_types",
        "first = 'TREATS'\nsecond = 'TREATS'\nsecond_direction = 'up'": "Expected one of forward",
    }
    for text, message in expected_errors.items():
        pattern_path.write_text(text)
        assert message in run_cli("discover", "Pox", "--pattern", pattern_path).err
    assert "repurposing" in run_cli("discover", "Pox", "--pattern", "unknown-pattern").err


def test_name_lists_report_unmatched_entries(pox_workspace, run_cli, tmp_path):
    pox_workspace.hide("Rash")
    write_text(tmp_path / "diseases", "pox\nPlague\nCowpox\nRash")
    write_text(tmp_path / "drugs", 'Salve\n"fresh"\nSnake oil\nMember')
    result = run_cli("discover", "--starts", "diseases", "--each", "--targets", "drugs", "--hops", "2", *JSON_FORMAT)
    assert [(row["start"], row["id"]) for row in result.json] == [("Pox", "Fresh"), ("Cowpox", "Salve")]
    for line in [
        "Plague: not in the graph",
        "Rash: hidden",
        "Snake oil: not in the graph",
        "and so are no candidates: Member.",
    ]:
        assert line in result.err
    candidates = pox_workspace.discover(["Pox", "Plague"], Question(targets=["Fresh", "Snake oil"]), each=True)
    assert set(candidates.attrs["unmatched"]) == {"Plague", "Snake oil"}
    with pytest.raises(QuestionError, match="The nearest"):
        pox_workspace.discover(["Plague", "Ague"], each=True)


def test_hidden_items_persist_across_loads_without_new_revision(pox_workspace, run_cli, tmp_path):
    all_candidates = pox_workspace.discover("Pox")
    revision = pox_workspace.status().revision
    assert run_cli("hide", "herb").code == run_cli("hide", "--triple", "late", "inhibits", "enzyme").code == 0
    assert pox_workspace.status().revision == revision
    assert pox_workspace.evidence("Late", "Enzyme")["hidden"].tolist() == [True]
    assert "semlbd unhide" in run_cli("discover", "Herb").err
    assert "No paper states" in run_cli("hide", "--triple", "Enzyme", "INHIBITS", "Late").err
    assert "what is hidden" in run_cli("discover", "Pox", "--target-types", "plnt").err

    pox_workspace.load(write_text(tmp_path / "other.csv", "subject,predicate,object\nx,CAUSES,y"))
    pox_workspace.unload(tmp_path / "pox.csv")
    assert [(row["id"], row["object"]) for row in run_cli("hide", *JSON_FORMAT).json] == [
        ("Herb", None),
        ("Late", "Enzyme"),
    ]
    pox_workspace.load(tmp_path / "pox.csv")
    pox_workspace.unload(tmp_path / "other.csv")
    assert set(all_candidates["id"]) - set(pox_workspace.discover("Pox")["id"]) == {"Herb", "Late", "Goat"}
    assert len(run_cli("unhide", "herb", *JSON_FORMAT).json) == 1
    assert run_cli("unhide", "--all").out == "Nothing is hidden.\n"
    assert pox_workspace.discover("Pox").equals(all_candidates)
    (pox_workspace.path / "hidden.json").write_text("{")
    with pytest.raises(WorkspaceError, match=r"hidden\.json is damaged"):
        pox_workspace.discover("Pox")
