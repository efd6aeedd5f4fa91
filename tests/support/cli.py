"""Run the command line in the test's process."""

import json
import sys
from dataclasses import dataclass

import pytest

from semlbd.cli.main import main

JSON_FORMAT = ("--format", "json")


@dataclass
class CliResult:
    """The exit code, standard output and standard error of one command."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        """The parsed standard output. The command must have succeeded."""
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run_cli(capsys, monkeypatch, tmp_path):
    """A function that runs `semlbd` with its arguments in this process, in `tmp_path`, and returns a CliResult."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["semlbd", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        code = exit_info.value.code
        out, err = capsys.readouterr()
        if isinstance(code, str):
            return CliResult(1, out, err + code)
        return CliResult(code or 0, out, err)

    return run_command
