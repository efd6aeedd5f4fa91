"""Report a question's LeakDecision: in the log, and in frames, tables and Cypher text."""

import logging

lazy import pandas as pd
lazy import pyarrow as pa

from ..lbd.leakage import LeakDecision

log = logging.getLogger(__name__)


def log_leak(leak: LeakDecision) -> None:
    """Log the warning of `leak`, if any, with the attribute `is_leak_warning` for handlers that report leaks too."""
    if leak.warning:
        log.warning(leak.warning, extra={"is_leak_warning": True})


def mark_frame(frame: pd.DataFrame, leak: LeakDecision) -> pd.DataFrame:
    """Return `frame` with the notice of `leak`, if any, as the column `leak` and, for empty frames, in `attrs`."""
    if leak.notice is None:
        return frame
    marked = frame.assign(leak=leak.notice)
    marked.attrs["leak"] = leak.notice
    return marked


def mark_table(table: pa.Table, leak: LeakDecision) -> pa.Table:
    """Return `table` with the notice of `leak`, if any, as the column `leak`."""
    if leak.notice is None:
        return table
    return table.append_column("leak", pa.repeat(leak.notice, len(table)))


def mark_cypher(query: str, leak: LeakDecision) -> str:
    """Return `query` with the notice of `leak`, if any, as a leading comment."""
    return query if leak.notice is None else f"// {leak.notice}\n{query}"
