"""Publication of a corpus revision to Neo4j."""
