// The graph's owner and publication state. The node's other properties include long lists.
MATCH (node:Semlbd) WHERE node.workspace IS NOT NULL
RETURN node {.workspace, .format, .revision, .fingerprint, .triples, .complete, .pending} AS state
