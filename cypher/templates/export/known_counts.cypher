// The concepts that have a SemlbdKnown node, and the length of its lists, as columns.
// Once a transaction has read a long list, Neo4j reads each short one as slowly. So short lists are returned first.
MATCH (known:SemlbdKnown) WHERE known.concept IS :: STRING NOT NULL AND known.triples IS NOT NULL
WITH known.concept AS id, known.triples AS triples ORDER BY triples, id
RETURN collect(id) AS id, collect(triples) AS triples
