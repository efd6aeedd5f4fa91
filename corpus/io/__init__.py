"""File input and output: atomic writes, checksummed directories and decompression."""
