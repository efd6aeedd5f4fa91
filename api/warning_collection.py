"""Collect the warnings that one request causes, in a server that answers several at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..corpus.messages import Message, ReferenceFormatter

_request_records: ContextVar[list[logging.LogRecord]] = ContextVar("request_records")


class _RecordCollector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Append `record` to the list of the request in whose context it is logged."""
        _request_records.get([]).append(record)


_COLLECTOR = _RecordCollector(logging.WARNING)


@contextmanager
def collect_warnings(format_reference: ReferenceFormatter, *, include_leaks: bool) -> Iterator[list[str]]:
    """Yield a list that, on exit, has each distinct warning that was logged in the current context.

    Args:
        format_reference: Writes the parameters and operations in the warnings.
        include_leaks: Whether to include the warnings about leaks, which results also report in their fields.
    """
    logging.getLogger("semlbd").addHandler(_COLLECTOR)
    records: list[logging.LogRecord] = []
    warnings: list[str] = []
    token = _request_records.set(records)
    try:
        yield warnings
    finally:
        _request_records.reset(token)
    texts = (
        record.msg.render(format_reference) if isinstance(record.msg, Message) else record.getMessage()
        for record in records
        if include_leaks or not getattr(record, "is_leak_warning", False)
    )
    warnings += dict.fromkeys(texts)
