"""Download a topic's papers from NCBI's services, and the vocabularies that describe its concepts."""
