"""The command line. Each command parses its options, calls the Python interface and prints the result."""
