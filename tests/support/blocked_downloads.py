"""Keep a fetch from the local NCBI server in the middle of its download."""

import threading
from contextlib import contextmanager


@contextmanager
def block_downloads(ncbi_server):
    """Leave each EFetch request after the self-check unanswered. Yield an Event that is set by the first one."""
    is_pending = threading.Event()
    is_released = threading.Event()

    def block_request(request):
        if request.service == "efetch" and ncbi_server.get_requests("efetch"):
            is_pending.set()
            is_released.wait()

    ncbi_server.on_request = block_request
    try:
        yield is_pending
    finally:
        is_released.set()
