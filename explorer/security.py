"""The middleware that restricts the explorer's data to its own page and its own user."""

from collections import deque

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..api.uploads import MAX_TOTAL_BYTES
from .peers import is_another_user
from .responses import build_error_response

_MAX_REQUEST_BYTES = 2_000_000
_MAX_CACHED_CONNECTION_COUNT = 200

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class SecurityMiddleware:
    """Rejects oversized requests and API requests of other users or origins, and adds security headers."""

    def __init__(self, app: ASGIApp) -> None:
        """Wrap `app`."""
        self._app = app
        self._verified_clients = deque[tuple[str, int]](maxlen=_MAX_CACHED_CONNECTION_COUNT)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle one ASGI connection."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        rejection = self._check_request(scope) if scope["type"] == "http" else None
        responder = self._app if rejection is None else rejection
        await responder(scope, receive, send_with_headers)

    def _check_request(self, scope: Scope) -> JSONResponse | None:
        """Return the response that rejects the request, or None if it is allowed."""
        headers = Headers(scope=scope)
        is_api_request = scope["path"].startswith("/api/")
        if is_api_request and self._is_from_another_user(scope["client"], scope["server"]):
            return build_error_response(403, "This explorer is another user's. Run `semlbd explore` yourself.")
        expected_origin = f"http://{headers['host']}"
        has_other_origin = headers.get("origin", expected_origin) != expected_origin
        is_from_other_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_api_request and (has_other_origin or is_from_other_site):
            return build_error_response(403, "Only the explorer's own page may send this request.")
        # The route of an upload streams its body to disk, and accepts only the size that was announced.
        is_upload = scope["method"] == "PUT" and scope["path"].startswith("/api/uploads/")
        max_bytes = MAX_TOTAL_BYTES if is_upload else _MAX_REQUEST_BYTES
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > max_bytes:
            advice = "Choose a smaller file." if is_upload else "Shorten the list."
            text = f"A request must state its length, of {max_bytes:,} bytes at most. {advice}"
            return build_error_response(413, text)
        return None

    def _is_from_another_user(self, client: tuple[str, int], server: tuple[str, int]) -> bool:
        """Look up the connection's user once, since that takes milliseconds.

        Uvicorn passes the identical `client` tuple for each request of one connection. The cache compares by identity,
        so a later connection from the same port is checked again.
        """
        if any(verified_client is client for verified_client in self._verified_clients):
            return False
        if is_another_user(client[1], server[1]):
            return True
        self._verified_clients.append(client)
        return False
