"""Download, start and stop the managed Neo4j server, and connect to any Neo4j server."""
