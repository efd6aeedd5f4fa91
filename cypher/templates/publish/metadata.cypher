MERGE (node:Semlbd {workspace: $properties.workspace}) SET node += $properties
// Neo4j warns of a label or a property key that it has never stored. This registers those of the known triples.
CREATE (known:SemlbdKnown {concept: false, others: [], predicates: [], is_subject: [], not_before: []})
DELETE known
