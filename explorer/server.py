"""Serve the explorer on the loopback interface."""

import json
import logging
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlencode

import uvicorn

from ..api import InputError, Pattern, Question, SemlbdError, Workspace, claims
from ..api.warning_collection import collect_warnings
from .app import create_app
from .messages import format_page_reference

DEFAULT_PORT = 8642


def serve_explorer(workspace: Workspace, port: int | None = None, on_ready: Callable[[str], object] = print) -> None:
    """Serve the explorer until Ctrl-C.

    Args:
        workspace: The workspace to show. If it is missing or empty, the page offers to add papers.
        port: The port to listen on. By default DEFAULT_PORT, or any free port if that one is in use.
        on_ready: Called with the page's URL when the socket accepts connections.

    Raises:
        InputError: `port` cannot be bound.
        WorkspaceError: The workspace cannot be read, or its directory cannot become one.
    """
    # An unreadable workspace fails here, before the port is bound.
    workspace.tasks.validate_path()
    workspace.tasks.defer_publication()
    if workspace.tasks.has_corpus():
        workspace.state()
    app = create_app(workspace)
    config = uvicorn.Config(app, log_level="error", ws="none", proxy_headers=False, timeout_graceful_shutdown=3)
    server = uvicorn.Server(config)
    # Ctrl-C cancels the requests that outlast the timeout, which is no error.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    with _create_listener(port) as listener, workspace, suppress(KeyboardInterrupt), server.capture_signals():
        on_ready(f"http://localhost:{listener.getsockname()[1]}/")
        # `on_ready` comes first, since the command line prints the log until then.
        with _warm_up_in_background(workspace):
            server.run([listener])


def build_url_fragment(starts: Sequence[str], question: Question) -> str:
    """Return the URL fragment, with its `#`, that opens the page on `starts` and `question`, or "" for the defaults.

    page/view.js parses it. A pattern file is inlined as JSON, since the routes accept no paths.
    """
    if isinstance(question.pattern, str) and question.pattern not in Pattern.list_built_in():
        question = replace(question, pattern=Pattern.named(question.pattern))
    defaults = Question().to_json()
    parameters: dict[str, object] = {"start": starts}
    for name, value in question.to_json().items():
        if value != defaults[name]:
            parameters[name] = json.dumps(value) if isinstance(value, bool | dict) else value
    encoded_parameters = urlencode(parameters, doseq=True)
    return f"#{encoded_parameters}" if encoded_parameters else ""


def _create_listener(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _create_listener(0)
        raise InputError(
            "Port {port} cannot be used: {reason}. Choose another --port.", port=port, reason=error.strerror
        ) from None
    # With Nagle's algorithm, a small response on a keep-alive connection is delayed by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _warm_up_in_background(workspace: Workspace) -> Iterator[None]:
    """Load the snapshot and the kernels in a thread, before the user's first query."""
    stop_event = threading.Event()

    def run_queries() -> None:
        with suppress(SemlbdError), collect_warnings(format_page_reference, include_leaks=False):
            for _ in _iterate_warm_up_queries(workspace):
                if stop_event.is_set():
                    return

    thread = threading.Thread(target=run_queries, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        # If the interpreter exits while a thread is inside DuckDB or Arrow, the process aborts.
        thread.join()


def _iterate_warm_up_queries(workspace: Workspace) -> Iterator[object]:
    """Run one query of each common kind, and yield after each so that the caller can stop."""
    concepts = workspace.search("", top=1000).query("not generic")
    yield concepts
    for start in concepts["id"][-1:]:
        overview = workspace.overview(start)
        yield overview
        for candidate in overview.new["id"][:1]:
            picture = workspace.paths(start, [candidate])
            yield picture
            for term in picture.links["target"][:1]:
                yield claims(workspace.evidence(start, term))
        if years := list(workspace.choices().years):
            yield workspace.overview(start, Question(before=years[-1]))
