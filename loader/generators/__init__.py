"""Writers of input files: synthetic corpora, and text for SemRep."""
