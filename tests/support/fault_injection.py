"""Damage files, interrupt writes, and suspend a command before a chosen step."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager, suppress
from itertools import count
from random import Random

import psutil

from semlbd.cli.main import main
from semlbd.corpus import sql
from semlbd.database.connection import Connection
from semlbd.loader.publish import managed_publisher
from support.processes import wait_until


def _overwrite_middle(path):
    data = bytearray(path.read_bytes())
    middle = slice(len(data) // 3, -len(data) // 6)
    data[middle] = Random(0).randbytes(len(data[middle]))
    path.write_bytes(data)


DAMAGES = {
    "overwritten": _overwrite_middle,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "missing": lambda path: path.unlink(),
}


def interrupt_at_write(monkeypatch, write_index, run_command):
    """Call `run_command`, and interrupt its Neo4j write number `write_index`. Return False if it has fewer."""
    write = Connection.write
    indexes = count()

    def write_or_interrupt(self, query, /, **parameters):
        if "probe" not in query and next(indexes) == write_index:
            raise KeyboardInterrupt
        return write(self, query, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "write", write_or_interrupt)
        try:
            run_command()
        except KeyboardInterrupt:
            return True
    return False


PATCH_STEP = "REMOVE r.semlbd_retired"
"""The `step` at which a patch writes the changed triples, while the graph is marked incomplete."""

# The fork server imports these once, so that each command starts without importing them again.
_PRELOADED_MODULES = [
    __name__,
    "pandas",
    "neo4j",
    "semlbd.lbd.snapshot.builder",
    "semlbd.loader.ingest",
    "semlbd.loader.publish.external_publisher",
]


@contextmanager
def run_until_step(workspace, step, *arguments, route="any"):
    """Run a command in a child process, and suspend it before a step that changes the disk or the graph.

    The process is killed with SIGKILL on exit from the context.

    Args:
        workspace: The workspace that the command runs on.
        step: The step's number, counted from 1, or a substring of its description.
        *arguments: The command's arguments.
        route: "importer" to make the managed server prefer the bulk importer to Bolt, or "any".

    Yields:
        The suspended process, or None if the command succeeded without reaching `step`.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED_MODULES)
    argv = ["semlbd", *map(str, arguments), "-w", str(workspace.path)]
    process = context.Process(target=_run_instrumented_command, args=(argv, dict(os.environ), step, route))
    process.start()
    try:
        wait_until(lambda: not process.is_alive() or _is_suspended(process.pid))
        assert process.exitcode in (None, 0)
        yield process if process.is_alive() else None
    finally:
        process.kill()
        process.join()


def _is_suspended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False


def _run_instrumented_command(argv, environment, target_step, route):
    step_numbers = count(1)

    def begin_step(description):
        if next(step_numbers) == target_step or (isinstance(target_step, str) and target_step in description):
            os.kill(os.getpid(), signal.SIGSTOP)

    def instrument_function(function):
        def call_as_step(connection, query, /, *arguments, **options):
            begin_step(query)
            return function(connection, query, *arguments, **options)

        return call_as_step

    def handle_audit_event(event, arguments):
        if event in ("os.rename", "shutil.rmtree", "subprocess.Popen"):
            begin_step(f"{event} {arguments[:2]}")

    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if route == "importer":
        managed_publisher.BOLT_COST = managed_publisher.CostModel(1000, 0, 0)
    sql.write_parquet = instrument_function(sql.write_parquet)
    Connection.write = instrument_function(Connection.write)
    sys.addaudithook(handle_audit_event)
    sys.argv = argv
    main()
