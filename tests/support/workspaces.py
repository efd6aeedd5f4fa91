"""Fixtures with the tables and loaded workspaces that several test modules use."""

import networkx as nx
import numpy as np
import pytest

from semlbd.api import Question, Workspace, write_sample
from support.cli import JSON_FORMAT
from support.corpus import Corpus
from support.factories import write_rows, write_text
from support.graph import clear_graph
from support.publication import defer_publication

# Six drugs inhibit what causes Pox. Fresh and Late are new; each of the others has its own novelty mark.
POX_TABLE = """
    paper,date,subject,subject_type,predicate,object,object_type,sentence
    1,2001,Enzyme,enzy,CAUSES,Pox,dsyn,
    2,2002,Fresh,phsu,INHIBITS,Enzyme,enzy,Fresh inhibits it.
    3,2002,ForSubtype,phsu,INHIBITS,Enzyme,enzy,
    4,2002,ForParent,phsu,INHIBITS,Enzyme,enzy,
    5,2002,Together,phsu,INHIBITS,Enzyme,enzy,
    6,2002,Class,phsu,INHIBITS,Enzyme,enzy,
    7,2009,Late,phsu,INHIBITS,Enzyme,enzy,
    8,2003,Cowpox,dsyn,ISA,Pox,dsyn,
    9,2003,Pox,dsyn,ISA,Rash,dsyn,
    10,2004,ForSubtype,phsu,TREATS,Cowpox,dsyn,
    11,2004,ForParent,phsu,TREATS,Rash,dsyn,
    12,2005,Pox,dsyn,PROCESS_OF,Cow,mamm,
    12,2005,Together,phsu,ADMINISTERED_TO,Goat,mamm,
    13,2005,Member,phsu,ISA,Class,phsu,
    14,2005,Member,phsu,TREATS,Pox,dsyn,
    15,2006,Fever,sosy,ISA,Pox,dsyn,
    16,2006,Pox,dsyn,ISA,Fever,sosy,
    17,2006,Fresh,phsu,TREATS,Fever,sosy,
    18,2007,Fresh,phsu,NEG_INHIBITS,Enzyme,enzy,It does not.
    19,2007,Herb,plnt,PRODUCES,Member,phsu,
    20,2008,Late,phsu,COEXISTS_WITH,Goat,mamm,
    21,2008,Salve,phsu,INHIBITS,Germ,virs,
    22,2008,Germ,virs,CAUSES,Cowpox,dsyn,
"""


@pytest.fixture
def pox_workspace(default_workspace, tmp_path):
    """The default workspace with POX_TABLE, whose candidates for Pox have every kind of novelty mark."""
    default_workspace.load(write_text(tmp_path / "pox.csv", POX_TABLE))
    return default_workspace


@pytest.fixture
def labelled_workspace(tmp_path):
    """A corpus in which each drug has one disease, and the statements of every third drug are important."""
    rows = [
        {"paper": n, "date": 2000 + n % 20, "subject": f"drug {n % 30}", "predicate": "TREATS", "object": f"d|{n % 30}"}
        | {"importance": int(n % 3 == 0)}
        for n in range(900)
    ]
    return Workspace(Corpus(tmp_path / "w").load(write_rows(tmp_path / "t.csv", rows)).directory.path)


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    """The path of a synthetic table of 12,000 rows."""
    path = tmp_path_factory.mktemp("sample") / "sample.csv"
    write_sample(path, 12_000)
    return path


GLIMPOX_TABLE = """
    paper,date,subject,subject_name,subject_type,predicate,object,object_name,object_type,object_generic,sentence
    1,2001,A,Glimpox,dsyn,CAUSES,B1,Twin,patf,,Glimpox causes [bold]one[/bold].
    1,2001,A,Glimpox,dsyn,CAUSES,B2,Twin,patf,,Glimpox causes two.
    2,2002-03,B1,Twin,patf,AFFECTS,C,Zorbex,phsu,,One affects zorbex.
    2,2002-03,B2,Twin,patf,AFFECTS,C,Zorbex,phsu,,Two affects zorbex.
    3,2003,B1,Twin,patf,AFFECTS,D,=1+1,gngm,,\x1b[2J
    4,2004,A,Glimpox,dsyn,NEG_CAUSES,B1,Twin,patf,,It does not.
    5,2012,C,Zorbex,phsu,TREATS,A,Glimpox,dsyn,,Zorbex treats glimpox.
    6,,B1,Twin,patf,AFFECTS,G,Patients,podg,true,
    7,,,,,AFFECTS,G,,,,
"""


@pytest.fixture
def load_result(run_cli, default_workspace, tmp_path):
    """The result of the command that loads GLIMPOX_TABLE into the default workspace."""
    result = run_cli("load", write_text(tmp_path / "t.csv", GLIMPOX_TABLE), *JSON_FORMAT)
    assert result.code == 0
    return result


# Scores from a file leak at every date. The flagged sentence of A - B is the later of its two before 2005.
SCORED_TABLE = """
    paper,date,subject,predicate,object,importance,sentence
    1,2001,A,CAUSES,B,0.1,Unflagged sentence.
    2,2002,A,CAUSES,B,0.9,Flagged sentence.
    3,2003,B,CAUSES,C,0.8,Second hop.
    4,2003,B,CAUSES,D,0.2,Unflagged hop.
    5,2009,A,CAUSES,C,0.7,Later sentence.
"""


@pytest.fixture
def scored_workspace(default_workspace, tmp_path):
    """The default workspace with SCORED_TABLE, whose scores leak at every date."""
    default_workspace.load(write_text(tmp_path / "scored.csv", SCORED_TABLE))
    return default_workspace


STARRED_TABLE = """
    paper,date,subject,predicate,object,importance
    1,2001,A,CAUSES,B,0.9
    2,2002,B,CAUSES,C,0.9
    3,2003,B,CAUSES,D,0.9
"""

# The scores come from the file, so this question is refused as a leak.
REFUSED_QUESTION = Question(before=2005, important=True, predicates=["CAUSES"])


@pytest.fixture
def starred_workspace(default_workspace, tmp_path):
    """The default workspace with STARRED_TABLE, and a star on A - C."""
    default_workspace.load(write_text(tmp_path / "table.csv", STARRED_TABLE))
    default_workspace.star("A", "C", REFUSED_QUESTION, note="original")
    return default_workspace


CHAIN_TABLE = """
    paper,date,subject,predicate,object,sentence
    1,2001,a,CAUSES,b,One.
    2,2002,b,CAUSES,c,Two.
    3,2003,b,CAUSES,c,Three.
    4,2010,a,CAUSES,c,Four.
    5,2004,c,CAUSES,d,Five.
"""


@pytest.fixture
def chain_file(tmp_path):
    """The path of a file with CHAIN_TABLE."""
    return write_text(tmp_path / "chain.csv", CHAIN_TABLE)


@pytest.fixture(scope="module")
def network():
    """A NetworkX graph with a few hubs, a dense cluster, and many concepts with one or two neighbours."""
    graph = nx.powerlaw_cluster_graph(1500, 2, 0.4, seed=1)
    graph.add_edges_from(nx.gnp_random_graph(150, 0.5, seed=2).edges)
    graph.add_edges_from((2000 + n, 2001 + n) for n in range(20))
    random = np.random.default_rng(3)
    for _, _, link in graph.edges(data=True):
        link.update(importances=random.integers(0, 101, random.integers(1, 4)) / 100, is_reversed=random.random() < 0.5)
    return nx.relabel_nodes(graph, {n: f"c{n * 7919 % 10007}" for n in graph})


@pytest.fixture(scope="module")
def network_workspace(request, network, tmp_path_factory):
    """A workspace with the edges of `network`: on `external_neo4j` if the test uses that, else without a server."""
    directory = tmp_path_factory.mktemp("rankers")
    rows = [
        {"paper": f"{x}-{y}-{n}", "predicate": "AFFECTS", "importance": importance}
        | dict(zip(["subject", "object"], (y, x) if link["is_reversed"] else (x, y), strict=True))
        for x, y, link in network.edges(data=True)
        for n, importance in enumerate(link["importances"])
    ]
    address = None
    if "external_neo4j" in request.fixturenames:
        address = request.getfixturevalue("external_neo4j")
        clear_graph(address)
    workspace = Workspace(directory / "workspace", address)
    with defer_publication():
        workspace.load(write_rows(directory / "rows.csv", rows))
    return workspace


DRUG_TABLE = """
    paper,date,subject,predicate,object,sentence
    1,2001,Drug,INHIBITS,Gene,The drug inhibits the gene.
    2,2002,Gene,CAUSES,Pox,The gene causes pox.
    3,2009,Drug,TREATS,Pox,The drug treats pox.
    4,2003,Gene,CAUSES,Rash,Genes cause rashes.
"""


@pytest.fixture
def drug_workspace(workspace, tmp_path):
    """A workspace with DRUG_TABLE."""
    workspace.load(write_text(tmp_path / "small.csv", DRUG_TABLE))
    return workspace


PAPERLESS_TABLE = """
    subject,predicate,object,paper,date
    A,TREATS,B,,2001
    A,CAUSES,B,,
    B,TREATS,C,,2002
    B,TREATS,C,7,2003
    B,ISA,B,,
"""


@pytest.fixture
def paperless_workspace(default_workspace, tmp_path):
    """The default workspace with PAPERLESS_TABLE, in which four of five rows name no paper."""
    default_workspace.load(write_text(tmp_path / "a.csv", PAPERLESS_TABLE))
    return default_workspace


MANAGED_TABLE = """
    paper,subject,subject_name,predicate,object,object_name,importance
    1,a,Synthetic drug,INHIBITS,b,Synthetic gene,0.87
    2,b,Synthetic gene,CAUSES,c,Synthetic disease,0.12
"""


@pytest.fixture(scope="module")
def managed_workspace(tmp_path_factory):
    """A workspace with MANAGED_TABLE, published to its managed server. The server is stopped afterwards."""
    directory = tmp_path_factory.mktemp("managed")
    workspace = Workspace(directory / "w")
    workspace.load(write_text(directory / "t.csv", MANAGED_TABLE))
    yield workspace
    workspace.db.stop()
