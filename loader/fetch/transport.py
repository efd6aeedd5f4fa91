"""Send HTTP requests within the rate limit, and repeat those that fail."""

import email.utils
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any

lazy import httpx
lazy import tenacity

from ...corpus.errors import ServiceError
from .failures import PermanentError, TransientError, UnreachableError
from .rate_limit import RateLimiter, RateLimiters
from .settings import Service, Settings

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 120
_CONNECT_TIMEOUT_SECONDS = 10
_MAX_REDIRECTS = 5
_MAX_RETRY_AFTER_SECONDS = 600
# The backoff is measured in the limiter's intervals. At NCBI's rate it doubles from 0.37 s to at most 15 s.
_MAX_BACKOFF_INTERVALS = 40
_ANNOUNCED_ATTEMPT = 6


class Transport:
    """A thread-safe pool of connections.

    Attributes:
        limiters: The rate limiters.
        request_count: The number of requests sent, with repeats and redirects.
    """

    def __init__(self, settings: Settings) -> None:
        """Create the pool. It connects on the first request."""
        self.limiters = RateLimiters(settings)
        self.request_count = 0
        self._api_key = settings.api_key
        timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=_CONNECT_TIMEOUT_SECONDS)
        try:
            self._http = httpx.Client(headers={"User-Agent": "semlbd"}, timeout=timeout)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise ServiceError("The proxy in the environment cannot be used: {cause}", cause=str(error)) from error
        self._count_lock = threading.Lock()
        self._closed = threading.Event()
        self._reached_services: set[Service] = set()

    def close(self) -> None:
        """Close the connections. A thread that waits to send a request raises ServiceError."""
        self._closed.set()
        self._http.close()

    def request[T](
        self,
        service: Service,
        url: str,
        read_response: Callable[[httpx.Response], T],
        *,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        fail_fast: bool = False,
    ) -> T:
        """Send a request until an attempt succeeds, and return the result of `read_response`.

        Args:
            service: The service that `url` belongs to.
            url: The URL, with its query.
            read_response: Reads a streamed response of any status but a redirect, 408, 429 and 5xx. It raises
                TransientError to have the request repeated, and PermanentError to end it.
            form: The fields of a POST request. Without them, the method is GET.
            headers: Further request headers.
            fail_fast: Whether to repeat the request without a growing backoff.

        Raises:
            ServiceError: The request failed. Its `__cause__` is the error of the last attempt.
        """
        limiter = self.limiters.get_limiter(httpx.URL(url).host, "api_key" in (form or {}))
        failure_counts: Counter[type] = Counter()

        def is_exhausted(state: tenacity.RetryCallState) -> bool:
            error: Any = state.outcome and state.outcome.exception()
            failure_counts[type(error)] += 1
            return failure_counts[type(error)] >= error.max_attempts

        def log_failure(state: tenacity.RetryCallState) -> None:
            level = logging.WARNING if state.attempt_number == _ANNOUNCED_ATTEMPT and not fail_fast else logging.DEBUG
            error = state.outcome and state.outcome.exception()
            log.log(level, "%s failed %d times (%s). Trying again.", service.name, state.attempt_number, error)

        max_backoff = limiter.interval * (1 if fail_fast else _MAX_BACKOFF_INTERVALS)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=is_exhausted,
            wait=tenacity.wait_exponential(multiplier=limiter.interval, max=max_backoff),
            sleep=self._sleep,
            before_sleep=log_failure,
            reraise=True,
        )
        try:
            return retrying(self._attempt, service, httpx.URL(url), read_response, form, headers)
        except (TransientError, PermanentError) as error:
            raise _create_service_error(service, url, error, failure_counts.total()) from error

    def _attempt[T](
        self,
        service: Service,
        url: httpx.URL,
        read_response: Callable[[httpx.Response], T],
        form: Mapping[str, str] | None,
        headers: Mapping[str, str] | None,
    ) -> T:
        """Make one attempt. Every failure is a TransientError or a PermanentError, without the API key in its text."""
        try:
            with closing(self._send(url, form, headers)) as response:
                self._reached_services.add(service)
                return read_response(response)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            error_class = TransientError if service in self._reached_services else UnreachableError
            failure = error_class(f"no connection ({error})")
        except (httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
            failure = PermanentError(f"a redirect to an invalid URL ({error})")
        except httpx.RequestError as error:
            failure = TransientError(f"{type(error).__name__} ({error})")
        except (TransientError, PermanentError) as error:
            failure = error
        # E-utilities quotes the key in some errors. This is outside the handlers, so the original is not chained.
        raise type(failure)(str(failure).replace(self._api_key, "***") if self._api_key else str(failure))

    def _send(
        self, url: httpx.URL, form: Mapping[str, str] | None, headers: Mapping[str, str] | None
    ) -> httpx.Response:
        """Return the open response. Redirects are followed here, since httpx would drop or leak the form."""
        for _ in range(_MAX_REDIRECTS + 1):
            self._check_open()
            limiter = self.limiters.get_limiter(url.host, "api_key" in (form or {}))
            extensions = {"trace": self._create_trace_hook(limiter)}
            method = "POST" if form else "GET"
            request = self._http.build_request(method, url, data=form, headers=headers, extensions=extensions)
            response = self._http.send(request, stream=True)
            if response.status_code in (408, 429) or response.is_server_error:
                response.close()
                limiter.pause(_parse_retry_after(response.headers.get("Retry-After", "")))
                raise TransientError(f"HTTP {response.status_code} {response.reason_phrase}")
            if response.next_request is None:
                return response
            response.close()
            next_url = response.next_request.url
            if form and (next_url.netloc != url.netloc or next_url.scheme not in (url.scheme, "https")):
                form = {name: value for name, value in form.items() if name not in ("api_key", "email")}
            url = next_url
        raise PermanentError(f"more than {_MAX_REDIRECTS} redirects")

    def _create_trace_hook(self, limiter: RateLimiter) -> Callable[[str, object], None]:
        """Return an httpcore trace hook that waits for `limiter` once connected, so handshakes cause no bursts."""

        def wait_before_sending(event_name: str, _: object) -> None:
            if event_name.endswith(".send_request_headers.started"):
                limiter.acquire(self._sleep)
                with self._count_lock:
                    self.request_count += 1

        return wait_before_sending

    def _sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)
        self._check_open()

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise ServiceError("The client was closed before the request was sent.")


def limit_size(chunks: Iterator[bytes], max_size: int) -> Iterator[bytes]:
    """Yield `chunks`. Raises PermanentError once they exceed `max_size` bytes in all."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > max_size:
            raise PermanentError(f"the response exceeds the limit of {max_size:,} bytes")
        yield chunk


def _parse_retry_after(text: str) -> float:
    """Return the seconds that a Retry-After header asks for, as a number or an HTTP date, or 0 if it is neither."""
    if text.replace(".", "", 1).isdecimal():
        seconds = float(text)
    elif parsed_date := email.utils.parsedate_tz(text):
        seconds = email.utils.mktime_tz(parsed_date) - time.time()
    else:
        seconds = 0
    if seconds > _MAX_RETRY_AFTER_SECONDS:
        raise PermanentError(f"the service accepts no request for the next {seconds / 60:,.0f} minutes")
    return seconds


def _create_service_error(service: Service, url: str, error: Exception, attempt_count: int) -> ServiceError:
    if isinstance(error, UnreachableError):
        advice = f" Check the network connection, and {service.variable} if it is set."
    elif isinstance(error, TransientError):
        advice = f" It failed {attempt_count} times. Try again later, and check {service.variable} if it is set."
    else:
        advice = ""
    return ServiceError(
        "A request to {service} at {url} failed: {reason}.{advice}",
        service=service.name,
        url=str(httpx.URL(url).copy_with(userinfo=b"", query=None)),
        reason=str(error).rstrip("."),
        advice=advice,
    )
