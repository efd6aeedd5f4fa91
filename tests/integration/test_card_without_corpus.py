"""A workspace that has only the address of a server builds cards from the graph."""

from semlbd.api import Question, Workspace
from support.factories import write_text
from support.workspaces import POX_TABLE

CHAIN_TABLE = """subject,predicate,object,paper,date
a,CAUSES,b,1,2001
a,CAUSES,b,2,2002
b,CAUSES,d,3,2003
d,CAUSES,c,4,2004
"""


def test_card_from_graph_has_the_papers_of_card_from_corpus(external_workspace, neo4j_address, tmp_path):
    external_workspace.load(write_text(tmp_path / "pox.csv", POX_TABLE))
    guest = Workspace(tmp_path / "guest", neo4j_address)
    for candidate in ["Fresh", "Together", "ForSubtype", "Member"]:
        expected = external_workspace.build_card("Pox", candidate, Question(before=2008))
        assert guest.build_card("Pox", candidate, Question(before=2008)) == expected


def test_paths_from_graph_cite_the_papers_of_paths_from_corpus(external_workspace, neo4j_address, tmp_path):
    external_workspace.load(write_text(tmp_path / "rows.csv", CHAIN_TABLE))
    for workspace in (external_workspace, Workspace(tmp_path / "guest", neo4j_address)):
        (links,) = workspace.connect("a", "c", sentences=True).attrs["best_paths"]
        assert [link["mention"]["paper"] for link in links] == ["1", "3", "4"]
