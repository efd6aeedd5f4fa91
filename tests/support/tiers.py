"""A pytest plugin that marks each test with its tier, assigns it to a worker, and isolates the unit tier."""

import os
import subprocess
from pathlib import Path

import pytest

from support.environment import PROJECT_ROOT

_FIXTURES_FORBIDDEN_IN_UNIT_TESTS = {"external_neo4j", "browser"}


def pytest_configure():
    """Keep background threads from taking the cores from the other workers."""
    # The threads of torch, LightGBM and BLAS wait for each other, which is slow when the other workers use the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # A test's server stops before Java's optimizing compiler has repaid its cost, which is nearly half of its CPU time.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test with the name of its top directory, and with its group for `--dist loadgroup`.

    A module is one group, so that its fixtures are built once. Outside the release tier, all modules that use
    `external_neo4j` are one group, so that only one worker starts that server.
    """
    neo4j_modules = {item.path for item in items if "external_neo4j" in item.fixturenames}
    for item in items:
        relative_path = item.path.resolve().relative_to(PROJECT_ROOT / "tests")
        tier = relative_path.parts[0]
        item.add_marker(tier)
        shares_server = item.path in neo4j_modules and tier != "release"
        item.add_marker(pytest.mark.xdist_group("neo4j" if shares_server else f"{tier}.{relative_path.stem}"))


def pytest_runtest_setup(item):
    """Fail a unit test that requests a server or a browser."""
    forbidden = _FIXTURES_FORBIDDEN_IN_UNIT_TESTS.intersection(item.fixturenames)
    if forbidden and item.get_closest_marker("unit"):
        pytest.fail(f"A unit test must not use the fixtures {sorted(forbidden)}.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Fail a unit test if it, or a fixture of any scope, launches the JVM."""
    start_process = subprocess.Popen.__init__

    def start_process_unless_java(process, args, *arguments, **options):
        if isinstance(args, list | tuple) and Path(args[0]).stem == "java":
            pytest.fail("A unit test must not launch the JVM. Use the fixture `workspace` or `deferred_publication`.")
        start_process(process, args, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        if item.get_closest_marker("unit"):
            patch.setattr(subprocess.Popen, "__init__", start_process_unless_java)
        return (yield)
