"""The cache of compiled kernels, across processes."""

import os
import subprocess

from support.environment import SEMLBD_EXECUTABLE


def test_second_command_uses_cached_kernels(network_workspace):
    command = [SEMLBD_EXECUTABLE, "discover", "c0", "-w", network_workspace.path]
    first_result, second_result = (
        subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)
    )
    assert second_result.stdout == first_result.stdout != ""
    assert "Compiling" not in second_result.stderr


def test_empty_cache_reports_compilation_once(network_workspace, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(
        [SEMLBD_EXECUTABLE, "pairs", "--count", "-w", network_workspace.path],
        capture_output=True,
        text=True,
        check=True,
        env=environment,
    )
    assert result.stderr.count("Compiling") == 1
