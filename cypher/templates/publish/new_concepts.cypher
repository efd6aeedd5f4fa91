// Add concepts that have no node, each with the label of its semantic group.
UNWIND $rows AS row
CREATE (c:Concept)
SET c = row.properties, c:$(row.label)
