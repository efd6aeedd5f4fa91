"""The settings and the entrypoint of docker-compose.yml."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import yaml

from semlbd.database.config import build_post_connect_command, build_security_settings
from semlbd.database.installer import read_pinned_jars
from support.environment import require_resource

JARS = {jar.artifact: jar for jar in read_pinned_jars()}


def test_compose_file_matches_managed_version_and_security_settings(docker_compose_file):
    require_resource(shutil.which("docker-compose"), "docker-compose is not on PATH")
    command = ["docker-compose", "--file", docker_compose_file, "config", "--format", "json"]
    environment = {**os.environ, "SEMLBD_BOLT_PORT": "7001"}
    assert subprocess.run(command, env=environment | {"NEO4J_PASSWORD": ""}, capture_output=True).returncode

    config = subprocess.check_output(command, env=environment | {"NEO4J_PASSWORD": "test-password"})
    service = json.loads(config)["services"]["neo4j"]
    assert service["image"] == f"neo4j:{JARS['neo4j'].version}-community"
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1", "127.0.0.1"]
    (kit_volume,) = (volume for volume in service["volumes"] if volume["type"] == "bind")
    assert kit_volume["source"].endswith("/browser-kit/web")
    assert (kit_volume["target"], kit_volume["read_only"]) == ("/browser-kit", True)
    expected_settings = build_security_settings(7001)
    expected_settings["browser.post_connect_cmd"] = build_post_connect_command("http://localhost:7474/browser")
    for name, value in expected_settings.items():
        assert service["environment"]["NEO4J_" + name.replace("_", "__").replace(".", "_")] == value


def test_compose_entrypoint_copies_kit_and_runs_image_entrypoint(docker_compose_file, tmp_path):
    """Run the script outside Docker, with `echo` for the image's entrypoint."""
    service = yaml.safe_load(Path(docker_compose_file).read_text())["services"]["neo4j"]
    kit_directory = Path(docker_compose_file).parent / "browser-kit/web"
    web_directory = tmp_path / "web"
    web_directory.mkdir()
    (web_directory / "neo4j-browser-2026.08.zip").touch()
    command = [
        argument.replace("$$", "$").replace("/browser-kit", str(kit_directory))
        for argument in service["entrypoint"][service["entrypoint"].index("--") + 1 :] + service["command"]
    ]
    command = [argument.replace("/startup/docker-entrypoint.sh", "echo") for argument in command]
    assert subprocess.check_output(command, env=os.environ | {"NEO4J_HOME": str(tmp_path)}) == b"neo4j\n"
    (copied_archive,) = web_directory.iterdir()
    assert copied_archive.read_bytes() == (kit_directory / "neo4j-browser.zip").read_bytes()
