MATCH (node:Semlbd) WHERE node.workspace IS NOT NULL
RETURN properties(node) AS properties
