"""A short run of the fuzzer on every parser."""

import subprocess
import sys

from support.environment import PROJECT_ROOT


def test_parsers_accept_or_reject_mutated_input_without_crashing():
    result = subprocess.run(
        [sys.executable, "-m", "support.fuzzing", "12", "0"], cwd=PROJECT_ROOT / "tests", capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
