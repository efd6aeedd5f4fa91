"""The rankers that score candidates."""
