"""Run a semlbd command, and write each change of `Progress.stage` to a file as a line of JSON.

    python benchmarks/stage_launcher.py STAGE_LOG ARGUMENT...

Each line has the keys `stage` and `time`. The time is from `time.perf_counter`, whose clock all processes share.
"""

import json
import logging
import sys
import time
from pathlib import Path

from semlbd.api import get_progress
from semlbd.cli.main import main as run_cli


class StageHandler(logging.Handler):
    """Appends a line to a file whenever the stage changes."""

    def __init__(self, log_path: Path) -> None:
        """Append to the file at `log_path`."""
        super().__init__()
        self._log_path = log_path
        self._current_stage: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        """Write the stage of `record`, if it is a progress report that starts a stage."""
        progress = get_progress(record)
        if progress is None or progress.stage == self._current_stage:
            return
        self._current_stage = progress.stage
        with self._log_path.open("a", encoding="utf-8") as log_file:
            print(json.dumps({"stage": progress.stage, "time": time.perf_counter()}), file=log_file)


def main() -> None:
    """Install the handler, and pass the remaining arguments to the command line."""
    _, log_path, *arguments = sys.argv
    logging.getLogger("semlbd").addHandler(StageHandler(Path(log_path)))
    sys.argv = ["semlbd", *arguments]
    run_cli()


if __name__ == "__main__":
    main()
