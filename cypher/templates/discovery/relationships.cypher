// Neo4j stores this count, so the query takes constant time.
MATCH ()-[r]->() RETURN count(r) AS relationships
