"""Progress reports and warnings go to stderr: as bars on a terminal, and as throttled lines otherwise."""

import io
import logging
import subprocess
import sys

import pytest

from semlbd.api import Message, Parameter
from semlbd.cli.output import Output
from semlbd.cli.progress import report_to_stderr
from semlbd.corpus.progress import report_progress

log = logging.getLogger("semlbd.test")

SHOW_CURSOR = "\x1b[?25h"


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    return FakeTerminal()


def test_lines_are_throttled_within_stage(capsys):
    with report_to_stderr():
        for completed in range(3):
            report_progress(log, "Reading 1.csv", completed, 3, "rows")
        report_progress(log, "Reading 2.csv")
    assert capsys.readouterr() == ("", "Reading 1.csv: 0 of 3 rows\nReading 2.csv\n")


def test_warning_is_rendered_in_command_syntax(capsys):
    with report_to_stderr():
        log.warning(Message("100% of '{name}': set {limit}.", name="\x1b[2J", limit=Parameter("min_papers", 2)))
    assert capsys.readouterr().err == "100% of '\\x1b[2J': set --min-papers 2.\n"


def test_bar_does_not_interpret_markup_or_redirect_stdout(terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", terminal)
    stdout = sys.stdout
    with report_to_stderr():
        report_progress(log, "Reading [/red]{0}\x1b[2J.csv", 1, 4, detail="[/bold]")
        assert sys.stdout is stdout
        assert "Reading [/red]{0}\\x1b[2J.csv" in terminal.getvalue()
        assert "25%, [/bold]" in terminal.getvalue()
    assert capsys.readouterr().out == ""


def test_bar_is_erased_before_result_is_printed(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(sys, "stdout", terminal)
    with report_to_stderr():
        report_progress(log, "Ranking", 1, 4)
        Output().print_text("result")
    assert SHOW_CURSOR in terminal.getvalue()
    assert terminal.getvalue().endswith("result\n")


def test_importing_command_line_loads_no_heavy_library():
    program = "import sys, semlbd.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"numpy", "pandas", "pyarrow", "duckdb", "numba", "neo4j", "jinja2", "rich.progress"}.isdisjoint(modules)
