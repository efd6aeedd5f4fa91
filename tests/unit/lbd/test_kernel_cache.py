"""The cache of compiled kernels is invalidated by an edit to any source that a kernel depends on."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

from semlbd.corpus import jit

SOURCE_DIRECTORY = Path(jit.__file__).parents[1]

HELPER_SOURCE = """
from ...corpus.jit import compile_inline

@compile_inline
def get_value():
    return {value}
"""
KERNEL_SOURCE = """
from .helper import get_value
from ...corpus.jit import compile_kernel

@compile_kernel
def run_kernel():
    return get_value()
"""
SCRIPT = """
from package_copy.lbd.kernels.kernel import run_kernel
print(run_kernel(), len(run_kernel.stats.cache_hits))
"""


def test_editing_an_inlined_function_recompiles_the_kernel_and_removes_stale_files(tmp_path):
    kernel_directory = tmp_path / "package_copy/lbd/kernels"
    kernel_directory.mkdir(parents=True)
    (kernel_directory / "kernel.py").write_text(KERNEL_SOURCE)
    corpus_directory = tmp_path / "package_copy/corpus"
    corpus_directory.mkdir()
    for name in ("jit.py", "progress.py"):
        shutil.copy(SOURCE_DIRECTORY / "corpus" / name, corpus_directory)
    cache_directory = tmp_path / "cache"
    cache_directory.mkdir()

    def run_with_helper_value(value):
        (kernel_directory / "helper.py").write_text(HELPER_SOURCE.format(value=value))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory)}
        output = subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=tmp_path, env=environment)
        result, cache_hit_count = map(int, output.split())
        return result, cache_hit_count

    assert run_with_helper_value(1) == (1, 0)
    assert run_with_helper_value(1) == (1, 1)
    assert run_with_helper_value(2) == (2, 0)
    assert sorted(path.suffix for path in cache_directory.rglob("*.nb?")) == [".nbc", ".nbi"]


def test_kernels_import_only_from_packages_that_the_digest_covers():
    imported_packages = {
        node.module.partition(".")[0]
        for path in SOURCE_DIRECTORY.glob("*/kernels/*.py")
        if path.name != "parallel.py"
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.level > 1 and node.module not in (None, "corpus.jit")
    }
    assert imported_packages <= set(jit.SOURCE_PACKAGES)
