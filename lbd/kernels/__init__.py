"""The sparse engine's inner loops, compiled by numba.

A kernel processes a range of rows and releases the GIL, and `parallel` distributes the ranges over threads. Results
therefore do not depend on the number of threads, and KeyboardInterrupt is handled between ranges. Kernels allocate
nothing: the caller passes the output and scratch arrays. `corpus.jit` compiles and caches them.

Indices are often cast to unsigned types, which removes numba's check for negative indices from the loop. Arithmetic on
booleans replaces branches that would be mispredicted.
"""
