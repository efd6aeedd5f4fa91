"""Feature extraction from statements and their papers."""
