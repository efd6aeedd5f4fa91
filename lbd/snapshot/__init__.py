"""The graph as memory-mapped arrays."""
