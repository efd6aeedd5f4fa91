"""The fixtures of all tiers.

Each directory is a tier, and gives its tests the marker of the same name:

- unit: no Neo4j and no browser.
- integration: Neo4j, or the download of it.
- e2e: the command line in a subprocess, the browser, the manual and real files.
- release: the wheel, the demo, the oldest Neo4j, crashes, fuzzing and other slow tests.
"""

import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings
lazy from playwright.sync_api import expect, sync_playwright

from semlbd.api import Address, Workspace
from semlbd.database.managed_server import ManagedServer
lazy from support.corpus import Corpus
lazy from support.environment import require_resource
lazy from support.graph import clear_graph
lazy from support.ncbi_server import NcbiServer
lazy from support.publication import defer_publication

# The imports from `support` are lazy, because assertions are rewritten only in modules imported after this call.
pytest.register_assert_rewrite("support")
pytest_plugins = ["support.tiers", "support.cli", "support.command_matrix", "support.user_data", "support.workspaces"]

BROWSER_TIMEOUT_MS = 60_000

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _clear_user_environment():
    """Keep the tests away from the server and the workspace that the user's environment names, and from NCBI."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ["NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "SEMLBD_WORKSPACE"]:
            patch.delenv(name, raising=False)
        for name in ["NCBI_API_KEY", "NCBI_EMAIL", "SEMLBD_REQUEST_RATE"]:
            patch.delenv(name, raising=False)
        # An invalid URL makes a client fail on creation, unless the test uses `ncbi_server`.
        for service in ["EUTILS", "PUBTATOR", "MESH", "GENE_INFO", "BIORED"]:
            patch.setenv(f"SEMLBD_{service}_URL", "disabled-in-tests")
        yield


@pytest.fixture(scope="session")
def real_data_directory():
    """The directory that SEMLBD_REAL_DATA names."""
    directory = os.environ.get("SEMLBD_REAL_DATA")
    require_resource(directory and Path(directory).is_dir(), "SEMLBD_REAL_DATA does not name a directory")
    return Path(directory).resolve()


@pytest.fixture
def ncbi_server(tmp_path_factory, monkeypatch):
    """A local NcbiServer without papers, with the environment set to it, to a private cache and to a high rate.

    For NCBI's rate, set `rate` to None and delete SEMLBD_REQUEST_RATE. The test fails if a request exceeds a limit.
    """
    with NcbiServer(rate=1000) as server:
        for name, value in server.get_environment(tmp_path_factory.mktemp("ncbi-cache")).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
    assert server.violations == []


@pytest.fixture
def corpus(tmp_path):
    """A new corpus without a graph. DuckDB would read its directory's name as a glob, and as a Hive partition."""
    return Corpus(tmp_path / "it's [a]*, paper=1")


@pytest.fixture
def deferred_publication():
    """Make every write to a managed workspace in this process skip Neo4j, unless its server is running."""
    with defer_publication():
        yield


@pytest.fixture
def workspace(tmp_path, deferred_publication):
    """A new managed workspace that starts no server until a Cypher query needs one."""
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def external_workspace(tmp_path, neo4j_address):
    """A new workspace that publishes to the external server."""
    return Workspace(tmp_path / "workspace", neo4j_address)


@pytest.fixture
def default_workspace(request, tmp_path, deferred_publication):
    """The new workspace that `run_cli` opens without -w.

    It publishes to the external server if the test uses that, directly or through a fixture. Otherwise it starts no
    server.
    """
    if "neo4j_address" in request.fixturenames:
        request.getfixturevalue("neo4j_environment")
    return Workspace(tmp_path / "semlbd-workspace")


@pytest.fixture(scope="session")
def docker_compose_file(pytestconfig, tmp_path_factory):
    """The path of a copy of docker-compose.yml, with the Browser kit beside it. pytest-docker defines this name."""
    directory = tmp_path_factory.mktemp("compose")
    Workspace(directory).db.write_kit(directory / "browser-kit")
    return str(shutil.copy(pytestconfig.rootpath / "docker-compose.yml", directory))


@pytest.fixture(scope="session")
def external_neo4j(request, tmp_path_factory):
    """The address of a writable server in the role of a user's own: in Docker if that is running, else managed."""
    if not shutil.which("docker") or subprocess.run(["docker", "info"], capture_output=True).returncode:
        with ManagedServer(tmp_path_factory.mktemp("external-neo4j")).open_writable() as address:
            yield address
        return
    with socket.socket() as bolt, socket.socket() as http:
        bolt.bind(("127.0.0.1", 0))
        http.bind(("127.0.0.1", 0))
        ports = [str(probe.getsockname()[1]) for probe in (bolt, http)]
    address = Address(f"bolt://127.0.0.1:{ports[0]}", password=secrets.token_hex(8))
    # Compose reads these again when it stops the server.
    os.environ.update(NEO4J_PASSWORD=address.password, SEMLBD_BOLT_PORT=ports[0], SEMLBD_HTTP_PORT=ports[1])
    services = request.getfixturevalue("docker_services")
    services.wait_until_responsive(check=lambda: Workspace(server=address).db.status().running, timeout=180, pause=1)
    yield address


@pytest.fixture
def neo4j_address(external_neo4j):
    """The address of the external server, whose graph has been cleared."""
    clear_graph(external_neo4j)
    return external_neo4j


@pytest.fixture
def neo4j_environment(neo4j_address, monkeypatch):
    """The same as `neo4j_address`, with the NEO4J_* environment variables set to it."""
    monkeypatch.setenv("NEO4J_URI", neo4j_address.uri)
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_address.username)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_address.password)
    monkeypatch.setenv("NEO4J_DATABASE", "neo4j")
    return neo4j_address


@pytest.fixture(scope="module")
def browser():
    """Chromium. It is not session-scoped, because Playwright's event loop makes `asyncio.run` fail while it is open."""
    executable = shutil.which("chromium")
    require_resource(executable, "chromium is not on PATH")
    expect.set_options(timeout=BROWSER_TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    """A page of 1280 x 800 pixels in a new browser context.

    The test fails if it requests any host but localhost, or if a page other than Neo4j Browser raises a script error or
    violates its Content Security Policy.
    """
    hosts = set()
    errors = []

    def record_host(request):
        if request.failure != "csp":
            hosts.add(urlsplit(request.url).hostname)

    def record_error(error):
        if "/browser/" not in page.url:
            errors.append(error)

    def record_policy_violation(message):
        if "Security Policy" in message.text:
            record_error(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.on("requestfinished", record_host)
        context.on("requestfailed", record_host)
        page = context.new_page()
        page.set_default_timeout(BROWSER_TIMEOUT_MS)
        page.on("pageerror", record_error)
        page.on("console", record_policy_violation)
        yield page
    assert hosts <= {"localhost", None}
    assert not errors
