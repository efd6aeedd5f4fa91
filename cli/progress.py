"""Show the library's progress reports and warnings on stderr."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import progress as rich_progress
lazy from rich.console import Console
lazy from rich.table import Column
lazy from rich.text import Text

from ..api import Message, Progress, format_command_reference, get_progress
from .escaping import escape_control_characters

_LOGGER = logging.getLogger("semlbd")
_MIN_LINE_INTERVAL_SECONDS = 5.0
_BAR_REFRESHES_PER_SECOND = 4


class _LineDisplay:
    """Prints progress as plain lines: the first report of each stage, and then one per interval at most."""

    def __init__(self) -> None:
        self._stage: str | None = None
        self._printed_at = 0.0

    def show_progress(self, progress: Progress) -> None:
        """Print `progress`, unless its stage was printed less than an interval ago."""
        now = time.monotonic()
        if progress.stage == self._stage and now - self._printed_at < _MIN_LINE_INTERVAL_SECONDS:
            return
        _print_to_stderr(str(progress))
        self._stage = progress.stage
        self._printed_at = now

    def finish_stage(self) -> None:
        """Treat the next report as the first of its stage."""
        self._stage = None


class _BarDisplay:
    """Shows the current stage as a progress bar, which a dim line of its last report replaces when it ends."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._bar: rich_progress.Progress | None = None
        self._last_report: Progress | None = None

    def show_progress(self, progress: Progress) -> None:
        """Update the bar, or start a new one if `progress` belongs to another stage."""
        if self._last_report is not None and progress.stage != self._last_report.stage:
            self.finish_stage()
        if self._bar is None:
            self._bar = self._create_bar(progress.stage)
        self._last_report = progress
        self._bar.update(
            self._bar.task_ids[0],
            completed=progress.completed,
            total=progress.total,
            amount=escape_control_characters(progress.format_amount()),
        )
        self._bar.start()

    def finish_stage(self) -> None:
        """Erase the bar, if there is one, and print the last report in its position."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
        if self._last_report is not None:
            line = Text(escape_control_characters(str(self._last_report)), style="dim")
            self._last_report = None
            self._console.print(line, soft_wrap=True)

    def _create_bar(self, stage: str) -> rich_progress.Progress:
        # A stage can contain a user's file name, so markup is off.
        bar = rich_progress.Progress(
            rich_progress.TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold")),
            rich_progress.BarColumn(bar_width=20),
            rich_progress.TextColumn("{task.fields[amount]}", markup=False, table_column=Column(overflow="fold")),
            rich_progress.TimeElapsedColumn(table_column=Column(no_wrap=True)),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=_BAR_REFRESHES_PER_SECOND,
        )
        bar.add_task(escape_control_characters(stage), total=None, amount="")
        return bar


class _StderrHandler(logging.Handler):
    """Passes progress reports to a display, and prints other records as lines in command syntax."""

    def __init__(self) -> None:
        super().__init__()
        self._display: _LineDisplay | _BarDisplay | None = None

    def emit(self, record: logging.LogRecord) -> None:
        """Show `record`. The display is created for the first report, since importing rich slows start-up."""
        progress = get_progress(record)
        if progress is not None:
            if self._display is None:
                self._display = _create_display()
            self._display.show_progress(progress)
            return
        self.finish_stage()
        if isinstance(record.msg, Message):
            _print_to_stderr(record.msg.render(format_command_reference))
        else:
            _print_to_stderr(record.getMessage())

    def finish_stage(self) -> None:
        """End the current stage. The handler's lock excludes reports from worker threads meanwhile."""
        assert self.lock is not None
        with self.lock:
            if self._display is not None:
                self._display.finish_stage()


@contextmanager
def report_to_stderr() -> Iterator[None]:
    """Show the library's log records on stderr for the duration of the `with` block."""
    previous_level = _LOGGER.level
    _LOGGER.setLevel(logging.INFO)
    _LOGGER.addHandler(_StderrHandler())
    try:
        yield
    finally:
        stop_reporting()
        _LOGGER.setLevel(previous_level)


def stop_reporting() -> None:
    """Erase the progress bar, and show no further log records."""
    for handler in _list_handlers():
        _LOGGER.removeHandler(handler)
        handler.finish_stage()


def clear_progress_bar() -> None:
    """Erase the progress bar, which would overwrite other output. The next report draws a new one."""
    for handler in _list_handlers():
        handler.finish_stage()


def _list_handlers() -> list[_StderrHandler]:
    return [handler for handler in _LOGGER.handlers if isinstance(handler, _StderrHandler)]


def _create_display() -> _LineDisplay | _BarDisplay:
    if sys.stderr.isatty():
        console = Console(stderr=True)
        if console.is_interactive:
            return _BarDisplay(console)
    return _LineDisplay()


def _print_to_stderr(text: str) -> None:
    print(escape_control_characters(text), file=sys.stderr, flush=True)
