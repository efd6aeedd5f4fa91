"""BERT over triples (Preiss 2023)."""
