"""The hypothesis card and its track record. All tables are synthetic."""

import json
from dataclasses import replace

import pytest

from semlbd.api import LeakError, Question, QuestionError, to_json_value
from semlbd.api.plain_words import read_terms
from semlbd.lbd.question import QUESTION_FIELDS
from semlbd.lbd.rankers.registry import RANKERS
from semlbd.lbd.repurposing.statuses import PairStatus
from support.factories import write_rows, write_text
from support.leakage import DATED_QUESTION, IMPORTANT_QUESTION, LEAK_ALLOWED_QUESTION, LEAK_NOTICE
from support.synthetic_topics import TOPIC, create_papers

CONTESTED_TABLE = """
    paper,date,subject,subject_type,predicate,object,object_type,sentence
    1,2001,Enzyme,enzy,CAUSES,Pox,dsyn,Enzymes cause pox.
    2,2002,Drug,phsu,INHIBITS,Enzyme,enzy,The drug inhibits it.
    3,2003-06,Drug,phsu,INHIBITS,Enzyme,enzy,The drug inhibits the enzyme again.
    4,2003,Drug,phsu,NEG_INHIBITS,Enzyme,enzy,It does not.
    5,2004,Drug,phsu,STIMULATES,Enzyme,enzy,It does the opposite.
    6,2004,Enzyme,enzy,STIMULATES,Drug,phsu,Another effect.
    7,2004,Drug,phsu,INHIBITS,Enzyme,enzy,A withdrawn claim.
    8,2009,Drug,phsu,INHIBITS,Enzyme,enzy,A later step.
    9,2009,Drug,phsu,NEG_TREATS,Pox,dsyn,A later failure.
    10,2008,Drug,phsu,TREATS,Pox,dsyn,A later success.
    11,2001,Drug,phsu,TREATS,Rash,dsyn,
    12,2001,Old,phsu,TREATS,Rash,dsyn,
    13,2001,Old,phsu,TREATS,Pox,dsyn,
    14,2001,Old,phsu,CAUSES,Itch,dsyn,
    15,2002,Toxin,phsu,CAUSES,Pox,dsyn,
    16,2002,Toxin,phsu,CAUSES,Ache,dsyn,
    17,2002,Drug,phsu,CAUSES,Ache,dsyn,
"""
RETRACTION = """
    PMID- 7
    DP  - 2004
    TI  - A synthetic title.
    PT  - Retracted Publication
"""


@pytest.fixture
def contested_workspace(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "table.csv", CONTESTED_TABLE), write_text(tmp_path / "7.nbib", RETRACTION))
    return workspace


def list_papers(statement):
    return [citation.paper for citation in statement.citations]


def list_clauses(path):
    return [step.statement.text for step in path.steps]


def find_two_hop_path(card):
    return next(path for path in card.paths if len(path.steps) == 2)


def test_path_has_signs_counts_and_dated_sentences(contested_workspace):
    card = contested_workspace.build_card("Pox", "Drug", DATED_QUESTION)
    listed = contested_workspace.discover("Pox", DATED_QUESTION, top=0)
    assert listed["id"][card.ranking.rank - 1] == "Drug"
    assert card.ranking.candidates == len(listed)
    assert card.ranking.relative_score == listed["score"][card.ranking.rank - 1] / listed["score"][0]
    assert (card.two_hop_paths, card.longer_paths) == (1, 2)
    path = find_two_hop_path(card)
    assert list_clauses(path) == ["Enzyme causes Pox", "Drug inhibits Enzyme"]
    assert (path.sign, path.effect) == (-1, "If every step holds, Drug would lower or counter Pox.")
    # Two drugs that treat one disease form no chain, so their signs do not multiply.
    assert [path.sign for path in card.paths if len(path.steps) == 3] == [0, 0]
    statement = path.steps[1].statement
    assert (statement.sign, statement.papers, list_papers(statement)) == (-1, 2, ["3", "2"])
    assert [(citation.label, citation.date) for citation in statement.citations] == [
        ("PMID 3", "June 2003"),
        ("PMID 2", "2002"),
    ]
    assert [segment for segment in statement.citations[0].sentence if segment.role] == [
        ("drug", "subject"),
        ("enzyme", "object"),
    ]


def test_objections_cite_negations_retractions_and_opposite_signs(contested_workspace):
    objections = contested_workspace.build_card("Pox", "Drug", DATED_QUESTION).objections
    assert [(objection.kind, list_papers(objection.statement)) for objection in objections] == [
        ("negation", ["4"]),
        ("retracted", ["7"]),
        ("opposite_sign", ["5"]),
    ]
    assert objections[1].statement.citations[0].title == "A synthetic title."
    direct_objection = contested_workspace.build_card("Pox", "Drug").objections[0]
    assert direct_objection.text == "It is reported that Drug does not treat Pox (1 paper)."


def test_path_against_the_proposal_is_an_objection(contested_workspace):
    contested_workspace.hide(triples=[("Drug", "INHIBITS", "Enzyme"), ("Enzyme", "STIMULATES", "Drug")])
    contested_workspace.hide(triples=[("Toxin", "CAUSES", "Pox")])
    card = contested_workspace.build_card("Pox", "Drug", DATED_QUESTION)
    assert card.benefit.status == "candidate"
    assert card.objections[-1].text.endswith("other way. If every step holds, Drug would raise or promote Pox.")


def test_later_papers_change_only_their_own_section(contested_workspace, tmp_path):
    card = contested_workspace.build_card("Pox", "Drug", DATED_QUESTION)
    assert card.novelty.text.startswith("New in this collection before 2005")
    assert card.later.text == "The first report from 2005 on (PMID 10 of 2008) is that Drug treats Pox."
    assert list(map(list_papers, card.later.statements)) == [["10"], ["9"]]
    earlier_rows = "\n".join(line for line in CONTESTED_TABLE.splitlines() if "A later" not in line)
    contested_workspace.load(write_text(tmp_path / "table.csv", earlier_rows), replace=True)
    assert replace(contested_workspace.build_card("Pox", "Drug", DATED_QUESTION), later=card.later) == card


def test_hidden_triples_and_papers_are_not_cited(contested_workspace):
    contested_workspace.hide(triples=[("Drug", "INHIBITS", "Enzyme"), ("Drug", "TREATS", "Pox")], papers=[9, 5])
    card = contested_workspace.build_card("Pox", "Drug")
    assert list_clauses(find_two_hop_path(card))[1] == "Enzyme stimulates Drug"
    assert (card.novelty.status, card.novelty.statements, card.objections) == ("known", [], [])
    contested_workspace.star("Pox", "Drug")
    for text in (json.dumps(to_json_value(card)), contested_workspace.dossier()):
        assert not [part for part in ("Drug inhibits", "Drug treats Pox", "PMID 9", "PMID 5") if part in text]


@pytest.mark.parametrize(("start", "candidate"), [("Pox", "Drug"), ("Drug", "Pox"), ("Pox", "Old"), ("Pox", "Toxin")])
def test_benefit_is_the_row_of_repurpose(contested_workspace, start, candidate):
    question = Question(before=2005, targets=["Drug", "Old", "Toxin", "Pox"] if candidate == "Toxin" else None)
    card = contested_workspace.build_card(start, candidate, question, ranked_in="repurpose")
    (row,) = to_json_value(contested_workspace.repurpose(start, question).query("id == @candidate"))
    assert (card.benefit.status, card.benefit.benefit, card.ranking.rank) == (
        row["status"],
        row["benefit"],
        row["rank"],
    )
    for argument, phrase in [
        (card.benefit.evidence_for, row["evidence_for"]),
        (card.benefit.evidence_against, row["evidence_against"]),
    ]:
        assert (argument is None) == (phrase is None)
        if argument:
            assert argument.text == f"{card.benefit.drug} {phrase.replace('; ', '. It also ')}."
        if argument and argument.path:
            assert any(term.name in phrase for term in argument.path.concepts[1:-1])


def test_only_a_drug_and_a_disease_have_a_benefit(contested_workspace):
    card = contested_workspace.build_card("Pox", "Drug", DATED_QUESTION)
    assert list_clauses(card.benefit.evidence_for.path) == ["Old treats Pox", "Old treats Rash", "Drug treats Rash"]
    assert card.proposal.startswith("Drug may")
    assert (card.reason, card.paths[0]) == (card.benefit.evidence_for.text, card.benefit.evidence_for.path)
    assert contested_workspace.explain("Pox", "Drug", DATED_QUESTION).reason in card.explanation
    two_hop_card = contested_workspace.build_card("Pox", "Drug", Question(before=2005, ranker="fisher"))
    assert [len(path.steps) for path in two_hop_card.paths] == [2]
    assert list_clauses(card.benefit.evidence_against.path)[0] == "Toxin causes Pox"
    assert contested_workspace.build_card("Pox", "Rash").benefit is None
    with pytest.raises(QuestionError, match="not a drug and a disease"):
        contested_workspace.build_card("Pox", "Rash", ranked_in="repurpose")


@pytest.mark.parametrize(
    ("candidate", "status", "expected_text"),
    [
        ("Late", "new", "New in this collection: no paper relates the two"),
        ("Together", "nearly_known", "but both are named in PMID 12 of 2005."),
        ("ForSubtype", "nearly_known", "Cowpox is a narrower form of Pox, and ForSubtype treats Cowpox (PMID 10 of"),
        ("ForParent", "nearly_known", "Rash is a broader form of Pox, and ForParent treats Rash (PMID 11 of 2004)."),
        ("Class", "nearly_known", "Member is a narrower form of Class, and Member treats Pox (PMID 14 of 2005)."),
        ("Member", "known", "Already reported: Member treats Pox (PMID 14 of 2005)."),
    ],
)
def test_novelty_names_its_paper(pox_workspace, candidate, status, expected_text):
    novelty = pox_workspace.build_card("Pox", candidate).novelty
    assert novelty.status == status
    assert expected_text in novelty.text


def test_novelty_is_assured_only_for_a_completely_fetched_start(ncbi_server, workspace):
    ncbi_server.add_documents(create_papers())
    workspace.fetch(TOPIC)
    assert workspace.build_card(TOPIC, "Luspatercept").novelty.caveat is None
    assert "only some of the papers on Thalassemia" in workspace.build_card("Thalassemia", TOPIC).novelty.caveat


def test_paper_that_contains_the_date_makes_a_pair_known_but_is_no_later_paper(contested_workspace):
    card = contested_workspace.build_card("Pox", "Drug", Question(before="2008-06"))
    assert card.novelty.text == "Already reported before June 2008: Drug treats Pox (PMID 10 of 2008)."
    assert list(map(list_papers, card.later.statements)) == [["9"]]


def test_symmetric_predicate_counts_each_paper_once(workspace, tmp_path):
    table = "paper,subject,predicate,object\n1,A,INTERACTS_WITH,B\n1,B,INTERACTS_WITH,A\n2,B,INTERACTS_WITH,A\n3,B,P,C"
    workspace.load(write_text(tmp_path / "table.csv", table))
    (path,) = workspace.build_card("A", "C").paths
    assert (path.steps[0].statement.papers, list_papers(path.steps[0].statement)) == (2, ["1", "2"])


def test_missing_rank_names_the_filter(pox_workspace):
    texts = [
        pox_workspace.build_card("Pox", "Fresh", Question(**options)).ranking.text
        for options in ({"target_types": "dsyn"}, {"exclude_types": "phsu"}, {"targets": ["Late"]})
    ]
    for text, expected in zip(texts, ["kinds of candidate", "kind that you left out", "your list"], strict=True):
        assert expected in text


def test_leaking_scores_are_withheld_refused_or_marked(scored_workspace, tmp_path):
    scored_workspace.load(
        write_text(tmp_path / "more.csv", "paper,date,subject,predicate,object,sentence\n6,2004,A,CAUSES,B,Last.")
    )
    card = scored_workspace.build_card("A", "C", DATED_QUESTION)
    citations = card.paths[0].steps[0].statement.citations
    assert card.scores_withheld
    assert [(citation.paper, citation.is_main_finding) for citation in citations] == [(paper, None) for paper in "621"]
    with pytest.raises(LeakError):
        scored_workspace.build_card("A", "C", IMPORTANT_QUESTION)
    card = scored_workspace.build_card("A", "C", LEAK_ALLOWED_QUESTION)
    first_citation = card.paths[0].steps[0].statement.citations[0]
    assert (card.leak, first_citation.paper, first_citation.is_main_finding) == (LEAK_NOTICE, "2", True)


def build_history(last_year):
    """Return the rows of a graph that gains 25 links each year from 1995 on."""
    pairs = [
        (year, (year * 7 + n * n) % 41, (year * year + 3 * n) % 43) for year in range(1995, 2021) for n in range(25)
    ]
    return [
        {"paper": number, "date": year, "subject": f"c{x}", "predicate": "AFFECTS", "object": f"c{y}"}
        for number, (year, x, y) in enumerate(pairs, 1)
        if year <= last_year and x != y
    ]


def test_track_record_counts_the_later_links_of_earlier_lists(workspace, tmp_path):
    question = Question(before=2005)
    rows = build_history(2020)
    workspace.load(write_rows(tmp_path / "history.csv", rows))
    candidate = workspace.discover("c1", question)["id"][0]
    record = workspace.compute_track_record("c1", candidate, question)
    assert (record.first_year, record.last_year) == (2000, 2004)

    starts = {row[end] for row in rows if row["date"] < 2000 for end in ("subject", "object")}
    later_pairs = {frozenset((row["subject"], row["object"])) for row in rows if 2000 <= row["date"] < 2005}
    lists = workspace.discover(sorted(starts), Question(before=2000), each=True, top=0)
    lists["is_hit"] = [frozenset(pair) in later_pairs for pair in zip(lists["start"], lists["id"], strict=True)]
    lists["rate"] = lists.groupby("start")["is_hit"].transform("mean")
    first_rows = lists.groupby("start").head(10)
    assert (record.starts, record.band.candidates) == (len(starts), len(first_rows))
    assert record.band.hits == first_rows["is_hit"].sum() > 0
    assert record.band.chance_hits == pytest.approx(first_rows["rate"].sum())
    assert sum(band.popularity_hits for band in record.bands) == lists["is_hit"].sum()
    assert f"Of {len(first_rows)} candidates ranked 1 to 10, a paper then linked {record.band.hits} " in record.text

    workspace.load(write_rows(tmp_path / "history.csv", build_history(2004)), replace=True)
    assert workspace.compute_track_record("c1", candidate, question) == record


def test_undated_corpus_has_no_track_record(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "table.csv", "subject,predicate,object\nA,P,B\nB,P,C"))
    record = workspace.compute_track_record("A", "C")
    assert record.band is None
    assert record.text.startswith("There is no track record")


def test_every_option_ranker_and_status_has_plain_words():
    terms = read_terms()
    assert terms["options"].keys() == QUESTION_FIELDS.keys()
    assert terms["rankers"].keys() == RANKERS.keys()
    assert terms["statuses"].keys() >= set(PairStatus)
