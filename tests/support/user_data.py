"""Add user data to a published graph, and read it back."""

import pytest

from support.factories import write_text
from support.graph import run_cypher

HEADER = "paper,date,subject,subject_type,predicate,object,object_type,importance\n"

BASE_ROWS = "1,2001,a,phsu,INHIBITS,b,gngm,0.4\n2,2002,b,gngm,CAUSES,c,dsyn,0.6"

EXTRA_ROWS = """
    3,2003,b,gngm,CAUSES,d,dsyn,0.4
    4,2004,b,gngm,CAUSES,c,dsyn,0.2
    5,2005,linked,dsyn,CAUSES,labelled,dsyn,
    5,2005,commented,dsyn,CAUSES,plain,dsyn,
"""

ADD_USER_DATA_QUERY = """
    MATCH (a {cui: 'a'})-[ab]->(b)-[bd]->(d {cui: 'd'}), (c {cui: 'c'}), (metadata:Semlbd),
      (linked {cui: 'linked'}), (labelled {cui: 'labelled'}), (commented {cui: 'commented'})
    SET a:Reviewed:Gene, a.note = 'a', ab.note = 'ab', bd.note = 'bd', labelled:Place, commented.note = 'commented',
      metadata.reviewed = date('2020-01-01')
    CREATE (:Note {note: 'node'})-[:ABOUT {note: 'about'}]->(linked),
      (a)-[:INHIBITS {note: 'parallel', paper: '1'}]->(b),
      (b)-[:CAUSES {note: 'dangling', paper: '3'}]->(d),
      (a)-[:TREATS {note: 'known', paper: '1', papers: ['1'], support: 1, date: date('2001-01-01')}]->(c),
      (b)-[:CAUSES {note: 'to own concept'}]->(:Concept {cui: 'own', name: 'own', types: ['dsyn'], note: 'own'}),
      (:Concept {note: 'no id'}), (:Concept {note: 'no id either'}), (:Semlbd {note: 'not the metadata node'})
"""


@pytest.fixture
def base_file(tmp_path):
    """The path of a table with BASE_ROWS."""
    return write_text(tmp_path / "base.csv", HEADER + BASE_ROWS)


@pytest.fixture
def extra_file(tmp_path):
    """The path of a table with EXTRA_ROWS."""
    return write_text(tmp_path / "extra.csv", HEADER + EXTRA_ROWS.strip())


def dump_graph(address):
    """Return every node and relationship at `address` except the metadata node, without element ids."""
    nodes = run_cypher(
        address, "MATCH (n) WHERE n.workspace IS NULL RETURN labels(n) AS labels, properties(n) AS properties"
    )
    relationships = run_cypher(
        address, "MATCH (s)-[r]->(o) RETURN [s.cui, type(r), o.cui] AS triple, properties(r) AS properties"
    )
    entries = [(sorted(node["labels"]), node["properties"]) for node in nodes]
    entries += [(relationship["triple"], relationship["properties"]) for relationship in relationships]
    return sorted(repr((key, sorted(properties.items()))) for key, properties in entries)


def read_user_data(address):
    """Return the data of ADD_USER_DATA_QUERY at `address`, with the element ids of the items that hold it."""
    queries = [
        "MATCH (n) WHERE n.note IS NOT NULL RETURN elementId(n), n.note",
        "MATCH (n) UNWIND labels(n) AS label WITH * WHERE [n.cui, label] IN $labels RETURN elementId(n), label",
        "MATCH (s)-[r]->(o) WHERE r.note IS NOT NULL RETURN elementId(r), r.note, elementId(s), elementId(o)",
        "MATCH ()-[r]->() WHERE r.note IN ['parallel', 'dangling', 'known'] RETURN properties(r)",
        "MATCH (n:Semlbd) WHERE n.reviewed IS NOT NULL RETURN elementId(n), n.reviewed",
    ]
    labels = [["a", "Reviewed"], ["a", "Gene"], ["labelled", "Place"]]
    return [sorted(repr(sorted(row.items())) for row in run_cypher(address, query, labels=labels)) for query in queries]


def get_labels(address, cui):
    """Return the labels of the node `cui` at `address`."""
    (row,) = run_cypher(address, "MATCH (n {cui: $cui}) RETURN labels(n) AS labels", cui=cui)
    return set(row["labels"])
