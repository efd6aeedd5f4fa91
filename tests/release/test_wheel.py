"""The wheel, installed into a new environment, outside the checkout."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from semlbd.api import Workspace
from support.browser import get_node_names, run_explorer, select_suggestion
from support.cli import CliResult
from support.documentation import PAGES, TUTORIAL, run_page
from support.environment import PROJECT_ROOT
from support.graph import read_graph_content
from support.processes import find_server_processes, wait_until

UV = str(Path(sys.executable).with_name("uv"))


def run_without_warning(command, environment=None):
    """Run `command`, require it to succeed without a Python warning, and return its standard output."""
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (result.returncode, "Warning" in result.stderr) == (0, False), result.stderr
    return result.stdout


def assert_demo_runs(executable, external_address):
    """The demo uses a managed server, and stops it, even if the environment names `external_address`."""
    login = {"NEO4J_URI": external_address.uri, "NEO4J_PASSWORD": external_address.password}
    output = run_without_warning([executable, "demo"], os.environ | login)
    for text in ["is synthetic", "(A) - Synthetic", "Made-up sentence", "mismatches  0", "precision", "Try next"]:
        assert text in output
    assert read_graph_content(external_address) == ({}, {})
    wait_until(lambda: not find_server_processes(Path("semlbd-demo").resolve()))


def assert_neural_extra_installs(executable):
    """Without the extra, each neural model names one command. After that command, the model trains."""
    train_command = [executable, "classifier", "train", "-w", "semlbd-demo", "--epochs", "1", "--model"]
    refusals = [
        subprocess.run([*train_command, model], capture_output=True, text=True) for model in ("features", "bert")
    ]
    assert all(refusal.returncode == 1 and "extra `neural`" in refusal.stderr for refusal in refusals)
    (command,) = {refusal.stderr.splitlines()[-1] for refusal in refusals}
    program, *arguments = shlex.split(command)
    assert program == "uv"
    subprocess.run([UV, *arguments, "--quiet"], check=True)
    subprocess.run([*train_command, "features"], check=True, stdout=subprocess.DEVNULL)


def assert_tutorial_runs(executable):
    """The tutorial prints what it shows, with a real first publication to the managed server."""
    run_page(PAGES[TUTORIAL], lambda *arguments: CliResult(0, run_without_warning([executable, *arguments]), ""))
    assert Path("sickle-cell.html").exists()


def test_wheel_has_every_file_and_runs_demo_tutorial_and_explorer(
    page, neo4j_address, ncbi_server, real_data_directory, tmp_path, monkeypatch
):
    source = shutil.copytree(
        PROJECT_ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "semlbd-*", "node_modules"),
    )
    packages = [path.parent for path in source.glob("*/py.typed")]
    expected_names = {
        f"semlbd/{path.relative_to(source)}" for package in packages for path in package.rglob("*") if path.is_file()
    }
    subprocess.run([UV, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("semlbd/")} == expected_names

    work_directory = tmp_path / "My work, café"
    work_directory.mkdir()
    monkeypatch.chdir(work_directory)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    try:
        subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, "env"], check=True)
        subprocess.run([UV, "pip", "install", "--quiet", "--python", "env", wheel], check=True)
        executable = os.fspath(work_directory / "env" / "bin" / "semlbd")
        monkeypatch.setattr("support.browser.SEMLBD_EXECUTABLE", executable)
        assert_demo_runs(executable, neo4j_address)
        ncbi_server.add_real_data(real_data_directory)
        assert_tutorial_runs(executable)
        run_without_warning([executable, "db", "kit"])
        assert sum(path.lstat().st_size for path in (work_directory / "env").rglob("*")) < 1.5e9
        assert_neural_extra_installs(executable)
        demo = Workspace("semlbd-demo")
        with run_explorer(demo) as address:
            page.goto(f"{address}#task=candidates")
            select_suggestion(page, "Starting concept", demo.pairs(top=1)["a"][0])
            assert get_node_names(page, "C")
    finally:
        shutil.rmtree(work_directory / "env", ignore_errors=True)
