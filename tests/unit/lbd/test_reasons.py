"""Reasons, paths of three hops and the chance of linking terms, on small synthetic corpora."""

import math

import pytest

from semlbd.api import Pattern, Question
from support.assertions import get_marks, get_tuples
from support.factories import write_rows

TYPES = {"Pox": "dsyn", "Rash": "dsyn", "Old": "phsu", "New": "phsu", "Other": "phsu"}
# New shares three genes with Old, which treats Pox. Other treats Rash, which shares two genes with Pox.
LINKS = """
    Old therapeutic Pox 2001
    Old increases^expression G1 2002
    Old increases^expression G2 2003
    Old increases^expression G3 2004
    New decreases^activity G1 2005
    New decreases^activity G2 2006
    New decreases^activity G3 2012
    G4 CAUSES Pox 2001
    G5 CAUSES Pox 2002
    G4 CAUSES Rash 2003
    G5 CAUSES Rash 2004
    Other TREATS Rash 2005
"""


def load_links(workspace, path, text):
    rows = [
        {"paper": paper, "date": date, "subject": subject, "predicate": predicate, "object": object_}
        | {"subject_type": TYPES.get(subject, "gngm"), "object_type": TYPES.get(object_, "gngm")}
        | {"sentence": f"Synthetic sentence {paper}."}
        for paper, (subject, predicate, object_, date) in enumerate(map(str.split, text.strip().splitlines()), 1)
    ]
    workspace.load(write_rows(path, rows))
    return workspace


@pytest.fixture
def gene_workspace(default_workspace, tmp_path):
    return load_links(default_workspace, tmp_path / "links.csv", LINKS)


def get_reasons(workspace, starts, **options):
    return dict(get_tuples(workspace.discover(starts, Question(**options)), "id", "why"))


def test_reason_names_the_main_concept_and_counts_only_the_paths_of_the_question(gene_workspace):
    reasons = get_reasons(gene_workspace, "Pox")
    assert reasons["New"] == "resembles Old (3 shared genes), which treats Pox"
    assert reasons["Other"] == "treats Rash, which resembles Pox (2 shared genes)"
    assert reasons["G1"] == "has its expression increased by Old, which treats Pox"
    assert reasons["Rash"] == "is caused by G4, which causes Pox (and 1 more linking term)"
    assert get_reasons(gene_workspace, "New")["Pox"] == "is treated by Old, which resembles New (3 shared genes)"
    assert get_reasons(gene_workspace, ["Pox", "Other"])["New"] == reasons["New"]
    assert get_reasons(gene_workspace, "Pox", before=2010)["New"] == "resembles Old (2 shared genes), which treats Pox"
    filtered_reason = get_reasons(gene_workspace, "Pox", exclude_via="G1")["New"]
    assert filtered_reason == "resembles Old (linked through 2 genes), which treats Pox"
    gene_workspace.hide("G1", triples=[("New", "decreases^activity", "G2")])
    single_path_reason = "decreases the activity of G3, which has its expression increased by Old, which treats Pox"
    assert get_reasons(gene_workspace, "Pox")["New"] == single_path_reason
    assert "why" not in gene_workspace.discover("Pox", Question(ranker="fisher"))


def test_commands_show_the_reason_and_the_paths_with_their_sentences(gene_workspace, run_cli):
    first_screen = run_cli("discover", "Pox").out
    assert (
        "3 paths of 3 hops\n      resembles Old (3 shared genes), which treats Pox\n      via Old - G" in first_screen
    )
    table = run_cli("connect", "Pox", "New", "--before", 2006).out
    assert "0 linking terms between Pox (A) and New (C)." in table
    assert "Path 1: Pox - Old - G1 - New\n  Old therapeutic Pox  (1 paper; " in table
    assert "2005)\n      Synthetic sentence 5.\n" in table

    rows = gene_workspace.connect("Pox", "New", top=2)
    expected = [(3, "Old", "←therapeutic", "increases^expression→", "←decreases^activity")] * 2
    assert get_tuples(rows, "hops", "id", "a_b", "b_d", "d_c") == expected
    assert rows.attrs["long_paths"] == 3
    assert "hops" not in gene_workspace.connect("Pox", "Rash")


def test_candidate_at_three_hops_has_a_standing_a_picture_and_a_dossier(gene_workspace):
    why = gene_workspace.explain("Pox", "New").why
    assert why.startswith("It resembles Old (3 shared genes), which treats Pox. The two are connected by 3 paths of")
    picture = gene_workspace.paths("Pox", ["New"], without=["G1"])
    assert sorted(picture.long_paths["terms"]) == [["Old", "G2"], ["Old", "G3"]]
    assert get_tuples(picture.nodes.query("role == 'C'"), "linking_terms", "long_paths", "shown_paths") == [(0, 3, 2)]
    assert sorted(picture.links["side"]) == ["AB", "BD", "BD", "DC", "DC"]
    gene_workspace.star("Pox", "New")
    dossier = gene_workspace.dossier()
    assert "connected by 3 paths of three steps" in dossier
    assert [number for number in range(1, 13) if f"Synthetic sentence {number}." in dossier] == [1, 2, 3, 4, 5, 6, 7]


def test_connect_lists_the_paths_of_long_and_signed_patterns(gene_workspace):
    steps = {"first": ["therapeutic"], "first_direction": "backward", "second": ["STIMULATES"]}
    signed_question = Question(pattern=Pattern(**steps, sign=-1))
    assert get_tuples(gene_workspace.connect("Pox", "G1", signed_question), "id", "a_b") == [("Old", "←therapeutic")]
    assert gene_workspace.connect("Pox", "G1", Question(pattern=Pattern(**steps, sign=1))).empty
    long_question = Question(pattern=Pattern(**steps, third=["INHIBITS"], third_direction="backward"))
    assert sorted(gene_workspace.connect("Pox", "New", long_question)["d_id"]) == ["G1", "G2", "G3"]
    assert len(gene_workspace.paths("Pox", ["New"], long_question, without=["G1"]).long_paths) == 2


def test_long_list_has_reasons_for_its_first_rows_only(workspace, tmp_path, caplog):
    links = "\n".join(f"{name} CAUSES Pox 2001" for name in range(40))
    load_links(workspace, tmp_path / "links.csv", links)
    rows = workspace.discover([str(name) for name in range(40)], each=True, top=0)
    assert rows["why"].notna().tolist() == [True] * 20 + [False] * (40 * 39 - 20)
    assert "Only the first 20 rows describe their paths." in caplog.text


def test_fisher_counts_only_the_eligible_linking_terms(gene_workspace):
    # Of 10 concepts, 5 are genes. Pox has 3 neighbours, of which 2 are genes, and Rash has the same numbers.
    standing = gene_workspace.explain("Pox", "Rash", Question(ranker="fisher", direction="either"))
    assert "linked to 3 concepts, and shares 2 of them with Pox, where chance would give 0.90." in standing.why
    standing = gene_workspace.explain("Pox", "Rash", Question(ranker="fisher", direction="either", via_types="gngm"))
    assert standing.score == pytest.approx(math.log(math.comb(5, 2)))
    assert "linked to 2 concepts that this question allows, with a path to Pox through 2 of them" in standing.why
    assert "chance would give 0.80." in standing.why


def test_natural_direction_expects_only_the_links_that_form_a_path(workspace, tmp_path):
    load_links(workspace, tmp_path / "links.csv", "A CAUSES B 2001\nB CAUSES C 2002\nD CAUSES A 2003\nE CAUSES C 2004")
    # Of 5 concepts, A leads to 1 and 2 lead to C. The score reads both neighbours of A.
    standing = workspace.explain("A", "C", Question(ranker="fisher"))
    assert "where chance would give 0.40. The score tests it against 0.80" in standing.why
    assert standing.score == pytest.approx(-math.log(1 - math.comb(3, 2) / math.comb(5, 2)))


def test_member_of_a_merged_start_is_not_its_relative(workspace, tmp_path):
    links = "Rash ISA Pox 2001\nG1 CAUSES Rash 2002\nNew INHIBITS G1 2003\nNew AFFECTS Pox 2004"
    load_links(workspace, tmp_path / "links.csv", links)
    pattern = Pattern(first=["INHIBITS"], second=["CAUSES"], concludes=["TREATS"])
    assert get_marks(workspace.discover("Rash", Question(pattern=pattern))) == {"New": "parent Pox start ISA"}
    assert get_marks(workspace.discover("Pox", Question(pattern=pattern), subtypes=True)) == {"New": "paper"}
