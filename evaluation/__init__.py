"""Time slicing: how often discovery was right."""
