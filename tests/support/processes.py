"""Find and wait for the processes of a managed server."""

import time

import psutil


def find_server_processes(path):
    """Return the Neo4j and watchdog processes of the workspace at `path`."""
    processes = psutil.process_iter(["cmdline"])
    return [
        process
        for process in processes
        if any(f"{path}/neo4j" in argument for argument in process.info["cmdline"] or [])
    ]


def wait_until(condition):
    """Poll until `condition()` is true. Fail after 120 seconds."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out after 120 seconds"
        time.sleep(0.05)


def find_java_processes(workspace):
    """Return the Neo4j processes of `workspace`, without their watchdogs."""
    return [process for process in find_server_processes(workspace.path) if "--console-mode" in process.info["cmdline"]]
