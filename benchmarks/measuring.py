"""Time a call; or run a semlbd command, and measure its time, stages, peak memory and peak disk use."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

SEMLBD_EXECUTABLE = Path(sys.executable).with_name("semlbd")
STAGE_LAUNCHER = Path(__file__).resolve().with_name("stage_launcher.py")
INITIAL_STAGE = "Starting"
SAMPLING_INTERVAL_SECONDS = 0.2
MAX_RUN_COUNT = 5
REPETITION_BUDGET_SECONDS = 5
# About the time that a user takes to start typing.
EXPLORER_WARM_UP_SECONDS = 5


@dataclass
class Measurement:
    """The resources that one command used.

    Attributes:
        seconds: The elapsed time, including start-up.
        peak_memory_bytes: The largest sampled sum of resident memory over the command, Neo4j and its importer.
        peak_disk_bytes: The largest sampled decrease in the disk's free space.
        stage_seconds: The total time of each `Progress.stage`. A stage lasts until another is reported.
    """

    seconds: float = 0
    peak_memory_bytes: int = 0
    peak_disk_bytes: int = 0
    stage_seconds: dict[str, float] = field(default_factory=dict)


def measure_command(workspace_path: Path | None, *arguments: str | Path) -> Measurement:
    """Run `semlbd` with `arguments` in a new process, on the workspace at `workspace_path` unless that is None.

    Raises:
        SystemExit: The command failed. The message includes its stderr.
    """
    cli_arguments = [str(argument) for argument in arguments]
    disk_path = str(Path.cwd())
    if workspace_path is not None:
        cli_arguments += ["-w", str(workspace_path)]
        disk_path = str(workspace_path.parent)
    measurement = Measurement()
    initial_free_bytes = psutil.disk_usage(disk_path).free

    def sample_resources(process: subprocess.Popen[str]) -> None:
        while process.returncode is None:
            memory_bytes = _sum_resident_memory(process.pid, workspace_path)
            disk_bytes = initial_free_bytes - psutil.disk_usage(disk_path).free
            measurement.peak_memory_bytes = max(measurement.peak_memory_bytes, memory_bytes)
            measurement.peak_disk_bytes = max(measurement.peak_disk_bytes, disk_bytes)
            time.sleep(SAMPLING_INTERVAL_SECONDS)

    with tempfile.TemporaryDirectory() as log_directory:
        log_path = Path(log_directory, "stages.jsonl")
        log_path.touch()
        # -P keeps this directory off the module search path.
        command = [sys.executable, "-P", STAGE_LAUNCHER, log_path, *cli_arguments]
        start_time = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        threading.Thread(target=sample_resources, args=(process,), daemon=True).start()
        _, stderr = process.communicate()
        end_time = time.perf_counter()
        if process.returncode:
            raise SystemExit(f"semlbd {' '.join(cli_arguments)} failed with status {process.returncode}:\n{stderr}")
        measurement.seconds = end_time - start_time
        measurement.stage_seconds = _read_stage_seconds(log_path, start_time, end_time)
    return measurement


@contextmanager
def serve_explorer(workspace_path: Path) -> Iterator[str]:
    """Run the explorer on the workspace at `workspace_path` for the `with` block, and yield its URL."""
    command = [SEMLBD_EXECUTABLE, "explore", "--no-open", "--port", "0", "-w", workspace_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            time.sleep(EXPLORER_WARM_UP_SECONDS)
            yield url
        finally:
            server.terminate()


@contextmanager
def serve_mcp(workspace_path: Path) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Run `semlbd mcp` on the workspace at `workspace_path`, and yield a function that calls one of its tools."""
    arguments = ["mcp", "-w", str(workspace_path)]
    server = StdioServerParameters(command=str(SEMLBD_EXECUTABLE), args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call_tool(name: str, tool_arguments: dict[str, Any]) -> None:
            result = portal.call(client.call_tool, name, tool_arguments)
            if result.is_error:
                raise SystemExit(f"The tool {name} failed: {result.content}")

        yield call_tool


def time_call(function: Callable[[], object]) -> float:
    """Return the seconds that one call of `function` takes."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def time_fastest_call[Result](function: Callable[[], Result]) -> tuple[Result, float]:
    """Call `function` MAX_RUN_COUNT times, or until REPETITION_BUDGET_SECONDS have passed.

    Returns:
        The result of the last call, and the seconds of the fastest.
    """
    durations = []
    while True:
        start_time = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start_time)
        if len(durations) == MAX_RUN_COUNT or sum(durations) >= REPETITION_BUDGET_SECONDS:
            return result, min(durations)


def compute_directory_size(directory: Path) -> int:
    """Return the total bytes of the files under `directory`."""
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def _read_stage_seconds(log_path: Path, start_time: float, end_time: float) -> dict[str, float]:
    """Return the seconds of each stage in `log_path`, for a command that ran from `start_time` to `end_time`."""
    events = [json.loads(line) for line in log_path.read_text(encoding="utf-8").splitlines()]
    stages = [INITIAL_STAGE, *(event["stage"] for event in events)]
    boundaries = [start_time, *(event["time"] for event in events), end_time]
    stage_seconds = dict.fromkeys(stages, 0.0)
    for index, stage in enumerate(stages):
        stage_seconds[stage] += boundaries[index + 1] - boundaries[index]
    return stage_seconds


def _sum_resident_memory(command_pid: int, workspace_path: Path | None) -> int:
    """Return the resident bytes of the process `command_pid` and of those with an argument under `workspace_path`."""

    def is_workspace_process(process: psutil.Process) -> bool:
        if workspace_path is None:
            return False
        return any(f"{workspace_path}{os.sep}" in argument for argument in process.cmdline())

    total_bytes = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid == command_pid or is_workspace_process(process):
                total_bytes += process.memory_info().rss
    return total_bytes
