"""Read and change a Neo4j graph directly."""

from pathlib import Path

from semlbd.api import Address
from semlbd.database.connection import Connection


def run_cypher(address, query, **parameters):
    """Run `query` with `parameters` and write access on the server at `address`, and return its rows."""
    with Connection(address) as connection:
        return connection.write(query, **parameters)


def clear_graph(address):
    """Delete every relationship and node on the server at `address`."""
    run_cypher(address, "MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")
    run_cypher(address, "MATCH (n) DELETE n")


def get_address(status):
    """Return the address, with the password, of the managed server that `status` describes."""
    return Address(status.bolt, status.username, Path(status.password_file).read_text().strip())


def read_known_entries(address):
    """Return the entries (other id, predicate, is_subject, not_before) of each SemlbdKnown node, by concept id."""
    rows = run_cypher(address, "MATCH (known:SemlbdKnown) RETURN properties(known) AS node")
    entries = {}
    for node in (row["node"] for row in rows):
        dates = [str(day) for day in node["not_before"]]
        assert node["concept"] not in entries
        assert node["triples"] == len(dates)
        entries[node["concept"]] = [*zip(node["others"], node["predicates"], node["is_subject"], dates, strict=True)]
    return entries


def read_graph_content(address):
    """Return the labels and properties of the concepts by id, and the properties of the relationships by triple."""
    with Connection(address) as connection:
        nodes = connection.read(
            "MATCH (c:Concept) RETURN c.cui AS cui, labels(c) AS labels, properties(c) AS properties"
        )
        relationships = connection.read(
            "MATCH (s)-[r]->(o) RETURN [s.cui, type(r), o.cui] AS triple, properties(r) AS properties"
        )
    triples = {tuple(row["triple"]): row["properties"] for row in relationships}
    assert len(triples) == len(relationships), "a triple has more than one relationship"
    concepts = {row["cui"]: (set(row["labels"]), row["properties"]) for row in nodes}
    return concepts, triples
