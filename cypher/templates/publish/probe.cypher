// Changes nothing, and fails on a server that is read-only or too old for dynamic types (before 5.26).
// The first versions that have those keep the first type that a query sees, which would silently corrupt the graph.
CREATE (probe:Semlbd)
WITH probe
UNWIND ['TREATS', 'CAUSES'] AS name
CREATE (probe)-[r:$(name)]->(probe)
WITH probe, collect(type(r) = name) AS type_matches
DETACH DELETE probe
RETURN NOT false IN type_matches AS sound
