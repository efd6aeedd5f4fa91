"""What the command line imports at start-up."""

import subprocess
import sys


def test_help_imports_no_slow_library():
    program = "from semlbd.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program, "--help"], capture_output=True, text=True
    )
    imported_modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "discover" in result.stdout
    assert "semlbd.api" in imported_modules
    assert not imported_modules & {"mcp", "torch", "numba", "pandas", "numpy", "scipy", "duckdb", "neo4j", "pyarrow"}
