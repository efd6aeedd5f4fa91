"""Loops that numba compiles for the classifier. They allocate nothing, and run without the GIL."""
