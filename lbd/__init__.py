"""Literature-based discovery: the question, the snapshot and the two engines."""
