"""Find the terms of the loaded vocabularies in text."""
