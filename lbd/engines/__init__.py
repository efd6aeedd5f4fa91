"""The two discovery engines, which give the same answers: sparse arrays and Cypher."""
