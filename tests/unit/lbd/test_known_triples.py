"""Statements that are left out of the graph, and entities that only share a paper, in the sparse engine."""

import json

import pytest

from semlbd.api import Pattern, Question
from support.assertions import get_marks, get_tuples
from support.factories import write_text

FILTERED_TABLE = """
    subject,predicate,object,paper,date
    A,TREATS,B,1,2001
    B,TREATS,C,2,2002
    B,TREATS,Kind,3,2002
    B,TREATS,Late,4,2002
    Subtype,ISA,Kind,5,2002
    C,PREVENTS,A,6,1999
    A,PREVENTS,Subtype,7,2003
    A,PREVENTS,Late,8,2008
    A,TREATS,C,9,2010
    A,TREATS,Late,10,2010
"""

EXCLUDED_PHRASE = "←PREVENTS in a statement that is left out of the graph"


@pytest.fixture
def filtered_workspace(default_workspace, tmp_path):
    """The default workspace with FILTERED_TABLE, whose PREVENTS rows are known triples."""
    default_workspace.load(write_text(tmp_path / "rows.csv", FILTERED_TABLE), predicates=["TREATS", "ISA"])
    return default_workspace


def test_known_triple_removes_candidate_and_marks_relatives(filtered_workspace):
    def find_marks(**options):
        return get_marks(filtered_workspace.discover("A", Question(**options)))

    assert find_marks(before=2003) == {"Kind": "", "Late": ""}
    assert find_marks(before=2009) == {"Kind": "subtype Subtype candidate ISA"}
    assert find_marks(before=2009, known="links") == {"C": "", "Kind": "", "Late": ""}

    pattern = Pattern(first=["TREATS"], second=["TREATS"], concludes=["TREATS"])
    candidates = filtered_workspace.discover("A", Question(before=2003, pattern=pattern)).dropna(subset="also")
    assert get_tuples(candidates, "id", "also", "mark") == [("C", "←PREVENTS", "paper")]


def test_known_triple_is_no_hit_and_removes_pair_from_gold_standards(filtered_workspace, tmp_path):
    external_path = write_text(tmp_path / "gold.csv", "a,c\nA,C\nA,Late")
    for cutoff, known, expected_count in [(2005, "any", 1), (2009, "any", 0), (2009, "links", 2)]:
        gold = filtered_workspace.evaluate(cutoff, Question(known=known), external=external_path).gold
        assert get_tuples(gold.loc[["all", "external"]], "size", "hits") == [(expected_count, expected_count)] * 2
    assert filtered_workspace.evaluate(2005, until=2010).gold.loc["all", "size"] == 0


def test_pair_of_known_triple_is_explained(filtered_workspace, run_cli):
    question = Question(before=2005)
    standing = filtered_workspace.explain("A", "C", question)
    assert (standing.known, standing.rank, standing.joined_by) == (True, None, None)
    assert standing.novelty.endswith("a row that a load filter left out joins the two (“prevents”, PMID 6).")
    assert filtered_workspace.replicate("A", "C", 2005).known

    result = run_cli("connect", "A", "C", "--before", "2005")
    assert f"A and C are joined by {EXCLUDED_PHRASE}." in result.out
    assert "Only statements that are left out of the graph join it." in result.err

    filtered_workspace.star("A", "C", question)
    assert standing.novelty in filtered_workspace.dossier()


def build_bioc_document(paper, year, genes, *, has_relation):
    """Return a synthetic PubTator3 document whose title names `genes`. Its relation joins the first two."""
    annotations = [
        {
            "id": str(index),
            "infons": {"type": "Gene", "identifier": gene},
            "text": f"G{gene}",
            "locations": [{"offset": 3 * index, "length": 2}],
        }
        for index, gene in enumerate(genes)
    ]
    roles = {f"role{index}": {"type": "Gene", "identifier": gene} for index, gene in enumerate(genes[:2], 1)}
    title = " ".join(annotation["text"] for annotation in annotations)
    passage = {"infons": {"type": "title", "year": year}, "offset": 0, "text": title, "annotations": annotations}
    relations = [{"id": "R1", "infons": {"type": "Association", **roles}}] if has_relation else []
    return {"id": paper, "passages": [passage], "relations": relations}


def test_entities_of_one_paper_mark_candidate_from_its_date_on(workspace, tmp_path):
    documents = [
        *(build_bioc_document(f"1{gene}", "2001", ["2", gene], has_relation=True) for gene in "1345"),
        build_bioc_document("20", "2005", "139", has_relation=False),
        build_bioc_document("21", "", "14", has_relation=False),
    ]
    workspace.load(write_text(tmp_path / "documents.jsonl", "\n".join(map(json.dumps, documents))))

    def list_new_genes(before):
        candidates = workspace.discover("NCBIGene:1", Question(before=before), only_new=True)
        return candidates["id"].str.removeprefix("NCBIGene:").tolist()

    marks = get_marks(workspace.discover("NCBIGene:1"))
    assert marks == {"NCBIGene:3": "paper", "NCBIGene:4": "paper", "NCBIGene:5": ""}
    assert list_new_genes("2005") == ["3", "5"]
    assert list_new_genes("2005-01-02") == ["5"]


COMMANDS_WITHOUT_LINKS = """
    discover A --top 5 --each --subtypes --only-new; discover A --ranker fisher; connect A B; pairs; pairs --count;
    export links.npz; star A B; dossier stars.html
"""


def test_commands_accept_concepts_without_statements(default_workspace, run_cli, tmp_path):
    table = "subject,predicate,object,paper,date\nA,TREATS,B,1,2001\nB,TREATS,C,2,2002"
    default_workspace.load(write_text(tmp_path / "rows.csv", table))
    default_workspace.hide(papers=["1"])
    assert "Triples that are left out of the graph (1)" in run_cli("discover", "A").err
    assert default_workspace.replicate("A", "B", 2002).known

    default_workspace.hide(papers=["2"])
    for command in COMMANDS_WITHOUT_LINKS.split(";"):
        assert run_cli(*command.split()).code == 0, command
    assert "The graph has no statement." in run_cli("discover", "A").err
    assert "The graph has no statement." in run_cli("evaluate", "--cutoff", "2002").err
