"""The modules of the result classes can be imported without the numerical libraries."""

import subprocess
import sys

RESULT_MODULES = ["choices", "database", "evaluation", "evidence_claims", "overview", "picture", "standing", "status"]
SLOW_LIBRARIES = {"numpy", "pandas", "pyarrow", "duckdb", "numba", "neo4j", "jinja2"}


def test_result_modules_import_no_slow_library():
    imports = ", ".join(f"semlbd.api.{name}" for name in RESULT_MODULES)
    script = f"import sys, {imports}; print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not SLOW_LIBRARIES & set(output.split())
